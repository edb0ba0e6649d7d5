"""A mail cut into its MIME parts, as Python's `email` cuts it.

`email` takes every line through Python, which takes most of a mailbox's time. Here only headers and boundaries are
searched for, and a test holds the result to `email`'s. Parameters and damaged encodings are still left to it.
"""

import binascii
import re
from dataclasses import dataclass
from email.message import Message
from functools import lru_cache
from typing import NamedTuple

MAX_PARTS = 1000
MAX_NESTING = 50

# The headers end at the first line that is none, whether or not it is blank.
_HEAD = re.compile(rb"((?:(?:[!-9;-~]*+:|[ \t]|From )[^\n]*+\n?)*+)(?:\r?\n)?")
_HEADER = re.compile(r"\n([!-9;-~]++):(.*+(?:\n[ \t].*+)*+)")
_BOUNDARY = re.compile(r'[^"]*?;\s*boundary=(?:"([^"\\<]*)"|([^\s;"<]+))\s*(?:;|$)', re.IGNORECASE)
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
    return _part(raw if b"\n" in raw else raw.replace(b"\r", b"\n"), "text/plain", 0, [])


def headers_in(head: str) -> dict[str, str]:
    return {name.lower(): value for name, value in reversed(_HEADER.findall("\n" + head))}


def _part(raw: bytes, default_type: str, depth: int, so_far: list[Part]) -> Part:
    if depth > MAX_NESTING or len(so_far) > MAX_PARTS:
        raise TooComplex
    head = _HEAD.match(raw)
    assert head
    headers = headers_in(head[1].decode("ascii", "surrogateescape"))
    content_type = headers.get("content-type", default_type)
    plain = _BOUNDARY.match(content_type)
    # Without its boundary, which no other mail has, a type is nearly always in the cache.
    form = _form(content_type.partition(";")[0] if plain else content_type, headers.get("content-disposition"))
    if plain and not form.media_type.startswith("multipart/"):
        form = _form(content_type, headers.get("content-disposition"))
    part = Part(headers, form, None, raw[head.end() :])
    so_far.append(part)
    inner: list[bytes] | None = None
    if form.media_type.startswith("multipart/"):
        boundary = plain[2] or plain[1].rstrip() if plain else _with_headers(headers).get_boundary()
        inner = None if boundary is None else _between(boundary.encode("utf-8", "surrogateescape"), part.encoded)
    elif form.media_type.startswith("message/"):
        inner = [] if form.media_type == "message/delivery-status" else [part.content()]
    if inner is not None:
        inner_type = "message/rfc822" if form.media_type == "multipart/digest" else "text/plain"
        # Each copy is let go before the next is made, or deep nesting would multiply a mail's size.
        del raw, head
        part.encoded = b""
        inner.reverse()
        part.children = [_part(inner.pop(), inner_type, depth + 1, so_far) for _ in range(len(inner))]
    return part


def _between(boundary: bytes, body: bytes) -> list[bytes] | None:
    """The parts, or None if the boundary never opens one. The last may lack its closing boundary."""
    mark, body = b"\n--" + boundary, b"\n" + body
    parts: list[bytes] = []
    start, at = 0, body.find(mark)
    while at >= 0 and len(parts) <= MAX_PARTS:
        if rest := _AFTER_BOUNDARY.match(body, at + len(mark)):
            if start and at >= start:
                parts.append(body[start : at - (body[at - 1] == 13)])
            if rest[1]:
                return parts if start else None
            start = rest.end()
        at = body.find(mark, at + 1)
    return [*parts, body[start:].removesuffix(b"\n").removesuffix(b"\r")] if start else None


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
        message[name] = value.strip()
    return message
