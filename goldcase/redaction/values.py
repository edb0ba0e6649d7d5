"""Giving one value one token: its identity across spellings, its other occurrences, and its number."""

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

import regex

from goldcase.redaction.lexicon import look_up
from goldcase.redaction.passage import Passage, Span, runs_in, squeeze
from goldcase.schemas.tokens import TOKEN, token

_MID_WORD = regex.compile(r"[^\W_]\Z|\d[.,]\Z")
_ORDER_DIGITS = regex.compile(r"(?<=^\p{L}{1,5}\W?)\d{4,}$")
_YEAR_OR_ROUND = regex.compile(r"(?:19|20)\d\d|\d0+")
_SPELT_OUT = regex.compile(r"(?i)\W*\b(?:at|en|arroba|dot|punto|punkt|point)\b\W*")
_INTERCHANGEABLE = frozenset(
    {
        "ID",
        "ORDER",
        "ACCOUNT",
        "TRACKING",
        "BANK",
        "GOVERNMENT_ID",
        "DEVICE",
        "CARD",
        "PHONE",
        "SECRET",
        "USERNAME",
        "ADDRESS",
    }
)


def identity_of(span: Span) -> str:
    if span.kind == "PHONE":
        number = regex.split(r"(?i)x|ext", span.value)[0]
        return regex.sub(r"\D", "", number)[-9:] or squeeze(span.value)
    if span.kind == "EMAIL":
        return squeeze(span.value if "@" in span.value and "dot" not in span.value else _SPELT_OUT.sub("", span.value))
    if span.kind == "ADDRESS":
        return squeeze("".join(span.value.split()[:2]))
    if span.kind == "URL":
        return squeeze(regex.sub(r"(?i)^(?:\w+://)?(?:www\.)?", "", span.value))
    return squeeze(span.value) or span.value


class KnownValues:
    """The values found so far in a ticket, to be found again where no label or shape gives them away."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._spans: dict[str, Span] = {}
        self._prefixes: set[str] = set()
        for span in spans:
            if (
                span.kind in ("PERSON", "WITHHELD", "URL", "FILE")
                or span.recognizer == "link owner"
                or len(span.value) > 200
            ):
                continue
            span.identity = span.identity or identity_of(span)
            for spelling in _spellings(span):
                letters = "".join(run for run, _, _ in runs_in(spelling))
                if letters not in self._spans:
                    self._spans[letters] = span
                    self._prefixes.update(accumulate(letters))

    def claim_in(self, passage: Passage) -> None:
        if not self._spans or passage.is_taken:
            return
        runs = passage.runs
        for index, (spelt, start, end) in enumerate(runs):
            if spelt not in self._prefixes:
                continue
            longest, following = None, index + 1
            while spelt in self._prefixes:
                if spelt in self._spans and not passage.text[end : end + 1].isalnum():
                    longest = self._spans[spelt], end
                if following == len(runs) or runs[following][1] - end > 3:
                    break
                spelt, end, following = spelt + runs[following][0], runs[following][2], following + 1
            if longest and not _MID_WORD.search(passage.before(start, 2)):
                known, end = longest
                passage.claim(Span(start, end, known.kind, "repeated value", known.score, known.identity, known.form))


def _spellings(span: Span) -> list[str]:
    spellings = [span.value]
    if span.kind == "PHONE":
        spellings += [span.identity, "0" + span.identity, regex.sub(r"\D", "", span.value)[-10:]]
    elif span.kind in ("ORDER", "ACCOUNT", "TRACKING"):
        spellings += _ORDER_DIGITS.findall(span.value)
    elif span.kind == "ADDRESS":
        spellings += regex.findall(r"(?<=^\d\w* )\p{L}+ \p{L}+|(?<=.{8})\b\d{5}\b", span.value)
    return [spelling for spelling in spellings if _is_distinctive(spelling, span.kind)]


def _is_distinctive(value: str, kind: str) -> bool:
    if value.isalpha():
        return len(value) > 2 and not look_up(value).ordinary and not (kind == "USERNAME" and look_up(value).namelike)
    return len(squeeze(value)) > (
        7 if kind == "ADDRESS" and not value.isdigit() else 3
    ) and not _YEAR_OR_ROUND.fullmatch(value)


class Numbering:
    """Tokens numbered in order of first use, passing over any number that the text already holds."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._taken = {(match["entity"], int(match["number"])) for text in texts for match in TOKEN.finditer(text)}
        self._tokens: dict[tuple[str, str], tuple[str, int]] = {}
        self._kinds: dict[str, str] = {}
        self._counts = Counter[str]()
        self._cards: dict[str, str] = {}

    def expect(self, spans: Iterable[Span]) -> None:
        """Settle beforehand the type of a value that two recognizers call different things: the surer one wins."""
        for span in sorted(spans, key=lambda span: (span.kind == "ID", -span.score)):
            span.identity = span.identity or identity_of(span)
            if span.kind in _INTERCHANGEABLE:
                self._kinds.setdefault(span.identity, span.kind)
            if span.kind == "CARD" and len(span.identity) > 11:
                self._cards.setdefault(span.identity[-4:], span.identity)

    def token_for(self, span: Span) -> str:
        identity = span.identity or identity_of(span)
        kind = self._kinds.get(identity, span.kind) if span.kind in _INTERCHANGEABLE else span.kind
        form = span.form
        if kind == "CARD" and len(identity) == 4:
            identity, form = self._cards.get(identity, identity), "last4"
        if (kind, identity) not in self._tokens:
            self._counts[kind] += 1
            while (kind, self._counts[kind]) in self._taken:
                self._counts[kind] += 1
            self._tokens[kind, identity] = kind, self._counts[kind]
        return token(*self._tokens[kind, identity], form)
