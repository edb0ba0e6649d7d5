import pytest

from tests.helpers import (
    cases,
    goldcase,
    import_labels,
    manifest,
    shared_bytes,
    shell,
)
from tests.small_set import case_with, colleague, fix, more_tickets, release_label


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
