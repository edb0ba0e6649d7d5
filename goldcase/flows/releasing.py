"""The short jobs that change a workspace under its lock."""

from pathlib import Path
from typing import Any

from goldcase.errors import BadInput
from goldcase.flows import erasure, forget, settling
from goldcase.labelling import sheets
from goldcase.labelling.intake import Intake, Submission
from goldcase.versioning import release, share
from goldcase.versioning.workspace import Workspace

Report = dict[str, Any]


def release_pending(workspace: Workspace, set_name: str, *, may_purge: bool = False) -> Report:
    with release.changing(workspace):
        return settling.publish(workspace, workspace.require_latest(set_name), may_purge=may_purge) | {"notes": []}


def discard(workspace: Workspace, set_name: str) -> Report:
    with release.changing(workspace):
        held = workspace.held_draft(set_name)
        if (
            held
            and held.leaky
            and workspace.erased().files & {entry.hash for entry in getattr(workspace.released(set_name), "cases", [])}
        ):
            raise BadInput(
                "This draft holds the only fixed copy of a leaky case. Finish with `goldcase release --yes`."
            )
        workspace.drop_draft(set_name)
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
        if not workspace.held_draft(set_name):
            release.commit_labels(workspace, f"Add labels by {labeller}")
    labels = sum(record.type == "label" for record in outcome.stored)
    return {
        "labels": labels,
        "reviews": len(outcome.stored) - labels,
        "unchanged": outcome.unchanged,
        "skipped": outcome.skipped,
    }


def fix(
    workspace: Workspace, set_name: str, case_id: str, value: str, kind: str, by: str, *, confirmed: bool
) -> Report:
    with release.changing(workspace):
        intake, purge = Intake(workspace, set_name), erasure.copies_of(workspace, {case_id}, set_name=set_name)
        if purge.files and not confirmed:
            raise BadInput(f"{erasure.announce(purge)}\nA fixed copy takes their place. Run it again with --yes.")
        intake.submit(
            [
                Submission(
                    "", "fix", {"case": case_id, "value": value, "kind": kind if kind.startswith("[") else kind.upper()}
                )
            ],
            by,
        )
        return settling.publish(workspace, intake.draft, hold=intake.draft.is_held, may_purge=True) | {"notes": []}


def push(workspace: Workspace) -> Report:
    with release.changing(workspace):
        forget.clean_up(workspace)
        return share.push(workspace)


def pull(workspace: Workspace) -> Report:
    with release.changing(workspace):
        report = share.pull(workspace)
        if forget.clean_up(Workspace(workspace.root)):
            release.commit_labels(workspace, "Drop the labels of erased cases")
        return report


def clear(workspace: Workspace) -> None:
    with workspace.locked():
        workspace.clear_private("tickets", "incident", "reports")
