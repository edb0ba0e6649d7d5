"""Tickets from any file source, in pieces that can be read side by side."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from goldcase import parallel
from goldcase.files import digest
from goldcase.schemas.settings import Company, Source
from goldcase.schemas.ticket import Ticket
from goldcase.sources import inputs, layout, mailboxes, records
from goldcase.sources.dates import DateReader
from goldcase.sources.inputs import Input
from goldcase.sources.layout import Layout
from goldcase.sources.mapping import loose_ticket, matches, pick
from goldcase.sources.normalise import ROLES, Unusable, already_normal, normalise
from goldcase.sources.skips import Item, Skipped, refuse_if_broken


@dataclass(frozen=True)
class Piece:
    files: tuple[Input, ...]
    layout: Layout
    company: Company = field(default_factory=Company)
    span: tuple[int, int] | None = None
    stripe: tuple[int, int] = (0, 1)
    """Takes every n-th record, for formats that cannot be entered part-way."""
    siblings: tuple[Input, ...] = ()
    needs_date: bool = True

    @property
    def is_mail(self) -> bool:
        return self.files[0].format in ("mbox", "eml")

    @property
    def size(self) -> int:
        return self.span[1] - self.span[0] if self.span else sum(file.size for file in self.files) // self.stripe[1]

    def fingerprint(self) -> str:
        company = self.company.model_dump() if self.is_mail else None
        return digest(
            [[vars(file) for file in self.files], self.layout.source.model_dump(), company, self.span, self.stripe]
        )


def plan(source: Source, base: Path, company: Company, *, needs_date: bool = True) -> list[Piece]:
    assert source.path
    found = inputs.find(source.path, base)
    return plan_files(
        [file for file in found if file.format != "text"] or found, source, company, needs_date=needs_date
    )


def plan_files(found: list[Input], source: Source, company: Company, *, needs_date: bool = True) -> list[Piece]:
    found = [
        replace(file, known_format="mbox" if file.head(5) == b"From " else "csv") if file.format == "text" else file
        for file in found
    ]
    mails = tuple(file for file in found if file.format in ("mbox", "eml"))
    others = tuple(file for file in found if file.format not in ("mbox", "eml"))
    pieces = [Piece(mails, Layout("mail", source), company)] if mails else []
    by_message = []
    for file in others:
        detected = layout.detect(
            source, file.name, (record for _, record in records.read(file, source)), needs_date=needs_date
        )
        piece = Piece((file,), detected, siblings=others, needs_date=needs_date)
        if detected.row_per_message:
            by_message.append(piece)
        elif records.can_split(file, source):
            pieces += [replace(piece, span=span) for span in file.ranges()]
        else:
            is_large = file.size > inputs.RANGE_BYTES / (4 if file.is_packed or file.format == "parquet" else 1)
            # Each stripe of a workbook holds all of it in memory.
            stripes = 1 if not is_large else min(2, parallel.cores()) if file.format == "sheet" else parallel.cores()
            pieces += [replace(piece, stripe=(number, stripes)) for number in range(stripes)]
    if by_message:
        # One ticket's messages may lie in several files.
        pieces.append(replace(by_message[0], files=tuple(piece.files[0] for piece in by_message)))
    return pieces


def read(piece: Piece) -> Iterator[Item]:
    if piece.is_mail:
        return mailboxes.read(piece.files, piece.layout.source, piece.company)
    source = piece.layout.source

    def all_records() -> Iterator[Any]:
        return (record for file in piece.siblings for _, record in records.read(file, source))

    rows: Iterable[tuple[str, int, Any]] = (
        (file.name, line, record)
        for file in piece.files
        for line, record in records.read(file, source, piece.span, piece.stripe)
    )
    if piece.span and not (source.map or source.roles or source.skip_when):
        rows = zip(
            itertools.repeat(piece.files[0].name),
            itertools.count(1),
            records.lines_in_range(piece.files[0], piece.span),
        )
    items = from_records(rows, piece.layout, piece.files[0].name, all_records, needs_date=piece.needs_date)
    return _with_file_lines(items, piece) if piece.span else items


def _with_file_lines(items: Iterator[Item], piece: Piece) -> Iterator[Item]:
    offset = None
    for item in items:
        if isinstance(item, Skipped) and piece.span:
            offset = records.lines_before(piece.files[0], piece.span[0]) if offset is None else offset
            item = replace(item, line=item.line + offset)
        yield item


def from_records(
    rows: Iterable[tuple[str, int, Any]],
    detected: Layout,
    place: str,
    all_records: Callable[[], Iterable[Any]],
    *,
    needs_date: bool = True,
) -> Iterator[Item]:
    """A record is a parsed one, or a JSON line that should be in the ticket schema."""
    source = detected.source
    date_columns = [source.map[name] for name in ("created_at", "sent_at", "updated_at") if name in source.map] or [
        "created_at"
    ]
    dates = DateReader(
        source, place, lambda: (pick(record, column) for record in all_records() for column in date_columns)
    )
    roles = ROLES | {name.lower().replace(" ", "-"): role for name, role in source.roles.items()}
    undated = not needs_date and bool(source.map) and not {"created_at", "sent_at"} & source.map.keys()
    by_id: dict[str, list[Ticket]] = defaultdict(list)
    for file, line, record in rows:
        if type(record) is bytes:
            if normal := already_normal(record):
                yield normal, ""
                continue
            if record.isspace():
                continue
            record = records.parse(record)
        if isinstance(record, records.Broken):
            yield Skipped(file, line, record.reason, is_broken=True)
            continue
        try:
            loose = loose_ticket(record, source)
            marked = source.skip_when and matches(record, source.skip_when)
            if marked and detected.row_per_message:
                yield Skipped(file, line, _reason_marked(marked))
                continue
            if marked:
                loose = {**loose, "messages": [{"role": "note", "body": ""}]}
            ticket = normalise({**loose, "created_at": "2000-01-01"} if undated else loose, dates, roles)
        except Unusable as error:
            yield Skipped(file, line, str(error))
            continue
        if detected.row_per_message:
            by_id[ticket["id"]].append(ticket)
        else:
            yield ticket, _reason_marked(marked) if marked else ""
    yield from ((_joined(parts), "") for parts in by_id.values())


def _reason_marked(condition: str) -> str:
    return (
        "deleted"
        if "deleted" in condition or "scrubbed" in condition
        else "spam"
        if "spam" in condition
        else "skipped by `skip_when`"
    )


def _joined(rows: list[Ticket]) -> Ticket:
    """One ticket from its messages' rows. State and fixtures come from the first row alone: later ones know more."""
    rows.sort(key=lambda row: row["messages"][0].get("sent_at", ""))
    first = next((row for row in rows if row["messages"][0]["role"] == "customer"), rows[0])
    ticket: Any = {
        name: value
        for row in reversed(rows)
        for name, value in row.items()
        if name not in ("state", "fixtures", "customer")
    }
    ticket |= {
        name: value
        for row in (rows[0], first)
        for name, value in row.items()
        if name in ("state", "fixtures", "customer")
    }
    ticket["messages"] = [row["messages"][0] for row in rows]
    if tags := [tag for row in rows for tag in row.get("tags", [])]:
        ticket["tags"] = list(dict.fromkeys(tags))
    if changes := [row["updated_at"] for row in rows if "updated_at" in row]:
        ticket["updated_at"] = max(changes)
    return ticket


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
