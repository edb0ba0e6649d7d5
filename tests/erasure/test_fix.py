import shutil

import pytest

from goldcase.erasure.fixes import Documents
from goldcase.errors import BadInput
from goldcase.flows.fix import replace_cases
from goldcase.versioning.workspace import Workspace
from tests.helpers import (
    cases,
    goldcase,
    import_labels,
    manifest,
    shared_bytes,
    shell,
    ticket,
    workspace,
)
from tests.small_set import case_with, colleague, fix, more_tickets, release_label


@pytest.mark.parametrize("labelled", ["parcel", "bench"])
def test_a_fix_survives_a_colleague_s_release(small, labelled):
    leaky, theirs = case_with(small, "parcel"), case_with(small, labelled)
    release_label(colleague(small), theirs)
    fix(small, leaky)
    assert "goldcase release" in goldcase(small, "pull", "--json").json["notes"][0]
    assert b"parcel" not in shared_bytes(small)
    goldcase(small, "label", "--pack", "ana", "-o", "../pack.html")
    goldcase(small, "release")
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


def test_a_purged_case_that_a_pull_brings_back_is_retired(small):
    clone = colleague(small)
    more_tickets(small)
    words = {case_with(small, word): word for word in ("parcel", "bench", "invoice")}
    (leaky,) = goldcase(small, "resample", "--json").json["removed"]
    release_label(clone, leaky)
    goldcase(small, "fix", leaky, words[leaky], "--type", "removed", "--yes")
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
        assert "purged already" in goldcase(small, "fix", leaky, "neighbour", "--yes", code=1).err
    else:
        import_labels(small, [{"type": "fix", "case": leaky, "details": {"value": "parcel"}}, reject])
        goldcase(small, "release", code=2)
        goldcase(small, "release", "--yes")
    assert b"parcel" not in shared_bytes(small) and leaky not in cases(small, "v1.0")
    assert shell(small, "git", "status", "--porcelain") == ""


def body(folder, case_id):
    return cases(folder)[case_id]["input"]["messages"][0]["body"]


@pytest.mark.parametrize("on_the_page", [False, True])
def test_two_people_s_fixes_of_one_message_both_apply(small, on_the_page):
    clone, leaky = colleague(small), case_with(small, "parcel")
    if on_the_page:
        import_labels(clone, [{"type": "fix", "case": leaky, "details": {"value": "parcel"}}])
    else:
        fix(clone, leaky)
    goldcase(clone, "push")
    goldcase(small, "fix", leaky, "neighbour", "--yes")
    for command in ("pull", "release --yes", "push"):
        goldcase(small, *command.split())
    goldcase(clone, "pull")
    for folder in (small, clone):
        assert body(folder, leaky).replace("2", "1") == "My [REMOVED_1] has the [REMOVED_1]."
        assert b"neighbour" not in shared_bytes(folder) and b"parcel" not in shared_bytes(folder)
        goldcase(folder, "verify")


def test_a_marked_leak_fails_verify_and_is_shown_before_it_is_purged(small):
    leaky = case_with(small, "parcel")
    import_labels(small, [{"type": "fix", "case": leaky, "details": {"value": "parcel"}}])
    assert "a reviewer has marked" in goldcase(small, "verify", code=1).out
    goldcase(small, "forget", case_with(small, "bench"), "--yes")
    assert "neighbour has the [REMOVED_1]." in goldcase(small, "release", code=2).err and b"parcel" in shared_bytes(
        small
    )
    goldcase(small, "release", "--yes")
    goldcase(small, "verify")


def test_a_fix_does_not_wait_for_a_held_draft(small):
    more_tickets(small)
    goldcase(small, "build", "--size", 4, "--draft")
    assert fix(small, case_with(small, "parcel")).json["version"] == "golden/v1.1"
    assert b"parcel" not in shared_bytes(small) + (small / ".goldcase/drafts/golden.json").read_bytes()
    assert goldcase(small, "release", "--json").json["cases"] == 4


def test_a_colleague_s_label_loses_the_fixed_value_too(small):
    clone, leaky = colleague(small), case_with(small, "parcel")
    import_labels(clone, [{"case": leaky, "escalation": "resolve", "must_include": ["the parcel"]}], "ben")
    goldcase(clone, "push")
    fix(small, leaky)
    for folder in (small, clone):
        for command in ("pull", "release", "push"):
            goldcase(folder, command)
    assert cases(clone)[leaky]["label"]["must_include"] == ["the [REMOVED_1]"]
    assert not any(b"parcel" in path.read_bytes() for path in small.parent.glob("storage/files/*/*/*"))


def test_new_content_replaces_a_case_and_meets_a_colleague_s_fix(small):
    clone, leaky, here = colleague(small), case_with(small, "parcel"), Workspace(small)
    fix(clone, leaky)
    goldcase(clone, "push")
    draft = here.sets.latest("golden")
    old = Documents(*here.cases.case_and_evidence(draft, next(one for one in draft.manifest.cases if one.id == leaky)))
    new = {leaky: old.rewritten(lambda _, text: text.replace("neighbour", "[PERSON_1]"))}
    with pytest.raises(BadInput, match="--yes"):
        replace_cases(here, new, by="redactor", confirmed=False)
    outcome = replace_cases(here, new, by="redactor", confirmed=True)
    assert (outcome.version, outcome.purged.cases) == ("golden/v1.1", [leaky])
    assert b"neighbour" not in shared_bytes(small)
    for command in ("pull", "release", "push", "verify"):
        goldcase(small, command)
    assert body(small, leaky) == "My [PERSON_1] has the [REMOVED_1]."


@pytest.fixture(scope="module")
def missed_once(tmp_path_factory, bare_machine):
    """Cases in which the redactor has left names, since the settings told it to."""
    bodies = [
        "Ask Will about the zqboloco room. I will pay when the room is ready.",
        "Is the bench still sold? Will told me that it is.",
        "I will send the invoice back. Will you confirm?",
    ]
    tickets = [ticket(text, str(number), intent="x") for number, text in enumerate(bodies)]
    folder = workspace(tmp_path_factory.mktemp("missed"), tickets, "--invented")
    settings = (folder / "goldcase.yaml").read_text()
    (folder / "goldcase.yaml").write_text(settings.replace("keep: []", "keep: [Will, zqboloco]"))
    goldcase(folder, "build", "--draft")
    (folder / "goldcase.yaml").write_text(settings)
    goldcase(folder, "release")
    return folder.parent


@pytest.fixture
def missed(missed_once, tmp_path):
    return shutil.copytree(missed_once, tmp_path / "copy") / "ws"


def test_a_phrase_goes_and_its_everyday_words_stay(missed):
    goldcase(missed, "fix", case_id := case_with(missed, "zqboloco"), "the zqboloco room", "--yes")
    assert body(missed, case_id) == "Ask Will about [REMOVED_1]. I will pay when the room is ready."


def test_the_preview_shows_each_place_and_offers_the_other_cases(missed):
    first, second, third = (case_with(missed, word) for word in ("zqboloco", "bench", "invoice"))
    preview = goldcase(missed, "fix", first, "Will", "--type", "PERSON", code=2).err
    assert "replaced  Ask [PERSON_1] about the" in preview and "I ____ pay" in preview and "Will" not in preview
    assert second in preview and third not in preview
    assert second in goldcase(missed, "fix", first, "Will", "--type", "PERSON", "--yes").out
    goldcase(missed, "fix", first, "Will", "--type", "PERSON", "--yes", "--everywhere")
    assert [body(missed, one).count("[PERSON_1]") for one in (first, second, third)] == [1, 1, 0]
    assert "I will pay" in body(missed, first)
    assert "not in the case" in goldcase(missed, "fix", first, "Wilf", "--yes", code=2).err


def test_a_label_cannot_carry_a_rare_word_of_its_case_into_git(missed):
    label = {"case": case_with(missed, "zqboloco"), "escalation": "resolve", "must_include": ["the zqboloco room"]}
    refusal = import_labels(missed, [label], code=2).err
    assert "rare word" in refusal and "zqboloco" not in refusal
    import_labels(missed, [label | {"must_include": ["the room is ready"]}])
    goldcase(missed, "fix", label["case"], "zqboloco", "--yes")
    import_labels(missed, [label], "someone with an old pack", code=2)
    assert b"zqboloco" not in shared_bytes(missed)


def test_a_value_that_the_intent_holds_too_is_pointed_out(tmp_path):
    folder = workspace(tmp_path, [ticket("My neighbour has the parcel.", intent="lost parcel")])
    goldcase(folder, "build")
    assert "intent or state" in fix(folder, case_with(folder, "parcel")).json["notes"][0]


def test_a_label_is_cleaned_though_the_copy_between_two_fixes_never_arrived(small):
    clone, leaky = colleague(small), case_with(small, "parcel")
    import_labels(clone, [{"case": leaky, "escalation": "resolve", "must_include": ["the parcel"]}], "ben")
    goldcase(small, "fix", leaky, "neighbour", "--yes")
    goldcase(small, "push")
    fix(small, leaky)
    goldcase(clone, "pull")
    goldcase(small, "push")
    goldcase(clone, "pull")
    assert "parcel" not in (clone / "labels" / "golden" / "ben.jsonl").read_text()
