"""The leak check: a second look at redacted text, by other means than the redactor's.

It knows nothing of labels, layout or models. It searches the letters and digits alone for every value that the ticket
is known to hold, in any spelling or encoding, and then for anything still shaped like an identifier.
"""

import base64
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from email.utils import getaddresses
from itertools import accumulate
from typing import Any

import ahocorasick
import regex

from goldcase.redaction.facts import keep_facts
from goldcase.redaction.house_rules import HouseRules
from goldcase.redaction.lexicon import look_up
from goldcase.redaction.passage import Passage, Span, fold, remembered, squeeze
from goldcase.redaction.vocabulary import MAILBOX, NEVER_NAMES
from goldcase.schemas.documents import strings
from goldcase.schemas.ticket import Ticket

_RUN = regex.compile(r"[\p{L}\p{M}\d]++")
_UNSPACED_NAME = regex.compile(r"[\p{Han}\p{Hangul}]{2,}")
_ROUND = regex.compile(r"\d0+")
_LINK = regex.compile(r"(?:://|www\.)\S*")
_SHAPES = {
    "EMAIL": r"(?<![\w.+-])[\w.+-]{1,64}+@[\w-]{1,63}+(?:\.[\w-]{1,63}+){0,6}\.\p{L}{2,24}\b",
    "CARD": r"(?<![\w.-]|\d )[3-6]\d{3}(?:[ -]\d{4}){3}(?![\w.-]\w| \d)",
    "BANK": r"\b[A-Z]{2}\d\d[A-Z\d]{4}\d{8,24}\b",
    "PHONE": r"(?<![\w+])\+[1-9]\d{0,2}(?:[ -]\d{2,5}){3,5}\b(?![.:]\d)"
    r"|(?<![\w-])\(?[2-9]\d\d(?:\) |-)\d{3}-\d{4}(?![\w-])",
    "GOVERNMENT_ID": r"(?<![\w-])\d{3}-\d\d-\d{4}(?![\w-])",
    "IP": r"(?<![\w.-])(?!127\.|255\.)(?:[1-9]\d|1\d\d|2[0-4]\d)(?:\.(?:25[0-5]|2[0-4]\d|1?\d?\d)){3}(?![\w-]|\.\d)",
    "SECRET": r"\beyJ[\w-]{16,}+|\b(?:sk|pk|ghp|xox[bp])[_-](?=[\w-]{0,40}\d)[\w-]{16,}+",
    "ID": r"(?<![\w.,=+-])(?!(\d)\1+\b)[1-9]\d{10,}+(?<!000)(?![\w]|[.,]\d)",
}
_SHAPE = {kind: regex.compile(pattern) for kind, pattern in _SHAPES.items()}


def on_record(ticket: Ticket) -> list[Span]:
    """What the helpdesk itself knows of the people in a ticket, read without the redactor."""
    customer = ticket.get("customer", {})
    found = [("PERSON", customer.get("name")), ("EMAIL", customer.get("email")), ("PHONE", customer.get("phone"))]
    for message in ticket["messages"]:
        for party in [message.get("from", ""), *message.get("to", []), *message.get("cc", [])]:
            for name, address in _parties(party[:500]):
                if "@" in address:
                    found += [
                        ("EMAIL", address),
                        ("PERSON", "" if MAILBOX.intersection(_RUN.findall(name.lower())) else name),
                    ]
    return [Span(0, 0, kind, "record", 1, value=value) for kind, value in dict.fromkeys(found) if value]


@remembered
def _parties(header: str) -> list[tuple[str, str]]:
    return getaddresses([header])


class LeakCheck:
    def __init__(self, rules: HouseRules, known: Iterable[Span] = ()) -> None:
        self._rules = rules
        self._known = ahocorasick.Automaton()
        seen = set()
        for span in known:
            if (key := (span.kind, span.value, span.recognizer == "link owner")) in seen:
                continue
            seen.add(key)
            for spelling, is_word in _spellings(span):
                if spelling not in self._known:
                    self._known.add_word(spelling, (len(spelling), is_word, span))
        self._known.make_automaton()

    def hits(self, value: Any) -> list[Span]:
        """Everything found in any string of a JSON value."""
        return [span for text in strings(value) for span in self.read(text).spans]

    def read(self, text: str) -> Passage:
        """The text as a passage whose spans are the leaks in it."""
        passage = Passage(text)
        self._rules.shield_tokens(passage)
        if passage.is_taken:
            return passage
        self._rules.shield_own(passage)
        shapes = _shapes(passage.text)
        _claim_shapes(passage, [shape for shape in shapes if shape[0] == "EMAIL"])
        self._rules.shield_names(passage)
        found = sorted(self._known_values(passage), key=lambda span: (span.start, -span.end))
        for span in found:
            if span.kind == "BIRTH_DATE":
                passage.claim(span)
        keep_facts(passage)
        for span in found:
            passage.claim(span)
        for link in _LINK.finditer(passage.text):
            passage.keep(*link.span())
        _claim_shapes(passage, shapes)
        return passage

    def _known_values(self, passage: Passage) -> Iterator[Span]:
        if not len(self._known):
            return
        # Most texts hold nothing, and then the words' places are not needed.
        if passage.text.isascii() and not any(self._known.iter(squeeze(passage.text))):
            return
        runs = list(_RUN.finditer(passage.text))
        letters = [squeeze(run[0]) for run in runs]
        offsets = [0, *accumulate(map(len, letters))]
        for last, (size, is_word, known) in self._known.iter("".join(letters)):
            begin = last + 1 - size
            first_run, last_run = bisect_right(offsets, begin) - 1, bisect_right(offsets, last) - 1
            whole = offsets[first_run] == begin and offsets[last_run + 1] == last + 1
            whole |= known.kind == "PHONE" and offsets[last_run + 1] == last + 1  # whatever prefix it was dialled with
            start, end = runs[first_run].start(), runs[last_run].end()
            if first_run == last_run:
                is_hit = whole or (size >= 7 and not look_up(runs[first_run][0]).ordinary)
            else:
                spelt_out = last_run - first_run == size - 1
                is_hit = (
                    (whole or size >= 16)
                    and (spelt_out or (size >= 7 and not is_word) or size >= 9)
                    and end - start <= 3 * size + 8
                )
            if is_hit and not (size < 7 and regex.search(r"\d[.,]\Z", passage.before(start, 2))):
                yield Span(
                    start, end, known.kind, "leak check: known value", 0.9, known.identity, known.form if whole else ""
                )


@remembered
def _shapes(text: str) -> list[tuple[str, int, int]]:
    return [(kind, *match.span()) for kind, shape in _SHAPE.items() for match in shape.finditer(text)]


def _claim_shapes(passage: Passage, shapes: list[tuple[str, int, int]]) -> None:
    for kind, start, end in shapes:
        passage.claim(Span(start, end, kind, "leak check: shape", 0.5))


def _spellings(span: Span) -> Iterator[tuple[str, bool]]:
    """Each way in which the value could still be read, and whether that is a single word."""
    if span.kind in ("WITHHELD", "FILE") or span.recognizer == "link owner" or len(span.value) > 300:
        return
    words = [squeeze(word) for word in _RUN.findall(span.value)]
    whole = "".join(words)
    if span.kind == "PERSON":
        for word in words:
            if len(word) > 3 and _is_rare(word):
                yield word, True
        for spelling in _UNSPACED_NAME.findall(span.value):
            yield squeeze(spelling), True
        if len(words) > 1 and len(whole) > 6:
            yield whole, False
            yield words[-1] + words[0], False
        if len(words) > 1 and len(words[-1]) > 4 and _is_rare(words[-1]):
            yield words[0][:1] + words[-1], True
    elif len(whole) > 4 and (len(words) > 1 or _is_rare(whole)) and not _ROUND.fullmatch(whole):
        yield whole, len(words) == 1 and whole.isalpha()
    if span.kind == "EMAIL" and "@" in span.value:
        local, _, host = span.value.partition("@")
        yield squeeze(f"{local} at {host.replace('.', ' dot ')}"), False
        yield squeeze(f"{local} at {host}"), False
        if len(squeeze(local)) > 5 and not any(
            look_up(word).ordinary or word in MAILBOX for word in _RUN.findall(local.lower())
        ):
            yield squeeze(local), False
    if span.kind == "PHONE" and len(digits := regex.sub(r"\D", "", span.value)) >= 9:
        yield digits[-9:], False
    if len(whole) >= 8:
        yield from ((encoded, False) for encoded in _encodings(span.value))
        if not whole.isdigit():
            yield whole[::-1], False


def _is_rare(word: str) -> bool:
    return not look_up(word).ordinary and fold(word) not in NEVER_NAMES and word not in ("april", "june", "august")


def _encodings(value: str) -> Iterator[str]:
    """Hex, and base64 at each of the three offsets that a value can have inside a longer text."""
    raw = value.encode(errors="replace")
    yield raw.hex()
    for offset in range(3):
        encoded = base64.b64encode(bytes(offset) + raw).decode()
        yield squeeze(encoded[(offset * 4 + 2) // 3 : (offset + len(raw)) * 4 // 3])
