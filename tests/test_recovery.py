"""What must hold when a command fails halfway, two people cross, or an old file comes back."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import orjson
import polars as pl
import pytest

from goldcase.flows.relabel import relabel
from goldcase.releases.verifying import leaks_in
from goldcase.schemas.settings import Settings
from goldcase.sources import pull
from goldcase.versioning import history
from goldcase.versioning.workspace import Workspace
from tests.helpers import (
    cases,
    edit,
    goldcase,
    import_labels,
    manifest,
    read_lines,
    shared_bytes,
    shell,
    tags,
    ticket,
    workspace,
    write_lines,
)

POLICY = (
    "# Policy\n\n## Members\n\nReturn within 30 days.\n\n## Guests\n\nReturn within 14 days.\n\n"
    "## Contact\n\nCall us on 800-555-0142.\n"
)
INCIDENT = ("--incident", "INC-7", "--class", "wrong order", "--owner", "ana")


@pytest.fixture(scope="module")
def small_once(tmp_path_factory, bare_machine):
    folder = tmp_path_factory.mktemp("small")
    (folder / "policy.md").write_text(POLICY)
    bodies = ["My neighbour has the parcel.", "The bench is too tall for us.", "Where can I find my invoice?"]
    tickets = [ticket(body, str(number), intent="x") for number, body in enumerate(bodies)]
    goldcase(workspace(folder, tickets, "--policy", "policy.md"), "build")
    return folder


@pytest.fixture
def small(small_once, tmp_path):
    return shutil.copytree(small_once, tmp_path / "copy") / "ws"


def case_with(folder, word):
    return next(path.stem for path in folder.glob("sets/golden/cases/*") if word in path.read_text())


def fix(folder, case_id, **options):
    return goldcase(folder, "fix", case_id, "parcel", "--type", "removed", "--yes", "--json", **options)


def colleague(folder):
    shell(folder.parent, "git", "init", "--bare", "--initial-branch=main", "origin.git")
    shell(folder, "git", "remote", "add", "origin", folder.parent / "origin.git")
    with (folder / ".dvc" / "config").open("a") as config:
        config.write(f"    remote = storage\n['remote \"storage\"']\n    url = {folder.parent / 'storage'}\n")
    goldcase(folder, "push")
    shell(folder.parent, "git", "clone", "origin.git", "clone")
    goldcase(folder.parent / "clone", "pull")
    return folder.parent / "clone"


def release_label(folder, case_id):
    import_labels(folder, [{"case": case_id, "escalation": "resolve"}], "ben")
    goldcase(folder, "release")
    goldcase(folder, "push")


@pytest.mark.parametrize("labelled", ["parcel", "bench"])
def test_a_fix_survives_a_colleague_s_release(small, labelled):
    leaky, theirs = case_with(small, "parcel"), case_with(small, labelled)
    release_label(colleague(small), theirs)
    fix(small, leaky)
    assert bool(goldcase(small, "pull", "--json").json["notes"]) == (leaky == theirs)
    goldcase(small, "label", "--pack", "ana", "-o", "../pack.html")
    goldcase(small, "release", "--yes")
    goldcase(small, "push")
    assert "[REMOVED_1]" in str(cases(small)[leaky]) and cases(small)[theirs]["label"]
    assert b"parcel" not in shared_bytes(small)
    assert not any(b"parcel" in path.read_bytes() for path in small.parent.glob("storage/files/*/*/*"))


def test_a_fix_on_a_branch_mends_the_other_branch(small):
    leaky = case_with(small, "parcel")
    shell(small, "git", "switch", "-c", "fixing")
    fix(small, leaky)
    shell(small, "git", "switch", "main")
    goldcase(small, "label", "--pack", "ana", "-o", "../pack.html")
    goldcase(small, "forget", case_with(small, "bench"), "--yes")
    assert "[REMOVED_1]" in str(cases(small)[leaky])


def test_a_pull_names_the_incident_that_it_undoes(small):
    release_label(colleague(small), case_with(small, "bench"))
    failure = write_lines(small.parent / "failure.jsonl", [ticket("It broke.", "x1", intent="x")])
    pinned = goldcase(small, "add", failure, *INCIDENT, "--json").json["id"]
    report = goldcase(small, "pull", "--json").json
    assert report["set_aside"] == ["golden/v2.0"] and "golden/v2.0" not in tags(small)
    assert pinned in report["notes"][0] and "goldcase add" in report["notes"][0]
    assert goldcase(small, "add", failure, *INCIDENT, "--json").json["version"] == "golden/v2.0"


def more_tickets(folder):
    bodies = ["The lamp flickers at night.", "Can the stool be had in green?", "A leg of the table is loose."]
    later = [ticket(body, body, intent="x", created_at="2026-07-01T09:00:00Z") for body in bodies]
    write_lines(folder.parent / "tickets.jsonl", read_lines(folder.parent / "tickets.jsonl") + later)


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


@pytest.mark.parametrize("they_labelled_it", [True, False])
def test_a_purged_case_that_a_pull_brings_back_is_retired(small, they_labelled_it):
    clone = colleague(small)
    more_tickets(small)
    words = {case_with(small, word): word for word in ("parcel", "bench", "invoice")}
    (leaky,) = goldcase(small, "resample", "--json").json["removed"]
    goldcase(small, "fix", leaky, words[leaky], "--type", "removed", "--yes")
    release_label(clone, leaky if they_labelled_it else min(words.keys() - {leaky}))
    goldcase(small, "pull")
    assert goldcase(small, "release", "--yes", "--json").json["removed"] == [leaky]
    assert [gone["reason"] for gone in manifest(small)["retired"]] == ["purged for a leak, with no fixed copy"]
    goldcase(small, "push")
    goldcase(clone, "pull")
    for folder in (small, clone):
        goldcase(folder, "verify")
        assert words[leaky].encode() not in shared_bytes(folder) and len(cases(folder)) == 2
    assert not any(words[leaky].encode() in path.read_bytes() for path in small.parent.glob("storage/files/*/*/*"))


def test_a_relabel_that_pulls_first_carries_out_a_colleague_s_erasure(small):
    clone, gone = colleague(small), case_with(small, "parcel")
    import_labels(small, [{"case": gone, "escalation": "resolve"}])
    goldcase(clone, "forget", gone, "--yes")
    goldcase(clone, "push")
    relabel(Workspace(small), pull_first=True)
    assert gone not in (small / "labels/golden/ana.jsonl").read_text()
    raw = b"".join(pl.read_parquet(small / ".goldcase/tickets/*/*.parquet")["ticket"])
    assert b"bench" in raw and b"parcel" not in raw


def test_push_counts_only_what_it_uploaded(small):
    shell(small, "dvc", "remote", "add", "-d", "storage", small.parent / "storage")
    next(path for path in small.glob(".dvc/cache/files/md5/*/*") if path.suffix != ".dir").unlink()
    outcome = goldcase(small, "push", "--json")
    assert outcome.json["uploaded"] == len(list(small.parent.glob("storage/files/*/*/*")))
    assert "1 files are neither" in outcome.err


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


def test_forget_erases_even_if_it_cannot_release(small):
    case_id, stray = case_with(small, "parcel"), small / "sets/golden/cases/stray.json"
    stray.write_text("{}")
    outcome = goldcase(small, "forget", case_id, "--yes", "--json", code=1)
    assert "not released yet" in outcome.err and Path(outcome.json["receipt"]).exists()
    assert b"parcel" not in shared_bytes(small)
    stray.unlink()
    assert goldcase(small, "forget", case_id, "--yes", "--json").json["released"] == ["golden/v2.0"]


def test_a_fix_reaches_every_set_and_later_draws(small):
    leaky = case_with(small, "parcel")
    goldcase(small, "build", "--set", "second")
    assert fix(small, leaky).json["also_released"] == ["second/v1.1"]
    goldcase(small, "build", "--set", "third")
    assert b"parcel" not in shared_bytes(small)
    for name in ("second", "third"):
        assert "[REMOVED_1]" in str(cases(small, None, "--set", name)[leaky])


@pytest.mark.parametrize("retired_first", [True, False])
def test_a_leak_in_a_retired_case_is_purged(small, retired_first):
    leaky = case_with(small, "parcel")
    reject = {"type": "reject", "case": leaky}
    if retired_first:
        import_labels(small, [reject])
        goldcase(small, "release")
        fix(small, leaky)
        assert "purged already" in fix(small, leaky, code=1).err
    else:
        import_labels(small, [{"type": "fix", "case": leaky, "details": {"value": "parcel"}}, reject])
        goldcase(small, "release", code=2)
        goldcase(small, "release", "--yes")
    assert b"parcel" not in shared_bytes(small) and leaky not in cases(small, "v1.0")
    assert shell(small, "git", "status", "--porcelain") == ""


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


def test_swapped_values_are_a_change_and_only_a_confirmation_makes_a_label_fresh(small):
    def stale():
        return goldcase(small, "status", "--json").json["labels"]["stale"]

    label = {"case": case_with(small, "bench"), "escalation": "resolve", "clauses": ["members"]}
    for old, new in (("30 days", "soon"), ("14 days", "30 days"), ("soon", "14 days")):
        edit(small / "policy" / "policy.md", old, new)
    assert goldcase(small, "status", "--json").json["policy_changed"]
    assert goldcase(small, "relabel", "--json").json["released"]
    import_labels(small, [label])
    (small / "policy" / "policy.md").write_text(POLICY)
    assert stale() == 1
    goldcase(small, "labels", "export", "-o", "../out.jsonl")
    (exported,) = read_lines(small.parent / "out.jsonl")
    for row, person in ((exported, "ana"), (label, "ana"), (exported, "ben")):
        import_labels(small, [row], person)
        assert stale() == 1
    assert "lacks" in import_labels(small, [label | {"edition": "p0-0"}], code=2).err
    import_labels(small, [exported | {"confirm": True}])
    assert stale() == 0


def test_an_old_file_does_not_undo_a_correction(small):
    first = {"case": case_with(small, "bench"), "escalation": "resolve"}
    import_labels(small, [first])
    import_labels(small, [first | {"escalation": "escalate"}])
    older = write_lines(small.parent / "older.jsonl", [first | {"escalation": "either"}])
    os.utime(older, (0, older.stat().st_mtime - 3600))
    for outcome in (
        import_labels(small, [first], "ana", "--json"),
        goldcase(small, "labels", "import", older, "--labeller", "ana", "--json"),
    ):
        assert outcome.json["labels"] == 0 and "newer answer" in outcome.json["skipped"][0]
    assert import_labels(small, [first | {"confirm": True}], "ana", "--json").json["labels"] == 1


def test_raw_tickets_go_however_a_job_ends(small):
    with (small / "goldcase.yaml").open("a") as settings:
        settings.write("retention_days: 0\n")
    failure = write_lines(small.parent / "failure.jsonl", [ticket("It broke.", "x1", intent="x")])
    for command, code in ((("add", failure, *INCIDENT, "--turn", 9), 2), (("resample",), 0)):
        goldcase(small, *command, code=code)
        assert not list((small / ".goldcase").rglob("*.parquet"))


def test_someone_unknown_here_is_barred_all_the_same(small):
    with_her = ticket("The lamp flickers at night.", "9", intent="x", customer={"email": "ilse@example.org"})
    write_lines(small.parent / "tickets.jsonl", [*read_lines(small.parent / "tickets.jsonl"), with_her])
    goldcase(small, "clear")
    assert "now barred" in goldcase(small, "forget", "ilse@example.org", "--yes", code=1).err
    assert goldcase(small, "build", "--json").json["added"] == []


def test_a_case_that_leaves_keeps_the_others_turns(small):
    before = {entry["id"]: entry["deal"] for entry in manifest(small)["cases"]}
    first = min(before, key=before.get)
    import_labels(small, [{"type": "reject", "case": first}])
    goldcase(small, "release")
    assert {entry["id"]: entry["deal"] for entry in manifest(small)["cases"]} | {first: 0} == before


def test_a_new_reply_in_sql_keeps_its_opening_request(tmp_path, monkeypatch):
    monkeypatch.setenv("GOLDCASE_SQL_URL", f"sqlite:///{tmp_path / 'desk.db'}")
    query = "select * from messages where sent_at >= :since"
    settings = Settings.model_validate({"sources": [{"sql": {"query": query}}]})
    opening = [("1", "2026-01-01 09:00:00", "customer", "It broke."), ("2", "2026-02-01 09:00:00", "customer", "Hi.")]
    for rows in (opening, [("1", "2026-03-01 09:00:00", "customer", "Any news?")]):
        with closing(sqlite3.connect(tmp_path / "desk.db")) as database, database:
            database.execute("create table if not exists messages (ticket_id, sent_at, role, body)")
            database.executemany("insert into messages values (?, ?, ?, ?)", rows)
        pulled = pull.merge(pull.refresh(settings, tmp_path, tmp_path / "store"))
    assert [message["body"] for message in pulled.tickets(pulled.frame)["1"]["messages"]] == ["It broke.", "Any news?"]


def test_forget_reaches_what_a_killed_pull_left_behind(built):
    leftover = next(built.glob(".goldcase/tickets/*")) / ".000001.parquet.1a2b.part"
    leftover.write_text("raw tickets")
    goldcase(built, "forget", next(iter(cases(built))), "--yes")
    assert not leftover.exists()
