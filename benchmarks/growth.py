"""How a build's time and memory grow from the largest size to ten times that, and what follows for 100 million."""

from itertools import pairwise

from benchmarks.measuring import WORK, invented
from benchmarks.scale import build
from goldcase import files

MULTIPLES = (1, 4, 10)


def repeated(size, seed, times):
    """Folders of tickets and of training rows that hold the invented ones so many times over. Made once.

    Inventing ten million would take half an hour, so each copy is the same tickets under new ticket and customer ids.
    """
    data, folder = invented(size, seed), WORK / f"repeated-{size}-{seed}-{times}"
    for number in range(times):
        copy = data / "copies" / f"{number}.jsonl"
        if not copy.exists():
            _write_copy(data / "tickets.jsonl", copy, number)
        for name, file in (("tickets", copy), ("training", data / "training.jsonl")):
            (folder / name).mkdir(parents=True, exist_ok=True)
            if not (link := folder / name / copy.name).exists():
                link.hardlink_to(file)
    return folder / "tickets", folder / "training"


def _write_copy(tickets, copy, number):
    with tickets.open("rb") as lines, files.replacing(copy) as scratch, scratch.open("wb") as written:
        written.writelines(line.replace(b'{"id":"', b'{"id":"%d-' % number, 2) for line in lines)


def _per_million(before, after):
    (smaller, first), (larger, second) = before, after
    return {name: round((second[name] - first[name]) / (larger - smaller) * 1e6, 3) for name in first}


def run(options):
    size = max(options.sizes)
    inputs = {size * times: repeated(size, options.seed, times) for times in MULTIPLES}
    runs = [(tickets, build("growth", *paths).figures()) for tickets, paths in inputs.items()]
    rates, (largest, at_largest) = _per_million(runs[0], runs[-1]), runs[-1]
    return {
        "builds": dict(runs),
        "for each further million": rates,
        "the same, by stretch": {f"{one[0]} to {other[0]}": _per_million(one, other) for one, other in pairwise(runs)},
        "100 million at those rates": {
            name: round(at_largest[name] + max(0, rate) * (100 - largest / 1e6), 1) for name, rate in rates.items()
        },
    }
