"""Where a workspace may be changed, and where it is only read."""

import os
import subprocess
import sys

import pytest

from tests.helpers import cases, edit, goldcase, import_labels, shell
from tests.small_set import case_with, colleague


def test_nothing_is_written_on_a_detached_head(small):
    case_id = case_with(small, "bench")
    shell(small, "git", "checkout", "golden/v1.0")
    refusals = [import_labels(small, [{"case": case_id, "escalation": "resolve"}], code=2)]
    for command in (f"forget {case_id} --yes", f"fix {case_id} bench --yes", "build", "release", "label --no-browser"):
        refusals.append(goldcase(small, *command.split(), code=2))
    assert (
        all("no branch" in refusal.err for refusal in refusals) and shell(small, "git", "status", "--porcelain") == ""
    )
    assert len(cases(small)) == 3
    goldcase(small, "verify")


@pytest.mark.parametrize("command", ["status", "release", "verify"])
def test_any_command_removes_raw_tickets_that_are_past_their_time(small, command):
    goldcase(small, command)
    parts = list(small.glob(".goldcase/tickets/*/*"))
    for part in parts:
        os.utime(part, (0, part.stat().st_mtime - 91 * 86400))
    goldcase(small, command)
    assert parts and not list(small.glob(".goldcase/tickets/*"))


@pytest.mark.parametrize("has_pulled", [True, False])
def test_a_checkout_that_is_read_only_can_be_read(small, has_pulled):
    colleague(small)
    goldcase(small, "forget", case_with(small, "parcel"), "--yes")
    goldcase(small, "push")
    folder = small if has_pulled else small.parent / "fresh"
    if not has_pulled:
        shell(small.parent, "git", "clone", "origin.git", folder)
    shell(folder, "chmod", "-R", "a-w", ".")
    # Root may write anywhere until it gives that up.
    prefix = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    assert subprocess.run([*prefix, "touch", "x"], cwd=folder, capture_output=True).returncode
    for command in ("status", "verify", "log", "export -o ../cases.jsonl"):
        shell(folder, *prefix, sys.executable, "-m", "goldcase", *command.split())
    assert "bench" in (small.parent / "cases.jsonl").read_text()
    shell(folder, "chmod", "-R", "u+w", ".")


def test_a_policy_that_cannot_be_found_is_an_error(small):
    edit(small / "goldcase.yaml", "path: policy", "path: polcy")
    assert "no policy at `polcy`" in goldcase(small, "release", code=2).err
    edit(small / "goldcase.yaml", "path: polcy", "path: policy")
    (small / "policy").rename(small / "rules")
    assert "no policy at `policy`" in goldcase(small, "release", code=2).err
    edit(small / "goldcase.yaml", "path: policy", 'path: ""')
    assert goldcase(small, "release", "--json").json["policy"] is None
