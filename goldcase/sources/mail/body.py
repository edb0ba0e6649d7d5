"""The text of a mail as a mail client shows it, and its attachments."""

import re
from dataclasses import dataclass, field

from goldcase.schemas.ticket import Attachment
from goldcase.sources.mail import headers, outlook
from goldcase.sources.mail.charsets import decode
from goldcase.sources.mail.mime import Part
from goldcase.text.html import Html
from goldcase.text.markers import HIDDEN_OPEN

_TNEF = ("application/ms-tnef", "application/vnd.ms-tnef")
_COMPARED = 2000
_LINK_TARGET = re.compile(r"<\w+:[^<>\s]*>")


@dataclass(slots=True)
class Body:
    text: str = ""
    attachments: list[Attachment] = field(default_factory=list)
    has_unreadable_part: bool = False

    @classmethod
    def of(cls, message: Part) -> "Body":
        body = cls()
        text = "\n".join(filter(None, map(str, body._texts(message))))
        body.text = text.replace("\r\n", "\n") if "\r" in text else text
        return body

    def _texts(self, part: Part) -> list[str | Html]:
        """HTML is not laid out until it is known to be needed."""
        if part.children is None:
            return self._leaf(part)
        if part.form.media_type == "message/rfc822":
            inner = part.children[0]
            shown = (name for name in ("from", "date", "subject", "to") if inner.headers.get(name, "").strip())
            lines = (f"{name.title()}: {headers.text(inner.headers[name])}" for name in shown)
            return ["\n".join(["", "---------- Forwarded message ----------", *lines, ""]), *self._texts(inner)]
        if part.form.media_type == "multipart/alternative":
            return [_best_alternative(list(map(self._texts, part.children)))]
        texts = [text for child in part.children for text in self._texts(child)]
        return _without_repeats(list(map(str, texts))) if len(texts) > 1 else texts

    def _leaf(self, part: Part) -> list[str | Html]:
        form, content = part.form, part.content()
        if form.media_type in ("text/plain", "text/html") and not form.filename:
            text = decode(content, form.charset)
            if form.media_type == "text/html":
                return [Html(text)]
            return [_unflowed(text, delete_space=form.deletes_space) if form.is_flowed else text]
        if form.media_type in _TNEF or (form.filename or "").lower() == "winmail.dat":
            try:
                return self._texts(outlook.from_tnef(content))
            except outlook.Unreadable:
                self.has_unreadable_part = True
                self.attachments.append({"type": _TNEF[0], "size": len(content)})
        elif "signature" not in form.media_type:
            self.has_unreadable_part |= form.media_type.endswith(("pkcs7-mime", "pgp-encrypted"))
            self.attachments.append({"type": form.media_type, "size": len(content)})
        return []


def _without_repeats(texts: list[str]) -> list[str | Html]:
    """Outlook sends the text twice: plain, and again inside winmail.dat."""
    if len({tuple(text.split(maxsplit=5)[:5]) for text in texts}) == len(texts):
        return [*texts]
    return [*{tuple(text.split()): text for text in texts}.values()]


def _unflowed(text: str, *, delete_space: bool) -> str:
    """RFC 3676's soft line breaks fall anywhere, even inside a card number, which no recognizer would then see."""
    lines: list[str] = []
    open_quote = None  # the marks of a paragraph that goes on
    for line in text.replace("\r\n", "\n").split("\n"):
        words = line.lstrip(">")
        quote, words = line[: len(line) - len(words)], words.removeprefix(" ")
        if delete_space and words == " " and open_quote is None:
            continue
        goes_on = words[-1:] == " " and words != "-- "
        if quote != open_quote or words == "-- ":
            lines.append(f"\n{quote} " if quote else "\n")
        lines.append(words[:-1] if goes_on and delete_space else words)
        open_quote = quote if goes_on else None
    return "".join(lines)[1:]


def _best_alternative(choices: list[list[str | Html]]) -> str:
    """The writer's own plain text, unless the HTML hides something or says something else, as beside a stub."""
    match choices:
        case [[str(plain)], [Html() as html]] if _clearly_agree(plain, html):
            return plain
    texts = list(filter(str.strip, ("\n".join(map(str, choice)) for choice in choices))) or [""]
    plain, rich = texts[0], texts[-1]
    shown = set(re.findall(r"\w+", _LINK_TARGET.sub("", rich[:_COMPARED])))
    is_stub = len(plain.strip()) < len(rich) / 3 or sum(word in plain for word in shown) < 0.6 * len(shown)
    return rich if is_stub or HIDDEN_OPEN in rich else plain


def _clearly_agree(plain: str, html: Html) -> bool:
    """Nearly all do, by a margin that laying out the HTML, at ten times the cost, could not undo."""
    if not (sketch := html.sketch()) or len(plain.strip()) < 0.5 * (len(sketch.text) + sketch.link_length):
        return False
    words = set(sketch.text.lstrip()[: _COMPARED // 2].split())
    missing = [word for word in words.difference(plain[:_COMPARED].split()) if word not in plain]
    return len(missing) < 0.15 * len(words)
