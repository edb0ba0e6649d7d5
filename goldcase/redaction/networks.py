"""The small networks that `training/fit.py` fits on invented mail, and their stored weights."""

from functools import cache
from pathlib import Path

import numpy as np

WEIGHTS = Path(__file__).with_name("weights.npz")

Network = list[np.ndarray]
"""One matrix for each layer, whose last row is the bias."""


@cache
def load(name: str, file: Path = WEIGHTS) -> Network:
    with np.load(file) as stored:
        return [stored[key].astype(np.float32) for key in sorted(stored) if key.rpartition(" ")[0] == name]


def scores(network: Network, features: np.ndarray) -> np.ndarray:
    for layer in network[:-1]:
        features = np.maximum(features @ layer[:-1] + layer[-1], 0)
    return np.asarray(features @ network[-1][:-1] + network[-1][-1])


def chances(network: Network, features: np.ndarray) -> np.ndarray:
    """For a network with one output."""
    return np.asarray(1 / (1 + np.exp(-np.clip(scores(network, features)[:, 0], -30, 30))))


def loudness(chances: np.ndarray) -> np.ndarray:
    """On this scale a faint sign from a model is not lost beside a loud one."""
    return np.asarray(np.log10(np.clip(chances, 1e-4, 1)) / 4 + 1)
