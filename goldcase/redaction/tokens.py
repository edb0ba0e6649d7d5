"""One value, one token: telling which spans are the same value, numbering them, and putting the tokens in."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise

import regex
from presidio_anonymizer import AnonymizerEngine, OperatorConfig, RecognizerResult

from goldcase import parallel
from goldcase.redaction.languages import Cues
from goldcase.redaction.spans import Span
from goldcase.schemas.tokens import TOKEN, token
from goldcase.text import addresses

REPLACED_AT_ONCE = 20
"""The anonymizer compares every pair of the spans that it is given."""

# A number is the same value whichever of these a detector took it for.
_NUMBERS = frozenset("ID ORDER ACCOUNT TRACKING BANK GOVERNMENT_ID DEVICE CARD PHONE ADDRESS SECRET USERNAME".split())
_EXACT = ("SECRET", "URL", "FILE", "WITHHELD")
_PUNCTUATED = ("USERNAME", "IP", "BIRTH_DATE")


class Numbering:
    """Tokens numbered in order of first use, passing over any number that is taken."""

    def __init__(self, spans: Sequence[Span], taken: Iterable[str], cues: Cues) -> None:
        """`taken` is text that holds the tokens in use."""
        self._taken = {(match["entity"], int(match["number"])) for text in taken for match in TOKEN.finditer(text)}
        self._numbers: dict[tuple[str, str], int] = {}
        self._counts = Counter[str]()
        self._entities: dict[str, str] = {}
        # The surest detector names a value's type.
        for span in sorted(spans, key=lambda span: (span.entity_type == "ID", span.rank)):
            if span.entity_type in _NUMBERS:
                self._entities.setdefault(_plain(span.part_of or span.value), span.entity_type)
        self._longer = _longer_forms([self._spelling(span) for span in spans], cues)

    def token_for(self, span: Span) -> str:
        entity, spelling = self._spelling(span)
        form = (
            "last4"
            if entity == "CARD" and len(spelling) == len(span.value) == 4
            else span.form
            if entity == "PERSON"
            else ""
        )
        value = entity, self._longer.get((entity, spelling), spelling)
        if value not in self._numbers:
            self._counts[entity] += 1
            while (entity, self._counts[entity]) in self._taken:
                self._counts[entity] += 1
            self._numbers[value] = self._counts[entity]
        return token(entity, self._numbers[value], form)

    def _spelling(self, span: Span) -> tuple[str, str]:
        """The type of a span's value, and the spelling under which two values are equal."""
        entity, value = span.entity_type, span.part_of or span.value
        if span.identity:
            return entity, span.identity
        if entity in _NUMBERS:
            entity = self._entities.get(_plain(value), entity)
        if entity == "EMAIL":
            return entity, addresses.undisguised(value)
        if entity == "PHONE":
            return entity, regex.sub(r"^00(?=[1-9])", "+", regex.sub(r"\(0\)|[^\d+x]", "", value.lower()))
        if entity == "ADDRESS" and len(value) > 9:
            return entity, " ".join(regex.findall(r"\w+", value.casefold()))
        if entity in _EXACT:
            return entity, regex.sub(r"(?i)^(?:\w+://)?(?:www\.)?", "", value) if entity == "URL" else value
        return entity, value.casefold() if entity in _PUNCTUATED else _plain(value) or value


def _plain(value: str) -> str:
    return "".join(filter(str.isalnum, value.casefold()))


def _longer_forms(values: list[tuple[str, str]], cues: Cues) -> dict[tuple[str, str], str]:
    """For each value that shortens exactly one other, that other: a card's last digits, a number without its country
    code, a street without its town. One that could shorten two keeps a token of its own."""
    longer: dict[tuple[str, str], set[str]] = defaultdict(set)
    for entity, spelling in dict.fromkeys(values):
        shorter: list[str] = []
        if entity == "CARD" and len(spelling) > 11:
            shorter = [spelling[-4:]]
        elif entity == "PHONE" and (number := regex.fullmatch(r"\+?(\d{1,3})(\d{8,}(?:x\d+)?)", spelling)):
            digits = number[1] + number[2]
            national = [digits[size:] for size in (1, 2, 3) if int(digits[:size]) in _country_codes()]
            shorter = [digits, *national, *("0" + one for one in national)] if spelling[0] == "+" else []
        elif entity == "ADDRESS":
            words = spelling.split()
            shorter = [
                " ".join(words[:size])
                for size in range(3, min(len(words), 12))
                if cues.dwellings.isdisjoint(words[size:])
            ]
        for short in shorter:
            longer[entity, short].add(spelling)
    whole = {value: [form for form in forms if (value[0], form) not in longer] for value, forms in longer.items()}
    return {value: forms[0] for value, forms in whole.items() if len(forms) == 1}


@cache
def _country_codes() -> frozenset[int]:
    import phonenumbers

    return frozenset(phonenumbers.COUNTRY_CODE_TO_REGION_CODE)


def replaced(text: str, replacements: Sequence[tuple[int, int, str]]) -> str:
    """The text with each stretch replaced by its token, and every other byte as it was."""
    groups = list(parallel.batched(replacements, REPLACED_AT_ONCE))
    edges = [0, *(group[0][0] for group in groups[1:]), len(text)]
    pieces = []
    for group, (first, last) in zip(groups, pairwise(edges), strict=False):
        # Each has a type of its own, or the anonymizer would merge two neighbours into one.
        found = [
            RecognizerResult(str(number), start - first, end - first, 1) for number, (start, end, _) in enumerate(group)
        ]
        operators = {
            str(number): OperatorConfig("replace", {"new_value": new}) for number, (*_, new) in enumerate(group)
        }
        pieces.append(_anonymizer().anonymize(text[first:last], found, operators).text)
    return "".join(pieces) if groups else text


@cache
def _anonymizer() -> AnonymizerEngine:
    return AnonymizerEngine()
