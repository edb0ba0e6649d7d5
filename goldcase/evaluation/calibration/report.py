"""A run's judged scores, with what people's answers say of the judge."""

import statistics
from collections import defaultdict
from dataclasses import dataclass

from goldcase.evaluation.calibration import agreement
from goldcase.evaluation.calibration.agreement import Agreement, LengthBias, Pair
from goldcase.evaluation.calibration.correction import corrected
from goldcase.evaluation.calibration.rounds import Calibration, Round, run_id
from goldcase.evaluation.judging.verdicts import JudgedRun
from goldcase.versioning.workspace import Workspace


@dataclass
class Drift:
    """Between the judge that a round was drawn with and today's, on the very same questions."""

    earlier_judge: str
    questions: int
    now_yes: int
    now_no: int


@dataclass
class JudgedScore:
    judge: str
    pass_rate: float | None
    """By the checks and the judge together, over the cases with no unanswered question."""
    unanswered: int
    """Cases."""
    dimensions: dict[str, dict[str, int]]
    """How many questions are `met` and `not_met`."""
    sample: dict[str, int] | None
    """How many replies of this run were `drawn` for people, and how many are `answered`."""
    corrected: dict[str, float] | None
    """The pass rate that people would give, with its 95% interval."""
    agreement: dict[str, Agreement]
    """By dimension, over every round that this judge has had."""
    length_bias: LengthBias | None
    by_judge: dict[str, Agreement]
    drift: Drift | None


def score(workspace: Workspace, set_name: str, judged: JudgedRun) -> JudgedScore:
    calibration = Calibration(workspace, set_name)
    rounds, answers, shares = calibration.rounds(), calibration.answers(), judged.shares()
    own = rounds.get(run_id(judged)) if judged.are_own else None
    today = {verdict.id: verdict.met for verdict in judged.verdicts if verdict.id}
    pairs = defaultdict[str, list[Pair]](list)
    for one in rounds.values():
        pairs[one.picks[0].judge] += agreement.pairs_of(one, _stored_verdicts(one), answers)
    if own and own.picks[0].judge != judged.judge:
        pairs[judged.judge] += agreement.pairs_of(own, today, answers)
    tallies = defaultdict[str, dict[str, int]](lambda: {"met": 0, "not_met": 0})
    for verdict in judged.verdicts:
        tallies[verdict.dimension]["met" if verdict.met else "not_met"] += 1
    answered = sum(pick.dimensions.keys() <= answers.keys() for pick in own.picks) if own else 0
    return JudgedScore(
        judge=judged.judge,
        pass_rate=statistics.fmean(shares.values()) if shares else None,
        unanswered=len(judged.cases) - len(shares),
        dimensions=dict(sorted(tallies.items())),
        sample={"drawn": len(own.picks), "answered": answered} if own else None,
        # People skip the hard ones first, so part of a sample would mislead.
        corrected=_corrected(judged, own, answers) if own and answered == len(own.picks) else None,
        agreement=agreement.by_dimension(pairs[judged.judge]),
        length_bias=agreement.length_bias(pairs[judged.judge]),
        by_judge={judge: agreement.measure(found) for judge, found in pairs.items() if found},
        drift=_drift(own, today) if own and own.picks[0].judge != judged.judge else None,
    )


def _stored_verdicts(one: Round) -> dict[str, bool]:
    return {question: met for pick in one.picks for question, met in pick.verdicts.items()}


def _corrected(judged: JudgedRun, own: Round, answers: dict[str, bool]) -> dict[str, float]:
    unasked = (one.reply for one in judged.replies if not (one.verdicts or one.unanswered))
    sure = sum(reply.share for reply in unasked if reply.passes_checks) / len(judged.cases)
    samples = defaultdict(list)
    for pick in own.picks:
        samples[pick.kind, pick.sort].append((all(answers[question] for question in pick.dimensions), pick.share))
    return corrected(sure, [(sort, found) for (_, sort), found in samples.items()])._asdict()


def _drift(own: Round, today: dict[str, bool]) -> Drift:
    both = [(before, today[question]) for question, before in _stored_verdicts(own).items() if question in today]
    return Drift(own.picks[0].judge, len(both), both.count((False, True)), both.count((True, False)))
