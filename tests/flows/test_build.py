import json
import shutil
import socket
import subprocess
import sys
from collections import Counter
from datetime import date
from random import Random
from unittest.mock import patch

import pytest

from goldcase.cases import corpus
from goldcase.redaction import pipeline
from tests.helpers import (
    CHECKOUT,
    cases,
    edit,
    goldcase,
    invented,
    manifest,
    read_lines,
    shell,
    tags,
    workspace,
    write_lines,
)


def test_growing_adds_cases_and_changes_none(built):
    before = cases(built)
    goldcase(built, "build", "--size", 30)
    changes = json.loads(shell(built, "dvc", "diff", "golden/v1.0", "golden/v2.0", "--json"))
    files = {
        kind: [entry["path"] for entry in entries if "/cases/c" in entry["path"]] for kind, entries in changes.items()
    }
    assert {kind: len(paths) for kind, paths in files.items() if paths} == {"added": 6}
    assert len(goldcase(built, "diff", "v1.0", "v2.0", "--json").json["added"]) == 6
    assert before.keys() < cases(built).keys()
    assert not goldcase(built, "build", "--json").json["released"]
    assert tags(built) == ["golden/v1.0", "golden/v2.0"]
    assert shell(built, "git", "status", "--porcelain") == ""
    assert json.loads(shell(built, "dvc", "status", "--json")) == {}
    assert (
        json.loads(shell(built, "dvc", "metrics", "diff", "golden/v1.0", "--json"))["sets/golden/metrics.json"][
            "cases"
        ]["diff"]
        == 6
    )
    assert "coverage.csv" in shell(built, "dvc", "plots", "show", "--json", "-o", built.parent / "plots")


def test_the_draw_depends_on_neither_row_order_nor_key(built, tmp_path, monkeypatch):
    tickets = read_lines(built.parent / "tickets.jsonl")
    Random(1).shuffle(tickets)
    expected = sorted(json.dumps(case["input"]) for case in cases(built).values())
    monkeypatch.setenv("GOLDCASE_KEY", "another key")
    other = workspace(tmp_path, tickets)
    goldcase(other, "build", "--size", 24)
    assert sorted(json.dumps(case["input"]) for case in cases(other).values()) == expected
    assert not cases(other).keys() & cases(built).keys()
    assert "needs the key" in goldcase(built, "build", code=2).err


def test_a_set_s_design(tmp_path):
    tickets = invented(1200)
    planted = [{"messages": [{"role": "user", "content": one["messages"][0]["body"]}]} for one in tickets[::3]]
    write_lines(tmp_path / "corpus.jsonl", [*planted, *({"ticket_id": one["id"]} for one in tickets[1::6])])
    folder = workspace(tmp_path, tickets, "--training", "corpus.jsonl", settings="state: {by: [plan]}\n")
    preview = goldcase(folder, "build", "--size", 80, "--dry-run", "--json").json
    assert (preview["cases"], preview["labelling_hours"], tags(folder)) == (80, 7.3, [])
    report = goldcase(folder, "build", "--size", 80, "--json").json
    funnel, drawn = report["funnel"], cases(folder)
    assert (preview["funnel"], preview["coverage"]) == (funnel, report["coverage"])
    assert goldcase(folder, "build", "--dry-run", "--json").json["labelling_hours"] == 0
    assert funnel["read"] == 1200 == funnel["eligible"] + sum(funnel["ineligible"].values())
    assert len(drawn) == 80 and sum(bool(case["tail"]) for case in drawn.values()) >= 24
    assert len({case["period"] for case in drawn.values()}) == 4 and any(
        case["period"] == "busiest week 2026-11-23" for case in drawn.values()
    )
    assert sum(case["weight"] for case in drawn.values()) == pytest.approx(600, rel=0.15)
    held_out = goldcase(folder, "holdout", "--json").json
    used = [one for one in tickets if one["id"] in held_out["drawn"]]
    assert len(used) == 80 == len({one["customer"]["id"] for one in used}) and 25 < len(held_out["reserve"]) < 90
    assert not any(
        tickets.index(one) % 6 == 1 or (tickets.index(one) % 3 == 0 and len(one["messages"][0]["body"]) > 20)
        for one in used
    )
    assert all(
        row["file"].endswith("corpus.jsonl") and row["row"]
        for row in read_lines(folder / ".goldcase" / "reports" / "excluded.jsonl")
    )
    for case in drawn.values():
        roles = [message["role"] for message in case["input"]["messages"]]
        assert (
            roles[-1] == "customer" and "note" not in roles and case["now"] == case["input"]["messages"][-1]["sent_at"]
        )
    assert 0 < sum(len(case["input"]["messages"]) > 1 for case in drawn.values()) < 40
    goldcase(folder, "verify")
    write_lines(tmp_path / "corpus.jsonl", [{"ticket_id": used[0]["id"]}])
    assert "is in the training corpus" in goldcase(folder, "verify", code=1).out


def test_a_size_above_what_there_is(tmp_path):
    tickets = invented(6)
    tickets[1]["customer"] = tickets[0]["customer"]
    tickets[2]["messages"] = tickets[0]["messages"]
    tickets[3]["messages"] = [
        {"role": "customer", "body": "Dzień dobry, od dwóch tygodni czekam na paczkę i nie wiem, gdzie ona jest."}
    ]
    outcome = goldcase(workspace(tmp_path, tickets), "build")
    assert "only 4 tickets" in outcome.out and "no policy; no training corpus" in outcome.out
    assert manifest(tmp_path / "ws")["funnel"]["passed_over"] == {
        "language without a model": 1,
        "near-identical to another case": 1,
    }


def test_an_edited_ticket_is_noticed_and_its_case_stays(built):
    drawn = goldcase(built, "holdout", "--json").json["drawn"]
    tickets = read_lines(built.parent / "tickets.jsonl")
    next(one for one in tickets if one["id"] == drawn[0])["messages"][0]["body"] += " Edited."
    write_lines(built.parent / "tickets.jsonl", tickets)
    assert "1 ticket was edited" in goldcase(built, "build").out
    assert tags(built) == ["golden/v1.0"]


@pytest.mark.parametrize(("failing", "code"), [(1, 0), (2, 1)])
def test_a_second_leak_replaces_the_case_and_too_many_fail_the_build(built, monkeypatch, failing, code):
    real, calls = pipeline.check_and_repair, []

    def stubborn(result, *more):
        if result.ticket["id"]:
            calls.append(result.ticket["intent"])
            result.leaks = len(calls) <= failing
        return real(result, *more)

    monkeypatch.setattr(pipeline, "check_and_repair", stubborn)
    outcome = goldcase(built, "build", "--size", 50, code=code)
    if code:
        assert "over 2%" in outcome.err and tags(built) == ["golden/v1.0"]
    else:
        assert len(cases(built)) == 50 and calls[0] == calls[-1]
        assert manifest(built)["funnel"]["passed_over"]["failed the leak check twice"] == 1


def test_a_draft_commits_nothing_until_it_is_released(built):
    head = shell(built, "git", "rev-parse", "HEAD")
    assert goldcase(built, "build", "--size", 26, "--draft", "--json").json["draft"]
    assert "waiting for review" in goldcase(built, "build", code=1).err
    assert (shell(built, "git", "rev-parse", "HEAD"), len(list(built.glob("sets/golden/cases/*")))) == (head, 24)
    assert goldcase(built, "release", "--json").json["version"] == "golden/v2.0"
    assert not goldcase(built, "status", "--json").json["draft"]


def test_a_tail_rule_that_matches_nothing_is_named(tmp_path):
    rules = "sets: {golden: {tail_rules: {misspelt: {state: {plna: [club]}}, any: {text: e}}}}\n"
    notes = str(
        goldcase(workspace(tmp_path, invented(60), settings=rules), "build", "--dry-run", "--json").json["notes"]
    )
    assert "`misspelt` matches no ticket" in notes and "`any`" not in notes


def test_a_dry_run_shows_no_name_that_an_intent_holds(tmp_path):
    tickets = [one | {"intent": ("refund", "Ask Sarah Jenkins")[number % 2]} for number, one in enumerate(invented(60))]
    shown = goldcase(workspace(tmp_path, tickets), "build", "--dry-run").out
    assert "Ask [PERSON]" in shown and "Jenkins" not in shown


def test_presets(tmp_path):
    tickets = invented(3000)
    for earlier, later in zip(tickets[:200], tickets[-200:], strict=True):
        later["customer"] = earlier["customer"]
    folder = workspace(tmp_path, tickets)
    starter = goldcase(folder, "build", "--preset", "starter", "--dry-run", "--json").json["coverage"]["intents"]
    assert Counter(row["cases"] for row in starter if row["tickets"] >= 8) == {
        8: sum(row["tickets"] >= 8 for row in starter)
    }
    goldcase(folder, "build", "--preset", "threads")
    kinds = Counter(entry["kind"] for entry in manifest(folder, "threads")["cases"])
    assert kinds == {
        "": 10,
        "needs the thread": 5,
        "needs earlier contacts": 5,
        "must escalate": 5,
        "adversarial": 5,
        "ugly": 5,
    }
    assert sum("earlier_contacts" in case["fixtures"] for case in cases(folder, None, "--set", "threads").values()) == 5
    goldcase(folder, "build", "--preset", "adversarial", "--size", 8)
    each = [goldcase(folder, "holdout", "--set", name, "--json").json["drawn"] for name in ("threads", "adversarial")]
    assert goldcase(folder, "holdout", "--json").json["drawn"] == sorted({*each[0], *each[1]})
    assert all(
        {"injection", "legal", "contradicts record"} & set(entry["tail"])
        for entry in manifest(folder, "adversarial")["cases"]
    )
    pinned = goldcase(
        folder,
        "add",
        tickets[5]["id"],
        "--set",
        "threads",
        "--incident",
        "INC-1",
        "--class",
        "missing action",
        "--owner",
        "ana",
        "--severe",
        "--json",
    ).json["id"]
    goldcase(folder, "build", "--preset", "smoke", "--size", 12)
    assert cases(folder, None, "--set", "smoke")[pinned]["weight"] == 0


def test_a_workspace_inside_a_repository(tmp_path):
    shell(tmp_path, "git", "init")
    (tmp_path / "staged.txt").write_text("mine")
    shell(tmp_path, "git", "add", "staged.txt")
    folder = workspace(tmp_path, invented(30))
    goldcase(folder, "build", "--size", 3)
    assert shell(tmp_path, "git", "status", "--porcelain") == "A  staged.txt\n"
    assert all(
        path.startswith("ws/") for path in shell(tmp_path, "git", "ls-tree", "-r", "--name-only", "HEAD").split()
    )
    assert (folder / ".goldcase").stat().st_mode & 0o777 == 0o700
    shell(tmp_path, "git", "add", "--force", "tickets.jsonl")
    assert "is tracked by git" in goldcase(folder, "build", code=2).err
    edit(folder / "goldcase.yaml", 'tickets.jsonl"', 'tickets.jsonl"\n    invented: true')
    goldcase(folder, "build")
    goldcase(folder, "clear")
    assert not list(folder.glob(".goldcase/tickets/*"))


def test_a_build_opens_no_connection(built):
    guard = (
        "import os, sys\n"
        "sys.addaudithook(lambda event, _: os._exit(99) if event in ('socket.connect', 'socket.getaddrinfo', "
        "'socket.sendto') else None)\n"
        "from goldcase.cli import main; main()"
    )
    assert (
        subprocess.run(
            [sys.executable, "-c", guard, "build", "--size", "27"], cwd=built, capture_output=True
        ).returncode
        == 0
    )
    probe = guard.replace(
        "from goldcase.cli import main; main()",
        f"import socket; socket.socket({int(socket.AF_INET)}).connect_ex(('127.0.0.1', 1))",
    )
    assert subprocess.run([sys.executable, "-c", probe]).returncode == 99


def test_dvc_repro_in_the_checkout(tmp_path):
    clone = tmp_path / "clone"
    shutil.copytree(CHECKOUT, clone, ignore=shutil.ignore_patterns(".venv", ".git", "build", "*_cache", "dvc.lock"))
    shell(clone, "git", "init")
    (clone / ".venv").mkdir()
    (clone / ".venv" / "bin").symlink_to(sys.prefix + "/bin")
    for stamp in ("ready", "installed"):
        (clone / ".venv" / stamp).touch()
    shell(clone, "dvc", "repro")
    assert json.loads((clone / "build" / "metrics.json").read_text())["cases"] == 60
    assert shell(clone, "git", "rev-list", "--all") == ""


def test_categories_keep_their_names_and_never_merge(tmp_path):
    names = ["Login", "Rechnung", "Ask Maria", "Ask Tomas"]
    tickets = [one | {"intent": names[number % 4], "subject": "Login"} for number, one in enumerate(invented(60))]
    folder = workspace(tmp_path, tickets)
    assert "2 intents or states seem to hold personal data" in goldcase(folder, "build", "--size", 16).out
    built = cases(folder).values()
    assert {case["intent"] for case in built} == {"Login", "Rechnung", "Ask [PERSON]", "Ask [PERSON] (2)"}
    assert {case["input"]["subject"] for case in built} == {"Login"}


def test_a_rotation_reads_the_corpus_once_and_still_excludes_its_tickets(tmp_path):
    later = invented(80, seed=2, first_day=date(2027, 1, 1), days=90, first_id=500_000)
    write_lines(tmp_path / "corpus.jsonl", [{"ticket_id": one["id"]} for one in later[::8]])
    folder = workspace(tmp_path, invented(100), "--training", "corpus.jsonl", "--invented")
    goldcase(folder, "build", "--size", 24)
    write_lines(tmp_path / "tickets.jsonl", invented(100) + later)
    with patch.object(corpus, "scan", wraps=corpus.scan) as scan:
        assert goldcase(folder, "resample", "--json").json["added"]
    assert scan.call_count == 1 and manifest(folder)["funnel"]["passed_over"]["in the training corpus"]
