"""Tickets from any file source, in pieces that can be read side by side."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

from goldcase import parallel
from goldcase.files import digest
from goldcase.schemas.settings import Company, Source
from goldcase.schemas.ticket import Ticket
from goldcase.sources import inputs, joining, layout, records
from goldcase.sources.converting import from_records
from goldcase.sources.inputs import Input
from goldcase.sources.layout import Layout
from goldcase.sources.mail import mailboxes, message
from goldcase.sources.skips import Item, Share, Skipped, refuse_if_broken
from goldcase.sources.spill import Spill

_MOST_LINES = 2**40


@dataclass(frozen=True)
class Piece:
    files: tuple[Input, ...]
    layout: Layout
    company: Company = field(default_factory=Company)
    span: tuple[int, int] | None = None
    stripe: tuple[int, int] = (0, 1)
    """Takes every n-th record, for formats that cannot be entered part-way."""
    siblings: tuple[Input, ...] = ()
    joined: tuple["Piece", ...] = ()
    """Further files whose rows belong to the same tickets."""
    remarks: tuple[Skipped, ...] = ()

    @property
    def is_mail(self) -> bool:
        return self.files[0].format in message.FORMATS

    @property
    def is_threaded(self) -> bool:
        """Whether a ticket's messages may lie anywhere in it."""
        return self.is_mail or self.layout.row_per_message

    @property
    def size(self) -> int:
        own = self.span[1] - self.span[0] if self.span else sum(file.size for file in self.files) // self.stripe[1]
        return own + sum(piece.size for piece in self.joined)

    def fingerprint(self) -> str:
        company = self.company.model_dump() if self.is_mail else None
        others = [*(piece.fingerprint() for piece in self.joined), *map(vars, self.remarks)]
        return digest(
            [list(map(vars, self.files)), self.layout.source.model_dump(), company, self.span, self.stripe, others]
        )


def plan(source: Source, base: Path, company: Company, *, needs_date: bool = True) -> list[Piece]:
    assert source.path
    found, passed_over = _files(source.path, base)
    mails = tuple(file for file in found if file.format in message.FORMATS)
    tables = tuple(file for file in found if file.format not in message.FORMATS)
    layouts = _layouts(tables, source, beside_mail=bool(mails), needs_date=needs_date)
    wholes = [Piece((file,), detected, siblings=tuple(layouts)) for file, detected in layouts.items()]
    wholes.sort(key=lambda piece: piece.layout.name == layout.EMPTY)
    by_message = [piece for piece in wholes if piece.layout.row_per_message]

    pieces = [Piece(mails, Layout("mail", source), company)] if mails else []
    pieces += [replace(by_message[0], joined=tuple(by_message[1:]))] if by_message else []
    pieces += [part for piece in wholes if not piece.layout.row_per_message for part in _split(piece)]

    remarks = {file: f"not read. {inputs.conversion(file)}" for file in passed_over}
    remarks |= {
        file: "not read. If it holds tickets, list it as a source of its own" for file in tables if file not in layouts
    }
    # Replies may come in a file of their own.
    if all(piece.layout.lacks_replies for piece in by_message):
        for file, detected in layouts.items():
            if detected.lacks_replies and detected.export and detected.export.replies:
                remarks[file] = f"this export has no replies. {detected.export.replies.advice}"
    said = tuple(Skipped(file.name, 0, remark, scope="file") for file, remark in remarks.items())
    return [replace(pieces[0], remarks=said), *pieces[1:]]


def _files(path: str, base: Path) -> tuple[list[Input], list[Input]]:
    """Those to read, and those passed over. Text files are tables if there is nothing else, and otherwise notes."""
    readable, passed_over = inputs.survey(path, base)
    texts = {file for file in readable if file.format == "text" and file.head(5) != b"From "}
    others = [
        replace(file, known_format="mbox") if file.format == "text" else file for file in readable if file not in texts
    ]
    if not others:
        return [replace(file, known_format="csv") for file in readable], passed_over
    return others, passed_over + [file for file in readable if file in texts]


def _layouts(tables: tuple[Input, ...], source: Source, *, beside_mail: bool, needs_date: bool) -> dict[Input, Layout]:
    """An export's folder may hold other tables too, such as Salesforce's accounts or a mailbox's settings."""
    found, refusals = {}, []
    for file in tables:
        try:
            found[file] = layout.detect(source, file.name, _records((file,), source), needs_date=needs_date)
        except layout.NoTickets as refusal:
            refusals.append(refusal)
    recognised = {file: detected for file, detected in found.items() if detected.export}
    if refusals and not (beside_mail or recognised):
        raise refusals[0]
    is_one_of_many_tables = any(detected.row_per_message for detected in recognised.values())
    return {
        file: one for file, one in found.items() if one.export or one.name == layout.EMPTY or not is_one_of_many_tables
    }


def _split(piece: Piece) -> list[Piece]:
    (file,) = piece.files
    if records.can_split(file, piece.layout.source):
        return [replace(piece, span=span) for span in file.ranges()]
    is_large = file.size > inputs.RANGE_BYTES / (4 if file.is_packed or file.format == "parquet" else 1)
    # Each stripe of a workbook holds all of it in memory.
    stripes = 1 if not is_large else min(2, parallel.cores()) if file.format == "sheet" else parallel.cores()
    return [replace(piece, stripe=(number, stripes)) for number in range(stripes)]


def _records(files: Iterable[Input], source: Source) -> Iterator[Any]:
    return (record for file in files for _, record in records.read(file, source))


def read(piece: Piece) -> Iterator[Item]:
    """A piece that `is_threaded` is held in memory meanwhile."""
    if piece.is_threaded:
        yield from (item for share in shares(piece, Spill()) for item in share())
    else:
        yield from piece.remarks
        yield from _with_file_lines(_items(piece, _rows(piece)), piece)


def read_start(piece: Piece, tickets: int) -> Iterator[Item]:
    """So many of a table's first tickets, whole, without holding the others."""
    if not piece.layout.row_per_message:
        yield from islice(read(piece), tickets)
        return
    yield from piece.remarks
    wanted, rows, skipped = set[str](), [], 0
    for one in (piece, *piece.joined):
        for item in _items(one, _rows(one)):
            if isinstance(item, Skipped):
                skipped += 1
                if skipped <= tickets:
                    yield item
            elif len(wanted) < tickets or item[0]["id"] in wanted:
                wanted.add(item[0]["id"])
                rows.append(item)
    yield from joining.by_ticket(rows, are_mails=piece.layout.export is not None)


def shares(piece: Piece, store: Spill) -> list[Share]:
    """For a piece that `is_threaded`. Its messages are read now, and wait in `store` until their share is called."""
    remarks = partial(iter, piece.remarks)
    if piece.is_mail:
        return [remarks, *mailboxes.shares(piece.files, piece.layout.source, piece.company, store)]
    parts = [part for one in (piece, *piece.joined) for part in _split(replace(one, joined=()))]
    # The stripes of a file take turns, so they count their positions from the same start.
    starts = accumulate(0 if part.stripe[0] else _MOST_LINES for part in parts)
    jobs = list(enumerate(zip(parts, starts, strict=True)))
    processes = 1 + 4 * piece.size // inputs.RANGE_BYTES
    aside = list(parallel.run(partial(_put_aside, store), jobs, "Reading messages", processes=processes))
    return [remarks, *joining.shares(aside, store, are_mails=piece.layout.export is not None)]


def _put_aside(store: Spill, job: tuple[int, tuple[Piece, int]]) -> joining.Aside:
    number, (piece, start) = job
    position = start

    def rows() -> Iterator[records.Record]:
        nonlocal position
        for record in _rows(piece):
            position = start + record[0]
            yield record

    items = _with_file_lines(_items(piece, rows()), piece)
    return joining.put_aside(((position, item) for item in items), store, number)


def _rows(piece: Piece) -> Iterable[records.Record]:
    (file,), source = piece.files, piece.layout.source
    if piece.span and not (source.map or source.roles or source.skip_when):
        return enumerate(records.lines_in_range(file, piece.span), 1)
    return records.read(file, source, piece.span, piece.stripe)


def _items(piece: Piece, rows: Iterable[records.Record]) -> Iterator[Item]:
    all_records = partial(_records, piece.siblings, piece.layout.source)
    return from_records(rows, piece.layout, piece.files[0].name, all_records)


def _with_file_lines(items: Iterator[Item], piece: Piece) -> Iterator[Item]:
    offset = None
    for item in items:
        if isinstance(item, Skipped) and piece.span:
            offset = records.lines_before(piece.files[0], piece.span[0]) if offset is None else offset
            item = replace(item, line=item.line + offset)
        yield item


def read_paths(
    paths: Iterable[str], template: Source, company: Company, skipped: list[Skipped], *, needs_date: bool = True
) -> Iterator[Ticket]:
    """Every ticket at some paths, for the commands that work outside a workspace. Other rows are added to `skipped`."""
    for path in paths:
        found, before = 0, len(skipped)
        for piece in plan(template.model_copy(update={"path": path}), Path.cwd(), company, needs_date=needs_date):
            for item in () if piece.stripe[0] else read(replace(piece, stripe=(0, 1))):
                if isinstance(item, Skipped):
                    skipped.append(item)
                else:
                    found += 1
                    yield item[0]
        refuse_if_broken(skipped[before:], found, path)
