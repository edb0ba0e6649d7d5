from collections import Counter

import pytest
from scipy.stats import binomtest

from benchmarks.simulation import simulate
from goldcase.sampling.estimate import wilson
from goldcase.sampling.weights import WeightClass, calibrate


def test_a_weight_is_its_stratum_s_tickets_over_its_cases():
    plain, hard, unseen = (
        WeightClass(intent, "all", kind, "1", False) for intent, kind in (("a", ""), ("a", "legal"), ("b", ""))
    )
    assert calibrate([plain, plain, hard], Counter({plain: 90, hard: 10, unseen: 7}), ["1"]).tolist() == pytest.approx(
        [45, 45, 10]
    )


def test_the_interval_matches_scipy():
    expected = binomtest(41, 60).proportion_ci(method="wilson")
    assert wilson(41 / 60, 60)[1:] == pytest.approx(tuple(expected))


def test_estimates_are_unbiased_and_their_intervals_cover():
    """The quick version: with 60 draws, the bounds are three standard errors wide."""
    for stage in simulate(populations=12, draws_each=5).values():
        assert abs(stage["mean_error_points"]) < 1.5
        assert stage["coverage"] >= 0.86
