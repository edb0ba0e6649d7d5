"""Text as a run of letters and digits, and the hashes of its stretches.

With spacing, punctuation, case and markup gone, a rewrapped, quoted or HTML copy is the same run, in any script.
"""

import html
import re
import unicodedata

import numpy as np

PROBE = 16
"""The length of the stretches by which a corpus is searched; only every eighth position is looked up."""
FINE = 12
"""The length of those by which a likely copy is then compared, at every position."""

_MARKUP = re.compile(
    r"</?(?:p|div|br|span|html|body|b|i|u|a|em|strong|ul|ol|li|table|tbody|tr|td|blockquote|font|pre|img|h\d|o:p)\b[^<>]{0,400}>"
    r"|\\[nrt]"
)
_NOT_A_LETTER = re.compile(r"[^\x00-\x7f\w]+")
_LOWER = bytes(range(256)).lower()
_PUNCTUATION = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_MIX = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


def letters(text: str) -> bytes:
    if "<" in text or "\\" in text:
        text = _MARKUP.sub("", text)
    if "&" in text:
        text = html.unescape(text)
    if not text.isascii():
        text = _NOT_A_LETTER.sub("", unicodedata.normalize("NFKC", text).lower())
    return text.encode(errors="ignore").translate(_LOWER, _PUNCTUATION)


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
    """`np.isin`, without the set-up that takes most of its time on arrays this short."""
    present = np.sort(present)
    return present.searchsorted(wanted, "right") > present.searchsorted(wanted)


def covered(hit: np.ndarray, length: int) -> np.ndarray:
    """Which bytes lie in a stretch that was hit."""
    return np.convolve(hit, np.ones(length, bool)) > 0


def longest_run(flags: np.ndarray) -> int:
    breaks = np.flatnonzero(np.concatenate(([True], ~flags, [True])))
    return int(np.diff(breaks).max()) - 1
