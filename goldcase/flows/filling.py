"""The steps that `build` and `resample` share: from open slots to cases."""

import polars as pl

from goldcase.cases import cutting, redacting
from goldcase.cases.selection import Selection
from goldcase.schemas.manifest import Entry, Stratum


def make_cases(selection: Selection, slots: list[Stratum]) -> list[Entry]:
    """A ticket that falls out on the way reopens its slot, and the steps go round again."""
    workspace, tickets = selection.workspace, selection.tickets
    selection.draw(slots)
    while len(rows := _take_vetted(selection)):
        cuts = cutting.cut(tickets, selection.described, rows)
        redacted = redacting.redact(workspace, cuts)
        selection.accept(rows, redacting.check_for_leaks(workspace, tickets.key, cuts, redacted, selection.draft))
    selection.corpus.write_report()
    return selection.finish()


def count_cases(selection: Selection, slots: list[Stratum]) -> None:
    """For a dry run, in which each ticket taken stands in for its case."""
    selection.draw(slots)
    rows = _take_vetted(selection)
    selection.accept(rows, selection.stand_ins(rows))
    selection.finish()


def _take_vetted(selection: Selection) -> pl.DataFrame:
    taken = selection.take()
    while selection.is_waiting:
        selection.exclude()
        taken = pl.concat([taken, selection.take()])
    return taken
