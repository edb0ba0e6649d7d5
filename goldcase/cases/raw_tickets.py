"""The pull step: a workspace's raw tickets, and the ones that its cases were made from."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date

import polars as pl

from goldcase import files
from goldcase.erasure import raw_copy
from goldcase.sampling.describe import DAY, newest_day
from goldcase.schemas.ticket import Ticket
from goldcase.sources import inputs, one_sender, skips
from goldcase.sources import pull as local_copy
from goldcase.sources.pulled import Pulled
from goldcase.steps import step
from goldcase.table import PLACE, Table, compact
from goldcase.text.display import counted
from goldcase.versioning import origin, release, setup
from goldcase.versioning.draft import Draft
from goldcase.versioning.key import Key
from goldcase.versioning.workspace import Workspace


@dataclass
class RawTickets:
    pulled: Pulled
    key: Key

    def ids_of(self, case_ids: Collection[str]) -> dict[str, str]:
        """The ticket id of each of these cases whose ticket is still in the sources."""
        return dict(self._rows_of(case_ids).select("case", "id").iter_rows()) if case_ids else {}

    def of_cases(self, case_ids: Collection[str]) -> dict[str, Ticket]:
        if not case_ids:
            return {}
        rows = self._rows_of(case_ids)
        found = self.pulled.tickets(rows)
        return {case_id: found[ticket_id] for case_id, ticket_id in rows.select("case", "id").iter_rows()}

    def _rows_of(self, case_ids: Collection[str]) -> pl.DataFrame:
        found = self._named(self.pulled.rows, "", case_ids)
        if len(found) < len(case_ids):  # see origin.as_known
            numbers = self.pulled.rows.filter(pl.col("id").str.contains(r"^\d+$"))
            found = pl.concat([found, self._named(numbers, ".0", case_ids)])
        return found

    def _named(self, rows: Table, ending: str, case_ids: Collection[str]) -> pl.DataFrame:
        """The rows whose id, with this ending, gives one of these case ids."""

        def named(some: pl.DataFrame) -> pl.DataFrame:
            return some.select(*PLACE, case=pl.Series(self.key.case_ids((some["id"] + ending).to_list())))

        found = [pl.DataFrame(schema={"id": pl.String, **dict.fromkeys(PLACE, pl.UInt32), "case": pl.String})]
        for batch in filter(len, rows.batches("id", *PLACE)):
            batch = self.pulled.parts.worked_out(f"case ids{ending}", self.key.fingerprint, batch, named)
            found.append(compact(batch.filter(pl.col("case").is_in(list(case_ids)))))
        return pl.concat(found)

    def newest_day(self) -> date:
        return newest_day(self.pulled.rows.counts(day=DAY))

    def notes(self, draft: Draft | None = None) -> list[str]:
        """On rows that could not be read, and on cases whose tickets have changed in the source."""
        notes, sources = [], {entry.id: entry.source for entry in draft.manifest.cases} if draft else {}
        if skipped := skips.rows(self.pulled.skipped):
            notes.append(f"Rows skipped: {skips.describe(skipped)}. All are listed in .goldcase/reports/skipped.jsonl.")
        notes += skips.remarks(self.pulled.skipped)
        sample = self.pulled.rows.select("id", "id_hash", "customer").lowest(one_sender.SAMPLE, "id_hash")
        notes += one_sender.notes(sample["customer"])
        if edited := [
            case_id
            for case_id, ticket in self.of_cases(sources).items()
            if sources[case_id] != origin.source_hash(ticket, int(sources[case_id].split(":")[0]), self.key)
        ]:
            notes.append(
                f"{counted(len(edited), 'ticket was', 'tickets were')} edited after the draw. The cases stay: "
                f"{', '.join(sorted(edited)[:10])}."
            )
        gone = self.pulled.newest.filter(pl.col("reason") == "deleted").batches("id") if sources else ()
        if deleted := {case for batch in gone for case in self.key.case_ids(batch["id"]) if case in sources}:
            notes.append(
                f"{counted(len(deleted), 'ticket was', 'tickets were')} deleted in the helpdesk. If on request, run "
                f"`goldcase forget` on: {', '.join(sorted(deleted))}."
            )
        return notes


@contextmanager
def changing(workspace: Workspace, *, commits: bool = True) -> Iterator[None]:
    """Hold the workspace's lock. However the job ends, raw tickets stay no longer than the settings allow."""
    with release.changing(workspace, commits=commits):
        try:
            yield
        finally:
            workspace.expire_raw_tickets()


@step("pull", lambda tickets: f"{tickets.pulled.read:,} tickets")
def pull(workspace: Workspace, need: local_copy.Need | None = None) -> RawTickets:
    settings, key = workspace.settings, workspace.sets.key()
    paths = [(source.path, source.invented) for source in settings.sources if source.path]
    paths += [(path, True) for path in (*settings.training, *(table.path for table in settings.state.tables))]
    for path, may_be_tracked in paths:
        if "://" not in path:
            locations = {file.location for file in inputs.find(path, workspace.root)}
            setup.keep_out_of_git(workspace.git, locations, may_be_tracked=may_be_tracked)
    folders = local_copy.refresh(settings, workspace.root, workspace.raw_tickets, need)
    raw_copy.scrub(workspace, key, workspace.erasures.read())
    pulled = local_copy.merge(folders)
    skipped = ({"file": row.file, "line": row.line, "reason": row.reason} for row in pulled.skipped)
    files.write_lines(workspace.private / "reports" / "skipped.jsonl", skipped)
    return RawTickets(pulled, key)
