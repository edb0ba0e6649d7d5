import pytest

from goldcase.labelling.agreement import alpha


def test_alpha_matches_krippendorff_s_worked_example():
    """Krippendorff (2011), "Computing Krippendorff's Alpha-Reliability", example C: four observers, missing data."""
    observers = [
        "1 2 3 3 2 1 4 1 2 . . .",
        "1 2 3 3 2 2 4 1 2 5 . 3",
        ". 3 3 3 2 3 4 2 2 5 1 .",
        "1 2 3 3 2 4 4 1 2 5 1 .",
    ]
    units = [
        [value for value in unit if value != "."] for unit in zip(*(row.split() for row in observers), strict=True)
    ]
    assert alpha(units) == pytest.approx(0.743, abs=0.0005)
