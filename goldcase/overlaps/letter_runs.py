"""Text as a run of letters and digits, and the hashes of its stretches.

With spacing, punctuation, case and markup gone, a rewrapped, quoted or HTML copy is the same run, in any script.
"""

import html
import json
import re
import unicodedata
import zlib
from collections.abc import Collection, Iterable
from functools import lru_cache

import numpy as np
import polars as pl

PROBE = 16
"""The length of the stretches by which a corpus is searched; only every eighth position is looked up."""
FINE = 12
"""The length of those by which a likely copy is then compared, at every position."""

_MARKUP = re.compile(
    r"</?(?:p|div|br|span|html|body|b|i|u|a|em|strong|ul|ol|li|table|tbody|tr|td|blockquote|font|pre|img|h\d|o:p)\b[^<>]{0,400}>"
    r"|\\[nrt]"
)
_ESCAPES = re.compile(r"\\u[\da-fA-F]{4}(?:\\u[\da-fA-F]{4})*")
# Bounded, so that the cache of folded stretches stays small in scripts without spaces.
_NOT_ASCII = re.compile(r"[^\x00-\x7f][^\x00-\x7f]{0,99}")
_LOWER = bytes(range(256)).lower()
_PUNCTUATION = bytes(byte for byte in range(128) if not chr(byte).isalnum())
# No UTF-8 text holds this byte.
_END = b"\xff"
_MIX = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


def letters(text: str) -> bytes:
    if "\\" in text:
        text = _MARKUP.sub("", _ESCAPES.sub(lambda found: json.loads(f'"{found[0]}"'), text))
    elif "<" in text:
        text = _MARKUP.sub("", text)
    if "&" in text:
        text = html.unescape(text)
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda found: _folded(found[0]), unicodedata.normalize("NFKC", text))
    return text.encode().translate(_LOWER, _PUNCTUATION)


@lru_cache(maxsize=50_000)
def _folded(stretch: str) -> str:
    return re.sub(r"\W+", "", stretch.casefold())


class Runs:
    """The `letters` of many texts, each alone and all in one string."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._each = list(map(letters, texts))
        self.joined = _END.join([*self._each, b""])
        self.sizes = np.fromiter(map(len, self._each), np.int64, len(self._each))
        self._ends = np.cumsum(self.sizes + 1) - 1

    def __getitem__(self, number: int) -> bytes:
        return self._each[number]

    def checksum(self) -> int:
        return sum(map(zlib.crc32, self._each))

    def number_at(self, positions: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._ends, positions)

    def holding_any(self, wanted: Collection[bytes]) -> list[int]:
        runs = pl.Series(self._each, dtype=pl.Binary).cast(pl.String)
        return runs.str.contains_any([run.decode() for run in wanted]).arg_true().to_list()


def hashes(run: bytes, length: int, step: int = 1) -> np.ndarray:
    """One hash for the `length` bytes (9 to 16) at every `step`-th position."""
    count = max(0, (len(run) - length) // step + 1)
    if not count:
        return np.empty(0, np.uint64)
    first = np.ndarray((count,), "<u8", run, 0, (step,))
    last = np.ndarray((count,), "<u8", run, length - 8, (step,))
    mixed = first * _MIX[0]
    mixed ^= mixed >> np.uint64(29)
    mixed += last
    mixed *= _MIX[1]
    return mixed


def among(wanted: np.ndarray, present: np.ndarray) -> np.ndarray:
    """`np.isin`, three times as fast on arrays this short. Sorts `present` in place."""
    if not len(present):
        return np.zeros(len(wanted), bool)
    present.sort()
    return np.asarray(present[present[:-1].searchsorted(wanted)] == wanted)


def covered(hit: np.ndarray, length: int) -> np.ndarray:
    """Which bytes lie in a stretch that was hit."""
    return np.convolve(hit, np.ones(length, bool)) if len(hit) else np.zeros(length - 1, bool)


def longest_run(flags: np.ndarray) -> int:
    breaks = np.flatnonzero(np.concatenate(([True], ~flags, [True])))
    return int(np.diff(breaks).max()) - 1
