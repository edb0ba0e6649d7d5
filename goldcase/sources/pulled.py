"""The tickets of the local copy as one frame, in which the newest copy of each wins."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import orjson
import polars as pl

from goldcase import files, parallel
from goldcase.errors import BadInput
from goldcase.schemas.ticket import Ticket
from goldcase.sources import skips
from goldcase.sources.skips import Skipped

TEXT_COLUMNS = ("fixtures", "subject", "sender", "first_text", "later_text", "first_words", "later_words", "ticket")


@dataclass
class Pulled:
    frame: pl.DataFrame
    """One row per usable ticket, without its text, which stays on disk at `part` and `row`."""
    parts: list[Path]
    read: int
    dropped: Counter[str]
    skipped: list[Skipped]
    deleted: list[str]
    earlier_writers: list[str] = field(default_factory=list)
    """The customer of each older ticket that was listed and not pulled."""
    _read: dict[str, bytes] = field(default_factory=dict)

    def with_text(
        self, frame: pl.DataFrame, *columns: str, then: Callable[[pl.DataFrame], pl.DataFrame] = lambda batch: batch
    ) -> Iterator[pl.DataFrame]:
        """The rows of `frame` with text columns added and `then` applied, by part, so that memory stays flat."""

        def read(group: pl.DataFrame) -> pl.DataFrame:
            texts = pl.scan_parquet(self.parts[group["part"][0]], glob=False).select(columns)
            first, last = group.select(first=pl.min("row"), last=pl.max("row")).row(0)
            return then(group.hstack(texts.slice(first, last - first + 1).collect()[group["row"] - first]))

        return parallel.in_threads(read, frame.partition_by("part"))

    def tickets(self, frame: pl.DataFrame) -> dict[str, Ticket]:
        """Each is read once, since even a few thousand lie spread over every part."""
        unread = frame.select("id", "part", "row").filter(~pl.col("id").is_in(list(self._read)))
        for batch in self.with_text(unread, "ticket"):
            self._read.update(batch.select("id", "ticket").iter_rows())
        return {one_id: orjson.loads(self._read[one_id]) for one_id in frame["id"]}


def merge(parts: list[Path], skipped: list[Skipped]) -> Pulled:
    from goldcase.schemas.frames import PulledTickets

    if not parts:
        raise BadInput("The sources hold no tickets." + "".join(f" {note}" for note in skips.notes(skipped)))
    frame = pl.concat(
        pl.scan_parquet(part, glob=False)
        .drop(TEXT_COLUMNS)
        .with_row_index("row")
        .with_columns(part=pl.lit(number, pl.UInt32))
        for number, part in enumerate(parts)
    ).collect()
    rows = skips.rows(skipped)
    everything = Pulled(frame, parts, len(frame) + len(rows), Counter(row.reason for row in rows), skipped, [])
    newest = _newest_copies(everything)
    set_aside = newest.filter(pl.col("reason").is_not_null())
    dropped = (
        everything.dropped
        + Counter({skips.OLDER_COPY: len(frame) - len(newest)})
        + Counter(dict(set_aside["reason"].value_counts().iter_rows()))
    )
    usable = newest.filter(pl.col("reason").is_null()).drop("reason", "changed_at")
    writers = set_aside.filter(pl.col("reason") == skips.LISTED_ONLY)["customer"].drop_nulls().to_list()
    deleted = set_aside.filter(pl.col("reason") == "deleted")["id"].to_list()
    return Pulled(PulledTickets.checked(usable), parts, everything.read, dropped, skipped, deleted, writers)


def _newest_copies(everything: Pulled) -> pl.DataFrame:
    repeated = everything.frame["id_hash"].is_duplicated()
    if not repeated.any():
        return everything.frame
    # The content breaks a tie, so that the order of the rows never does.
    copies = pl.concat(
        batch.with_columns(pl.Series("ticket", [files.md5(ticket) for ticket in batch["ticket"]]))
        for batch in everything.with_text(everything.frame.filter(repeated), "ticket")
    )
    ranked = copies.sort("changed_at", pl.col("reason").is_not_null(), "messages", "ticket")
    return pl.concat(
        [everything.frame.filter(~repeated), ranked.unique("id", keep="last", maintain_order=True).drop("ticket")]
    )
