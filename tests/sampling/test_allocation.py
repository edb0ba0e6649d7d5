from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goldcase.sampling.allocation import allocate, reallocate, totals
from goldcase.sampling.rounding import round_table
from goldcase.schemas.manifest import Stratum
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
