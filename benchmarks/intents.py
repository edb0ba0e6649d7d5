"""The classifier and the discovered groups on Banking77's test file, through the step that a build uses."""

import csv
from collections import Counter

from sklearn.metrics import accuracy_score, normalized_mutual_info_score

from benchmarks.measuring import fresh
from goldcase import files
from goldcase.sampling import intents
from goldcase.sampling.discovery import Groups
from goldcase.schemas.settings import Settings
from goldcase.sources import pull


def _read(path):
    with path.open(newline="") as file:
        return [tuple(row[:2]) for row in list(csv.reader(file))[1:]]


def _assign(examples, test):
    folder = fresh("intents")
    rows = [*((text, None) for text, _ in test), *examples]
    files.write_lines(
        folder / "t.jsonl",
        (
            {
                "id": number,
                "created_at": "2026-01-01",
                "intent": intent,
                "messages": [{"role": "customer", "body": text}],
            }
            for number, (text, intent) in enumerate(rows)
        ),
    )
    settings = Settings.model_validate({"sources": ["t.jsonl"]})
    pulled = pull.merge(pull.refresh(settings, folder, folder / "store"))
    assigned = intents.assign(pulled.rows, pulled.parts, settings.intents, Groups())
    found = dict(assigned.rows.select("id", "intent").collect().iter_rows())
    return [found[str(number)] for number in range(len(test))]


def run(options):
    train, test = (_read(options.data / "intents" / f"banking77-{part}.csv") for part in ("train", "test"))
    truth, seen = [intent for _, intent in test], Counter()
    first_ten = [row for row in train if seen.update([row[1]]) or seen[row[1]] <= 10]
    groups = _assign([], test)
    return {
        "accuracy from the first 10 examples an intent": round(accuracy_score(truth, _assign(first_ten, test)), 4),
        "accuracy from all examples": round(accuracy_score(truth, _assign(train, test)), 4),
        "discovered groups": len(set(groups)),
        "normalised mutual information": round(normalized_mutual_info_score(truth, groups), 4),
    }
