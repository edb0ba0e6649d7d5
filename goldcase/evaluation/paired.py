"""Whether two runs of the same cases differ by more than chance."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass
class Difference:
    baseline: float
    candidate: float
    mean: float
    low: float
    high: float
    verdict: str


def paired_difference(before: Sequence[float], after: Sequence[float]) -> Difference | None:
    """The mean change per case, with Student's 95% interval."""
    from scipy.special import stdtrit

    if len(before) < 2:
        return None
    changes = [new - old for old, new in zip(before, after, strict=True)]
    mean = statistics.fmean(changes)
    half = float(stdtrit(len(changes) - 1, 0.975)) * statistics.stdev(changes) / math.sqrt(len(changes))
    verdict = "improved" if mean - half > 0 else "regressed" if mean + half < 0 else "inconclusive"
    return Difference(
        statistics.fmean(before), statistics.fmean(after), mean, max(-1, mean - half), min(1, mean + half), verdict
    )
