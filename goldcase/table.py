"""A row for each ticket, kept on disk in chunks, so that memory holds one chunk and the answer to a question."""

import math
import secrets
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal

import polars as pl

from goldcase import parallel

CHUNK_ROWS = 200_000
PLACE = ("part", "row")
"""The columns that say where a ticket's text is in the local copy. No two rows have the same."""

Change = Callable[[pl.DataFrame], pl.DataFrame]


def unchanged(rows: pl.DataFrame) -> pl.DataFrame:
    return rows


@dataclass(frozen=True)
class Table:
    """`filter`, `select` and `with_columns` are lazy, and their expressions must look at one row at a time."""

    chunks: list[pl.LazyFrame]
    scratch: Path
    """Where new chunks are written. They hold personal data."""

    def __len__(self) -> int:
        return self._length

    @cached_property
    def _length(self) -> int:
        return sum(chunk.select(pl.len()).collect().item() for chunk in self.chunks)

    def filter(self, *conditions: pl.Expr) -> "Table":
        return replace(self, chunks=[chunk.filter(*conditions) for chunk in self.chunks])

    def select(self, *columns: Any, **named: Any) -> "Table":
        return replace(self, chunks=[chunk.select(*columns, **named) for chunk in self.chunks])

    def with_columns(self, *columns: Any, **named: Any) -> "Table":
        return replace(self, chunks=[chunk.with_columns(*columns, **named) for chunk in self.chunks])

    def join(self, other: "Table", how: Literal["left", "semi", "anti"]) -> "Table":
        """With a table that was made from this one."""
        pairs = zip(self.chunks, other.chunks, strict=True)
        return replace(self, chunks=[own.join(its, on=PLACE, how=how, maintain_order="left") for own, its in pairs])

    def batches(self, *columns: str) -> Iterator[pl.DataFrame]:
        return (chunk.select(columns or pl.all()).collect() for chunk in self.chunks)

    def collect(self) -> pl.DataFrame:
        """For a table that has been filtered down to a few rows."""
        return pl.concat(map(compact, self.batches()))

    def empty(self) -> pl.DataFrame:
        return self.chunks[0].clear().collect()

    def counts(self, *by: str, **named: pl.Expr) -> pl.DataFrame:
        """Each combination of values, in order, with its number of rows as `len`."""
        return self._totals(pl.len(), by, named)

    def sums(self, column: str, *by: str, **named: pl.Expr) -> pl.DataFrame:
        """As `counts`, where each row counts as many times as `column` says."""
        return self._totals(pl.sum(column), by, named)

    def _totals(self, total: pl.Expr, by: Sequence[str], named: dict[str, pl.Expr]) -> pl.DataFrame:
        keys = [*by, *named]
        columns = [*by, *(value.alias(name) for name, value in named.items())]
        counted = (chunk.group_by(columns).agg(len=total.cast(pl.Int64)) for chunk in self.chunks)
        return _folded(counted, lambda counts: counts.group_by(keys).agg(pl.sum("len"))).sort(keys)

    def lowest(self, count: int, by: str, per: Sequence[str] = ()) -> pl.DataFrame:
        """The rows that come first by a hash, in its order: `count` in all, or of each group.

        The rows need a column `id`, which breaks ties."""

        def first(rows: pl.LazyFrame) -> pl.LazyFrame:
            if per:
                return rows.filter(pl.col(by).rank("min").over(per) <= count)
            return rows.filter(pl.col(by) <= pl.col(by).bottom_k(count).max())

        return _folded(map(first, self.chunks), first).sort(by, "id")

    def map(self, change: Change, doing: str) -> "Table":
        """Apply `change` to each chunk now, on the cluster if there is one."""
        written = parallel.run(partial(_changed, change, self.scratch), self.chunks, doing, processes=1)
        return replace(self, chunks=[_scan(path) for path in written])

    def groups(self, key: str) -> Iterator[pl.DataFrame]:
        """All rows, in batches that keep those with the same `key` together."""
        return self._regrouped(self.batches(), key)

    def map_groups(self, key: str, change: Change) -> "Table":
        """Apply `change` to each batch of `groups`. It must keep the column `chunk`, which leads rows back."""
        numbered = (batch.with_columns(chunk=pl.lit(number, pl.UInt32)) for number, batch in enumerate(self.batches()))
        chunks = _dealt(map(change, self._regrouped(numbered, key)), pl.col("chunk"), len(self.chunks), self.scratch)
        return replace(self, chunks=[_scan(_write(chunk.drop("chunk"), self.scratch)) for chunk in chunks])

    def _regrouped(self, batches: Iterable[pl.DataFrame], key: str) -> Iterator[pl.DataFrame]:
        # polars' hash will do here, since no result depends on which batch a group is in.
        piles = math.ceil(len(self.chunks) / 2)
        return _dealt(batches, pl.col(key).hash() % piles, piles, self.scratch)


def _folded(pieces: Iterable[pl.LazyFrame], merge: Callable[[pl.LazyFrame], pl.LazyFrame]) -> pl.DataFrame:
    """Merging waits until the summaries have doubled, so that the time stays linear however large they get."""
    held: list[pl.DataFrame] = []
    for piece in pieces:
        held.append(compact(piece.collect()))
        if sum(map(len, held)) > max(2 * len(held[0]), CHUNK_ROWS // 4):
            held = [compact(merge(pl.concat(held).lazy()).collect())]
    return merge(pl.concat(held).lazy()).collect()


def _dealt(batches: Iterable[pl.DataFrame], pile: pl.Expr, piles: int, scratch: Path) -> Iterator[pl.DataFrame]:
    """Each pile in turn, after every row has been put on the pile that has its number."""
    if piles == 1:
        yield pl.concat(batches)
        return
    scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=scratch) as file:
        stretches: list[list[tuple[int, int]]] = [[] for _ in range(piles)]
        for batch in batches:
            nothing = batch.clear()
            for (number,), rows in batch.with_columns(pile=pile).partition_by("pile", as_dict=True).items():
                stretches[number].append((file.tell(), file.write(_packed(rows.drop("pile")))))

        def read(start: int, size: int) -> pl.DataFrame:
            file.seek(start)
            return pl.read_ipc_stream(file.read(size))

        for some in stretches:
            yield pl.concat([nothing, *(read(*stretch) for stretch in some)], rechunk=True)


def compact(rows: pl.DataFrame) -> pl.DataFrame:
    """A few rows of a frame otherwise keep the text of all its rows in memory."""
    return pl.read_ipc_stream(_packed(rows))


def _packed(rows: pl.DataFrame) -> bytes:
    return rows.write_ipc_stream(None, compat_level=pl.CompatLevel.oldest()).getvalue()


def _changed(change: Change, scratch: Path, chunk: pl.LazyFrame) -> Path:
    return _write(change(chunk.collect()), scratch)


def _write(chunk: pl.DataFrame, scratch: Path) -> Path:
    scratch.mkdir(parents=True, exist_ok=True)
    path = scratch / f"{secrets.token_hex(8)}.chunk"
    chunk.write_parquet(path, compression="lz4", statistics=False)
    return path


def _scan(path: Path) -> pl.LazyFrame:
    return pl.scan_parquet(path, glob=False)
