"""Outlook's own formats, .msg and winmail.dat, as ordinary MIME parts."""

import logging
import mimetypes
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from email.utils import format_datetime, formataddr
from typing import Any

from goldcase.sources.mail.mime import Form, Part, headers_in

_UNSENT = 0x8
_RECIPIENT_HEADERS = {1: "To", 2: "Cc"}


class Unreadable(Exception):
    pass


@contextmanager
def _library_errors() -> Iterator[None]:
    """On damaged input these libraries raise anything from struct.error to a bare Exception, and quote the input."""
    logging.getLogger("tnefparse").disabled = True
    try:
        yield
    except Exception:
        raise Unreadable from None


def from_tnef(content: bytes) -> Part:
    from tnefparse import TNEF

    with _library_errors():
        tnef = TNEF(content, do_checksum=False)
        plain, html = (
            text.decode(tnef.codepage or "cp1252", "replace") if isinstance(text, bytes) else text
            for text in (tnef.body, tnef.htmlbody)
        )
        files = [(mimetypes.guess_type(one.long_filename())[0], one.data) for one in tnef.attachments]
        return _message(plain or (None if html else _from_rtf(tnef.rtfbody)), html, files)


def from_msg(content: bytes) -> Part:
    import compressed_rtf
    import oxmsg
    from oxmsg.domain import constants as ids

    with _library_errors():
        msg = oxmsg.Message.load(content)
        plain, html, properties = msg.body, msg.html_body, msg.properties
        if not (plain or html) and (packed := properties.binary_prop_value(ids.PID_RTF_COMPRESSED)):
            plain = _from_rtf(compressed_rtf.decompress(packed))
        files = [(mimetypes.guess_type(one.file_name or "")[0], one.file_bytes) for one in msg.attachments]
        message = _message(plain, html, files)
        # Received mail keeps its headers. Sent mail has none, only Outlook's properties.
        received = properties.str_prop_value(ids.PID_TRANSPORT_MESSAGE_HEADERS) or ""
        for name, value in [*headers_in(received).items(), *_headers(msg, ids)]:
            if value and value.strip():
                message.headers.setdefault(name.lower(), value)
        return message


def _headers(msg: Any, ids: Any) -> Iterator[tuple[str, str | None]]:
    text = msg.properties.str_prop_value
    sent = msg.sent_date or msg.properties.date_prop_value(ids.PID_MESSAGE_DELIVERY_TIME)
    yield (
        "From",
        _party(text(ids.PID_SENDER_NAME), text(ids.PID_SENDER_SMTP_ADDRESS) or text(ids.PID_SENDER_EMAIL_ADDRESS)),
    )
    yield "Date", sent and format_datetime(sent)
    yield "Subject", msg.subject
    yield "Message-ID", text(ids.PID_INTERNET_MESSAGE_ID)
    yield "In-Reply-To", text(ids.PID_IN_REPLY_TO_ID)
    yield "References", text(ids.PID_INTERNET_REFERENCES)
    yield "X-Unsent", "1" if (msg.properties.int_prop_value(ids.PID_MESSAGE_FLAGS) or 0) & _UNSENT else None
    for code, name in _RECIPIENT_HEADERS.items():
        people = (one for one in msg.recipients if one.properties.int_prop_value(ids.PID_RECIPIENT_TYPE) == code)
        yield name, ", ".join(_party(one.name, one.email_address) for one in people)


def _party(name: str | None, address: str | None) -> str:
    """Inside one Exchange organisation, a person may have a directory path and no mail address."""
    if address and "@" not in address:
        address = "colleague@exchange.invalid"
    return formataddr((name or "", address)) if address and address.isascii() else address or ""


def _from_rtf(rtf: bytes | None) -> str:
    from striprtf.striprtf import rtf_to_text

    return str(rtf_to_text(rtf.decode("latin-1"), errors="replace")) if rtf else ""


def _message(plain: str | None, html: str | None, files: Iterable[tuple[str | None, bytes | None]]) -> Part:
    texts = {"text/plain": plain, "text/html": html}
    choices = [
        Part({}, Form(name), encoded=text.rstrip("\0").encode(errors="replace")) for name, text in texts.items() if text
    ]
    attached = [
        Part({}, Form((media_type or "application/octet-stream").lower(), filename="attached"), encoded=content or b"")
        for media_type, content in files
    ]
    return Part({}, Form("multipart/mixed"), [Part({}, Form("multipart/alternative"), choices), *attached])
