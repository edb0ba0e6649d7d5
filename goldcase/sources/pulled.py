"""The tickets of the local copy as one table, in which the newest copy of each wins."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import orjson
import polars as pl

from goldcase import files, table
from goldcase.errors import BadInput
from goldcase.schemas.ticket import Ticket
from goldcase.sources import skips
from goldcase.sources.parts import Parts
from goldcase.sources.skips import Skipped
from goldcase.table import PLACE, Change, Table, unchanged

TEXT_COLUMNS = ("fixtures", "subject", "sender", "first_text", "later_text", "first_words", "later_words", "ticket")
MOST_PARTS_PER_CHUNK = 20


@dataclass
class Pulled:
    newest: Table
    """The newest copy of each ticket, with the `reason` why it is set aside, if it is."""
    parts: Parts
    read: int
    dropped: Counter[str]
    skipped: list[Skipped]
    _read: dict[str, bytes] = field(default_factory=dict)

    @property
    def rows(self) -> Table:
        """One row per usable ticket, without its text, which stays on disk at `part` and `row`."""
        return self.newest.filter(pl.col("reason").is_null()).select(pl.exclude("reason"))

    def with_text(self, rows: pl.DataFrame, *columns: str, then: Change = unchanged) -> Iterator[pl.DataFrame]:
        return self.parts.with_text(rows, *columns, then=then)

    def tickets(self, rows: pl.DataFrame) -> dict[str, Ticket]:
        """Each is read once and then held, since even a few thousand lie spread over every part."""
        unread = rows.select("id", *PLACE).filter(~pl.col("id").is_in(list(self._read)))
        for batch in self.with_text(unread, "ticket"):
            self._read.update(batch.select("id", "ticket").iter_rows())
        return {one_id: orjson.loads(self._read[one_id]) for one_id in rows["id"]}

    def with_ticket(self, ticket_id: str, part: Path) -> "Pulled":
        """These tickets, and the one in `part` in place of any that has its id."""
        others = self.newest.filter(pl.col("id") != ticket_id)
        newest = Table([*others.chunks, _without_text(part, len(self.parts.paths))], others.scratch)
        return Pulled(newest, Parts([*self.parts.paths, part]), self.read, self.dropped, [])


def merge(paths: list[Path], skipped: list[Skipped], scratch: Path) -> Pulled:
    if not paths:
        raise BadInput("The sources hold no tickets." + "".join(f" {note}" for note in skips.notes(skipped)))
    parts, unread = Parts(paths), skips.rows(skipped)
    copies = Table([pl.concat(some) for some in _in_chunks(paths)], scratch)
    if len(paths) > MOST_PARTS_PER_CHUNK * len(copies.chunks):
        copies = copies.map(unchanged, "Gathering tickets")  # so that each pass need not open them all
    newest = _newest_copies(copies, parts)
    reasons = newest.counts("reason")
    dropped = (
        Counter(row.reason for row in unread)
        + Counter({skips.OLDER_COPY: len(copies) - int(reasons["len"].sum())})
        + Counter(dict(reasons.drop_nulls().iter_rows()))
    )
    return Pulled(newest, parts, len(copies) + len(unread), dropped, skipped)


def _in_chunks(paths: list[Path]) -> list[list[pl.LazyFrame]]:
    chunks: list[list[pl.LazyFrame]] = []
    room = 0
    for number, path in enumerate(paths):
        if room <= 0:
            chunks.append([])
            room = table.CHUNK_ROWS
        chunks[-1].append(_without_text(path, number))
        room -= pl.scan_parquet(path, glob=False).select(pl.len()).collect().item()
    return chunks


def _without_text(path: Path, number: int) -> pl.LazyFrame:
    rows = pl.scan_parquet(path, glob=False).drop(TEXT_COLUMNS)
    return rows.with_row_index("row").with_columns(part=pl.lit(number, pl.UInt32))


def _newest_copies(copies: Table, parts: Parts) -> Table:
    repeated = copies.select("id_hash", *PLACE).map_groups(
        "id_hash", lambda rows: rows.filter(pl.col("id_hash").is_duplicated())
    )
    if not len(repeated):
        return copies
    rivals = copies.select("id", "changed_at", "reason", "messages", *PLACE).join(repeated, "semi")
    older = rivals.map(partial(_with_content, parts), "Comparing copies of tickets").map_groups("id", _older)
    return copies.join(older, "anti")


def _with_content(parts: Parts, rows: pl.DataFrame) -> pl.DataFrame:
    def hashed(batch: pl.DataFrame) -> pl.DataFrame:
        return batch.select(*PLACE, content=pl.Series([files.md5(ticket) for ticket in batch["ticket"]]))

    if rows.is_empty():
        return rows.with_columns(content=pl.lit(None, pl.String))
    return parts.from_text("content", None, rows, ["ticket"], hashed)


def _older(copies: pl.DataFrame) -> pl.DataFrame:
    # The content breaks a tie, so that the order of the rows never does.
    ranked = copies.sort("changed_at", pl.col("reason").is_not_null(), "messages", "content")
    return ranked.filter(~pl.col("id").is_last_distinct()).select("chunk", *PLACE)
