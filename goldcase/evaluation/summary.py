"""A run's scores: by dimension, intent and tail kind, for the set and for production."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from goldcase.errors import CheckFailed
from goldcase.evaluation.checks import DIMENSIONS
from goldcase.evaluation.scoring import Scored, read_lines, score_run
from goldcase.sampling import weights
from goldcase.sampling.estimate import estimate
from goldcase.schemas.manifest import Manifest
from goldcase.schemas.run import Verdict
from goldcase.versioning.workspace import Workspace

FEWEST_TO_READ, MOST_TO_READ = 20, 40


def score(
    workspace: Workspace, set_name: str, path: Path, version: str | None = None, verdicts_path: Path | None = None
) -> dict[str, Any]:
    run = score_run(workspace, set_name, path, version)
    cases, manifest = list(run.cases.values()), run.opened.manifest
    if not cases:
        raise CheckFailed(
            f"No case of {manifest.tag} has a label that holds, so there is nothing to score. Label some, and release."
        )
    verdicts = (
        [verdict for verdict in read_lines(verdicts_path, Verdict) if verdict.case in run.cases]
        if verdicts_path
        else []
    )
    by_intent, by_tail = defaultdict(list), defaultdict(list)
    for case in cases:
        by_intent[case.entry.intent].append(case)
        for kind in case.entry.tail or ["ordinary"]:
            by_tail[kind].append(case)
    return {
        "version": manifest.tag,
        "scored": len(cases),
        "left_out": dict(run.left_out),
        **_rates(cases),
        "production": _production(manifest, cases),
        "citations": dict(sum((result.citations for case in cases for result in case.results), Counter())),
        "judges": {"verdicts": len(verdicts), "yes": sum(verdict.met for verdict in verdicts)} if verdicts else None,
        **{
            name: {key: {"cases": len(groups[key]), **_rates(groups[key])} for key in sorted(groups)}
            for name, groups in (("by_intent", by_intent), ("by_tail", by_tail))
        },
        "flaky": [case.entry.id for case in cases if case.is_flaky],
        "borderline": _borderline(cases, {verdict.case for verdict in verdicts if not verdict.met}),
        "cases": [
            {
                "id": case.entry.id,
                "passed": case.share == 1,
                "faults": case.faults(),
                "unscored": case.dimensions("unscored"),
            }
            for case in cases
        ],
    }


def _rates(cases: Sequence[Scored]) -> dict[str, Any]:
    outcomes = Counter(pair for case in cases for pair in case.outcomes.items())
    turns = [(case.label.escalation, attempt.escalated) for case in cases for attempt in case.attempts]
    escalated, needed = (
        [wanted != "resolve" for wanted, did in turns if did],
        [did for wanted, did in turns if wanted == "escalate"],
    )
    return {
        "pass_rate": sum(case.share for case in cases) / len(cases),
        "dimensions": {
            name: {kind: outcomes[name, kind] for kind in ("passed", "failed", "unscored")} for name in DIMENSIONS
        },
        "escalation": {
            name: sum(right) / len(right) if right else None
            for name, right in (("precision", escalated), ("recall", needed))
        },
    }


def _production(manifest: Manifest, cases: list[Scored]) -> dict[str, Any] | None:
    """Weighted afresh over the scored cases alone, so that stale and unlabelled ones leave no hole."""
    drawn = [case for case in cases if not case.entry.pinned]
    if not drawn:
        return None
    found = weights.weigh(manifest, [case.entry for case in drawn])
    result = estimate([case.share for case in drawn], found, [weights.weight_class(case.entry) for case in drawn])
    return result._asdict() | {
        "from": str(manifest.starts),
        "to": str(manifest.as_of),
        "not_covered": weights.uncovered_share(manifest, found),
    }


def _borderline(cases: list[Scored], doubted_by_judge: set[str]) -> list[dict[str, str]]:
    def why(case: Scored) -> tuple[int, str]:
        failed, unscored = case.dimensions("failed"), case.dimensions("unscored")
        reasons = [
            (case.is_flaky, "its repeats disagree"),
            (not failed and case.entry.id in doubted_by_judge, "passed, but a judge disagrees"),
            (failed in (["facts"], ["grounding"]), f"failed on wording alone: {'; '.join(case.faults())}"),
            (not failed and unscored, f"passed, but code cannot decide its {' and '.join(unscored)}"),
            (case.label.escalation == "either", "escalating and resolving are both allowed"),
            (len(failed) == 1, f"failed one check: {'; '.join(case.faults())}"),
            (case.entry.tail, f"a hard case: {', '.join(case.entry.tail)}"),
            (True, "a spot check"),
        ]
        return next((rank, text) for rank, (holds, text) in enumerate(reasons) if holds)

    ranked = sorted((rank, case.entry.id, text) for case in cases for rank, text in [why(case)])
    count = min(MOST_TO_READ, max(FEWEST_TO_READ, sum(rank < 4 for rank, _, _ in ranked)))
    return [{"id": case_id, "why": text} for _, case_id, text in ranked[:count]]
