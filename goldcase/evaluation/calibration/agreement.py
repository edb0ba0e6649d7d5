"""How a judge's verdicts compare with people's answers to the same questions."""

import math
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from goldcase.evaluation.calibration.rounds import Round
from goldcase.evaluation.judging.questions import DIMENSIONS
from goldcase.sampling.estimate import Z, effective_size, wilson

FEWEST_IN_A_HALF = 5


class Pair(NamedTuple):
    """A question that both the judge and people answered."""

    reply: str
    dimension: str
    judge: bool
    people: bool
    weight: float
    """Undoes the sample's leaning to the borderline, which would make any judge look worse than it is."""
    is_long: bool
    """Whether the reply is longer than the middle one of its round."""


@dataclass
class Share:
    count: int
    of: int
    rate: float
    """Weighted, so not quite the count over the whole."""
    low: float
    high: float


@dataclass
class Agreement:
    agree: Share
    too_lenient: Share | None
    """Of what people denied, the share that the judge passed."""
    too_strict: Share | None
    """Of what people passed, the share that the judge denied."""


@dataclass
class LengthBias:
    """How much more often than people the judge says yes to the longer replies, less the same for the shorter."""

    mean: float
    low: float
    high: float
    verdict: str


def pairs_of(one: Round, verdicts: Mapping[str, bool], answers: Mapping[str, bool]) -> list[Pair]:
    middle = statistics.median(pick.words for pick in one.picks)
    return [
        Pair(pick.key, dimension, verdicts[question], answers[question], one.weight(pick), pick.words > middle)
        for pick in one.picks
        for question, dimension in pick.dimensions.items()
        if question in verdicts and question in answers
    ]


def measure(pairs: Sequence[Pair]) -> Agreement:
    agree = _share(pairs, [pair.judge == pair.people for pair in pairs])
    assert agree
    denied, passed = ([pair for pair in pairs if pair.people == said] for said in (False, True))
    return Agreement(
        agree, _share(denied, [one.judge for one in denied]), _share(passed, [not one.judge for one in passed])
    )


def by_dimension(pairs: Sequence[Pair]) -> dict[str, Agreement]:
    groups = {name: [pair for pair in pairs if pair.dimension == name] for name in DIMENSIONS}
    return {name: measure(own) for name, own in groups.items() if own}


def _share(pairs: Sequence[Pair], holds: Sequence[bool]) -> Share | None:
    if not pairs:
        return None
    rate = sum(pair.weight for pair, own in zip(pairs, holds, strict=True) if own) / sum(one.weight for one in pairs)
    # A judge that misreads a reply errs on several of its questions, so a reply counts as one trial.
    by_reply = defaultdict[str, float](float)
    for pair in pairs:
        by_reply[pair.reply] += pair.weight
    return Share(sum(holds), len(pairs), *wilson(min(1.0, rate), effective_size(list(by_reply.values()))))


def length_bias(pairs: Sequence[Pair]) -> LengthBias | None:
    halves = [_leniency([pair for pair in pairs if pair.is_long == is_long]) for is_long in (True, False)]
    if not (halves[0] and halves[1]):
        return None
    mean, half = halves[0][0] - halves[1][0], Z * math.sqrt(halves[0][1] + halves[1][1])
    verdict = "favours long replies" if mean > half else "favours short replies" if mean < -half else "inconclusive"
    return LengthBias(mean, mean - half, mean + half, verdict)


def _leniency(pairs: Sequence[Pair]) -> tuple[float, float] | None:
    """The mean over replies of the judge's yeses less people's, and the variance of that mean."""
    by_reply = defaultdict[str, list[Pair]](list)
    for pair in pairs:
        by_reply[pair.reply].append(pair)
    if len(by_reply) < FEWEST_IN_A_HALF:
        return None
    gaps = [statistics.fmean(pair.judge - pair.people for pair in own) for own in by_reply.values()]
    weights = [own[0].weight for own in by_reply.values()]
    mean, size = statistics.fmean(gaps, weights), effective_size(weights)
    # One imagined error keeps a few flawless replies from looking like certainty.
    return mean, (statistics.fmean([(gap - mean) ** 2 for gap in gaps], weights) + 1 / size) / size
