import os
import subprocess
import sys
import threading
from datetime import UTC, date, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from uuid import uuid4

import httpx
import pytest

from tests import programs
from tests.helpers import cases, edit, goldcase, import_labels, invented, manifest, read_lines, shell, tags, write_lines


def test_serve_relabels_on_a_policy_edit_or_push_and_resamples_on_schedule(built, tmp_path):
    case_id = next(iter(cases(built)))
    import_labels(built, [{"case": case_id, "escalation": "resolve", "clauses": ["refunds/return-window"]}])
    goldcase(built, "release")
    shell(tmp_path, "git", "clone", built, "upstream")
    shell(built, "git", "remote", "add", "origin", tmp_path / "upstream")
    edit(tmp_path / "upstream" / "policy" / "support.md", "2 years", "5 years")
    shell(tmp_path / "upstream", "git", "-c", "user.name=lead", "-c", "user.email=lead@localhost", "commit", "-am", "5")
    with (built / "goldcase.yaml").open("a") as settings:
        settings.write('schedule: "* * * * *"\n')
    port = programs.free_port()

    def post(path, body):
        login = tuple((built / ".goldcase" / "prefect-login").read_text().strip().split(":"))
        return httpx.post(f"http://127.0.0.1:{port}/api/{path}", json=body, auth=login).raise_for_status()

    def runs():
        return post("flow_runs/filter", {}).json()

    command = [sys.executable, "-m", "goldcase", "serve", "--port", port]
    with programs.running(command, port, cwd=built) as first:
        assert httpx.post(f"http://127.0.0.1:{port}/api/flow_runs/filter", json={}).status_code == 401
        first.kill()
    programs.wait_for(lambda: not programs.listens(port), "the server to stop with a killed `serve`", 30)
    with (
        (tmp_path / "serve.log").open("w") as log,
        programs.running(
            command,
            port,
            cwd=built,
            env=os.environ,
            stdout=log,
            stderr=log,
        ),
    ):
        edit(built / "policy" / "support.md", "within 30 days", "within 60 days")
        programs.wait_for(lambda: "golden/v1.2" in tags(built), "the relabel run")
        assert [entry["id"] for entry in manifest(built)["cases"] if entry["label"]["status"] == "stale"] == [case_id]
        source = built.parent / "tickets.jsonl"
        write_lines(
            tmp_path / "new.jsonl",
            read_lines(source) + invented(60, 5, first_day=date(2027, 1, 1), days=90, first_id=200_000),
        ).replace(source)
        programs.wait_for(lambda: "golden/v2.0" in tags(built), "the scheduled resample")
        programs.wait_for(
            lambda: any(run["auto_scheduled"] and run["state_type"] == "COMPLETED" for run in runs()),
            "a run from the schedule",
        )
        assert any(run["created_by"] and run["created_by"]["type"] == "AUTOMATION" for run in runs())
        pushed = {
            "id": str(uuid4()),
            "occurred": datetime.now(UTC).isoformat(),
            "event": "goldcase.policy.pushed",
            "resource": {"prefect.resource.id": "goldcase.ws-golden"},
        }
        post("events", [pushed])
        programs.wait_for(
            lambda: any(run["parameters"].get("pull_first") and run["state_type"] == "COMPLETED" for run in runs()),
            "the run that pulls",
        )
    (change,) = goldcase(built, "diff", "v2.0", "v2.1", "--json").json["policy"]["changes"]
    assert "5 years" in change["after"] and len(manifest(built)["rotations"]) == 1
    programs.wait_for(lambda: not programs.listens(port), "the server to stop with it", 30)


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("relabel", None, "does not answer"),
        ("relabel", 404, "answers with status 404"),
        ("relabel", 200, "failed with RuntimeError"),
        ("serve", None, "does not answer"),
    ],
)
def test_a_server_that_answers_is_not_said_to_be_down(built, command, status, message):
    class OldPrefect(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(b'"2.0.0"')

    with HTTPServer(("127.0.0.1", 0), OldPrefect) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port if status else programs.free_port()}/api"
        done = subprocess.run(
            [sys.executable, "-m", "goldcase", command],
            cwd=built,
            env=os.environ | {"PREFECT_API_URL": url},
            capture_output=True,
            text=True,
        )
        server.shutdown()
    assert done.returncode == 1 and message in done.stderr
