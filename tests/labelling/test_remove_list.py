import pytest

from goldcase.erasure.fixes import Documents, placed
from goldcase.labelling import remove_list
from goldcase.redaction.house_rules import HouseRules
from goldcase.schemas.settings import Company, Redaction
from tests.helpers import cases, goldcase, import_labels, shared_bytes, tags
from tests.labelling.five_cases import case_with, label


def test_a_word_listed_late_fails_verify_and_goes_from_every_version(five):
    ids = {word: case_with(five, word) for word in ("lamp", "bench", "invoice", "kettle", "table")}
    import_labels(five, [label(five, must_include=["marmalade shelf"]), {"type": "reject", "case": ids["kettle"]}])
    goldcase(five, "release")
    (five / ".goldcase" / "remove.txt").write_text("Marmalade shelf\n\nmarmalade\nrole\n")
    said = goldcase(five, "verify", code=1).out
    assert [word for word, case_id in ids.items() if case_id not in said] == ["table"]
    for command in ("release", "relabel"):
        said += goldcase(five, command, code=2).err
    assert "armalade" not in said and not (five / "labels" / "golden" / "remove-list.jsonl").exists()
    assert goldcase(five, "release", "--yes", "--json").json["purged"]["cases"] == sorted(
        case_id for word, case_id in ids.items() if word != "table"
    )
    assert cases(five)[ids["lamp"]]["label"]["must_include"] == ["[REMOVED_1]"]
    # The label's own line stays in git's history, as the receipt says.
    assert all(b'"type":"label"' in line for line in shared_bytes(five).lower().splitlines() if b"marmalade" in line)
    goldcase(five, "verify")
    assert not goldcase(five, "release", "--json").json["released"]


def test_a_listed_word_holds_up_no_erasure_and_is_found_in_a_label(five):
    import_labels(five, [label(five, must_include=["we answer"])])
    (five / ".goldcase" / "remove.txt").write_text("bench\nanswer\n")
    goldcase(five, "forget", case_with(five, "table"), "--yes")
    assert len(tags(five)) == 2
    assert len(goldcase(five, "verify", "--json", code=1).json["problems"]) == 2


def test_a_value_of_unknown_type_is_no_person_and_its_everyday_parts_stay(five):
    case_id = case_with(five, "kettle")
    goldcase(five, "fix", case_id, "marmalade shelf", "--yes")
    assert cases(five)[case_id]["input"]["messages"][0]["body"].endswith("[REMOVED_1], and the shelf fell.")


@pytest.mark.parametrize("body", ["See q=at%20Elmwood, in Elmwood.", "In Elmwood, see q=at%20Elmwood."])
def test_a_listed_word_goes_both_where_it_stands_alone_and_where_it_is_encoded(body):
    case = {"id": "c", "label": None, "state": {}, "fixtures": {}, "input": {"messages": [{"body": body}]}}
    evidence = {"messages": [], "tags": []}
    documents = Documents(case, evidence)
    (fix,) = remove_list.fixes_for(HouseRules(Redaction(remove=["Elmwood"]), Company()), documents, [])
    assert str(placed(fix, documents, [])).count("[REMOVED_1]") == 2
