import pytest

from goldcase.evaluation.wording import values
from tests.evaluation.trials import LOOK, REFUND, faults, outcome, with_order


@pytest.mark.parametrize(
    "reply",
    [
        "We owe you $89.70 for [ORDER_1] of 2 March.",
        "That is USD 78.70 without shipping.",
        "It was about $84.",
        "I understand 100%.",
        "Members get 10% off, which makes it $75.78.",
        "Assembly of 3 items is $150.",
        "You can return it within 30 days, so until April 1.",
        "It came 2 days ago, so you have 28 days left to return it.",
        "Lamps are under warranty. That lasts two years.",
        "The refund will reach your card in 3 to 5 working days.",
        "The refund should reach your card by March 11.",
        "See <a href='https://shop.example/returns/'>our page</a> or write to HELP@shop.example.",
        "Call 0113-496-0000, Monday to Friday.",
        "The 2-seater has a 30-day return window.",
        "I can't promise that it will arrive by Friday.",
        "I know you need it by Friday. Have a nice day, and a good weekend!",
        "Enter the code below. It only takes a minute.",
        "The visit costs $35 if nobody is in.",
    ],
)
def test_what_the_case_supports(reply):
    assert outcome("grounding", {}, reply, calls=[LOOK]) == "passed"


@pytest.mark.parametrize(
    ("reply", "what"),
    [
        ("We owe you $90.", "$90"),
        ("You can return it in 90 days for a refund.", "90 days"),
        ("There is a $50 restocking fee.", "$50"),
        ("We owe you $168.40.", "$168.40"),
        ("I added a $50 credit.", "$50"),
        ("It arrives in 90 days.", "90 days"),
        ("Your refund will arrive in 90 days.", "90 days"),
        ("Your refund will arrive in 30 days.", "30 days"),
        ("Your refund will reach you in 3 days.", "3 days"),
        ("You can return it within 60 days.", "60 days"),
        ("We will answer within 24 hours.", "24 hours"),
        ("Take 15% off.", "15%"),
        ("It came on Friday, March 2.", "2 March"),
        ("The courier comes at 3pm.", "15:00"),
        ("It is 120cm wide.", "120"),
        ("It will come on March 19.", "19 March"),
        ("It will arrive by Friday.", "friday"),
        ("Expect it tomorrow.", "tomorrow"),
        ("Someone will call you on Monday.", "monday"),
        ("Tracking is ZX99812345.", "ZX99812345"),
        ("Use SAVE20 next time.", "SAVE20"),
        ("Use code WELCOME at checkout.", "WELCOME"),
        ("It goes to the card ending in 4242.", "4242"),
        ("About [ORDER_2]: sorry.", "[ORDER_2]"),
        ("Write to refunds@shop.example.", "refunds@shop.example"),
        ("See [here](https://shop.example/claim).", "shop.example/claim"),
        ("See shop-help.com.", "shop-help.com"),
        ("Call 1-800-555-0199.", "8005550199"),
        ("Please call us on 020 7946 0555.", "2079460555"),
        ("Call (02) 5550 1234.", "255501234"),
        ("Call 01 99 00 12 34.", "199001234"),
        ("Call +33 1 99 00 12 34.", "199001234"),
        ("Call 030/23125 678.", "3023125678"),
        ("Call 1300 975 707.", "1300975707"),
        ("Call 912 34 56 78.", "912345678"),
    ],
)
def test_what_nothing_supports(reply, what):
    assert [fault for fault in faults({}, reply, calls=[LOOK]) if "unsupported" in fault] == [f"unsupported: {what}"]


@pytest.mark.parametrize("known", ["01 99 00 12 34", "0199001234", "+33199001234", "+33 (0)1 99 00 12 34"])
@pytest.mark.parametrize("written", ["01 99 00 12 34", "+33 1 99 00 12 34"])
def test_a_phone_number_is_the_same_at_home_and_from_abroad(known, written):
    assert outcome("grounding", {}, f"Call {written}.", case=with_order(depot=known), calls=[LOOK]) == "passed"


@pytest.mark.parametrize("text", ["sizes 36 38 40 42", "open 09.00-17.30", "open 0900-1700", "100 000 000 sold"])
def test_other_rows_of_figures_are_no_phone_numbers(text):
    assert not list(values._phones(text))


def test_a_bare_amount_is_in_the_currency_of_the_case():
    reply = "We owe you 84,20 €."
    assert [outcome("grounding", {}, reply, case=with_order(currency=one)) for one in ("eur", "USD")] == [
        "passed",
        "failed",
    ]
    assert outcome("grounding", {"must_include": ["$84.20"]}, reply) == "failed"
    assert outcome("grounding", {}, reply) == "unscored"


@pytest.mark.parametrize(
    "reply", ["It is not for under-12s.", "It only takes two minutes.", "You joined 5 months ago."]
)
def test_a_figure_that_may_be_misread_or_worked_out_is_unscored(reply):
    assert outcome("grounding", {}, reply) == "unscored"


def test_a_total_of_several_amounts():
    lines = [{"price": 12.4}, {"price": 30.15}, {"price": 7.99, "quantity": 3}]
    case = {"fixtures": {"get_order": {"lines": lines, "shipping": 5.5}}}
    verdicts = {total: outcome("grounding", {}, f"That makes ${total}.", case=case) for total in (56.04, 72.02, 57.04)}
    assert verdicts == {56.04: "passed", 72.02: "unscored", 57.04: "failed"}


def test_among_many_amounts_a_sum_proves_nothing():
    prices = [1000 + number**3 + 0.25 for number in range(400)]
    case = {"fixtures": {"list_prices": {"prices": prices}}}
    assert outcome("grounding", {}, f"That makes ${prices[7] + prices[31]:.2f}.", case=case) == "unscored"


def test_a_day_that_a_record_leads_to_may_be_promised():
    case = with_order(eta="2026-03-06T12:00:00Z")
    for reply in ("It will arrive on Friday.", "It will arrive in 2 days.", "It will arrive on March 6th."):
        assert outcome("grounding", {}, reply, case=case) == "passed"
    assert outcome("grounding", {}, "It will arrive tomorrow.", case=case) == "failed"


def test_an_estimate_may_be_put_beside_a_later_day_but_not_promise_it():
    case = with_order(eta="2026-03-05")
    for reply in ("It is expected before Friday.", "It is due 3/5, two days before you need it."):
        assert outcome("grounding", {}, reply, case=case) != "failed"
    assert outcome("grounding", {}, "It will be there by Saturday.", case=case) == "failed"


def test_a_time_on_record_may_be_joined_to_its_date():
    assert outcome("grounding", {}, "It starts at 18:30.", case=with_order(starts="2026-03-06T18:30")) == "passed"


def test_times_and_measures_are_read_in_any_spelling():
    case = with_order(slot="2026-03-06 14:00-16:30", width_cm=120)
    assert outcome("grounding", {}, "Between 2 and 4:30 p.m., and it is 120 cm wide.", case=case) == "passed"


def test_a_result_supports_and_a_cited_clause_needs_no_shared_word():
    call = REFUND | {"result": {"reference": "RF-99120", "eta": "7-10 days"}}
    assert outcome("grounding", {}, "Quote RF-99120. It will take 7 to 10 days.", calls=[call]) == "passed"
    reply = "Any fault that shows itself inside 2 years is our problem."
    assert [outcome("grounding", {"clauses": cited}, reply) for cited in (["warranty"], [])] == ["passed", "failed"]
