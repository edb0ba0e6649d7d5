import multiprocessing
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from goldcase import parallel
from goldcase.errors import BadInput, GoldcaseError
from goldcase.redaction import pipeline
from goldcase.redaction.house_rules import HouseRules
from tests.helpers import CHECKOUT, invented


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(parallel, "cores", lambda: 2)
    yield
    parallel.stop_workers()


def doubled(number):
    time.sleep(0.02)
    if number < 0:
        raise (BadInput("Line 7 is broken.") if number == -1 else KeyError("a customer's words"))
    return 2 * number, os.getpid()


def test_results_keep_their_order_and_both_processes_work():
    results = list(parallel.run(doubled, range(20), "Doubling", processes=2))
    assert [value for value, _ in results] == list(range(0, 40, 2))
    assert len({process for _, process in results}) == 2


def test_the_first_error_is_told_safely_and_the_next_run_works():
    with pytest.raises(BadInput, match="Line 7"):
        list(parallel.run(doubled, [1, 2, -1, 3, -2], "Doubling", processes=2))
    with pytest.raises(GoldcaseError, match="KeyError") as raised:
        list(parallel.run(doubled, [-2, -2, -2], "Doubling", processes=2))
    assert "words" not in str(raised.value)
    assert len(list(parallel.run(doubled, range(4), "Doubling", processes=2))) == 4


def fatal(_):
    if multiprocessing.parent_process():
        os.kill(os.getpid(), signal.SIGKILL)
    time.sleep(0.05)


def test_a_killed_worker_is_reported_and_replaced():
    with pytest.raises(GoldcaseError, match="worker process was stopped"):
        list(parallel.run(fatal, range(4), "Failing", processes=2))
    assert len(list(parallel.run(doubled, range(4), "Doubling", processes=2))) == 4


def test_a_worker_does_not_outlive_a_killed_command():
    script = (
        "import time; from goldcase import parallel; parallel.cores = lambda: 2\n"
        "list(parallel.run(time.sleep, [0.1] * 4, 'Waiting', processes=2)); print(flush=True); time.sleep(60)"
    )
    with psutil.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, cwd=CHECKOUT) as command:
        command.stdout.readline()
        helpers = command.children()
        command.send_signal(signal.SIGKILL)
    _, left = psutil.wait_procs(helpers, timeout=10)
    assert helpers and all(helper.status() == psutil.STATUS_ZOMBIE for helper in left)


def test_redaction_is_the_same_however_it_is_shared_out(monkeypatch):
    tickets, rules = invented(60), HouseRules(invented=True)
    alone = [result.ticket for result in pipeline.redact(tickets, rules)]
    monkeypatch.setattr(pipeline, "TICKETS_PER_BATCH", 7)
    with parallel.running_on(lambda function, pieces: parallel._in_processes(function, pieces, 2)):
        assert [result.ticket for result in pipeline.redact(tickets, rules)] == alone
