"""Single mails from mbox, Maildir, .eml and .msg files."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from pathlib import PurePath

import msgspec

from goldcase.files import digest
from goldcase.schemas.ticket import READ_RECEIPT, Attachment
from goldcase.sources.inputs import Input
from goldcase.sources.mail import headers, mbox, mime, outlook
from goldcase.sources.mail.body import Body
from goldcase.sources.mail.headers import Party
from goldcase.sources.mail.mbox import MAX_MAIL_BYTES

ANONYMOUS = "a mail without a sender or date"
FORMATS = ("mbox", "eml", "msg")

# The headers in which servers and clients say what kind of mail it is.
_MARKS = frozenset(
    "auto-submitted precedence x-autoreply x-autorespond x-mailman-version x-mozilla-status x-spam-flag x-status "
    "x-unsent".split()
)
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
_SPAM = frozenset({"spam", "junk", "junk email"})
_NOBODY = ("", "")


class Mail(msgspec.Struct, array_like=True, gc=False):
    file: str
    line: int
    problem: str = ""
    """Why it could not be read."""
    left_out: str = ""
    """Why it is no part of its thread, although it could be read."""
    id: str = ""
    parents: list[str] = []
    sent_at: str = ""
    subject: str = ""
    name: str = ""
    address: str = ""
    to: tuple[Party, ...] = ()
    cc: tuple[Party, ...] = ()
    group: str = ""
    """The address of the list or group that the mail came through."""
    via_list_server: bool = False
    reply_to: Party = _NOBODY
    body: str = ""
    attachments: list[Attachment] = []
    tags: list[str] = []

    @property
    def recipients(self) -> set[str]:
        return {address for _, address in self.to + self.cc}


def read(file: Input, raw_mails: Iterable[tuple[int, bytes]] | None = None) -> Iterator[Mail]:
    """All of a file's mails, or those given with their lines."""
    if raw_mails is None:
        raw_mails = mbox.Mails(file) if file.format == "mbox" else [(1, file.head(MAX_MAIL_BYTES + 1))]
    name, marks, is_msg = file.name, _folder_marks(file), file.format == "msg"
    return (_parse(raw, Mail(name, line), marks, is_msg=is_msg) for line, raw in raw_mails)


def _folder_marks(file: Input) -> set[str]:
    """The name of a mail's folder, and its Maildir flags, as if they were labels."""
    path = PurePath(file.member or file.location)
    in_maildir = path.parent.name in ("cur", "new")
    is_own_folder = file.format == "mbox" and path.name != "mbox"
    folder = path.parent.parent if in_maildir else path if is_own_folder else path.parent
    flags = path.name.partition(":2,")[2] if in_maildir else ""
    name = folder.name.lower().removesuffix(".gz").removesuffix(".mbox").rpartition(".")[2]
    return {name, *(label for flag, label in (("D", "draft"), ("T", "trash")) if flag in flags)}


def _parse(raw: bytes, mail: Mail, labels: set[str], *, is_msg: bool) -> Mail:
    if len(raw) > MAX_MAIL_BYTES:
        return Mail(mail.file, mail.line, f"a mail over {MAX_MAIL_BYTES // 2**20} MB")
    if b"\n" not in raw and b"\rFrom " in raw and not is_msg:
        return Mail(mail.file, mail.line, "a mailbox with the line ends of classic Mac OS")
    try:
        message = outlook.from_msg(raw) if is_msg else mime.parse(raw.removeprefix(BOM_UTF8))
        body = Body.of(message)
    except mime.TooComplex:
        return Mail(mail.file, mail.line, f"a mail with over {mime.MAX_PARTS} parts or {mime.MAX_NESTING} levels")
    except outlook.Unreadable:
        return Mail(mail.file, mail.line, "a damaged .msg file")
    mail.body, mail.attachments = body.text, body.attachments
    _read_envelope(mail, message.headers)
    if "x-gmail-labels" in message.headers:
        labels = labels | {
            one.strip('" ') for one in headers.text(message.headers["x-gmail-labels"]).lower().split(",")
        }
    marks = {name: headers.text(message.headers[name]) for name in _MARKS if name in message.headers}
    mail.via_list_server = bool(marks.get("x-mailman-version"))
    mail.tags = _tags(marks, labels, mail.subject, message)
    mail.left_out = _why_left_out(marks, labels, body)
    return mail


def _read_envelope(mail: Mail, raw: dict[str, str]) -> None:
    mail.subject = headers.text(raw.get("subject", ""))
    mail.sent_at = headers.time(raw.get("date", "")) or headers.time(raw.get("received", "").rpartition(";")[2])
    mail.to = headers.parties(raw.get("to", ""))
    mail.cc = headers.parties(raw.get("cc", ""))
    mail.group = headers.first_address(raw.get("list-post", "").strip() or raw.get("x-beenthere", ""))
    mail.reply_to = (headers.parties(raw.get("reply-to", "")) or [_NOBODY])[0]
    mail.name, mail.address = _sender(raw, mail)
    if not (mail.sent_at and (mail.address or mail.name)):
        mail.problem = ANONYMOUS
    own_ids = headers.message_ids(raw.get("message-id", ""))
    mail.id = own_ids[0] if own_ids else digest([mail.address, mail.sent_at, mail.subject, mail.body])
    if "references" in raw or "in-reply-to" in raw:
        parents = headers.message_ids(raw.get("references", "")) + headers.message_ids(raw.get("in-reply-to", ""))
        mail.parents = list(dict.fromkeys(parents))


def _sender(raw: dict[str, str], mail: Mail) -> Party:
    """The real writer, also where a group has put its own address in From."""
    name, address = (headers.parties(raw.get("from", "")) or [_NOBODY])[0]
    via = (" via " in name or " through " in name) and _VIA.match(name)
    if not via and address != mail.group:
        return name, address
    mail.group, name = address, via["name"] if via else name
    for header in ("x-original-from", "x-original-sender", "reply-to"):
        for real_name, real in headers.parties(raw.get(header, "")):
            if real != address:
                return real_name or name, real
    return name, next((real for real_name, real in mail.cc if real_name == name), "")


def _tags(marks: dict[str, str], labels: set[str], subject: str, message: mime.Part) -> list[str]:
    tags = []
    if marks.get("x-spam-flag", "").lower() == "yes" or not _SPAM.isdisjoint(labels):
        tags.append("spam")
    if message.form.media_type == "multipart/report":
        tags.append("bounce")
        if "disposition-notification" in message.headers.get("content-type", "").lower():  # RFC 8098's report-type
            tags.append(READ_RECEIPT)
    if _AUTO_REPLY_SUBJECT.match(subject) or (
        marks
        and (
            marks.get("auto-submitted", "").lower().startswith("auto-replied")
            or marks.get("x-autoreply")
            or marks.get("x-autorespond")
            or marks.get("precedence", "").lower() == "auto_reply"
        )
    ):
        tags.append("auto-reply")
    return tags


def _why_left_out(marks: dict[str, str], labels: set[str], body: Body) -> str:
    status = marks.get("x-mozilla-status")
    is_expunged = status and re.fullmatch(r"[0-9a-fA-F]{4}", status) and int(status, 16) & _THUNDERBIRD_EXPUNGED
    if labels & _DRAFTS or marks.get("x-unsent") == "1":
        return "a draft"
    if labels & _BINS or is_expunged or "D" in marks.get("x-status", ""):
        return "a mail in the bin"
    return "a mail whose text is encrypted or unreadable" if body.has_unreadable_part and not body.text.strip() else ""
