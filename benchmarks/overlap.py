"""600 tickets against 1 kB of corpus for each ticket of the largest size, beside rensa and datasketch."""

from itertools import islice

from benchmarks.measuring import fresh, invented, measure, peer


def run(options):
    size = options.sizes[-1]
    data, folder = invented(size, options.seed), fresh("overlap")
    with (data / "tickets.jsonl").open("rb") as lines:
        (folder / "tickets.jsonl").write_bytes(b"".join(islice(lines, 0, 600 * (size // 1000), size // 1000)))
    corpus = folder / "corpus.jsonl"
    with (data / "training.jsonl").open("rb") as rows, corpus.open("wb") as target:
        while target.tell() < 1000 * size:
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
