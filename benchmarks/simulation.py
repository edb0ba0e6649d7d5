"""Whether the weighted estimate is unbiased and its interval honest, on populations whose pass rate is known.

It drives the real allocation, draw, weights and estimator; only the text is left out.
"""

from collections import Counter
from datetime import date, timedelta

import numpy as np
import polars as pl

from benchmarks.measuring import WORK
from goldcase.sampling import allocation, periods, rotation, weights
from goldcase.sampling.describe import with_draw_columns
from goldcase.sampling.draw import Draw
from goldcase.sampling.estimate import estimate
from goldcase.sampling.lines import supply_of
from goldcase.schemas.manifest import Entry, Funnel, Manifest
from goldcase.schemas.settings import Sampling
from goldcase.table import Table

START, PER_YEAR = date(2025, 1, 1), 6000
KINDS = ["legal", "angry", "several requests", "rare intent"]
QUARTER_ENDS = [date(2026, 3, 31), date(2026, 6, 30), date(2026, 9, 30), date(2026, 12, 31)]


def population(seed):
    """Two years of skewed tickets. Hard ones, later ones, peak ones and frequent customers' pass less often."""
    random, size = np.random.default_rng(seed), 2 * PER_YEAR
    volume = np.linspace(1, 1.5, 730) * np.where((np.arange(730) >= 327) & (np.arange(730) < 334), 3, 1)
    day = random.choice(730, size, p=volume / volume.sum())
    shares = 1 / np.arange(1, 13) ** 1.4
    intent, state = random.choice(12, size, p=shares / shares.sum()), random.choice(3, size, p=[0.7, 0.22, 0.08])
    kind = random.choice(4, size, p=[0.9, 0.01, 0.04, 0.05])
    customer = np.where(random.random(size) < 0.15, random.integers(0, 40, size), random.integers(40, size, size))
    odds = 1.5 + random.normal(0, 0.6, 12)[intent] + random.normal(0, 0.4, (12, 3))[intent, state] - 1.3 * (kind > 0)
    odds += -0.8 * day / 730 - 0.6 * (volume[day] > 2) - 0.7 * (customer < 40) + random.normal(0, 0.4, size)[customer]
    return pl.DataFrame(
        {
            "id": [str(number) for number in range(size)],
            "id_hash": random.integers(0, 2**63, size, dtype=np.uint64),
            "day": [START + timedelta(days=int(number)) for number in day],
            "intent": [f"intent {number}" for number in intent],
            "state": [f"state {number}" for number in state],
            "tail": np.where(kind > 0, 2.0 ** (kind - 1), 0).astype(np.uint64),
            "brief": "",
            "customer": customer.astype(str),
            "passes": random.random(size) < 1 / (1 + np.exp(-odds)),
            "trained_on": random.random(size) < np.where(intent < 2, 0.2, 0.05),
        }
    )


def _fill(manifest, table, slots, customers):
    draw = Draw(table, slots, one_per_customer=True, has_a_case=set(customers).__contains__)
    frame, taken = table.collect(), draw.fill()
    while draw.is_waiting:
        rows = frame.filter(pl.col("id").is_in(draw.shortlist()))
        texts = {
            ticket_id: f"{id_hash:x}".translate(str.maketrans("0123456789", "ghijklmnop"))
            for ticket_id, id_hash in rows.select("id", "id_hash").iter_rows()
        }
        draw.vet(texts, dict.fromkeys(rows.filter("trained_on")["id"], "trained on"))
        taken += draw.fill()
    manifest.population += weights.population(table, draw.examined, list(draw.turned_away))
    manifest.volume |= dict(table.counts("day").iter_rows())
    rows = pl.DataFrame({"id": taken}).join(frame, on="id", maintain_order="left")
    return [
        Entry.model_construct(**row, arrived=row["day"])
        for row in rows.select("id", "day", *weights.WeightClass._fields).iter_rows(named=True)
    ]


def _error(manifest, tickets, passes):
    truth = tickets.filter(pl.col("day").is_between(manifest.starts, manifest.as_of), ~pl.col("trained_on"))[
        "passes"
    ].mean()
    found = estimate(
        [passes[entry.id] for entry in manifest.cases],
        weights.weigh(manifest, manifest.cases),
        [weights.weight_class(entry) for entry in manifest.cases],
    )
    return found.rate - truth, found.low <= truth <= found.high


def one_life(tickets, seed):
    """The estimate's error, and whether its interval held the truth: after the build and after four rotations."""
    sampling, as_of = Sampling(seed=seed), date(2025, 12, 31)
    passes, customer = (dict(tickets.select("id", name).iter_rows()) for name in ("passes", "customer"))

    def described(chosen, until):
        frame = tickets.filter(pl.col("day") <= until)
        frame = frame.with_columns(period=periods.name_of(frame["day"].unique(), chosen)).drop_nulls("period")
        return Table([with_draw_columns(Table([frame.lazy()], WORK), KINDS, sampling).collect().lazy()], WORK)

    chosen = periods.choose(dict(tickets.filter(pl.col("day") <= as_of)["day"].value_counts().iter_rows()), sampling)[0]
    frame = described(chosen, as_of)
    manifest = Manifest.model_construct(
        starts=START, as_of=as_of, periods=chosen, population=[], volume={}, funnel=Funnel()
    )
    manifest.cases = _fill(manifest, frame, allocation.allocate(supply_of(frame), {}, sampling.size, sampling), [])
    built = _error(manifest, tickets, passes)
    for until in QUARTER_ENDS:
        manifest.periods = [*manifest.periods, periods.span(manifest.as_of + periods.DAY, until)]
        recent = described(manifest.periods, until).filter(pl.col("day") > manifest.as_of)
        leaving = rotation.oldest(
            manifest.cases, rotation.quota(manifest, sampling.rotation_share), dict.fromkeys(passes, "")
        )
        staying = [entry for entry in manifest.cases if entry.id not in {gone.id for gone in leaving}]
        held, vacated = (Counter(entry.stratum for entry in entries) for entries in (staying, leaving))
        slots = allocation.reallocate(supply_of(recent), held, vacated, sampling, str(until))
        manifest.cases = staying + _fill(manifest, recent, slots, [customer[entry.id] for entry in staying])
        manifest.as_of = until
        rotation.move_on(manifest, until, leaving)
    return built, _error(manifest, tickets, passes)


def simulate(populations, draws_each, first=0):
    lives = np.array(
        [
            one_life(tickets, seed)
            for number in range(first, first + populations)
            for tickets in [population(number)]
            for seed in range(draws_each)
        ]
    )
    return {
        stage: {
            "draws": len(lives),
            "mean_error_points": round(100 * lives[:, at, 0].mean(), 2),
            "spread_points": round(100 * lives[:, at, 0].std(), 2),
            "coverage": round(lives[:, at, 1].mean(), 3),
        }
        for at, stage in enumerate(("built", "after four rotations"))
    }


def run(_):
    return simulate(50, 20, first=100)
