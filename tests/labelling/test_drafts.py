import csv

import pytest

from goldcase.erasure.fixes import Documents
from goldcase.labelling.drafts.drafter import Drafter
from goldcase.policy.clauses import Clause
from goldcase.schemas.label import Label
from tests.helpers import cases, goldcase

RETURNS = Clause(id="returns", heading="Returns", text="Give a refund within 30 days.")


def story(number, intent, reply, **fixtures):
    thread = {"subject": "", "messages": [{"role": "customer", "body": "Please help with [ORDER_1]."}]}
    case = {"id": str(number), "intent": intent, "input": thread, "state": {}, "fixtures": fixtures}
    return Documents(case, {"messages": [{"role": "agent", "body": reply}], "tags": []})


def test_before_any_label_a_draft_comes_from_the_calls_the_staff_and_the_policy():
    calls = [
        {"tool": "get_order", "args": {}, "result": {}, "earlier": True},
        {"tool": "cancel", "args": {}, "error": "too late"},
        {"tool": "pay", "args": {"order": "[ORDER_1]", "to": "[ACCOUNT_1]", "why": "it is far too late"}, "result": 1},
    ]
    written, recorded = story(0, "x", "A refund is fine within 30 days."), story(1, "x", "", **{"$calls": calls})
    drafter = Drafter({"0": written, "1": recorded})
    draft = drafter.propose(written, [RETURNS], ["refund", "cancel"])
    assert draft.label() == {
        "clauses": ["returns"],
        "required_actions": [{"tool": "refund"}],
        "must_include": ["30 days"],
        "escalation": "resolve",
    }
    assert draft.items[1].sources == ["what staff wrote: “A refund is fine within 30 days.”", "the policy: returns"]
    assert drafter.propose(recorded, [], []).label() == {
        "required_actions": [{"tool": "pay", "args": {"order": "[ORDER_1]"}}]
    }


def test_a_footer_is_not_what_staff_did():
    replies = ["Try another browser.", "It is fixed now.", "Which model is it?", "I did unsubscribe you."]
    stories = {
        str(n): story(n, "x", f"{reply}\n\nTo unsubscribe, write to [EMAIL_{n + 1}].")
        for n, reply in enumerate(replies)
    }
    drafter = Drafter(stories)
    required = ["required_actions" in drafter.propose(one, [], ["unsubscribe"]).label() for one in stories.values()]
    assert required == [False, False, False, True]


def test_a_saved_reply_is_no_footer():
    stories = {str(n): story(n, "x", "Hello. Your refund is on its way.") for n in range(4)}
    assert Drafter(stories).propose(stories["0"], [], ["refund"]).label()["required_actions"] == [{"tool": "refund"}]


def test_it_learns_tools_and_where_their_arguments_come_from():
    replies = ["Your money is on its way back.", "A colleague will ring you."]
    stories = {str(n): story(n, "x", replies[n % 2], get_order={"total": 10 + n}) for n in range(14)}
    labels = {
        str(n): Label(case="", escalation="escalate")
        if n % 2
        else Label(case="", escalation="resolve", required_actions=[{"tool": "pay", "args": {"amount": 10 + n}}])
        for n in range(12)
    }
    drafter = Drafter(stories)
    drafter.learn(labels)
    paid, passed_on = (drafter.propose(stories[one], [], ["pay"]) for one in ("12", "13"))
    assert paid.label() == {"escalation": "resolve", "required_actions": [{"tool": "pay", "args": {"amount": 22}}]}
    assert passed_on.label() == {"escalation": "escalate"}
    assert paid.items[0].sources == ["5 of the 5 most similar labelled cases"]


def sheet(folder):
    said = goldcase(folder, "labels", "export", "-o", "../sheet.csv")
    with (folder.parent / "sheet.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file)), said.out + said.err


def test_a_sheet_s_draft_counts_only_once_it_is_confirmed(five):
    rows, _ = sheet(five)
    (answered,) = (row for row in rows if row["evidence"])
    assert "marmalade shelf" in answered["evidence"] and sum(not row["draft"] for row in rows) >= 1
    assert goldcase(five, "labels", "import", "../sheet.csv", "--labeller", "ana", "--json").json["labels"] == 0
    drafted = "escalation: resolve\nclauses: returns"
    rows[0] |= {"draft": drafted, "confirm": "yes"}
    rows[1] |= {"draft": drafted, "confirm": "draft", "escalation": "either"}
    with (five.parent / "sheet.csv").open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    goldcase(five, "labels", "import", "../sheet.csv", "--labeller", "ana")
    goldcase(five, "release")
    labels = [cases(five)[row["case"]]["label"] for row in rows[:3]]
    assert [one and (one["escalation"], one["clauses"]) for one in labels] == [
        ("resolve", ["returns"]),
        ("either", ["returns"]),
        None,
    ]
    goldcase(five, "report", "-o", "../report.html")
    assert "began as a draft: 2. Labellers changed 1 of them (50%)" in (five.parent / "report.html").read_text()


def test_a_model_is_sent_only_redacted_cases_and_its_slips_are_dropped(five, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "meant for another service")
    model.serve(five)
    drafts = [row["draft"] for row in sheet(five)[0]]
    # One case in five goes to two people.
    assert sorted(drafts) == ["", *["escalation: escalate\nmust_include: 30 days\nclauses: returns"] * 4]
    assert len(model.requests) == 4 and all(body["model"] == "small" for _, body in model.requests)
    assert "Return within 30 days" in str(model.requests) and "another service" not in str(model.requests)
    assert "origin" not in str(model.requests)


@pytest.mark.parametrize(("status", "content", "why"), [(401, "", "HTTP 401"), (200, "I cannot say.", "not JSON")])
def test_where_the_model_fails_the_draft_is_made_offline(five, model, status, content, why):
    model.status, model.content = status, content
    model.serve(five)
    rows, said = sheet(five)
    assert why in said and len(rows) == 5 and "the model" not in str(rows)
