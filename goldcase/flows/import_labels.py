"""Storing a file of labels, and committing them."""

from dataclasses import dataclass
from pathlib import Path

from goldcase.errors import BadInput
from goldcase.labelling import fixture_cells, sheets
from goldcase.labelling.intake import Intake
from goldcase.versioning import release
from goldcase.versioning.workspace import Workspace


@dataclass
class Imported:
    labels: int
    reviews: int
    unchanged: int
    skipped: list[str]
    remarks: dict[str, list[str]]


def import_labels(
    workspace: Workspace, set_name: str, path: Path, labeller: str, *, adjudicate: bool = False
) -> Imported:
    submissions = sheets.read(path, labeller)
    for submission in submissions if adjudicate else ():
        submission.settles = None
    with release.changing(workspace):
        try:
            intake = Intake(workspace, set_name)
            outcome = intake.submit(fixture_cells.spelt_out(submissions, intake), labeller)
        except BadInput as error:
            raise BadInput(f"Nothing was imported from {path}:\n{error}") from None
        # Labels of a draft wait with it: a draft commits nothing.
        if not workspace.sets.held_draft(set_name):
            release.commit_labels(workspace, f"Add labels by {labeller}")
    labels = sum(record.type == "label" for record in outcome.stored)
    return Imported(labels, len(outcome.stored) - labels, outcome.unchanged, outcome.skipped, outcome.remarks)
