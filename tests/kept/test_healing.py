"""What a released goldcase left undone is finished by this one."""

import pytest

from tests.helpers import cases, edit, goldcase, shared_bytes, write_lines


def on_remote(folder):
    return b"".join(path.read_bytes() for path in folder.glob("storage/files/*/*/*"))


@pytest.mark.parametrize(
    "state", ["crossed_forget", "unmounted_forget", "shallow_forget", "killed_forget", "killed_fix"]
)
def test_a_copy_that_was_left_on_the_remote_is_found_and_purged(kept, state):
    team = kept / state
    assert b"leg of the table" in on_remote(team)
    assert "still holds" in goldcase(team / "ws", "verify", code=1).out
    goldcase(team / "ws", "push")
    goldcase(team / "clone", "pull")
    assert b"leg of the table" not in on_remote(team) + shared_bytes(team / "ws") + shared_bytes(team / "clone")
    goldcase(team / "clone", "verify")


def test_two_fixes_that_blocked_every_release_both_apply(kept):
    team = kept / "crossed_fixes"
    for command in ("release", "push"):
        goldcase(team / "ws", command)
    goldcase(team / "clone", "pull")
    assert "The lamp [REMOVED_2] at night and the [REMOVED_1] is warm." in str(cases(team / "clone"))
    left = on_remote(team) + shared_bytes(team / "ws") + shared_bytes(team / "clone")
    assert b"flickers" not in left and b"the cable" not in left
    goldcase(team / "clone", "verify")


def test_ids_that_were_saved_with_a_decimal_point_still_name_their_cases(kept):
    ws = kept / "decimal_ids" / "ws"
    assert goldcase(ws, "build", "--json").json["added"] == []
    assert goldcase(ws, "holdout", "--json").json["drawn"] == ["100", "101", "102", "103", "104"]
    write_lines(ws.parent / "corpus.jsonl", [{"ticket_id": 101}])
    edit(ws / "goldcase.yaml", "training: []", "training: [../corpus.jsonl]")
    assert "is in the training corpus" in goldcase(ws, "verify", code=1).out
    assert len(goldcase(ws, "forget", "101", "--yes", "--json").json["cases"]) == 1
    assert b"bench" not in shared_bytes(ws)
