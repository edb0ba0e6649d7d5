"""Escalation precision and recall, from people's answers on a sample of threads."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from goldcase.monitoring.figures import WEEK
from goldcase.sampling.estimate import Estimate, wilson

DRAWS = 20_000


@dataclass
class Escalation:
    reached_agent: int
    escalated: int
    rate: float | None
    mix: dict[str, float]
    """Each intent's share of the escalated threads, largest first."""
    reviewed: int
    precision: dict[str, float] | None
    recall: dict[str, float] | None
    """Each is an `Estimate` by the names of its fields, as JSON shows it."""


def escalation_of(threads: pl.DataFrame) -> Escalation:
    """`needed_a_person` is null where no one has said."""
    reached = threads.filter("reached_agent")
    escalated = reached.filter("escalated")
    mix = sorted(escalated["intent"].value_counts().iter_rows(), key=lambda row: (-row[1], row[0]))
    verdicts = escalated["needed_a_person"].drop_nulls()
    precision = wilson(int(verdicts.sum()) / len(verdicts), len(verdicts)) if len(verdicts) else None
    found = recall(reached)
    return Escalation(
        len(reached),
        len(escalated),
        len(escalated) / len(reached) if len(reached) else None,
        {intent: count / len(escalated) for intent, count in mix},
        reached["needed_a_person"].count(),
        precision._asdict() if precision else None,
        found[0]._asdict() if found else None,
    )


def recall(reached: pl.DataFrame, seed: int = 0) -> tuple[Estimate, np.ndarray] | None:
    """With draws from its posterior. None unless both kinds of thread were reviewed, and one needed a person.

    The sample takes escalated and kept threads at different rates, so each kind is scaled up to its number. Only the
    threads that no one read are uncertain, which a beta-binomial with Jeffreys' prior describes.
    """
    needed, random = pl.col("needed_a_person"), np.random.default_rng(seed)
    # Answers say nothing of the weeks after the last one that was sampled.
    reached = reached.filter(WEEK.filter(needed.is_not_null()).max() >= WEEK)
    expected, draws = [], []
    for kind in (pl.col("escalated"), ~pl.col("escalated")):
        threads, read, yes = reached.filter(kind).select(all=pl.len(), read=needed.count(), yes=needed.sum()).row(0)
        if threads and not read:
            return None
        expected.append(threads * yes / max(read, 1))
        draws.append(yes + random.binomial(threads - read, random.beta(yes + 0.5, read - yes + 0.5, DRAWS)))
    if not sum(expected):
        return None
    rate, shares = expected[0] / sum(expected), draws[0] / (draws[0] + draws[1])
    low, high = np.quantile(shares, [0.025, 0.975]).tolist()
    return Estimate(rate, min(low, rate), max(high, rate)), shares
