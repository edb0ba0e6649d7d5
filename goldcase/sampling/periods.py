"""The stretches of time that a set is spread over, one of them the busiest week."""

from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from itertools import pairwise

import numpy as np
import polars as pl

from goldcase.schemas.manifest import Period, period_on
from goldcase.schemas.settings import Sampling

DAY, WEEK = timedelta(days=1), timedelta(weeks=1)
FEWEST_WEEKS = 4
PEAK_RATIO, PEAK_DEVIATIONS = 1.2, 3.5


def choose(volume: Mapping[date, int], settings: Sampling) -> tuple[list[Period], list[str]]:
    """Periods for the days in `volume`, and what should be said about them."""
    first, last = min(volume), max(volume)
    special, notes = named(settings, first, last), []
    notes += [
        f"The period `{name}` lies outside the tickets' dates, {first} to {last}."
        for name in settings.named_periods
        if name not in {period.name for period in special}
    ]
    mondays = [day for day in _days(first, last - 6 * DAY) if day.weekday() == 0]
    if len(mondays) < FEWEST_WEEKS:
        notes.append(
            f"The tickets cover only {first} to {last}: too short a history to have a busiest week or to "
            "show change over time."
        )
    else:
        counts = np.array([sum(volume.get(day, 0) for day in _days(monday, monday + 6 * DAY)) for monday in mondays])
        week, is_real = _busiest(counts)
        special.append(
            Period(name=f"busiest week {mondays[week]}", start=mondays[week], end=mondays[week] + 6 * DAY, special=True)
        )
        if not is_real:
            notes.append(
                f"Volume has no real peak among the whole weeks: the busiest, from {mondays[week]}, has "
                f"{counts[week]:,} tickets, which is within the usual variation."
            )
    served = {period_on(day, special) for day in volume}
    notes += [
        f"The period `{period.name}` has no ticket of its own: its days are empty, or belong to a named period."
        for period in special
        if period.name not in served
    ]
    days = (last - first).days + 1
    spans = min(days, max(3 - bool(special), settings.periods - 1))
    edges = [first + DAY * (days * number // spans) for number in range(spans + 1)]
    return [*special, *(span(start, end - DAY) for start, end in pairwise(edges))], notes


def named(settings: Sampling, first: date, last: date) -> list[Period]:
    """The shortest first, so that an outage within a launch keeps its own days."""
    return [
        Period(name=name, start=max(first, period.start), end=min(last, period.end), special=True)
        for name, period in sorted(settings.named_periods.items(), key=lambda item: item[1].end - item[1].start)
        if period.start <= last and period.end >= first
    ]


def span(start: date, end: date) -> Period:
    return Period(name=f"{start} to {end}", start=start, end=end)


def name_of(days: Iterable[date], periods: list[Period]) -> pl.Expr:
    """The period of the column `day`, which holds these days."""
    names = {day: period_on(day, periods) for day in days}
    return pl.col("day").replace_strict(names, default=None, return_dtype=pl.String)


def _days(first: date, last: date) -> list[date]:
    return [first + DAY * number for number in range((last - first).days + 1)]


def _busiest(counts: np.ndarray) -> tuple[int, bool]:
    """The whole week that stands furthest above its neighbours, so that growth alone does not make the last one it."""
    weeks, levels = np.arange(len(counts)), np.log(counts + 1.0)
    lag = len(counts) // 2
    trend = np.median((levels[lag:] - levels[:-lag]) / lag) * weeks
    level = np.array([np.median((levels - trend)[(abs(weeks - week) <= 8) & (weeks != week)]) for week in weeks])
    expected = np.exp(level + trend)
    deviations = (counts - expected) / np.sqrt(expected)
    # Real queues vary more from week to week than chance alone would have them.
    spread = max(1.0, 1.48 * float(np.median(abs(deviations - np.median(deviations)))))
    week = int(deviations.argmax())
    is_real = counts[week] >= PEAK_RATIO * expected[week] and deviations[week] >= PEAK_DEVIATIONS * spread
    return (week, True) if is_real else (int(counts.argmax()), False)
