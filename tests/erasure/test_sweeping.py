"""Erased means erased, wherever a copy has got to and however the command was stopped."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from tests.erasure import teamwork
from tests.helpers import (
    CHECKOUT,
    cases,
    edit,
    goldcase,
    import_labels,
    read_lines,
    shared_bytes,
    shell,
    ticket,
    workspace,
    write_lines,
)
from tests.small_set import case_with, colleague, more_tickets, release_label

WAYS = pytest.mark.parametrize("way", ["forget", "fix"])


def erasing(way, folder):
    return (way, case_with(folder, "parcel"), *(["parcel"] if way == "fix" else []), "--yes")


def everything(folder):
    return shared_bytes(folder) + b"".join(path.read_bytes() for path in folder.glob(".goldcase/drafts/*"))


@pytest.mark.parametrize("forgets_first", [False, True])
def test_a_colleague_s_copy_goes_in_either_order(small, remote, forgets_first):
    clone, gone = colleague(small, remote.url), case_with(small, "parcel")
    if forgets_first:
        goldcase(small, "forget", gone, "--yes")
    release_label(clone, gone)
    more_tickets(small)
    goldcase(clone, "build", "--size", 4, "--draft")
    if forgets_first:
        assert "the DVC remote `storage` still holds" in goldcase(small, "verify", code=1).out
    else:
        goldcase(small, "forget", gone, "--yes")
        assert b"parcel" not in remote.content()
    goldcase(small, "push", code=1)
    for command in ("pull", "release", "push"):
        goldcase(small, command)
    assert goldcase(clone, "pull", "--json").json["erasure"]["cases"] == [gone]
    assert b"parcel" not in remote.content() + everything(small) + everything(clone)
    for folder in (small, clone):
        goldcase(folder, "verify")
    assert goldcase(small, "forget", gone, "--yes", "--json").json["files"] > 0


def test_a_person_s_case_that_only_a_colleague_drew_goes_too(small):
    clone = colleague(small)
    hers = ticket("The lamp flickers at night.", "9", intent="x", customer={"email": "jürgen@example.de"})
    write_lines(small.parent / "tickets.jsonl", [*read_lines(small.parent / "tickets.jsonl"), hers])
    goldcase(clone, "build", "--size", 4)
    assert "now barred" in goldcase(small, "forget", "Jürgen@example.de", "--yes", code=1).err
    assert "goldcase push" in goldcase(small, "status").out
    goldcase(small, "push")
    assert len(goldcase(clone, "pull", "--json").json["erasure"]["cases"]) == 1
    assert b"flickers" not in everything(clone)


def test_a_copy_that_no_version_names_goes_and_other_data_stays(small, remote):
    clone = colleague(small, remote.url)
    import_labels(clone, [{"case": case_with(clone, "parcel"), "escalation": "resolve"}])
    goldcase(clone, "release")
    (clone / "weights.bin").write_bytes(b"someone else's model")
    shell(clone, "dvc", "add", "weights.bin")
    shell(clone, "dvc", "push")
    receipt = goldcase(small, *erasing("fix", small), "--json").json["purged"]
    assert receipt["deleted_on_remotes"] == {"storage": 3}
    assert b"parcel" not in remote.content() and b"someone else's model" in remote.content()


@WAYS
def test_a_shallow_clone_fetches_its_history_or_refuses(small, way):
    colleague(small)
    release_label(small, case_with(small, "parcel"))
    command, shallow = erasing(way, small), small.parent / "shallow"
    shell(small.parent, "git", "clone", "--depth", 1, (small.parent / "origin.git").as_uri(), shallow)
    moved = (small.parent / "origin.git").rename(small.parent / "moved.git")
    assert "shallow" in goldcase(shallow, *command, code=1).err
    moved.rename(small.parent / "origin.git")
    assert "from golden/v1.0, golden/v1.1" in goldcase(shallow, *command).out
    assert not any(b"parcel" in path.read_bytes() for path in small.parent.glob("storage/files/*/*/*"))


@WAYS
def test_a_killed_erasure_is_finished_by_repeating_it(small, way):
    inner = small / ".goldcase" / "storage"  # so that each copy of the workspace has a remote of its own
    shell(small, "dvc", "remote", "add", "-d", "storage", ".goldcase/storage")
    goldcase(small, "push")
    command = erasing(way, small)
    shell(CHECKOUT, sys.executable, "-m", "tests.crashing", small, "kill", 8, *command)
    stopped = [path for path in small.parent.glob("stopped-*") if path.is_dir()]
    assert len(stopped) >= 8
    for folder in stopped:
        answer = goldcase(folder, *command, "--json").json
        receipt = json.loads(Path(answer.get("purged", answer)["receipt"]).read_text())
        assert (receipt["cases"], receipt["files"]) == ([command[1]], 2)
        on_remote = b"".join(path.read_bytes() for path in (folder / inner.relative_to(small)).glob("files/*/*/*"))
        assert b"bench" in on_remote and b"parcel" not in on_remote + everything(folder)
        goldcase(folder, "verify")


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_a_folder_that_is_not_mounted_is_not_reached(small, mount_point_stays):
    colleague(small)
    storage, command = small.parent / "storage", erasing("forget", small)
    elsewhere = storage.rename(small.parent / "elsewhere")
    if mount_point_stays:
        storage.mkdir()
        (small / ".goldcase" / "ledger.json").unlink()  # as in a clone that has never used the remote
    outcome = goldcase(small, *command, "--json", code=1)
    assert outcome.json["unreached_remotes"] == ["storage"] and outcome.json["deleted_on_remotes"] == {}
    assert "Mount it" in goldcase(small, "push", code=1).err and not list(storage.glob("*"))
    assert "has not reached every copy" in goldcase(small, "status").out
    goldcase(small, "verify", code=1)
    shutil.rmtree(storage, ignore_errors=True)
    elsewhere.rename(storage)
    assert goldcase(small, "push", "--json").json["purged"] == 2
    assert "erasure" not in goldcase(small, "status").out
    goldcase(small, "verify")


def test_a_bucket_that_does_not_answer_is_not_reached(small, s3):
    shell(small, "dvc", "remote", "add", "-d", "storage", "s3://no-such-bucket/dvc")
    assert goldcase(small, *erasing("forget", small), "--json", code=1).json["unreached_remotes"] == ["storage"]
    assert b"parcel" not in everything(small)


@pytest.mark.parametrize(("saved", "typed"), [("404.0", "404"), ("404", "404.0"), ("404.0", "ticket:404")])
def test_an_id_is_the_same_with_a_decimal_point(tmp_path, saved, typed):
    folder = workspace(tmp_path, [ticket("It broke.", saved, intent="x"), ticket("Where is it?", "5", intent="x")])
    goldcase(folder, "build")
    assert len(goldcase(folder, "forget", typed, "--yes", "--json").json["cases"]) == 1
    assert b"It broke" not in everything(folder)


def test_files_written_in_the_workspace_are_ignored_and_purged_or_listed(small):
    goldcase(small, "export", "-o", "cases.jsonl")
    goldcase(small, "export", "-o", "../outside.jsonl")
    goldcase(small, "label", "--pack", "ana")
    for name in ("untouched.xlsx", "filled.csv"):
        goldcase(small, "labels", "export", "-o", name)
    assert shell(small, "git", "status", "--porcelain") == ""
    shutil.copy(small / "cases.jsonl", small / "copied.jsonl")
    with (small / "filled.csv").open("a") as sheet:
        sheet.write("someone's work")
    pack = (small / "golden-ana.html").read_text()
    receipt = goldcase(small, *erasing("forget", small), "--json").json
    cleaned = {Path(path).name for path in receipt["cleaned_outputs"]}
    assert cleaned == {"cases.jsonl", "golden-ana.html", "untouched.xlsx"}
    assert all(name in str(receipt["not_reached"]) for name in ("filled.csv", "copied.jsonl", "outside.jsonl"))
    after = (small / "golden-ana.html").read_text()
    assert "parcel" not in after and "bench" in after and pack.partition('"id":"')[2][:16] in after
    assert shell(small, "git", "status", "--porcelain") == ""
    for name in ("filled.csv", "copied.jsonl"):
        assert name in goldcase(small, "verify", code=1).out and name in goldcase(small, "status").out
        (small / name).unlink()
    goldcase(small, "verify")


def test_a_backup_that_git_ignores_is_named_even_by_a_push_that_is_refused(small):
    clone, gone = colleague(small), case_with(small, "parcel")
    shutil.copytree(clone / "sets", clone / "sets.bak")
    goldcase(small, "forget", gone, "--yes")
    goldcase(small, "push")
    assert "receipts" in goldcase(clone, "push", code=1).err
    goldcase(clone, "pull")
    said = goldcase(clone, "verify", code=1).out
    assert f"sets.bak/golden/cases/{gone}.json" in said and "manifest" not in said


def test_a_former_remote_is_named_and_fails_verify_until_it_is_purged(small):
    colleague(small)
    shutil.copytree(old := small.parent / "storage", small.parent / "moved")
    edit(small / ".dvc" / "config", str(old), "../../moved")
    assert f"{old}, which was once a DVC remote" in goldcase(small, *erasing("forget", small)).out
    goldcase(small, "verify", code=1)
    shell(small, "dvc", "remote", "add", "old", old)
    goldcase(small, "release")
    goldcase(small, "verify")
    assert not any(b"parcel" in path.read_bytes() for path in old.glob("files/*/*/*"))


def test_the_receipt_names_an_export_that_was_committed(small):
    shutil.copy(small / "sets/golden/cases" / f"{case_with(small, 'parcel')}.json", small / "example.json")
    shell(small, "git", "add", "example.json")
    shell(small, "git", "-c", "user.name=t", "-c", "user.email=t@localhost", "commit", "-m", "An example")
    assert (
        "example.json, which holds one of these cases and is in git's" in goldcase(small, *erasing("forget", small)).out
    )


def test_the_receipt_says_what_erasure_cannot_find_and_nothing_untrue(small):
    gone = case_with(small, "parcel")
    receipt = goldcase(small, "forget", gone, "--yes", "--json").json
    unreached = receipt["not_reached"]
    assert (receipt["files"], receipt["labels"], receipt["local_tickets"]) == (2, 0, 1)
    assert any("by name alone" in line for line in unreached) and gone not in str(unreached)


def test_langfuse_items_of_retired_and_erased_cases_are_archived(small):
    erased, rejected = case_with(small, "parcel"), case_with(small, "bench")
    import_labels(small, [{"type": "reject", "case": rejected}])
    goldcase(small, "forget", erased, "--yes")
    for version, archived in (("v2.0", {erased, rejected}), ("v1.0", {erased})):
        items = cases(small, version, "--format", "langfuse")
        assert {name for name, item in items.items() if item["status"] == "ARCHIVED"} == {
            f"golden-{one}" for one in archived
        }
        assert len(items) == 3 and "parcel" not in str(items)


def test_a_team_that_does_anything_in_any_order_loses_no_label_and_keeps_no_erased_word(tmp_path):
    team = teamwork.Team(teamwork.start(tmp_path), seed=0)
    try:
        team.run(20)
    finally:
        print(*team.history, sep="\n")
    assert team.counts["labels"] and team.counts["fixes"] + team.counts["erasures"]
