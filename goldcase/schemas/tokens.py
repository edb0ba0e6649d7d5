"""The tokens that stand in for personal data: `[PERSON_1]`, or with the form named, `[PERSON_1.first]`."""

import re
from typing import Any

import orjson

TOKEN = re.compile(r"\[(?P<entity>[A-Z][A-Z_]{0,30})_(?P<number>\d{1,5})(?:\.(?P<form>first|last|initials|last4))?\]")


def token(entity: str, number: int, form: str = "") -> str:
    return f"[{entity}_{number}{'.' if form else ''}{form}]"


def without_forms(text: str) -> str:
    return TOKEN.sub(r"[\g<entity>_\g<number>]", text)


def tokens_in(value: Any) -> list[str]:
    """The distinct tokens in any JSON value, in order, without their forms."""
    found = TOKEN.finditer(orjson.dumps(value).decode())
    return list(dict.fromkeys(token(match["entity"], int(match["number"])) for match in found))
