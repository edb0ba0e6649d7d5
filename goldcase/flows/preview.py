"""Looking ahead without changing anything: the dry run, and the tickets that training must leave alone."""

from collections import Counter
from datetime import date
from typing import Any

import polars as pl

from goldcase.flows import build, tickets
from goldcase.flows.steps import Report
from goldcase.sampling import coverage, presets, weights
from goldcase.sampling.describe import shuffled
from goldcase.sampling.weights import Unit
from goldcase.schemas.manifest import held_strata
from goldcase.versioning import release
from goldcase.versioning.workspace import Workspace


def dry_run(workspace: Workspace, set_name: str, as_of: date | None, **options: Any) -> Report:
    from goldcase.flows.surveying import survey

    with release.changing(workspace), tickets.expiring(workspace):
        draft = workspace.latest(set_name)
        manifest = draft.manifest if draft else None
        sampling = build.design(workspace, set_name, manifest, **options)
        pulled = tickets.pull_tickets(workspace, workspace.key())
        described = survey(workspace, pulled, sampling, as_of, manifest)
    held, size = held_strata(manifest.cases if manifest else []), presets.size_for(described, sampling)
    slots, notes = presets.slots(described.frame, held, max(0, size - held.total()), sampling)
    cases = [Unit(*stratum, False) for stratum in [*held.elements(), *slots]]
    population = Counter(
        {
            Unit(intent, state, kind, period, False): count
            for intent, state, kind, period, count in described.frame.group_by(Unit._fields[:4])
            .len()
            .sort(Unit._fields[:4])
            .iter_rows()
        }
    )
    found = weights.calibrate(cases, population, [period.name for period in described.periods])
    if len(cases) < size:
        notes.append(f"You asked for {size} cases, and only {len(cases)} tickets are eligible.")
    labelling = workspace.settings.labelling
    labels = len(slots) * (1 + labelling.double_share * (len(labelling.labellers) > 1))
    return {
        "set": set_name,
        "cases": len(cases),
        "funnel": {
            "read": pulled.read,
            "ineligible": dict((+described.dropped).most_common()),
            "eligible": len(described.frame),
            "passed_over": {},
            "drawn": len(slots),
        },
        "coverage": coverage.summarise(cases, found.tolist(), population),
        "labelling_hours": round(labels * labelling.minutes_per_case / 60, 1),
        "notes": described.notes + notes + build.source_notes(pulled, workspace.key(), None),
    }


def holdout(workspace: Workspace, set_name: str) -> Report:
    """The reserve is the front of the lottery's queue, so the tickets that it keeps out of training are drawn first."""
    with release.changing(workspace), tickets.expiring(workspace):
        manifest, key = workspace.require_latest(set_name).manifest, workspace.key()
        pulled = tickets.pull_tickets(workspace, key)
    sampling = build.design(workspace, set_name, manifest)
    live = tickets.ticket_ids(pulled, key, {entry.id for entry in manifest.cases})
    used = [*live.values(), *tickets.ticket_ids(pulled, key, {gone.id for gone in manifest.retired}).values()]
    in_front = shuffled(pulled.frame["lot"], sampling.seed) / 2**64 < sampling.reserve_share
    reserve = pulled.frame.filter(in_front, ~pl.col("id").is_in(used))["id"]
    return {
        "drawn": sorted(used),
        "reserve": reserve.sort().to_list(),
        "not_in_sources": len(manifest.cases) - len(live),
    }
