"""Searching a workspace's training corpus on behalf of one set."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property, partial

import polars as pl

from goldcase import files
from goldcase.cases.raw_tickets import RawTickets
from goldcase.overlaps import queries
from goldcase.overlaps.queries import Query
from goldcase.overlaps.scan import TYPICAL_TICKETS, Overlap, Scan, scan
from goldcase.schemas.manifest import Manifest
from goldcase.schemas.ticket import Ticket
from goldcase.table import PLACE
from goldcase.versioning import origin
from goldcase.versioning.workspace import Workspace


class Corpus:
    def __init__(self, workspace: Workspace, tickets: RawTickets, manifest: Manifest) -> None:
        self._workspace, self._tickets, self._manifest = workspace, tickets, manifest
        self.paths = workspace.settings.training
        self.excluded: list[Overlap] = []
        self._verdicts: dict[str, Overlap | None] = {}

    @cached_property
    def typical_rows(self) -> pl.DataFrame:
        """A fixed sample of the tickets, which shows what wording many customers share."""
        rows = self._tickets.pulled.rows.select("id", *PLACE, "id_hash")
        return rows.filter(pl.lit(bool(self.paths))).lowest(TYPICAL_TICKETS, "id_hash").drop("id_hash")

    def copies_of(self, tickets: Sequence[Ticket]) -> dict[str, Overlap]:
        """By ticket id. The corpus is read only if some of them were not sought before."""
        unknown = [ticket for ticket in tickets if ticket["id"] not in self._verdicts]
        if unknown or not self._verdicts:
            self.search([], also=unknown)
        return {ticket["id"]: found for ticket in tickets if (found := self._verdicts[ticket["id"]])}

    def search(self, sought: Sequence[Query], *, by_case_id: bool = False, also: Sequence[Ticket] = ()) -> Scan:
        """The verdicts on `also` are kept for `copies_of`. Notes in the manifest which corpus it was."""
        disguise = (
            partial(origin.as_known, self._tickets.key.case_id, self._manifest.ever_held()) if by_case_id else None
        )
        others = queries.for_tickets(also) if self.paths else []
        result = scan([*sought, *others], self.paths, self._workspace.root, disguise, self._typical)
        self._verdicts |= {ticket["id"]: result.found.pop(ticket["id"], None) for ticket in also}
        self._manifest.training = result.corpus if self.paths else None
        return result

    def write_report(self) -> None:
        """Ticket ids and corpus file names are not for git, so the citations stay on this machine."""
        files.write_lines(self._workspace.private / "reports" / "excluded.jsonl", map(asdict, self.excluded))

    @cached_property
    def _typical(self) -> list[Query]:
        return queries.for_tickets(list(self._tickets.pulled.tickets(self.typical_rows).values()))
