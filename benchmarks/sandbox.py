"""What the sandbox costs, and whether workers overlap a slow agent's waits: wall and CPU seconds on 300 cases."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 3
AGENTS = "import time\ndef instant(case, tools): return 'Hello'\ndef slow(case, tools): time.sleep(0.2); return 'Hello'"


def timed(workspace, *options):
    started, before = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "goldcase", "replay", "--repeats", "1", *map(str, options)]
    subprocess.run(command, cwd=workspace, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.monotonic() - started, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def run(_options):
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        workspace = Path(folder, "demo")
        subprocess.run([sys.executable, "-m", "goldcase", "demo", workspace], check=True, capture_output=True)
        (agents := Path(folder, "agents.py")).write_text(AGENTS, encoding="utf-8")
        runs = {
            "instant function": ["--agent", f"{agents}:instant"],
            "instant command": ["--command", """sh -c 'read case; echo {\\"reply\\": \\"Hello\\"}'"""],
            "function that waits 0.2 s, 8 workers": ["--agent", f"{agents}:slow", "--workers", 8],
        }
        for name, options in runs.items():
            options += ["-o", Path(folder, "run.jsonl")]
            pairs = [[timed(workspace, *options, *more) for more in ([], ["--no-sandbox"])] for _ in range(ROUNDS)]
            inside, outside = map(min, zip(*pairs, strict=True))
            results[name] = {"sandbox": inside, "no sandbox": outside}
    return results
