"""The local copy of raw tickets, kept up to date by reading only what changed."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import orjson
import polars as pl

from goldcase import files, parallel
from goldcase.errors import BadInput
from goldcase.schemas.settings import Settings, Source
from goldcase.schemas.ticket import Ticket
from goldcase.sources import helpdesks, joining, layout, parts, pulled, reader, skips, spill, sql, ticket_frame
from goldcase.sources.converting import from_records
from goldcase.sources.reader import Piece
from goldcase.sources.skips import Item, Share, Skipped
from goldcase.sources.zendesk_position import Position

FORMAT = 3
"""Of the local copy. A copy in another format is read again from its source."""

SPARE_DAYS = 35

_DONE = "done.json"
TABLES = "tables"
"""The folder in the store for the tables of a running job."""
Scrub = Callable[[Path], pl.DataFrame | None]
"""What a part must hold instead, or None if it stays as it is."""


class Need(NamedTuple):
    since: date
    earlier_contacts: bool
    """Whether it matters who wrote before that day."""


@dataclass
class _Progress:
    """How far the pull into one folder has come."""

    parts: int = 0
    tickets: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    position: Position | None = None
    row_per_ticket: bool = False


def refresh(settings: Settings, base: Path, store: Path, need: Need | None = None) -> list[Path]:
    """Bring the copy in `store` up to date, and return its folders in the order of the sources.

    A `need` spares a helpdesk's API the requests for older tickets.
    """
    if not settings.sources:
        raise BadInput("goldcase.yaml lists no `sources`. Add one, or run `goldcase init` with --tickets.")
    store.mkdir(parents=True, exist_ok=True)
    folders = []
    for source in settings.sources:
        if source.path is None:
            folders.append(store / files.digest([FORMAT, source.model_dump()]))
            if source.zendesk:
                lookback = max(one.lookback_days for one in map(settings.sampling_for, ["", *settings.sets]))
                since = source.zendesk.since or date.today() - timedelta(days=lookback + SPARE_DAYS)
                in_full = max(since, need.since) if need else since
                _pull_zendesk(
                    source, folders[-1], Position(since if need and need.earlier_contacts else in_full, in_full)
                )
            else:
                _pull_sql(source, folders[-1])
        else:
            folders += _pull_files(source, settings, base, store)
    for folder in set(store.iterdir()) - {*folders, store / TABLES}:
        shutil.rmtree(folder)
    return list(dict.fromkeys(folders))


def scrub(store: Path, change: Scrub, stamp: str) -> None:
    """Rewrite each part that has not yet had the change that `stamp` stands for."""

    def rewrite(part: Path) -> None:
        mark = part.with_suffix(".scrubbed")
        if not mark.exists() or mark.read_text(encoding="utf-8") != stamp:
            if (after := change(part)) is not None:
                parts.drop_results(part)
                with files.replacing(part) as scratch:
                    _write(after, scratch)
            files.write(mark, stamp)

    for leftover in store.glob("*/.*.part"):  # of a pull that was killed
        leftover.unlink()
    list(parallel.in_threads(rewrite, sorted(store.glob("*/*.parquet"))))


def merge(folders: list[Path]) -> pulled.Pulled:
    paths = [part for folder in folders for part in sorted(folder.glob("*.parquet"))]
    skipped = [row for folder in folders for row in _progress(folder).skipped]
    return pulled.merge(paths, skipped, folders[0].parent.absolute() / TABLES)


def _pull_files(source: Source, settings: Settings, base: Path, store: Path) -> list[Path]:
    pieces = {store / f"{FORMAT}-{piece.fingerprint()}": piece for piece in reader.plan(source, base, settings.company)}
    due = [(piece, folder) for folder, piece in pieces.items() if not (folder / _DONE).exists()]
    for piece, folder in due:
        if piece.is_threaded:
            _store_shares(folder, partial(reader.shares, piece))
    rest = [job for job in due if not job[0].is_threaded]
    big = sum(piece.size for piece, _ in rest) > 24 * 2**20 or any(piece.stripe[1] > 1 for piece, _ in rest)
    for _ in parallel.run(_store_piece, rest, "Reading tickets", processes=len(rest) if big else 1):
        pass
    by_file: dict[str, list[_Progress]] = {}
    for folder, piece in pieces.items():
        by_file.setdefault(piece.files[0].name, []).append(_progress(folder))
    for name, done in by_file.items():
        skips.refuse_if_broken([row for one in done for row in one.skipped], sum(one.tickets for one in done), name)
    return list(pieces)


def _store_piece(job: tuple[Piece, Path]) -> None:
    piece, folder = job
    shutil.rmtree(folder, ignore_errors=True)
    _append(folder, reader.read(piece), _Progress())


def _store_shares(folder: Path, read: Callable[[spill.Spill], list[Share]]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    whole = _Progress()
    with spill.into(folder) as store:
        jobs = [(folder, f"{number:06}-", share) for number, share in enumerate(read(store))]
        # The first two hold no tickets.
        for done in parallel.run(_store_share, jobs, "Joining threads", processes=len(jobs) - 2):
            whole.tickets += done.tickets
            whole.skipped += done.skipped
    files.write(folder / _DONE, orjson.dumps(whole))


def _store_share(job: tuple[Path, str, Share]) -> _Progress:
    (folder, prefix, share), progress = job, _Progress()
    _write_parts(folder, prefix, share(), progress)
    return progress


def _append(folder: Path, items: Iterable[Item], progress: _Progress) -> None:
    """Add parts to a folder. Its progress is written last, so a crash only repeats work."""
    _write_parts(folder, "", items, progress)
    files.write(folder / _DONE, orjson.dumps(progress))


def _write_parts(folder: Path, prefix: str, items: Iterable[Item], progress: _Progress) -> None:
    def tickets() -> Iterator[tuple[Ticket, str]]:
        for item in items:
            if isinstance(item, Skipped):
                progress.skipped.append(item)
            else:
                yield item

    for frame in ticket_frame.to_frames(tickets()):
        with files.replacing(folder / f"{prefix}{progress.parts:06}.parquet") as scratch:
            _write(frame, scratch)
        progress.parts += 1
        progress.tickets += len(frame)


def _write(part: pl.DataFrame, path: Path) -> None:
    part.write_parquet(path, compression="lz4", statistics=False, row_group_size=5_000)


def _progress(folder: Path) -> _Progress:
    done = folder / _DONE
    return msgspec.json.decode(done.read_bytes(), type=_Progress) if done.exists() else _Progress()


def _pull_zendesk(source: Source, folder: Path, start: Position) -> None:
    from goldcase.sources import zendesk_api

    assert source.zendesk
    export = helpdesks.named("a Zendesk export")
    detected, progress = layout.Layout(export.name, export.applied_to(source), export=export), _progress(folder)
    held = progress.position
    if held is None or start.since < held.since or start.in_full_since < held.in_full_since:
        shutil.rmtree(folder, ignore_errors=True)
        progress = _Progress()
    for tickets, refused, position in zendesk_api.pages(source.zendesk, progress.position or start):
        progress.position = position
        page = from_records(((ticket["id"], ticket) for ticket in tickets), detected, "Zendesk", tuple)
        denied = (Skipped("Zendesk", one_id, "a ticket that the token may not read (403)") for one_id in refused)
        _append(folder, chain(page, denied), progress)


def _pull_sql(source: Source, folder: Path) -> None:
    assert source.sql
    since, progress = None, _progress(folder)
    # With a row per message, `:since` would return a ticket's new replies without its opening request.
    if sql.is_incremental(source.sql) and progress.tickets and progress.row_per_ticket:
        changes = pl.scan_parquet(sorted(folder.glob("*.parquet")), glob=False).select(pl.max("changed_at"))
        # A day's margin covers the database's time zone and late commits; repeats are merged away.
        since = str(changes.collect(engine="streaming").item() - timedelta(days=1))
    else:
        shutil.rmtree(folder, ignore_errors=True)
        progress = _Progress()
    query = partial(sql.read, source.sql, since)

    def all_records() -> Iterator[Any]:
        return (record for _, record in query())

    detected = layout.detect(source, "The SQL query", all_records())
    items = from_records(query(), detected, "the SQL query", all_records)
    if detected.row_per_message:
        _store_shares(folder, partial(joining.shares_of, items))
    else:
        progress.row_per_ticket = True
        _append(folder, items, progress)
