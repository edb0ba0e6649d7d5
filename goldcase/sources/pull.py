"""The local copy of raw tickets: reading only what changed, and merging sources so that the newest copy wins."""

import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

import orjson
import polars as pl

from goldcase import files, parallel
from goldcase.errors import BadInput
from goldcase.schemas.frames import check_pulled
from goldcase.schemas.settings import Settings, Source
from goldcase.schemas.ticket import Ticket
from goldcase.sources import helpdesks, layout, reader, rows, sql
from goldcase.sources.reader import Item, Piece, Skipped

FORMAT = 1
TEXT_COLUMNS = ("fixtures", "subject", "sender", "first_text", "later_text", "first_words", "later_words", "ticket")

_DONE = "done.json"
Scrub = Callable[[pl.DataFrame], pl.DataFrame]


@dataclass
class Pulled:
    frame: pl.DataFrame
    """One row per usable ticket, without its text, which stays on disk at `part` and `row`."""
    parts: list[Path]
    read: int
    dropped: Counter[str]
    skipped: list[Skipped]
    deleted: list[str]
    _read: dict[str, bytes] = field(default_factory=dict)
    case_ids: pl.Series | None = None
    """Of the rows of `frame`, once they have been worked out."""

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


def refresh(settings: Settings, base: Path, store: Path) -> list[Path]:
    """Bring the copy in `store` up to date, and return its folders in the order of the sources."""
    if not settings.sources:
        raise BadInput("goldcase.yaml lists no `sources`. Add one, or run `goldcase init` with --tickets.")
    store.mkdir(parents=True, exist_ok=True)
    folders = []
    for source in settings.sources:
        if source.path is None:
            folders.append(store / files.digest([FORMAT, source.model_dump()]))
            (_pull_zendesk if source.zendesk else _pull_sql)(source, folders[-1])
        else:
            folders += _pull_files(source, settings, base, store)
    for folder in set(store.iterdir()) - set(folders):
        shutil.rmtree(folder)
    return list(dict.fromkeys(folders))


def expire(store: Path, days: int | None) -> None:
    """Delete what was pulled more than `days` ago. It is read again from its source when needed."""
    for folder in store.iterdir() if days is not None and store.exists() else ():
        oldest = min((part.stat().st_mtime for part in folder.iterdir()), default=0)
        if time.time() - oldest >= (days or 0) * 86400:
            shutil.rmtree(folder)


def scrub(store: Path, change: Scrub, stamp: str) -> None:
    """Rewrite each part that has not yet had the change that `stamp` stands for."""

    def rewrite(part: Path) -> None:
        mark = part.with_suffix(".scrubbed")
        if not mark.exists() or mark.read_text() != stamp:
            before = pl.read_parquet(part, glob=False)
            if (after := change(before)) is not before:
                with files.replacing(part) as scratch:
                    _write(after, scratch)
            files.write(mark, stamp)

    list(parallel.in_threads(rewrite, sorted(store.glob("*/*.parquet"))))


def merge(folders: list[Path]) -> Pulled:
    parts = [part for folder in folders for part in sorted(folder.glob("*.parquet"))]
    skipped = [Skipped(**row) for folder in folders for row in _state(folder).get("skipped", [])]
    if not parts:
        raise BadInput("The sources hold no tickets." + (f" Skipped: {reader.describe(skipped)}." if skipped else ""))
    frame = pl.concat(
        pl.scan_parquet(part, glob=False)
        .drop(TEXT_COLUMNS)
        .with_row_index("row")
        .with_columns(part=pl.lit(number, pl.UInt32))
        for number, part in enumerate(parts)
    ).collect()
    everything = Pulled(frame, parts, len(frame) + len(skipped), Counter(row.reason for row in skipped), skipped, [])
    newest = _newest_copies(everything)
    set_aside = newest.filter(pl.col("reason").is_not_null())
    dropped = (
        everything.dropped
        + Counter({"an older copy of a ticket": len(frame) - len(newest)})
        + Counter(dict(set_aside["reason"].value_counts().iter_rows()))
    )
    usable = newest.filter(pl.col("reason").is_null()).drop("reason", "changed_at")
    deleted = set_aside.filter(pl.col("reason") == "deleted")["id"].to_list()
    return Pulled(check_pulled(usable), parts, everything.read, dropped, skipped, deleted)


def _newest_copies(everything: Pulled) -> pl.DataFrame:
    repeated = everything.frame["lot"].is_duplicated()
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


def _pull_files(source: Source, settings: Settings, base: Path, store: Path) -> list[Path]:
    pieces = {store / f"{FORMAT}-{piece.fingerprint()}": piece for piece in reader.plan(source, base, settings.company)}
    due = [(piece, folder) for folder, piece in pieces.items() if not (folder / _DONE).exists()]
    # Mail spreads its own parsing, since threading needs all of it in one place.
    for job in [job for job in due if job[0].is_mail]:
        _store_piece(job)
    rest = [job for job in due if not job[0].is_mail]
    big = sum(piece.size for piece, _ in rest) > 24 * 2**20 or any(piece.stripe[1] > 1 for piece, _ in rest)
    for _ in parallel.run(_store_piece, rest, "Reading tickets", processes=len(rest) if big else 1):
        pass
    by_file: dict[str, list[dict[str, Any]]] = {}
    for folder, piece in pieces.items():
        by_file.setdefault(piece.files[0].name, []).append(_state(folder))
    for name, states in by_file.items():
        skipped = [Skipped(**row) for state in states for row in state["skipped"]]
        reader.refuse_if_broken(skipped, sum(state["tickets"] for state in states), name)
    return list(pieces)


def _store_piece(job: tuple[Piece, Path]) -> None:
    piece, folder = job
    shutil.rmtree(folder, ignore_errors=True)
    _append(folder, reader.read(piece))


def _append(folder: Path, items: Iterable[Item], **progress: Any) -> None:
    """Add parts to a folder. Its state is written last, so a crash only repeats work."""
    state: dict[str, Any] = {"parts": 0, "tickets": 0, "skipped": []} | _state(folder) | progress

    def tickets() -> Iterator[tuple[Ticket, str]]:
        for item in items:
            if isinstance(item, Skipped):
                state["skipped"].append(vars(item))
            else:
                yield item

    for frame in rows.to_frames(tickets()):
        with files.replacing(folder / f"{state['parts']:06}.parquet") as scratch:
            _write(frame, scratch)
        state["parts"] += 1
        state["tickets"] += len(frame)
    files.write(folder / _DONE, orjson.dumps(state))


def _write(part: pl.DataFrame, path: Path) -> None:
    part.write_parquet(path, compression="lz4", statistics=False, row_group_size=5_000)


def _state(folder: Path) -> dict[str, Any]:
    return orjson.loads((folder / _DONE).read_bytes()) if (folder / _DONE).exists() else {}


def _pull_zendesk(source: Source, folder: Path) -> None:
    from goldcase.sources.zendesk_api import Client

    assert source.zendesk
    settled = layout.Layout("Zendesk", helpdesks.with_mapping(source, "Zendesk"))
    for tickets, cursor in Client(source.zendesk).pages(_state(folder).get("cursor")):
        page = (("Zendesk", number, ticket) for number, ticket in enumerate(tickets, 1))
        _append(folder, reader.from_records(page, settled, "Zendesk", tuple), cursor=cursor)


def _pull_sql(source: Source, folder: Path) -> None:
    assert source.sql
    since = None
    # With a row per message, `:since` would return a ticket's new replies without its opening request.
    if sql.is_incremental(source.sql) and _state(folder).get("tickets") and _state(folder).get("row_per_ticket"):
        newest: Any = pl.read_parquet(sorted(folder.glob("*.parquet")), columns=["changed_at"], glob=False)[
            "changed_at"
        ].max()
        # A day's margin covers the database's time zone and late commits; repeats are merged away.
        since = str(newest - timedelta(days=1))
    else:
        shutil.rmtree(folder, ignore_errors=True)
    query = partial(sql.read, source.sql, since)

    def all_records() -> Iterator[Any]:
        return (record for _, record in query())

    settled = layout.settle(source, "The SQL query", all_records())
    found = (("the SQL query", number, record) for number, record in query())
    shape = {} if since else {"row_per_ticket": not settled.row_per_message}
    _append(folder, reader.from_records(found, settled, "The SQL query", all_records), **shape)
