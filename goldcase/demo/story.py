"""The demo: the real pipeline on invented tickets, through to a gate that stops a bad change."""

from pathlib import Path
from typing import Any

from goldcase import files, progress
from goldcase.demo import shop
from goldcase.errors import BadInput
from goldcase.evaluation import replay
from goldcase.flows import compare_runs, release, running
from goldcase.labelling.intake import Intake, Submission
from goldcase.schemas import settings
from goldcase.schemas.settings import Source
from goldcase.versioning import new_workspace
from goldcase.versioning.sets import DEFAULT_SET
from goldcase.versioning.workspace import Workspace

TICKETS = 4000


def run(folder: Path, seed: int = 0) -> dict[str, Any]:
    if folder.exists() and any(folder.iterdir()):
        raise BadInput(f"{folder} is not empty. Name a new folder: goldcase demo DIR")
    progress.notice(f"Inventing {TICKETS:,} tickets and building a set from them.")
    inputs = folder / "invented"
    answers = shop.write(inputs, TICKETS, seed)
    template = Source(path="", invented=True)
    new_workspace.init(
        folder,
        [str(inputs / "tickets.jsonl")],
        template,
        [str(inputs / "training.jsonl")],
        inputs / "policy",
        own_repository=True,
        company_names=[shop.NAME],
    )
    files.write(
        folder / settings.FILE_NAME, (folder / settings.FILE_NAME).read_text(encoding="utf-8") + shop.settings_text()
    )
    files.write(folder / ".git" / "info" / "exclude", "/invented/\n/runs/\n")
    workspace = Workspace(folder)
    running.run("build", workspace, hold=True)

    intake, key = Intake(workspace, DEFAULT_SET), workspace.sets.key()
    truths = {key.case_id(ticket_id): truth for ticket_id, truth in answers.items()}
    labels = [
        Submission(case_id, "label", shop.label(truths[case_id], case), [])
        for case_id, case in workspace.cases.documents(intake.draft).items()
    ]
    intake.submit(labels, "generator")
    released = release.release_pending(workspace, DEFAULT_SET)

    runs = [Path("runs", f"{name}.jsonl") for name in ("production", "candidate")]
    for path in runs:
        # These agents are our own, and the demo must run where there is no sandbox.
        replay.replay(
            workspace,
            DEFAULT_SET,
            None,
            replay.Plan(f"goldcase.demo.agents:{path.stem}", None, repeats=1, workers=1, sandbox=False),
            folder / path,
        )
    page = (folder / "runs" / "gate.html").resolve()
    verdict = compare_runs.view(workspace, DEFAULT_SET, [folder / path for path in runs], page)
    return {
        "workspace": str(folder),
        "tickets": TICKETS,
        "release": vars(released),
        "gate": verdict,
        "page": page.as_uri(),
        "runs": list(map(str, runs)),
    }
