"""A released set beside random and proportional samples of the same size, on two real exports."""

import os
from collections import Counter
from random import Random
from statistics import fmean

from benchmarks.measuring import ENVIRONMENT, measure, workspace
from goldcase.cases import describing, raw_tickets
from goldcase.sampling.estimate import worst_margin
from goldcase.versioning.workspace import Workspace

SIZE, DRAWS = 300, 200
EXPORTS = {"cfpb-complaints.csv": ["--map", "intent=Issue", "--map", "state.group=Tags"], "abcd-tickets.jsonl": []}


def _figures(sample, population, weights):
    intents = Counter(intent for intent, _, _ in sample)
    return {
        "cells covered": len({row[:2] for row in sample}),
        "cases in the thinnest intent": min(
            intents[intent] for intent, count in Counter(row[0] for row in population).items() if count >= 10
        ),
        "tail cases": sum(bool(kind) for _, _, kind in sample),
        "margin of error, points": 100 * worst_margin(weights),
    }


def _proportional(population, random):
    """Systematic through the cells, which gives each its share of the sample."""
    ordered = sorted(random.sample(population, len(population)), key=lambda row: row[:2])
    start = random.random()
    return [ordered[int((start + number) * len(ordered) / SIZE)] for number in range(SIZE)]


def run(options):
    os.environ["GOLDCASE_KEY"], results, random = ENVIRONMENT["GOLDCASE_KEY"], {}, Random(0)
    for name, mapping in EXPORTS.items():
        found = Workspace(workspace("coverage", options.data / "exports" / name, *mapping))
        measure("goldcase", "build", cwd=found.root)
        entries = found.sets.released("golden").cases
        pulled = raw_tickets.pull(found)
        described = describing.describe(found, pulled, found.settings.sampling, None, None)
        population = described.rows.collect().select("intent", "state", "kind").rows()
        rows = {
            "goldcase": [
                _figures([entry.stratum[:3] for entry in entries], population, [entry.weight for entry in entries])
            ]
        }
        for method, draw in (
            ("random", lambda rows: random.sample(rows, SIZE)),
            ("proportional", lambda rows: _proportional(rows, random)),
        ):
            rows[method] = [_figures(draw(population), population, [1] * SIZE) for _ in range(DRAWS)]
        results[name] = {"cells with tickets": len({row[:2] for row in population})}
        results[name] |= {
            method: {figure: round(fmean(draw[figure] for draw in draws), 1) for figure in draws[0]}
            for method, draws in rows.items()
        }
    return results
