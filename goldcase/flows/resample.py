"""The quarterly rotation: the oldest cases make way for tickets that have arrived since."""

from datetime import date

from goldcase.cases import describing, design, raw_tickets, rotating
from goldcase.cases.selection import Selection
from goldcase.flows import filling
from goldcase.releases import publishing, updating
from goldcase.reports.outcome import Outcome
from goldcase.sampling import rotation
from goldcase.versioning.sets import DEFAULT_SET
from goldcase.versioning.workspace import Workspace


def resample(
    workspace: Workspace, set_name: str = DEFAULT_SET, as_of: date | None = None, hold: bool = False
) -> Outcome:
    with raw_tickets.changing(workspace):
        draft = publishing.starting_point(workspace, set_name, hold=hold) or workspace.sets.require_latest(set_name)
        manifest = draft.manifest
        tickets = raw_tickets.pull(workspace, rotating.need(workspace, manifest))
        until = as_of or tickets.newest_day()
        if reason := rotating.why_not_due(manifest, tickets, until):
            return rotating.not_due(workspace, manifest, reason)
        updating.drop_unwanted(workspace, draft)
        sampling = design.sampling_for(workspace, set_name, draft)
        quota = rotation.quota(manifest, sampling.rotation_share)
        described = describing.describe_cleanly(
            workspace, tickets, sampling, until, design.stratification(draft), cases=quota, is_draw=True
        )
        describing.remember_groups(workspace, described)
        selection = Selection(workspace, tickets, sampling, described, draft, arrived_after=manifest.sampled_through)
        if reason := rotating.why_too_soon(selection, quota, until):
            return rotating.not_due(workspace, manifest, reason)
        rotating.retire_trained(selection, quota, until)
        selection.leaving = rotating.oldest(selection, quota)
        added = filling.make_cases(selection, rotating.slots(selection, until))
        rotated = rotating.retire_replaced(selection, len(added), quota, until)
        design.remember(workspace, manifest, sampling)
        outcome = publishing.publish(workspace, draft, hold=hold)
        outcome.rotated, outcome.notes = bool(rotated), outcome.notes + tickets.notes(draft)
        return outcome
