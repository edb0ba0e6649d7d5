"""Estimating a production rate from weighted cases, with its 95% interval."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from goldcase.sampling.weights import WeightClass

Z = 1.959963984540054


class Estimate(NamedTuple):
    rate: float
    low: float
    high: float


def wilson(rate: float, size: float) -> Estimate:
    centre = (rate + Z**2 / (2 * size)) / (1 + Z**2 / size)
    half = Z * math.sqrt(rate * (1 - rate) / size + Z**2 / (4 * size**2)) / (1 + Z**2 / size)
    return Estimate(rate, max(0.0, centre - half), min(1.0, centre + half))


def effective_size(weights: Sequence[float]) -> float:
    """The size of the plain random sample that would be as precise (Kish)."""
    return sum(weights) ** 2 / sum(weight**2 for weight in weights)


def worst_margin(weights: Sequence[float]) -> float:
    """Half the width of the interval at a rate of one half, where it is widest."""
    return wilson(0.5, effective_size(weights)).high - 0.5


def estimate(outcomes: Sequence[float], weights: Sequence[float], classes: Sequence[WeightClass]) -> Estimate:
    """Wilson's interval at the effective sample size.

    The weights fix the mix of intents, states, periods and tail, so only the variation that those leave unexplained
    counts. It is taken from leave-one-out residuals, which stay honest where a stratum has few cases.
    """
    values, shares = np.array(outcomes, float), np.array(weights) / sum(weights)
    rate = min(1.0, float(shares @ values))
    size = effective_size(weights)
    if 1e-9 < rate < 1 - 1e-9 and len(values) >= 30:
        traits = [
            [(name, value) for name, value in group._replace(kind=str(bool(group.kind)))._asdict().items()]
            for group in classes
        ]
        columns = {
            trait: number for number, trait in enumerate(dict.fromkeys(trait for own in traits for trait in own))
        }
        design = np.zeros((len(values), len(columns)))
        for row, own in enumerate(traits):
            design[row, [columns[trait] for trait in own]] = 1
        solved = np.linalg.solve(design.T @ design + 2 * np.eye(len(columns)), design.T)
        leverage = np.einsum("ij,ji->i", design, solved)
        residuals = (values - rate - design @ (solved @ (values - rate))) / (1 - leverage)
        variance = float(((shares * residuals) ** 2).sum())
        size = min(2 * size, rate * (1 - rate) / max(variance, 1e-12))
    return wilson(rate, size)
