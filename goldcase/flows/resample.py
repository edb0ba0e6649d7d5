"""The quarterly rotation: the oldest cases make way for tickets that have arrived since."""

from datetime import date

import polars as pl

from goldcase.cases import describing, raw_tickets
from goldcase.flows import build
from goldcase.flows.filling import Filler
from goldcase.flows.steps import Report, step
from goldcase.overlap import queries
from goldcase.releases import publishing
from goldcase.sampling import allocation, rotation
from goldcase.sampling.describe import newest_day
from goldcase.sampling.draw import OVERLAP, supply_of
from goldcase.schemas.manifest import Entry, Manifest, Stratum, held_strata
from goldcase.versioning import history, release
from goldcase.versioning.draft import Draft
from goldcase.versioning.sets import DEFAULT_SET
from goldcase.versioning.workspace import Workspace


def resample(
    workspace: Workspace, set_name: str = DEFAULT_SET, as_of: date | None = None, hold: bool = False
) -> Report:
    with release.changing(workspace), raw_tickets.expiring(workspace):
        draft = publishing.starting_point(workspace, set_name, hold=hold) or workspace.sets.require_latest(set_name)
        manifest, key = draft.manifest, workspace.sets.key()
        pulled = step("pull", lambda: raw_tickets.pull_tickets(workspace, key))
        until = as_of or newest_day(pulled.frame["created_at"].dt.date())
        reason = rotation.why_not_due(manifest, until)
        if (
            not reason
            and not pulled.frame["created_at"]
            .dt.date()
            .is_between(manifest.sampled_through, until, closed="right")
            .any()
        ):
            reason = f"no ticket has arrived since {manifest.sampled_through}"
        if reason:
            return _not_due(manifest, reason)
        publishing.drop_unwanted(workspace, draft)
        filler = Filler(workspace, key, pulled, build.design(workspace, set_name, manifest))
        quota = rotation.quota(manifest, filler.sampling.rotation_share)
        described = step(
            "describe", lambda: describing.for_cases(workspace, pulled, filler.sampling, until, manifest, quota)
        )
        recent = filler.available(described, manifest).filter(pl.col("day") > manifest.sampled_through)
        if len(recent) < quota and (until - manifest.sampled_through).days < rotation.FEWEST_DAYS:
            return _not_due(
                manifest, f"only {len(recent)} eligible tickets have arrived since {manifest.sampled_through}"
            )

        trained, notes = step("recheck", lambda: _recheck(filler, draft))
        publishing.retire(manifest, {entry.id: OVERLAP for entry in trained}, refill=True)
        clocks = {case_id: case["now"] for case_id, case in workspace.cases.documents(draft).items()}
        leaving = rotation.oldest(manifest.cases, quota, clocks)

        def plan() -> list[Stratum]:
            staying = held_strata(manifest.cases) - held_strata(leaving)
            vacated = held_strata(leaving)
            vacated.update(manifest.vacancies)
            return allocation.reallocate(supply_of(recent), staying, vacated, filler.sampling, str(until))

        added = filler.fill(draft, described, recent, plan, leaving={entry.id for entry in leaving})
        # A case leaves only when another has taken its place.
        rotated = leaving[: max(0, len(added) - len(manifest.vacancies))]
        manifest.vacancies = manifest.vacancies[len(added) :]
        if len(rotated) < quota:
            notes.append(
                f"Only {len(rotated)} of {quota} cases were rotated: there were no more new tickets to take their "
                "place."
            )
        publishing.retire(
            manifest, {entry.id: f"oldest, rotated out in {rotation.quarter(until)}" for entry in rotated}
        )
        rotation.move_on(manifest, until, rotated)
        manifest.notes += notes
        build.remember_design(workspace, manifest, filler.sampling)
        report = step("release", lambda: publishing.publish(workspace, draft, hold=hold))
        return report | {"rotated": bool(rotated), "notes": report["notes"] + build.source_notes(pulled, key, manifest)}


def _not_due(manifest: Manifest, reason: str) -> Report:
    return {
        "set": manifest.set,
        "version": manifest.tag,
        "released": False,
        "rotated": False,
        "added": [],
        "removed": [],
        "notes": [f"Nothing to rotate: {reason}."],
    }


def _recheck(filler: Filler, draft: Draft) -> tuple[list[Entry], list[str]]:
    """The cases that today's corpus holds: sought by their raw tickets, or as released where those are gone."""
    manifest = draft.manifest
    if not filler.workspace.settings.training:
        return [], []
    cases = filler.workspace.cases.documents(draft)
    raw = raw_tickets.behind(filler.pulled, raw_tickets.ticket_ids(filler.pulled, filler.key, cases.keys()))
    sought = queries.for_tickets(list(raw.values()), raw)
    sought += queries.for_cases([case for case_id, case in cases.items() if case_id not in raw])
    result = filler.overlapping(sought, manifest, by_case_id=len(raw) < len(cases))
    found = result.found.keys() - result.look_alikes(history.versions(filler.workspace, manifest.set))
    pinned = [entry.id for entry in manifest.cases if entry.pinned and entry.id in found]
    notes = [f"These pinned cases are now in the training corpus, and stay: {', '.join(pinned)}."] if pinned else []
    return [entry for entry in manifest.cases if entry.id in found and not entry.pinned], notes
