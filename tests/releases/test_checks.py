from unittest.mock import patch

import orjson

from goldcase.releases.verifying import leaks_in
from goldcase.versioning import history
from goldcase.versioning.workspace import Workspace
from tests.helpers import (
    edit,
    goldcase,
    import_labels,
    shell,
    write_lines,
)
from tests.small_set import case_with


def test_verify_reads_the_versions_once(small):
    write_lines(small.parent / "corpus.jsonl", [{"text": "Nothing like any of the tickets."}])
    edit(small / "goldcase.yaml", "training: []", "training: [../corpus.jsonl]")
    with patch.object(history, "versions", wraps=history.versions) as versions:
        assert goldcase(small, "verify", "--json").json["notes"] == []
    assert versions.call_count == 1


def test_the_last_check_names_every_case_that_holds_a_leak(small):
    documents = [
        {"id": "c1", "input": {"subject": "Call 800-555-0142"}},
        {"id": "c2", "label": {"must_include": ["Call 800-555-0142"]}},  # the policy's own number
        {"id": "c3", "input": {"subject": "Call 800-555-0142"}},
        {"id": "c4", "fixtures": {"zq@example.org": 1}},
    ]
    here = Workspace(small)
    found = leaks_in(here, here.sets.released("golden"), map(orjson.dumps, documents))
    assert [problem.split()[1] for problem in found] == ["c1", "c3", "c4"]


def test_a_label_may_quote_the_policy_s_phone_number(small):
    label = {"case": case_with(small, "bench"), "escalation": "resolve"}
    import_labels(small, [label | {"must_include": ["555-800-0142"]}], code=2)
    import_labels(small, [label | {"must_include": ["800-555-0142"]}])
    assert goldcase(small, "release", "--json").json["released"]
    edit(small / "policy" / "policy.md", "0142", "0199")
    goldcase(small, "relabel")
    goldcase(small, "verify")


def test_stray_files_and_secrets_are_not_committed(small):
    for name in ("from-ana.jsonl", "inbox/ana.jsonl", "policies/notes.json"):
        (small / "labels" / name).parent.mkdir(exist_ok=True)
        write_lines(small / "labels" / name, [{"must_include": ["zq@example.org"]}])
    import_labels(small, [{"case": case_with(small, "bench"), "escalation": "resolve"}])
    with (small / ".dvc" / "config").open("a") as config:
        config.write("['remote \"s\"']\n    url = s3://bucket\n    secret_access_key = hunter2\n")
    error = goldcase(small, "release", code=1).err
    assert "dvc remote modify --local" in error and "hunter2" not in error
    edit(small / ".dvc" / "config", "    secret_access_key = hunter2\n", "")
    goldcase(small, "release")
    history = shell(small, "git", "log", "--all", "-p")
    assert "zq@" not in history and "hunter2" not in history and "labels/golden/ana.jsonl" in history
