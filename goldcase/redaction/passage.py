"""One string of a ticket, decoded for reading, with the stretches that recognizers have claimed."""

import html
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal, TypeVar
from urllib.parse import unquote

import regex
from anyascii import anyascii

# body: running text. sender, recipient: a header's names and addresses. person: a field that holds a name.
# value: a subject or a fixture's string. key: a JSON key, tag or intent.
Style = Literal["body", "sender", "recipient", "person", "value", "key"]
T = TypeVar("T")

SHORT = 40
DIGIT = regex.compile(r"\d")

_DISGUISE = regex.compile(
    r"&(?:amp;)?(?:#\d{1,7};?|#[xX][\da-fA-F]{1,6};?|[A-Za-z][A-Za-z\d]{1,9};)|(?:%(?:25)?[\da-fA-F]{2}){1,12}"
    r"|[\p{Cf}\u034f\ufe00-\ufe0f\u00a0\u2000-\u200a\u202f\u2010-\u2012\uff01-\uff5e\U0001d400-\U0001d7ff]|\r(?=\n)"
)
_MAY_BE_DISGUISED = regex.compile(r"[&%=\r]")
_CORE = regex.compile(r"[\w(+#].*[\w)]|\w", regex.DOTALL)
_QUOTED_PRINTABLE = regex.compile(rf"=\r?\n|(?:=[0-9A-F]{{2}}){{1,4}}|{_DISGUISE.pattern}")
_LOOKS_QUOTED_PRINTABLE = regex.compile(r"=(?:20|09)(?:\r?\n|=)|[A-Za-z]=\r?\n[a-z]|=[CE][23]=[89AB][0-9A-F]")
_RUN = regex.compile(r"\p{L}[\p{L}\p{M}]*+|\d++")
_NOT_PLAIN = regex.compile(r"[^a-z0-9]+")
_PIECE = regex.compile(rb"\x00+")


@dataclass(slots=True)
class Span:
    start: int
    end: int
    kind: str
    recognizer: str
    score: float
    identity: str = ""
    form: str = ""
    value: str = field(default="", repr=False)


class Passage:
    def __init__(self, raw: str, style: Style = "value", *, by_staff: bool = False) -> None:
        self.raw, self.style, self.by_staff = raw, style, by_staff
        self.is_topic = style == "key"
        """Whether it says what the ticket is about, as a tag or subject does."""
        self._shifts: list[tuple[int, int, int, int]] = []
        self.text = self._decode()
        self.spans: list[Span] = []
        self.languages: list[tuple[int, str]] = [(0, "en")]
        self._claimed = bytearray(len(self.text))

    def is_free(self, start: int, end: int) -> bool:
        return self._claimed.find(1, start, end) < 0

    @cached_property
    def runs(self) -> list[tuple[str, int, int]]:
        return runs_in(self.text)

    @property
    def is_taken(self) -> bool:
        """Whether nothing is left to claim."""
        return 0 not in self._claimed

    def keep(self, start: int, end: int) -> None:
        """Shield a stretch from the recognizers that follow."""
        self._claimed[start:end] = b"\x01" * (end - start)

    def claim(self, span: Span) -> bool:
        """Take the span if no earlier recognizer has any part of it."""
        if span.start >= span.end or not self.is_free(span.start, span.end):
            return False
        self.keep(span.start, span.end)
        span.value = self.text[span.start : span.end]
        self.spans.append(span)
        return True

    def claim_rest(self, span: Span) -> None:
        """Take whatever is still free of the span, so that an overlap leaves no piece of it behind."""
        for start, end in list(self.free_stretches(span.start, span.end)):
            if core := _CORE.search(self.text[start:end]):
                self.claim(
                    Span(
                        start + core.start(), start + core.end(), span.kind, span.recognizer, span.score, span.identity
                    )
                )

    def widen(self, span: Span, start: int, end: int) -> None:
        """Stretch a claimed span to each side that is free."""
        span.start = start if self.is_free(start, span.start) else span.start
        span.end = end if self.is_free(span.end, end) else span.end
        span.value = self.text[span.start : span.end]
        self.keep(span.start, span.end)

    def free_stretches(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        free = _PIECE.finditer(bytes(self._claimed[start:end]))
        return ((start + match.start(), start + match.end()) for match in free)

    def before(self, position: int, width: int = 40) -> str:
        return self.text[max(0, position - width) : position]

    def language_at(self, position: int) -> str:
        if len(self.languages) == 1:
            return self.languages[0][1]
        return self.languages[bisect_right(self.languages, position, key=lambda part: part[0]) - 1][1]

    def rewritten(self, token_for: Callable[[Span], str]) -> str:
        """The raw text with each claimed span replaced, and every other byte as it was."""
        pieces, done = [], 0
        for span in sorted(self.spans, key=lambda span: span.start):
            start, end = self.raw_range(span)
            pieces += [self.raw[done:start], token_for(span)]
            done = max(done, end)
        return "".join([*pieces, self.raw[done:]])

    def raw_range(self, span: Span) -> tuple[int, int]:
        return self._in_raw(span.start, is_end=False), self._in_raw(span.end - 1, is_end=True)

    def _in_raw(self, position: int, *, is_end: bool) -> int:
        index = bisect_right(self._shifts, position, key=lambda shift: shift[0]) - 1
        if index < 0:
            return position + is_end
        _, end, raw_start, raw_end = self._shifts[index]
        if position < end:
            return raw_end if is_end else raw_start
        return raw_end + position - end + is_end

    def _decode(self) -> str:
        """Undo the encodings that would hide a value from a pattern, noting where each stood."""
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
    return text.lower() if text.isascii() else anyascii(text).lower()


def squeeze(text: str) -> str:
    folded = fold(text)
    return folded if folded.isalnum() else _NOT_PLAIN.sub("", folded)


def remembered(function: Callable[[str], T]) -> Callable[[str], T]:
    """Keep the answers for short texts: the same keys, tags and statuses come in every ticket."""
    cached = lru_cache(maxsize=4096)(function)
    return lambda text: cached(text) if len(text) <= SHORT else function(text)


@remembered
def runs_in(text: str) -> list[tuple[str, int, int]]:
    """Each run of letters or of digits, folded, with its start and end."""
    return [(fold(run[0]), *run.span()) for run in _RUN.finditer(text)]
