import os
import shutil
import subprocess
import sys

import pytest

from goldcase.errors import BadInput
from goldcase.versioning.workspace import Workspace
from tests.helpers import (
    cases,
    edit,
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


def test_a_lost_cache_is_refilled_from_the_set_s_folders(small):
    shutil.rmtree(small / ".dvc" / "cache")
    first, clone = cases(small), colleague(small)
    shutil.rmtree(clone / "sets" / "golden" / "cases")
    shutil.rmtree(clone / ".dvc" / "cache")
    shell(clone, "dvc", "pull")
    assert cases(clone) == first


def test_a_release_keeps_the_last_copy_of_the_version_before(small):
    shutil.rmtree(small / ".dvc" / "cache")
    first = cases(small)
    import_labels(small, [{"case": case_with(small, "bench"), "escalation": "resolve"}])
    goldcase(small, "release")
    assert cases(small, "v1.0") == first
    goldcase(small, "verify")


def test_push_fails_if_data_is_missing(small):
    shell(small, "dvc", "remote", "add", "-d", "storage", small.parent / "storage")
    shutil.rmtree(small / ".dvc" / "cache")
    next(small.glob("sets/golden/cases/*")).unlink()
    outcome = goldcase(small, "push", "--json", code=1)
    assert outcome.json["uploaded"] == len(list(small.parent.glob("storage/files/*/*/*"))) > 0
    assert "Files of golden/v1.0 are neither here nor" in outcome.err


def commit(folder, path, message):
    shell(folder, "git", "add", path)
    shell(folder, "git", "-c", "user.name=t", "-c", "user.email=t@localhost", "commit", "-m", message)


def test_push_publishes_no_commit_that_is_not_about_the_sets(small):
    colleague(small)
    edit(small / "policy" / "policy.md", "30 days", "60 days")
    commit(small, "policy", "Longer returns")
    (small / "app.py").write_text("half done")
    commit(small, "app.py", "Work in progress")
    refusal = goldcase(small, "push", code=1).err
    assert "Work in progress" in refusal and "Longer returns" not in refusal
    shell(small, "git", "branch", "mine")
    shell(small, "git", "reset", "--hard", "HEAD~")
    shell(small, "git", "switch", "mine")
    goldcase(small, "relabel")
    shell(small, "git", "switch", "main")
    goldcase(small, "push")  # and not the tag of the other branch
    published = shell(small.parent / "origin.git", "git", "log", "--all", "--format=%s")
    assert "Longer returns" in published and "Work in progress" not in published


@pytest.mark.parametrize("diverged", [False, True])
@pytest.mark.parametrize("moment", ["fetching", "checking out", "moving the branch"])
def test_the_next_command_recovers_from_a_kill_inside_git(small, moment, diverged):
    clone, mine, theirs = colleague(small), case_with(small, "parcel"), case_with(small, "bench")
    release_label(clone, theirs)
    if diverged:
        import_labels(small, [{"case": mine, "escalation": "escalate"}], "ben")
        goldcase(small, "release")
    hook = small / ".git" / "hooks" / "reference-transaction"
    if moment == "checking out":
        (small / ".git" / "info" / "attributes").write_text("manifest.json filter=deadly\n")
        shell(small, "git", "config", "filter.deadly.smudge", "kill -9 0")
    else:
        ref = "refs/remotes/" if moment == "fetching" else "refs/heads/"
        hook.write_text(f'#!/bin/sh\n[ "$1" = prepared ] && grep -q " {ref}" && kill -9 0\nexit 0\n')
        hook.chmod(0o755)
    killed = subprocess.run([sys.executable, "-m", "goldcase", "pull"], cwd=small, start_new_session=True)
    assert killed.returncode == -9 and list((small / ".git").rglob("*.lock"))
    for path in (hook, small / ".git" / "info" / "attributes"):
        path.unlink(missing_ok=True)
    for command in ("pull", "release", "push", "verify"):
        goldcase(small, command)
    assert (bool(cases(small)[mine]["label"]), bool(cases(small)[theirs]["label"])) == (diverged, True)
    assert shell(small, "git", "status", "--porcelain") == ""


def test_someone_else_s_lock_is_left_alone(small):
    (small / ".goldcase" / "git-running").touch()
    os.utime(small / ".goldcase" / "git-running", (0, 0))
    (small / ".git" / "index.lock").touch()
    goldcase(small, "status")
    assert (small / ".git" / "index.lock").exists()


def test_a_version_aware_remote_is_refused_with_the_reason(built):
    shell(built, "dvc", "remote", "add", "-d", "cloud", "s3://cases")
    shell(built, "dvc", "remote", "modify", "cloud", "version_aware", "true")
    with pytest.raises(BadInput, match="version-aware, so it would keep old copies"):
        Workspace(built).storage.remote()


@pytest.mark.parametrize("resolved", [("sets", "dvc.lock"), ("sets",)])
def test_a_branch_that_also_released_is_merged_with_git(small, resolved):
    git = ("git", "-c", "user.name=t", "-c", "user.email=t@localhost")
    gone, labelled = case_with(small, "parcel"), case_with(small, "bench")
    shell(small, "git", "switch", "-c", "other")
    import_labels(small, [{"case": labelled, "escalation": "resolve"}])
    goldcase(small, "release")
    shell(small, "git", "switch", "main")
    goldcase(small, "forget", gone, "--yes")
    assert subprocess.run([*git, "merge", "other"], cwd=small, capture_output=True).returncode
    assert "git checkout --ours" in goldcase(small, "release", code=1).err
    shell(small, "git", "checkout", "--ours", "--", *resolved)
    shell(small, *git, "commit", "-a", "--no-edit")
    goldcase(small, "release")
    goldcase(small, "verify")
    assert cases(small)[labelled]["label"] and gone not in cases(small)
