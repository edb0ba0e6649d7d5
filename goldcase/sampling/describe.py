"""Placing every ticket in a stratum, or counting it under the reason why it cannot be drawn."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from goldcase.errors import BadInput
from goldcase.sampling import intents, periods, state, tail
from goldcase.sampling.discovery import Groups
from goldcase.schemas.manifest import Dimension, Period, Stratification
from goldcase.schemas.settings import Sampling, Settings
from goldcase.sources import skips
from goldcase.sources.parts import Parts
from goldcase.sources.pulled import Pulled
from goldcase.table import PLACE, Table

RARE_SHARE = 0.005
DAY = pl.col("created_at").dt.date()
_TEXT = ("fixtures", "subject", "sender", "first_text", "later_text", "first_words", "later_words")


@dataclass
class Described:
    rows: Table
    """The eligible tickets. `state` names the cell; `state_values` is the state itself, as JSON; `brief` holds
    the words of a request that has only a few letters."""
    kinds: list[str]
    """The tail kinds, in the order of the bits in `tail`."""
    periods: list[Period]
    dimensions: list[Dimension]
    as_of: date
    dropped: Counter[str]
    groups: Groups = field(default_factory=Groups)
    notes: list[str] = field(default_factory=list)

    def tail_names(self, bits: int) -> list[str]:
        return [kind for number, kind in enumerate(self.kinds) if bits >> number & 1]

    def has_kind(self, *kinds: str) -> pl.Expr:
        return pl.col("tail") & sum(1 << self.kinds.index(kind) for kind in kinds) != 0


def draw_order(seed: int, salt: int = 0) -> pl.Expr:
    """Tickets with a lower number are drawn first. The seed is mixed in by the SplitMix64 finaliser."""

    def mix(id_hashes: pl.Series) -> pl.Series:
        mixed = id_hashes.to_numpy() + np.uint64((seed * 2 + salt + 1) * 0x9E3779B97F4A7C15 % 2**64)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
        return pl.Series(mixed ^ (mixed >> np.uint64(31)))

    return pl.col("id_hash").map_batches(mix, pl.UInt64, is_elementwise=True)


def describe(
    pulled: Pulled,
    settings: Settings,
    sampling: Sampling,
    base: Path,
    groups: Groups,
    as_of: date | None = None,
    earlier: Stratification | None = None,
) -> Described:
    """With an `earlier` version, its periods and state dimensions are kept, and newer tickets get a new period."""
    dropped = Counter(pulled.dropped)
    days = pulled.rows.counts(day=DAY)
    _refuse_if_empty(days, dropped)
    as_of = as_of or newest_day(days)
    first = earlier.starts if earlier else as_of - timedelta(days=sampling.lookback_days - 1)
    as_of = max(as_of, earlier.as_of) if earlier else as_of
    outside = (
        pl.when(pl.col("day") > as_of)
        .then(pl.lit(f"after {as_of}"))
        .when(pl.col("day") < first)
        .then(pl.lit(f"before {first}"))
    )
    _count_out(days.with_columns(reason=outside), dropped)
    rows = state.with_history(pulled, settings.state, must_count=sampling.preset == "threads")
    rows = rows.with_columns(day=DAY).filter(outside.is_null())
    rows = _with_cuts(state.with_side_tables(rows, pulled.parts, settings.state, base), sampling)
    signals = tail.signals(sampling)
    if len(signals) > 62:
        raise BadInput("`sampling.tail_rules` has more than 50 rules. Join some of them.")
    rows = rows.map(partial(_with_signals, pulled.parts, signals, sampling), "Describing tickets")
    _count_out(rows.counts("reason"), dropped)
    rows = rows.filter(pl.col("reason").is_null()).select(pl.exclude("reason"))
    assigned = intents.assign(rows, pulled.parts, settings.intents, groups)

    dimensions = earlier.dimensions if earlier else state.choose_dimensions(rows, settings.state)
    volume = dict(rows.counts("day").iter_rows())
    # An export may well reach back further than the draw looks.
    misread = Counter(
        {reason: count for reason, count in dropped.items() if not reason.startswith(("before ", "after "))}
    )
    notes = [*filter(None, [skips.likely_cause(misread, pulled.read)]), *assigned.notes]
    if earlier:
        start = earlier.as_of + periods.DAY
        added = [*periods.named(sampling, start, as_of), periods.span(start, as_of)] if as_of >= start else []
        chosen = earlier.periods + added
    else:
        chosen, remarks = periods.choose(volume, sampling)
        chosen[-1] = periods.span(chosen[-1].start, as_of)
        notes += remarks
    kinds = [*signals, tail.RARE_INTENT]
    notes += [
        f"The tail rule `{name}` matches no ticket. Check its words, tags and state fields."
        for name in sampling.tail_rules
        if not len(rows.filter(pl.col("tail") & (1 << kinds.index(name)) != 0))
    ]
    placed = with_draw_columns(assigned.rows.with_columns(period=periods.name_of(volume, chosen)), kinds, sampling)
    placed = placed.map(partial(_with_cells, state.labels(rows, dimensions)), "Sorting tickets into cells")
    return Described(placed, kinds, chosen, dimensions, as_of, dropped, assigned.groups, notes)


def with_draw_columns(rows: Table, kinds: list[str], sampling: Sampling) -> Table:
    """Add each ticket's tail kind, its place in the draw, and whether its customer writes often."""
    counts = rows.counts("intent", "tail")
    share = pl.sum("len").over("intent") / pl.sum("len")
    # With hundreds of intents most are small, and rare must still mean rare.
    rare = counts.filter(share < RARE_SHARE, share < 0.2 / pl.col("intent").n_unique())["intent"].unique()
    bits = pl.col("tail") | pl.col("intent").is_in(rare.to_list()).cast(pl.UInt64) * (1 << len(kinds) - 1)
    has = {kind: pl.col("tail") & (1 << number) != 0 for number, kind in enumerate(kinds)}
    counts = counts.with_columns(tail=bits)
    sizes = {kind: counts.filter(flag)["len"].sum() for kind, flag in has.items()}
    rarest = pl.coalesce(pl.when(has[kind]).then(pl.lit(kind)) for kind in sorted(kinds, key=sizes.__getitem__))
    kind_of = counts.select("tail", rarest.fill_null("")).unique()
    # One case per customer holds these customers' tickets back, which the weights must make up for.
    frequent = _customers_with(rows, max(3, 0.25 * int(counts["len"].sum()) / sampling.size))
    return rows.with_columns(tail=bits).with_columns(
        kind=pl.col("tail").replace_strict(*kind_of.get_columns(), return_dtype=pl.String),
        draw_order=draw_order(sampling.seed),
        frequent_customer=pl.col("customer").is_in(frequent).fill_null(False),
    )


def newest_day(days: pl.DataFrame) -> date:
    """The newest ticket's date, from the counts by day, passing over a stray few whose clocks were years out."""
    newer = pl.col("len").cum_sum() - pl.col("len")
    ordered = days.sort("day", descending=True).filter(newer <= (pl.sum("len") // 500).clip(1))["day"].to_list()
    return next(day for day in ordered if (day - ordered[-1]).days <= 366)


def _customers_with(rows: Table, tickets: float) -> list[str]:
    customers = rows.select("customer").filter(pl.col("customer").is_not_null())
    counted = (some.group_by("customer").len() for some in customers.groups("customer"))
    return [customer for counts in counted for customer in counts.filter(pl.col("len") >= tickets)["customer"]]


def _count_out(counts: pl.DataFrame, dropped: Counter[str]) -> None:
    for reason, count in counts.select("reason", "len").drop_nulls().iter_rows():
        dropped[reason] += count
    _refuse_if_empty(counts.filter(pl.col("reason").is_null()), dropped)


def _refuse_if_empty(counts: pl.DataFrame, dropped: Counter[str]) -> None:
    if counts.is_empty():
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in dropped.most_common() if count)
        advice = skips.likely_cause(dropped, dropped.total()) or "Check the sources in goldcase.yaml."
        raise BadInput(f"No ticket is eligible ({reasons}). {advice}")


def _with_cuts(rows: Table, sampling: Sampling) -> Table:
    """Cut enough threads at a later message to make up the set share, but no more than half of those that allow it."""
    allows_it = pl.col("later_cut") > 0
    counts = Counter(dict(rows.counts(allows_it=allows_it).iter_rows()))
    possible = counts[True] / counts.total()
    chance = min(max(0.5, sampling.later_cut_share), sampling.later_cut_share / max(possible, 1e-9))
    return rows.with_columns(is_later=allows_it & (draw_order(sampling.seed, salt=1) / 2**64 < chance)).with_columns(
        cut=pl.when("is_later").then("later_cut").otherwise("first_cut")
    )


def _with_signals(parts: Parts, signals: dict[str, pl.Expr], sampling: Sampling, rows: pl.DataFrame) -> pl.DataFrame:
    from goldcase.schemas.frames import PulledTickets

    def to_the_cut(name: str) -> pl.Expr:
        return (
            pl.when("is_later")
            .then(pl.concat_str(f"first_{name}", f"later_{name}", separator="\n"))
            .otherwise(f"first_{name}")
        )

    bits = pl.sum_horizontal(signal.cast(pl.UInt64) * (1 << number) for number, signal in enumerate(signals.values()))
    # Twelve bytes are held in the column itself, so the rest of the text can be freed.
    brief = pl.when(pl.col("words").str.len_bytes() <= 12).then("lower").otherwise(pl.lit(""))
    turns = pl.when("is_later").then("later_turns").otherwise(1)

    def marked(batch: pl.DataFrame) -> pl.DataFrame:
        cut = batch.with_columns(words=to_the_cut("words"), text=to_the_cut("text"), turns=turns)
        return tail.prepared(cut).select(*PLACE, tail=bits.cast(pl.UInt64), reason=tail.junk(), brief=brief)

    if rows.is_empty():
        return rows.with_columns(tail=pl.lit(0, pl.UInt64), reason=pl.lit(None, pl.String), brief=pl.lit(""))
    rules = [list(signals), sampling.model_dump(exclude={"size", "preset"})]
    return parts.from_text("signals", rules, PulledTickets.checked(rows), _TEXT, marked)


def _with_cells(labels: list[pl.Expr], rows: pl.DataFrame) -> pl.DataFrame:
    from goldcase.schemas.frames import DescribedTickets

    return DescribedTickets.checked(rows.with_columns(state_values="state", state=state.cells(rows, labels)))
