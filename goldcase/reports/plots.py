"""Earlier scores as points on small plots, with places as shares of each plot's width and height."""

import math
from dataclasses import dataclass

from goldcase.evaluation.score_log import Kept
from goldcase.schemas.run import DIMENSIONS

MOST_RUNS = 60


@dataclass
class Point:
    kept: Kept
    rate: float
    x: float
    y: float
    span: tuple[float, float] | None
    """The places of its interval's ends."""


@dataclass
class Plot:
    title: str
    floor: float
    """The rate at its bottom edge. The top is 100%."""
    series: dict[str, list[Point]]


def of_scores(scores: list[Kept]) -> list[Plot]:
    """Runs stand evenly, in the order in which they were scored. The first plot has the two overall series."""
    scores = scores[-MOST_RUNS:]
    overall = {
        "set": [(one, [one.pass_rate]) for one in scores],
        "production": [(one, list(one.production.values())) for one in scores if one.production],
    }
    plots = [_plot("Pass rate", overall, scores)]
    for name in DIMENSIONS:
        if own := [(one, [one.dimensions[name]]) for one in scores if name in one.dimensions]:
            plots.append(_plot(name, {"set": own}, scores))
    return plots


def _plot(title: str, series: dict[str, list[tuple[Kept, list[float]]]], scores: list[Kept]) -> Plot:
    floor = min(0.9, math.floor(10 * min(rate for own in series.values() for _, rates in own for rate in rates)) / 10)

    def point(kept: Kept, rates: list[float]) -> Point:
        y, *ends = ((1 - rate) / (1 - floor) for rate in rates)
        return Point(kept, rates[0], (scores.index(kept) + 0.5) / len(scores), y, (ends[0], ends[1]) if ends else None)

    return Plot(title, floor, {name: [point(*one) for one in own] for name, own in series.items()})
