import pytest

from tests.helpers import (
    cases,
    goldcase,
    import_labels,
    shell,
    tags,
    ticket,
    write_lines,
)
from tests.small_set import INCIDENT, case_with, colleague, more_tickets, release_label


def test_a_pull_names_the_incident_that_it_undoes(small):
    release_label(colleague(small), case_with(small, "bench"))
    failure = write_lines(small.parent / "failure.jsonl", [ticket("It broke.", "x1", intent="x")])
    pinned = goldcase(small, "add", failure, *INCIDENT, "--json").json["id"]
    report = goldcase(small, "pull", "--json").json
    assert report["set_aside"] == ["golden/v2.0"] and "golden/v2.0" not in tags(small)
    assert pinned in report["notes"][0] and "goldcase add" in report["notes"][0]
    assert goldcase(small, "add", failure, *INCIDENT, "--json").json["version"] == "golden/v2.0"


@pytest.mark.parametrize("command", [("build", "--size", 4), ("resample",)])
def test_a_pull_names_the_draw_that_it_undoes(small, command):
    release_label(colleague(small), case_with(small, "bench"))
    more_tickets(small)
    (drawn,) = goldcase(small, *command, "--json").json["added"]
    import_labels(small, [{"case": drawn, "escalation": "escalate"}])
    (note,) = goldcase(small, "pull", "--json").json["notes"]
    assert drawn in note and f"`goldcase {command[0]}`" in note and drawn not in cases(small)
    assert goldcase(small, *command, "--json").json["version"] == "golden/v2.0"
    assert cases(small)[drawn]["label"]["escalation"] == "escalate"
    goldcase(small, "push")


def test_push_counts_only_what_it_uploaded(small):
    shell(small, "dvc", "remote", "add", "-d", "storage", small.parent / "storage")
    next(path for path in small.glob(".dvc/cache/files/md5/*/*") if path.suffix != ".dir").unlink()
    outcome = goldcase(small, "push", "--json")
    assert outcome.json["uploaded"] == len(list(small.parent.glob("storage/files/*/*/*")))
    assert "1 files are neither" in outcome.err
