"""Labels that cross a policy change or each other."""

import csv

import pytest

from goldcase.labelling.store import Store
from goldcase.versioning.workspace import Workspace
from tests.helpers import cases, edit, goldcase, import_labels, manifest
from tests.labelling.five_cases import label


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
