"""`build --dry-run`: the build's own draw, with nothing redacted and nothing kept."""

from datetime import date
from typing import Any

import polars as pl

from goldcase.flows import build, settling, tickets
from goldcase.flows.filling import Filler
from goldcase.flows.steps import Report
from goldcase.flows.surveying import survey
from goldcase.overlap.scan import Overlap
from goldcase.sampling import coverage, weights
from goldcase.sampling.describe import Described
from goldcase.schemas.manifest import Entry
from goldcase.versioning import release
from goldcase.versioning.workspace import Draft, Workspace


class _Rehearser(Filler):
    def make(self, rows: pl.DataFrame, described: Described, draft: Draft) -> list[Entry | str]:
        return [
            Entry.model_construct(id=self.key.case_id(row["id"]), **{name: row[name] for name in weights.Unit._fields})
            for row in rows.iter_rows(named=True)
        ]

    def report_overlaps(self, overlaps: list[Overlap]) -> None:
        """The report stays that of the last real draw."""


def dry_run(workspace: Workspace, set_name: str, as_of: date | None, **options: Any) -> Report:
    with release.changing(workspace), tickets.expiring(workspace):
        earlier, key = workspace.latest(set_name), workspace.key()
        if earlier:
            settling.drop_unwanted(workspace, earlier)
        before = earlier.manifest if earlier else None
        sampling = build.design(workspace, set_name, before, **options)
        pulled = tickets.pull_tickets(workspace, key)
        described = survey(workspace, pulled, sampling, as_of, before)
        manifest = build.fill(_Rehearser(workspace, key, pulled, sampling), set_name, earlier, described).manifest
    for entry, weight in zip(manifest.cases, weights.weigh(manifest, manifest.cases), strict=True):
        entry.weight = weight
    labelling = workspace.settings.labelling
    labels = manifest.funnel.drawn * (1 + labelling.double_share * (len(labelling.labellers) > 1))
    return {
        "set": set_name,
        "cases": build.drawn(manifest),
        "funnel": manifest.funnel.model_dump(),
        "coverage": coverage.of_manifest(manifest),
        "labelling_hours": round(labels * labelling.minutes_per_case / 60, 1),
        "notes": manifest.notes + build.source_notes(pulled, key, None),
    }
