"""The days that are monitored, and up to when the sources can tell what happened."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import polars as pl

from goldcase.errors import BadInput
from goldcase.sampling.describe import newest_day
from goldcase.schemas.settings import Settings
from goldcase.sources.pulled import Pulled

STALE_AFTER = timedelta(days=7)


@dataclass(frozen=True)
class Window:
    since: date
    as_of: date
    zone: ZoneInfo
    """In which days begin."""
    known_until: int
    """Seconds since 1970. The sources say nothing of what happened later."""
    last_change: date
    is_stale: bool
    """No last day was asked for, and the tickets end over a week ago."""

    @property
    def starts(self) -> int:
        return _midnight(self.since, self.zone)


def window_of(pulled: Pulled, settings: Settings, since: date | None, as_of: date | None) -> Window:
    if not len(pulled.rows):
        raise BadInput("The sources hold no ticket that a customer opened. Check them in goldcase.yaml.")
    zones = {source.timezone for source in settings.sources}
    zone = ZoneInfo(zones.pop() if len(zones) == 1 else "UTC")
    changed_at = _last_change(pulled)
    last_change = datetime.fromtimestamp(changed_at, zone)
    is_stale = not as_of and datetime.now(UTC) - last_change > STALE_AFTER
    if as_of:
        known_until = _midnight(as_of + timedelta(days=1), zone) - 1
    else:
        known_until, as_of = changed_at, last_change.date()
    monday = as_of - timedelta(days=as_of.weekday(), weeks=settings.monitor.weeks - 1)
    return Window(since or monday, as_of, zone, known_until, last_change.date(), is_stale)


def _last_change(pulled: Pulled) -> int:
    """A live queue is seldom silent, so this is about when the export was made. Wrong clocks are passed over."""
    changes = pulled.rows.select("changed_at", day=pl.col("changed_at").dt.date())
    days = changes.counts("day")
    past = days.filter(pl.col("day") <= datetime.now(UTC).date())
    last_day = newest_day(past if int(past["len"].sum()) >= 0.99 * int(days["len"].sum()) else days)
    return int(changes.filter(pl.col("day") == last_day).counts(at=pl.col("changed_at").dt.epoch("s"))["at"][-1])


def _midnight(day: date, zone: ZoneInfo) -> int:
    return int(datetime.combine(day, time(), zone).timestamp())
