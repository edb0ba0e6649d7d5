import json
import os
import subprocess
import sys

import httpx

from tests import programs

FLAKY_BUILD = """
import errno, sys
from goldcase.cli import main
from goldcase.flows import prefect_flows
from goldcase.sources import pull

prefect_flows.RETRY_SECONDS[:] = [0.1, 0.1]
real, failures = pull.refresh, [OSError(errno.ECONNRESET, "Connection reset by peer")]

def refresh(*arguments):
    if failures:
        raise failures.pop()
    return real(*arguments)

pull.refresh = refresh
main()
"""


def test_a_run_shows_its_steps_retries_the_pull_and_leaves_artifacts(built, prefect_server):
    def stored(things):
        return httpx.post(f"{prefect_server['PREFECT_API_URL']}/{things}/filter", json={}).json()

    command = [sys.executable, "-c", FLAKY_BUILD, "build", "--size", "27", "--json"]
    done = subprocess.run(command, cwd=built, env=os.environ | prefect_server, capture_output=True)
    assert done.returncode == 0, done.stderr
    programs.wait_for(lambda: any(run["name"].startswith("release:") for run in stored("task_runs")), "the tasks", 60)
    tasks = sorted(stored("task_runs"), key=lambda run: run["start_time"])
    steps = [
        "pull",
        "describe",
        "learn vocabulary",
        "clean categories",
        "draw",
        "exclude",
        "cut",
        "redact",
        "leak check",
        "release",
    ]
    assert list(dict.fromkeys(run["name"].partition(":")[0] for run in tasks)) == steps
    assert (tasks[0]["name"], tasks[0]["run_count"]) == ("pull: 400 tickets", 2)
    assert [run["task_inputs"]["wait_for"][0]["id"] for run in tasks[1:]] == [run["id"] for run in tasks[:-1]]
    artifacts = {artifact["key"]: artifact["data"] for artifact in stored("artifacts")}
    assert json.loads(artifacts["funnel"])[-1] == {"stage": "drawn", "tickets": 3}
    assert sum(cell["cases"] for cell in json.loads(artifacts["coverage"])) == 27
    assert "Released golden/v2.0" in artifacts["release-notes"]
