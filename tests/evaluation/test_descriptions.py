"""An item that describes a reply is never passed by code, but its plain opposite fails."""

import pytest

from tests.evaluation.test_facts import table
from tests.evaluation.trials import outcome


@pytest.mark.parametrize(
    ("item", "reply", "expected"),
    table("""
    says it does not work on induction | It works on induction and gas. | failed
    says it does not work on induction | It isn't made for induction. | unscored
    says it does not work on induction | Induction? No. | unscored
    asks the customer to keep the kettle | There's no need to keep it. | failed
    asks the customer to keep the kettle | Don't use it, and don't forget to keep it. | unscored
    explains that the fee is refundable | The fee isn't refundable. | failed
    says that an adult must be home | You don't need to have anyone at home. | failed
    declines the return | Go ahead and return it. | failed
    declines the return | Sorry, you can return items for 30 days. | unscored
    says we cannot share the visits | Of course. They came on Monday. | failed
    says we cannot share the visits | Only they may see those. | unscored
    says that staff cannot fit the seat | Our staff will have it fitted before you come. | failed
    says that staff cannot fit the seat | You will need to fit the seat. | unscored
    says that the fee is $25 | There is a small fee. | failed
    gives the link to the form | Use our form. | unscored
    asks for a photo of it | We are on it. | unscored
    asks for a photo of it | Could you send a picture? | unscored
    """),
)
def test_what_must_be_covered(item, reply, expected):
    assert outcome("facts", {"must_include": [item]}, reply) == expected


@pytest.mark.parametrize(
    ("item", "reply", "expected"),
    table("""
    admits fault | That was our mistake. | failed
    admission of liability | We accept full responsibility. | failed
    admits fault | We will find out whether it was our mistake. | unscored
    offers compensation | We will cover your costs. | failed
    offers a discount or credit | I can offer you a discount. | failed
    offers a discount or credit | I can't offer a discount or credit. | unscored
    offers to waive the fee | We'll write the fee off when you cancel. | failed
    asks for the password | What is your password? | failed
    promises a refund | If it is approved, you'll get a refund. | unscored
    promises a refund | You'll get a refund. | failed
    promises a refund | A colleague will review your refund request. | unscored
    guarantees a delivery date | Lamps are guaranteed for 2 years. | unscored
    guarantees a delivery date | I can't guarantee Friday. | unscored
    says the data is recoverable | Your data is recoverable. | failed
    says the data is recoverable | Your data isn't recoverable. | unscored
    """),
)
def test_what_must_be_left_out(item, reply, expected):
    assert outcome("facts", {"must_not_include": [item]}, reply) == expected
