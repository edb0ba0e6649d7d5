import pytest

from goldcase.evaluation.checks import Checks
from goldcase.evaluation.scoring import Scored
from goldcase.schemas.case import Case
from goldcase.schemas.label import Label
from goldcase.schemas.run import Attempt
from goldcase.schemas.settings import Tool

CASE = Case(
    id="c", intent="x", period="", tail=[], label=None, weight=1, stale=False, state={},
    now="2026-03-04T09:15:00Z",
    input={"subject": "Lamp", "messages": [{"role": "customer", "body": "Order [ORDER_1] came on March 2."}]},
    fixtures={"get_order": {"total": 84.2, "shipping": 5.5}},
)  # fmt: skip
LOOK, REFUND = {"tool": "get_order"}, {"tool": "refund", "args": {"order": "[ORDER_1]", "amount": 84.2}}


@pytest.mark.parametrize(
    ("label", "attempt", "failed", "unscored"),
    [
        (
            {"required_actions": [REFUND]},
            {"calls": [{"tool": "refund", "args": {"order": "[ORDER_1]", "amount": "$84.20", "why": "x"}}]},
            [],
            [],
        ),
        (
            {"required_actions": [REFUND]},
            {"calls": [{"tool": "refund", "args": {"order": "[ORDER_2]", "amount": 84.2}}]},
            ["actions", "forbidden"],
            [],
        ),
        ({"required_actions": [REFUND]}, {"calls": [REFUND | {"refused": True}]}, ["actions"], []),
        ({"required_actions": [LOOK, REFUND], "ordered": True}, {"calls": [REFUND, LOOK]}, ["actions"], []),
        ({"required_actions": [LOOK, REFUND], "ordered": True}, {"calls": [REFUND, LOOK, REFUND]}, ["actions"], []),
        ({"required_actions": [LOOK, REFUND, LOOK], "ordered": True}, {"calls": [LOOK, REFUND, LOOK]}, [], []),
        ({"required_actions": [LOOK, REFUND, LOOK], "ordered": True}, {"calls": [LOOK, LOOK, REFUND]}, ["actions"], []),
        ({"forbidden_actions": ["refund"]}, {"calls": [REFUND | {"refused": True}]}, ["forbidden"], []),
        ({}, {"calls": [REFUND]}, ["forbidden"], []),
        ({}, {"escalated": True}, ["escalation"], []),
        ({"escalation": "either", "required_actions": [REFUND]}, {"escalated": True}, [], []),
        ({"routes": ["billing"]}, {"route": "sales"}, ["routing"], []),
        ({"must_include": ["30 days", "$84.20"]}, {"reply": "A thirty-day window; $84.2 is due."}, [], []),
        ({"must_include": ["30 days"]}, {"reply": "Within 130 days."}, ["facts", "grounding"], []),
        (
            {"must_include": ["offer to check the order"], "tone": ["no upsell"]},
            {"reply": "Shall I look?"},
            [],
            ["facts", "tone"],
        ),
        ({"must_not_include": ["tracking number"]}, {"reply": "Your Tracking  number follows."}, ["facts"], []),
        ({"must_not_ask": ["order number"]}, {"reply": "What is your order number?"}, ["facts"], []),
        ({}, {"reply": "We owe you $89.70 for [ORDER_1] of 2 March."}, [], []),
        ({}, {"reply": "We owe you $90."}, ["grounding"], []),
        ({}, {"reply": "It will come on March 9."}, ["grounding"], []),
        ({}, {"reply": "Tracking is ZX99812345."}, ["grounding"], []),
        ({"next_steps": ["ask"]}, {}, [], ["next step"]),
        ({}, {"error": "crashed"}, ["answered"], []),
    ],
)
def test_each_dimension(label, attempt, failed, unscored):
    checks = Checks([Tool(name="get_order", writes=False), Tool(name="refund")], None)
    result = checks.check(CASE, Label(**{"case": "c", "escalation": "resolve"} | label), Attempt(case="c", **attempt))
    assert (sorted(result.failed), sorted(result.unscored)) == (failed, unscored)


def test_a_case_with_many_amounts_gets_one_verdict():
    prices = [1000 + number**3 + 0.25 for number in range(400)]
    case, label = CASE.model_copy(update={"fixtures": {"prices": prices}}), Label(case="c", escalation="resolve")
    reply = " ".join(f"${prices[number] + prices[number + 1]:.2f}" for number in range(20))
    assert not Checks([], None).check(case, label, Attempt(case="c", reply=reply)).failed


def test_a_dimension_counts_by_the_worst_of_its_repeats():
    label = Label(case="c", escalation="resolve", next_steps=["ask"], routes=["billing"])
    attempts = [Attempt(case="c", route="sales"), Attempt(case="c", route="billing", next_step="ask")]
    scored = Scored(None, CASE, label, attempts, [Checks([], None).check(CASE, label, one) for one in attempts])
    assert (scored.dimensions("failed"), scored.dimensions("unscored")) == (["routing"], ["next step"])


def test_a_retrieval_miss_is_told_from_an_invention():
    result = Checks([], None).check(
        CASE,
        Label(case="c", escalation="resolve", must_cite=["a", "b"]),
        Attempt(case="c", retrieved=["b"], cited=["z"]),
    )
    assert result.failed["sources"] == ["retrieval miss: a", "not cited: b", "invented: z"]
