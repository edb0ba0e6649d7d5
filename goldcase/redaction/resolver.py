"""Choosing among the detectors' spans, in the order of `Rank`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

import regex

from goldcase.redaction.document import Document
from goldcase.redaction.spans import KEEP, Rank, Span

_CORE = regex.compile(r"(?s)[\w(+#].*[\w)]|\w")


def resolve(document: Document, spans: Iterable[Span]) -> list[Span]:
    """The spans to replace, in order and apart, each inside one string of the ticket.

    A span takes whatever the better ones have left of it, so that no part of a value stays beside its token.
    """
    text = document.text
    between_strings = Span(KEEP, 0, 0, Rank.TOKEN, "")
    owners: list[Span | None] = [between_strings] * len(text)
    for part in document.parts:
        owners[part.start : part.end] = [None] * (part.end - part.start)

    for span in sorted(spans, key=_precedence):
        rivals = set(owners[span.start : span.end]) - {None}
        if not rivals or _is_made_of_names(span, rivals, text) or _is_made_of_numbers(span, rivals, text):
            owners[span.start : span.end] = [replace(span)] * (span.end - span.start)
            continue
        for start, end in list(_free_stretches(owners, span)):
            core = _CORE.search(text, start, end)
            if not core or (span.rank == Rank.UNKNOWN and span.entity_type == "ID" and core[0].isalpha()):
                continue
            before = owners[start - 1] if start > span.start else None
            after = owners[end] if end < span.end else None
            if before and before.entity_type == span.entity_type:
                owners[start : core.end()] = [before] * (core.end() - start)
            elif after and after.entity_type == span.entity_type:
                owners[core.start() : end] = [after] * (end - core.start())
            else:
                owners[core.start() : core.end()] = [replace(span, identity="")] * len(core[0])

    return [
        _without_stray_bracket(replace(owner, start=start, end=end, value=text[start:end]))
        for owner, start, end in _stretches(owners, 0)
        if owner and owner.entity_type != KEEP
    ]


def _without_stray_bracket(span: Span) -> Span:
    """A bracket whose partner is outside the value belongs to the sentence. In a secret, it may be one of its signs."""
    value, unclosed = span.value, span.value.count("(") - span.value.count(")")
    if span.entity_type in ("SECRET", "WITHHELD", "REMOVED") or len(value) < 2:
        return span
    if unclosed > 0 and value[0] == "(":
        return replace(span, start=span.start + 1, value=value[1:])
    if unclosed < 0 and value[-1] == ")":
        return replace(span, end=span.end - 1, value=value[:-1])
    return span


def _precedence(span: Span) -> tuple[Rank, bool, int, bool, float, int, str, str]:
    """Within a rank, removing beats keeping, then the longer span wins, then the one that names a type."""
    length, entity = span.end - span.start, span.entity_type
    return span.rank, entity == KEEP, -length, entity == "ID", -span.score, span.start, entity, span.recognizer


def _is_made_of_names(span: Span, rivals: set[Span | None], text: str) -> bool:
    """`nadia_voss_4471` is one value, though a name was found in it."""
    return (
        span.entity_type not in (KEEP, "PERSON")
        and all(rival and rival.entity_type == "PERSON" for rival in rivals)
        and not regex.search(r"\s|^[\p{L}'’-]+$", text[span.start : span.end])
    )


def _is_made_of_numbers(span: Span, rivals: set[Span | None], text: str) -> bool:
    """Many write `2011`, and it is still a part of `AT58 2011 1829`."""
    return span.entity_type == "ID" and all(
        rival
        and rival.rank == Rank.EXPLAINED
        and text[rival.start : rival.end].isdigit()
        and rival.end - rival.start < span.end - span.start
        for rival in rivals
    )


def _free_stretches(owners: list[Span | None], span: Span) -> Iterator[tuple[int, int]]:
    return ((start, end) for owner, start, end in _stretches(owners[span.start : span.end], span.start) if not owner)


def _stretches(owners: list[Span | None], start: int) -> Iterator[tuple[Span | None, int, int]]:
    for _, group in groupby(owners, id):
        same = list(group)
        yield same[0], start, start + len(same)
        start += len(same)
