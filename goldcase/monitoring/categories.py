"""The intent of each thread, under a name that may be shown, and how far production has moved from the set."""

from collections import Counter
from dataclasses import dataclass

import polars as pl

from goldcase.monitoring.window import Window
from goldcase.sampling import intents, periods
from goldcase.sampling.describe import Described
from goldcase.sampling.state import usually_spelt
from goldcase.schemas.manifest import Manifest, Stratification
from goldcase.schemas.settings import Intents

NO_INTENT, OTHER = "none", "other"
SHARED_BY = 5
"""What fewer customers have may be one person's, and is no trend."""
DRIFTED = 0.05


@dataclass
class Gap:
    intent: str
    state: str | None
    threads: int
    share: float


@dataclass
class Drift:
    set: str
    version: str
    drifted: bool
    uncovered_share: float
    """Of the threads, those in a cell that has no case."""
    uncovered_at_draw: float
    new_intents: list[Gap]
    empty_cells: list[Gap]
    """Of the intents that the set has."""


def from_export(threads: pl.DataFrame, settings: Intents) -> pl.DataFrame:
    """Without a set there may be no models to clean a name, so it is shown only if several customers share it."""
    threads = threads.with_columns(pl.col("intent").cast(pl.String))
    spelt = usually_spelt(pl.col("intent"), threads["intent"].value_counts(), intents.MOST_INTENTS)
    intent = spelt.fill_null(NO_INTENT)
    threads = threads.with_columns(intent=intents.renamed(intent, settings))
    is_shared = (pl.col("writer").n_unique().over("intent") >= SHARED_BY) | (pl.col("intent") == NO_INTENT)
    return threads.with_columns(intent=pl.when(is_shared).then("intent").otherwise(pl.lit(OTHER)))


def reach(manifest: Manifest, window: Window) -> Stratification:
    """The set's own cells, over one period that holds the window. Its days are in UTC, hence one more at each end."""
    first, last = min(window.since - periods.DAY, manifest.starts), window.as_of + periods.DAY
    return Stratification(first, last, [periods.span(first, last)], manifest.dimensions)


def from_described(threads: pl.DataFrame, described: Described) -> pl.DataFrame:
    """With the intent and the `state` that a build would give."""
    cells = described.rows.select("id_hash", "intent", "state").collect()
    return threads.drop("intent").join(cells, on="id_hash", how="left").with_columns(pl.col("intent").fill_null(OTHER))


def drift_of(threads: pl.DataFrame, manifest: Manifest) -> Drift:
    held = {(entry.intent, entry.state) for entry in manifest.cases}
    known = {intent for intent, _ in held}
    gaps = Counter[tuple[str, str | None]]()
    for intent, state, count in threads.drop_nulls("state").group_by("intent", "state").len().iter_rows():
        if (intent, state) not in held:
            gaps[intent, state if intent in known else None] += count
    listed = [
        Gap(intent, state, count, count / len(threads))
        for (intent, state), count in sorted(gaps.items(), key=lambda gap: (-gap[1], str(gap[0])))
        if count >= SHARED_BY
    ]
    at_draw = Counter[bool]()
    for intent, state, *_, tickets, _ in manifest.population:
        at_draw[(intent, state) in held] += tickets
    drawn_from = {row[0] for row in manifest.population}
    new = [gap for gap in listed if gap.state is None]
    now, before = gaps.total() / max(len(threads), 1), at_draw[False] / max(at_draw.total(), 1)
    drifted = any(gap.intent not in drawn_from for gap in new) or (bool(listed) and now - before >= DRIFTED)
    return Drift(manifest.set, manifest.version, drifted, now, before, new, [gap for gap in listed if gap.state])
