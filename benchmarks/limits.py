"""Redaction time on awkward messages at two sizes, and how quickly input past each limit is refused."""

import gzip
import sys
import time

from benchmarks.measuring import fresh, measure
from goldcase import files
from goldcase.redaction import pipeline
from goldcase.redaction.house_rules import HouseRules

UNITS = {
    "mail": "Hi Ana,\n\nTomas Quill rang from 202-555-0147 about order A-5531 at 14 Alder Road.\n\nThanks,\nOdile\n\n",
    "digits": "1",
    "spaced digits": "12 ",
    "dots": ".",
    "dotted words": "a.",
    "quote marks": ">",
    "quoted lines": "> \n",
    "blank lines": "\n",
    "at signs": "a@",
    "names": "Ana Ruiz ",
    "headers": "To: a\n",
}


def _ticket(body, **more):
    return {"id": "1", "created_at": "2026-01-01T00:00:00Z", "messages": [{"role": "customer", "body": body}], **more}


def _seconds(unit, size):
    started = time.perf_counter()
    pipeline.redact([_ticket(unit * (size // len(unit)))], HouseRules())
    return round(time.perf_counter() - started, 2)


def run(_):
    _seconds(UNITS["mail"], 1000)
    results = {
        "seconds at 100 kB and 1 MB": {
            name: [_seconds(unit, size) for size in (10**5, 10**6)] for name, unit in UNITS.items()
        }
    }
    folder = fresh("limits")
    files.write_lines(folder / "long message.jsonl", [_ticket("x" * 30_000_000)])
    files.write_lines(folder / "long thread.jsonl", [_ticket("x") | {"messages": _ticket("x")["messages"] * 200_000}])
    files.write(
        folder / "deep.jsonl",
        '{"id": 1, "created_at": "2026-01-01", "fixtures": ' + '{"a":' * 10**6 + "1" + "}" * (10**6 + 1),
    )
    files.write(
        folder / "deep.eml",
        "From: a@example.org\n"
        + "".join(f"Content-Type: multipart/mixed; boundary=b{depth}\n\n--b{depth}\n" for depth in range(10**5)),
    )
    files.write(
        folder / "bomb.csv.gz", gzip.compress(b"id,date,body\n" + b"\n" * 2**24) + gzip.compress(b" " * 2**24) * 600
    )
    capped = ["timeout", "60", "prlimit", f"--data={4 * 2**30}", sys.executable, "-m", "goldcase", "redact"]
    results["refusals, under 4 GB and 60 s"] = {
        path.name: (done := measure(*capped, path, "-o", folder.parent / "refused.jsonl", codes=(2,))).figures()
        | {"said": done.output.replace(str(folder), "")[:150]}
        for path in sorted(folder.iterdir())
    }
    return results
