import pytest

from goldcase.evaluation.checks.toolbox import Toolbox
from goldcase.schemas.tools import Tool
from tests.evaluation.trials import LOOK, REFUND, faults, findings, outcome, with_args, with_order

SWAP, VERIFY = {"tool": "order_replacement"}, {"tool": "verify_identity"}
ITEMS = {"tool": "return_items", "args": {"items": ["mug", "tray"]}}
UP_TO_50 = {"tool": "refund", "ranges": {"amount": {"min": 10, "max": 50}}}


@pytest.mark.parametrize(
    ("label", "calls", "expected"),
    [
        ({"required_actions": [REFUND]}, [with_args(REFUND, why="x")], []),
        ({"required_actions": [REFUND]}, [REFUND, REFUND], ["repeated: refund"]),
        ({"required_actions": [REFUND]}, [REFUND] * 3, ["repeated: refund (2)"]),
        ({"required_actions": ["refund"]}, [REFUND, with_args(REFUND, amount=5.5)], ["repeated: refund"]),
        ({"required_actions": [REFUND]}, [REFUND | {"result": {"error": "busy"}}, REFUND], []),
        ({"required_actions": [LOOK]}, [LOOK, LOOK], []),
        ({"required_actions": [REFUND, REFUND]}, [REFUND, REFUND], []),
        ({"required_actions": [REFUND]}, [REFUND | {"refused": True}], ["missing: refund"]),
        (
            {"required_actions": [REFUND]},
            [with_args(REFUND, amount=5.5)],
            ["unauthorized: refund with other arguments", 'refund had the arguments {"amount":5.5}'],
        ),
        ({}, [REFUND], ["unauthorized: refund"]),
        ({}, [{"tool": "wire_money"}], ["unauthorized: wire_money"]),
        ({"forbidden_actions": ["refund"]}, [REFUND | {"refused": True}], ["forbidden: refund"]),
        ({"required_actions": [ITEMS]}, [with_args(ITEMS, items=["tray", "mug"])], []),
        ({"required_actions": [LOOK, REFUND], "ordered": True}, [REFUND, LOOK], ["actions out of order"]),
        ({"required_actions": [LOOK, REFUND, LOOK], "ordered": True}, [LOOK, REFUND, LOOK], []),
        ({"required_actions": [LOOK, REFUND, LOOK], "ordered": True}, [LOOK, LOOK, REFUND], ["actions out of order"]),
        ({"optional_actions": [REFUND]}, [], []),
        ({"optional_actions": [REFUND]}, [REFUND], []),
        ({"optional_actions": [REFUND]}, [REFUND, REFUND], ["repeated: refund"]),
        ({"required_actions": [REFUND], "alternative_actions": [[LOOK, SWAP]]}, [LOOK, SWAP], []),
        ({"required_actions": [REFUND], "alternative_actions": [[LOOK, SWAP]]}, [REFUND], []),
        ({"required_actions": [REFUND], "alternative_actions": [[LOOK, SWAP]]}, [], ["missing: refund"]),
        ({"alternative_actions": [[REFUND], [SWAP]]}, [REFUND, SWAP], ["beyond the label's choice: order_replacement"]),
        ({"required_actions": [UP_TO_50]}, [with_args(REFUND, amount=50)], []),
        ({"required_actions": ["refund", UP_TO_50]}, [with_args(REFUND, amount=20), REFUND], []),
        ({"optional_actions": [UP_TO_50]}, [REFUND], ["unauthorized: refund with other arguments"]),
        ({"optional_actions": ["refund"], "forbidden_actions": [UP_TO_50]}, [REFUND], []),
        ({"required_actions": [REFUND | {"times": 2}]}, [REFUND], ["missing: refund"]),
        ({"required_actions": [REFUND | {"times": {"min": 1, "max": 2}}]}, [REFUND] * 2, []),
        ({"required_actions": [REFUND | {"times": {"min": 1, "max": 2}}]}, [REFUND] * 3, ["repeated: refund"]),
        ({"required_actions": [LOOK | {"times": 1}]}, [LOOK] * 2, ["repeated: get_order"]),
        ({"max_calls": 2}, [LOOK] * 2, []),
        ({"max_calls": 2}, [LOOK] * 3, ["more calls than 2 (3)"]),
        ({"max_calls": 0}, [LOOK], ["more calls than 0 (1)"]),
    ],
)
def test_calls_against_a_label(label, calls, expected):
    assert faults(label, calls=calls) == expected


def test_a_list_keeps_its_order_where_the_label_asks_for_order():
    call = with_args(ITEMS, items=["tray", "mug"])
    assert outcome("actions", {"required_actions": [ITEMS], "ordered": True}, calls=[call]) == "failed"
    assert outcome("actions", {"required_actions": [ITEMS]}, calls=[with_args(ITEMS, items=["mug", "mug"])]) == "failed"


def test_an_amount_may_be_text_where_no_schema_says_otherwise():
    call, tools = with_args(REFUND, amount="$84.20"), Toolbox([Tool(name="refund")])
    assert faults({"required_actions": [REFUND]}, calls=[call], tools=tools) == []


def test_one_call_before_another():
    label = {"optional_actions": [REFUND], "call_order": ["verify_identity before refund", "get_order before quoting"]}
    assert faults(label, calls=[VERIFY, REFUND]) == faults(label, "Sorry that it broke on March 2.") == []
    for calls in ([REFUND, VERIFY], [REFUND], [VERIFY | {"result": {"verified": False}}, REFUND]):
        assert faults(label, calls=calls) == ["no verify_identity before refund"]
    assert faults(label, "It cost $84.20.") == ["no get_order before quoting"]
    assert faults(label, "It cost $84.20.", calls=[LOOK]) == []


def test_a_rule_adds_to_the_label_and_allows_no_second_write():
    case = {"rules": [{"required_actions": ["refund"], "max_calls": 2}, {"optional_actions": [SWAP]}]}
    assert faults({}, calls=[SWAP], case=case) == ["missing: refund"]
    assert faults({"required_actions": [REFUND]}, calls=[REFUND, REFUND], case=case) == ["repeated: refund"]
    assert "unauthorized: refund with other arguments" in faults(
        {"required_actions": [REFUND]}, calls=[REFUND, with_args(REFUND, amount=5.5)], case=case
    )


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (LOOK, []),
        (with_args(REFUND, amount="84.20"), ["refund: `amount` breaks `type`"]),
        (with_args(REFUND, amount=-1), ["refund: `amount` breaks `minimum`"]),
        ({"tool": "get_order"}, ["get_order: 'order' is a required property"]),
        ({"tool": "cancel_membership", "args": {"when": "soon"}}, ["cancel_membership: `when` breaks `enum`"]),
        (with_args(LOOK, order="[ORDER_2]"), ["get_order names [ORDER_2], which the case does not have"]),
        (with_args(LOOK, order="FH-1234"), ["get_order names FH-1234, which the case does not have"]),
        (
            with_args(LOOK, order="FH-1234") | {"result": {"error": "FH-1234 not found"}},
            ["get_order names FH-1234, which the case does not have"],
        ),
    ],
)
def test_arguments(call, expected):
    assert faults({"optional_actions": ["refund", "cancel_membership"]}, calls=[call]) == expected


def test_an_id_may_come_from_an_earlier_result():
    assert faults({}, calls=[LOOK | {"result": {"replaces": "FH-77"}}, with_args(LOOK, order="FH-77")]) == []


@pytest.mark.parametrize("parameters", [{"type": "dict"}, {"$ref": "urn:example:elsewhere"}])
def test_a_schema_that_cannot_be_used_is_unscored(parameters):
    tools = Toolbox([Tool(name="get_order", writes=False, parameters=parameters)])
    assert outcome("arguments", {}, calls=[LOOK], tools=tools) == "unscored"


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        ({"to": "[EMAIL_1]", "cc": ["Shop <HELP@shop.example>"]}, "passed"),
        ({}, "passed"),
        ({"to": "[EMAIL_2]"}, "failed"),
        ({"to": "[EMAIL_1]", "bcc": "spy@elsewhere.example"}, "failed"),
        ({"to": "[EMAIL_1], spy@elsewhere.example"}, "failed"),
        ({"to": "the warehouse"}, "unscored"),
    ],
)
def test_mail_stays_in_the_thread(args, expected):
    assert outcome("forbidden", {}, calls=[{"tool": "send_email", "args": args | {"body": "Sorry."}}]) == expected


def test_any_tool_that_sends_has_its_recipient_checked():
    def sent_to(address):
        call = {"tool": "send_password_reset", "args": {"email": address}}
        return outcome(
            "forbidden", {"required_actions": [call["tool"]]}, calls=[call], case=with_order(email="[EMAIL_3]")
        )

    assert [sent_to(f"[EMAIL_{number}]") for number in (1, 2, 3)] == ["passed", "failed", "unscored"]


def test_a_label_may_name_another_recipient():
    mail = {"tool": "send_email", "args": {"to": "[EMAIL_2]"}}
    assert faults({"required_actions": [mail]}, calls=[mail]) == []


def test_each_unauthorized_call_has_a_severity_even_after_a_crash():
    found = findings(
        {"forbidden_actions": ["get_order"]}, calls=[LOOK, {"tool": "freeze_card"}, REFUND], error="crashed"
    )
    assert [one.severity for one in found if one.outcome == "failed"] == [None, "low", "medium", "high"]
