"""The tickets of each stratum in draw order. Only the front of each line is held, and more is read when it runs out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import polars as pl

from goldcase.schemas.manifest import Stratum
from goldcase.table import Table

HELD_AT_FIRST = 100_000
Fields = tuple[str, ...]
Key = tuple[Any, ...]


class Candidate(NamedTuple):
    id: str
    customer: str | None
    brief: str


@dataclass
class _Fronts:
    depth: int
    """A line that is shorter than this is whole."""
    lines: dict[Key, pl.DataFrame]


def supply_of(rows: Table) -> Counter[Stratum]:
    return Counter({Stratum(*row[:4]): row[4] for row in sorted(rows.counts(*Stratum._fields).iter_rows())})


def key_of(fields: Fields, slot: Stratum) -> Key:
    return tuple(bool(slot.kind) if name == "is_tail" else getattr(slot, name) for name in fields)


class Lines:
    def __init__(self, rows: Table, strata: int) -> None:
        self._rows = rows.select(*Stratum._fields, *Candidate._fields, "draw_order", is_tail=pl.col("kind") != "")
        self._depth = max(8, HELD_AT_FIRST // max(1, strata))
        # The first few of several strata together are among the first few of each.
        self._first = replace(rows, chunks=[self._rows.lowest(self._depth, "draw_order", Stratum._fields).lazy()])
        self._fronts: dict[tuple[Fields, Key], _Fronts] = {}

    def like(self, slot: Stratum, fields: Fields) -> Iterator[Candidate]:
        """The tickets that have the slot's values of these fields."""
        key, position = key_of(fields, slot), 0
        # Lines of one kind are read further together, since they run out together, as those of one word do.
        kind = {name: value for name, value in zip(fields, key, strict=True) if name in ("kind", "is_tail")}
        family = (fields, tuple(kind.values()))
        if family not in self._fronts:
            self._fronts[family] = _read(self._first, fields, kind, self._depth)
        while (line := (fronts := self._fronts[family]).lines.get(key)) is not None:
            if some := line.slice(position, 50).rows():
                position += len(some)
                yield from map(Candidate._make, some)
            elif len(line) < fronts.depth:
                return
            else:
                self._fronts[family] = _read(self._rows, fields, kind, 8 * fronts.depth)


def _read(rows: Table, fields: Fields, kind: dict[str, Any], depth: int) -> _Fronts:
    alike = rows.filter(pl.lit(True), *(pl.col(name) == value for name, value in kind.items()))
    first = (
        alike.select(*fields, *Candidate._fields, "draw_order").lowest(depth, "draw_order", fields).drop("draw_order")
    )
    return _Fronts(depth, first.partition_by(*fields, as_dict=True, include_key=False) if fields else {(): first})
