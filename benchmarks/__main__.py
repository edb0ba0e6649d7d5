"""python -m benchmarks [NAME...] [--data FOLDER] [--sizes N,N]. Results are printed and kept in .bench/results/."""

import argparse
import json
from importlib import import_module
from pathlib import Path

from benchmarks.measuring import WORK

NAMES = (
    "redaction",
    "overlap",
    "copies",
    "intents",
    "coverage",
    "simulation",
    "calibration",
    "labelling",
    "drafts",
    "verdicts",
    "monitoring",
    "recordings",
    "sandbox",
    "formats",
    "mailboxes",
    "limits",
    "scale",
    "growth",
    "commands",
)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
parser.add_argument(
    "--data", type=Path, default=Path("../shared/data"), help="the public data that docs/benchmarks.md lists"
)
parser.add_argument(
    "--sizes", type=lambda text: [int(size) for size in text.split(",")], default=[5000, 100_000, 1_000_000]
)
parser.add_argument("--only", type=lambda text: text.split(","), help="formats: the files to time, as in tickets.csv")
parser.add_argument("--mbox", type=lambda text: Path(text).resolve(), nargs="+", default=[], help="mailboxes: your own")
parser.add_argument("--policies", type=lambda text: text.split(","), default=["compat32"], help="mailboxes: or default")
parser.add_argument("--seed", type=int, default=2027)
parser.add_argument("--torch", help="a Python that has PyTorch and transformers; by default uv makes one")
options = parser.parse_args()
options.data = options.data.resolve()
(WORK / "results").mkdir(parents=True, exist_ok=True)
for name in options.names or NAMES:
    result = json.dumps(import_module(f"benchmarks.{name}").run(options), indent=1, default=float)
    (WORK / "results" / f"{name}.json").write_text(result)
    print(name, result, flush=True)
