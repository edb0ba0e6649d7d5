"""`judge`: a model's verdicts on what code left undecided in a run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from goldcase import files
from goldcase.erasure import outputs
from goldcase.errors import BadInput, CheckFailed
from goldcase.evaluation import masking, replies
from goldcase.evaluation.judging import briefs
from goldcase.evaluation.judging.asking import Cost, Panel
from goldcase.evaluation.scoring import refuse_to_replace_a_run, score_run
from goldcase.versioning.workspace import Workspace


@dataclass
class Judged:
    version: str
    model: str
    """As the endpoint named it, once it has answered."""
    replies: int
    questions: int
    held_back: int
    """The cases that were not sent, since someone has found personal data in them."""
    estimate: Cost
    answered: int = 0
    met: int = 0
    spent: Cost | None = None
    """None if nothing was to be asked yet."""
    problems: dict[str, int] = field(default_factory=dict)
    """Why replies have unanswered questions, with how many replies."""
    stopped: str | None = None


def judge(
    workspace: Workspace,
    set_name: str,
    run_path: Path,
    version: str | None,
    output: Path,
    may_ask: Callable[[Judged], bool],
) -> Judged:
    """`may_ask` is shown the cost before anything is sent."""
    if not workspace.settings.model.url:
        raise BadInput(
            "No judge is configured, so nothing was sent. Set `model.url` and `model.name` in goldcase.yaml to any "
            "OpenAI-compatible endpoint and its model."
        )
    files.refuse_to_overwrite(output, [run_path])
    refuse_to_replace_a_run(output)
    erasures, met = workspace.erasures.stamp(), workspace.erasures.read().demands()
    run = score_run(workspace, set_name, run_path, version)
    run.require_cases()
    held_back = masking.held_back(workspace, run)
    sendable = [reply for one, case in run.cases.items() if one not in held_back for reply in replies.of_case(case)]
    open_ones = briefs.of_replies(workspace, run.opened, sendable)
    panel = Panel(workspace, open_ones, is_outdated=lambda: workspace.erasures.stamp() != erasures)
    questions = sum(len(brief.questions) for brief in open_ones)
    name = workspace.settings.model.name or ""
    report = Judged(run.opened.manifest.tag, name, len(open_ones), questions, len(held_back), panel.estimate())
    if not may_ask(report):
        return report
    try:
        panel.ask()
    finally:
        outputs.drop_votes(workspace, workspace.erasures.read(), met)
    if workspace.erasures.stamp() != erasures:
        raise CheckFailed("A case was erased or fixed meanwhile, so nothing more was sent. Run the command again.")
    verdicts = panel.verdicts()
    if verdicts or not questions:
        files.write_lines(output, (verdict.model_dump() for verdict in verdicts))
        outputs.note(workspace, output)
    report.model = (verdicts[0].model if verdicts else None) or name
    report.answered, report.met = len(verdicts), sum(verdict.met for verdict in verdicts)
    report.spent, report.problems = panel.spent, dict(panel.problems)
    report.stopped = str(panel.stopped) if panel.stopped else None
    return report
