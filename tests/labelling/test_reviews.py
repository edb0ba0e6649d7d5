from tests.helpers import (
    cases,
    goldcase,
    import_labels,
    manifest,
    shared_bytes,
    ticket,
    workspace,
)


def test_a_late_leak_is_fixed_and_purged_without_storing_the_value(tmp_path):
    folder = workspace(
        tmp_path,
        [ticket("My neighbour has the parcel.", intent="x"), ticket("The bench is too tall for us.", "2", intent="x")],
    )
    goldcase(folder, "build")
    case_id = next(case_id for case_id, case in cases(folder).items() if "parcel" in str(case))
    assert "--yes" in goldcase(folder, "fix", case_id, "parcel", "--type", "removed", code=2).err
    assert (
        goldcase(folder, "fix", case_id, "parcel", "--type", "removed", "--yes", "--json").json["version"]
        == "golden/v1.1"
    )
    assert "has the [REMOVED_1]." in cases(folder)[case_id]["input"]["messages"][0]["body"]
    assert b"parcel" not in shared_bytes(folder) and case_id not in cases(folder, "v1.0")
    assert not goldcase(folder, "build", "--json").json["released"]
    goldcase(folder, "verify")


def test_a_fix_survives_a_draft_drawn_afresh(built):
    added = goldcase(built, "build", "--size", 25, "--draft", "--json").json["added"][0]
    goldcase(built, "fix", added, "product", "--type", "REMOVED")
    goldcase(built, "release", "--discard")
    goldcase(built, "build", "--size", 25)
    assert "product" not in cases(built)[added]["fixtures"]["get_order"]


def test_a_rejected_case_is_replaced_from_its_cell_and_never_returns(built):
    gone = next(entry for entry in manifest(built)["cases"] if entry["intent"] == "order_status")
    import_labels(built, [{"type": "reject", "case": gone["id"]}])
    report = goldcase(built, "build", "--json").json
    (new,) = (entry for entry in manifest(built)["cases"] if entry["id"] in report["added"])
    assert report["removed"] == [gone["id"]] and (new["intent"], new["state"]) == (gone["intent"], gone["state"])
    assert "rejected by ana" in goldcase(built, "diff", "v1.0").out


def test_nothing_is_pending_once_a_changed_verdict_is_released(built):
    spared, fixed = list(cases(built))[:2]
    import_labels(built, [{"type": "reject", "case": spared}, {"type": "approve", "case": fixed}])
    fix = {"type": "fix", "case": fixed, "details": {"value": "product", "kind": "REMOVED"}}
    import_labels(built, [{"type": "approve", "case": spared}, fix], "lead", "--adjudicate")
    assert goldcase(built, "status", "--json").json["pending"] == 2
    goldcase(built, "release", "--yes")
    approvers = {entry["id"]: entry["approved_by"] for entry in manifest(built)["cases"]}
    assert (approvers[spared], approvers[fixed]) == ("lead", None)
    assert goldcase(built, "status", "--json").json["pending"] == 0
