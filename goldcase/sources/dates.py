"""A cell that holds a time, as exports spell it. Whether the day or the month comes first is never guessed."""

import re
import warnings
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from dateutil import parser

from goldcase.errors import BadInput
from goldcase.schemas.settings import FileOptions
from goldcase.text.dates import MONTHS, full_year

_NUMERIC = re.compile(r"(\d\d?)[./-] ?(\d\d?)[./-] ?(\d{4}|\d\d)\.?(?:,?[ T]+(.*))?")
_COUNTED = re.compile(r"(?!20\d{12}$)(?:\d{5}(?:[.,]\d+)?|\d{9,19}(?:\.\d+)?)")
_NAMED_MONTH = re.compile(r"(\d\d?)\.?[ /-](?:de )?([^\W\d]{3,10})\.?[ /-](?:de )?(\d{4}|\d\d)(?:,? +(?:um |à )?(.*))?")
_HALF_DAYS = {"vorm.": "AM", "nachm.": "PM", "a. m.": "AM", "p. m.": "PM", " Uhr": ""}
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?")
_HOURS = dict(EST=-5, EDT=-4, CST=-6, CDT=-5, MST=-7, MDT=-6, PST=-8, PDT=-7, CET=1, CEST=2, BST=1)  # noqa: C408
_ZONES = {name: hours * 3600 for name, hours in _HOURS.items()}
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)


class DateReader:
    """`column` gives every date of the source afresh. It is read only when a date turns out to be ambiguous."""

    def __init__(self, options: FileOptions, place: str, column: Callable[[], Iterable[Any]] = tuple) -> None:
        self._order: str | None = options.date_order
        self._zone, self._place, self._column = ZoneInfo(options.timezone), place, column

    def read(self, value: Any) -> str | None:
        """The time in UTC as `2026-03-04T09:15:00Z`, or None if the value is not one."""
        if type(value) is str and is_in_final_form(value):
            return value
        try:
            moment = self._moment(value)
            if moment is None or not 1970 < moment.year < 2200:
                return None
            aware = moment if moment.tzinfo else moment.replace(tzinfo=self._zone)
            return aware.astimezone(UTC).isoformat(timespec="seconds")[:19] + "Z"
        except (ValueError, OverflowError, OSError):
            return None

    def _moment(self, value: Any) -> datetime | None:
        if isinstance(value, date):
            return value if isinstance(value, datetime) else datetime(value.year, value.month, value.day)
        text = str(value or "").strip().lstrip("'")
        if _COUNTED.fullmatch(text):
            number = float(text.replace(",", "."))
            while number > 1e11:
                number /= 1000
            return (
                datetime.fromtimestamp(number, UTC)
                if number > 1e6
                else _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86400))
            )
        if match := _NUMERIC.fullmatch(text):
            day, month = self._day_and_month(int(match[1]), int(match[2]))
            year = full_year(match[3])
            if clock := _CLOCK.fullmatch(match[4] or "0:00"):
                return datetime(year, month, day, int(clock[1]), int(clock[2]), int(clock[3] or 0))
            text = f"{year}-{month:02}-{day:02} {match[4]}"
        elif (named := _NAMED_MONTH.fullmatch(text)) and (month := MONTHS.get(named[2].lower(), 0)):
            text = f"{full_year(named[3])}-{month:02}-{named[1]:0>2} {named[4] or ''}".strip()
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            return _spelt_out(text) if 6 <= len(text) < 80 else None

    def _day_and_month(self, first: int, second: int) -> tuple[int, int]:
        if first == second:
            return first, second
        if self._order is None:
            orders = (
                _order_of(int(match[1]), int(match[2]))
                for value in self._column()
                if (match := _NUMERIC.fullmatch(str(value).strip()))
            )
            self._order = _order_of(first, second) or next(filter(None, orders), None)
        if self._order is None:
            raise BadInput(
                f"{self._place}: every date could be day-first or month-first. Add `date_order: day-first` or "
                "`date_order: month-first` to this source in goldcase.yaml, or pass --date-order."
            )
        if _order_of(first, second) not in (None, self._order):
            raise BadInput(
                f"{self._place}: some dates are not {self._order}. Spell them all one way, or correct `date_order`."
            )
        return (first, second) if self._order == "day-first" else (second, first)


def is_in_final_form(text: str) -> bool:
    try:
        return len(text) == 20 and text[4::3] == "--T::Z" and 1970 < datetime.fromisoformat(text).year < 2200
    except ValueError:
        return False


def _order_of(first: int, second: int) -> str | None:
    return "day-first" if second <= 12 < first <= 31 else "month-first" if first <= 12 < second <= 31 else None


@lru_cache(maxsize=4096)
def _spelt_out(text: str) -> datetime | None:
    for local, english in _HALF_DAYS.items():
        text = " ".join(text.split()).replace(local, english)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # dateutil fills in whatever is missing, so two different defaults reveal a date that is not whole.
        one, other = (
            parser.parse(text, default=datetime(year, month, month), tzinfos=_ZONES)
            for year, month in ((2000, 1), (2004, 3))
        )
    return one if one == other else None
