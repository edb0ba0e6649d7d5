"""Design weights, by which a set that favours hard tickets still stands for production."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from goldcase.schemas.manifest import Entry, Manifest, period_on

if TYPE_CHECKING:
    from goldcase.table import Table

PopulationRow = tuple[str, str, str, str, bool, int, float]
PRIOR = 10


class WeightClass(NamedTuple):
    """What the weights balance: a stratum, split by whether the customer writes often."""

    intent: str
    state: str
    kind: str
    period: str
    frequent_customer: bool


def weight_class(entry: Entry) -> WeightClass:
    return WeightClass(*entry.stratum, entry.frequent_customer)


def population(rows: "Table", examined: Sequence[str], excluded: Sequence[str]) -> list[PopulationRow]:
    """Tickets per stratum, and how many are eligible, going by the candidates that were examined."""
    import polars as pl

    counts = rows.counts(*WeightClass._fields, seen=pl.col("id").is_in(examined), out=pl.col("id").is_in(excluded))
    table = counts.group_by(WeightClass._fields).agg(
        (pl.col("seen", "out") * pl.col("len")).sum(), tickets=pl.sum("len")
    )
    overall = pl.sum("out") / pl.sum("seen").clip(1)
    # An intent's own rate counts for more, the more of it was examined.
    rate = (pl.sum("out").over("intent") + PRIOR * overall) / (pl.sum("seen").over("intent") + PRIOR)
    eligible = pl.col("seen") - pl.col("out") + (pl.col("tickets") - pl.col("seen")) * (1 - rate)
    return sorted(table.select(*WeightClass._fields, "tickets", eligible.round(2)).iter_rows())


def eligible_tickets(manifest: Manifest) -> Counter[WeightClass]:
    """The population from the day on which the set now starts."""
    whole, left = Counter[str | None](), Counter[str | None]()
    for day, tickets in manifest.volume.items():
        period = period_on(day, manifest.periods)
        whole[period] += tickets
        left[period] += tickets * (day >= manifest.starts)
    sizes: dict[WeightClass, float] = defaultdict(float)
    for intent, state, kind, period, frequent, _, eligible in manifest.population:
        sizes[WeightClass(intent, state, kind, period, frequent)] += eligible * left[period] / max(1, whole[period])
    return +Counter(sizes)


def weigh(manifest: Manifest, entries: Sequence[Entry]) -> list[float]:
    """A weight for each entry, were they the whole sample."""
    drawn = [entry for entry in entries if not entry.pinned]
    order = [period.name for period in sorted(manifest.periods, key=lambda period: period.start)]
    weights = calibrate([weight_class(entry) for entry in drawn], eligible_tickets(manifest), order)
    by_id = {entry.id: round(float(weight), 4) for entry, weight in zip(drawn, weights, strict=True)}
    return [by_id.get(entry.id, 0.0) for entry in entries]


def uncovered_share(manifest: Manifest, weights: Sequence[float]) -> float:
    """The share of tickets that the weights do not stand for: those of intents without a case, and those excluded."""
    tickets = sum(count for day, count in manifest.volume.items() if day >= manifest.starts)
    return round(max(0.0, 1 - sum(weights) / max(1, tickets)), 4)


def calibrate(cases: Sequence[WeightClass], tickets: Counter[WeightClass], periods: Sequence[str]) -> np.ndarray:
    """A stratum's tickets over its cases. Empty strata merge into their cell, then their intent, and raking then
    restores the totals by period, tail kind and state that merging blurred (Deming and Stephan, 1940)."""
    intents = {case.intent for case in cases}
    covered = {one: size for one, size in tickets.items() if one.intent in intents}
    if not covered:
        return np.ones(len(cases))
    weights = np.zeros(len(cases))
    levels: list[Callable[[WeightClass], Hashable]] = [
        lambda one: (one.intent, one.state, bool(one.kind)),
        lambda one: (one.intent, one.state),
        lambda one: (one.intent, bool(one.kind)),
        lambda one: one.intent,
    ]
    exact = {one[:4] for one in covered} <= {case[:4] for case in cases}
    members: dict[Hashable, list[int]] = defaultdict(list)
    levels = [lambda one: one[:4]] if exact else levels
    for position, case in enumerate(cases):
        for number, level in enumerate(levels):
            members[number, level(case)].append(position)
    for one, size in covered.items():
        group = next(members[key] for number, level in enumerate(levels) if (key := (number, level(one))) in members)
        weights[group] += size / len(group)
    # A case whose stratum the population no longer lists, after a corrected intent say, stands for itself.
    weights[weights == 0] = 1

    def nearest_period(one: WeightClass, sampled: Counter[Hashable]) -> Hashable:
        position = periods.index(one.period) if one.period in periods else 0
        return min(
            sampled, key=lambda name: abs(periods.index(str(name)) - position) if name in periods else len(periods)
        )

    def commonest_tail(one: WeightClass, sampled: Counter[Hashable]) -> Hashable:
        return max(sampled, key=lambda kind: (bool(kind) == bool(one.kind), sampled[kind]))

    margins = [
        _margin(cases, covered, "frequent_customer", None),
        _margin(cases, covered, "period", nearest_period),
        _margin(cases, covered, "kind", commonest_tail),
        _margin(cases, covered, "state", None),
        _margin(cases, covered, "intent", None),
    ]
    start = weights.copy()
    for _ in range(40):
        # Bounded, so that margins which contradict each other cannot starve a case or let one decide everything.
        weights = np.clip(weights, start / 5, start * 5)
        for category, target in margins:
            weights *= (target / np.bincount(category, weights))[category]
    return weights


def _margin(
    cases: Sequence[WeightClass],
    tickets: dict[WeightClass, int],
    name: str,
    stand_in: Callable[[WeightClass, Counter[Hashable]], Hashable] | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Each case's category on one margin, and each category's tickets, with those of unsampled categories handed on."""
    sampled = Counter[Hashable](getattr(case, name) for case in cases)
    target = dict.fromkeys(sampled, 0.0)
    for one, size in tickets.items():
        value = getattr(one, name)
        target[value if value in sampled else stand_in(one, sampled) if stand_in else sampled.most_common(1)[0][0]] += (
            size
        )
    index = {value: number for number, value in enumerate(sampled)}
    return np.array([index[getattr(case, name)] for case in cases]), np.array(
        [size or sampled[value] for value, size in target.items()]
    )
