"""Keeping near-identical cases out of a set."""

from collections import Counter, defaultdict

import numpy as np

from goldcase.overlaps import letter_runs

SIMILARITY = 0.8
SKETCH = 12


class NearDuplicates:
    """The texts taken so far. Texts are compared only if they share one of their few lowest hashes."""

    def __init__(self) -> None:
        self._without_digits: set[bytes] = set()
        self._hashes: list[np.ndarray] = []
        self._by_low_hash: dict[int, list[int]] = defaultdict(list)

    def has(self, text: str) -> bool:
        run = letter_runs.letters(text)
        if run.translate(None, b"0123456789") in self._without_digits:
            return True
        hashes = np.unique(letter_runs.hashes(run, letter_runs.FINE))
        votes = Counter(other for low in hashes[:SKETCH].tolist() for other in self._by_low_hash.get(low, ()))
        for other, count in votes.most_common(20):
            if count >= min(SKETCH, len(hashes)) / 2:
                shared = len(np.intersect1d(hashes, self._hashes[other], assume_unique=True))
                if shared >= SIMILARITY * (len(hashes) + len(self._hashes[other]) - shared):
                    return True
        return False

    def add(self, text: str) -> None:
        run = letter_runs.letters(text)
        self._without_digits.add(run.translate(None, b"0123456789"))
        self._hashes.append(np.unique(letter_runs.hashes(run, letter_runs.FINE)))
        for low in self._hashes[-1][:SKETCH].tolist():
            self._by_low_hash[low].append(len(self._hashes) - 1)
