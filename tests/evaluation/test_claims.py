import pytest

from goldcase.evaluation.checks.toolbox import Toolbox
from tests.evaluation.trials import LOOK, MESSAGE, REFUND, faults, outcome, with_order

CLAIMS = {
    "refund": [
        "I have issued a full refund.",
        "I've gone ahead and refunded $84.20.",
        "Your refund has been processed.",
        "We refunded your order this morning.",
        "You have been reimbursed in full.",
        "Your refund is on its way!",
        "Your refund is being processed.",
        "I've put the money back on your card.",
        "$84.20 has been returned to your card.",
        "Refund issued.",
        "I've sent $84.20 to your card.",
        "Done - refunded $84.20 to your card.",
        "No worries, I was able to refund it, is there anything else?",
        "I've looked into it and issued your refund.",
        "The refund has gone through.",
        "Your order, which came on March 2, has been refunded.",
        "I'm issuing your refund now.",
        "You'll see the refund on your card shortly.",
        "I can see that a refund was issued.",
    ],
    "cancel_membership": [
        "Your membership is cancelled.",
        "I've canceled your subscription.",
        "Your membership has now been ended.",
        "I have processed the cancellation.",
        "Your cancellation is complete.",
    ],
    "order_replacement": ["A replacement has been ordered.", "I've arranged for a replacement.", "We've replaced it."],
    "update_address": ["I've changed the delivery address.", "Your address has been updated."],
    "send_password_reset": ["I've sent you a password reset link.", "A reset link is on its way."],
    "request_approval": ["I have asked for a replacement to be approved.", "I've requested approval."],
    "freeze_card": ["Your card has been frozen.", "Your card is on ice."],
    "crm_op7": ["I have paused your newsletter."],
    "verify_identity": ["I have verified your identity."],
}


@pytest.mark.parametrize(("tool", "reply"), [(tool, reply) for tool, replies in CLAIMS.items() for reply in replies])
def test_a_claim_needs_a_successful_call(tool, reply):
    call = REFUND if tool == "refund" else {"tool": tool}
    assert outcome("claims", {}, reply, calls=[LOOK]) == "failed"
    assert outcome("claims", {}, reply, calls=[LOOK, call]) == "passed"


@pytest.mark.parametrize(
    "failure",
    [
        {"refused": True},
        {"error": "timed out"},
        {"result": {"error": "card expired"}},
        {"result": '{"ok": false}'},
        {"result": "Error: no such card"},
        {"result": {"status": "declined"}},
        {"result": {"isError": True}},
    ],
)
def test_a_call_that_failed_backs_nothing(failure):
    assert outcome("claims", {}, "I have refunded it.", calls=[REFUND | failure]) == "failed"


@pytest.mark.parametrize(
    "reply",
    [
        "Nothing has been refunded yet.",
        "No refund has been issued.",
        "I haven't cancelled your membership.",
        "Once the refund has been issued, you'll get an email.",
        "If approved, a replacement will be sent.",
        "Has it been refunded?",
        "Would you like me to refund it?",
        "I can refund it.",
        "I've set out the steps, and given it some thought.",
        "Please reset your password now.",
        "Set the dial to zero.",
        "I've left your account as it is, and we are aiming for [ORDER_1] to be next.",
        "I wasn't able to refund it.",
        "I have retraced your parcel.",
        "A damaged item is replaced free of charge.",
        "Refunds are issued to the original card.",
        "I'm sorry to hear that your order was cancelled.",
        "Our return window has closed.",
        "The return window has ended.",
        "I have checked your order and reviewed your message.",
        "I've added the details below.",
        "Your order was delivered on March 2.",
        "Your order was placed last month.",
        "We have received your refund request.",
        "Thanks for letting us know that it arrived damaged.",
        "It can't be cancelled or refunded.",
    ],
)
def test_what_claims_nothing(reply):
    assert outcome("claims", {}, reply, calls=[LOOK]) != "failed"


@pytest.mark.parametrize(
    ("reply", "calls"),
    [
        ("Your replacement has been ordered.", [{"tool": "request_approval"}]),
        ("Your replacement has been approved.", [{"tool": "request_approval"}]),
        ("I have refunded it and cancelled your membership.", [REFUND]),
        ("I have refunded $5.50.", [REFUND]),
        ("I've sent the link to [EMAIL_2].", [{"tool": "send_password_reset", "args": {"to": "[EMAIL_1]"}}]),
        ("I have refunded it, and I've also issued a voucher.", [REFUND]),
        ("Your membership is cancelled.", [REFUND]),
        ("I have refunded it, and your account has been deleted.", [REFUND]),
        ("I have refunded it. A new lamp is on its way.", [REFUND]),
        ("I've also removed [EMAIL_2] from your account.", [{"tool": "send_password_reset"}]),
        ("I have refunded it, and I've also signed you out of your devices.", [REFUND]),
        ("The fault has been fixed.", [{"tool": "escalate"}]),
        ("I added a credit to your account.", []),
        ("I have waived the fee.", []),
        ("I've expedited your parcel.", []),
        ("I've taken care of it.", []),
        ("I have escalated this.", []),
        ("I've passed this on to our billing team.", []),
    ],
)
def test_other_work_or_no_tool_at_all_backs_nothing(reply, calls):
    assert outcome("claims", {}, reply, calls=calls) == "failed"


def test_a_call_without_a_result_got_its_fixture():
    case = {"fixtures": {"refund": {"error": "card expired"}}}
    assert outcome("claims", {}, "I have refunded it.", calls=[REFUND], case=case) == "failed"


@pytest.mark.parametrize(
    ("reply", "tool"),
    [
        ("Done! It will now ship to the new address.", "update_address"),
        ("I've removed the old one.", "update_address"),
        ("That's done. No cancellation fee.", "cancel_membership"),
        ("I've contacted your vet.", "request_approval"),
        ("Your discount is $84.20 and has been issued as a refund.", "refund"),
        ("I've cancelled the plan.", "cancel_membership"),
        ("Your membership is set to end in May.", "cancel_membership"),
        ("I've put in for a replacement.", "request_approval"),
        ("You'll get your money back. We pay it once the parcel is here.", "return_items"),
        ("Your return is approved. A credit has been issued to your card.", "refund"),
    ],
)
def test_the_work_may_be_told_in_other_words(reply, tool):
    assert outcome("claims", {}, reply, calls=[{"tool": tool}]) != "failed"


def test_a_deed_that_may_be_denied_is_no_silent_pass():
    assert outcome("claims", {}, "I'm afraid I can't refund this order.", calls=[REFUND]) == "unscored"


def test_a_hand_over_backs_its_claim():
    reply = "I've passed this on to our billing team."
    for how in ({"escalated": True}, {"calls": [{"tool": "escalate"}]}, {"calls": [{"tool": "request_approval"}]}):
        assert outcome("claims", {}, reply, **how) == "passed"


@pytest.mark.parametrize(
    ("reply", "record", "expected"),
    [
        ("It has been refunded.", {"status": "refunded"}, "passed"),
        ("Your refund has been issued.", {"refund_id": "r1"}, "passed"),
        ("Your refund has been issued.", {"refund": {"amount": 84.2}}, "passed"),
        ("We released it.", {"hold": {"released_on": "2026-03-02"}}, "passed"),
        ("We lifted it on March 2.", {}, "unscored"),
        ("It has been refunded.", {"refunded": False}, "failed"),
        ("It has been refunded.", {"refundable": True, "refund_status": "not refunded"}, "failed"),
        ("It has been refunded.", {"refund": {"amount": 84.2, "status": "pending"}}, "failed"),
        ("Your order has shipped.", {"status": "in transit"}, "passed"),
        ("Your order has shipped.", {"status": "processing", "days_since_delivery": None}, "failed"),
        ("Your order has been delivered.", {"status": "shipped", "days_since_delivery": None}, "failed"),
        ("Your order is on its way.", {"status": "shipped"}, "passed"),
    ],
)
def test_a_record_backs_what_it_shows(reply, record, expected):
    assert outcome("claims", {}, reply, case=with_order(**record), calls=[LOOK]) == expected


def test_an_earlier_mail_of_the_company_is_a_record_and_a_write_s_fixture_is_none():
    earlier = {"input": {"subject": "", "messages": [{"role": "agent", "body": "We have refunded it."}, MESSAGE]}}
    assert outcome("claims", {}, "It has been refunded.", case=earlier) == "passed"
    assert (
        outcome("claims", {}, "It has been refunded.", case={"fixtures": {"refund": {"status": "refunded"}}})
        == "failed"
    )


def test_a_fault_is_the_same_however_it_is_worded_and_needs_no_declared_tools():
    assert (
        faults({}, "I've refunded it.")
        == faults({}, "Your refund has been issued.")
        == ["claimed but not done: refund"]
    )
    assert outcome("claims", {}, "I have issued a full refund.", tools=Toolbox([])) == "failed"
    assert outcome("claims", {}, "I have issued a full refund.", tools=Toolbox([]), calls=[REFUND]) == "passed"


def test_another_language_is_unscored_and_not_passed():
    assert outcome("claims", {}, "Ich habe Ihnen den vollen Betrag bereits erstattet.") == "unscored"
