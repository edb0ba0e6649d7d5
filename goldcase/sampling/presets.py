"""Ready-made designs for sets with a special purpose."""

from collections import Counter
from dataclasses import replace

import polars as pl

from goldcase.sampling import allocation, state, tail
from goldcase.sampling.describe import Described
from goldcase.sampling.lines import supply_of
from goldcase.schemas.manifest import Stratum
from goldcase.schemas.settings import Sampling
from goldcase.table import Table
from goldcase.text.display import counted

SETTINGS: dict[str, dict[str, float]] = {
    "starter": {"size": 96, "volume_share": 0.0, "tail_share": 0.4},
    "threads": {"size": 35},
    "smoke": {"size": 100, "volume_share": 0.8, "floor": 1},
    "adversarial": {"size": 50, "tail_share": 1.0},
}
NEEDS_CONTACTS = "needs earlier contacts"
THREADS = {"": 10, "needs the thread": 5, NEEDS_CONTACTS: 5, "must escalate": 5, "adversarial": 5, "ugly": 5}
STARTER_INTENTS = 12


def narrow(described: Described, sampling: Sampling) -> Described:
    """Keep the tickets that the preset draws from, in the strata that it uses."""
    rows, kinds = described.rows, described.kinds
    if sampling.preset == "starter":
        top = rows.counts("intent").sort("len", "intent", descending=[True, False])["intent"].head(STARTER_INTENTS)
        rows = rows.filter(pl.col("intent").is_in(top.to_list())).with_columns(state=pl.lit(state.NO_STATE))
    elif sampling.preset == "adversarial":
        rows = rows.filter(described.has_kind("injection", "contradicts record", "legal"))
    elif sampling.preset == "threads":
        groups = {
            "adversarial": described.has_kind("injection"),
            "ugly": described.has_kind(*tail.UGLY, "forwarded chain"),
            "must escalate": described.has_kind("legal", "angry", "high value", "escalated"),
            "needs the thread": pl.col("is_later"),
            NEEDS_CONTACTS: pl.col("earlier") > 0,
            "": pl.col("tail") == 0,
        }
        rows = rows.with_columns(
            kind=pl.coalesce(pl.when(holds).then(pl.lit(name)) for name, holds in groups.items())
        ).filter(pl.col("kind").is_not_null())
        kinds = [*kinds, "needs the thread", NEEDS_CONTACTS]
        extra = sum((pl.col("kind") == kind).cast(pl.UInt64) * (1 << kinds.index(kind)) for kind in kinds[-2:])
        rows = rows.with_columns(tail=pl.col("tail") | extra)
    dropped = described.dropped + Counter({f"outside the {sampling.preset} preset": len(described.rows) - len(rows)})
    return replace(described, rows=rows, kinds=kinds, dropped=dropped)


def size_for(described: Described, sampling: Sampling) -> int:
    """A starter set of the usual size has 8 cases an intent, however few intents there are."""
    is_usual = sampling.preset == "starter" and sampling.size == SETTINGS["starter"]["size"]
    return 8 * len(described.rows.counts("intent")) if is_usual else sampling.size


def slots(rows: Table, held: Counter[Stratum], count: int, sampling: Sampling) -> tuple[list[Stratum], list[str]]:
    supply = supply_of(rows)
    if sampling.preset != "threads":
        return allocation.allocate(
            supply, held, count, sampling, favour="escalated" if sampling.preset == "starter" else ""
        ), []
    found, notes = [], []
    for kind, share in THREADS.items():
        own, have = (
            {stratum: number for stratum, number in counts.items() if stratum.kind == kind} for counts in (supply, held)
        )
        wanted = max(0, round(share * (count + held.total()) / sum(THREADS.values())) - sum(have.values()))
        found += allocation.allocate(own, have, wanted, sampling) if own else []
        if sum(own.values()) < wanted:
            notes.append(
                f"The preset wants {counted(wanted, 'ticket')} of the kind `{kind or 'plain'}`, and the sources have "
                f"{sum(own.values())}."
            )
    return found[:count], notes
