"""Tickets from many mail files at once, since one thread may lie in several."""

from collections.abc import Iterator, Sequence

from goldcase import parallel
from goldcase.schemas.settings import Company, Source
from goldcase.sources import inputs, mail, mail_threads, records
from goldcase.sources.dates import DateReader
from goldcase.sources.inputs import Input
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
    batches += parallel.batched(((file, None) for file in files if file.format == "eml"), 2000)
    return batches


def _parse(batch: _Batch) -> list[mail.Mail]:
    found = []
    for file, span in batch:
        mails = mail.read(file, span)
        if span and any(one.problem for one in mails):
            offset = records.lines_before(file, span[0])
            for one in mails:
                one.place = file.name, one.place[1] + offset
        found += mails
    return found


def _tickets(parsed: Iterator[list[mail.Mail]], source: Source, company: Company) -> Iterator[Item]:
    unique: dict[str, mail.Mail] = {}
    for mails in parsed:
        for one in mails:
            if one.problem or one.id in unique:
                yield Skipped(*one.place, one.problem or "a second copy of a mail")
            else:
                unique[one.id] = one
    dates = DateReader(source, source.path or "")
    for loose, reason in mail_threads.tickets(mail_threads.thread(list(unique.values())), company):
        try:
            yield normalise(loose, dates), reason
        except Unusable as error:
            yield Skipped(*unique[loose["id"]].place, str(error))
