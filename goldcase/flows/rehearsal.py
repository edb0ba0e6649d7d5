"""`build --dry-run`: the build's own draw, with nothing redacted and nothing kept."""

from datetime import date
from typing import Any

import polars as pl

from goldcase.cases import raw_tickets
from goldcase.cases.describing import with_clean_names
from goldcase.flows import build
from goldcase.flows.filling import Filler
from goldcase.flows.steps import Report
from goldcase.overlap.scan import Overlap
from goldcase.releases import publishing
from goldcase.sampling import coverage, weights
from goldcase.sampling.describe import Described
from goldcase.schemas.manifest import Entry
from goldcase.versioning import release
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace


class _Rehearser(Filler):
    def make(self, rows: pl.DataFrame, described: Described, draft: Draft) -> list[Entry | str]:
        return [
            Entry.model_construct(
                id=self.key.case_id(row["id"]), **{name: row[name] for name in weights.WeightClass._fields}
            )
            for row in rows.iter_rows(named=True)
        ]

    def report_overlaps(self, overlaps: list[Overlap]) -> None:
        """The report stays that of the last real draw."""


def dry_run(workspace: Workspace, set_name: str, as_of: date | None, **options: Any) -> Report:
    with release.changing(workspace), raw_tickets.expiring(workspace):
        draft, key = workspace.sets.latest(set_name), workspace.sets.key()
        notes = ["A draft is waiting for review, and this preview starts from it."] * bool(
            workspace.sets.held_draft(set_name)
        )
        if draft:
            publishing.drop_unwanted(workspace, draft)
        before = draft.manifest if draft else None
        held = build.drawn(before) if before else 0
        sampling = build.design(workspace, set_name, before, **options)
        pulled = raw_tickets.pull_tickets(workspace, key)
        if draft is None or held < sampling.size:
            described = with_clean_names(workspace, pulled, sampling, as_of, before)
            draft = build.fill(_Rehearser(workspace, key, pulled, sampling), set_name, draft, described)
            notes += draft.manifest.notes
        else:
            notes.append(f"The set already has {held} cases, so a build would draw none and remove none.")
    manifest = draft.manifest
    for entry, weight in zip(manifest.cases, weights.weigh(manifest, manifest.cases), strict=True):
        entry.weight = weight
    labelling = workspace.settings.labelling
    labels = (build.drawn(manifest) - held) * (1 + labelling.double_share * (len(labelling.labellers) > 1))
    return {
        "set": set_name,
        "cases": build.drawn(manifest),
        "funnel": manifest.funnel.model_dump(),
        "coverage": coverage.of_manifest(manifest),
        "labelling_hours": round(labels * labelling.minutes_per_case / 60, 1),
        "notes": notes + build.source_notes(pulled, key, None),
    }
