"""What a released goldcase stored opens whole in this one."""

import json

import pytest

from tests.helpers import cases, goldcase, read_lines, shared_bytes, write_lines


@pytest.fixture
def ws(kept):
    return kept / "one_person" / "ws"


def test_every_version_exports_as_it_did(ws):
    exports = list(ws.parent.glob("v*.jsonl"))
    assert len(exports) == 5
    for then in exports:
        assert list(cases(ws, then.stem).values()) == read_lines(then)
    assert goldcase(ws, "verify", "--json").json["versions_checked"] == 5


def test_log_diff_and_status_answer_as_they_did(ws):
    then = json.loads((ws.parent / "answers.json").read_text())
    assert goldcase(ws, "log", "--json").json == then["log"]
    assert goldcase(ws, "diff", "v1.0", "--json").json == then["diff v1.0"] | {"rules": []}
    now = goldcase(ws, "status", "--json").json
    assert now["draft"] and now["labels"] == {"labelled": 1, "stale": 1, "disputed": 1, "unlabelled": 3}
    assert all(now[name] == value for name, value in then["status"].items() if "due" not in name)


def test_the_pack_imports_the_draft_releases_and_erasures_hold(ws):
    assert goldcase(ws, "labels", "import", "../saved-pack.jsonl", "--labeller", "cleo", "--json").json["labels"] == 1
    released = goldcase(ws, "release", "--json").json
    assert (released["version"], released["labels"]["labelled"], released["cases"]) == ("golden/v3.0", 2, 6)
    tickets = read_lines(ws.parent / "tickets.jsonl")
    write_lines(ws.parent / "tickets.jsonl", [*tickets, tickets[5] | {"id": "the erased customer again"}])
    assert goldcase(ws, "build", "--json").json["added"] == []
    assert b"neighbour" not in shared_bytes(ws) and b"leg of the table" not in shared_bytes(ws)
