"""Every command at each size: through the command line, and through Python and Prefect where it has that form."""

import json
import shutil
import sys
from datetime import date
from functools import partial
from itertools import islice

from benchmarks.measuring import fresh, invented, invented_tickets, kept, measure, workspace
from goldcase import files
from goldcase.demo import shop
from goldcase.demo.tickets import HELP, Inventor
from tests import programs, stand_in_model
from tests.helpers import edit

AGENTS = "goldcase.demo.agents"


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
    tickets = (ticket for ticket, _ in Inventor(seed + 1, 4 * size).tickets(size // 4, date(2027, 1, 1), 90, 10**7))
    (sources / "quarter.jsonl").hardlink_to(
        kept(f"quarter-{size}-{seed}.jsonl", partial(files.write_lines, records=tickets))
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

    def in_python(name, code):
        timed(name, "-c", f"import goldcase; {code}", program=sys.executable)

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
    timed("replay", "replay", "--agent", f"{AGENTS}:production", "-o", "../run.jsonl")
    timed("score", "score", "../run.jsonl")
    timed("gate", "gate", "../run.jsonl", "../run.jsonl")
    timed("view", "view", "../run.jsonl", "../run.jsonl", "-o", "../run.html")
    in_python("goldcase.score()", "goldcase.score('../run.jsonl')")
    settings = (folder / "goldcase.yaml").read_text()
    with stand_in_model.running() as model:
        model.content = "Yes. A stand-in agrees."
        model.serve(folder)
        timed("judge", "judge", "../run.jsonl", "-o", "../verdicts.jsonl", "--yes")
        times["judge, requests"] = len(model.requests)
    files.write(folder / "goldcase.yaml", settings)
    timed("shadow", "shadow", "--current", f"{AGENTS}:production", "--candidate", f"{AGENTS}:candidate", "--days", 28)
    timed("monitor", "monitor", "--agent", HELP)
    edit(folder / "policy" / "support.md", "30 days", "60 days")
    timed("relabel")
    _next_quarter(sources, size, seed)
    timed("resample")
    for name in ("--help", "status", "log", "diff v1.0", "verify", "labels agreement"):
        timed(name)
    timed("dvc status", "status", program="dvc")
    timed("holdout", "holdout", "-o", "../ids.txt")
    timed("export", "export", "-o", "../cases.jsonl")
    in_python("goldcase.load()", "goldcase.load()")
    timed("report", "report", "-o", "../report.html")
    timed("label --pack", "label", "--pack", "ana", "-o", "../pack.html")
    timed("labels export", "labels", "export", "-o", "../labels.xlsx")
    timed("overlap", "overlap", "sets/golden", "--against", data / "training.jsonl", "-o", "../overlap.jsonl")
    in_python("goldcase.overlap()", f"goldcase.overlap('golden/v1.0', {str(data / 'training.jsonl')!r})")
    files.write_lines(folder.parent / "some.jsonl", islice(invented_tickets(size, seed), 100))
    timed("redact, 100 tickets", "redact", "../some.jsonl", "-o", "../redacted.jsonl")
    in_python("goldcase.redact()", "import pathlib; goldcase.redact(pathlib.Path('../some.jsonl'))")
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
