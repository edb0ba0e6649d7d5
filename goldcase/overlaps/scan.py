"""Streaming a training corpus past the tickets that are sought in it."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from operator import itemgetter
from pathlib import Path

import numpy as np

from goldcase import parallel
from goldcase.errors import BadInput
from goldcase.overlaps import letter_runs, short_requests
from goldcase.overlaps.index import Index
from goldcase.overlaps.letter_runs import Runs
from goldcase.overlaps.queries import Query
from goldcase.schemas.manifest import Manifest
from goldcase.sources import corpus
from goldcase.sources.corpus import Row, Section
from goldcase.sources.inputs import Input
from goldcase.sources.ticket_frame import id_hash

BATCH_BYTES = 2**20
SAMPLE_BYTES = 4 * 2**20
TYPICAL_TICKETS = 3_000
QUERIES_PER_PASS = 30_000

_Hit = tuple[int, str, float, str]
"""Row, key, score and reason."""


@dataclass(frozen=True)
class Overlap:
    id: str
    file: str
    row: int
    score: float
    reason: str


@dataclass
class Scan:
    found: dict[str, Overlap] = field(default_factory=dict)
    rows: int = 0
    files: int = 0
    checksum: int = 0
    """Of the text that was searched."""

    @property
    def corpus(self) -> dict[str, int]:
        return {"files": self.files, "rows": self.rows, "checksum": self.checksum}

    def look_alikes(self, versions: Iterable[Manifest]) -> set[str]:
        """The cases that only resemble a row, and whose raw tickets were found to be no copies in this same corpus.

        Redaction takes out the words that set a ticket apart, and what counts as stock wording drifts with the tickets.
        """
        return {
            entry.id
            for version in versions
            if version.training == self.corpus
            for entry in version.cases
            if entry.added_in == version.version and not entry.pinned
            if entry.id in self.found and self.found[entry.id].score < 1
        }


@dataclass
class _Scanned:
    section: Section
    rows: int = 0
    """Those that hold anything."""
    last_row: int = 0
    checksum: int = 0
    found: list[Overlap] = field(default_factory=list)


def scan(
    queries: Sequence[Query],
    paths: Sequence[str],
    base: Path,
    disguise: Callable[[str], str] | None = None,
    typical: Sequence[Query] = (),
) -> Scan:
    """The first row that overlaps each query. With `disguise`, the corpus's ids are also compared in that form.

    `typical` tickets show what wording customers share: by default, those of the sought with the lowest id hashes.
    """
    if not paths:
        return Scan()
    sections = corpus.plan(paths, base)
    result = Scan(files=len({section.file for section in sections}))
    sample = _sample(sections)
    typical = typical or heapq.nsmallest(TYPICAL_TICKETS, queries, key=lambda query: id_hash(query.key))
    processes = 1 + sum(section.size for section in sections) // 2**26
    for batch in list(parallel.batched(queries, QUERIES_PER_PASS)) or [[]]:
        search = partial(_scan_sections, Index(batch, sample, typical), disguise)
        rows = Counter({section.file: 0 for section in sections})
        lines, result.checksum = Counter[Input](), 0
        for results in parallel.run(search, _groups(sections), "Checking the training corpus", processes=processes):
            for one in results:
                for overlap in one.found:
                    result.found.setdefault(overlap.id, replace(overlap, row=lines[one.section.file] + overlap.row))
                rows[one.section.file] += one.rows
                lines[one.section.file] += one.last_row
                result.checksum = (result.checksum + one.checksum) % 2**32
        result.rows = rows.total()
        if empty := [file for file, count in rows.items() if not count and (len(rows) == 1 or file.size)]:
            raise BadInput(
                f"The training corpus {empty[0].name} gives no text and no ids. Check the file, or remove it from "
                "`training`."
            )
    return result


def _groups(sections: list[Section]) -> list[list[Section]]:
    """Few and even, since each gets its own copy of the index, and learns afresh which stock phrases mislead."""
    total = sum(section.size for section in sections)
    share = total / (4 * math.ceil(total / 2**30)) if total > 2**27 else max(2**25, total / 2)
    groups: dict[tuple[int, int], list[Section]] = defaultdict(list)
    before = 0
    for number, section in enumerate(sections):
        groups[int((before + section.size / 2) // share), number // 5000].append(section)
        before += section.size
    return list(groups.values())


def _sample(sections: list[Section]) -> Runs:
    chosen = sections[:: max(1, len(sections) // 4)][:4] if sections[0].span else sections
    share = SAMPLE_BYTES // BATCH_BYTES // min(4, len(chosen))
    texts: dict[bytes, str] = {}
    for section in chosen:
        for rows, runs in islice(_batches(corpus.read(section)), share):
            texts |= {runs[position]: "\n".join(row[2]) for position, row in enumerate(rows)}
        if sum(map(len, texts)) >= SAMPLE_BYTES:
            break
    return Runs(texts.values())


def _batches(rows: Iterable[Row]) -> Iterator[tuple[list[Row], Runs]]:
    batch, texts, size = [], [], 0
    for row in rows:
        batch.append(row)
        texts.append(text := "\n".join(row[2]))
        size += len(text) + 50
        if size >= BATCH_BYTES:
            yield batch, Runs(texts)
            batch, texts, size = [], [], 0
    if batch:
        yield batch, Runs(texts)


def _scan_sections(index: Index, disguise: Callable[[str], str] | None, sections: list[Section]) -> list[_Scanned]:
    needed, misses = index.needed.copy(), Counter[int]()
    done: set[str] = set()
    results = list(map(_Scanned, sections))
    for result in results:
        section, is_plain = result.section, result.section.file.format == "text"
        for rows, runs in _batches(corpus.read(section)):
            result.rows += len(rows) - sum(not rows[position][1] for position in np.flatnonzero(runs.sizes == 0))
            result.last_row = rows[-1][0]
            result.checksum += runs.checksum()
            hits = [*_same_ids(index, rows, disguise), *_same_turns(index, rows, runs, lines_are_rows=is_plain)]
            for position, text, probes in index.likely_pairs(runs, needed):
                if probes < needed[text]:
                    continue
                if verdict := index.texts[text].score(runs[position], rows[position][2]):
                    line = _line_within(rows[position][2], index.texts[text].run) if is_plain else 0
                    hits.append((rows[position][0] + line, index.owners[text], *verdict))
                    needed[text] = 2**30
                else:
                    # Near misses show how many hits this text's stock phrases can get by themselves.
                    misses[text] += 1
                    if misses[text] > 3:
                        needed[text] = min(index.most_needed[text], probes + 1)
            for number, key, score, reason in sorted(hits, key=lambda hit: hit[0]):
                if key not in done:
                    done.add(key)
                    result.found.append(Overlap(key, section.file.name, number, round(score, 3), reason))
    return results


def _same_ids(index: Index, rows: list[Row], disguise: Callable[[str], str] | None) -> Iterator[_Hit]:
    for number, ids, _ in filter(itemgetter(1), rows):
        for one_id in ids:
            for key in (*index.by_id.get(one_id, ()), *(index.by_id.get(disguise(one_id), ()) if disguise else ())):
                yield number, key, 1.0, "same id or thread"


def _same_turns(index: Index, rows: list[Row], runs: Runs, *, lines_are_rows: bool) -> Iterator[_Hit]:
    for number, _, texts in (rows[position] for position in (runs.holding_any(index.tiny) if index.tiny else ())):
        for position, run in short_requests.utterances(texts):
            for key in index.tiny.get(run, ()):
                yield number + position if lines_are_rows else number, key, 1.0, "same text"


def _line_within(lines: list[str], run: bytes) -> int:
    """Where in a window of plain text a copy starts."""
    stretches = {run[start : start + letter_runs.PROBE] for start in range(len(run) - letter_runs.PROBE + 1)}

    def shared(line: str) -> int:
        own = letter_runs.letters(line)
        return sum(own[start : start + letter_runs.PROBE] in stretches for start in range(len(own)))

    counts = [shared(line) for line in lines]
    return next(number for number, count in enumerate(counts) if count >= max(counts) / 2)
