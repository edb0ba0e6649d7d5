"""The text of a mail as a mail client shows it, and its attachments."""

import email.errors
import email.header
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import formatflowed
import webencodings

from goldcase.schemas.ticket import Attachment
from goldcase.sources.mail import outlook
from goldcase.text.html import html_to_text
from goldcase.text.markers import HIDDEN_OPEN

_TNEF = ("application/ms-tnef", "application/vnd.ms-tnef")
_MISREAD = re.compile(r"[\xc2-\xf4][^\x00-\x7f]|[\x80-\x9f]")
_LINK_TARGET = re.compile(r"<\w+:[^<>\s]*>")


def decode(content: bytes, charset: str | None) -> str:
    """Labels mean what they mean to a browser. Mail with none, or with one that cannot be right, is Windows-1252."""
    stated = webencodings.lookup(charset or "") or webencodings.UTF8
    try:
        text = stated.codec_info.decode(content)[0]
    except UnicodeError:
        # Latin-1 has a character for every byte, and ftfy reads its control characters as Windows-1252 meant them.
        text = content.decode("latin-1")
    # Looking first for the marks of a wrong label saves a quarter of the time that a real mailbox takes.
    if text.isascii() or not _MISREAD.search(text):
        return text
    import ftfy

    return ftfy.fix_encoding(text)


def header_text(raw: str) -> str:
    """A header with its 8-bit text decoded and its lines unfolded."""
    raw = raw[:50_000]
    return " ".join((raw if raw.isascii() else decode(raw.encode(errors="surrogateescape"), None)).split())


def decode_words(value: str) -> str:
    """Without RFC 2047's `=?utf-8?q?...?=`."""
    try:
        parts = email.header.decode_header(value) if "=?" in value and value.isascii() else [(value, None)]
    except (email.errors.HeaderParseError, ValueError):
        parts = [(value, None)]
    return " ".join(
        "".join(decode(part, charset) if isinstance(part, bytes) else part for part, charset in parts).split()
    )


@dataclass
class Body:
    text: str = ""
    attachments: list[Attachment] = field(default_factory=list)
    has_unreadable_part: bool = False

    @classmethod
    def of(cls, message: Any) -> "Body":
        body = cls()
        body.text = "\n".join(filter(None, body._texts(message))).replace("\r\n", "\n")
        return body

    def _texts(self, part: Any) -> Iterator[str]:
        media_type = part.get_content_type()
        if media_type == "message/rfc822" and part.is_multipart():
            inner = part.get_payload(0)
            raw = {name.lower(): value for name, value in reversed(list(inner.raw_items()))}
            shown = (name for name in ("from", "date", "subject", "to") if raw.get(name))
            headers = (f"{name.title()}: {decode_words(header_text(raw[name]))}" for name in shown)
            yield "\n".join(["", "---------- Forwarded message ----------", *headers, ""])
            yield from self._texts(inner)
        elif media_type == "multipart/alternative" and part.is_multipart():
            yield _best_alternative(["\n".join(self._texts(choice)) for choice in part.get_payload()])
        elif part.is_multipart():
            texts = [text for child in part.get_payload() for text in self._texts(child)]
            # Outlook sends the text twice: plain, and again inside winmail.dat.
            yield from {tuple(text.split()): text for text in texts}.values() if len(texts) > 1 else texts
        else:
            yield from self._leaf(part, media_type, part.get_payload(decode=True) or b"")

    def _leaf(self, part: Any, media_type: str, content: bytes) -> Iterator[str]:
        if media_type in ("text/plain", "text/html") and not part.get_filename():
            text = decode(content, part.get_content_charset())
            if media_type == "text/html":
                yield html_to_text(text)
            elif "flowed" in str(part["content-type"]).lower():
                yield _unflowed(text, delete_space=str(part.get_param("delsp")).lower() == "yes")
            else:
                yield text
        elif media_type in _TNEF or (part.get_filename() or "").lower() == "winmail.dat":
            try:
                yield from self._texts(outlook.from_tnef(content))
            except outlook.Unreadable:
                self.has_unreadable_part = True
                self.attachments.append({"type": _TNEF[0], "size": len(content)})
        elif "signature" not in media_type:
            self.has_unreadable_part |= media_type.endswith(("pkcs7-mime", "pgp-encrypted"))
            self.attachments.append({"type": media_type, "size": len(content)})


def _unflowed(text: str, *, delete_space: bool) -> str:
    """RFC 3676's soft line breaks fall anywhere, even inside a card number, which no recognizer would then see."""
    content = re.sub(r"\r?\n", "\r\n", text).encode(errors="replace")
    chunks = formatflowed.decode(content, delete_space=delete_space, character_set="utf-8")
    return "\n".join(f"{'>' * about['quotedepth']} {line}" if about["quotedepth"] else line for about, line in chunks)


def _best_alternative(texts: list[str]) -> str:
    """The writer's own plain text, unless the HTML hides something or says something else, as beside a stub."""
    texts = list(filter(str.strip, texts)) or [""]
    plain, rich = texts[0], texts[-1]
    shown = set(re.findall(r"\w+", _LINK_TARGET.sub("", rich[:2000])))
    is_stub = len(plain.strip()) < len(rich) / 3 or sum(word in plain for word in shown) < 0.6 * len(shown)
    return rich if is_stub or HIDDEN_OPEN in rich else plain
