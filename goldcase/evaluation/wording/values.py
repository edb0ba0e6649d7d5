"""The values in a sentence, each in one form: `USD 84.00` is `$84`, and `one week` is `7 days`."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from text_to_num import alpha2digit

from goldcase.schemas.tokens import TOKEN
from goldcase.text import addresses, amounts, dates
from goldcase.text.amounts import NUMBER

Unit = Literal["money", "percent", "period", "number", "date", "time", "token", "address", "link", "code"]
DAYS_IN = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "fortnight": 14, "month": 30.5, "year": 366}
"""A month is neither 30 days nor 31, and a year is twelve of them."""
_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£"}


class Value(NamedTuple):
    unit: Unit
    low: float = 0
    high: float = 0
    """The same as `low`, except in a range."""
    name: str = ""
    """The currency of money, the unit of a period, or all of a value that is no figure."""
    in_business_days: bool = False
    readings: tuple[dates.Reading, ...] = ()

    @property
    def days(self) -> tuple[float, float]:
        return round(self.low * DAYS_IN[self.name], 4), round(self.high * DAYS_IN[self.name], 4)

    def __str__(self) -> str:
        figure = "-".join(dict.fromkeys(f"{end:.10g}" for end in (self.low, self.high)))
        if self.unit == "money":
            figure = f"{self.high:.2f}".removesuffix(".00")
            return _SIGNS[self.name] + figure if self.name in _SIGNS else f"{figure} {self.name}".strip()
        if self.unit == "period":
            return f"{figure} {self.name}{'' if figure == '1' else 's'}"
        return {"percent": f"{figure}%", "number": figure}.get(self.unit, self.name)


_TOKEN = re.compile(TOKEN.pattern, re.IGNORECASE)
_LINK = re.compile(
    r"(?:https?://|\bwww\.)[^\s<>\"()|]*[\w/\]]"
    r"|(?<![\w.@-])(?:[a-z0-9-]{1,63}\.){1,4}(?:(?:com|org|net|io|co\.uk|example)\b|[a-z]{2,6}(?=/\w))(?:/[^\s<>\"()|]*\w)?"
)
_PHONE = re.compile(
    r"(?<![\w.,$€£-])(?:\+\d{1,3}(?:[ .()-]{0,2}\d){7,12}|(?:1[ .-])?\(?\d{3,4}\)?[ .-]\d{3}[ .-]\d{4}"
    # Most countries dial a 0 before the area code. Elsewhere the grouping tells a number from a list or from millions.
    r"|(?=\(?0(?:[ ./)-]{0,3}\d){8})(?:\(0[1-9]\d{0,3}\) ?|0[1-9]\d{0,3}(?: ?[/-] ?|[ .]))\d{2,8}(?:[ .-]\d{2,8}){0,3}"
    r"|\(\d\d\) ?\d{4,5}[ -]\d{4}"
    r"|(?<!\d )(?:\d{3,4} \d{3} (?!000)\d{3}|\d{2,3} \d{3,4} \d{4}|(?:\d{3} \d\d|\d\d \d{3}) \d\d \d\d)(?! \d))\b"
)
_HALF_DAY = r" ?[ap]\.?m\b"
_TIME = re.compile(
    rf"(?<![\w.:])(?P<hour>[012]?\d)(?:[:.](?P<minute>[0-5]\d)(?::\d\d)?)?(?: ?o'clock)?"
    rf"(?:(?P<half>{_HALF_DAY})|(?<=:\d\d)(?!\d)|(?<=clock)|(?=(?: ?- ?| to | and )\d\d?(?::\d\d)?{_HALF_DAY}))"
)
_NUMERIC_DATE = re.compile(r"\d[-/.] ?\d+[-/.]")
_ISO_T = re.compile(r"(?<=-\d\d)t(?=\d\d:)")
_LETTERS = re.compile(r"[^\W\d_]{3,}").findall
_SHORT_DATE = re.compile(r"(?<![\w/.])(?!24/7)([0-3]?\d)/([0-3]?\d)(?![\w/])")
_JOINED_UNIT = re.compile(r"(?<![\w-])(\d+(?:\.\d+)?)([kmgt]b|mbps|kg|lbs?|oz|[cmk]m|ml|kwh|[wv])\b")
_MONTH, _DAY = rf"({'|'.join(dates.MONTHS)})\b", r"([0-3]?\d)(?:st|nd|rd|th)?"
_THROUGH = r"(?: ?- ?| (?:to|through|and|or) (?:the )?)"
_DAYS_THEN_MONTH = re.compile(rf"(?<![\w:.$€£-]){_DAY}{_THROUGH}{_DAY} (?:of )?{_MONTH}")
_MONTH_THEN_DAYS = re.compile(
    rf"\b{_MONTH} {_DAY}{_THROUGH}{_DAY}\b(?![:.%]\d|\s?[ap]\.?m\b| {_MONTH}| (?:business|day|week|night))"
)
_OTHER_WORDS = {
    "next business day": "1 business day",
    "next working day": "1 business day",
    "noon": "12:00 pm",
    "midday": "12:00 pm",
    "half an hour": "30 minutes",
    "24 hours a day": "always",
    "7 days a week": "always",
    "seven days a week": "always",
}
_OTHER_WORD = re.compile(rf"\b(?:{'|'.join(_OTHER_WORDS)})\b")
_CODE = re.compile(r"(?<![\w-])(?=[\w-]{0,60}\d)[^\W_]+(?:[-_][^\W_]+)*")
_MEASURE = re.compile(r"\d+(?:(?:-to)?-\d{1,3}|x\d+)?(?:-?[a-z]{1,3}|-[a-z-]+|days?|hours?)|\d+-to-\d+")
_CLOCK_UNITS = {"min": "minute", "h": "hour", "hr": "hour"}
_FIGURE = re.compile(
    rf"(?<![\w.])(?:between (?P<from>{NUMBER}) and |(?P<low>{NUMBER})(?: ?- ?|[ -](?:to|or)[ -]))?(?P<high>{NUMBER})"
    r"(?:(?P<percent> ?(?:%|per ?cent\b))|[ -]?(?:(?:more|full|extra) )?(?:(?P<business>business|working|work)[ -]?"
    rf"|calendar[ -])?(?P<period>{'|'.join([*DAYS_IN, *_CLOCK_UNITS])})s?\b(?:'s?)?|(?!\w))"
)
_NUMBER_WORD = (
    r"(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand)"
)
_ORDINAL = rf"(?:first|second|third|fifth|eighth|ninth|twelfth|t(?:went|hirt)ieth|{_NUMBER_WORD}th)"
_SPELT = re.compile(
    rf"\b(?:(?:a (?=hundred|thousand))?{_NUMBER_WORD}(?:(?:[ -]|(?<=dred) and |(?<=sand) and ){_NUMBER_WORD})*"
    rf"(?:-{_ORDINAL})?|{_ORDINAL})\b"
)
_NUMBER_WORDS = re.compile(rf"{_NUMBER_WORD}|{_ORDINAL}")
# `Within a week` is a period, but `$5 a month` and `have a nice day` are none.
_ONE_PERIOD = re.compile(
    r"\b(in|within|for|about|around|takes?|over|under|than|after|to|have|is|only|just) an? (?=(?:full |business )?"
    r"(?:hour|day|week|fortnight|month|year)\b)"
)
_REPEATED_IN_BRACKETS = re.compile(r"\b(\d+) \(\1\)")
_WITH_CENTS = re.compile(r"\b(\d+) (dollars?|euros?|pounds?) (?:and )?(\d\d?) (?:cents?|pence)\b")
_INNER_DOT = re.compile(r"\.[a-z]|://").search
_HAS_DIGIT = re.compile(r"\d").search
_DOLLARS = ("USD", "CAD", "AUD", "NZD")


_WORDS = re.compile(r"[a-z]{3,}").findall
_is_number_word = lru_cache(2**15)(_NUMBER_WORDS.fullmatch)


def same_currency(one: str, other: str) -> bool:
    """`$` is read as USD, but a Canadian shop writes it too."""
    return one == other or not one or not other or ("USD" in (one, other) and {one, other} <= set(_DOLLARS))


def may_hold_figure(text: str) -> bool:
    text = text.lower()
    has_digit = _HAS_DIGIT(_TOKEN.sub("", text) if "[" in text else text)
    return bool(has_digit or any(map(_is_figure_word, _WORDS(text))))


@lru_cache(2**15)
def _is_figure_word(word: str) -> bool:
    return bool(_is_number_word(word)) or word in DAYS_IN or word in _OTHER_WORDS


def currencies_in(text: str) -> set[str]:
    """Only the words beside a figure are searched. Whole mails took 7% of the time of `score`."""
    words = text.split()
    figures = (at for at, word in enumerate(words) if not word.isalpha() and _HAS_DIGIT(word) and word[0] != "[")
    return {one.currency for at in figures for one in amounts.find(" ".join(words[max(0, at - 1) : at + 2]))} - {""}


def in_digits(sentence: str) -> str:
    def digits(match: re.Match[str]) -> str:
        return alpha2digit(re.sub(r"^a ", "one ", match[0]).replace("-", " "), "en", 0)

    if not may_hold_figure(sentence):
        return sentence
    sentence = _OTHER_WORD.sub(lambda match: _OTHER_WORDS[match[0]], sentence.replace("12 noon", "noon"))
    if _HAS_DIGIT(sentence):
        sentence = _JOINED_UNIT.sub(r"\1 \2", _ISO_T.sub(" ", sentence) if ":" in sentence else sentence)
        if not dates.MONTHS.keys().isdisjoint(_WORDS(sentence)):
            sentence = _DAYS_THEN_MONTH.sub(r"\1 \3 to \2 \3", _MONTH_THEN_DAYS.sub(r"\1 \2 to \1 \3", sentence))
    if " a" in sentence:
        sentence = _ONE_PERIOD.sub(r"\1 1 ", sentence)
    if any(map(_is_number_word, _WORDS(sentence))):
        sentence = _SPELT.sub(digits, sentence)
    if "(" in sentence:
        sentence = _REPEATED_IN_BRACKETS.sub(r"\1", sentence)
    if "cent" in sentence or "pence" in sentence:
        sentence = _WITH_CENTS.sub(lambda match: f"{match[1]}.{match[3]:0>2} {match[2]}", sentence)
    return sentence


def split(sentence: str) -> list[str | Value]:
    """A sentence from `markup.paragraphs` as its values and the text between them."""
    found: list[tuple[int, int, Value]] = []
    rest = sentence
    for finder in _FINDERS:
        for start, end, value in list(finder(rest)):
            found.append((start, end, value))
            rest = rest[:start] + "\0" * (end - start) + rest[end:]
        if finder is not _links and not _HAS_DIGIT(rest):
            break
    parts: list[str | Value] = []
    done = 0
    for start, end, value in sorted(found):
        parts += [sentence[done:start], value]
        done = end
    return [*parts, sentence[done:]]


_Found = Iterator[tuple[int, int, Value]]


def _links(text: str) -> _Found:
    for match in _LINK.finditer(text) if _INNER_DOT(text) else ():
        yield *match.span(), Value("link", name=re.sub(r"^(?:https?://)?(?:www\.)?|/$", "", match[0]))


def _names(text: str) -> _Found:
    for match in _TOKEN.finditer(text):
        yield *match.span(), Value("token", name=f"[{match['entity'].upper()}_{match['number']}]")
    for address in addresses.find(text):
        yield address.start, address.end, Value("address", name=address.value)


def _dates(text: str) -> _Found:
    if not _NUMERIC_DATE.search(text) and dates.MONTHS.keys().isdisjoint(_LETTERS(text)):
        return
    for start, end, readings in dates.find(text):
        if not re.match(r"may (?:be|have|not|take|also|need|still)\b", text[end - 3 : end + 6]):
            year, month, day = readings[0]
            shown = f"{day or ''} {_MONTH_NAMES[month]} {year or ''}".strip()
            yield start, end, Value("date", name=shown, readings=readings)


def _money(text: str) -> _Found:
    digits = [match.start() for match in re.finditer(r"\d", text)]
    # A currency stands beside its figure, so the rest of the sentence is spared the costly pattern.
    first = text.rfind(" ", 0, max(0, digits[0] - 6)) + 1
    last = text.find(" ", digits[-1] + 4)
    for start, end, value, currency in amounts.find(text[first : last if last > 0 else None]):
        yield first + start, first + end, Value("money", value, value, currency)


def _short_dates(text: str) -> _Found:
    """`3/19`, in either order. It could as well be a fraction."""
    for match in _SHORT_DATE.finditer(text) if "/" in text else ():
        first, second = int(match[1]), int(match[2])
        readings = tuple(
            dates.Reading(None, *pair) for pair in ((first, second), (second, first)) if 1 <= pair[0] <= 12
        )
        yield *match.span(), Value("date" if readings else "number", name=match[0], readings=readings)


def _times(text: str) -> _Found:
    """In minutes after midnight. Without am or pm, `3:30` is either of two."""
    for match in _TIME.finditer(text):
        hour, minute = int(match["hour"]), int(match["minute"] or 0)
        if match["half"]:
            hour = hour % 12 + (12 if "p" in match["half"] else 0)
        is_clear = match["half"] or hour > 12 or match["hour"].startswith("0")
        early, late = (hour, hour) if is_clear else (hour % 12, hour % 12 + 12)
        yield *match.span(), Value("time", early * 60 + minute, late * 60 + minute, f"{hour:02}:{minute:02}")


def _phones(text: str) -> _Found:
    """Named without the country's code or the leading 0, so that both ways to write a number are one value."""
    for match in _PHONE.finditer(text):
        digits = re.sub(r"\D", "", match[0])
        if match[0].startswith("+"):
            from phonenumbers import COUNTRY_CODE_TO_REGION_CODE as COUNTRIES

            digits = next((digits[size:] for size in (1, 2, 3) if int(digits[:size]) in COUNTRIES), digits)
        yield *match.span(), Value("code", name=digits.removeprefix("0")[-10:])


def _codes(text: str) -> _Found:
    """Five digits in a row, or five letters and digits that are no measure such as `120cm` or `30-day`."""
    for match in _CODE.finditer(text):
        word = match[0]
        is_mixed = len(word) >= 5 and re.search(r"[a-z]", word) and not _MEASURE.fullmatch(word)
        if is_mixed or re.search(r"\d{5}|\d{4}-\d{4}(?<!20\d\d)", word):
            yield *match.span(), Value("code", name=word.upper())


def _figures(text: str) -> _Found:
    for match in _FIGURE.finditer(text):
        high = amounts.number(match["high"])
        low = amounts.number(first) if (first := match["from"] or match["low"]) else high
        if period := match["period"]:
            yield *match.span(), Value("period", low, high, _CLOCK_UNITS.get(period, period), bool(match["business"]))
        else:
            yield *match.span(), Value("percent" if match["percent"] else "number", low, high)


_MONTH_NAMES = {number: name.title() for name, number in reversed(dates.MONTHS.items())}
# Each sees only what those before it have left, so the digits of a date are not numbers as well.
_FINDERS = (_links, _names, _dates, _short_dates, _money, _times, _phones, _codes, _figures)
