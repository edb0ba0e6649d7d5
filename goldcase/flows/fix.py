"""Redacting a value that was missed."""

from dataclasses import replace

from goldcase.erasure import purging
from goldcase.errors import BadInput, CheckFailed
from goldcase.labelling.intake import Intake, Submission
from goldcase.releases import publishing
from goldcase.reports.outcome import Outcome
from goldcase.versioning import release
from goldcase.versioning.workspace import Workspace


def fix(
    workspace: Workspace, set_name: str, case_id: str, value: str, kind: str, by: str, *, confirmed: bool
) -> Outcome:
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
        return replace(report, notes=[waiting] if hold and purge.files else [])
