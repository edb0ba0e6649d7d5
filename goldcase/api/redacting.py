"""`goldcase.redact`."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, overload

import polars as pl

from goldcase import progress
from goldcase.api.calling import Frame, Place, existing, items, public
from goldcase.errors import BadInput
from goldcase.flows import redact_files
from goldcase.flows.cluster import on_cluster
from goldcase.redaction import loose_values
from goldcase.redaction.house_rules import HouseRules
from goldcase.schemas.settings import FileOptions, Settings, Source
from goldcase.schemas.ticket import Message, Ticket
from goldcase.sources import reader, skips
from goldcase.sources.dates import DateReader
from goldcase.sources.normalise import Unusable, normalise
from goldcase.versioning import house


@overload
def redact(data: str, *, workspace: Place = ..., settings: Place | None = ...) -> str: ...  # type: ignore[overload-overlap]
@overload
def redact(  # type: ignore[overload-overlap]
    data: Mapping[str, Any], *, workspace: Place = ..., settings: Place | None = ...
) -> dict[str, Any]: ...
@overload
def redact(
    data: Frame, columns: str | Sequence[str] | None = ..., *, workspace: Place = ..., settings: Place | None = ...
) -> pl.DataFrame: ...
@overload
def redact(data: pl.Series, *, workspace: Place = ..., settings: Place | None = ...) -> pl.Series: ...
@overload
def redact(
    data: PathLike[str],
    *,
    mapping: Mapping[str, str] | None = ...,
    workspace: Place = ...,
    settings: Place | None = ...,
) -> list[Ticket]: ...
@overload
def redact(data: Iterable[str], *, workspace: Place = ..., settings: Place | None = ...) -> list[str]: ...
@overload
def redact(
    data: Iterable[Mapping[str, Any]], *, workspace: Place = ..., settings: Place | None = ...
) -> list[dict[str, Any]]: ...
@public
def redact(
    data: Any,
    columns: str | Sequence[str] | None = None,
    *,
    mapping: Mapping[str, str] | None = None,
    workspace: Place = ".",
    settings: Place | None = None,
) -> Any:
    """Replace personal data with tokens such as `[PERSON_1]`, and give back the same shape.

    Each text, dict or row is one ticket, in which a value has one token. Of a frame, all columns are redacted, or
    just `columns`. A `Path` is read as the command reads it, and gives tickets."""
    folder, file = existing(workspace, "workspace"), existing(settings, "settings") if settings else None
    chosen, rules = house.settings(file, folder), house.rules(file, folder)
    if (columns is not None and not isinstance(data, Frame)) or (mapping and not isinstance(data, PathLike)):
        raise BadInput("`columns` goes with a frame, and `mapping` with a path.")
    with on_cluster(chosen.dask_scheduler):
        if isinstance(data, PathLike):
            return _files(str(data), Source(path="", map=dict(mapping or {})), chosen, rules)
        if isinstance(data, str | Mapping):
            return _values([data], rules)[0]
        if isinstance(data, Frame):
            return _frame(data.lazy().collect(), [columns] if isinstance(columns, str) else columns, rules)
        if isinstance(data, pl.Series):
            return _frame(data.to_frame(), None, rules).to_series()
        return _values(list(items(data, "data")), rules)


def _files(path: str, template: Source, settings: Settings, rules: HouseRules) -> list[Ticket]:
    skipped: list[skips.Skipped] = []
    done = _tickets(reader.read_paths([path], template, settings.company, skipped, needs_date=False), rules)
    for note in skips.notes(skipped):
        progress.notice(note)
    return done


def _tickets(tickets: Iterable[Ticket], rules: HouseRules) -> list[Ticket]:
    return [
        loose_values.withheld(one.ticket) if one.leaks else one.ticket for one in redact_files.redacted(tickets, rules)
    ]


def _values(values: list[Any], rules: HouseRules) -> list[Any]:
    if not all(map(_is_a_ticket, values)):
        return loose_values.redact(values, rules)
    tickets, dates = [], DateReader(FileOptions(), "data")
    for position, value in enumerate(values):
        try:
            tickets.append(normalise(dict(value), dates, needs_date=False))
        except Unusable as problem:
            raise BadInput(f"The ticket at position {position} cannot be read: {problem}.") from None
    return _tickets(tickets, rules)


def _is_a_ticket(value: Any) -> bool:
    """In goldcase's own schema. With any other key it is a record, which keeps them all."""
    if not isinstance(value, Mapping) or not {"id", "messages"} <= value.keys() <= Ticket.__annotations__.keys():
        return False
    messages, known = value["messages"], Message.__annotations__.keys()
    return isinstance(messages, list) and all(
        isinstance(one, dict) and {"role", "body"} <= one.keys() <= known for one in messages
    )


def _frame(frame: pl.DataFrame, columns: Sequence[str] | None, rules: HouseRules) -> pl.DataFrame:
    names = frame.columns if columns is None else list(dict.fromkeys(columns))
    if not names or not set(names) <= set(frame.columns):
        raise BadInput(f"`columns` must name some of the frame's: {', '.join(frame.columns)}.")
    before = frame.select(frame[name] for name in names)
    rows = before.to_dicts()
    # By place, since a column's name may have become a token.
    old, new = ([list(row.values()) for row in some] for some in (rows, loose_values.redact(rows, rules)))
    changed = (
        _column(column, values)
        for at, column in enumerate(before)
        if (values := [row[at] for row in new]) != [row[at] for row in old]
    )
    return frame.with_columns(changed)


def _column(before: pl.Series, values: list[Any]) -> pl.Series:
    """A column of numbers or dates in which one has become a token becomes text."""
    if before.dtype.is_nested():
        return pl.Series(before.name, values, strict=False)
    return pl.Series(before.name, [value if value is None else str(value) for value in values], pl.String)
