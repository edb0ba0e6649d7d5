"""The files of the local copy: reading the text of some rows, and keeping what was worked out from it."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from goldcase import files, parallel
from goldcase.table import PLACE, Change, unchanged


@cache
def _code_version() -> str:
    """Changes with any edit or upgrade of goldcase, released or not."""
    modules = sorted(Path(files.__file__).parent.rglob("*.py"))
    return files.digest([pl.__version__, [_identity(module) for module in modules]])


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


@dataclass(frozen=True)
class Parts:
    paths: list[Path]
    code: str = field(default_factory=_code_version)

    def with_text(self, rows: pl.DataFrame, *columns: str, then: Change = unchanged) -> Iterator[pl.DataFrame]:
        """The rows with text columns added and `then` applied, by part, so that memory stays flat."""

        def read(group: pl.DataFrame) -> pl.DataFrame:
            texts = pl.scan_parquet(self.paths[group["part"][0]], glob=False).select(columns)
            first, last = group.select(first=pl.min("row"), last=pl.max("row")).row(0)
            return then(group.hstack(texts.slice(first, last - first + 1).collect()[group["row"] - first]))

        return parallel.in_threads(read, rows.partition_by("part"))

    def from_text(
        self, name: str, depends_on: Any, rows: pl.DataFrame, columns: Sequence[str], work: Change
    ) -> pl.DataFrame:
        """As `worked_out`, where `work` is given a part's rows with these text columns."""

        def read_and_work(some: pl.DataFrame) -> pl.DataFrame:
            return pl.concat(self.with_text(some, *columns, then=work))

        return self.worked_out(name, depends_on, rows, read_and_work)

    def worked_out(self, name: str, depends_on: Any, rows: pl.DataFrame, work: Change) -> pl.DataFrame:
        """The rows, at least one, with the columns that `work` gives. It is spared those that an earlier run did.

        `work` returns its results with their places. They may depend on a row's columns, its text and `depends_on`.
        They are kept beside the ticket's part, and go when it expires or someone is erased from it.
        """
        inputs = rows.select(*PLACE, inputs=rows.drop("part").hash_rows())
        stored = {part: self._stored(part, name, depends_on) for part in rows["part"].unique()}
        kept = [one.read().with_columns(part=pl.lit(part, pl.UInt32)) for part, one in stored.items() if one.is_current]
        found = [inputs.join(pl.concat(kept), on=inputs.columns)] if kept else []
        missing = rows.join(found[0], on=PLACE, how="anti", maintain_order="left") if found else rows
        if len(missing):
            found.append(inputs.join(missing, on=PLACE, how="semi").join(work(missing), on=PLACE))
            by_part = pl.concat(found).partition_by("part", as_dict=True, include_key=False)
            for part in missing["part"].unique():
                stored[part].write(by_part[part,])
        return rows.join(pl.concat(found).drop("inputs"), on=PLACE, how="left", maintain_order="left")

    def summary(self, part: int, name: str, depends_on: Any, work: Callable[[], pl.DataFrame]) -> pl.DataFrame:
        """As `worked_out`, for a result about a part as a whole."""
        stored = self._stored(part, name, depends_on)
        if not stored.is_current:
            stored.write(work())
        return stored.read()

    def stamp(self, parts: Iterable[int], depends_on: Any) -> str:
        """Stays the same for as long as these parts, `depends_on` and goldcase itself do."""
        return files.digest([self.code, depends_on, [_identity(self.paths[part]) for part in parts]])

    def _stored(self, part: int, name: str, depends_on: Any) -> "_Stored":
        return _Stored(_results_of(self.paths[part]) / name, self.stamp([part], depends_on))


@dataclass
class _Stored:
    path: Path
    stamp: str

    @property
    def is_current(self) -> bool:
        if not self.path.exists():
            return False
        with self.path.open("rb") as file:  # as a path, `[1]` in a folder's name would be read as a pattern
            return pl.read_parquet_metadata(file).get("stamp") == self.stamp

    def read(self) -> pl.DataFrame:
        return pl.read_parquet(self.path, glob=False)

    def write(self, results: pl.DataFrame) -> None:
        with files.replacing(self.path) as scratch:
            results.write_parquet(scratch, compression="lz4", metadata={"stamp": self.stamp})


def drop_results(part: Path) -> None:
    if _results_of(part).exists():
        shutil.rmtree(_results_of(part))


def _results_of(part: Path) -> Path:
    return part.with_suffix(".results")
