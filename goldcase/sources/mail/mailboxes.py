"""Tickets from many mail files at once, since one thread may lie in several."""

from collections.abc import Iterator, Sequence

from goldcase import parallel
from goldcase.schemas.settings import Company, Source
from goldcase.sources import inputs, records
from goldcase.sources.company import inbox_domains
from goldcase.sources.dates import DateReader
from goldcase.sources.inputs import Input
from goldcase.sources.mail import message, threads, writers
from goldcase.sources.mail.message import Mail
from goldcase.sources.normalise import Unusable, normalise
from goldcase.sources.skips import Item, Skipped

SAMPLED_PLACES, SAMPLED_BYTES, SAMPLED_FILES = 8, 2**22, 250

_Batch = list[tuple[Input, tuple[int, int] | None]]


def read(files: Sequence[Input], source: Source, company: Company) -> Iterator[Item]:
    processes = 1 + sum(file.size for file in files) // inputs.RANGE_BYTES
    return _tickets(parallel.run(_parse, _batches(files), "Reading mail", processes=processes), source, company)


def read_sample(files: Sequence[Input], source: Source, company: Company) -> Iterator[Item]:
    """A little from several places, since a file may hold only sent mail, or only the early years."""
    batches = _batches(files)
    starts: list[_Batch] = [
        [
            (file, (start, start + SAMPLED_BYTES))
            for file, span in batch[:SAMPLED_FILES]
            for start, _ in [span or (0, 0)]
        ]
        for batch in batches[:: -(-len(batches) // SAMPLED_PLACES)]
    ]
    return _tickets(map(_parse, starts), source, company)


def _batches(files: Sequence[Input]) -> list[_Batch]:
    batches: list[_Batch] = [
        [(file, span)]
        for file in files
        if file.format == "mbox"
        for span in ([None] if file.is_packed else file.ranges())
    ]
    batches += parallel.batched(((file, None) for file in files if file.format != "mbox"), 2000)
    return batches


def _parse(batch: _Batch) -> list[Mail]:
    found = []
    for file, span in batch:
        mails = message.read(file, span)
        if span and any(one.problem or one.left_out or one.tags for one in mails):
            offset = records.lines_before(file, span[0])
            for one in mails:
                one.place = file.name, one.place[1] + offset
        found += mails
    return found


def _tickets(parsed: Iterator[list[Mail]], source: Source, company: Company) -> Iterator[Item]:
    unique: dict[str, Mail] = {}
    for mails in parsed:
        for one in mails:
            if one.left_out or one.problem or one.id in unique:
                yield Skipped(*one.place, one.left_out or one.problem or "a second copy of a mail")
            else:
                unique[one.id] = one
    mails, dates = list(unique.values()), DateReader(source, source.path or "")
    if not company.domains:
        # Without this guess, mail among colleagues would pass for answers to the customer.
        company = company.model_copy(
            update={"domains": inbox_domains(one.recipients for one in mails if not one.parents)}
        )
    staff = writers.Staff(company)
    writers.credit_form_writers(mails, staff)
    for item in threads.tickets(threads.thread(mails), staff):
        try:
            yield item if isinstance(item, Skipped) else (normalise(item[0], dates), item[1])
        except Unusable as error:
            assert not isinstance(item, Skipped)
            yield Skipped(*unique[item[0]["id"]].place, str(error))
