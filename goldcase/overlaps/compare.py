"""Deciding whether one row of a corpus holds a copy of one text."""

import re
from functools import cached_property
from typing import Literal

import numpy as np
from rapidfuzz import fuzz

from goldcase.overlaps import letter_runs, masks
from goldcase.overlaps.letter_runs import FINE
from goldcase.text.markers import SALUTATION

ALIKE = 90
RARELY_USUAL = 0.25
Match = Literal["any copy", "word for word", "a whole turn"]

_NUMBER = re.compile(rb"(\D{5})(\d{4,})")
# A redactor's 0000 or 9999 is no other number.
_REAL_NUMBER = re.compile(rb"(?!(\d)\1{3})\d{4}")
_VALUE = re.compile(r"(?<!\S)\S{0,64}?(?:@|\d{3})\S*")
_SALUTATION = re.compile(rf"\s*(?:{SALUTATION}|[A-Z]\S*(?: [A-Z]\S*){{0,3}}[,:])\s*")
_PERSONAL = re.compile(r"(?i)\?|\b(?:i|my|me|ich|mein\w*|je|mon|mi)\b")


def without_impersonal_end(text: str) -> str:
    """The text up to its last paragraph that asks something or speaks for its writer. What follows may be a footer."""
    paragraphs = re.split(r"\n\s*\n", text)
    last = max((number for number, paragraph in enumerate(paragraphs) if _PERSONAL.search(paragraph)), default=0)
    return "\n\n".join(paragraphs[: last + 1])


class SoughtText:
    def __init__(self, text: str, match: Match = "any copy") -> None:
        self.match = match
        self.paragraphs = [paragraph for paragraph in re.split(r"\n\s*\n", text) if paragraph.strip()]
        runs = [letter_runs.letters(paragraph) for paragraph in self.paragraphs]
        self.run = b"".join(runs)
        self.ends = np.cumsum([len(run) for run in runs])
        self.common = np.zeros(len(self.run), bool)
        """The letters that lie in wording that many rows or tickets share."""
        self.is_usual = self.common
        """Those that many tickets share. Wording that only rows share may be this very text, repeated."""
        self.is_stock = False
        """Whether most of it is stock phrases, as with a web form. Then a likeness alone proves little."""
        self._numbers = _NUMBER.findall(self.run)[:20]

    @cached_property
    def _hashes(self) -> np.ndarray:
        return letter_runs.hashes(self.run, FINE)

    def score(self, row: bytes, written: list[str]) -> tuple[float, str] | None:
        """The share of the text that the row holds and why that makes it a copy, or None if it is no copy.

        `written` is the row as the corpus has it.
        """
        if self.run in row and (self.match != "a whole turn" or self.run in map(letter_runs.letters, written)):
            return 1.0, "same text"
        if self.match != "any copy" or (self.is_stock and self._names_other_numbers(row)):
            return None
        held = letter_runs.covered(letter_runs.among(self._hashes, letter_runs.hashes(row, FINE)), FINE)
        share = int(np.count_nonzero(held)) / len(self.run)
        closer_look = self._copy_of_stock if self.is_stock else self._copy_in_pieces
        reason = self._plain_copy(held, share) or closer_look(row, written, held, share)
        if not reason or (self._is_only_footer(held) and self._is_only_footer(held | self._behind_masks(written))):
            return None
        return share, reason

    def _names_other_numbers(self, row: bytes) -> bool:
        """Whether the row has none of the text's numbers, and another where one stood: a different customer's order."""
        return not any(number in row for _, number in self._numbers) and self._replaces_a_number(row)

    def _replaces_a_number(self, row: bytes) -> bool:
        places = (
            row.find(before) + len(before) for before, number in self._numbers if before in row and number not in row
        )
        return any(_REAL_NUMBER.match(row, place) for place in places)

    def _plain_copy(self, held: np.ndarray, share: float) -> str | None:
        size, own = len(self.run), ~self.common
        if share >= 0.9 and letter_runs.longest_run(~held) <= 20 and size >= 60:
            return "same text with small changes"
        own_held = np.count_nonzero(held & own)
        if own_held < 50:
            return None
        own_share = own_held / np.count_nonzero(own)
        if own_share >= (0.8 if size < 120 else 0.62) and share >= 0.5:
            return "edited copy"
        passage = letter_runs.longest_run(held & own)
        opens = bool(held[: min(size, 30)].all())
        if (
            (passage >= 100 and own_share >= 0.35)
            or (passage >= 250 and own_share >= 0.15)
            or (opens and passage >= 60 and own_share >= 0.5)
        ):
            return "partial copy"
        return None

    def _copy_in_pieces(self, row: bytes, written: list[str], held: np.ndarray, share: float) -> str | None:
        """Typing slips in a short text, or masks close together, leave pieces too small to be held."""
        if share < 0.3 or np.count_nonzero(held & ~self.common) < 25:
            return None
        if 50 <= len(self.run) <= min(200, len(row) * 1.2) and fuzz.partial_ratio(self.run, row, score_cutoff=ALIKE):
            return "same text with small changes"
        return (
            "masked copy" if (hidden := self._behind_masks(written)).any() and (held | hidden).mean() >= 0.9 else None
        )

    def _behind_masks(self, written: list[str]) -> np.ndarray:
        return masks.hidden_letters(" ".join(self.paragraphs), self.run, written)

    def _copy_of_stock(self, row: bytes, written: list[str], held: np.ndarray, share: float) -> str | None:
        """Stock phrases leave few letters of a text's own, so its order numbers and addresses decide."""
        if share < 0.45:
            return None
        # A number proves nothing without some of the opening: it may be a version in a pasted log.
        if (held[:80].any() and self._has_own_number(row, self.common)) or self._is_repeated_in(row, written, held):
            return "edited copy"
        rest = self._without_values
        is_all_held = 60 <= len(rest) < len(self.run) and np.count_nonzero(held[rest]) >= 0.85 * len(rest)
        return "masked copy" if is_all_held and any(map(masks.MASK.search, written)) else None

    def _has_own_number(self, row: bytes, shared: np.ndarray) -> bool:
        own = (number for _, number in self._numbers if not shared[self.run.find(number) + len(number) // 2])
        return any(len(number) > 4 and number in row for number in own)

    def _is_repeated_in(self, row: bytes, written: list[str], held: np.ndarray) -> bool:
        """Whether the wording is common only because the corpus has this one request many times."""
        if len(self.run) < 120 or self.is_usual.mean() >= RARELY_USUAL or self._replaces_a_number(row):
            return False
        held = held | self._behind_masks(written)
        # Without the opening, it may be a signature that is repeated.
        return bool(held[:80].mean() >= 0.4 and (held.mean() >= 0.75 or self._has_own_number(row, self.is_usual)))

    @cached_property
    def _without_values(self) -> np.ndarray:
        """The places of the letters that a redactor would leave."""
        rest = np.ones(len(self.run), bool)
        for value in map(letter_runs.letters, _VALUE.findall("\n".join(self.paragraphs))):
            start = self.run.find(value)
            rest[start : start + len(value)] = False
        return np.flatnonzero(rest)

    def _is_only_footer(self, held: np.ndarray) -> bool:
        """Whether the row lacks the request, and shares only closing paragraphs with no question and no I."""
        starts = [0, *self.ends[:-1]]
        shared = [
            end - start > 0 and held[start:end].mean() > 0.7 for start, end in zip(starts, self.ends, strict=True)
        ]
        missing = [
            index
            for index, is_shared in enumerate(shared)
            if not is_shared
            and self.ends[index] - starts[index] >= 12
            and not (len(self.paragraphs[index]) < 60 and _SALUTATION.fullmatch(self.paragraphs[index]))
        ]
        if not missing or any(
            is_shared and self.ends[index] - starts[index] > 30 for index, is_shared in enumerate(shared[: missing[0]])
        ):
            return False
        tail = [paragraph for paragraph, is_shared in zip(self.paragraphs, shared, strict=True) if is_shared]
        request = slice(starts[missing[0]], self.ends[missing[0]])
        return 0 < len(tail) <= 4 and held[request].mean() < 0.5 and not any(map(_PERSONAL.search, tail))
