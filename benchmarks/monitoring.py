"""`monitor`: its time and memory, how often it cries wolf, and whether the interval of escalation recall is honest."""

import random

import numpy as np

from benchmarks.measuring import kept, measure, workspace
from goldcase import files
from goldcase.monitoring import escalation, signals
from tests.monitoring.test_acting import six_weeks
from tests.monitoring.test_figures import kinds
from tests.monitoring.threads import AGENT, REQUEST, thread

TRIALS = 500


def _tickets(size, seed):
    chance = random.Random(seed)
    planted = [one for _ in range(50) for one in kinds(chance.choice).values()]
    for number in range(size):
        one, request = chance.choice(planted), f"Hello,\n\n{REQUEST * 10} Order A-{number}.\n\nRegards,\nIlse"
        more = {"day": chance.randrange(70), "request": request, "intent": f"intent {number % 20}"}
        yield thread(number, *one.later, **more, **one.more or {})


def _timed(size, seed):
    source = kept(f"threads-{size}-{seed}.jsonl", lambda path: files.write_lines(path, _tickets(size, seed)))
    folder = workspace("monitoring", source)
    done = measure("goldcase", "monitor", "--agent", AGENT, "--since", "2026-01-01", cwd=folder)
    measure("goldcase", "clear", cwd=folder)
    return done.figures()


def run(options):
    chance, alarms, covered = np.random.default_rng(options.seed), 0, 0
    for _ in range(TRIALS):
        threads = six_weeks(chance, {"read": 20, "caught": 0.7}, {"caught": 0.7})
        alarms += bool(signals.stop_signals(threads, 0.03))
        found, _ = escalation.recall(threads)
        covered += found.low <= threads.filter("truth")["escalated"].mean() <= found.high
    return {
        "false alarms": alarms / TRIALS,
        "recall covered": covered / TRIALS,
        "tickets": {size: _timed(size, options.seed) for size in options.sizes},
    }
