"""The leak check: a second look at redacted text, by other means than the redactor's.

It uses none of the redactor's patterns, cue words or models, so that one mistake cannot blind both. It searches the
letters and digits alone for every value that the ticket is known to hold, in any spelling or encoding. Then it reads
word by word, and objects to any that could identify someone and that it cannot account for.
"""

import base64
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from email.utils import getaddresses
from itertools import accumulate
from typing import Any

import ahocorasick
import regex

from goldcase.redaction.decoding import Decoded, squeeze
from goldcase.redaction.house_rules import HouseRules
from goldcase.redaction.identifiers import identifiers_in, valid_numbers_in
from goldcase.redaction.lexicon import look_up
from goldcase.redaction.spans import Rank, Span
from goldcase.redaction.vocabulary import Vocabulary
from goldcase.schemas.documents import strings
from goldcase.schemas.ticket import Ticket
from goldcase.schemas.tokens import TOKEN

_RUN = regex.compile(r"[\p{L}\p{M}\d]++")
_UNSPACED_NAME = regex.compile(r"[\p{Han}\p{Hangul}]{2,}")


def on_record(ticket: Ticket) -> list[Span]:
    """What the helpdesk itself knows of the people in a ticket, read without the redactor."""
    customer = ticket.get("customer", {})
    found = [("PERSON", customer.get("name")), ("EMAIL", customer.get("email")), ("PHONE", customer.get("phone"))]
    parties = {
        party[:500]: None
        for one in ticket["messages"]
        for party in [one.get("from", ""), *one.get("to", []), *one.get("cc", [])]
    }
    for name, address in (pair for party in parties for pair in getaddresses([party])):
        if "@" in address:
            is_a_firms = any(
                look_up(word).ordinary and not look_up(word).listed for word in _RUN.findall(name) if len(word) > 3
            )
            found += [("EMAIL", address), ("PERSON", "" if is_a_firms else name)]
    return [Span(entity, 0, 0, Rank.CERTAIN, "record", value=value) for entity, value in dict.fromkeys(found) if value]


class LeakCheck:
    def __init__(self, rules: HouseRules, known: Iterable[Span] = ()) -> None:
        self._rules = rules
        self._known = ahocorasick.Automaton()
        for span in {(span.entity_type, span.value): span for span in reversed(list(known))}.values():
            for spelling, is_word in _spellings(span):
                if len(spelling) > 1 and not rules.vocabulary.is_thing(spelling):
                    self._known.add_word(spelling, (len(spelling), is_word, span))
        self._known.make_automaton()

    def hits(self, value: Any) -> list[Span]:
        """Everything found in any string of a JSON value."""
        return [span for text in strings(value) for span in self.read(text)]

    def read(self, raw: str) -> list[Span]:
        """The leaks in a text, in order and apart."""
        decoded = Decoded(raw)
        text, rules = decoded.text, self._rules
        taken = bytearray(len(text))
        leaks = []

        def take(found: Iterable[Span]) -> None:
            for span in found:
                if taken.find(1, span.start, span.end) < 0:
                    taken[span.start : span.end] = b"\1" * (span.end - span.start)
                    span.value = span.value or text[span.start : span.end]
                    span.start, span.end = decoded.raw_range(span.start, span.end)
                    leaks.append(span)

        def allow(pattern: Any) -> None:
            for match in pattern.finditer(text) if pattern else ():
                taken[match.start() : match.end()] = b"\1" * len(match[0])

        allow(TOKEN)
        take(valid_numbers_in(text))
        allow(rules.kept)
        unexplained = list(identifiers_in(text, rules))
        take(span for span in unexplained if span.entity_type == "EMAIL")
        allow(rules.company_names)
        allow(regex.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]+") if "@" in text else None)
        take(sorted(self._known_values(text), key=lambda span: (span.start, -span.end)))
        take(unexplained)
        return sorted(leaks, key=lambda span: span.start)

    def _known_values(self, text: str) -> Iterator[Span]:
        # Most texts hold nothing, and then the words' places are not needed.
        if not len(self._known) or not any(self._known.iter(squeeze(text))):
            return
        runs = list(_RUN.finditer(text))
        letters = [squeeze(run[0]) for run in runs]
        offsets = [0, *accumulate(map(len, letters))]
        for last, (size, is_word, known) in self._known.iter("".join(letters)):
            begin = last + 1 - size
            first_run, last_run = bisect_right(offsets, begin) - 1, bisect_right(offsets, last) - 1
            ends_a_word = offsets[last_run + 1] == last + 1
            # A phone number may be dialled with any prefix.
            is_whole = ends_a_word and (offsets[first_run] == begin or known.entity_type == "PHONE")
            start, end = runs[first_run].start(), runs[last_run].end()
            if first_run == last_run:
                is_hit = is_whole or (size >= 7 and not look_up(runs[first_run][0]).ordinary)
            else:
                is_spelt_out = last_run - first_run == size - 1
                is_long = size >= (9 if is_word else 7)
                is_hit = (is_whole or size >= 16) and (is_spelt_out or is_long) and end - start <= 3 * size + 8
            is_an_amount = size < 7 and regex.match(r"(?<=\d[.,]|\p{Sc} ?)|\d+[.,]\d", text, pos=start)
            if is_hit and not is_an_amount:
                name = "leak check: known value"
                yield replace(known, start=start, end=end, recognizer=name, form=known.form if is_whole else "")


def shared_codes(value: Any, rules: HouseRules) -> int:
    """How many codes in a JSON value pass the check only because they are in the company's vocabulary."""
    return len(LeakCheck(replace(rules, vocabulary=Vocabulary())).hits(value))


def _spellings(span: Span) -> Iterator[tuple[str, bool]]:
    """Each way in which the value could still be read, and whether that is a single word."""
    entity, value = span.entity_type, span.value
    is_a_guess = entity == "PERSON" and span.rank == Rank.UNKNOWN
    if entity in ("WITHHELD", "FILE") or span.recognizer == "link owner" or is_a_guess or len(value) > 300:
        return
    words = [squeeze(word) for word in _RUN.findall(value)]
    whole = "".join(words)
    if entity == "PERSON":
        yield from ((word, True) for word in words if len(word) > 3 and _is_rare(word))
        yield from ((squeeze(spelling), True) for spelling in _UNSPACED_NAME.findall(value))
        if len(words) > 1 and len(whole) > 6:
            yield whole, False
            yield words[-1] + words[0], False
        if len(words) > 1 and len(words[-1]) > 4 and _is_rare(words[-1]):
            yield words[0][:1] + words[-1], True
    elif len(whole) > 4 and (len(words) > 1 or _is_rare(whole)) and whole[1:].strip("0"):
        yield whole, len(words) == 1 and whole.isalpha()
    if entity == "EMAIL" and "@" in value:
        local, _, host = value.partition("@")
        yield squeeze(f"{local} at {host.replace('.', ' dot ')}"), False
        yield squeeze(f"{local} at {host}"), False
        if len(squeeze(local)) > 5 and all(map(_is_rare, _RUN.findall(local))):
            yield squeeze(local), False
    if entity == "PHONE" and len(digits := regex.sub(r"\D", "", value)) >= 9:
        yield digits[-9:], False
    if len(whole) >= 8:
        yield from ((encoded, False) for encoded in _encodings(value))
        if not whole.isdigit():
            yield whole[::-1], False


def _is_rare(word: str) -> bool:
    return not look_up(word).ordinary and word not in ("april", "june", "august")


def _encodings(value: str) -> Iterator[str]:
    """Hex, and base64 at each of the three offsets that a value can have inside a longer text."""
    raw = value.encode(errors="replace")
    yield raw.hex()
    for offset in range(3):
        encoded = base64.b64encode(bytes(offset) + raw).decode()
        yield squeeze(encoded[(offset * 4 + 2) // 3 : (offset + len(raw)) * 4 // 3])
