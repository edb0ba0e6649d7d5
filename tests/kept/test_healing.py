"""What a released goldcase left undone is finished by this one."""

from tests.helpers import cases, goldcase, shared_bytes


def on_remote(folder):
    return b"".join(path.read_bytes() for path in folder.glob("storage/files/*/*/*"))


def test_a_colleague_s_copy_of_an_erased_case_is_found_and_purged(kept):
    team = kept / "crossed_forget"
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
