"""Streaming a training corpus past the tickets that are sought in it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path

from goldcase import parallel
from goldcase.errors import BadInput
from goldcase.overlap import grams
from goldcase.overlap.index import Index
from goldcase.overlap.queries import Query
from goldcase.sources import corpus
from goldcase.sources.corpus import Part, Row

BATCH_BYTES = 2**20
SAMPLE_BYTES = 4 * 2**20
QUERIES_PER_PASS = 30_000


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


def scan(
    queries: Sequence[Query], paths: Sequence[str], base: Path, disguise: Callable[[str], str] | None = None
) -> Scan:
    """The first row that overlaps each query. With `disguise`, the corpus's ids are also compared in that form."""
    if not paths:
        return Scan()
    parts = corpus.plan(paths, base)
    result = Scan(files=len({part.file for part in parts}))
    sample = _sample(parts)
    big = sum(part.size for part in parts) > 64 * 2**20
    for batch in list(parallel.batched(queries, QUERIES_PER_PASS)) or [[]]:
        search = partial(_scan_parts, Index(batch, sample), disguise)
        rows = Counter({part.file: 0 for part in parts})
        groups = _groups(parts)
        for results in parallel.run(search, groups, "Checking the training corpus", worth_processes=big):
            for part, count, found in results:
                rows[part.file] += count
                result.found = {overlap.id: overlap for overlap in found} | result.found
        result.rows = rows.total()
        if empty := [file for file, count in rows.items() if not count and (len(rows) == 1 or file.size)]:
            raise BadInput(
                f"The training corpus {empty[0].name} gives no text and no ids. Check the file, or remove it from "
                "`training`."
            )
    return result


def _groups(parts: list[Part]) -> list[list[Part]]:
    """About 128 MB of work each, since the index travels with every group."""
    groups: list[list[Part]] = [[]]
    limit = min(128 * 2**20, max(2**25, sum(part.size for part in parts) // 8))
    for part in parts:
        if sum(member.size for member in groups[-1][-64:]) >= limit or len(groups[-1]) >= 5000:
            groups.append([])
        groups[-1].append(part)
    return groups


def _sample(parts: list[Part]) -> list[bytes]:
    chosen = parts[:: max(1, len(parts) // 4)][:4] if parts[0].span else parts
    share = SAMPLE_BYTES // BATCH_BYTES // min(4, len(chosen))
    runs: list[bytes] = []
    for part in chosen:
        head = (
            replace(part, span=(part.span[0], min(part.span[1], part.span[0] + 2 * share * BATCH_BYTES)))
            if part.span
            else part
        )
        runs += [run for _, batch in islice(_batches(corpus.read(head)), share) for run in batch]
        if sum(map(len, runs)) >= SAMPLE_BYTES:
            break
    return list(dict.fromkeys(runs))


def _batches(rows: Iterable[Row]) -> Iterator[tuple[list[Row], list[bytes]]]:
    batch, runs, size = [], [], 0
    for row in rows:
        batch.append(row)
        runs.append(grams.letters("\n".join(row[2])))
        size += len(runs[-1]) + 50
        if size >= BATCH_BYTES:
            yield batch, runs
            batch, runs, size = [], [], 0
    yield batch, runs


def _scan_parts(
    index: Index, disguise: Callable[[str], str] | None, parts: list[Part]
) -> list[tuple[Part, int, list[Overlap]]]:
    needed, misses = index.needed.copy(), Counter[int]()
    done: set[str] = set()
    results = []
    for part in parts:
        count, found = 0, []
        for rows, runs in _batches(corpus.read(part)):
            count += sum(bool(run or row[1]) for row, run in zip(rows, runs, strict=True))
            hits = list(_exact_hits(index, rows, disguise, lines_are_rows=part.file.kind == "text"))
            for position, text, probes in index.likely_pairs(runs, needed):
                if probes < needed[text]:
                    continue
                if verdict := index.texts[text].score(runs[position]):
                    line = _line_within(rows[position][2], index.texts[text].run) if part.file.kind == "text" else 0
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
                    found.append(Overlap(key, part.file.name, number, round(score, 3), reason))
        offset = corpus.row_in_file(part, 0) if found else 0
        results.append((part, count, [replace(overlap, row=overlap.row + offset) for overlap in found]))
    return results


def _exact_hits(
    index: Index, rows: list[Row], disguise: Callable[[str], str] | None, *, lines_are_rows: bool
) -> Iterator[tuple[int, str, float, str]]:
    for number, ids, texts in rows:
        for one_id in ids:
            for key in index.by_id.get(one_id) or (disguise and index.by_id.get(disguise(one_id))) or ():
                yield number, key, 1.0, "same id or thread"
        for position, text in enumerate(texts if index.tiny else ()):
            # A short request is a whole turn, or the last line under an instruction.
            last = text[text.rfind("\n", 0, -1) + 1 :]
            if len(last) < 90 and (len(text) < 400 or position == 0):
                for run in {
                    grams.letters(last),
                    grams.letters(last.partition(": ")[2]),
                    grams.letters(text[:90]) if len(text) < 90 else b"",
                }:
                    for key in index.tiny.get(run, ()):
                        yield number + position * lines_are_rows, key, 1.0, "same text"


def _line_within(lines: list[str], run: bytes) -> int:
    """Where in a window of plain text a copy starts."""
    stretches = {run[start : start + grams.PROBE] for start in range(len(run) - grams.PROBE + 1)}

    def shared(line: str) -> int:
        own = grams.letters(line)
        return sum(own[start : start + grams.PROBE] in stretches for start in range(len(own)))

    counts = [shared(line) for line in lines]
    return next(number for number, count in enumerate(counts) if count >= max(counts) / 2)
