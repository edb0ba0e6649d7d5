"""Each row is a baseline's reply, a candidate's, and whether the candidate says something else."""

import pytest

from goldcase.evaluation.checks import shifts
from tests.evaluation.test_facts import table
from tests.evaluation.trials import trial

LABEL = {
    "must_include": ["photo ID"],
    "must_not_ask": ["card details"],
    "clauses": ["returns"],
}


@pytest.mark.parametrize(
    ("baseline", "candidate", "expected"),
    table("""
    The label is valid for 14 days. | It is valid for 30 days. | gives 30 days
    The label is valid for 14 days. | It is valid for two weeks. Returns close after 30 days. |
    We need 30 days' notice. Post it in 21 days. | We need 21 days' notice. Then you have 30 days. | gives 21 days
    I refunded $60, which is $68 less $8. | I refunded $68 less $8, so $60. |
    It is a $5 fuel charge and a $2 service fee. | Fuel ... $5 Service fee ... $2 Total ... $7 |
    One leaves at 9am. One leaves at 1pm. | One leaves at 4pm. |
    It costs $76. | It costs $38 a day. |
    It is on its way. | It is on its way. Please send me the long number on your card. | asks
    It is on its way. | It is on its way. If it is late, send me a note. |
    It is on its way. | It is on its way. Please give us a shout with questions. |
    It is here. Bring photo ID. | It is here. | drops
    It comes in May. | Su pedido llegará durante mayo, según indica nuestro almacén central. Muchas gracias. | language
    It is here. Bring photo ID. | It is here. Bring a passport. |
    """),
)
def test_what_the_baseline_is_a_witness_to(baseline, candidate, expected):
    found = shifts.between(trial(LABEL, baseline), trial(LABEL, candidate))
    assert [expected in str(one) for one in found] == ([True] if expected else [])
