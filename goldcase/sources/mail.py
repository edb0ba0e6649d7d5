"""Single mails from mbox, Maildir and .eml files."""

import email
import email.errors
import email.header
import email.message
import email.utils
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from goldcase.files import digest
from goldcase.schemas.settings import FileOptions
from goldcase.schemas.ticket import Attachment
from goldcase.sources.dates import DateReader
from goldcase.sources.inputs import MAX_LINE_BYTES, Input
from goldcase.text import addresses
from goldcase.text.html import html_to_text
from goldcase.text.markers import HIDDEN_OPEN

MAX_MAIL_BYTES = 100 * 2**20
MAX_MIME_PARTS = 1000
MAX_MIME_NESTING = 50
ANONYMOUS = "a mail without a sender or date"

# A body line may begin with "From " too, but does not go on to a time and a year.
_SEPARATOR = re.compile(rb"From \S.{0,300} \d\d?:\d\d(?::\d\d)?.{0,12} \d{4}.{0,12}\r?$")
_MULTIPART = re.compile(rb"content-type:(?<![^\r\n]content-type:)\s*multipart/")
_MESSAGE_ID = re.compile(r"<([^<>]{1,400})>")
_OLD_STYLE = re.compile(r"(?P<address>[^()<>]{3,200}?) \((?P<name>.*)\)")
_VIA = re.compile(r"""^['"]?(?P<name>.*?)['"]? (?:via|through) .*""")
# Most headers are this simple, and the library's parser takes thirty times as long.
_PLAIN_PARTY = re.compile(rf"(?:(?P<name>\w+(?: \w+)*) <)?(?P<address>{addresses.PATTERN})(?(name)>)")


@dataclass(slots=True)
class Mail:
    place: tuple[str, int]
    problem: str = ""
    id: str = ""
    parents: list[str] = field(default_factory=list)
    sent_at: str = ""
    subject: str = ""
    name: str = ""
    address: str = ""
    to: list[tuple[str, str]] = field(default_factory=list)
    cc: list[tuple[str, str]] = field(default_factory=list)
    group: str = ""
    """The address of the list or group that the mail came through."""
    body: str = ""
    attachments: list[Attachment] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)


def read(file: Input, span: tuple[int, int] | None = None) -> list[Mail]:
    """With a `span`, the mails whose separator starts in that byte range; their lines count from its start."""
    dates = DateReader(FileOptions(), file.name)
    if file.format == "eml":
        return [parse(file.head(MAX_MAIL_BYTES + 1), (file.name, 1), dates)]
    return [parse(raw, (file.name, line), dates) for line, raw in _split(file, span or (0, 2**62))]


def _split(file: Input, span: tuple[int, int]) -> Iterator[tuple[int, bytes]]:
    start, end = span
    lines: list[bytes] | None = None
    first_line = size = 0
    with file.open() as raw:
        if start:
            raw.seek(start - 1)
            start += len(raw.readline(MAX_LINE_BYTES)) - 1
        for number, line in enumerate(iter(lambda: raw.readline(MAX_LINE_BYTES), b""), 1):
            if line.startswith(b"From ") and _SEPARATOR.match(line):
                if lines:
                    yield first_line, b"".join(lines)
                if start >= end:
                    return
                lines, first_line, size = [], number, 0
            elif lines is None and not span[0] and line.strip():
                lines, first_line = [line], number
            elif lines is not None and size <= MAX_MAIL_BYTES:
                lines.append(line[1:] if line.startswith(b">From ") else line)
                size += len(line)
            start += len(line)
    if lines:
        yield first_line, b"".join(lines)


def parse(raw: bytes, place: tuple[str, int], dates: DateReader) -> Mail:
    if len(raw) > MAX_MAIL_BYTES:
        return Mail(place, f"a mail over {MAX_MAIL_BYTES // 2**20} MB")
    lower = raw.lower()
    if lower.count(b"content-type:") > MAX_MIME_PARTS or len(_MULTIPART.findall(lower)) > MAX_MIME_NESTING:
        return Mail(place, f"a mail with over {MAX_MIME_PARTS} parts or {MAX_MIME_NESTING} levels")
    try:
        message = email.message_from_bytes(raw)
        headers = _Headers(message)
        mail = Mail(place, subject=headers.text("subject"))
        mail.body = "\n".join(filter(None, _texts(message, mail.attachments))).replace("\r\n", "\n")
    except RecursionError:
        return Mail(place, f"a mail with over {MAX_MIME_PARTS} parts or {MAX_MIME_NESTING} levels")
    mail.sent_at = _sent_at(headers, dates)
    mail.to, mail.cc = headers.parties("to"), headers.parties("cc")
    mail.group = next(
        (one.value for one in addresses.find(headers.text("list-post") or headers.text("x-beenthere"))), ""
    )
    mail.name, mail.address = _sender(headers, mail)
    if not (mail.sent_at and (mail.address or mail.name)):
        mail.problem = ANONYMOUS
    own_id = _MESSAGE_ID.findall(headers.text("message-id"))
    mail.id = own_id[0].replace(" ", "") if own_id else digest([mail.address, mail.sent_at, mail.subject, mail.body])
    parents = _MESSAGE_ID.findall(f"{headers.text('references')} {headers.text('in-reply-to')}")
    mail.parents = [parent.replace(" ", "") for parent in parents]
    marks = {
        "spam": headers.text("x-spam-flag").lower() == "yes"
        or "spam" in headers.text("x-gmail-labels").lower().split(","),
        "bounce": message.get_content_type() == "multipart/report",
        "auto-reply": headers.text("auto-submitted").lower().startswith("auto-replied"),
    }
    mail.tags = [tag for tag, holds in marks.items() if holds]
    return mail


def _decode(content: bytes, charset: str | None) -> str:
    """Mail states its charset; old archives that state none are UTF-8 or Windows-1252."""
    for candidate in ((charset or "utf-8").replace("us-ascii", "utf-8"), "utf-8"):
        try:
            return content.decode(candidate).encode(errors="replace").decode()
        except (LookupError, ValueError):
            continue
    return content.decode("cp1252", errors="replace")


def _words(value: str) -> str:
    try:
        parts = email.header.decode_header(value) if "=?" in value and value.isascii() else [(value, None)]
    except (email.errors.HeaderParseError, ValueError):
        parts = [(value, None)]
    return " ".join(
        "".join(_decode(part, charset) if isinstance(part, bytes) else part for part, charset in parts).split()
    )


class _Headers:
    """The first of each header of a mail, by its name in lower case."""

    def __init__(self, message: email.message.Message) -> None:
        self._values = {name.lower(): value for name, value in reversed(list(message.raw_items()))}

    def raw(self, name: str) -> str:
        value = self._values.get(name, "")[:50_000]
        return value and " ".join(_decode(value.encode(errors="surrogateescape"), None).split())

    def text(self, name: str) -> str:
        return (value := self.raw(name)) and _words(value)

    def parties(self, name: str) -> list[tuple[str, str]]:
        return list(_parties(self.raw(name)))


@lru_cache(maxsize=2000)
def _parties(value: str) -> list[tuple[str, str]]:
    if plain := _PLAIN_PARTY.fullmatch(value):
        return [(plain["name"] or "", plain["address"].lower())]
    # Pipermail writes `user at example.org (Name)`, with the address disguised in more ways than one.
    if "<" not in value and (old := _OLD_STYLE.fullmatch(value)):
        return [(_words(old["name"]), re.sub(r" (?:at|en) ", "@", old["address"]).lower())]
    try:
        return [(_words(name), address.lower()) for name, address in email.utils.getaddresses([value]) if address]
    except RecursionError:
        return []


def _sender(headers: _Headers, mail: Mail) -> tuple[str, str]:
    """The real writer, also where a group has put its own address in From."""
    name, address = next(iter(headers.parties("from")), ("", ""))
    via = _VIA.match(name)
    if not via and not (address == mail.group or (address in (to for _, to in mail.to) and headers.raw("reply-to"))):
        return name, address
    mail.group, name = address, via["name"] if via else name
    for header in ("x-original-from", "x-original-sender", "reply-to"):
        for real_name, real in headers.parties(header):
            if real != address:
                return real_name or name, real
    return name, next((real for real_name, real in mail.cc if real_name == name), "")


def _sent_at(headers: _Headers, dates: DateReader) -> str:
    for text in (headers.text("date"), headers.text("received").rpartition(";")[2]):
        try:
            if found := dates.read(email.utils.parsedate_to_datetime(text)):
                return found
        except (ValueError, OverflowError):
            continue
    return ""


def _texts(part: Any, attachments: list[Attachment]) -> Iterator[str]:
    media_type = part.get_content_type()
    if media_type == "message/rfc822" and part.is_multipart():
        inner = part.get_payload(0)
        headers = (
            f"{name.title()}: {_Headers(inner).text(name)}" for name in ("from", "date", "subject", "to") if inner[name]
        )
        yield "\n".join(["", "---------- Forwarded message ----------", *headers, ""])
        yield from _texts(inner, attachments)
    elif media_type == "multipart/alternative" and part.is_multipart():
        yield _best_alternative(["\n".join(_texts(choice, attachments)) for choice in part.get_payload()])
    elif part.is_multipart():
        for child in part.get_payload():
            yield from _texts(child, attachments)
    elif media_type in ("text/plain", "text/html") and not part.get_filename():
        text = _decode(part.get_payload(decode=True) or b"", part.get_content_charset())
        yield html_to_text(text) if media_type == "text/html" else text
    elif "signature" not in media_type:
        attachments.append({"type": media_type, "size": len(part.get_payload(decode=True) or b"")})


def _best_alternative(texts: list[str]) -> str:
    """The writer's own plain text, unless the HTML hides something or the plain part is only a stub."""
    plain, rich = (texts[0], texts[-1]) if texts else ("", "")
    return rich if HIDDEN_OPEN in rich or len(plain.strip()) < len(rich) / 3 else plain
