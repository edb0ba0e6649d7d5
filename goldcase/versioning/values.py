"""The amounts, durations, addresses and links that a text states, in a form in which two spellings are equal."""

import re
from collections import Counter

from goldcase.schemas.tokens import TOKEN

Value = tuple[str, str]
"""A number and its unit, or an address or link and no unit."""

_NUMBER_WORDS = dict(
    zip(
        "two three four five six seven eight nine ten eleven twelve fourteen fifteen twenty thirty forty fifty sixty "
        "ninety".split(),
        "2 3 4 5 6 7 8 9 10 11 12 14 15 20 30 40 50 60 90".split(),
        strict=True,
    )
)
_VALUE = re.compile(
    r"(?P<text>[\w.+-]{1,64}@[\w.-]{1,200}\w|https?://[^\s)>\]]*[\w/])"
    rf"|(?P<sign>[$€£])? ?(?<![\w.])(?P<number>\d[\d,]{{0,20}}(?:\.\d+)?|(?:{'|'.join(_NUMBER_WORDS)})\b)"
    r"\)?[ -]?(?:(?:business|working|calendar) )?(?P<unit>%|percent|dollar|euro|pound|usd|eur|gbp|minute|hour|day|week"
    r"|month|year)?"
)


def values_in(text: str) -> Counter[Value]:
    found = Counter[Value]()
    for match in _VALUE.finditer(TOKEN.sub("", text).lower()):
        if match["text"]:
            found[match["text"], ""] += 1
            continue
        number = _NUMBER_WORDS.get(match["number"]) or f"{float(match['number'].replace(',', '')):.10g}"
        is_money = match["sign"] or match["unit"] in ("dollar", "euro", "pound", "usd", "eur", "gbp")
        found[number, "money" if is_money else (match["unit"] or "").replace("percent", "%")] += 1
    return found


def shown(value: Value) -> str:
    number, unit = value
    return number + {"": "", "money": "", "%": "%"}.get(unit, f" {unit}s")
