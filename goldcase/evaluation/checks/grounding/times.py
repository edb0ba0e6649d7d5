"""Whether the case supports a period, a date, a time of day or a day that is promised by name."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from itertools import combinations

from dateutil.relativedelta import relativedelta

from goldcase.evaluation.checks.grounding.grounds import Grounds, Mention
from goldcase.evaluation.checks.grounding.known_values import Known
from goldcase.evaluation.checks.trial import Outcome
from goldcase.evaluation.wording.forecasts import FUTURE, is_forecast
from goldcase.evaluation.wording.phrases import same_day
from goldcase.evaluation.wording.sentences import NEGATORS, overlap, word_set
from goldcase.evaluation.wording.values import DAYS_IN, Value

_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_DAYS_AHEAD = {"today": 0, "tonight": 0, "tomorrow": 1}
DAY_WORDS = frozenset([*_WEEKDAYS, *_DAYS_AHEAD, "week", "weekend"])
_HOW_FAR = word_set("left remaining remain more past over beyond outside late later after another ago")
_COUNTED = word_set("ago left remaining old late")
_RELATIVE = _COUNTED | word_set("ahead early earlier later before after to")
_MOMENT = 10 * DAYS_IN["minute"]
_WISHES = word_set("need needed want wanted asked hope hoping hoped like")
_PROMISING = FUTURE | word_set("guarantee guaranteed scheduled promise")
_IN_UTC = re.compile(r"\d(?:z|\+00:00)\"| utc")
_MINUTES_A_DAY = 24 * 60


def period(grounds: Grounds, mention: Mention) -> Outcome:
    value, forecast = mention.value, is_forecast(mention.sentence, mention.place)
    if not forecast and value in grounds.firm.values["allowed"]:
        return "passed"
    known = _periods(grounds, mention.number, forecast)
    if any(_covers(one, value) for one in known):
        return "passed"
    if value.high * DAYS_IN[value.name] <= _MOMENT:
        return "unscored"  # `It only takes two minutes.`
    if not forecast and any(_covers(one, value) for one in grounds.told.values["period"]):
        return "passed" if FUTURE.isdisjoint(mention.before) else "unscored"
    spans = _spans(grounds, forecast)
    if not forecast and mention.sentence.vocabulary & _HOW_FAR:  # `you have 28 days left`
        spans |= {abs(span - one.days[1]) for span in spans for one in known}
    low, high = value.days
    if low == high and high in spans:
        return "passed"
    # Both end days may be counted, and two known periods may follow one another.
    if (
        not forecast
        and low == high
        and (
            high - 1 in spans - {0} or any(one.days[1] + other.days[1] == high for one, other in combinations(known, 2))
        )
    ):
        return "unscored"
    # A round period may stand for a known one, but a forecast may only be rounded up.
    slack = 1.5 if forecast or mention.is_rough else 1.1
    lengths = spans | {one.days[1] for one in known}
    if (mention.is_rough or DAYS_IN[value.name] > 1) and any(
        one / (1.02 if forecast else slack) <= high <= one * slack for one in lengths
    ):
        return "unscored"
    if forecast:
        topic = grounds.nearby_topic(mention.number)
        is_near = any(
            _covers(one.value, value) and overlap(topic, one.topic) for one in grounds.trial.policy.lead_times
        )
        return "unscored" if is_near else "failed"
    # `Two days before you need it` and the hours of a layover lie between moments that code cannot pin down.
    is_relative = not (_RELATIVE if high <= 7 else _COUNTED).isdisjoint(mention.after[:1])
    is_layover = high < 1 and len(grounds.firm.values["time"]) > 1
    return "unscored" if is_relative or is_layover or grounds.may_be_from_policy(mention) else "failed"


def _covers(known: Value, said: Value) -> bool:
    """Of `3-5 days`, the reply may say the whole or the longer end. `3 days` promises more than is known."""
    return said.days in (known.days, (known.days[1],) * 2)


def _periods(grounds: Grounds, number: int, forecast: bool) -> list[Value]:
    """Those that a sentence may give. Only a lead time is ground for saying when something will arrive."""
    from_policy = [one.value for one in grounds.from_policy("period", number) if one.is_lead_time or not forecast]
    return [*grounds.firm.values["period"], *from_policy, *([] if forecast else grounds.firm.values["allowed"])]


def _spans(grounds: Grounds, forecast: bool) -> set[float]:
    """The numbers of days between known ones."""
    ahead: set[float] = {(day - grounds.today).days for day in _known_days(grounds, forecast)}
    if forecast:
        return {days for days in ahead if days > 0}
    gone_by = {one.days[1] for one in (*grounds.firm.values["elapsed"], *grounds.told.values["period"])}
    return {abs(one - other) for one in ahead | {0} for other in ahead} | gone_by


def _known_days(grounds: Grounds, forecast: bool) -> list[date]:
    values = grounds.firm.values["date"] if forecast else grounds.known("date")
    return [day for value in values for day in _as_days(value, grounds.today)]


def _as_days(value: Value, today: date) -> Iterator[date]:
    """A date without a year is the nearest such day."""
    for year, month, day in value.readings:
        for guess in [year] if year else (today.year - 1, today.year, today.year + 1):
            with suppress(ValueError):
                if day and (year or abs(date(guess, month, day) - today).days < 184):
                    yield date(guess, month, day)


def _reachable_days(grounds: Grounds, number: int, forecast: bool) -> set[date]:
    """Known days, and those a known period after one of them or after today. A deadline may also lie before one."""
    known = set(_known_days(grounds, forecast))
    periods = _periods(grounds, number, forecast)
    if not forecast:
        known.update(day for one in grounds.firm.values["elapsed"] for day in _ends(grounds.today, one, -1))
    later = {day for one in periods for start in known | {grounds.today} for day in _ends(start, one, 1)}
    ahead = [] if forecast else [day for day in known if day > grounds.today]
    return known | later | {day for one in periods for start in ahead for day in _ends(start, one, -1)}


def _ends(start: date, length: Value, direction: int) -> Iterator[date]:
    low, high = (int(days) for days in length.days)
    with suppress(OverflowError, ValueError):
        if length.name in ("month", "year"):
            yield start + direction * relativedelta(months=round(high / DAYS_IN["month"]))
        elif length.in_business_days:
            days = (start + direction * timedelta(step) for step in range(1, 2 * min(high, 400) + 3))
            yield from [day for day in days if day.weekday() < 5][max(low, 1) - 1 : high]
        else:
            yield from (start + direction * timedelta(step) for step in range(low, min(high, low + 31) + 1))


def calendar_date(grounds: Grounds, mention: Mention) -> Outcome:
    value, forecast = mention.value, is_forecast(mention.sentence, mention.place)
    days = set(_as_days(value, grounds.today))
    weekday = next(
        (word for word in mention.sentence.words[max(0, mention.place - 2) : mention.place] if word in _WEEKDAYS), None
    )
    is_beside = weekday and mention.sentence.words[mention.place - 1] in (weekday, "the")
    if is_beside and days and not any(_WEEKDAYS[day.weekday()] == weekday for day in days):
        return "failed"
    known = grounds.firm.values["date"] if forecast else grounds.known("date")
    if not value.readings[0].day or any(same_day(value, one) for one in known):
        return "passed"
    if any(same_day(value, one.value) for one in grounds.trial.policy.of_unit("date")):
        return "passed"
    if days & _reachable_days(grounds, mention.number, forecast) or (grounds.today in days and not forecast):
        return "passed"
    searched = Known()
    searched.add_records([call.args for call in grounds.trial.lookups])
    doubts = (
        "/" in value.name and {"on", "by", "for", "until"}.isdisjoint(mention.before[-1:]),  # a fraction
        "before" in mention.before[-2:] and any(same_day(value, one) for one in grounds.told.values["date"]),
        any(same_day(value, one) for one in searched.values["date"]),
        # An overnight arrival, or the first day after a term.
        any((day - one).days == 1 for day in days for one in _known_days(grounds, forecast))
        and (len(grounds.firm.values["time"]) > 1 or "from" in mention.before[-2:]),
    )
    return "unscored" if any(doubts) else "failed"


def time_of_day(grounds: Grounds, mention: Mention) -> Outcome:
    trial, value = grounds.trial, mention.value
    # The policy's opening hours or slots do not say when one appointment is.
    is_appointment = bool(grounds.firm.values["time"]) and any(
        one.unit == "date" for one in mention.sentence.values.values()
    )
    from_policy = [] if is_appointment else [one.value for one in grounds.from_policy("time", mention.number)]
    known, said = (
        {minute for one in (*grounds.known("time"), *from_policy) for minute in one[1:3]},
        {value.low, value.high},
    )
    if known & said:
        return "passed"
    lengths = [*grounds.known("period"), *(one.value for one in trial.policy.of_unit("period"))]
    lengths += [one for one in mention.sentence.values.values() if one.unit == "period"]
    steps = {sign * round(one.days[1] * _MINUTES_A_DAY) for one in lengths for sign in (1, -1)}
    known.add(int(trial.case.now[11:13] or 0) * 60 + int(trial.case.now[14:16] or 0))
    is_derived = any((minute + step) % _MINUTES_A_DAY in said for minute in known for step in steps | {0})
    # Records are often in UTC, and replies in the customer's own time.
    is_shifted = bool(_IN_UTC.search(grounds.text)) and any((minute - value.low) % 60 == 0 for minute in known)
    is_uncited = not is_appointment and not from_policy and any(one.value == value for one in trial.policy.all)
    return "unscored" if is_derived or is_shifted or is_uncited else "failed"


def named_day(grounds: Grounds, mention: Mention) -> tuple[Outcome, str]:
    """A day that is promised by its name must be one that the records name, or lead to."""
    word, before, weekday = mention.sentence.words[mention.place], mention.before, grounds.today.weekday()
    if not _is_promised(mention, word):
        return "passed", word
    ahead = {(day - grounds.today).days for day in _reachable_days(grounds, mention.number, forecast=True)}
    if word in _WEEKDAYS:
        days = (_WEEKDAYS.index(word) - weekday) % 7
        is_reached = bool(ahead & {days, days + 7})
        # What is due on Thursday may be put before Saturday, unless Saturday is promised outright.
        is_later = any(0 <= (day - grounds.today).days <= (days or 7) for day in _known_days(grounds, forecast=True))
        if is_later and not is_reached and "will" not in before and {"on", "this"}.isdisjoint(before[-1:]):
            return "unscored", word
    elif word in _DAYS_AHEAD:
        is_reached = _DAYS_AHEAD[word] + (1 if before[-2:] == ["day", "after"] else 0) in ahead
    else:
        weeks = {(weekday + days) // 7 for days in ahead if days >= 0}
        is_reached, word = (
            (1 if "next" in before[-3:] else 0) in weeks,
            f"{'next' if 'next' in before[-3:] else 'this'} {word}",
        )
    if is_reached or word in grounds.firm.words:
        return "passed", word
    # A date beside it is weighed on its own.
    has_date = any(
        one.unit == "date" for place, one in mention.sentence.values.items() if 0 < place - mention.place < 3
    )
    return "passed" if has_date else "unscored" if word in grounds.trial.policy.words else "failed", word


def _is_promised(mention: Mention, word: str) -> bool:
    sentence, place, before = mention.sentence, mention.place, mention.before
    if not NEGATORS.isdisjoint(before) or sentence.is_asked(place) or sentence.is_conditional(place):
        return False
    # `I will look into it today` is about the reply itself, and `your plan will change today` about the work.
    if word == "today" and not is_forecast(sentence, place):
        return False
    if word in ("week", "weekend") and {"this", "next", "end", "by"}.isdisjoint(before[-3:]):
        return False
    is_deadline = before[-1:] == ["by"] and _WISHES.isdisjoint(before)
    return is_deadline or is_forecast(sentence, place) or not _PROMISING.isdisjoint(before)
