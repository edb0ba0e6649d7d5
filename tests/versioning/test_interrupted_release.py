import json
import shutil
import subprocess
import sys
import time

import pytest

from tests.helpers import CHECKOUT, cases, goldcase, import_labels, manifest, shell, tags


@pytest.mark.parametrize(("how", "count"), [("kill", 50), ("full", 6)])
def test_a_release_stopped_anywhere_is_finished_by_the_next_command(built, how, count):
    labelled = list(cases(built))[:3]
    goldcase(built, "build", "--size", 26, "--draft")
    import_labels(built, [{"case": case_id, "escalation": "escalate"} for case_id in labelled])
    (built / "staged.txt").write_text("mine")
    shell(built, "git", "add", "staged.txt")
    shell(CHECKOUT, sys.executable, "-m", "tests.crashing", built, how, count, "release")
    stopped, untagged_commits = [path for path in built.parent.glob("stopped-*") if path.is_dir()], 0
    assert len(stopped) >= count
    expected = manifest(built.with_name("whole"))["cases"]
    for folder in stopped:
        untagged_commits += "v2.0" in shell(folder, "git", "log", "-1", "--format=%s") and len(tags(folder)) == 1
        goldcase(folder, "release")
        goldcase(folder, "verify")
        assert tags(folder) == ["golden/v1.0", "golden/v2.0"] and manifest(folder)["cases"] == expected
        assert shell(folder, "git", "status", "--porcelain") == "A  staged.txt\n", folder
    assert [entry["id"] for entry in expected if entry["label"]["status"] == "labelled"] == labelled
    assert untagged_commits or how == "full"


def test_the_locks_of_a_killed_git_are_cleared(built):
    job = {"format": 1, "branch": "refs/heads/main", "message": "Add labels", "tag": None, "draft": None, "reports": {}}
    (built / ".goldcase" / "journal.json").write_text(json.dumps(job))
    time.sleep(0.01)
    (built / ".git" / "index.lock").touch()
    assert "Finishing an interrupted job" in goldcase(built, "status").err
    assert not (built / ".git" / "index.lock").exists() and not (built / ".goldcase" / "journal.json").exists()


def test_two_builds_at_once_make_one_version(built):
    builds = [
        subprocess.Popen(
            [sys.executable, "-m", "goldcase", "build", "--size", "28", "--json"], cwd=built, stdout=subprocess.PIPE
        )
        for _ in range(2)
    ]
    assert sorted(json.loads(build.communicate()[0])["released"] for build in builds) == [False, True]
    assert tags(built) == ["golden/v1.0", "golden/v2.0"]
    goldcase(built, "verify")


def test_verify_catches_an_edited_case_and_lost_data(built):
    path = next(built.glob("sets/golden/cases/*"))
    path.write_text(path.read_text().replace('"label": null', '"label": null '))
    assert f"{path.name} is not the released file" in goldcase(built, "verify", code=1).out
    assert "changed by hand" in goldcase(built, "release", code=1).err
    path.unlink()
    goldcase(built, "release")
    goldcase(built, "verify")
    shutil.rmtree(built / ".dvc" / "cache")
    assert "golden/v1.0: 48 files are gone" in goldcase(built, "verify", code=1).out


def test_a_version_name_that_is_taken_is_refused(built):
    elsewhere = shell(
        built, "git", "-c", "user.name=t", "-c", "user.email=t@localhost", "commit-tree", "-m", "x", "HEAD^{tree}"
    )
    shell(built, "git", "tag", "golden/v1.1", elsewhere.strip())
    import_labels(built, [{"case": next(iter(cases(built))), "escalation": "either"}])
    assert "golden/v1.1 is already taken" in goldcase(built, "release", code=1).err
