"""Releasing what is pending, or dropping a draft."""

from dataclasses import replace

from goldcase.errors import BadInput
from goldcase.releases import publishing
from goldcase.reports.outcome import Outcome
from goldcase.versioning import release
from goldcase.versioning.workspace import Workspace


def release_pending(workspace: Workspace, set_name: str, *, may_purge: bool = False) -> Outcome:
    with release.changing(workspace):
        draft = workspace.sets.require_latest(set_name)
        count = publishing.fix_listed(workspace, draft, may_purge=may_purge)
        notes = [f"Listed words were removed from {count} cases."] if count else []
        return replace(publishing.publish(workspace, draft, may_purge=may_purge), notes=notes)


def discard(workspace: Workspace, set_name: str) -> bool:
    with release.changing(workspace):
        held = workspace.sets.held_draft(set_name)
        released, purged = workspace.sets.released(set_name), workspace.erasures.read().files
        if held and released and any(entry.id in held.leaky and entry.hashes & purged for entry in released.cases):
            raise BadInput(
                "This draft holds the only fixed copy of a leaky case. Finish with `goldcase release --yes`."
            )
        workspace.sets.drop_draft(set_name)
    return held is not None
