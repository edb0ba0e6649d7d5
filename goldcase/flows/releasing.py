"""The short jobs that change a workspace under its lock."""

from pathlib import Path
from typing import Any

from goldcase.erasure import purging
from goldcase.errors import BadInput, CheckFailed
from goldcase.flows import forget
from goldcase.labelling import sheets
from goldcase.labelling.intake import Intake, Submission
from goldcase.labelling.store import every_fix
from goldcase.releases import publishing
from goldcase.versioning import release, share
from goldcase.versioning.workspace import Workspace

Report = dict[str, Any]


def release_pending(workspace: Workspace, set_name: str, *, may_purge: bool = False) -> Report:
    with release.changing(workspace):
        draft = workspace.sets.require_latest(set_name)
        count = publishing.fix_listed(workspace, draft, may_purge=may_purge)
        notes = [f"Listed words were removed from {count} cases."] if count else []
        return publishing.publish(workspace, draft, may_purge=may_purge) | {"notes": notes}


def discard(workspace: Workspace, set_name: str) -> Report:
    with release.changing(workspace):
        held = workspace.sets.held_draft(set_name)
        released, purged = workspace.sets.released(set_name), workspace.erasures.read().files
        if held and released and any(entry.id in held.leaky and entry.hashes & purged for entry in released.cases):
            raise BadInput(
                "This draft holds the only fixed copy of a leaky case. Finish with `goldcase release --yes`."
            )
        workspace.sets.drop_draft(set_name)
    return {"discarded": held is not None}


def import_labels(
    workspace: Workspace, set_name: str, path: Path, labeller: str, *, adjudicate: bool = False
) -> Report:
    submissions = sheets.read(path, labeller)
    for submission in submissions if adjudicate else ():
        submission.settles = None
    with release.changing(workspace):
        try:
            outcome = Intake(workspace, set_name).submit(submissions, labeller)
        except BadInput as error:
            raise BadInput(f"Nothing was imported from {path}:\n{error}") from None
        # Labels of a draft wait with it: a draft commits nothing.
        if not workspace.sets.held_draft(set_name):
            release.commit_labels(workspace, f"Add labels by {labeller}")
    labels = sum(record.type == "label" for record in outcome.stored)
    return {
        "labels": labels,
        "reviews": len(outcome.stored) - labels,
        "unchanged": outcome.unchanged,
        "skipped": outcome.skipped,
        "remarks": outcome.remarks,
    }


def fix(
    workspace: Workspace, set_name: str, case_id: str, value: str, kind: str, by: str, *, confirmed: bool
) -> Report:
    with release.changing(workspace):
        intake, purge = Intake(workspace, set_name), purging.copies_of(workspace, {case_id})
        if purge.files and not confirmed:
            sequel = "A fixed copy takes their place" if case_id in intake.entries else "The case is not in the set"
            raise BadInput(f"{purging.announce(purge)}\n{sequel}. Run it again with --yes.")
        details = {"case": case_id, "value": value, "kind": kind if kind.startswith("[") else kind.upper()}
        if intake.submit([Submission("", "fix", details)], by).skipped:
            raise CheckFailed(f"Nothing to fix: every copy of case {case_id} has been purged already.")
        hold = intake.draft.is_held
        report = publishing.publish(workspace, intake.draft, hold=hold, may_purge=True)
        waiting = "The released copies still hold the value. `goldcase release --yes` purges them."
        return report | {"notes": [waiting] if hold and purge.files else []}


def push(workspace: Workspace) -> Report:
    with release.changing(workspace):
        forget.clean_up(workspace)
        return share.push(workspace)


def pull(workspace: Workspace) -> Report:
    with release.changing(workspace):
        report = share.pull(workspace)
        merged = Workspace(workspace.root)
        if forget.clean_up(merged):
            release.commit_labels(workspace, "Drop the labels of erased cases")
        if leaky := purging.leaky_copies(merged, every_fix(merged), []).cases:
            report["notes"].append(
                f"Copies of {', '.join(sorted(leaky))} still hold a value that was fixed. Run `goldcase release --yes`."
            )
        return report


def clear(workspace: Workspace) -> None:
    with workspace.locked():
        workspace.clear_private("tickets", "incident", "reports")
