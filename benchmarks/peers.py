"""What goldcase is measured against: the scripts that a good engineer would write with the same libraries."""

import re
import subprocess
import sys
from pathlib import Path

import orjson

from goldcase.models import store

WORD = re.compile(r"\w+")


def _lines(path):
    with Path(path).open("rb") as file:
        yield from map(orjson.loads, file)


def _shingles(text):
    words = WORD.findall(text.lower())
    return list(map(" ".join, zip(words, words[1:], words[2:], strict=False))) or [text]


def _customer_text(row):
    return " ".join(turn["content"] for turn in row["messages"] if turn["role"] == "user")


def _presidio():
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import SpacyNlpEngine

    analyzer = AnalyzerEngine(
        nlp_engine=SpacyNlpEngine([{"lang_code": "en", "model_name": str(store.spacy_folder(store.SPACY["en"]))}])
    )

    def redact(text):
        end = len(text)
        for found in sorted(analyzer.analyze(text, "en"), key=lambda found: -found.start):
            if found.end <= end:
                text, end = f"{text[: found.start]}[{found.entity_type}_1]{text[found.end :]}", found.start
        return text

    return lambda ticket: (
        ticket | {"messages": [message | {"body": redact(message["body"])} for message in ticket["messages"]]}
    )


def _rensa_overlaps(texts, corpus):
    """The few tickets are indexed and the corpus streamed past them, which is also the leanest way to use MinHash."""
    from rensa import RMinHash, RMinHashLSH

    def sketch(text):
        minhash = RMinHash(num_perm=128, seed=1)
        minhash.update(_shingles(text))
        return minhash

    sketches, index, found = list(map(sketch, texts)), RMinHashLSH(threshold=0.7, num_perm=128, num_bands=16), set()
    for number, minhash in enumerate(sketches):
        index.insert(number, minhash)
    for row in _lines(corpus):
        minhash = sketch(_customer_text(row))
        found.update(number for number in index.query(minhash) if minhash.jaccard(sketches[number]) >= 0.7)
    return found


def presidio(source, output):
    Path(output).write_bytes(b"\n".join(map(orjson.dumps, map(_presidio(), _lines(source)))))


def rensa(source, corpus):
    print(len(_rensa_overlaps([ticket["messages"][0]["body"] for ticket in _lines(source)], corpus)))


def datasketch(source, corpus):
    from datasketch import MinHash, MinHashLSH

    def sketches(texts):
        return MinHash.generator(([shingle.encode() for shingle in _shingles(text)] for text in texts), num_perm=128)

    index = MinHashLSH(threshold=0.7, num_perm=128)
    for number, minhash in enumerate(sketches(ticket["messages"][0]["body"] for ticket in _lines(source))):
        index.insert(number, minhash)
    print(len({number for minhash in sketches(map(_customer_text, _lines(corpus))) for number in index.query(minhash)}))


def _privacy_filter(tickets, batch_size, *command):
    Path("raw.jsonl").write_bytes(b"\n".join(map(orjson.dumps, tickets)))
    subprocess.run([*command, "raw.jsonl", "redacted.jsonl", batch_size], check=True)
    return _lines("redacted.jsonl")


def build(source, corpus, size, *privacy_filter):
    """polars to read and stratify, rensa for overlap, stock Presidio or Privacy Filter on the sample, `dvc add`."""
    import polars as pl

    cell = ["intent", "plan"]
    tickets = (
        pl.read_ndjson(source)
        .with_columns(plan=pl.col("state").struct.field("plan"))
        .sample(fraction=1, shuffle=True, seed=0)
    )
    candidates = (
        tickets.with_columns(turn=pl.int_range(pl.len()).over(cell)).sort("turn").head(2 * int(size)).to_dicts()
    )
    overlapping = _rensa_overlaps([ticket["messages"][0]["body"] for ticket in candidates], corpus)
    sample = [ticket for number, ticket in enumerate(candidates) if number not in overlapping][: int(size)]
    del tickets  # or the model would not fit beside them
    Path("cases").mkdir()
    for ticket in _privacy_filter(sample, *privacy_filter) if privacy_filter else map(_presidio(), sample):
        Path("cases", f"{ticket['id']}.json").write_bytes(orjson.dumps(ticket))
    subprocess.run(["dvc", "add", "--quiet", "cases"], check=True)


if __name__ == "__main__":
    {"presidio": presidio, "rensa": rensa, "datasketch": datasketch, "build": build}[sys.argv[1]](*sys.argv[2:])
