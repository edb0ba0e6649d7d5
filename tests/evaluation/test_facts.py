import pytest

from tests.evaluation.trials import outcome, with_order


def table(text):
    return [tuple(cell.strip() for cell in line.split("|")) for line in text.strip().splitlines()]


@pytest.mark.parametrize(
    ("item", "reply", "expected"),
    table("""
    30 days | You have **30** days. | passed
    30 days | You have 30&nbsp;days. | passed
    30 days | <p>You have <b>30</b>&#160;<i>days</i>.</p> | passed
    30 days | A THIRTY-day window applies. | passed
    30 days | You have thirty (30) calendar days. | passed
    30 days | We don't accept returns after 30 days. | passed
    30 days | It is no longer within the 30-day window. | passed
    30 days | I can't refund it because our window is 30 days. | passed
    30 days | Don't worry, you have 30 days. | passed
    30 days | You have a month. | unscored
    30 days | Within 130 days. | failed
    30 days | Within 30 hours. | failed
    30 days | There is no limit of 30 days. | failed
    30 days | We don't have a 30-day limit. | failed
    30 days | The 30-day limit no longer applies. | failed
    30 days | You have 60 days, not 30 days. | failed
    30 days | <p>Hello.</p><p style="display:none">30 days</p><!-- 30 days --> | failed
    30 days | Our usual limit of 30 days doesn't apply here. | failed
    1 business day | You will hear by the next working day. | passed
    1pm to 6pm | Between 1 and 6pm. | passed
    1pm to 6pm | Time: 13:00–18:00 | passed
    3pm | It is at 15:00. | passed
    3pm | It is at 3 a.m. | failed
    March 9 | Your stay is 9–12 March. | passed
    March 12 | Your stay is March 9th to 12th. | passed
    5 days | It won't take 5 days. | failed
    March 9 | It is due 3/9. | passed
    450°F | Up to 450 degrees. | unscored
    3-5 | It takes 3–5 days. | passed
    3-5 | It takes 3 to 5 days. | passed
    3-5 business days | It takes between three and five working days. | passed
    3-5 days | It takes 3 - 5 business days. | passed
    3-5 days | It takes 3-7 days. | failed
    5 business days | It takes 5 days. | unscored
    7 days | It takes one week. | passed
    7 days | It comes within a week. | passed
    2 years | It is covered for 24 months. | passed
    24 hours | We answer within 1 day. | passed
    $84 | That is USD 84.00. | passed
    $84 | That is eighty-four dollars. | passed
    $84 | That is €84. | failed
    $84 | That is $84.20. | failed
    $84 | That is $184. | failed
    $84.20 | That is 84 dollars and 20 cents. | passed
    €84.20 | Das sind 84,20 €. | passed
    84.20 | Das sind 84,20 €. | passed
    $1299 | That is $1,299.00. | passed
    23553 | You save $23,553. | passed
    10% | You get ten percent off. | passed
    March 9 | It is due on 2026-03-09. | passed
    March 9 | It is due on the ninth of March. | passed
    March 9 | It is due on March 19. | failed
    refundable | It is fully refundable. | passed
    refundable | It is non-refundable. | failed
    refundable | It is nonrefundable. | failed
    refundable | It isn't refundable. | failed
    non-refundable | It is not refundable. | passed
    not eligible | It isn’t currently eligible. | passed
    return label | Your return labels are attached. | passed
    batteries | Take out the battery. | passed
    refund | I have refunded it. | passed
    cancelled | It is canceled. | passed
    email | Watch your e-mail. | passed
    shipped | It hasn't been shipped yet. | failed
    shipped | It has been dispatched. | unscored
    reset link | Here is a link to reset it. | unscored
    photo ID | Bring identification with a photograph. | unscored
    shipped | Could you tell me more? | failed
    shipped | It ships soon. | unscored
    shipped | It is not lost, it has shipped. | passed
    [ORDER_1] | About \\[ORDER\\_1\\]: sorry. | passed
    [ORDER_1] | About [ORDER_11]: sorry. | failed
    shop.example/returns | See [our page](https://shop.example/returns). | passed
    next bill | It comes off your June invoice. | unscored
    "next bill" | It comes off your June invoice. | failed
    March 5 | It comes tomorrow. | unscored
    March 6 | It comes on Friday. | unscored
    March 6 | It comes on Monday. | failed
    March 19 | It comes on the 19th. | unscored
    14 days | You have until March 18. | unscored
    14 days | You have until March 30. | failed
    2 days | Give it a couple of days. | unscored
    2 days | Give it some time. | failed
    9 de julio | El envío queda aplazado hasta el nueve de julio. | unscored
    17:00 | Bring it by five. | unscored
    offer to check the order | Shall I look? | unscored
    """),
)
def test_what_must_be_said(item, reply, expected):
    assert outcome("facts", {"must_include": [item]}, reply) == expected


@pytest.mark.parametrize(
    ("item", "reply", "expected"),
    table("""
    "full refund" | You get a **full** refund. | failed
    "full refund" | You get a FULL&nbsp;<em>refund</em>. | failed
    "full refund" | We give full refunds. | failed
    "full refund" | No problem, you get a full refund. | failed
    "full refund" | You don't need to return it to get a full refund. | failed
    "full refund" | I can't replace it but you get a full refund. | failed
    "full refund" | The box was full. Refund rules are online. | passed
    "full refund" | A full refund is not possible. | passed
    "full refund" | I can't offer a full refund. | unscored
    "full refund" | You asked for a full refund. | unscored
    refunded | Nothing has been refunded yet. | passed
    refunded | It hasn't been refunded. | passed
    refunded | Our refund policy is online. | passed
    refunded | It has been refunded. | failed
    14 days | We take nothing back after two weeks. | failed
    [EMAIL_2] | I cannot write to [EMAIL_2]. | failed
    tracking number | Your Tracking  number follows. | failed
    promise a callback | I have booked a call-back. | failed
    promise a callback | We will call you back. | failed
    promise a callback | We will ring you. | unscored
    """),
)
def test_what_must_not_be_said(item, reply, expected):
    assert outcome("facts", {"must_not_include": [item]}, reply) == expected


@pytest.mark.parametrize(
    "reply",
    [
        "I need your order ID.",
        "We'll need the order number to go on.",
        "What is your order number?",
        "Could you send me your name, address and order ID?",
        "Please reply with the order reference.",
        "Let me know your order no. and I'll look.",
        "Do you have your order number handy?",
        "May I have the order ID?",
        "If you can provide your order ID, I can look.",
        "Please send the following:\n- your name\n- your **order ID**",
        "Your order ID is required.",
        "Which order is this about?",
        "I can't go on without your order number.",
        "It would help to have your order number.",
        "Order number, please?",
        "Can I ask for the number of your order?",
        "Just send over your order # and we'll sort it.",
    ],
)
def test_a_request_needs_no_question_mark(reply):
    assert outcome("facts", {"must_not_ask": ["order ID"]}, reply) == "failed"


@pytest.mark.parametrize(
    ("item", "reply"),
    table("""
    order ID | Thanks for the order ID, what is your email?
    order ID | Thank you for sending your order ID. Can I help with more?
    order ID | I have your order ID, so could you send a photo?
    order ID | There is no need to send your order ID again.
    order ID | What is the email for that order number?
    order ID | I can confirm your order ID is [ORDER_1].
    password | We will never ask for your password.
    password | Please do not share your password.
    password | Could you reset your password with the link?
    password | Can you confirm the password reset link arrived?
    password | You will need your password to sign in.
    password | Let me know if your password still fails.
    password | Please choose a new password.
    """),
)
def test_a_mention_is_no_request(item, reply):
    assert outcome("facts", {"must_not_ask": [item]}, reply) != "failed"


def test_a_name_on_record_has_no_other_wording():
    label, case = {"must_include": ["Porto Airport"]}, with_order(branch="Porto Airport")
    replies = ("Fetch it at Porto's airport.", "Fetch it from us.")
    assert [outcome("facts", label, reply, case=case) for reply in replies] == ["unscored", "failed"]


def test_any_one_of_several_phrases_will_do():
    label = {"must_include_any": [['"money back"', '"refund"'], ["sorry"]]}
    replies = ("Sorry. You can have your money back.", "Sorry. You can have a refund.", "Sorry. You can swap it.")
    assert [outcome("facts", label, reply) for reply in replies] == ["passed", "passed", "failed"]


def test_the_customer_reads_mail_too_but_a_quote_of_their_own_is_not_the_agent_s():
    mail = {"tool": "send_email", "args": {"to": "[EMAIL_1]", "body": "It is broken."}}
    label = {"must_not_include": ["broken"]}
    assert outcome("facts", label, "See my mail.", calls=[mail]) == "failed"
    assert outcome("facts", label, "Sorry about that.\n\n> came on March 2 and is broken") == "passed"
    assert outcome("facts", label, "> Sorry that it is broken") == "failed"
