"""A year in the life of a set, on real git and DVC."""

import json
import os
import shutil
from datetime import date
from types import SimpleNamespace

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


@pytest.fixture(scope="module")
def first_day(tmp_path_factory, bare_machine):
    tmp_path = tmp_path_factory.mktemp("year")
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
    assert goldcase(folder, "build", "--size", 40, "--json").json["version"] == "golden/v1.0"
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

    return SimpleNamespace(
        folder=folder, key=key, tickets=tickets, cases=first, by_case=by_case, refunds=refunds, labels=labels
    )


@pytest.fixture
def folder(first_day, tmp_path):
    """golden/v1.1: 40 labelled cases."""
    return shutil.copytree(first_day.folder.parent, tmp_path, dirs_exist_ok=True) / "ws"


def shared(folder):
    shell(folder.parent, "git", "init", "--bare", "--initial-branch=main", "origin.git")
    shell(folder, "git", "remote", "add", "origin", folder.parent / "origin.git")
    shell(folder, "dvc", "remote", "add", "-d", "storage", folder.parent / "storage")
    goldcase(folder, "push")


def test_a_policy_change_is_traced_to_its_labels(first_day, folder):
    refunds, labels = first_day.refunds, first_day.labels
    edit(folder / "policy" / "support.md", "within 14 days", "within 30 days")
    assert "check-golden" in shell(folder, "dvc", "status", "--json")
    relabelled = goldcase(folder, "relabel", "--json").json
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


def test_four_rotations_keep_the_incident_and_change_no_case(first_day, folder, tmp_path):
    key, tickets, first, by_case = first_day.key, first_day.tickets, first_day.cases, dict(first_day.by_case)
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
        for one in recent[:20] if number == 1 else ():
            one["intent"] = "gift_cards"
        write_lines(tmp_path / "tickets.jsonl", recent)  # the old tickets have left the export
        by_case |= {key.case_id(one["id"]): one for one in recent}
        by_age = sorted(
            before.keys() - {pinned}, key=lambda case_id: (by_case[case_id]["created_at"][:10], before[case_id]["now"])
        )
        trained = by_age[-1:] if number == 2 else []
        write_lines(
            tmp_path / "corpus.jsonl",
            [{"text": "Nothing."}, *({"ticket_id": by_case[case_id]["id"]} for case_id in trained)],
        )
        report = goldcase(folder, "resample", "--json").json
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


def test_an_erased_customer_leaves_every_version_and_never_returns(first_day, folder, tmp_path):
    first, by_case = first_day.cases, first_day.by_case
    shared(folder)
    victim = next(case_id for case_id in first if len(str(first[case_id]["input"])) > 500)
    address, words = (
        by_case[victim]["customer"]["email"],
        json.dumps(first[victim]["input"]["messages"][0]["body"], ensure_ascii=False).encode(),
    )
    assert victim in goldcase(folder, "forget", address, code=2).err and words in shared_bytes(folder)
    receipt = goldcase(folder, "forget", address.upper(), "--yes", "--json").json
    assert (receipt["cases"], receipt["released"], receipt["labels"] > 0) == ([victim], ["golden/v2.0"], True)
    assert any(victim in place for place in receipt["not_reached"])
    remote = b"".join(path.read_bytes() for path in (tmp_path / "storage").rglob("*") if path.is_file())
    assert words not in shared_bytes(folder) + remote and address.encode() not in shared_bytes(folder)
    assert cases(folder, "v1.0").keys() == first.keys() - {victim}
    assert "Nothing matched" in goldcase(folder, "forget", "nobody@example.org", "--yes", code=1).err
    again = [
        one | {"id": f"again-{number}", "created_at": "2026-12-20T09:00:00Z"}
        for number, one in enumerate([by_case[victim]] * 3)
    ]
    write_lines(tmp_path / "tickets.jsonl", again + read_lines(tmp_path / "tickets.jsonl"))
    refilled = goldcase(folder, "build", "--json").json
    assert (refilled["version"], refilled["cases"], refilled["funnel"]["ineligible"]["erased"]) == (
        "golden/v3.0",
        40,
        4,  # the ticket of the case, and its three copies
    )
    goldcase(folder, "push")


def test_a_clone_without_the_key_labels_and_releases_beside_the_original(folder, tmp_path, monkeypatch):
    shared(folder)
    monkeypatch.delenv("GOLDCASE_KEY")
    clone = tmp_path / "elsewhere" / "clone"
    shell(tmp_path, "git", "clone", "origin.git", clone)
    assert len(goldcase(clone, "diff", "v1.0", "v1.1", "--json").json["relabelled"]) == 40
    goldcase(clone, "pull")
    assert cases(clone) == cases(folder) and goldcase(clone, "verify", "--json").json["versions_checked"] == 2
    mine, theirs = list(cases(clone))[:2]
    for place, case_id in ((folder, mine), (clone, theirs)):
        import_labels(place, [{"case": case_id, "escalation": "either"}])
        assert goldcase(place, "release", "--json").json["version"] == "golden/v1.2"
    goldcase(folder, "push")
    assert "golden/v1.2 is already taken" in goldcase(clone, "push", code=1).err
    goldcase(clone, "pull")
    assert goldcase(clone, "release", "--json").json["version"] == "golden/v1.3"
    goldcase(clone, "push")
    goldcase(folder, "pull")
    assert all(cases(folder)[case_id]["label"]["escalation"] == "either" for case_id in (mine, theirs))
    assert tags(folder) == [f"golden/v1.{minor}" for minor in range(4)]
