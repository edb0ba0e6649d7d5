"""The masks that another redactor leaves in a corpus, and what they may stand for."""

import re
from itertools import pairwise

import numpy as np

from goldcase.overlaps import letter_runs
from goldcase.overlaps.letter_runs import FINE

LONGEST_HIDDEN = 60
MOST_PLAIN_LETTERS = 16
"""Room for a name in lower case, or the words between two masks, but not for another request."""
MOST_MASKS = 500

MASK = re.compile(
    r"[\[<{](?:[A-Z][A-Z_ \d]{1,30}|(?i:redacted|email|phone|name|person|address|order)[\w .]{0,20})[\]>}]"
    r"|X{4,}|\*{4}|█|\b0{4,}"
)


def hidden_letters(text: str, run: bytes, written: list[str]) -> np.ndarray:
    """The letters of `text` that a mask in `written` stands for, and those on each side by which its place is known."""
    hidden, reached = np.zeros(len(run), bool), 0
    pieces = [piece for one in filter(MASK.search, written) for piece in map(letter_runs.letters, MASK.split(one))]
    if not (pieces := [piece for piece in pieces if len(piece) >= 5]):
        return hidden
    words = text.split()
    is_plain = np.repeat(
        [not re.search(r"[A-ZÀ-Þ\d@]", word) for word in words], [len(letter_runs.letters(w)) for w in words]
    )
    for before, after in pairwise([b"", *pieces[:MOST_MASKS], b""]):
        start = run.find(before[-FINE:], reached)
        gap = start + len(before[-FINE:])
        end = run.find(after[:FINE], gap) if after else len(run)
        if start >= 0 and 0 <= end - gap <= LONGEST_HIDDEN and is_plain[gap:end].sum() <= MOST_PLAIN_LETTERS:
            hidden[start : end + len(after[:FINE])], reached = True, end
    return hidden
