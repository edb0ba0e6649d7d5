"""Placing every ticket in a stratum, or counting it under the reason why it cannot be drawn."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl

from goldcase import progress
from goldcase.errors import BadInput
from goldcase.sampling import intents, periods, state, tail
from goldcase.sampling.discovery import Groups
from goldcase.schemas.manifest import Dimension, Period, Stratification
from goldcase.schemas.settings import Sampling, Settings
from goldcase.sources import skips
from goldcase.sources.pulled import Pulled

RARE_SHARE = 0.005
_TEXT = ("fixtures", "subject", "sender", "first_text", "later_text", "first_words", "later_words")


@dataclass
class Described:
    frame: pl.DataFrame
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


def draw_order(id_hashes: pl.Series, seed: int, salt: int = 0) -> pl.Series:
    """Tickets with a lower number are drawn first. The seed is mixed in by the SplitMix64 finaliser."""
    mixed = id_hashes.to_numpy() + np.uint64((seed * 2 + salt + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return pl.Series(mixed ^ (mixed >> np.uint64(31)))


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
    from goldcase.schemas.frames import DescribedTickets

    dropped = Counter(pulled.dropped)
    frame = state.with_history(pulled, settings.state).with_columns(day=pl.col("created_at").dt.date())
    _refuse_if_empty(frame, dropped)
    as_of = as_of or newest_day(frame["day"])
    first = earlier.starts if earlier else as_of - timedelta(days=sampling.lookback_days - 1)
    as_of = max(as_of, earlier.as_of) if earlier else as_of
    outside = (
        pl.when(pl.col("day") > as_of)
        .then(pl.lit(f"after {as_of}"))
        .when(pl.col("day") < first)
        .then(pl.lit(f"before {first}"))
    )
    frame = _without(frame.with_columns(reason=outside), dropped)
    frame = state.with_side_tables(frame, pulled, settings.state, base)
    frame = _with_cuts(frame, sampling)
    signals = tail.signals(sampling)
    frame = _without(_with_signals(frame, pulled, signals), dropped)
    assigned = intents.assign(frame, pulled, settings.intents, groups)

    dimensions = earlier.dimensions if earlier else state.choose_dimensions(assigned.frame, settings.state)
    frame = assigned.frame.with_columns(state_values="state", state=state.cells(assigned.frame, dimensions))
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
        chosen, remarks = periods.choose(dict(frame["day"].value_counts().iter_rows()), sampling)
        chosen[-1] = periods.span(chosen[-1].start, as_of)
        notes += remarks
    kinds = [*signals, tail.RARE_INTENT]
    notes += [
        f"The tail rule `{name}` matches no ticket. Check its words, tags and state fields."
        for name in sampling.tail_rules
        if not (frame["tail"] & (1 << kinds.index(name))).cast(pl.Boolean).any()
    ]
    frame = with_draw_columns(frame.with_columns(period=periods.name_of(frame["day"], chosen)), kinds, sampling)
    return Described(DescribedTickets.checked(frame), kinds, chosen, dimensions, as_of, dropped, assigned.groups, notes)


def with_draw_columns(frame: pl.DataFrame, kinds: list[str], sampling: Sampling) -> pl.DataFrame:
    """Add each ticket's tail kind, its place in the draw, and whether its customer writes often."""
    share = pl.len().over("intent") / pl.len()
    # With hundreds of intents most are small, and rare must still mean rare.
    rare = (share < RARE_SHARE) & (share < 0.2 / pl.col("intent").n_unique())
    frame = frame.with_columns(tail=pl.col("tail") | rare.cast(pl.UInt64) * (1 << len(kinds) - 1))
    has = {kind: pl.col("tail") & (1 << number) != 0 for number, kind in enumerate(kinds)}
    counts = frame.select(flag.sum().alias(kind) for kind, flag in has.items()).row(0, named=True)
    rarest = pl.coalesce(pl.when(has[kind]).then(pl.lit(kind)) for kind in sorted(kinds, key=counts.__getitem__))
    # One case per customer holds these customers' tickets back, which the weights must make up for.
    written = frame["customer"].drop_nulls().value_counts()
    frequent = written.filter(pl.col("count") >= max(3, 0.25 * len(frame) / sampling.size))["customer"]
    often = pl.col("customer").is_in(frequent.implode()).fill_null(False)
    return frame.with_columns(
        kind=rarest.fill_null(""), draw_order=draw_order(frame["id_hash"], sampling.seed), frequent_customer=often
    )


def newest_day(days: pl.Series) -> date:
    """The newest ticket's date, passing over a stray few whose clocks were years out."""
    ordered = days.top_k(max(1, len(days) // 500) + 1).sort(descending=True).to_list()
    return next(day for day in ordered if (day - ordered[-1]).days <= 366)


def _without(frame: pl.DataFrame, dropped: Counter[str]) -> pl.DataFrame:
    dropped.update(dict(frame["reason"].drop_nulls().value_counts().iter_rows()))
    kept = frame.filter(pl.col("reason").is_null()).drop("reason")
    _refuse_if_empty(kept, dropped)
    return kept


def _refuse_if_empty(frame: pl.DataFrame, dropped: Counter[str]) -> None:
    if frame.is_empty():
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in dropped.most_common() if count)
        advice = skips.likely_cause(dropped, dropped.total()) or "Check the sources in goldcase.yaml."
        raise BadInput(f"No ticket is eligible ({reasons}). {advice}")


def _with_cuts(frame: pl.DataFrame, sampling: Sampling) -> pl.DataFrame:
    """Cut enough threads at a later message to make up the set share, but no more than half of those that allow it."""
    possible = float((frame["later_cut"] > 0).sum()) / len(frame)
    chance = min(max(0.5, sampling.later_cut_share), sampling.later_cut_share / max(possible, 1e-9))
    is_later = (pl.col("later_cut") > 0) & (draw_order(frame["id_hash"], sampling.seed, salt=1) / 2**64 < chance)
    return frame.with_columns(is_later=is_later).with_columns(
        cut=pl.when("is_later").then("later_cut").otherwise("first_cut")
    )


def _with_signals(frame: pl.DataFrame, pulled: Pulled, signals: dict[str, pl.Expr]) -> pl.DataFrame:
    if len(signals) > 62:
        raise BadInput("`sampling.tail_rules` has more than 50 rules. Join some of them.")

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
        return tail.prepared(cut).select(*frame.columns, tail=bits.cast(pl.UInt64), reason=tail.junk(), brief=brief)

    batches = pulled.with_text(frame, *_TEXT, then=marked)
    return pl.concat(progress.track(batches, "Describing tickets", frame["part"].n_unique()))
