"""`goldcase redact` beside stock Presidio with en_core_web_lg and beside Privacy Filter, as whole processes."""

from pathlib import Path

from benchmarks.measuring import fresh, measure, peer, ready_for_privacy_filter
from benchmarks.scale import BATCH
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
    return results | {"100 Enron mails, beside Privacy Filter": beside_privacy_filter(options, folder)}


def beside_privacy_filter(options, folder):
    mails = (options.data / "redaction" / "enron-names.jsonl").read_bytes().splitlines(keepends=True)
    source = folder / "mails.jsonl"
    source.write_bytes(b"".join(mails[:100]))
    privacy_filter = ready_for_privacy_filter(options)
    ours, theirs = (
        measure("goldcase", "redact", source, "-o", folder / "ours.jsonl"),
        measure(*privacy_filter, source, folder / "theirs.jsonl", BATCH),
    )
    return {
        "goldcase": ours.figures(),
        "transformers": theirs.figures(),
        "times as fast": round(theirs.seconds / ours.seconds, 2),
    }
