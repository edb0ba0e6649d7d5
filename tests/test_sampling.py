from collections import Counter
from datetime import date, timedelta
from random import Random

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from benchmarks.simulation import simulate
from goldcase.sampling import periods
from goldcase.sampling.allocation import allocate, reallocate, totals
from goldcase.sampling.draw import Draw
from goldcase.sampling.estimate import wilson
from goldcase.sampling.rounding import round_table
from goldcase.sampling.weights import WeightClass, calibrate
from goldcase.schemas.manifest import Stratum, period_on
from goldcase.schemas.settings import Sampling

strata = st.builds(
    Stratum,
    st.sampled_from("abcdef"),
    st.sampled_from("xyz"),
    st.sampled_from(["", "", "legal", "angry"]),
    st.sampled_from("123"),
)


def by_cell(counts):
    return totals(counts, lambda stratum: stratum.cell)


@given(st.dictionaries(strata, st.integers(1, 200), min_size=1, max_size=60), st.integers(1, 300), st.integers(0, 9))
def test_an_allocation_fits_its_supply_and_honours_the_floor(supply, size, seed):
    slots = Counter(allocate(supply, {}, size, Sampling(seed=seed)))
    assert slots.total() == min(size, sum(supply.values()))
    assert all(count <= supply[stratum] for stratum, count in slots.items())
    cells, got = by_cell(supply), by_cell(slots)
    assert len(+got) == min(size, len(cells))
    assert len({intent for intent, _ in got}) == min(size, len({intent for intent, _ in cells}))
    if size >= 2 * len(cells):
        assert all(got[cell] >= min(2, tickets) for cell, tickets in cells.items())


@pytest.mark.parametrize(("tail_tickets", "least"), [(20, 90), (1000, 150)])
def test_the_tail_gets_its_share_with_the_rarest_favoured(tail_tickets, least):
    supply = {Stratum(intent, "all", "", "1"): 1000 for intent in "abcdef"}
    supply |= {Stratum(intent, "all", "angry", "1"): tail_tickets for intent in "abcdef"} | {
        Stratum("a", "all", "legal", "1"): 10
    }
    kinds = Counter(slot.kind for slot in allocate(supply, {}, 300, Sampling()))
    assert least <= 300 - kinds[""] <= least + 1
    assert kinds["legal"] / 10 > kinds["angry"] / (6 * tail_tickets)


def test_controlled_rounding_keeps_margins_and_has_no_bias():
    table = {("a", "x"): 0.3, ("a", "y"): 0.7, ("b", "x"): 0.45, ("b", "y"): 1.3, ("c", "x"): 0.25}
    draws = [round_table(table, Random(seed)) for seed in range(3000)]
    assert all(
        draw["a", "x"] + draw["a", "y"] == 1 and draw["a", "y"] + draw["b", "y"] == 2 and sum(draw.values()) == 3
        for draw in draws
    )
    assert {edge: sum(draw[edge] for draw in draws) / len(draws) for edge in table} == pytest.approx(table, abs=0.03)


def test_a_rotation_keeps_the_cells_and_takes_in_a_new_intent():
    old = [Stratum(intent, "all", "", "1") for intent in "ab"]
    supply = {Stratum(intent, "all", "", "2"): 50 for intent in "abc"}
    slots = reallocate(supply, dict.fromkeys(old, 20), {old[0]: 6, old[1]: 2}, Sampling(), "")
    assert Counter(slot.intent for slot in slots) == {"a": 4, "b": 2, "c": 2}


def test_a_weight_is_its_stratum_s_tickets_over_its_cases():
    plain, hard, unseen = (
        WeightClass(intent, "all", kind, "1", False) for intent, kind in (("a", ""), ("a", "legal"), ("b", ""))
    )
    assert calibrate([plain, plain, hard], Counter({plain: 90, hard: 10, unseen: 7}), ["1"]).tolist() == pytest.approx(
        [45, 45, 10]
    )


def volume(per_day, days=364, start=date(2026, 1, 5)):
    return {start + timedelta(days=number): round(per_day(number)) for number in range(days)}


def test_the_busiest_week_allows_for_growth():
    chosen, notes = periods.choose(volume(lambda day: (20 + day / 3) * (1.8 if 70 <= day < 77 else 1)), Sampling())
    assert ([period.start for period in chosen if period.special], len(chosen), notes) == ([date(2026, 3, 16)], 4, [])


def test_no_peak_and_a_short_history_are_said_plainly():
    assert "no real peak" in periods.choose(volume(lambda day: 20 + day / 3), Sampling())[1][0]
    chosen, notes = periods.choose(volume(lambda _: 20, days=10), Sampling())
    assert len(chosen) == 3 and "too short a history" in notes[0]


def test_a_period_within_another_keeps_its_days():
    named = {
        "launch": {"start": "2026-03-10", "end": "2026-03-31"},
        "outage": {"start": "2026-03-12", "end": "2026-03-13"},
    }
    chosen, notes = periods.choose(volume(lambda day: 90 if 70 <= day < 77 else 20), Sampling(named_periods=named))
    assert [period_on(date(2026, 3, day), chosen) for day in (11, 12, 17)] == ["launch", "outage", "launch"]
    assert "`busiest week 2026-03-16` has no ticket of its own" in notes[0]


def test_the_interval_matches_scipy():
    expected = binomtest(41, 60).proportion_ci(method="wilson")
    assert wilson(41 / 60, 60)[1:] == pytest.approx(tuple(expected))


def test_estimates_are_unbiased_and_their_intervals_cover():
    """The quick version: with 60 draws, the bounds are three standard errors wide."""
    for stage in simulate(populations=12, draws_each=5).values():
        assert abs(stage["mean_error_points"]) < 1.5
        assert stage["coverage"] >= 0.86


@pytest.mark.parametrize("excluded", [False, True])
def test_requests_of_one_word_cost_no_further_pass_over_the_corpus(excluded):
    stratum, numbers = Stratum("a", "b", "", "c"), range(1000)
    frame = pl.DataFrame({"draw_order": numbers, "brief": ["help" * (number % 2) for number in numbers]}).with_columns(
        id=pl.col("draw_order").cast(pl.String),
        customer=None,
        **{name: pl.lit(value) for name, value in stratum._asdict().items()},
    )
    draw = Draw(frame, [stratum] * 100, one_per_customer=True)
    draw.fill()
    texts = {
        number: "help" if number % 2 else "".join(Random(number).choices("abcdefgh", k=40))
        for number in draw.shortlist()
    }
    draw.vet(texts, {number: "trained on" for number in texts if excluded and number % 2})
    assert len(draw.fill()) == 100 and not draw.is_waiting
