"""Requests so short that anyone could have written them, which count only where they are all that someone said."""

import re
from collections.abc import Iterator
from itertools import accumulate, groupby

from goldcase.overlaps import letter_runs
from goldcase.text.html import html_to_text
from goldcase.text.markers import SALUTATION

TINY, SHORTEST = 40, 12
LONGEST_LINE = 120
MOST_TURNS = 6

_TWO_BYTES = bytes(range(0xC2, 0xE0))
_HTML = re.compile(r"(?i)</(?:p|div|td|span|body)>|<br\b")
_BORDER = re.compile(rf"\W*(?:</?\w+>|[\w ]{{1,30}}:|{SALUTATION})?\W*")


def size(run: bytes) -> int:
    """In letters, of which a Chinese or Japanese character is worth three."""
    return len(run.translate(None, _TWO_BYTES))


def utterances(texts: list[str]) -> Iterator[tuple[int, bytes]]:
    """What may be a whole request in a row, and in which of its texts."""
    texts = [html_to_text(text) if _HTML.search(text) else text for text in texts]
    for position, text in enumerate(texts):
        turns = accumulate(texts[position : position + MOST_TURNS], lambda said, more: said + more[:LONGEST_LINE])
        for said in (*turns, *_parts(text, is_prompt=position == 0)):
            if len(said) < LONGEST_LINE:
                yield position, letter_runs.letters(said)


def _parts(text: str, *, is_prompt: bool) -> Iterator[str]:
    """The last line under an instruction, what follows `Customer:`, a whole quote, or all between tags or fences."""
    lines = list(filter(str.strip, text.splitlines()))
    yield from lines[-1:] if is_prompt or len(text) < 400 else ()
    yield from (line.partition(": ")[2] for line in lines if ": " in line)
    for _, block in groupby(lines, _layer):
        yield "\n".join(block)


def _layer(line: str) -> bool | None:
    """Whether a line is quoted, or None if it is only a border."""
    return None if len(line) < 50 and _BORDER.fullmatch(line) else line.lstrip().startswith(">")
