"""Redacting whole tickets: the models read, the detectors find, the resolver chooses, the leak check looks again."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypedDict

from threadpoolctl import threadpool_limits

from goldcase import parallel
from goldcase.redaction import engine, fields, risk, tokens
from goldcase.redaction.detectors import names, personal_data, repeats, taggers
from goldcase.redaction.document import Document, Part
from goldcase.redaction.house_rules import HouseRules
from goldcase.redaction.languages import identify
from goldcase.redaction.leak_check import LeakCheck, on_record
from goldcase.redaction.people import join_people
from goldcase.redaction.resolver import resolve
from goldcase.redaction.spans import Rank, Span
from goldcase.schemas.ticket import Ticket

TICKETS_PER_BATCH, CHARACTERS_PER_BATCH = 40, 200_000


class Finding(TypedDict):
    """One replacement; never its value. The leak check's have no offsets."""

    type: str
    token: str
    place: str
    start: int | None
    end: int | None
    recognizer: str
    score: float


@dataclass
class Redacted:
    ticket: Ticket
    cut: int
    foreign: str | None
    """The language without a model that the ticket is in; its text is then withheld whole."""
    known: list[Span]
    """The personal values that the ticket held."""
    doubt: float
    """The chance that something personal is left, by the models' own account."""
    findings: list[Finding] = field(default_factory=list)
    repairs: int = 0
    leaks: int = 0
    """What the leak check still found after its repair. Above zero, the ticket must not be shared."""


def redact(tickets: Sequence[Ticket], rules: HouseRules, cuts: Sequence[int] | None = None) -> list[Redacted]:
    """Tokens are numbered first through the `cuts[i]` messages that an agent is shown."""
    cuts = [len(ticket["messages"]) for ticket in tickets] if cuts is None else cuts
    batches: list[list[tuple[Ticket, int]]] = []
    size = room = 0
    for ticket, cut in zip(tickets, cuts, strict=True):
        if room <= 0 or len(batches[-1]) == TICKETS_PER_BATCH:
            batches.append([])
            room = CHARACTERS_PER_BATCH
        batches[-1].append((ticket, cut))
        length = sum(len(message["body"]) + 200 for message in ticket["messages"])
        size, room = size + length, room - length
    # Each process loads the models for itself, which takes seconds and most of a gigabyte.
    processes = 1 + math.isqrt(size // 100_000)
    done = parallel.run(partial(_redact_batch, rules), batches, "Redacting", processes=processes)
    return [result for batch in done for result in batch]


def load_models() -> None:
    """Load ahead of time what English mail needs."""
    taggers.load()
    identify.language_of("Vielen Dank für Ihre schnelle Antwort", ["de"])


def _redact_batch(rules: HouseRules, batch: list[tuple[Ticket, int]]) -> list[Redacted]:
    documents = [Document(ticket, cut, rules) for ticket, cut in batch]
    foreign = [identify.mark_languages(document) for document in documents]
    # These matrices are small, so BLAS's threads would only spin on the cores that other batches need.
    with threadpool_limits(1, "blas"):
        if not rules.invented:
            personal_data.read(documents)
        names.judge(documents)
        return list(map(_redact_one, documents, foreign))


def _redact_one(document: Document, foreign: str | None) -> Redacted:
    found = [
        Span("WITHHELD", start, end, Rank.WITHHELD, "language without a model") for start, end in document.withheld
    ]
    found += engine.detect(document)
    found += repeats.find(document, resolve(document, found))
    spans = join_people(document, resolve(document, found))

    result = Redacted(
        document.ticket,
        document.cut,
        foreign,
        spans + on_record(document.ticket),
        risk.doubt_left(document, found, spans),
    )
    numbering = tokens.Numbering(spans, [document.text], document.cues)
    parts = iter(document.parts)

    def put_in_tokens(text: str, field: fields.Field) -> str:
        part, replacements = next(parts), list[tuple[int, int, str]]()
        for span, *place in _spans_in(part, spans):
            start, end = part.decoded.raw_range(*place)
            # Two spans may lie within one encoded stretch.
            start = max(start, replacements[-1][1] if replacements else 0)
            if start < end:
                replacements.append((start, end, numbering.token_for(span)))
                result.findings.append(_finding(span, replacements[-1][2], field.place, start, end))
        return tokens.replaced(text, replacements)

    result.ticket = fields.rewrite(document.ticket, document.cut, put_in_tokens, document.cues)
    check_and_repair(result, document.rules, numbering)
    return result


def _spans_in(part: Part, spans: list[Span]) -> Iterator[tuple[Span, int, int]]:
    """Each span with its place in the string. A quoted line gets those of the line that it repeats."""
    for in_string, start, length in part.stretches:
        first = bisect_right(spans, start, key=lambda span: span.end)
        for span in spans[first : bisect_left(spans, start + length, key=lambda span: span.start)]:
            yield span, in_string + max(span.start - start, 0), in_string + min(span.end - start, length)


def check_and_repair(result: Redacted, rules: HouseRules, numbering: tokens.Numbering) -> None:
    """Replace whatever the leak check finds, throughout the ticket, and check again."""
    check = LeakCheck(rules, result.known)

    def repair(text: str, field: fields.Field) -> str:
        leaks = check.read(text)
        result.repairs += len(leaks)
        result.known += leaks
        result.findings += [_finding(leak, numbering.token_for(leak), field.place, None, None) for leak in leaks]
        return tokens.replaced(text, [(leak.start, leak.end, numbering.token_for(leak)) for leak in leaks])

    def count(text: str, _: fields.Field) -> str:
        result.leaks += len(check.read(text))
        return text

    result.ticket = fields.rewrite(result.ticket, result.cut, repair, rules.cues)
    if result.repairs:
        fields.rewrite(result.ticket, result.cut, count, rules.cues)


def _finding(span: Span, token: str, place: str, start: int | None, end: int | None) -> Finding:
    entity, score = token[1:].rsplit("_", 1)[0], round(span.score, 2)
    return Finding(type=entity, token=token, place=place, start=start, end=end, recognizer=span.recognizer, score=score)
