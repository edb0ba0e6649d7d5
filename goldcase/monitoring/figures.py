"""The figures for a group of threads, for the agent beside people."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import polars as pl

from goldcase.sampling.estimate import wilson

HELD = ~pl.col("reopened") & ~pl.col("corrected")
WEEK = pl.col("day").dt.truncate("1w")


@dataclass
class Figures:
    """Of the threads that one side answered first. A share or a median of no threads is None."""

    threads: int = 0
    resolved_without_reopen: float | None = None
    correction_rate: float | None = None
    judged: int = 0
    """The threads that `resolved_without_reopen` is a share of."""
    provisional: bool = False
    """No thread has had its seven days yet, so all were judged as they stand."""
    reopened: int = 0
    reopened_in_new_ticket: int = 0
    corrected: int = 0
    repeat_question_rate: float | None = None
    bounce_rate: float | None = None
    turns_to_resolution: float | None = None
    first_response_minutes: float | None = None
    resolved_interval: tuple[float, float] | None = None
    correction_interval: tuple[float, float] | None = None


@dataclass
class Slice:
    """One intent, one week, or one intent in one week."""

    intent: str | None
    week: date | None
    agent: Figures
    people: Figures
    unanswered: int
    reached_agent: int
    escalated: int


def judged() -> pl.Expr:
    """Young threads are left out even if they are already reopened, or bad news would be counted before good."""
    return pl.col("old_enough") | ~pl.col("old_enough").any()


def overall(threads: pl.DataFrame) -> Slice:
    return next(iter(by(threads.with_columns(all=0), "all")), Slice(None, None, Figures(), Figures(), 0, 0, 0))


def by(threads: pl.DataFrame, *keys: str) -> list[Slice]:
    threads = threads.with_columns(week=WEEK)
    sides = {
        (*(row.pop(key) for key in keys), row.pop("side")): _figures(row)
        for row in threads.drop_nulls("side").group_by(*keys, "side").agg(**_measures()).iter_rows(named=True)
    }
    totals = threads.group_by(keys).agg(pl.col("side").null_count(), pl.sum("reached_agent", "escalated"))
    slices = []
    for *group, unanswered, reached, escalated in sorted(totals.iter_rows()):
        named = dict(zip(keys, group, strict=True))
        agent, people = (sides.get((*group, side), Figures()) for side in ("agent", "people"))
        slices.append(Slice(named.get("intent"), named.get("week"), agent, people, unanswered, reached, escalated))
    return slices


def _measures() -> dict[str, pl.Expr]:
    return {
        "threads": pl.len(),
        "resolved_without_reopen": HELD.filter(judged()).mean(),
        "correction_rate": pl.mean("corrected"),
        "judged": judged().sum(),
        "provisional": ~pl.col("old_enough").any(),
        "reopened": pl.sum("reopened"),
        "reopened_in_new_ticket": pl.sum("in_new_ticket"),
        "corrected": pl.sum("corrected"),
        "repeat_question_rate": pl.mean("repeated"),
        "bounce_rate": pl.mean("bounced"),
        "turns_to_resolution": pl.median("turns"),
        "first_response_minutes": pl.median("first_response") / 60,
    }


def _figures(row: dict[str, Any]) -> Figures:
    return Figures(
        **row,
        resolved_interval=wilson(row["resolved_without_reopen"], row["judged"])[1:],
        correction_interval=wilson(row["correction_rate"], row["threads"])[1:],
    )
