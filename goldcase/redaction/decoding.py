"""Undoing the encodings and invisible characters that would hide a value from a detector."""

import html
import unicodedata
from bisect import bisect_right
from urllib.parse import unquote

import regex
from anyascii import anyascii

_DISGUISE = regex.compile(
    r"&(?:amp;)?(?:#\d{1,7};?|#[xX][\da-fA-F]{1,6};?|[A-Za-z][A-Za-z\d]{1,9};)|(?:%(?:25)?[\da-fA-F]{2}){1,12}"
    r"|[\p{Cf}\u034f\ufe00-\ufe0f\u00a0\u2000-\u200a\u202f\u2010-\u2012\uff01-\uff5e\U0001d400-\U0001d7ff]|\r(?=\n)"
    r"|\p{L}\p{M}+"
)
_MAY_BE_DISGUISED = regex.compile(r"[&%=\r]")
_QUOTED_PRINTABLE = regex.compile(rf"=\r?\n|(?:=[0-9A-F]{{2}}){{1,4}}|{_DISGUISE.pattern}")
_LOOKS_QUOTED_PRINTABLE = regex.compile(r"=(?:20|09)(?:\r?\n|=)|[A-Za-z]=\r?\n[a-z]|=[CE][23]=[89AB][0-9A-F]")


class Decoded:
    """A string as a reader sees it, in `text`, with the way back to its place in `raw`."""

    def __init__(self, raw: str) -> None:
        self.raw = raw
        self._shifts: list[tuple[int, int, int, int]] = []
        self.text = self._decode()

    def raw_range(self, start: int, end: int) -> tuple[int, int]:
        return self._in_raw(start, is_end=False), self._in_raw(end - 1, is_end=True)

    def _in_raw(self, position: int, *, is_end: bool) -> int:
        index = bisect_right(self._shifts, position, key=lambda shift: shift[0]) - 1
        if index < 0:
            return position + is_end
        _, end, raw_start, raw_end = self._shifts[index]
        if position < end:
            return raw_end if is_end else raw_start
        return raw_end + position - end + is_end

    def _decode(self) -> str:
        if self.raw.isascii() and not _MAY_BE_DISGUISED.search(self.raw):
            return self.raw
        pattern = _QUOTED_PRINTABLE if _LOOKS_QUOTED_PRINTABLE.search(self.raw) else _DISGUISE
        shrunk = 0

        def reveal(match: regex.Match[str]) -> str:
            nonlocal shrunk
            plain = _plain(match[0])
            if plain != match[0]:
                start = match.start() - shrunk
                self._shifts.append((start, start + len(plain), *match.span()))
                shrunk += len(match[0]) - len(plain)
            return plain

        return pattern.sub(reveal, self.raw)


def _plain(disguised: str) -> str:
    if disguised[0] == "&":
        disguised = html.unescape(html.unescape(disguised))
    elif disguised[0] == "%":
        disguised = unquote(unquote(disguised))
    elif disguised[0] == "=":
        disguised = "" if "\n" in disguised else unquote(disguised.replace("=", "%"))
    visible = regex.sub(r"[\p{Cf}\u034f\ufe00-\ufe0f\r]", "", disguised)
    return regex.sub("[\u2010-\u2012]", "-", unicodedata.normalize("NFKC", visible))


def fold(text: str) -> str:
    """The spelling under which two forms of a word count as the same: no case, no accents."""
    return text.lower() if text.isascii() else anyascii(text).lower() or text


def squeeze(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))
