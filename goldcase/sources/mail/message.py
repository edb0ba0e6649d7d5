"""Single mails from mbox, Maildir, .eml and .msg files."""

import email
import email.message
import email.utils
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePath

from goldcase.files import digest
from goldcase.schemas.settings import FileOptions
from goldcase.schemas.ticket import Attachment
from goldcase.sources.dates import DateReader
from goldcase.sources.inputs import MAX_LINE_BYTES, Input
from goldcase.sources.mail import outlook
from goldcase.sources.mail.body import Body, decode_words, header_text
from goldcase.text import addresses

MAX_MAIL_BYTES = 100 * 2**20
MAX_MIME_PARTS = 1000
MAX_MIME_NESTING = 50
ANONYMOUS = "a mail without a sender or date"
FORMATS = ("mbox", "eml", "msg")

# A body line may begin with "From " too, but does not go on to a time and a year.
_SEPARATOR = re.compile(rb"From \S.{0,300} \d\d?:\d\d(?::\d\d)?.{0,12} \d{4}.{0,12}\r?$")
_MULTIPART = re.compile(rb"content-type:(?<![^\r\n]content-type:)\s*multipart/")
_MESSAGE_ID = re.compile(r"<([^<>]{1,400})>")
_OLD_STYLE = re.compile(r"(?P<address>[^()<>]{3,200}?) \((?P<name>.*)\)")
_ESCAPED_SEPARATOR = re.compile(rb">+From ")
_AUTO_REPLY_SUBJECT = re.compile(
    r"(?i)(?:automatic reply|out of office(?: autoreply)?|automatische antwort"
    r"|réponse automatique|respuesta automática) ?:"
)
# As Gmail's labels and mail clients' folders have them.
_DRAFTS = set(
    "draft,drafts,outbox,unsent messages,entwurf,entwürfe,brouillon,brouillons,borrador,borradores".split(",")
)
_BINS = set(
    "trash,bin,deleted items,deleted messages,papierkorb,gelöschte elemente,corbeille,éléments supprimés,papelera,"
    "elementos eliminados".split(",")
)
_THUNDERBIRD_EXPUNGED = 0x8
_VIA = re.compile(r"""^['"]?(?P<name>.*?)['"]? (?:via|through) .*""")
# Most headers are this simple, and the library's parser takes thirty times as long.
_PLAIN_PARTY = re.compile(rf"(?:(?P<name>\w+(?: \w+)*) <)?(?P<address>{addresses.PATTERN})(?(name)>)")


@dataclass(slots=True)
class Mail:
    place: tuple[str, int]
    problem: str = ""
    """Why it could not be read."""
    left_out: str = ""
    """Why it is no part of its thread, although it could be read."""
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
    via_list_server: bool = False
    reply_to: tuple[str, str] = ("", "")
    body: str = ""
    attachments: list[Attachment] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)

    @property
    def recipients(self) -> set[str]:
        return {address for _, address in (*self.to, *self.cc)}


def read(file: Input, span: tuple[int, int] | None = None) -> list[Mail]:
    """With a `span`, the mails whose separator starts in that byte range; their lines count from its start."""
    dates = DateReader(FileOptions(), file.name)
    folder_marks = _folder_marks(file)
    if file.format == "mbox":
        return [_parse(raw, (file.name, line), dates, folder_marks) for line, raw in _split(file, span or (0, 2**62))]
    return [_parse(file.head(MAX_MAIL_BYTES + 1), (file.name, 1), dates, folder_marks, is_msg=file.format == "msg")]


def _folder_marks(file: Input) -> set[str]:
    """The name of a mail's folder, and its Maildir flags, as if they were labels."""
    path = PurePath(file.member or file.location)
    in_maildir = path.parent.name in ("cur", "new")
    is_own_folder = file.format == "mbox" and path.name != "mbox"
    folder = path.parent.parent if in_maildir else path if is_own_folder else path.parent
    flags = path.name.partition(":2,")[2] if in_maildir else ""
    name = folder.name.lower().removesuffix(".gz").removesuffix(".mbox").rpartition(".")[2]
    return {name, *(label for flag, label in (("D", "draft"), ("T", "trash")) if flag in flags)}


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
                lines.append(line[1:] if b">From " in line and _ESCAPED_SEPARATOR.match(line) else line)
                size += len(line)
            start += len(line)
    if lines:
        yield first_line, b"".join(lines)


def _parse(raw: bytes, place: tuple[str, int], dates: DateReader, labels: set[str], *, is_msg: bool = False) -> Mail:
    if len(raw) > MAX_MAIL_BYTES:
        return Mail(place, f"a mail over {MAX_MAIL_BYTES // 2**20} MB")
    if b"\rFrom " in raw and b"\n" not in raw and not is_msg:
        return Mail(place, "a mailbox with the line ends of classic Mac OS")
    lower = raw.lower()
    if lower.count(b"content-type:") > MAX_MIME_PARTS or len(_MULTIPART.findall(lower)) > MAX_MIME_NESTING:
        return Mail(place, f"a mail with over {MAX_MIME_PARTS} parts or {MAX_MIME_NESTING} levels")
    try:
        message = outlook.from_msg(raw) if is_msg else email.message_from_bytes(raw.removeprefix(BOM_UTF8))
        body = Body.of(message)
    except RecursionError:
        return Mail(place, f"a mail with over {MAX_MIME_PARTS} parts or {MAX_MIME_NESTING} levels")
    except outlook.Unreadable:
        return Mail(place, "a damaged .msg file")
    headers = _Headers(message)
    mail = Mail(place, subject=headers.text("subject"), body=body.text, attachments=body.attachments)
    mail.sent_at = _sent_at(headers, dates)
    mail.to, mail.cc = headers.parties("to"), headers.parties("cc")
    mail.group = next(
        (one.value for one in addresses.find(headers.text("list-post") or headers.text("x-beenthere"))), ""
    )
    mail.via_list_server = bool(headers.raw("x-mailman-version"))
    mail.reply_to = next(iter(headers.parties("reply-to")), ("", ""))
    mail.name, mail.address = _sender(headers, mail)
    if not (mail.sent_at and (mail.address or mail.name)):
        mail.problem = ANONYMOUS
    own_id = _MESSAGE_ID.findall(headers.text("message-id"))
    mail.id = own_id[0].replace(" ", "") if own_id else digest([mail.address, mail.sent_at, mail.subject, mail.body])
    parents = _MESSAGE_ID.findall(f"{headers.text('references')} {headers.text('in-reply-to')}")
    mail.parents = [parent.replace(" ", "") for parent in parents]
    labels = labels | {label.strip('" ') for label in headers.text("x-gmail-labels").lower().split(",")}
    marks = {
        "spam": headers.text("x-spam-flag").lower() == "yes" or labels & {"spam", "junk", "junk email"},
        "bounce": message.get_content_type() == "multipart/report",
        "auto-reply": headers.text("auto-submitted").lower().startswith("auto-replied")
        or headers.raw("x-autoreply")
        or headers.raw("x-autorespond")
        or headers.raw("precedence").lower() == "auto_reply"
        or _AUTO_REPLY_SUBJECT.match(mail.subject),
    }
    mail.tags = [tag for tag, holds in marks.items() if holds]
    mail.left_out = _why_left_out(headers, labels, body)
    return mail


def _why_left_out(headers: "_Headers", labels: set[str], body: Body) -> str:
    status = headers.raw("x-mozilla-status")
    is_expunged = re.fullmatch(r"[0-9a-fA-F]{4}", status) and int(status, 16) & _THUNDERBIRD_EXPUNGED
    if labels & _DRAFTS or headers.raw("x-unsent") == "1":
        return "a draft"
    if labels & _BINS or is_expunged or "D" in headers.raw("x-status"):
        return "a mail in the bin"
    return "a mail whose text is encrypted or unreadable" if body.has_unreadable_part and not body.text.strip() else ""


class _Headers:
    """The first of each header of a mail, by its name in lower case."""

    def __init__(self, message: email.message.Message) -> None:
        self._values = {name.lower(): value for name, value in reversed(list(message.raw_items()))}

    def raw(self, name: str) -> str:
        return header_text(self._values[name]) if name in self._values else ""

    def text(self, name: str) -> str:
        return (value := self.raw(name)) and decode_words(value)

    def parties(self, name: str) -> list[tuple[str, str]]:
        return list(_parties(self.raw(name)))


@lru_cache(maxsize=2000)
def _parties(value: str) -> list[tuple[str, str]]:
    if plain := _PLAIN_PARTY.fullmatch(value):
        return [(plain["name"] or "", plain["address"].lower())]
    # Pipermail writes `user at example.org (Name)`, with the address disguised in more ways than one.
    if "<" not in value and (old := _OLD_STYLE.fullmatch(value)):
        return [(decode_words(old["name"]), re.sub(r" (?:at|en) ", "@", old["address"]).lower())]
    try:
        return [(decode_words(name), address.lower()) for name, address in email.utils.getaddresses([value]) if address]
    except RecursionError:
        return []


def _sender(headers: _Headers, mail: Mail) -> tuple[str, str]:
    """The real writer, also where a group has put its own address in From."""
    name, address = next(iter(headers.parties("from")), ("", ""))
    via = _VIA.match(name)
    if not via and address != mail.group:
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
