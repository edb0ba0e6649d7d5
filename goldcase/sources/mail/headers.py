"""The values of a mail's headers. Each function takes one as it stands in the mail."""

import email.errors
import email.header
import email.utils
import re
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from time import gmtime, strftime

from goldcase.schemas.settings import FileOptions
from goldcase.sources.dates import DateReader
from goldcase.sources.mail.charsets import decode
from goldcase.text import addresses

Party = tuple[str, str]
"""A name and an address, of which one may be empty."""

_MESSAGE_ID = re.compile(r"<([^<>]{1,400})>")
_OLD_STYLE = re.compile(r"(?P<address>[^()<>]{3,200}?) \((?P<name>.*)\)")
# Most parties are this simple, and the library's parser takes thirty times as long.
_PLAIN_PARTY = re.compile(
    r"""(?:(?:"(?P<quoted>[^"\\]*+)"|(?P<name>[^][()<>@,:;."\\]*+)) ?<)?"""
    r"""(?P<address>[\w+'-]++(?:\.[\w+'-]++)*+@[\w-]++(?:\.[\w-]++)++)(?(quoted)>|(?(name)>))(?:, ?(?=.)|\Z)"""
)
_CLOCK = re.compile(r"([^:]{0,30} \d{4}) ([01][0-9]|2[0-3]):([0-5][0-9]):([0-5][0-9])(?= )")
_LONGEST = 50_000
_DATES = DateReader(FileOptions(), "")


def text(raw: str) -> str:
    unfolded = _unfolded(raw)
    return _decode_words(unfolded) if "=?" in unfolded else unfolded


def message_ids(raw: str) -> list[str]:
    return _MESSAGE_ID.findall("".join((raw[:_LONGEST] if raw.isascii() and "=?" not in raw else text(raw)).split()))


def time(raw: str) -> str:
    """In UTC, or empty. The library reads each day and zone once, and the clock is added to that."""
    day, seconds = raw[:1000], 0
    if clock := _CLOCK.match(raw):
        before, hour, minute, second = clock.groups()
        day, seconds = f"{before} 00:00:00{day[clock.end() :]}", int(hour) * 3600 + int(minute) * 60 + int(second)
    start = _timestamp(day)
    return "" if start is None else strftime("%Y-%m-%dT%H:%M:%SZ", gmtime(start + seconds))


@lru_cache(maxsize=20_000)
def _timestamp(raw: str) -> float | None:
    try:
        found = _DATES.read(email.utils.parsedate_to_datetime(text(raw)))
    except (ValueError, OverflowError):
        return None
    return datetime.fromisoformat(found).timestamp() if found else None


@lru_cache(maxsize=100)
def first_address(raw: str) -> str:
    return next((one.value for one in addresses.find(text(raw))), "")


@lru_cache(maxsize=1000)
def parties(raw: str) -> tuple[Party, ...]:
    value = _unfolded(raw)
    found, at = [], 0
    while plain := _PLAIN_PARTY.match(value, at):
        found.append((_decode_words(plain["quoted"] or plain["name"] or ""), plain["address"].lower()))
        at = plain.end()
    if at == len(value):
        return tuple(found)
    # Pipermail writes `user at example.org (Name)`, with the address disguised in more ways than one.
    if "<" not in value and (old := _OLD_STYLE.fullmatch(value)):
        return ((_decode_words(old["name"]), re.sub(r" (?:at|en) ", "@", old["address"]).lower()),)
    try:
        return tuple((_decode_words(name), to.lower()) for name, to in email.utils.getaddresses([value]) if to)
    except RecursionError:
        return ()


def _unfolded(raw: str) -> str:
    """On one line, and with any 8-bit text decoded."""
    raw = raw[:_LONGEST]
    return " ".join((raw if raw.isascii() else decode(raw.encode(errors="surrogateescape"), None)).split())


def _decode_words(value: str) -> str:
    """Without RFC 2047's `=?utf-8?q?...?=`."""
    if "=?" in value and value.isascii():
        with suppress(email.errors.HeaderParseError, ValueError):
            parts = email.header.decode_header(value)
            value = "".join(decode(part, charset) if isinstance(part, bytes) else part for part, charset in parts)
    return " ".join(value.split())
