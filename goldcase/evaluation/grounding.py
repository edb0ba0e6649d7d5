"""The amounts, durations, dates and ids in a reply that nothing in the case supports."""

import re
from collections import Counter
from datetime import date, timedelta
from functools import cached_property
from itertools import combinations

from goldcase.policy.values import Value, shown, values_in
from goldcase.schemas.tokens import TOKEN, without_forms
from goldcase.text import dates

_ID = re.compile(r"(?<![\w$€£.,])(?=[\w-]*\d{4})[A-Za-z\d][\w-]{5,}(?![.,]\d)")
_DAYS = {"day": 1, "week": 7}


def _dates(text: str) -> dict[str, set[tuple[int, int]]]:
    """Each date's possible months and days."""
    return {
        text[one.start : one.end]: {(reading.month, reading.day) for reading in one.readings if reading.day}
        for one in dates.find(text)
        if one.readings[0].day
    }


def _without_dates(text: str) -> str:
    for written in _dates(text):
        text = text.replace(written, " ")
    return text


class Support:
    """What a text gives grounds for."""

    def __init__(self, text: str) -> None:
        self.text, self._as_written = text.lower(), text

    @cached_property
    def values(self) -> Counter[Value]:
        return values_in(_without_dates(self._as_written))

    @cached_property
    def dates(self) -> set[tuple[int, int]]:
        return {option for options in _dates(self._as_written).values() for option in options}


def claims_anything(reply: str) -> bool:
    return bool(re.search(r"\d", reply) or values_in(reply))


def unsupported(reply: str, own: Support, policy: Support, year: int) -> list[str]:
    """A sum or difference of two of the case's numbers is supported, and so is a known date plus a known period."""
    found = []
    for value in values_in(_without_dates(reply)):
        number, unit = value
        if (
            unit
            and value not in policy.values
            and value not in own.values
            and (number, "") not in own.values
            and not (unit == "money" and _is_derived(float(number), own))
        ):
            found.append(shown(value))
    for text, options in _dates(reply).items():
        if not options & (own.dates | policy.dates) and not options & _later(own, policy, year):
            found.append(text)
    found += [
        match[0]
        for match in TOKEN.finditer(reply)
        if without_forms(match[0]).lower()[:-1] not in re.findall(r"\[\w+", own.text)
    ]
    plain = _without_dates(TOKEN.sub(" ", reply))
    return found + [
        one_id for one_id in _ID.findall(plain) if one_id.lower() not in own.text and one_id.lower() not in policy.text
    ]


def _is_derived(amount: float, own: Support) -> bool:
    """From the first 60 amounts in the order of the text, so that every process gives the same verdict."""
    known = [
        float(number)
        for number, unit in own.values
        if (unit == "money" or (not unit and "." in number)) and number[0].isdigit() and "@" not in number
    ][:60]
    return any(
        abs(result - amount) < 0.005
        for one, other in combinations(known, 2)
        for result in (one + other, abs(one - other))
    )


def _later(own: Support, policy: Support, year: int) -> set[tuple[int, int]]:
    values = {*own.values, *policy.values}
    periods = [round(float(number) * _DAYS[unit]) for number, unit in values if unit in _DAYS and float(number) < 1000]
    starts = [date(year, month, 1) + timedelta(days=day - 1) for month, day in own.dates if 1 <= month <= 12]
    return {(end.month, end.day) for start in starts for period in periods for end in [start + timedelta(days=period)]}
