"""A mail cut into its MIME parts, as Python's `email` cuts it.

`email` takes every line through Python, which takes most of a mailbox's time. Here only headers and boundaries are
searched for, and a test holds the result to `email`'s. Parameters and damaged encodings are still left to it.
"""

import binascii
import re
from collections.abc import Iterator
from dataclasses import dataclass
from email.message import Message
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

MAX_PARTS = 1000
MAX_NESTING = 50
_LONGEST_PARAMETERS = 2000  # the library takes quadratic time over them

# The headers end at the first line that is none, whether or not it is blank.
_HEAD = re.compile(rb"((?:(?:[!-9;-~]*+:|[ \t]|From )[^\n]*+\n?)*+)(?:\r?\n)?")
_HEADER = re.compile(r"\n([!-9;-~]++):(.*+(?:\n[ \t].*+)*+)")
_PLAIN_MULTIPART = re.compile(
    r'(?i)\s*(?P<type>multipart/[\w-]++)\s*(?=;)[^"]*?;\s*boundary=(?:"(?P<quoted>[^"\\<]*)"|(?P<bare>[^\s;"<]+))\s*(?:;|$)'
)
_AFTER_BOUNDARY = re.compile(rb"(--)?[ \t]*\r?(?:\n|\Z)")


class TooComplex(Exception):
    pass


class Form(NamedTuple):
    """What a part's headers say of its content."""

    media_type: str
    charset: str | None = None
    filename: str | None = None
    is_flowed: bool = False
    deletes_space: bool = False


@dataclass(slots=True)
class Part:
    headers: dict[str, str]
    """The first of each, undecoded, by its name in lower case."""
    form: Form
    children: list["Part"] | None = None
    encoded: bytes = b""

    def content(self) -> bytes:
        encoding = self.headers.get("content-transfer-encoding", "").strip().lower()
        if encoding in ("", "7bit", "8bit"):
            return self.encoded
        if encoding == "quoted-printable":
            return binascii.a2b_qp(self.encoded)
        if encoding == "base64":
            try:
                return binascii.a2b_base64(self.encoded)
            except binascii.Error:
                pass
        message = _with_headers({"content-transfer-encoding": encoding})
        message.set_payload(self.encoded)
        return message.get_payload(decode=True)  # type: ignore[return-value]


def parse(raw: bytes) -> Part:
    return _part(raw if b"\n" in raw else raw.replace(b"\r", b"\n"), "", 0, count())


def headers_in(head: str) -> dict[str, str]:
    return {name.lower(): value for name, value in reversed(_HEADER.findall("\n" + head))}


def _part(raw: bytes, within: str, depth: int, numbers: Iterator[int]) -> Part:
    """`within` is the type of the nearest multipart around it, if any."""
    if depth > MAX_NESTING or next(numbers) > MAX_PARTS:
        raise TooComplex
    head: Any = _HEAD.match(raw)
    headers = headers_in(head[1].decode("ascii", "surrogateescape"))
    content_type = headers.get("content-type", "message/rfc822" if within == "multipart/digest" else "text/plain")
    # Without its boundary, which no other mail has, a type is nearly always in the cache.
    plain = _PLAIN_MULTIPART.match(content_type)
    form = _form(plain["type"] if plain else content_type, headers.get("content-disposition"))
    part = Part(headers, form, None, raw[head.end() :])
    inner: list[bytes] | None = None
    if form.media_type.startswith("multipart/"):
        boundary = plain["bare"] or plain["quoted"].rstrip() if plain else _with_headers(headers).get_boundary()
        if boundary is not None:
            inner = _between(boundary.encode("utf-8", "surrogateescape"), part.encoded, ends_the_mail=not within)
        within = form.media_type
    elif form.media_type.startswith("message/"):
        inner = [] if form.media_type == "message/delivery-status" else [part.content()]
        within = within and "multipart/mixed"
    if inner is not None:
        # Each copy is let go before the next is made, or deep nesting would multiply a mail's size.
        del raw, head
        part.encoded = b""
        inner.reverse()
        part.children = [_part(inner.pop(), within, depth + 1, numbers) for _ in range(len(inner))]
    return part


def _between(boundary: bytes, body: bytes, *, ends_the_mail: bool) -> list[bytes] | None:
    """The parts, or None if the boundary never opens one. The last may lack its closing boundary."""
    mark, body = b"\n--" + boundary, b"\n" + body
    parts: list[bytes] = []
    start, at = 0, body.find(mark)
    while at >= 0 and len(parts) <= MAX_PARTS:
        if rest := _AFTER_BOUNDARY.match(body, at + len(mark)):
            if start and at >= start:
                parts.append(body[start:at].removesuffix(b"\r"))
            if rest[1]:
                return parts if start else None
            start = rest.end()
        at = body.find(mark, at + 1)
    last = body[start:].removesuffix(b"\n").removesuffix(b"\r") if ends_the_mail else body[start:]
    return [*parts, last] if start else None


@lru_cache(maxsize=2000)
def _form(content_type: str, disposition: str | None) -> Form:
    message = _with_headers({"content-type": content_type, "content-disposition": disposition or ""})
    return Form(
        message.get_content_type(),
        message.get_content_charset(),
        message.get_filename(),
        is_flowed="flowed" in content_type.lower(),
        deletes_space=str(message.get_param("delsp")).lower() == "yes",
    )


def _with_headers(headers: dict[str, str]) -> Message:
    message = Message()
    for name, value in headers.items():
        message[name] = value.strip()[:_LONGEST_PARAMETERS]
    return message
