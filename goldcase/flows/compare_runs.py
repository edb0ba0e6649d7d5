"""`gate` and `view`: scoring runs by the same rules, to decide between them or to show them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from goldcase import files
from goldcase.erasure import outputs
from goldcase.errors import BadInput
from goldcase.evaluation import score_log
from goldcase.evaluation.calibration import report
from goldcase.evaluation.gate import Decision, decide
from goldcase.evaluation.judging import verdicts
from goldcase.evaluation.judging.verdicts import JudgedRun
from goldcase.evaluation.scoring import ScoredRun, refuse_to_replace_a_run, score_run
from goldcase.versioning.workspace import Workspace


def gate(
    workspace: Workspace,
    set_name: str,
    paths: Sequence[Path],
    version: str | None = None,
    verdict_paths: Sequence[Path] = (),
) -> Decision:
    """The baseline comes first."""
    runs, judged = _score(workspace, set_name, paths, version, verdict_paths)
    return decide(runs[0], runs[1], workspace.settings.gate, judged)


def for_publishing(workspace: Workspace, decision: Decision) -> Decision:
    """Without the addresses and numbers that an agent wrote, since a CI summary has more readers than a run."""

    from goldcase.evaluation import masking

    clean = partial(masking.without_identifiers, workspace.house_rules())
    return replace(
        decision,
        failures=[replace(one, detail=clean(one.detail)) for one in decision.failures],
        tolerated=[replace(one, detail=clean(one.detail)) for one in decision.tolerated],
        differences=[replace(one, changes=list(map(clean, one.changes))) for one in decision.differences],
    )


def view(
    workspace: Workspace,
    set_name: str,
    paths: Sequence[Path],
    output: Path,
    version: str | None = None,
    verdict_paths: Sequence[Path] = (),
) -> Decision | None:
    """Writes the page. For two runs, returns what the gate says of them."""
    from goldcase.reports import run_page

    if len(paths) > 2:
        raise BadInput("`view` shows one run, or a baseline and a candidate.")
    files.refuse_to_overwrite(output, [*paths, *verdict_paths])
    refuse_to_replace_a_run(output)
    runs, judged = _score(workspace, set_name, paths, version, verdict_paths)
    for run in runs:
        run.require_cases()
    decision = decide(runs[0], runs[1], workspace.settings.gate, judged) if len(runs) == 2 else None
    names = [path.stem for path in paths]
    names = names if len(set(names)) == len(names) else ["baseline", "candidate"]
    sides = [run_page.Side(name, run) for name, run in zip(names, runs, strict=True)]
    if decision is None or decision.judged:  # two judges' verdicts must not stand side by side
        for side, own in zip(sides, judged, strict=False):
            side.judged, side.judged_score = own, report.score(workspace, set_name, own)
    scores = score_log.read(workspace, runs[-1].opened.manifest.set)
    files.write(output, run_page.render(workspace, sides, decision, scores))
    outputs.note(workspace, output)
    return decision


def _score(
    workspace: Workspace, set_name: str, paths: Sequence[Path], version: str | None, verdict_paths: Sequence[Path]
) -> tuple[list[ScoredRun], list[JudgedRun]]:
    if verdict_paths and len(verdict_paths) != len(paths):
        raise BadInput("Give --verdicts once for each run, in the order of the runs.")
    candidate = score_run(workspace, set_name, paths[-1], version)
    # By the same tools and rules, or a new rule would count against the candidate alone.
    runs = [*(score_run(workspace, set_name, one, version, candidate.opened.rulebook) for one in paths[:-1]), candidate]
    for run, path in zip(runs, paths, strict=True):
        score_log.keep(workspace, run, path.stem)
    return runs, list(map(verdicts.read, verdict_paths, runs))
