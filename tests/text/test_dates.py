import pytest

from goldcase.text import dates


@pytest.mark.parametrize(
    ("written", "readings"),
    [
        ("2026-03-04", [(2026, 3, 4)]),
        ("03/04/2026", [(2026, 4, 3), (2026, 3, 4)]),
        ("24.12.25", [(2025, 12, 24)]),
        ("24. 12. 2025", [(2025, 12, 24)]),
        ("12-24-1984", [(1984, 12, 24)]),
        ("4th of March", [(None, 3, 4)]),
        ("March 4, 2026", [(2026, 3, 4)]),
        ("Sept. 21st", [(None, 9, 21)]),
        ("March 2026", [(2026, 3, None)]),
        ("04-Mar-26", [(2026, 3, 4)]),
        ("4. März 2026", [(2026, 3, 4)]),
        ("1er août 2026", [(2026, 8, 1)]),
        ("4 de marzo de 2026", [(2026, 3, 4)]),
        ("29 February", [(None, 2, 29)]),
    ],
)
def test_a_date_is_found_whole_with_each_possible_reading(written, readings):
    assert dates.find(f"Sent on {written}, thanks.") == [(8, 8 + len(written), tuple(readings))]


def test_a_time_is_not_part_of_the_date():
    assert [(one.start, one.end) for one in dates.find("2026-03-04T09:15:00Z")] == [(0, 10)]


@pytest.mark.parametrize(
    "text", ["31 February", "45/45/2026", "10.1.12.13", "version 1.2.3", "4 marbles", "it may 2.5x", "2 days ago"]
)
def test_what_is_no_day_is_not_found(text):
    assert dates.find(text) == []
