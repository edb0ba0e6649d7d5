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
_ADDRESS = r"(?P<text>[\w.+-]{1,64}@[\w.-]{1,200}\w|https?://[^\s)>\]]*[\w/])"
_NUMBER = (
    rf"(?P<sign>[$€£])? ?(?<![\w.])(?P<number>\d[\d,]{{0,20}}(?:\.\d+)?|(?:{'|'.join(_NUMBER_WORDS)})\b)"
    r"\)?[ -]?(?:(?:business|working|calendar) )?(?P<unit>%|percent|dollar|euro|pound|usd|eur|gbp|minute|hour|day|week"
    r"|month|year)?"
)
_ANY_VALUE, _NUMBER_ALONE = re.compile(f"{_ADDRESS}|{_NUMBER}"), re.compile(_NUMBER)


def values_in(text: str) -> Counter[Value]:
    found, text = Counter[Value](), TOKEN.sub("", text).lower()
    # Trying for an address at every letter is most of the cost, and few redacted texts have one.
    for match in (_ANY_VALUE if "@" in text or "://" in text else _NUMBER_ALONE).finditer(text):
        if not match["number"]:
            found[match["text"], ""] += 1
            continue
        number = _NUMBER_WORDS.get(match["number"]) or f"{float(match['number'].replace(',', '')):.10g}"
        is_money = match["sign"] or match["unit"] in ("dollar", "euro", "pound", "usd", "eur", "gbp")
        found[number, "money" if is_money else (match["unit"] or "").replace("percent", "%")] += 1
    return found


def shown(value: Value) -> str:
    number, unit = value
    return number + {"": "", "money": "", "%": "%"}.get(unit, f" {unit}s")
