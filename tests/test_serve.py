import os
import sys
from datetime import date

import httpx

from tests import programs
from tests.helpers import cases, edit, goldcase, import_labels, invented, manifest, read_lines, tags, write_lines


def test_serve_relabels_on_a_policy_edit_and_resamples_on_schedule(built, tmp_path):
    case_id = next(iter(cases(built)))
    import_labels(built, [{"case": case_id, "escalation": "resolve", "clauses": ["refunds/return-window"]}])
    goldcase(built, "release")
    with (built / "goldcase.yaml").open("a") as settings:
        settings.write('schedule: "* * * * *"\n')
    port = programs.free_port()

    def runs():
        return httpx.post(f"http://127.0.0.1:{port}/api/flow_runs/filter", json={}).json()

    with (
        (tmp_path / "serve.log").open("w") as log,
        programs.running(
            [sys.executable, "-m", "goldcase", "serve", "--port", port],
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
    assert len(manifest(built)["rotations"]) == 1
    programs.wait_for(lambda: not programs.listens(port), "the server to stop with it", 30)
