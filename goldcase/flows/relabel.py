"""Pairing a set with a changed policy, and queueing the labels that the change puts in doubt."""

from goldcase import progress
from goldcase.flows import share
from goldcase.releases import publishing, updating
from goldcase.reports.outcome import Relabelled
from goldcase.versioning import release
from goldcase.versioning.sets import DEFAULT_SET
from goldcase.versioning.workspace import Workspace


def relabel(workspace: Workspace, set_name: str = DEFAULT_SET, pull_first: bool = False) -> Relabelled:
    if pull_first:
        # No one reads a triggered run's outcome, so these go to the log of `serve`.
        for note in share.pull(workspace).notes:
            progress.notice(note)
        workspace = Workspace(workspace.root)  # the pull may have changed the settings
    with release.changing(workspace):
        draft = workspace.sets.require_latest(set_name)
        changes = updating.compare_policy(workspace, draft.manifest)
        outcome = publishing.publish(workspace, draft, hold=draft.is_held)
    outcome.notes = []
    return Relabelled(
        **vars(outcome),
        changes=[change.report() for change in changes.all],
        old_value_remains=changes.leftovers(),
        reasons={entry.id: entry.label.because for entry in draft.manifest.cases if entry.label.status == "stale"},
    )
