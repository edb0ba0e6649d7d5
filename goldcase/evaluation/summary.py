"""A run's scores: by dimension, intent and tail kind, for the set and for production."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from goldcase.evaluation import score_log
from goldcase.evaluation.calibration import report
from goldcase.evaluation.checks.handling import CITATION_FAULTS
from goldcase.evaluation.checks.trial import OUTCOMES
from goldcase.evaluation.judging import verdicts as verdict_files
from goldcase.evaluation.rates import Rates, Tally, by_provenance, production, rates
from goldcase.evaluation.scoring import Scored, score_run
from goldcase.evaluation.spending import Spent, spent
from goldcase.files import digest
from goldcase.schemas.run import Attempt
from goldcase.versioning.workspace import Workspace

FEWEST_TO_READ, MOST_TO_READ = 20, 40


@dataclass
class CaseScore:
    id: str
    passed: bool
    faults: list[str]
    unscored: list[str]
    """The dimensions that code could not decide."""
    doubts: list[str]
    """What a judge or a person should look at in them."""
    provenance: str
    unanswered: list[str]
    """The lookups that the case had no answer to. If it passes, the agent was not tested on the real answer."""


@dataclass
class Summary:
    """What `score --json` prints."""

    version: str
    scored: int
    left_out: dict[str, int]
    pass_rate: float
    unscored: dict[str, int]
    """How many cases have a check that code could not decide, and how many of those count as passing."""
    dimensions: dict[str, Tally]
    escalation: dict[str, float | None]
    production: dict[str, Any] | None
    citations: dict[str, int]
    judges: dict[str, int] | None
    judged: report.JudgedScore | None
    by_intent: dict[str, Rates]
    by_tail: dict[str, Rates]
    by_provenance: dict[str, Rates]
    """The drawn cases, the incidents and the authored cases, each apart."""
    by_failure_class: dict[str, Rates]
    uncaught: list[str]
    """The incidents whose label passes what the agent did then, so that passing them shows nothing."""
    unanswered: dict[str, int]
    """How many cases had a lookup without an answer, and how many of those count as passing."""
    by_clause: dict[str, Tally]
    flaky: list[str]
    borderline: list[dict[str, str]]
    cases: list[CaseScore]
    missing_fixtures: list[dict[str, Any]]
    """The lookups that had no answer. With a `result`, each is a line for `fixtures import`."""
    spent: Spent
    notes: list[str]


def score(
    workspace: Workspace,
    set_name: str,
    path: Path,
    version: str | None = None,
    verdicts_path: Path | None = None,
    *,
    is_kept: bool = True,
) -> Summary:
    run = score_run(workspace, set_name, path, version)
    cases, manifest = list(run.cases.values()), run.opened.manifest
    run.require_cases()
    judged = verdict_files.read(verdicts_path, run) if verdicts_path else None
    verdicts = judged.verdicts if judged else []
    if is_kept:
        score_log.keep(workspace, run, path.stem)
    by_intent, by_tail = defaultdict(list), defaultdict(list)
    for case in cases:
        by_intent[case.entry.intent].append(case)
        for kind in case.entry.tail or ["ordinary"]:
            by_tail[kind].append(case)
    by_class = defaultdict[str, list[Scored]](list)
    for case in cases:
        if case.entry.pinned:
            by_class[case.entry.pinned.kind].append(case)
    with_holes = [case for case in cases if _unanswered(case)]
    whole, doubted = rates(cases), [case for case in cases if case.doubts]
    cited = (one.what for case in cases for result in case.results for one in result if one.dimension == "sources")
    return Summary(
        version=manifest.tag,
        scored=len(cases),
        left_out=dict(run.left_out),
        pass_rate=whole.pass_rate,
        unscored={"cases": len(doubted), "passing": sum(case.share == 1 for case in doubted)},
        dimensions=whole.dimensions,
        escalation=whole.escalation,
        production=production(manifest, cases),
        citations=dict(Counter(name for what in cited if (name := what.partition(":")[0]) in CITATION_FAULTS)),
        judges={"verdicts": len(verdicts), "yes": sum(verdict.met for verdict in verdicts)} if verdicts else None,
        judged=report.score(workspace, set_name, judged) if judged else None,
        by_intent={name: rates(by_intent[name]) for name in sorted(by_intent)},
        by_tail={name: rates(by_tail[name]) for name in sorted(by_tail)},
        by_provenance=by_provenance(cases),
        by_failure_class={name: rates(own) for name, own in sorted(by_class.items(), key=lambda one: -len(one[1]))},
        uncaught=[case.entry.id for case in cases if case.entry.caught == "no"],
        unanswered={"cases": len(with_holes), "passing": sum(case.share == 1 for case in with_holes)},
        by_clause=_by_clause(cases),
        flaky=[case.entry.id for case in cases if case.is_flaky],
        borderline=_borderline(cases, {verdict.case for verdict in verdicts if not verdict.met}),
        cases=[
            CaseScore(
                case.entry.id,
                case.share == 1,
                case.faults(),
                case.dimensions("unscored"),
                case.doubts,
                case.entry.provenance,
                _unanswered(case),
            )
            for case in cases
        ],
        missing_fixtures=_missing_fixtures(run.attempts),
        spent=spent(run.attempts),
        notes=run.notes,
    )


def _unanswered(case: Scored) -> list[str]:
    return sorted({call.tool for attempt in case.attempts for call in attempt.calls if call.missing})


def _missing_fixtures(attempts: list[Attempt]) -> list[dict[str, Any]]:
    asked = [(one.case, call) for one in attempts for call in one.calls if call.missing]
    holes = ({"case": case_id, "tool": call.tool, "args": call.args} for case_id, call in asked)
    return sorted({digest(hole): hole for hole in holes}.values(), key=lambda hole: (hole["tool"], hole["case"]))


def _by_clause(cases: list[Scored]) -> dict[str, Tally]:
    """A label's clauses answer for the label's checks, and a rule's for that rule's."""
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for case in cases:
        ranks: dict[str, int] = {}
        for finding in case.findings:
            for clause in (case.case.rules[finding.rule - 1] if finding.rule else case.label).clauses:
                ranks[clause] = max(ranks.get(clause, 0), OUTCOMES.index(finding.outcome))
        for clause, rank in ranks.items():
            tallies[clause][OUTCOMES[rank]] += 1
    return {name: Tally(own["passed"], own["failed"], own["unscored"]) for name, own in sorted(tallies.items())}


def _borderline(cases: list[Scored], doubted_by_judge: set[str]) -> list[dict[str, str]]:
    def why(case: Scored) -> tuple[int, str]:
        failed, unscored = case.dimensions("failed"), case.dimensions("unscored")
        reasons = [
            (case.is_flaky, "its repeats disagree"),
            (not failed and case.entry.id in doubted_by_judge, "passed, but a judge disagrees"),
            (not failed and _unanswered(case), f"passed, but {' and '.join(_unanswered(case))} had no recorded answer"),
            (failed in (["facts"], ["grounding"], ["claims"]), f"failed on wording alone: {'; '.join(case.faults())}"),
            (
                not failed and unscored,
                f"passed, but code cannot decide its {' and '.join(unscored)}: {'; '.join(case.doubts)}",
            ),
            (case.label.escalation == "either", "escalating and resolving are both allowed"),
            (len(failed) == 1, f"failed one check: {'; '.join(case.faults())}"),
            (case.entry.tail, f"a hard case: {', '.join(case.entry.tail)}"),
            (True, "a spot check"),
        ]
        return next((rank, text) for rank, (holds, text) in enumerate(reasons) if holds)

    ranked = sorted((rank, case.entry.id, text) for case in cases for rank, text in [why(case)])
    count = min(MOST_TO_READ, max(FEWEST_TO_READ, sum(rank < 5 for rank, _, _ in ranked)))
    return [{"id": case_id, "why": text} for _, case_id, text in ranked[:count]]
