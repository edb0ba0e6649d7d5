"""`goldcase redact` beside stock Presidio with en_core_web_lg, as whole processes."""

from pathlib import Path

from benchmarks.measuring import fresh, measure, peer
from goldcase import files
from goldcase.schemas.settings import Company, Source
from goldcase.sources import reader


def run(options):
    folder, results = fresh("redaction"), {}
    threads = list(
        reader.read_paths([str(options.data / "mail" / "usrp-users-2020.mbox")], Source(path=""), Company(), [])
    )
    files.write_lines(folder / "threads.jsonl", threads[:300])
    for source in (options.data / "redaction" / "enron-names.jsonl", folder / "threads.jsonl"):
        ours, stock = (
            measure("goldcase", "redact", source, "-o", folder / "ours.jsonl"),
            peer("presidio", source, folder / "stock.jsonl"),
        )
        results[Path(source).stem] = {
            "goldcase": ours.figures(),
            "stock Presidio": stock.figures(),
            "times as fast": round(stock.seconds / ours.seconds, 2),
        }
    return results
