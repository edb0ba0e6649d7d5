"""An mbox cut into its mails."""

import re
from collections.abc import Iterator

from goldcase.sources.inputs import MAX_LINE_BYTES, Input

MAX_MAIL_BYTES = 100 * 2**20
BLOCK_BYTES = 2**18
WHOLE = (0, 2**62)

# A body line may begin with "From " too, but does not go on to a time and a year.
_SEPARATOR = re.compile(rb"\nFrom \S.{0,300} \d\d?:\d\d(?::\d\d)?.{0,12} \d{4}.{0,12}\r?$", re.MULTILINE)
_ESCAPED = re.compile(rb"\n>(?=>*+From )")
_QUOTED_FROM = re.compile(rb"From (?<=>From )")  # quicker to rule out, as mail is full of >
_BLANK_LINES = re.compile(rb"(?:[ \t\r]*\n)*")


class Mails:
    """The mails whose separator starts in a byte range, each with its line. One that is too long is cut short."""

    def __init__(self, file: Input, span: tuple[int, int] = WHOLE) -> None:
        self._file, self._span = file, span
        self.lines = 0
        """How many start in the range, once it has been read. A mail's line counts from the range's start."""

    def __iter__(self) -> Iterator[tuple[int, bytes]]:
        has_begun, end = not self._span[0], self._span[1]  # a file's first mail may lack its separator
        pieces: list[bytes] = []
        line = seen = size = 0
        for offset, block in self._blocks():
            if offset < end < offset + len(block):
                self.lines = seen + block.count(b"\n", 0, end - offset)
            start, counted = 1, 0
            for separator in _SEPARATOR.finditer(block):
                at = separator.start() + 1
                if has_begun:
                    yield from _mail(line, [*pieces, block[start:at]])
                if offset + at > end:
                    return
                line = seen = seen + block.count(b"\n", counted, at)
                has_begun, pieces, size, start, counted = True, [], 0, separator.end() + 1, at
            seen += block.count(b"\n", counted, -1)
            if has_begun and size <= MAX_MAIL_BYTES:
                pieces.append(block[start:])
                size += len(pieces[-1])
            elif not has_begun and offset >= end:
                return
        yield from _mail(line, pieces)

    def _blocks(self) -> Iterator[tuple[int, bytes]]:
        """Whole lines with their offset, after a line end, which makes the separator quick to search for."""
        offset = self._span[0]
        with self._file.open() as raw:
            if offset:
                raw.seek(offset - 1)
                offset += len(raw.readline(MAX_LINE_BYTES)) - 1
            while block := raw.read(BLOCK_BYTES):
                block = b"".join((b"\n", block, raw.readline(MAX_LINE_BYTES)))
                yield offset, block
                offset += len(block) - 1


def _mail(line: int, pieces: list[bytes]) -> list[tuple[int, bytes]]:
    raw = b"".join(pieces)
    if not line:
        blank = _BLANK_LINES.match(raw)[0]  # type: ignore[index]
        line, raw = blank.count(b"\n") + 1, b"" if raw.isspace() else raw[len(blank) :]
    return [(line, _ESCAPED.sub(b"\n", b"\n" + raw)[1:] if _QUOTED_FROM.search(raw) else raw)] if raw else []
