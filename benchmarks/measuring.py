"""Timing whole processes, and the invented data that they work on."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import orjson
import psutil

from goldcase import files
from goldcase.demo import shop

CHECKOUT = Path(__file__).resolve().parent.parent
WORK = CHECKOUT / ".bench"
BIN = Path(sys.executable).parent
ENVIRONMENT = {
    "GOLDCASE_KEY": "benchmark",
    "PYTHONPATH": str(CHECKOUT),
    "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
}


class Measured(NamedTuple):
    seconds: float
    gigabytes: float
    """The peak of the resident memory of the process and its children together."""
    output: str

    def figures(self):
        return {"seconds": self.seconds, "gigabytes": self.gigabytes}


def measure(*command, cwd=CHECKOUT, codes=(0,), env=None):
    with tempfile.TemporaryFile("w+") as output:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(
            [str(part) for part in command],
            cwd=cwd,
            stdout=output,
            stderr=subprocess.STDOUT,
            env=os.environ | ENVIRONMENT | (env or {}),
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.1)
        seconds = time.perf_counter() - started
        output.seek(0)
        text = output.read()
    if process.returncode not in codes:
        raise SystemExit(f"{command} exited with {process.returncode}:\n{text[-2000:]}")
    return Measured(round(seconds, 2), round(peak / 1e9, 2), text)


def peer(name, *arguments, cwd=CHECKOUT):
    return measure(sys.executable, "-m", "benchmarks.peers", name, *arguments, cwd=cwd)


def ready_for_privacy_filter(options):
    """The command that runs `privacy_filter_peer.py`, after a first run has installed and downloaded what it needs."""
    with_torch = [sys.executable, *"-m uv run --isolated --no-project --with=torch --with=transformers".split()]
    command = [*([options.torch] if options.torch else with_torch), Path(__file__).with_name("privacy_filter_peer.py")]
    measure(*command, os.devnull, os.devnull, 1)
    return command


def fresh(name):
    shutil.rmtree(WORK / name, ignore_errors=True)
    (WORK / name).mkdir(parents=True)
    return WORK / name


def invented(size, seed):
    """A folder with that many tickets and as many training rows, of about 1 kB each. Made once."""
    folder = WORK / f"invented-{size}-{seed}"
    if not (folder / "policy").exists():
        shop.write(folder, size, seed, corpus_rows=size)
    return folder


def invented_tickets(size, seed):
    with (invented(size, seed) / "tickets.jsonl").open("rb") as lines:
        yield from map(orjson.loads, lines)


def kept(name, write):
    """An input that is made once."""
    path = WORK / "inputs" / name
    if not path.exists():
        with files.replacing(path) as scratch:
            write(scratch)
    return path


def pull(path):
    """A build's first step, which prints the number of tickets."""
    store = fresh("pulled")
    done = measure(
        sys.executable, "-m", "benchmarks.pulling", path, store, env={"GOLDCASE_SQL_URL": f"sqlite:///{path}"}
    )
    shutil.rmtree(store)
    return done


def workspace(name, source, *options):
    folder = fresh(name) / "ws"
    measure("goldcase", "init", folder, "--own-repository", "--tickets", source, *options)
    return folder
