import csv
import json

import openpyxl
import pytest

from goldcase.errors import BadInput
from goldcase.labelling.agreement import alpha
from goldcase.labelling.assignment import assign, turns
from goldcase.labelling.server import PageApi
from goldcase.schemas.manifest import Entry
from goldcase.schemas.settings import Labelling
from goldcase.versioning.workspace import Workspace
from tests.helpers import (
    cases,
    edit,
    goldcase,
    import_labels,
    manifest,
    read_lines,
    shared_bytes,
    shell,
    ticket,
    workspace,
    write_lines,
)

REFUND = {"tool": "refund", "args": {"order": "[ORDER_1]", "amount": 84.2}}


def states(folder):
    return {entry["id"]: entry["label"] for entry in manifest(folder)["cases"]}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"escalation": "perhaps"}, "line 2: `escalation`: Input should be 'resolve', 'escalate' or 'either'"),
        ({"must_inclde": ["x"]}, "Did you mean `must_include`?"),
        ({"case": "c000"}, "not the id of a case"),
        ({"must_include": ["[ORDER_9]"]}, "[ORDER_9] is not in the case"),
        ({"required_actions": [REFUND], "forbidden_actions": [{"tool": "refund"}]}, "both required and forbidden"),
        ({"clauses": ["refunds/return-windo"]}, "Did you mean `refunds/return-window`?"),
        ({"must_include": ["Dear Zebulon Quarzington"]}, "personal data (person)"),
        ({"required_actions": [{"tool": "get_order", "args": {"order": "zq@example.org"}}]}, "personal data (email)"),
    ],
)
def test_a_bad_label_is_refused_with_its_whole_file(built, fields, message):
    first, second = list(cases(built))[:2]
    error = import_labels(
        built, [{"case": first, "escalation": "resolve"}, {"case": second, "escalation": "resolve"} | fields], code=2
    ).err
    assert message in error and "Quarzington" not in error and "zq@" not in error
    assert not list(built.glob("labels/golden/*"))


def test_the_page_refuses_a_word_that_was_listed_while_it_was_open(built):
    api, case_id = PageApi(Workspace(built), "golden"), next(iter(cases(built)))
    (built / ".goldcase" / "remove.txt").write_text("marmalade\n")
    label = {"escalation": "resolve", "must_include": ["marmalade"]}
    with pytest.raises(BadInput, match="personal data"):
        api.answer("save", "ana", {"case": case_id, "type": "label", "label": label, "revision": ""})


def test_importing_twice_is_not_agreeing_with_oneself(built):
    labels = [{"case": case_id, "escalation": "resolve"} for case_id in list(cases(built))[:5]]
    import_labels(built, labels, "Ana")
    assert import_labels(built, labels, "ana", "--json").json == {
        "labels": 0,
        "reviews": 0,
        "unchanged": 5,
        "skipped": [],
        "remarks": {},
    }
    assert goldcase(built, "labels", "agreement", "--json").json["cases"] == 0
    assert goldcase(built, "status", "--json").json["pending"] == 5
    goldcase(built, "release")
    state = states(built)[labels[0]["case"]]
    assert (state["labellers"], state["policy"]) == (["Ana"], manifest(built)["policy"]["version"]) and state[
        "labelled_at"
    ]


def test_a_disputed_label_is_not_final_until_it_is_adjudicated(built):
    agreed, disputed = list(cases(built))[:2]
    import_labels(
        built,
        [
            {"case": agreed, "escalation": "resolve", "tone": ["no upsell"]},
            {"case": disputed, "escalation": "resolve", "clauses": ["refunds/warranty"]},
        ],
    )
    import_labels(
        built, [{"case": agreed, "escalation": "resolve"}, {"case": disputed, "escalation": "escalate"}], "ben"
    )
    goldcase(built, "release")
    assert (
        cases(built)[agreed]["label"]["tone"],
        cases(built)[disputed]["label"],
        states(built)[disputed]["status"],
    ) == (["no upsell"], None, "disputed")
    import_labels(built, [{"case": disputed, "escalation": "either"}], "lead", "--adjudicate")
    goldcase(built, "release")
    assert cases(built)[disputed]["label"]["escalation"] == "either"
    report = goldcase(built, "labels", "agreement", "--json").json
    assert (report["fields"]["escalation"]["share"], report["clauses"]) == (
        0.5,
        [{"clause": "refunds/warranty", "disagreed": 1, "cited": 1}],
    )


def test_alpha_matches_krippendorff_s_worked_example():
    """Krippendorff (2011), "Computing Krippendorff's Alpha-Reliability", example C: four observers, missing data."""
    observers = [
        "1 2 3 3 2 1 4 1 2 . . .",
        "1 2 3 3 2 2 4 1 2 5 . 3",
        ". 3 3 3 2 3 4 2 2 5 1 .",
        "1 2 3 3 2 4 4 1 2 5 1 .",
    ]
    units = [
        [value for value in unit if value != "."] for unit in zip(*(row.split() for row in observers), strict=True)
    ]
    assert alpha(units) == pytest.approx(0.743, abs=0.0005)


def test_a_fifth_of_every_cell_goes_to_two_people():
    entries = [
        Entry.model_construct(id=str(number), intent=str(number % 4), state="all", added_in="v1.0")
        for number in range(100)
    ]
    assigned = assign(entries, Labelling(labellers=["ana", "ben", "cy"]))
    assert sorted(int(case_id) % 4 for case_id, people in assigned.items() if len(set(people)) == 2) == sorted(
        [0, 1, 2, 3] * 5
    )
    for entry, turn in zip(entries, turns(entries), strict=True):
        entry.deal = turn
    assert assign(entries[1:], Labelling(labellers=["ana", "ben", "cy"])).items() <= assigned.items()


@pytest.mark.parametrize("name", ["sheet.xlsx", "sheet.csv"])
def test_spreadsheets_round_trip(built, name):
    first, second = list(cases(built))[:2]
    label = {
        "case": first,
        "escalation": "either",
        "required_actions": [REFUND, {"tool": "search_help", "args": {"query": "it's 30"}}],
        "must_include": ["=30 days", "-5%"],
        "clauses": ["refunds/return-window"],
    }
    import_labels(built, [label])
    path = built.parent / name
    goldcase(built, "labels", "export", "-o", path)
    assert goldcase(built, "labels", "import", path, "--labeller", "ben", "--json").json["labels"] == 0
    if name.endswith("csv"):
        rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines(keepends=True)))
        assert not any(cell.startswith(("=", "-")) for row in rows for cell in row.values())
        for row in rows:
            row |= {
                first: {"escalation": "Resolve"},
                second: {"escalation": "escalate", "forbidden_actions": "refund; order_replacement"},
            }.get(row["case"], {})
        with path.open("w", newline="") as file:
            csv.writer(file, delimiter=";").writerows([rows[0], *(row.values() for row in rows)])
    else:
        book = openpyxl.load_workbook(path)
        sheet, columns = book["labels"], [cell.value for cell in book["labels"][1]]
        assert (
            not any(cell.data_type == "f" for row in sheet for cell in row)
            and len(sheet.data_validations.dataValidation) == 7
        )
        rows = {row[0].value: dict(zip(columns, row, strict=True)) for row in sheet}
        rows[first]["escalation"].value, rows[second]["escalation"].value = "Resolve", "escalate"
        rows[second]["forbidden_actions"].value = "refund\norder_replacement"
        book.save(path)
    goldcase(built, "labels", "import", path, "--labeller", "ben")
    goldcase(built, "release")
    assert cases(built)[first]["label"] == label | {"escalation": "resolve"}
    assert cases(built)[second]["label"]["forbidden_actions"] == [{"tool": "refund"}, {"tool": "order_replacement"}]


def test_a_renamed_heading_makes_no_version_and_a_confirmed_label_is_fresh(built):
    label = {"case": next(iter(cases(built))), "escalation": "resolve", "clauses": ["refunds/warranty"]}
    import_labels(built, [label])
    goldcase(built, "release")
    edit(built / "policy" / "support.md", "### Warranty", "### Guarantee")
    assert not goldcase(built, "relabel", "--json").json["released"]
    assert json.loads(shell(built, "dvc", "status", "--json")) == {}
    edit(built / "policy" / "support.md", "2 years", "5 years")
    goldcase(built, "verify", "--policy", code=1)
    assert goldcase(built, "build", "--json").json["stale"] == [label["case"]]
    import_labels(built, [label | {"clauses": ["refunds/guarantee"]}])
    assert goldcase(built, "release", "--json").json["stale"] == []
    assert "| clauses |" in goldcase(built, "diff", "v1.1", "--markdown").out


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
    import_labels(built, [{"type": "approve", "case": spared}, fix], "lead")
    assert goldcase(built, "status", "--json").json["pending"] == 2
    goldcase(built, "release", "--yes")
    approvers = {entry["id"]: entry["approved_by"] for entry in manifest(built)["cases"]}
    assert (approvers[spared], approvers[fixed]) == ("lead", None)
    assert goldcase(built, "status", "--json").json["pending"] == 0


def test_forget_finds_a_person_who_is_only_quoted_after_the_tickets_are_gone(tmp_path):
    quoting = ticket("Please help him.\n\n> From: tomas at example dot org\n> My kettle leaks.", intent="x")
    folder = workspace(tmp_path, [quoting, ticket("The bench is too tall for us.", "2", intent="x")])
    goldcase(folder, "build")
    goldcase(folder, "clear")
    (tmp_path / "tickets.jsonl").unlink()
    assert len(goldcase(folder, "forget", "tomas@example.org", "--yes", "--json").json["cases"]) == 1
    assert b"kettle" not in shared_bytes(folder)
    assert [row["purged"] for row in goldcase(folder, "log", "--json").json] == [0, 1]


def test_an_incident_from_a_file(built):
    failure = ticket("It broke.", "x1", intent="refund")
    failure["messages"] += [
        {"role": "agent", "body": "Which one?"},
        {"role": "customer", "body": "The oak one."},
        {"role": "agent", "body": "Wrong answer."},
    ]
    path = write_lines(built.parent / "failure.jsonl", [failure])
    case_id = goldcase(
        built, "add", path, "--incident", "INC-7", "--class", "wrong order", "--owner", "ana", "--turn", 2, "--json"
    ).json["id"]
    assert [message["body"] for message in cases(built)[case_id]["input"]["messages"]] == [
        "It broke.",
        "Which one?",
        "The oak one.",
    ]
    goldcase(built, "report", "-o", built.parent / "report.html")
    assert "INC-7" in (built.parent / "report.html").read_text()
    assert read_lines(built.parent / "exported.jsonl")[0].keys() == {
        "id",
        "intent",
        "state",
        "period",
        "tail",
        "now",
        "input",
        "fixtures",
        "label",
        "weight",
        "stale",
    }
