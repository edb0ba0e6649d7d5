"""The files of the local copy: reading the text of some rows, and keeping what was worked out from it."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from goldcase import files, parallel
from goldcase.sources.table import PLACE, Change, unchanged

ROW_GROUP = 5_000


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
        They are kept beside the ticket's part, and go when it expires or anyone is erased.
        """
        inputs = rows.select(*PLACE, inputs=rows.drop("part").hash_rows())
        paths = {part: self.paths[part] for part in rows["part"].unique()}
        stamps = {part: files.digest([self.code, depends_on, _identity(path)]) for part, path in paths.items()}
        kept = [
            pl.read_parquet(results, glob=False).with_columns(part=pl.lit(part, pl.UInt32))
            for part, path in paths.items()
            if (results := _results_of(path) / name).exists()
            and pl.read_parquet_metadata(results).get("stamp") == stamps[part]
        ]
        found = [inputs.join(pl.concat(kept), on=inputs.columns)] if kept else []
        missing = rows.join(found[0], on=PLACE, how="anti", maintain_order="left") if found else rows
        if len(missing):
            found.append(inputs.join(missing, on=PLACE, how="semi").join(work(missing), on=PLACE))
            by_part = pl.concat(found).partition_by("part", as_dict=True, include_key=False)
            for part in missing["part"].unique():
                with files.replacing(_results_of(paths[part]) / name) as scratch:
                    by_part[part,].write_parquet(scratch, compression="lz4", metadata={"stamp": stamps[part]})
        return rows.join(pl.concat(found).drop("inputs"), on=PLACE, how="left", maintain_order="left")


def drop_results(part: Path) -> None:
    if _results_of(part).exists():
        shutil.rmtree(_results_of(part))


def _results_of(part: Path) -> Path:
    return part.with_suffix(".results")
