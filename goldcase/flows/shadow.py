"""A shadow run: two agents on recent tickets, with no labels, and no mail to any customer."""

import shutil
import tempfile
from collections import defaultdict
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from goldcase import files, parallel
from goldcase.cases import raw_tickets
from goldcase.errors import BadInput, CheckFailed, GoldcaseError
from goldcase.evaluation import replay
from goldcase.evaluation.scoring import read_lines
from goldcase.evaluation.workers import Plan
from goldcase.reports import pages
from goldcase.schemas.run import Attempt
from goldcase.schemas.tools import Rulebook
from goldcase.shadow.differences import Reader, staff_calls
from goldcase.shadow.recent import Sample, Wanted, draw
from goldcase.shadow.report import CANDIDATE, CURRENT, Runs, Shadowed, summarise
from goldcase.versioning import rulebook
from goldcase.versioning.workspace import Workspace

_RUNNING = "running"


def shadow(workspace: Workspace, wanted: Wanted, current: Plan, candidate: Plan) -> Shadowed:
    with workspace.locked():
        with raw_tickets.changing(workspace, commits=False):
            book, tickets = rulebook.of_settings(workspace), raw_tickets.pull(workspace)
            sample = draw(workspace, tickets, wanted, book, surrogates=current.surrogates)
        folder = _new_folder(workspace)  # not sooner, or it could expire with the raw tickets
    parallel.stop_workers()
    try:
        # The candidate is the likelier to be broken, and should not cost a whole run of the other first.
        tried = _run(workspace, sample, book, candidate, folder / f"{CANDIDATE}.jsonl")
        runs = {CURRENT: _run(workspace, sample, book, current, folder / f"{CURRENT}.jsonl"), CANDIDATE: tried}
        page = folder / "shadow.html"
        report = summarise(sample, runs, Reader(book, workspace.policies.current()), str(folder), str(page))
        with workspace.locked():
            _stop_if_deleted(folder)
            files.write(page, _page(report, sample, runs))
            (folder / _RUNNING).unlink()
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return report


def _stop_if_deleted(folder: Path) -> None:
    """The agents run without the workspace's lock. An erasure deletes the folder, and nothing may be sent after it."""
    if not (folder / _RUNNING).exists():
        raise CheckFailed("Stopped, since `forget`, `fix`, `clear` or expiry deleted this run's files. Run it again.")


def _new_folder(workspace: Workspace) -> Path:
    workspace.shadow_runs.mkdir(exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=f"{datetime.now(UTC):%Y-%m-%d-%H%M}-", dir=workspace.shadow_runs))
    (folder / _RUNNING).touch()
    return folder


def _run(workspace: Workspace, sample: Sample, book: Rulebook, plan: Plan, output: Path) -> dict[str, list[Attempt]]:
    cases, guard = [recent.case for recent in sample.cases], partial(_stop_if_deleted, output.parent)
    try:
        done = replay.run(workspace, cases, book, "shadow", plan, output, before_each=guard)
    except GoldcaseError as error:
        guard()
        kind = BadInput if isinstance(error, BadInput) else CheckFailed
        raise kind(f"With --{output.stem}: {str(error).replace(f' to {output}', '')}") from None
    guard()
    by_case, attempts = defaultdict(list), sorted(read_lines(output, Attempt), key=lambda attempt: attempt.repeat)
    if done.errors == done.ran:
        raise CheckFailed(f"With --{output.stem}: the agent answered no ticket. The first error: {attempts[0].error}")
    for attempt in attempts:
        by_case[attempt.case].append(attempt)
    return by_case


def _page(report: Shadowed, sample: Sample, runs: Runs) -> str:
    recent = {one.case.id: one for one in sample.cases}
    calls = {case_id: [call.model_dump() for call in staff_calls(one.case)] for case_id, one in recent.items()}
    return pages.render("shadow.html", "run.js", report=report, recent=recent, runs=runs, staff_calls=calls)
