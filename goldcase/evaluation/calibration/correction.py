"""Prediction-powered inference, in its stratified form: the judge sorts the replies, and people sample each sort.

The judge gives the size of each sort over the whole run, and people give its true pass rate. So the judge's errors cost
only precision, and can never bias the result."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from goldcase.sampling.estimate import Estimate, Z, effective_size

FEWEST = 3
"""Of each sort that has so many."""
LEAN = 2
"""How much likelier a borderline reply is to be drawn than a clear one."""


class Sort(NamedTuple):
    share: float
    """Of the run's attempts."""
    replies: int
    is_borderline: bool


def allocate(sorts: Mapping[str, Sort], size: int) -> dict[str, int]:
    """How many replies of each sort people should read."""
    counts = {name: min(FEWEST, sort.replies) for name, sort in sorts.items()}
    pull = {name: sort.share * (LEAN if sort.is_borderline else 1) for name, sort in sorts.items()}
    while sum(counts.values()) < size and (room := [name for name in sorts if counts[name] < sorts[name].replies]):
        counts[max(room, key=lambda name: pull[name] / (counts[name] + 0.5))] += 1
    return counts


def corrected(sure: float, samples: Sequence[tuple[Sort, Sequence[tuple[bool, float]]]]) -> Estimate:
    """`sure` is the share that passes without a question. Each sample has people's verdicts, with their weights.

    The interval is the score interval, which is Wilson's for several samples. The usual normal one has no
    width where people agree with the judge on all of a sort, which in 30 replies is common."""
    rate, open_sorts = sure, []
    for sort, answers in samples:
        weights = [weight for _, weight in answers]
        own = sum(weight for passed, weight in answers if passed) / sum(weights)
        rate += sort.share * own
        if (unread := 1 - len(answers) / sort.replies) > 0:
            open_sorts.append((sort.share, own, effective_size(weights) / unread))
    below = _margin(open_sorts)
    above = _margin([(share, 1 - own, size) for share, own, size in open_sorts])
    return Estimate(min(1.0, rate), max(0.0, rate - below), min(1.0, rate + above))


def _margin(sorts: Sequence[tuple[float, float, float]]) -> float:
    """How far below the estimate the truth could lie, given each sort's share, pass rate and sample size."""
    from scipy.optimize import brentq

    def fall(pressure: float) -> float:
        """The likeliest way to a lower total, for a Lagrange multiplier. Their product is the score statistic."""
        total = 0.0
        for share, rate, size in sorts:
            pull = pressure * share / size
            lowered = 2 * rate / (1 + pull + math.sqrt(max(0.0, (1 + pull) ** 2 - 4 * pull * rate)))
            total += share * (rate - lowered)
        return total

    if not any(rate for _, rate, _ in sorts):
        return 0.0
    return fall(brentq(lambda pressure: pressure * fall(pressure) - Z**2, 0, 1e15, maxiter=500))
