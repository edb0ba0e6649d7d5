"""The results that mean stop. Each compares the agent's last two weeks with the weeks before them."""

from dataclasses import dataclass, field
from datetime import timedelta

import polars as pl

from goldcase.monitoring import escalation, figures

RECENT = timedelta(days=14)
CHANCE = 0.01
"""How rarely luck alone may give a result for it to count. The signals are checked every week, so this is strict."""
MOST_NAMED = 3


@dataclass
class Signal:
    name: str
    message: str
    """It holds numbers, and no intent."""
    intents: list[str] = field(default_factory=list)
    """Where it is worst."""


def stop_signals(threads: pl.DataFrame, max_correction_rate: float) -> list[Signal]:
    # Corrections, bounces and turns only add up with time, so young threads may show a rise, and must not hide one.
    own = threads.filter(pl.col("side") == "agent")
    latest, settled = _split(own), _split(own.filter(figures.judged()))
    found = (
        _corrections(*latest, max_correction_rate) or _corrections(*settled, max_correction_rate),
        _recall(threads.filter("reached_agent")),
        _bounces(*latest),
        _turns(*latest) or _turns(*settled),
    )
    return [signal for signal in found if signal]


def _split(threads: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    is_recent = pl.col("day") > pl.max("day") - RECENT
    return threads.filter(~is_recent), threads.filter(is_recent)


def _corrections(earlier: pl.DataFrame, recent: pl.DataFrame, most: float) -> Signal | None:
    """One bad intent is enough, since a single category can be handed back to people."""
    from scipy.stats import binom

    def is_too_high(among: pl.Expr, tests: int) -> bool:
        now = recent.filter(among)
        is_above = binom.sf(now["corrected"].sum() - 1, len(now), most) < CHANCE / tests
        return bool(is_above) and not _has_fallen(earlier.filter(among), now)

    if not recent["corrected"].any():
        return None
    intents = recent.group_by("intent").agg(pl.mean("corrected")).sort(-pl.col("corrected"), "intent")["intent"]
    worst = [intent for intent in intents if is_too_high(pl.col("intent") == intent, len(intents))]
    if not is_too_high(pl.lit(True), 1):
        if not worst:
            return None
        earlier, recent = (part.filter(pl.col("intent").is_in(worst)) for part in (earlier, recent))
        whose = "the agent's threads in some intents"
    else:
        whose = "the agent's threads"
    trend = f", after {_share(earlier['corrected'])} before" if len(earlier) else ""
    message = f"People corrected {_share(recent['corrected'])} of {whose} lately{trend}. The limit is {most:.1%}."
    return Signal("corrections", message, worst[:MOST_NAMED])


def _has_fallen(earlier: pl.DataFrame, recent: pl.DataFrame) -> bool:
    """Among the threads that have had their seven days, and with the younger ones too."""
    return all(_is_higher(earlier["corrected"], now["corrected"]) for now in (recent.filter("old_enough"), recent))


def _recall(reached: pl.DataFrame) -> Signal | None:
    """Reviews are few, so this compares the later half of them with the earlier half."""
    days = reached.drop_nulls("needed_a_person")["day"].sort()
    if days.is_empty():
        return None
    is_later = pl.col("day") >= days[len(days) // 2]
    before, now = escalation.recall(reached.filter(~is_later), 1), escalation.recall(reached.filter(is_later), 2)
    if not before or not now or (now[1] >= before[1]).mean() >= CHANCE:
        return None
    return Signal("escalation recall", f"Escalation recall fell from {before[0].rate:.0%} to {now[0].rate:.0%}.")


def _bounces(earlier: pl.DataFrame, recent: pl.DataFrame) -> Signal | None:
    if not _is_higher(recent["bounced"], earlier["bounced"]):
        return None
    rates = f"from {_share(earlier['bounced'])} to {_share(recent['bounced'])}"
    return Signal("bounces", f"Bounces rose {rates} of the agent's threads.")


def _turns(earlier: pl.DataFrame, recent: pl.DataFrame) -> Signal | None:
    from scipy.stats import mannwhitneyu

    before, now = earlier["turns"].to_numpy(), recent["turns"].to_numpy()
    if not len(before) or now.mean() <= before.mean():
        return None
    if mannwhitneyu(now, before, alternative="greater").pvalue >= CHANCE:
        return None
    return Signal(
        "turns", f"The agent's threads take {now.mean():.1f} messages on average, up from {before.mean():.1f}."
    )


def _is_higher(one: pl.Series, other: pl.Series) -> bool:
    from scipy.stats import fisher_exact

    table = [[flags.sum(), len(flags) - flags.sum()] for flags in (one, other)]
    return bool(fisher_exact(table, alternative="greater").pvalue < CHANCE)


def _share(flags: pl.Series) -> str:
    return f"{flags.sum() / len(flags):.1%} ({flags.sum():,} of {len(flags):,})"
