"""Tickets from many mail files at once, since one thread may lie in several.

Each mail is parsed once and put aside. Threads are found from an index, and their mails fetched a share at a time.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

import numpy as np
import polars as pl

from goldcase import parallel
from goldcase.schemas.settings import Company, Source
from goldcase.sources import inputs, records, spill
from goldcase.sources.company import inbox_domains
from goldcase.sources.dates import DateReader
from goldcase.sources.inputs import Input
from goldcase.sources.mail import index, mbox, message, threads, writers
from goldcase.sources.mail.message import Mail
from goldcase.sources.skips import Item, Share, Skipped
from goldcase.sources.spill import Spill

SAMPLED_PLACES, SAMPLED_BYTES, SAMPLED_FILES = 8, 2**22, 250

_Batch = list[tuple[Input, tuple[int, int]]]
R = TypeVar("R")


@dataclass
class _Parsed:
    rows: list[pl.DataFrame] = field(default_factory=list)
    parents: list[np.ndarray] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    lines: int = 0
    """How many start in the batch's range."""


def shares(files: Sequence[Input], source: Source, company: Company, store: Spill) -> list[Share]:
    batches = _batches(files, parallel.cores())
    processes = 1 + sum(file.size for file in files) // inputs.RANGE_BYTES
    parsed = parallel.run(partial(_parse, store), list(enumerate(batches)), "Reading mail", processes=processes)
    whole, lines = _Parsed(), 0
    for ((_, (start, _)), *_), one in zip(batches, parsed, strict=True):
        lines = lines if start else 0
        _add(whole, one, lines)
        lines += one.lines
    return _shares(whole, source, company, store)


def read_sample(files: Sequence[Input], source: Source, company: Company) -> Iterator[Item]:
    """A little from several places, since a file may hold only sent mail, or only the early years."""
    batches, whole, store = _batches(files, 1), _Parsed(), Spill()
    for batch in batches[:: -(-len(batches) // SAMPLED_PLACES)]:
        starts = [(file, (start, start + SAMPLED_BYTES)) for file, (start, _) in batch[:SAMPLED_FILES]]
        file, (start, _) = batch[0]
        one = _parse(store, (0, starts))
        # Counting lines takes the whole file, so it is left unless a line may be named.
        is_named = one.skipped or any(mail.tags for rows in one.rows for mail in map(index.decode, store.get(rows)))
        _add(whole, one, records.lines_before(file, start) if is_named else 0)
    return (item for share in _shares(whole, source, company, store) for item in share())


def _batches(files: Sequence[Input], processes: int) -> list[_Batch]:
    batches = [[(file, span)] for file in files if file.format == "mbox" for span in _spans(file, processes)]
    batches += parallel.batched(((file, mbox.WHOLE) for file in files if file.format != "mbox"), 2000)
    return batches


def _spans(file: Input, processes: int) -> list[tuple[int, int]]:
    """To reach a place in an archive is to unpack all before it, so there is only a range for each process."""
    if not file.is_packed:
        return file.ranges()
    if file.name.lower().endswith(".gz"):
        return [mbox.WHOLE]
    size = max(inputs.RANGE_BYTES, -(-file.size // processes))
    return [(start, start + size) for start in range(0, file.size, size)]


def _parse(store: Spill, job: tuple[int, _Batch]) -> _Parsed:
    (number, batch), parsed = job, _Parsed()

    def usable() -> Iterator[tuple[Mail, bytes]]:
        for file, span in batch:
            box = mbox.Mails(file, span)
            for mail in message.read(file, box if file.format == "mbox" else None):
                if reason := mail.left_out or mail.problem:
                    parsed.skipped.append(Skipped(mail.file, mail.line, reason))
                else:
                    yield mail, index.encode(mail)
            parsed.lines = box.lines

    for mails, encoded in spill.lots(usable()):
        parsed.rows.append(index.rows_for(mails).hstack(store.put(number, encoded)))
        parsed.parents.append(index.parents_of(mails))
    return parsed


def _add(whole: _Parsed, one: _Parsed, lines_before: int) -> None:
    whole.rows += [rows.with_columns(lines_before=pl.lit(lines_before, pl.Int64)) for rows in one.rows]
    whole.parents += one.parents
    whole.skipped += [Skipped(row.file, row.line + lines_before, row.reason) for row in one.skipped]
    one.rows, one.parents, one.skipped = [], [], []


def _shares(parsed: _Parsed, source: Source, company: Company, store: Spill) -> list[Share]:
    skipped: Share = partial(iter, parsed.skipped)
    if not any(map(len, parsed.rows)):
        return [skipped]
    rows, parents = pl.concat(parsed.rows), np.concatenate(parsed.parents)
    parsed.rows, parsed.parents = [], []
    is_first = index.first_copies(rows)
    copies = spill.shares(rows.filter(~is_first).with_row_index("group"))
    if copies:
        rows, parents = rows.filter(is_first), parents[np.repeat(is_first, rows["parents"].to_numpy())]
    if not company.domains:
        # Without this guess, mail among colleagues would pass for answers to the customer.
        company = company.model_copy(update={"domains": inbox_domains(index.inboxes(rows))})
    reading = _Reading(store, source, company)
    rows = rows.with_columns(answers_many=index.answers_many(rows)).drop("address", "reply_to", "inbox")

    pairs = index.possible_replies(store, rows)
    joined = np.array([one for some in reading.on_shares(_continues, pairs) for one in some], bool)
    by_subject = pairs["id"].to_numpy().reshape(-1, 2)[joined]
    ids, counts = rows["id"].to_numpy(), rows["parents"].to_numpy()
    rows = rows.drop("id", "parents", "topic", "lost_its_parents")
    groups = index.thread_numbers(ids, counts, parents, by_subject)
    del ids, parents, pairs
    rows = index.in_threads(rows, groups)

    public = _public_lists(reading, rows)
    kept = rows.select(*store.columns, "lines_before", "answers_many", "group")
    return [
        skipped,
        *(partial(_second_copies, store, share) for share in copies),
        *(partial(_tickets, reading, public, share) for share in spill.shares(kept)),
    ]


@dataclass(frozen=True)
class _Reading:
    store: Spill
    source: Source
    company: Company

    def groups(self, share: pl.DataFrame, staff: writers.Staff) -> list[list[Mail]]:
        """The mails of each group, oldest first, under the names of their real writers."""
        mails = index.load(self.store, share)
        for mail, answers_many in zip(mails, share["answers_many"].to_list(), strict=True):
            writers.credit_form_writer(mail, staff, answers_many=answers_many)
        return [sorted(group, key=threads.AGE) for group in spill.grouped(mails, share)]

    def on_shares(self, work: Callable[["_Reading", pl.DataFrame], R], rows: pl.DataFrame) -> Iterator[R]:
        each = spill.shares(rows)
        return parallel.run(partial(work, self), each, "Threading mail", processes=len(each)) if each else iter(())


def _continues(reading: _Reading, pairs: pl.DataFrame) -> list[bool]:
    return [threads.continues(mail, earlier) for earlier, mail in reading.groups(pairs, writers.Staff(reading.company))]


def _public_lists(reading: _Reading, rows: pl.DataFrame) -> frozenset[str]:
    """Those that a list server runs, and the groups on which outsiders answer one another."""
    if not reading.company.domains:
        return frozenset()
    served = rows.filter("via_list_server")["list"].drop_nulls().unique().to_list()
    is_in_doubt = rows["list"].is_not_null() & ~rows["list"].is_in(served)
    in_doubt = rows.filter(pl.col("group").is_in(rows["group"].filter(is_in_doubt).unique().implode()))
    return frozenset(served) | writers.public_lists(list(reading.on_shares(_answers, in_doubt)))


def _answers(reading: _Reading, share: pl.DataFrame) -> writers.Answers:
    staff = writers.Staff(reading.company)
    return writers.answers_in(reading.groups(share, staff), staff)


def _second_copies(store: Spill, share: pl.DataFrame) -> Iterator[Item]:
    return (Skipped(mail.file, mail.line, "a second copy of a mail") for mail in index.load(store, share))


def _tickets(reading: _Reading, public: frozenset[str], share: pl.DataFrame) -> Iterator[Item]:
    staff, dates = writers.Staff(reading.company), DateReader(reading.source, reading.source.path or "")
    for mails in sorted(reading.groups(share, staff), key=lambda mails: threads.AGE(mails[0])):
        yield from threads.ticket(mails, staff, public, dates)
