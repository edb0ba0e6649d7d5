"""A run's judged scores, with what people's answers say of the judge."""

from collections import defaultdict
from dataclasses import dataclass

from goldcase.evaluation.calibration import agreement
from goldcase.evaluation.calibration.agreement import Agreement, LengthBias, Pair
from goldcase.evaluation.calibration.correction import corrected
from goldcase.evaluation.calibration.rounds import Calibration, Round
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
    """By the checks and the judge together."""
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
    answers, own = calibration.answers(), calibration.round_of(judged) if judged.are_own else None
    today = {verdict.id: verdict.met for verdict in judged.verdicts if verdict.id}
    pairs = defaultdict[str, list[Pair]](list)
    for one in calibration.rounds():
        pairs[one.picks[0].judge] += agreement.pairs_of(one, _stored_verdicts(one), answers)
    if own and own.picks[0].judge != judged.judge:
        pairs[judged.judge] += agreement.pairs_of(own, today, answers)
    tallies = defaultdict[str, dict[str, int]](lambda: {"met": 0, "not_met": 0})
    for verdict in judged.verdicts:
        tallies[verdict.dimension]["met" if verdict.met else "not_met"] += 1
    answered = sum(pick.dimensions.keys() <= answers.keys() for pick in own.picks) if own else 0
    return JudgedScore(
        judge=judged.judge,
        pass_rate=judged.pass_rate(),
        unanswered=len(judged.cases) - len(judged.shares()),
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
    """The sorts are scaled to the replies that are open now, in case some have come or gone since the draw."""
    sorts = {pick.kind: pick.sort for pick in own.picks}
    scale = judged.open_share / sum(sort.share for sort in sorts.values())
    growth = sum(one.is_open for one in judged.replies) / sum(sort.replies for sort in sorts.values())
    samples = [
        (
            sort._replace(share=sort.share * scale, replies=round(sort.replies * max(1, growth))),
            [(all(answers[one] for one in pick.dimensions), pick.share) for pick in own.picks if pick.kind == kind],
        )
        for kind, sort in sorts.items()
    ]
    return corrected(judged.sure_share, samples)._asdict()


def _drift(own: Round, today: dict[str, bool]) -> Drift:
    both = [(before, today[question]) for question, before in _stored_verdicts(own).items() if question in today]
    return Drift(own.picks[0].judge, len(both), both.count((False, True)), both.count((True, False)))
