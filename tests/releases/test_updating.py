import os

from tests.helpers import (
    cases,
    edit,
    goldcase,
    import_labels,
    manifest,
    read_lines,
    write_lines,
)
from tests.small_set import POLICY, case_with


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


def test_a_case_that_leaves_keeps_the_others_turns(small):
    before = {entry["id"]: entry["deal"] for entry in manifest(small)["cases"]}
    first = min(before, key=before.get)
    import_labels(small, [{"type": "reject", "case": first}])
    goldcase(small, "release")
    assert {entry["id"]: entry["deal"] for entry in manifest(small)["cases"]} | {first: 0} == before


def test_labels_count_as_stale_as_soon_as_the_policy_is_edited(small):
    member, guest = case_with(small, "bench"), case_with(small, "parcel")
    cited = {member: "members", guest: "guests"}
    import_labels(small, [{"case": one, "escalation": "resolve", "clauses": [cited[one]]} for one in cited])
    goldcase(small, "release")
    run = write_lines(small.parent / "run.jsonl", [{"case": one, "reply": "Done."} for one in cases(small)])
    assert "2 cases scored" in goldcase(small, "score", run).out
    edit(small / "policy" / "policy.md", "30 days", "60 days")
    assert [one for one, case in cases(small).items() if case["stale"]] == [member]
    assert "1 case scored" in goldcase(small, "score", run).out
