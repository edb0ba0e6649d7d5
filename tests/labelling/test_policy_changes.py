"""Labels that cross a policy change or each other, and words that are listed late."""

import csv
import shutil

import pytest

from goldcase.labelling import edits
from goldcase.labelling.store import Store
from goldcase.redaction.house_rules import HouseRules
from goldcase.schemas.settings import Company, Redaction
from goldcase.versioning.workspace import Workspace
from tests.helpers import cases, edit, goldcase, import_labels, manifest, shared_bytes, tags, ticket, workspace

POLICY = "# Policy\n\n## Returns\n\nReturn within 30 days.\n\n## Contact\n\nWe answer in 2 hours.\n"
BODIES = [
    "The lamp is by the marmalade shelf.",
    "The bench is too tall for the MARMALADE\nshelf, or the marmalade&nbsp;shelf, see?at%20marmalade%20shelf",
    "Where can I find my invoice?",
    "The kettle stood near the marmalade shelf, and the shelf fell.",
    "Can the table be painted green?",
]


@pytest.fixture(scope="module")
def five_once(tmp_path_factory, bare_machine):
    folder = tmp_path_factory.mktemp("five")
    (folder / "policy.md").write_text(POLICY)
    tickets = [ticket(body, str(number), intent="x") for number, body in enumerate(BODIES)]
    tickets[2]["messages"].append({"role": "agent", "body": "It is on the marmalade shelf."})
    goldcase(workspace(folder, tickets, "--policy", "policy.md"), "build")
    return folder


@pytest.fixture
def five(five_once, tmp_path):
    return shutil.copytree(five_once, tmp_path / "copy") / "ws"


def case_with(folder, word):
    return next(path.stem for path in folder.glob("sets/golden/cases/*") if word in path.read_text())


def label(folder, escalation="resolve", **fields):
    return {"case": case_with(folder, "lamp"), "escalation": escalation, "clauses": ["returns"], **fields}


def change_policy(folder, old, new):
    """Returns the edition that is left behind."""
    edition = manifest(folder)["policy"]["edition"]
    edit(folder / "policy" / "policy.md", old, new)
    goldcase(folder, "relabel")
    return edition


def standing(folder):
    counts = goldcase(folder, "status", "--json").json["labels"]
    return [name for name, count in counts.items() if count and name != "unlabelled"]


def sheet(folder, person):
    goldcase(folder, "labels", "export", "-o", f"../{person}.csv", "--labeller", person)
    with (folder.parent / f"{person}.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def confirm(folder, person, rows, **cells):
    with (folder.parent / "done.csv").open("w", newline="") as file:
        answered = [(row | {"confirm": "yes"} | cells).values() for row in rows if row["escalation"]]
        csv.writer(file).writerows([rows[0], *answered])
    return " ".join(goldcase(folder, "labels", "import", "../done.csv", "--labeller", person, "--json").json["remarks"])


@pytest.mark.parametrize(("late_by", "escalation"), [("bo", "resolve"), ("bo", "escalate"), ("ana", "escalate")])
def test_a_label_under_the_old_policy_gives_way_however_late_it_comes(five, late_by, escalation):
    old, fresh = change_policy(five, "30 days", "14 days"), label(five, must_include=["14 days"])
    import_labels(five, [fresh])
    assert "not counted" in import_labels(five, [label(five, escalation, edition=old)], late_by).out
    assert standing(five) == ["labelled"]
    change_policy(five, "2 hours", "4 hours")
    exported = cases(five)[fresh["case"]]
    assert (exported["label"], exported["stale"]) == (fresh, False)
    assert len(Store(Workspace(five), "golden").read()[fresh["case"]]) == 2
    change_policy(five, "14 days", "7 days")
    assert standing(five) == ["stale"] and cases(five)[fresh["case"]]["label"] == fresh


def test_undoing_a_policy_change_revives_no_replaced_answer(five):
    import_labels(five, [label(five)])
    change_policy(five, "30 days", "14 days")
    import_labels(five, [label(five, "escalate")])
    edit(five / "policy" / "policy.md", "14 days", "30 days")
    assert standing(five) == ["stale"]


def test_confirming_ones_own_answer_settles_no_dispute(five):
    old = change_policy(five, "30 days", "14 days")
    import_labels(five, [label(five)])
    import_labels(five, [label(five, "escalate", edition=old)], "bo")
    rows = sheet(five, "bo")
    assert [(row["status"], "14 days" in row["policy_change"]) for row in rows if row["escalation"]] == [
        ("stale", True)
    ]
    assert confirm(five, "bo", rows).startswith("disputed")
    confirm(five, "ana", sheet(five, "ana"))
    assert standing(five) == ["disputed"]
    assert "agree" in confirm(five, "ana", sheet(five, "ana"), escalation="escalate")


def test_a_sheet_from_before_a_dispute_does_not_end_it(five):
    import_labels(five, [label(five)], "bo")
    goldcase(five, "labels", "export", "-o", "../all.csv")
    rows = list(csv.DictReader((five.parent / "all.csv").read_text("utf-8-sig").splitlines(keepends=True)))
    import_labels(five, [label(five, "escalate")])
    confirm(five, "ana", rows, escalation="either")
    assert standing(five) == ["disputed"]


def test_a_dispute_outlasts_a_policy_change_and_a_dropped_value_is_pointed_out(five):
    import_labels(five, [label(five, must_include=["30 days"])])
    import_labels(five, [label(five, "escalate")], "bo")
    change_policy(five, "30 days", "14 days")
    assert standing(five) == ["disputed"]
    assert "still quotes `30 days`" in confirm(five, "ana", sheet(five, "ana"))
    assert goldcase(five, "labels", "import", "../done.csv", "--labeller", "ana", "--json").json["unchanged"] == 1
    assert "still quotes" not in confirm(five, "ana", sheet(five, "ana"), must_include="14 days")
    assert standing(five) == ["disputed"]
    assert "still quotes" not in confirm(five, "bo", sheet(five, "bo"), must_not_include="30 days")
    assert "settled" in import_labels(five, [label(five, "either")], "ana", "--adjudicate").out
    assert standing(five) == ["labelled"]


def test_a_second_person_s_sheet_has_what_is_left_and_a_fifth_blind(five):
    import_labels(five, [{"case": case_id, "escalation": "resolve"} for case_id in cases(five)])
    assert [(row["status"], row["escalation"]) for row in sheet(five, "bo")] == [("second label", "")]
    assert len(sheet(five, "ana")) == 5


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


def test_a_value_of_unknown_type_is_no_person_but_its_parts_go(five):
    case_id = case_with(five, "kettle")
    goldcase(five, "fix", case_id, "marmalade shelf", "--yes")
    assert cases(five)[case_id]["input"]["messages"][0]["body"].endswith("[REMOVED_1], and the [REMOVED_1] fell.")


@pytest.mark.parametrize("body", ["See q=at%20Elmwood, in Elmwood.", "In Elmwood, see q=at%20Elmwood."])
def test_a_listed_word_goes_both_where_it_stands_alone_and_where_it_is_encoded(body):
    case = {"id": "c", "label": None, "state": {}, "fixtures": {}, "input": {"messages": [{"body": body}]}}
    evidence = {"messages": [], "tags": []}
    fixes = edits.fixes_for_remove_list(HouseRules(Redaction(remove=["Elmwood"]), Company()), [], case, evidence)
    assert "Elmwood" not in str(edits.apply(fixes, case, evidence)[0])
