"""What the judge adds to a gate's report. It never changes whether the gate passes."""

from dataclasses import dataclass

from goldcase.evaluation.judging.verdicts import JudgedReply, JudgedRun
from goldcase.evaluation.paired import Difference, paired_difference


@dataclass
class Objection:
    case: str
    dimension: str
    question: str
    reason: str


@dataclass
class Comparison:
    judge: str
    compared: int
    unanswered: int
    """The cases that are left out, since one run has an unanswered question on them."""
    difference: Difference | None
    """In the share of repeats that pass both the checks and the judge."""
    objections: list[Objection]
    """What the judge denies of the candidate more often than of the baseline."""


def compare(baseline: JudgedRun, candidate: JudgedRun, case_ids: list[str]) -> Comparison:
    before, after = baseline.shares(), candidate.shares()
    both = [case_id for case_id in case_ids if case_id in before and case_id in after]
    objections = {
        (case_id, verdict.item): Objection(case_id, verdict.dimension, verdict.item, verdict.reason)
        for case_id in both
        for one in candidate.cases[case_id]
        for verdict in one.verdicts
        if not verdict.met
        and _denied(candidate.cases[case_id], verdict.item) > _denied(baseline.cases[case_id], verdict.item) + 1e-9
    }
    difference = paired_difference([before[one] for one in both], [after[one] for one in both])
    return Comparison(candidate.judge, len(both), len(case_ids) - len(both), difference, list(objections.values()))


def _denied(replies: list[JudgedReply], item: str) -> float:
    return sum(one.reply.share for one in replies if any(v.item == item and not v.met for v in one.verdicts))
