"""The values of a mail's headers. Each function takes one as it stands in the mail."""

import email.errors
import email.header
import email.utils
import re
from contextlib import suppress
from functools import lru_cache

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
_DATES = DateReader(FileOptions(), "")


def text(raw: str) -> str:
    unfolded = _unfolded(raw)
    return _decode_words(unfolded) if "=?" in unfolded else unfolded


def message_ids(raw: str) -> list[str]:
    return _MESSAGE_ID.findall(text(raw).replace(" ", ""))


def time(raw: str) -> str:
    """In UTC, or empty."""
    try:
        return _DATES.read(email.utils.parsedate_to_datetime(text(raw))) or ""
    except (ValueError, OverflowError):
        return ""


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
    raw = raw[:50_000]
    return " ".join((raw if raw.isascii() else decode(raw.encode(errors="surrogateescape"), None)).split())


def _decode_words(value: str) -> str:
    """Without RFC 2047's `=?utf-8?q?...?=`."""
    if "=?" in value and value.isascii():
        with suppress(email.errors.HeaderParseError, ValueError):
            parts = email.header.decode_header(value)
            value = "".join(decode(part, charset) if isinstance(part, bytes) else part for part, charset in parts)
    return " ".join(value.split())
