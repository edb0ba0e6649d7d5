"""Whether an amount follows from known ones, by the sums that a support agent does."""

from collections.abc import Collection, Sequence
from itertools import combinations

MOST_IN_ANY_SUM = 10
MOST_IN_PAIRS = 60


def cents(amount: float) -> int:
    return round(amount * 100)


def is_multiple(amount: float, known: Collection[float], counts: Collection[int], percents: Collection[float]) -> bool:
    """So many times a known amount, one share of it, or a percentage of it, added or taken off."""
    factors = [*counts, *(1 / count for count in counts)]
    factors += [factor for percent in percents for factor in (percent / 100, 1 - percent / 100, 1 + percent / 100)]
    return any(abs(one * factor - amount) < 0.0101 for one in known for factor in factors)


def is_total(amount: float, known: Sequence[float]) -> bool:
    """A total of several, or such a total less one of them or taken from one."""
    return cents(amount) in _changes([cents(one) for one in known if one])


def takes_two_steps(
    amount: float, known: Sequence[float], counts: Collection[int], percents: Collection[float]
) -> bool:
    """A multiple of a total, or three of one item and the rest of the order."""
    parts, target = [cents(one) for one in known if one], cents(amount)
    totals = _totals(parts)
    with_several = (target - sign * part * count for part in parts for count in counts for sign in (1, -1))
    return is_multiple(amount, [one / 100 for one in _changes(parts)], counts, percents) or not totals.isdisjoint(
        with_several
    )


def _changes(parts: list[int]) -> set[int]:
    totals = _totals(parts)
    return totals | {abs(total - part) for total in totals for part in parts[:MOST_IN_ANY_SUM]}


def _totals(parts: list[int]) -> set[int]:
    if len(parts) > MOST_IN_ANY_SUM:
        return {*parts, *map(sum, combinations(parts[:MOST_IN_PAIRS], 2))}
    totals = {0}
    for part in parts:
        totals |= {total + part for total in totals}
    return totals - {0}
