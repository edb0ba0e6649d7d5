"""Whether a reply may give a value in a form that is not read as that value, such as `tomorrow` for a date."""

import calendar
import re
from datetime import date, timedelta

from goldcase.evaluation.wording import phrases
from goldcase.evaluation.wording.sentences import Sentence, word_set
from goldcase.evaluation.wording.values import DAYS_IN, Value

_NEAR_DAYS = word_set("today tonight yesterday tomorrow overnight")
_WEEKDAYS = [name.lower() for name in calendar.day_name]
_PARTS_OF_HOURS = word_set("half quarter midnight")
_SLACK = 3
"""Days by which a date may lie past the end of a period, for a weekend and for counting from tomorrow."""


def may_give(reply: list[Sentence], wanted: Value, today: date) -> bool:
    if phrases.stances(reply, str(wanted)):
        return True
    words = frozenset().union(*(sentence.vocabulary for sentence in reply))
    values = [value for sentence in reply for value in sentence.values.values()]
    # A figure with a unit of its own, such as `30 hours`, has been read. A bare one may have any.
    bare = {end for value in values if value.unit == "number" for end in (value.low, value.high)}
    bare |= {float(digits) for word in words if word[0].isdigit() for digits in re.findall(r"[0-9]+", word)}
    if wanted.unit == "date":
        days = [day for day in _days_from(today, -7, 14) if _is_day(wanted, day)]
        is_named = any(
            _WEEKDAYS[day.weekday()] in words or (abs((day - today).days) < 2 and words & _NEAR_DAYS) for day in days
        )
        return is_named or any(one.day in bare for one in wanted.readings)
    if wanted.unit == "time":
        return bool(words & _PARTS_OF_HOURS or {wanted.low // 60, wanted.low // 60 % 12} & bare)
    if wanted.unit == "period":
        return wanted.high in bare or _may_give_period(wanted, words, values, today)
    return wanted.unit in ("money", "percent", "number") and wanted.high in bare


def _may_give_period(wanted: Value, words: frozenset[str], values: list[Value], today: date) -> bool:
    """As the day on which it ends, or, where no period is read at all, in words such as `a couple of days`."""
    length = round(wanted.days[1] * (7 / 5 if wanted.in_business_days else 1))
    ends = _days_from(today, max(1, min(length, round(wanted.days[1]))), length + _SLACK) if length < 400 else []
    if any(_is_day(value, day) for value in values for day in ends):
        return True
    if any(value.unit == "period" for value in values):
        return False
    is_named = length <= 7 and not words.isdisjoint([*_NEAR_DAYS, *_WEEKDAYS])
    return is_named or any(word.removesuffix("s") in DAYS_IN for word in words)


def _days_from(today: date, first: int, last: int) -> list[date]:
    return [today + timedelta(step) for step in range(first, last + 1)]


def _is_day(value: Value, day: date) -> bool:
    return any((one.month, one.day) == (day.month, day.day) for one in value.readings)
