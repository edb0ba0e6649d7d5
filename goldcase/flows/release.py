"""Releasing what is pending, or dropping a draft."""

from dataclasses import replace

from goldcase.erasure import sweeping
from goldcase.releases import publishing
from goldcase.reports.outcome import Outcome
from goldcase.versioning import release
from goldcase.versioning.workspace import Workspace


def release_pending(workspace: Workspace, set_name: str, *, may_purge: bool = False) -> Outcome:
    with release.changing(workspace):
        draft = workspace.sets.require_latest(set_name)
        return replace(publishing.publish(workspace, draft, may_purge=may_purge), notes=[])


def discard(workspace: Workspace, set_name: str) -> bool:
    with release.changing(workspace):
        held = workspace.sets.held_draft(set_name)
        if held:
            sweeping.sweep(workspace)  # it may hold the only fixed copy of a case
        workspace.sets.drop_draft(set_name)
    return held is not None
