"""Walking through a JSON text that is too large to hold, one value at a time."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from goldcase.sources.inputs import MAX_LINE_BYTES

READ_CHARS = 2**20

# So near the end of the text held, a number, `false` or an escape may only seem whole, or wrong.
_LONGEST_WORD = 16
_SPACE = re.compile(r"[\s\ufeff\x1a]*")
_raw_decode = json.JSONDecoder().raw_decode


@dataclass
class NotJson(Exception):
    line: int


@dataclass
class TooLong(Exception):
    line: int
    limit: int


class Stream:
    """Values come as their text. Unlike the parsers made for streams, `json` gets past NaN and half an emoji."""

    def __init__(self, text: IO[str]) -> None:
        self._text, self._held, self._at, self._lines = text, "", 0, 1

    def peek(self) -> str:
        """The next character that is no space, or "" at the end."""
        while True:
            self._at = _SPACE.match(self._held, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._held) or not self._read_on():
                return self._held[self._at : self._at + 1]

    def value(self, limit: int = MAX_LINE_BYTES) -> str:
        self.peek()
        while True:
            try:
                end = _raw_decode(self._held, self._at)[1]
            except json.JSONDecodeError as error:
                problem = NotJson(self._line(error.pos))
                is_cut_off = error.msg.startswith("Unterminated") or error.pos + _LONGEST_WORD > len(self._held)
                if is_cut_off and len(self._held) - self._at > limit:
                    raise TooLong(self._line(self._at), limit) from None
                if not (is_cut_off and self._read_on()):
                    raise problem from None
            except (ValueError, RecursionError):
                raise NotJson(self._line(self._at)) from None
            else:
                if end + _LONGEST_WORD < len(self._held) or not self._read_on():
                    found, self._at = self._held[self._at : end], end
                    return found

    def items(self) -> Iterator[str]:
        return (self.value() for _ in self._entries("[", "]"))

    def names(self) -> Iterator[str]:
        """Those of an object. The caller reads each one's value before asking for the next."""
        for _ in self._entries("{", "}"):
            if self.peek() != '"':
                raise NotJson(self._line(self._at))
            name = json.loads(self.value())
            self._take(":")
            yield name

    def end(self) -> None:
        if self.peek() == ",":
            self._at += 1
        self._take("")

    def _entries(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        if self.peek() != closing:
            yield
            while self.peek() == ",":
                self._at += 1
                yield
        self._take(closing)

    def _take(self, mark: str) -> None:
        if self.peek() != mark:
            raise NotJson(self._line(self._at))
        self._at += len(mark)

    def _line(self, at: int) -> int:
        return self._lines + self._held.count("\n", 0, at)

    def _read_on(self) -> bool:
        """At least as much again as is held, so that a long value is tried only a few times."""
        if more := self._text.read(max(READ_CHARS, len(self._held) - self._at)):
            self._lines += self._held.count("\n", 0, self._at)
            self._held, self._at = self._held[self._at :] + more, 0
        return bool(more)
