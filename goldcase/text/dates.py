"""Dates in running text, in English, German, French and Spanish. Whether the day comes first is never guessed."""

from datetime import date
from typing import NamedTuple

import regex

_MONTH_NAMES = (
    "january jan januar jänner janvier janv enero ene",
    "february feb februar février fevrier févr fév febrero",
    "march mar märz maerz mär mrz mars marzo",
    "april apr avril avr abril abr",
    "may mai mayo",
    "june jun juni juin junio",
    "july jul juli juillet juil julio",
    "august aug août aout agosto",
    "september sep sept septembre septiembre setiembre",
    "october oct oktober okt octobre octubre",
    "november nov novembre noviembre",
    "december dec dezember dez décembre decembre déc diciembre dic",
)
MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

_MONTH = rf"(?P<month>{'|'.join(sorted(MONTHS, key=len, reverse=True))})(?!\p{{L}})"
_DAY = r"(?P<day>[0-3]?[0-9])(?:st|nd|rd|th|er|\.?[º°])?"
_YEAR = r"(?P<year>(?:19|20)[0-9][0-9])(?![0-9])"
_FORMS = (
    rf"{_YEAR}(?P<mark>[-/.])(?P<month>[01]?[0-9])(?P=mark)(?P<day>[0-3]?[0-9])(?![-/.]?[0-9])",
    r"(?P<first>[0-3]?[0-9])(?P<mark>[-/]|\. ?)(?P<second>[0-3]?[0-9])(?P=mark)"
    rf"(?:{_YEAR}|(?<! )(?P<year>[0-9][0-9]))(?![-/.]?[0-9])",
    rf"{_DAY}\.?[\s/-]?(?:of\s|de\s)?{_MONTH}(?:\.?,?[\s/-]?(?:del?\s)?{_YEAR}|[-/](?P<year>[0-9][0-9])\b)?",
    rf"{_MONTH}\.?,?\s?(?:del?\s|of\s)?{_YEAR}",
    rf"{_MONTH}\.?\s?(?:the\s)?{_DAY}(?![\w%]|[.,:][0-9]{{1,3}}(?![0-9]))(?:,?\s?{_YEAR})?",
)
# The look-ahead spares trying every month's name at every word.
_DATE = regex.compile(
    rf"(?<![^\W_]|[0-9][.,/:])(?=[0-9]|\p{{L}}{{3,10}}[.,]{{0,2}}\s?(?:(?:the|del?|of)\s)?[0-9])(?:{'|'.join(_FORMS)})",
    regex.IGNORECASE,
)
_A_LEAP_YEAR = 2000


class Reading(NamedTuple):
    """What is not written is None: `4 March` has no year, and `March 2026` no day."""

    year: int | None
    month: int
    day: int | None


class Date(NamedTuple):
    start: int
    end: int
    readings: tuple[Reading, ...]
    """One, or two for `03/04/2026`: the day-first one, then the month-first one."""


def find(text: str) -> list[Date]:
    """Only days that exist. A time after the date is not part of it."""
    found = (Date(*match.span(), _readings(match)) for match in _DATE.finditer(text))
    return [one for one in found if one.readings]


def full_year(digits: str) -> int:
    """Two digits stand for 1971 to 2070."""
    year = int(digits)
    return year if len(digits) > 2 else year + (1900 if year > 70 else 2000)


def _readings(match: regex.Match[str]) -> tuple[Reading, ...]:
    year = full_year(match["year"]) if match["year"] else None
    if match["first"]:
        first, second = int(match["first"]), int(match["second"])
        possible = [Reading(year, second, first), Reading(year, first, second)]
    else:
        name = match["month"].casefold()
        month = int(name) if name.isdigit() else MONTHS.get(name, 0)
        possible = [Reading(year, month, int(match["day"]) if match["day"] else None)]
    return tuple(filter(_exists, dict.fromkeys(possible)))


def _exists(reading: Reading) -> bool:
    try:
        date(reading.year or _A_LEAP_YEAR, reading.month, 1 if reading.day is None else reading.day)
    except ValueError:
        return False
    return True
