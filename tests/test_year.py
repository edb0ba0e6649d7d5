"""A year in the life of a set, on real git, DVC and Prefect."""

import json
import os
import shutil
import subprocess
import sys
from datetime import date

import httpx
import pytest

from goldcase.versioning.key import Key
from tests.helpers import (
    CHECKOUT,
    cases,
    edit,
    goldcase,
    import_labels,
    invented,
    manifest,
    read_lines,
    shared_bytes,
    shell,
    tags,
    workspace,
    write_lines,
)

WINDOW, SIGN_IN = "refunds/return-window", "accounts/signing-in"
QUARTERS = [(date(2027, 1, 1), 90), (date(2027, 4, 1), 91), (date(2027, 7, 1), 92), (date(2027, 10, 1), 92)]


def test_a_year(tmp_path, prefect_server, monkeypatch):
    def flow(*arguments):
        done = subprocess.run(
            [sys.executable, "-m", "goldcase", *arguments, "--json"],
            cwd=folder,
            env=os.environ | prefect_server,
            capture_output=True,
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    key, tickets = Key(os.environ["GOLDCASE_KEY"]), invented(500)
    edit(
        shutil.copytree(CHECKOUT / "data" / "policy", tmp_path / "policy") / "support.md",
        "within 30 days",
        "within 14 days",
    )
    write_lines(tmp_path / "corpus.jsonl", [{"text": "Nothing that any customer wrote."}])
    folder = workspace(
        tmp_path, tickets, "--policy", "policy", "--training", "corpus.jsonl", settings="state: {by: [plan]}\n"
    )
    assert flow("build", "--size", "40")["version"] == "golden/v1.0"
    first = cases(folder)
    by_case = {key.case_id(one["id"]): one for one in tickets}

    refunds = sorted(case_id for case_id, case in first.items() if case["intent"] == "refund")
    labels = [
        {
            "case": case_id,
            "escalation": "resolve",
            **({"must_include": ["14 days"], "clauses": [WINDOW]} if case_id in refunds else {"clauses": [SIGN_IN]}),
        }
        for case_id in first
    ]
    import_labels(folder, labels)
    assert goldcase(folder, "release", "--json").json["version"] == "golden/v1.1"

    edit(folder / "policy" / "support.md", "within 14 days", "within 30 days")
    assert "check-golden" in shell(folder, "dvc", "status", "--json")
    relabelled = flow("relabel")
    assert (relabelled["version"], relabelled["stale"]) == ("golden/v1.2", refunds) and refunds
    assert all(cases(folder)[refunds[0]][name] for name in ("stale", "label"))
    import_labels(
        folder, [label | {"must_include": ["30 days"]} for label in labels if label["case"] in refunds], "ben"
    )
    assert goldcase(folder, "release", "--json").json["labels"] == {"labelled": 40}
    change = goldcase(folder, "diff", "v1.1", "v1.3", "--json").json
    assert [row["id"] for row in change["relabelled"]] == refunds
    assert change["relabelled"][0]["changes"] == [
        {"field": "must_include", "before": ["14 days"], "after": ["30 days"], "loosened": True}
    ]
    assert change["relabelled"][0]["policy"]["after"] == relabelled["policy"] and [
        row["clause"] for row in change["policy"]["changes"]
    ] == [WINDOW]

    failure = next(one for one in tickets if key.case_id(one["id"]) not in first and not one["tags"])
    added = goldcase(
        folder, "add", failure["id"], "--incident", "INC-204", "--class", "wrong refund", "--owner", "ana", "--json"
    ).json
    pinned = key.case_id(failure["id"])
    assert (added["version"], added["added"], cases(folder)[pinned]["weight"]) == ("golden/v2.0", [pinned], 0)

    ever = set(first)
    for number, (start, days) in enumerate(QUARTERS):
        before, files = cases(folder), {path.stem: path.read_bytes() for path in folder.glob("sets/golden/cases/*")}
        recent = invented(150, 10 + number, first_day=start, days=days, first_id=200_000 + 1000 * number)
        for one in recent[:20] * (number == 1):
            one["intent"] = "gift_cards"
        write_lines(tmp_path / "tickets.jsonl", recent)  # the old tickets have left the export
        by_case |= {key.case_id(one["id"]): one for one in recent}
        by_age = sorted(
            before.keys() - {pinned}, key=lambda case_id: (by_case[case_id]["created_at"][:10], before[case_id]["now"])
        )
        trained = by_age[-1:] * (number == 2)
        write_lines(
            tmp_path / "corpus.jsonl",
            [{"text": "Nothing."}, *({"ticket_id": by_case[case_id]["id"]} for case_id in trained)],
        )
        report = flow("resample") if number == 0 else goldcase(folder, "resample", "--json").json
        assert (report["version"], report["removed"]) == (f"golden/v{3 + number}.0", sorted(by_age[:5] + trained))
        assert (
            len(report["added"]) == 5 + len(trained)
            and set(report["added"]) <= {key.case_id(one["id"]) for one in recent} - ever
        )
        assert all(
            path.read_bytes() == files[path.stem] for path in folder.glob("sets/golden/cases/*") if path.stem in files
        )
        assert not goldcase(folder, "resample", "--json").json["released"]
        ever |= set(report["added"])
    now = cases(folder)
    assert pinned in now and "gift_cards" in {case["intent"] for case in now.values()}
    state = manifest(folder)
    standing_for = sum(count for day, count in state["volume"].items() if day >= state["starts"])
    assert sum(case["weight"] for case in now.values()) == pytest.approx(
        standing_for * (1 - state["uncovered_share"]), rel=0.001
    )

    shell(tmp_path, "git", "init", "--bare", "--initial-branch=main", "origin.git")
    shell(folder, "git", "remote", "add", "origin", tmp_path / "origin.git")
    shell(folder, "dvc", "remote", "add", "-d", "storage", tmp_path / "storage")
    goldcase(folder, "push")
    victim = next(case_id for case_id in first if case_id in now and len(str(first[case_id]["input"])) > 500)
    address, words = (
        by_case[victim]["customer"]["email"],
        json.dumps(first[victim]["input"]["messages"][0]["body"], ensure_ascii=False).encode(),
    )
    assert victim in goldcase(folder, "forget", address, code=2).err and words in shared_bytes(folder)
    receipt = goldcase(folder, "forget", address.upper(), "--yes", "--json").json
    assert (receipt["cases"], receipt["released"], receipt["labels"] > 0) == ([victim], ["golden/v7.0"], True)
    assert any(victim in place for place in receipt["not_reached"])
    remote = b"".join(path.read_bytes() for path in (tmp_path / "storage").rglob("*") if path.is_file())
    assert words not in shared_bytes(folder) + remote and address.encode() not in shared_bytes(folder)
    assert cases(folder, "v1.0").keys() == first.keys() - {victim}
    assert "Nothing matched" in goldcase(folder, "forget", "nobody@example.org", "--yes", code=1).err
    again = [
        one | {"id": f"again-{number}", "created_at": "2027-12-20T09:00:00Z"}
        for number, one in enumerate([by_case[victim]] * 3)
    ]
    write_lines(tmp_path / "tickets.jsonl", again + read_lines(tmp_path / "tickets.jsonl"))
    refilled = goldcase(folder, "build", "--json").json
    assert (refilled["version"], refilled["cases"], refilled["funnel"]["ineligible"]["erased"]) == (
        "golden/v8.0",
        41,
        3,
    )
    goldcase(folder, "push")

    monkeypatch.delenv("GOLDCASE_KEY")
    (tmp_path / "elsewhere").mkdir()
    clone = tmp_path / "elsewhere" / "clone"
    shell(tmp_path, "git", "clone", "origin.git", clone)
    assert goldcase(clone, "diff", "v1.1", "v1.3", "--json").json["relabelled"] == [
        row for row in change["relabelled"] if row["id"] != victim
    ]
    goldcase(clone, "pull")
    assert cases(clone) == cases(folder) and goldcase(clone, "verify", "--json").json["versions_checked"] == 11
    mine, theirs = [case_id for case_id, case in cases(clone).items() if not case["label"]][:2]
    for place, case_id in ((folder, mine), (clone, theirs)):
        import_labels(place, [{"case": case_id, "escalation": "either"}])
        assert goldcase(place, "release", "--json").json["version"] == "golden/v8.1"
    goldcase(folder, "push")
    assert "golden/v8.1 is already taken" in goldcase(clone, "push", code=1).err
    goldcase(clone, "pull")
    assert goldcase(clone, "release", "--json").json["version"] == "golden/v8.2"
    goldcase(clone, "push")
    goldcase(folder, "pull")
    assert all(cases(folder)[case_id]["label"] for case_id in (mine, theirs))
    assert tags(folder) == [
        f"golden/v{version}" for version in "1.0 1.1 1.2 1.3 2.0 3.0 4.0 5.0 6.0 7.0 8.0 8.1 8.2".split()
    ]
    runs = httpx.post(f"{prefect_server['PREFECT_API_URL']}/flow_runs/filter", json={}).json()
    assert [run["state_type"] for run in runs] == ["COMPLETED"] * 3
