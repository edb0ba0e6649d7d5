"""Every command at each size: through the command line, and through Python and Prefect where it has that form."""

import json
import shutil
import sys
from datetime import date

from benchmarks.measuring import fresh, invented, measure, workspace
from goldcase import files
from goldcase.demo import shop
from goldcase.demo.tickets import Inventor
from tests import programs
from tests.helpers import edit


def run(options):
    port, home = programs.free_port(), fresh("prefect")
    server = [
        "env",
        f"PREFECT_HOME={home}",
        sys.executable,
        "-m",
        "prefect",
        "server",
        "start",
        "--host",
        "127.0.0.1",
        "--port",
        port,
        "--no-ui",
    ]
    results = {size: _time_all(size, options.seed) for size in options.sizes}
    with programs.running(server, port):
        for size in options.sizes:
            results[size] |= _time_flows(
                size, options.seed, {"PREFECT_API_URL": f"http://127.0.0.1:{port}/api", "PREFECT_HOME": str(home)}
            )
    return results


def _prepared(size, seed):
    """A workspace whose source is a folder, so that a quarter's tickets can arrive as another file."""
    data, sources = invented(size, seed), fresh("commands-sources")
    (sources / "year.jsonl").hardlink_to(data / "tickets.jsonl")
    folder = workspace("commands", sources, "--training", data / "training.jsonl", "--policy", data / "policy")
    files.write(folder / "goldcase.yaml", (folder / "goldcase.yaml").read_text() + shop.settings_text())
    return data, sources, folder


def _next_quarter(sources, size, seed):
    files.write_lines(
        sources / "quarter.jsonl",
        (ticket for ticket, _ in Inventor(seed + 1, 4 * size).tickets(size // 4, date(2027, 1, 1), 90, 10**7)),
    )


def _time_flows(size, seed, environment):
    _, sources, folder = _prepared(size, seed)
    times = {"build, Prefect": measure("goldcase", "build", "--size", 600, cwd=folder, env=environment).seconds}
    edit(folder / "policy" / "support.md", "30 days", "60 days")
    _next_quarter(sources, size, seed)
    return times | {
        f"{name}, Prefect": measure("goldcase", name, cwd=folder, env=environment).seconds
        for name in ("relabel", "resample")
    }


def _time_all(size, seed):
    data, sources, folder = _prepared(size, seed)
    times = {}

    def timed(name, *arguments, codes=(0,), program="goldcase"):
        done = measure(program, *(arguments or name.split()), cwd=folder, codes=codes)
        times[name] = done.seconds
        return done.output

    timed("init", "init", "../other", "--own-repository", "--tickets", sources)
    timed("build", "build", "--size", 600)
    timed("build, nothing changed", "build")
    timed("build --dry-run", "build", "--dry-run", "--size", 700)
    ids = sorted(path.stem for path in folder.glob("sets/golden/cases/*.json"))
    files.write_lines(
        folder.parent / "labels.jsonl",
        (
            {
                "case": case_id,
                "escalation": "either",
                "clauses": ["refunds/return-window" if number % 9 == 0 else "accounts/billing"],
            }
            for number, case_id in enumerate(ids)
        ),
    )
    timed("labels import", "labels", "import", "../labels.jsonl", "--labeller", "ana")
    timed("release")
    timed("replay", "replay", "--agent", "goldcase.demo.agents:production", "-o", "../run.jsonl")
    timed("score", "score", "../run.jsonl")
    timed("gate", "gate", "../run.jsonl", "../run.jsonl")
    edit(folder / "policy" / "support.md", "30 days", "60 days")
    timed("relabel")
    _next_quarter(sources, size, seed)
    timed("resample")
    for name in ("--help", "status", "log", "diff v1.0", "verify", "labels agreement"):
        timed(name)
    timed("dvc status", "status", program="dvc")
    timed("holdout", "holdout", "-o", "../ids.txt")
    timed("export", "export", "-o", "../cases.jsonl")
    timed("goldcase.load()", "-c", "import goldcase; goldcase.load()", program=sys.executable)
    timed("report", "report", "-o", "../report.html")
    timed("label --pack", "label", "--pack", "ana", "-o", "../pack.html")
    timed("labels export", "labels", "export", "-o", "../labels.xlsx")
    timed("overlap", "overlap", "sets/golden", "--against", data / "training.jsonl", "-o", "../overlap.jsonl")
    timed("add", "add", "100011", "--incident", "INC-1", "--class", "wrong refund", "--owner", "ana")
    measure("dvc", "remote", "add", "-d", "storage", folder.parent / "storage", cwd=folder)
    timed("push")
    shutil.rmtree(folder / ".dvc" / "cache")
    timed("pull")
    timed("fix", "fix", next(folder.glob("sets/golden/cases/*")).stem, "product", "--type", "REMOVED", "--yes")
    with (data / "tickets.jsonl").open() as lines:
        timed("forget", "forget", json.loads(next(lines))["customer"]["email"], "--yes")
    timed("clear")
    return times
