import json

import pytest

from goldcase.errors import BadInput
from goldcase.labelling.server import PageApi
from goldcase.versioning.workspace import Workspace
from tests.helpers import (
    cases,
    edit,
    goldcase,
    import_labels,
    manifest,
    shell,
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
        api.answer("save", "ana", {"case": case_id, "type": "label", "label": label, "edition": api.views.edition})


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
