"""An index of the few texts that are sought, past which any amount of corpus can be streamed in flat memory."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import starmap

import numpy as np

from goldcase.overlaps import letter_runs, short_requests
from goldcase.overlaps.compare import RARELY_USUAL, SoughtText
from goldcase.overlaps.letter_runs import PROBE, Runs
from goldcase.overlaps.queries import Query

STEP = 8
COMMON_IN_ROWS = 6
COMMON_IN_OTHER_TICKETS = 3
STOCK_SHARE = 0.5
KEPT_PER_ALIGNMENT = 8
MOST_PER_ALIGNMENT = 250


class Index:
    """Stock phrases are recognised from `sample`, some rows of the corpus, and from `typical`, some tickets.

    The other queries play no part, so a ticket gets one verdict whatever is sought beside it.
    """

    def __init__(self, queries: Sequence[Query], sample: Runs, typical: Sequence[Query]) -> None:
        self.by_id: dict[str, list[str]] = defaultdict(list)
        self.tiny: dict[bytes, list[str]] = defaultdict(list)
        self.texts: list[SoughtText] = []
        self.owners: list[str] = []
        wholes = []
        for query in queries:
            for one_id in query.ids:
                self.by_id[one_id].append(query.key)
            for sought in (*map(SoughtText, query.texts), *starmap(SoughtText, query.strict)):
                if short_requests.size(sought.run) >= short_requests.TINY:
                    self.texts.append(sought)
                    self.owners.append(query.key)
                    wholes.append(query.texts[0] if query.texts else "")
                elif short_requests.size(sought.run) >= short_requests.SHORTEST:
                    self.tiny[sought.run].append(query.key)
        counted = {query.texts[0] for query in typical if query.texts}
        self._choose_probes(sample, Runs(counted), np.array([whole in counted for whole in wholes], int))

    def _choose_probes(self, sample: Runs, typical: Runs, is_typical: np.ndarray) -> None:
        """Index each text by its own wording. One that has little is indexed by its rarest stock phrases too."""
        per_text = [letter_runs.hashes(text.run, PROBE) for text in self.texts]
        distinct, inverse = np.unique(np.concatenate([np.empty(0, np.uint64), *per_text]), return_inverse=True)
        table = _Table(distinct)
        in_rows = table.count_holders(sample)[inverse]
        itself = np.repeat(is_typical, [len(found) for found in per_text])
        in_others = np.maximum(0, table.count_holders(typical)[inverse] - itself)
        rarity = np.where((in_rows >= COMMON_IN_ROWS) | (in_others >= COMMON_IN_OTHER_TICKETS), in_rows + in_others, 0)

        kept, needed, most, start = [], [], [], 0
        for text, found in zip(self.texts, per_text, strict=True):
            frequency, start = rarity[start : start + len(found)], start + len(found)
            is_usual = in_others[start - len(found) : start] >= COMMON_IN_OTHER_TICKETS
            text.common, text.is_usual = _letters_within(frequency > 0), _letters_within(is_usual)
            text.is_stock = bool(letter_runs.covered(frequency > 0, PROBE).mean() > STOCK_SHARE)
            if text.is_stock and text.is_usual.mean() < RARELY_USUAL:
                frequency = frequency * is_usual
            own = int((frequency == 0).sum())
            chosen = np.argsort(frequency, kind="stable")[
                : min(MOST_PER_ALIGNMENT * STEP, max(own, KEPT_PER_ALIGNMENT * STEP))
            ]
            fewest = int(np.bincount(chosen % STEP, minlength=STEP).min())
            kept.append(np.unique(found[chosen]))
            most.append(max(1, min(fewest, len(kept[-1]) // STEP) * 3 // 4))
            needed.append(min(most[-1], max(1, min(6, round(own / STEP / 5)), round((len(chosen) - own) / STEP * 0.6))))
        self.needed, self.most_needed = np.array(needed, int), np.array(most, int)
        probes = np.concatenate([np.empty(0, np.uint64), *kept])
        order = np.argsort(probes, kind="stable")
        distinct, self._first, self._count = np.unique(probes[order], return_index=True, return_counts=True)
        self._text = np.repeat(np.arange(len(kept)), [len(found) for found in kept])[order]
        self._table = _Table(distinct)

    def likely_pairs(self, rows: Runs, needed: np.ndarray) -> Iterator[tuple[int, int, int]]:
        """Row, text and hits, wherever a row hits at least `needed[text]` of a text's probes."""
        row, probe = self._table.find_in(rows, STEP)
        counts = self._count[probe]
        within = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        text = self._text[np.repeat(self._first[probe], counts) + within]
        pairs, hits = np.unique(np.repeat(row, counts) * len(self.texts) + text, return_counts=True)
        row, text = np.divmod(pairs, max(1, len(self.texts)))
        likely = hits >= needed[text]
        return zip(row[likely].tolist(), text[likely].tolist(), hits[likely].tolist(), strict=True)


def _letters_within(is_shared: np.ndarray) -> np.ndarray:
    """From a flag for each probe of a text to one for each of its letters."""
    shared = ~letter_runs.covered(~is_shared, 1 + PROBE // 2)
    return np.asarray(shared[np.clip(np.arange(len(is_shared) + PROBE - 1) - PROBE // 4, 0, len(shared) - 1)])


class _Table:
    """Sorted hashes behind a bitmap that turns nearly every miss away with one look: 15 times as fast as without."""

    def __init__(self, hashes: np.ndarray) -> None:
        self._hashes = hashes
        self._shift = np.uint64(64 - min(26, max(16, (len(hashes) * 16).bit_length())))
        self._present = np.zeros(1 << (64 - int(self._shift)), bool)
        self._present[(hashes >> self._shift).view(np.int64)] = True

    def count_holders(self, rows: Runs) -> np.ndarray:
        """For each hash, how many rows have it."""
        row, position = self.find_in(rows, 1)
        pairs = np.sort(position << 32 | row)
        return np.bincount(pairs[np.diff(pairs, prepend=-1) != 0] >> 32, minlength=len(self._hashes))

    def find_in(self, rows: Runs, step: int) -> tuple[np.ndarray, np.ndarray]:
        """For each hit, the number of its row and the position of its hash."""
        probes = letter_runs.hashes(rows.joined, PROBE, step)
        maybe = np.flatnonzero(self._present[(probes >> self._shift).view(np.int64)])
        probes = probes[maybe]
        # Sorted look-ups walk the table in order, four times as fast as random ones.
        order, position = np.argsort(probes), np.empty(len(probes), np.int64)
        position[order] = np.searchsorted(self._hashes[:-1], probes[order])
        hit = self._hashes[position] == probes
        return rows.number_at(maybe[hit] * step), position[hit]
