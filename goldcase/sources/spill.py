"""Where messages wait until the rest of their thread has been read, so that memory need hold only their places."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import TypeVar

import numpy as np
import polars as pl

SHARE_BYTES = 32 * 2**20
RECORD_OVERHEAD = 1000
"""About what a record takes in memory beside its bytes. It keeps a share of tiny ones to a Parquet part's rows."""

T = TypeVar("T")


@dataclass(frozen=True)
class Spill:
    """Without a folder the records stay in memory, since raw text may be written only to a workspace's local copy."""

    folder: Path | None = None

    @property
    def columns(self) -> list[str]:
        return ["size", "spill_file", "offset"] if self.folder else ["size", "record"]

    def put(self, number: int, records: list[bytes]) -> pl.DataFrame:
        """The place of each record, in `columns`. Work that runs side by side must use different numbers."""
        places = pl.DataFrame({"size": list(map(len, records))}, {"size": pl.UInt32})
        if not self.folder:
            return places.with_columns(record=pl.Series(records, dtype=pl.Binary))
        with self._path(number).open("ab", buffering=2**20) as file:
            start = file.tell()
            file.writelines(records)
        ends = pl.col("size").cast(pl.Int64).cum_sum() + start
        return places.with_columns(spill_file=pl.lit(number, pl.UInt32), offset=ends - pl.col("size"))

    def get(self, places: pl.DataFrame) -> list[bytes]:
        if not self.folder:
            return places["record"].to_list()
        records = [b""] * len(places)
        wanted = places.select("spill_file", "offset", "size").with_row_index().sort("spill_file", "offset")
        for number, rows in groupby(wanted.iter_rows(), itemgetter(1)):
            with self._path(number).open("rb") as file:
                for index, _, offset, size in rows:
                    file.seek(offset)
                    records[index] = file.read(size)
        return records

    def _path(self, number: int) -> Path:
        # Named like any unfinished file, so that erasure and expiry remove what a killed pull leaves.
        assert self.folder
        return self.folder / f".spill-{number}.part"


@contextmanager
def into(folder: Path | None) -> Iterator[Spill]:
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    try:
        yield Spill(folder)
    finally:
        for path in folder.glob(".spill-*.part") if folder else ():
            path.unlink()


def shares(places: pl.DataFrame) -> list[pl.DataFrame]:
    """Slices that are small enough to load. The rows of a `group` must lie together, and stay together."""
    weights = places["size"].cast(pl.Int64) + RECORD_OVERHEAD
    starts = places["group"].ne_missing(places["group"].shift()).arg_true()
    numbers = (weights.cum_sum() - weights).gather(starts) // SHARE_BYTES
    cuts = starts.filter(numbers.ne_missing(numbers.shift())).to_list()
    return [places[start:end] for start, end in zip(cuts, [*cuts[1:], len(places)], strict=False)]


def first_of_each(ids: np.ndarray) -> np.ndarray:
    """For each id, where it first occurs."""
    order = np.argsort(ids, kind="stable").astype(np.uint32)
    ids = ids[order]
    is_new = np.concatenate([[True], ids[1:] != ids[:-1]])[: len(ids)]
    firsts = np.empty_like(order)
    firsts[order] = order[is_new][np.cumsum(is_new, dtype=np.uint32) - 1]
    return firsts


def grouped(loaded: list[T], share: pl.DataFrame) -> Iterator[list[T]]:
    remaining = iter(loaded)
    return (list(islice(remaining, length)) for length in share["group"].rle().struct.field("len").to_list())


def lots(items: Iterable[tuple[T, bytes]]) -> Iterator[tuple[list[T], list[bytes]]]:
    """Things and their records, a few megabytes at a time. The last lot may be empty."""
    things: list[T] = []
    records: list[bytes] = []
    weight = 0
    for thing, record in items:
        things.append(thing)
        records.append(record)
        weight += len(record) + RECORD_OVERHEAD
        if weight > SHARE_BYTES // 4:
            yield things, records
            things, records, weight = [], [], 0
    yield things, records
