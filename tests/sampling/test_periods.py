from datetime import date, timedelta

from goldcase.sampling import periods
from goldcase.schemas.manifest import period_on
from goldcase.schemas.settings import Sampling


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
