"""How many cases each stratum gets: first by cell, then by tail kind, then by period."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from random import Random
from typing import Any, TypeVar

from goldcase.sampling.rounding import fit, round_table, share_out
from goldcase.schemas.manifest import Stratum
from goldcase.schemas.settings import Sampling

K = TypeVar("K", bound=Hashable)
Cell = tuple[str, str]
Counts = Mapping[Stratum, int]


def totals(counts: Counts, key: Callable[[Stratum], K]) -> Counter[K]:
    summed = Counter[K]()
    for stratum, count in sorted(counts.items()):
        summed[key(stratum)] += count
    return summed


def allocate(supply: Counts, held: Counts, count: int, settings: Sampling, favour: str = "") -> list[Stratum]:
    """`count` slots for new cases, in a set that already has `held`. The tail kind in `favour` gets more."""
    random = Random(f"{settings.seed} {sum(held.values())}")
    count = min(count, sum(supply.values()))
    return _within_cells(_by_cell(supply, held, count, settings, random), supply, held, settings, random, favour)


def reallocate(supply: Counts, held: Counts, vacated: Counts, settings: Sampling, salt: str) -> list[Stratum]:
    """Slots that give each cell back what it lost, after the fullest have made room for cells that are new."""
    available, kept, quota = (totals(counts, lambda stratum: stratum.cell) for counts in (supply, held, vacated))
    intents = {intent for intent, _ in kept + quota}
    newcomers = sorted(
        available.keys() - (kept + quota).keys(), key=lambda cell: (cell[0] in intents, -available[cell], cell)
    )
    wishes = [
        cell
        for turn in range(settings.floor)
        for cell in newcomers
        if available[cell] > turn and (not turn or cell[0] not in intents)
    ]
    for cell in wishes[: max(1, quota.total() // 2)]:
        donor = max(
            (+quota).keys() - set(newcomers),
            key=lambda other: (quota[other] > available[other], kept[other] + quota[other], other),
            default=None,
        )
        if donor and (kept[donor] + quota[donor] > 1 or quota[donor] > available[donor]):
            quota[donor] -= 1
            quota[cell] += 1
    possible = quota & available
    slots = _within_cells(possible, supply, held, settings, Random(f"{settings.seed} {salt}"), "", keep_cells=True)
    # A cell without enough new tickets passes its slots on, to its own intent first.
    return slots + [Stratum(*cell, "", "") for cell in sorted((quota - possible).elements())]


def _by_cell(supply: Counts, held: Counts, count: int, settings: Sampling, random: Random) -> Counter[Cell]:
    available, have = totals(supply, lambda stratum: stratum.cell), totals(held, lambda stratum: stratum.cell)
    volume = available + have
    states = Counter(intent for intent, _ in volume)
    weights = {
        cell: settings.volume_share * volume[cell] / volume.total()
        + (1 - settings.volume_share) / len(states) / states[cell[0]]
        for cell in available
    }
    for floor in range(settings.floor, 0, -1):
        lower = {cell: min(available[cell], max(0, floor - have[cell])) for cell in available}
        if sum(lower.values()) <= count:
            ideal = share_out(
                count + have.total(), weights, {cell: min(floor, volume[cell]) for cell in available}, volume
            )
            wanting = {cell: max(1e-9, ideal[cell] - have[cell] - lower[cell]) for cell in available}
            return Counter(round_table(share_out(count, wanting, lower, available), random))
    # More cells than cases: at most one case a cell, shared among the intents first so that none is left out.
    empty = {cell: weight for cell, weight in weights.items() if not have[cell]}
    by_intent: dict[str, dict[Cell, float]] = {}
    for cell, weight in empty.items():
        by_intent.setdefault(cell[0], {})[cell] = weight
    room = {intent: len(cells) for intent, cells in by_intent.items()}
    unseen = room.keys() - {intent for intent, _ in +have}
    if len(unseen) > count:
        by_intent, room = (
            {intent: cells for intent, cells in by_intent.items() if intent in unseen},
            dict.fromkeys(unseen, 1),
        )
    least = dict.fromkeys(unseen, 1) if len(unseen) <= count else {}
    shares = share_out(count, {intent: sum(cells.values()) for intent, cells in by_intent.items()}, least, room)
    chances = {
        cell: chance
        for intent, cells in by_intent.items()
        for cell, chance in share_out(shares[intent], cells, {}, dict.fromkeys(cells, 1)).items()
    }
    return Counter(round_table(chances, random))


def _within_cells(
    quota: Counter[Cell],
    supply: Counts,
    held: Counts,
    settings: Sampling,
    random: Random,
    favour: str,
    *,
    keep_cells: bool = False,
) -> list[Stratum]:
    count, size = quota.total(), quota.total() + sum(held.values())
    if not count:
        return []
    kinds, kinds_held = totals(supply, lambda stratum: stratum.kind), totals(held, lambda stratum: stratum.kind)
    production = 1 - kinds.pop("", 0) / sum(supply.values())
    tail_held = kinds_held.total() - kinds_held[""]
    wanted = math.ceil(max(max(settings.tail_share, production) * size - tail_held, production * count) - 1e-9)
    tail = _make_room_for_tail(
        quota, supply, held, min(count, kinds.total(), wanted), 10**6 if keep_cells else settings.floor
    )
    # The square root favours rare kinds without starving common ones.
    weights = {kind: math.sqrt(number) * (5 if kind == favour else 1) for kind, number in kinds.items()}
    least = {kind: max(0, min(settings.floor, tail // len(kinds)) - kinds_held[kind]) for kind in kinds}
    by_tail = _split(
        quota,
        totals(supply, lambda stratum: (stratum.cell, bool(stratum.kind))),
        {True: tail, False: count - tail},
        random,
        at_least=True,
    )
    by_kind = _split(
        by_tail,
        totals(supply, lambda stratum: ((stratum.cell, bool(stratum.kind)), stratum.kind)),
        share_out(tail, weights, least, kinds) | {"": count - tail},
        random,
    )

    periods, periods_held = totals(supply, lambda stratum: stratum.period), totals(held, lambda stratum: stratum.period)
    ideal = {period: size * (0.6 * number / periods.total() + 0.4 / len(periods)) for period, number in periods.items()}
    wanting = {period: max(0.2 * share, share - periods_held[period]) for period, share in ideal.items()}
    at_least_one = {period: count >= len(periods) and not periods_held[period] for period in periods}
    strata = totals(supply, lambda stratum: (((stratum.cell, bool(stratum.kind)), stratum.kind), stratum.period))
    per_period = share_out(count, wanting, at_least_one, periods)
    by_period = _split(by_kind, strata, per_period, random)
    return [Stratum(intent, state, kind, period) for (((intent, state), _), kind), period in by_period.elements()]


def _split(
    rows: Mapping[K, int],
    capacity: Mapping[tuple[K, Any], int],
    columns: Mapping[Any, float],
    random: Random,
    *,
    at_least: bool = False,
) -> Counter:
    table = fit(capacity, rows, columns)
    rounded = Counter(round_table(table, random))
    if at_least:
        # Fitting only approaches a total that takes every tail ticket there is.
        short = int(columns[True]) - sum(number for (_, is_tail), number in rounded.items() if is_tail)
        for row in sorted(rows, key=lambda row: -rounded[row, False]):
            moved = max(0, min(short, rounded[row, False], capacity.get((row, True), 0) - rounded[row, True]))
            rounded.update({(row, True): moved, (row, False): -moved})
            short -= moved
    return +rounded


def _make_room_for_tail(quota: Counter[Cell], supply: Counts, held: Counts, wanted: int, floor: int) -> int:
    """Move slots, never below a floor, to the cells where the tail lies. Returns how many tail cases then fit."""
    tails = totals({stratum: count for stratum, count in supply.items() if stratum.kind}, lambda stratum: stratum.cell)
    have = totals(held, lambda stratum: stratum.cell)
    for _ in range(wanted - (quota & tails).total()):
        spare = {cell: min(quota[cell] - tails[cell], quota[cell] + have[cell] - floor) for cell in quota}
        donor, taker = max(spare, key=spare.__getitem__), max(tails, key=lambda cell: tails[cell] - quota[cell])
        if spare[donor] <= 0:
            break
        quota[donor] -= 1
        quota[taker] += 1
    return min(wanted, (quota & tails).total())
