"""600 tickets against a 1 GB corpus, beside rensa and datasketch; and memory at a tenth of that and at ten times."""

from itertools import islice

from benchmarks.measuring import fresh, invented, measure, peer


def run(options):
    data, folder = invented(1_000_000, options.seed), fresh("overlap")
    with (data / "tickets.jsonl").open("rb") as lines:
        (folder / "tickets.jsonl").write_bytes(b"".join(islice(lines, 0, 600_000, 1000)))
    corpus = folder / "corpus.jsonl"
    with (data / "training.jsonl").open("rb") as rows, corpus.open("wb") as target:
        while target.tell() < 10**9:
            target.writelines(rows.readlines(2**22) or [b""] * rows.seek(0))

    def ours(against):
        return measure(
            "goldcase", "overlap", folder / "tickets.jsonl", "--against", against, "-o", folder / "out.jsonl"
        ).figures()

    results = {"corpus gigabytes": round(corpus.stat().st_size / 1e9, 2), "goldcase": ours(corpus)}
    for name in ("rensa", "datasketch"):
        theirs = peer(name, folder / "tickets.jsonl", corpus)
        results[name] = theirs.figures() | {"times as fast": round(theirs.seconds / results["goldcase"]["seconds"], 1)}
    (folder / "tenfold").mkdir()
    for number in range(10):
        (folder / "tenfold" / f"{number}.jsonl").hardlink_to(corpus)
    return results | {"goldcase at ten times the corpus": ours(folder / "tenfold")}
