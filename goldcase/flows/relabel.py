"""Pairing a set with a changed policy, and queueing the labels that the change puts in doubt."""

from goldcase import progress
from goldcase.flows import releasing
from goldcase.flows.steps import Report, step
from goldcase.policy.changes import Changes
from goldcase.releases import publishing
from goldcase.versioning import release
from goldcase.versioning.sets import DEFAULT_SET
from goldcase.versioning.workspace import Workspace


def relabel(workspace: Workspace, set_name: str = DEFAULT_SET, pull_first: bool = False) -> Report:
    if pull_first:
        pulled = step("pull policy", lambda: releasing.pull(workspace))
        # No one reads a triggered run's report, so these go to the log of `serve`.
        for note in pulled["notes"]:
            progress.notice(note)
        return relabel(Workspace(workspace.root), set_name)
    with release.changing(workspace):
        draft = workspace.sets.require_latest(set_name)
        paired = draft.manifest.policy
        changes = step(
            "compare policy",
            lambda: Changes(
                workspace.policies.edition(paired.edition if paired else None), workspace.policies.current()
            ),
        )
        hold = workspace.sets.held_draft(set_name) is not None
        report = step("release", lambda: publishing.publish(workspace, draft, hold=hold))
    return report | {
        "changes": [change.report() for change in changes.all],
        "old_value_remains": changes.leftovers(),
        "reasons": {entry.id: entry.label.because for entry in draft.manifest.cases if entry.label.status == "stale"},
        "notes": [],
    }
