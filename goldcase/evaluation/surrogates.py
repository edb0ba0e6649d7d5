"""Invented values in place of tokens, for agents whose tools check formats. None can reach a real person."""

import hashlib
import re
from typing import Any

from goldcase.schemas.documents import map_strings
from goldcase.schemas.tokens import TOKEN

_GIVEN = (
    "Alder Briony Corin Della Emric Fenna Garrick Hollis Isolde Jory Kestrel Linnea Merrin Nevan Orla Perrin Quilla "
    "Rowan Sorrel Tamsin"
).split()
_STEMS = "Ash Bram Cold Dun Elder Fal Glen Harrow Ivel Kel Lark Mor Nether Ost Pen Quen Rush Stan Thorn Wyn".split()
_ENDS = "brindle quist vane thwick mereby ossory fallow".split()
_AREAS = (202, 212, 213, 303, 312, 404, 415, 503, 617, 702)
# The card networks' published test numbers, whose last four digits differ.
_CARDS = "4242424242424242 5555555555554444 4000056655665556 5105105105105100 6011111111111117 4012888888881881".split()


def with_surrogates(case: dict[str, Any]) -> dict[str, Any]:
    """One token has one value throughout the case, its label included, and in every export of it."""
    start = int(hashlib.sha256(case["id"].encode()).hexdigest()[:6], 16)

    def swap(text: str) -> str:
        return TOKEN.sub(lambda token: _invent(token, start), text)

    return case | {part: map_strings(case[part], swap) for part in ("input", "state", "fixtures", "label")}


def _invent(token: re.Match[str], start: int) -> str:
    entity, form, count = token["entity"], token["form"], int(token["number"])
    number = start + count
    given, family = _GIVEN[number % 20], _STEMS[(number * 3 + count // 20) % 20] + _ENDS[number % 7]
    if entity == "PERSON":
        return {"first": given, "last": family, "initials": given[0] + family[0]}.get(form, f"{given} {family}")
    if entity == "CARD":
        return _CARDS[(count - 1) % len(_CARDS)][-4 if form else 0 :]
    digits = f"{(number * 7919 + sum(entity.encode()) * 104729) % 900_000 + 100_000}"
    return {
        "EMAIL": f"{given}.{family}@example.com".lower(),
        "PHONE": f"+1 {_AREAS[number // 100 % 10]}-555-01{number % 100:02}",
        "ADDRESS": f"{number % 900 + 1} Example Street, Nowhere, KS 00000",
        "IP": f"192.0.2.{number % 254 + 1}",
        "URL": f"https://example.com/{digits}",
        "USERNAME": f"example_{given.lower()}{digits[:3]}",
        "BANK": f"GB00TEST00000000{digits}",
        "GOVERNMENT_ID": f"000-{digits[:2]}-{digits[2:]}",
        "BIRTH_DATE": f"{1950 + number % 45}-0{1 + number % 9}-{10 + number % 18}",
        "ORG": f"{family} Example Ltd",
        "FILE": f"file-{digits}",
        "SECRET": f"test-{digits}",
        "WITHHELD": "(text withheld)",
        "REMOVED": "(removed)",
    }.get(entity, f"00{digits}")
