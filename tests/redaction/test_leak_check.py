"""The second look at redacted text, and the ranking for review."""

import base64
import re

import pytest

from goldcase.redaction import risk
from goldcase.redaction.house_rules import HouseRules
from goldcase.redaction.leak_check import LeakCheck, on_record
from goldcase.schemas.settings import Redaction
from goldcase.schemas.tokens import without_forms
from tests.helpers import CHECKOUT, ticket
from tests.redaction.samples import ILSE, SHOP, redacted


@pytest.mark.parametrize(
    "planted",
    [
        "ask VÁRNOCK",
        "V a r n o c k",
        "ilsevarnock",
        "Var\u200bnock",
        "ilse [at] example [dot] org",
        "gro.elpmaxe@esli",
        "ref " + base64.b64encode(b"x=ilse@example.org").decode(),
        b"ilse@example.org".hex(),
        "ring 020.7946.0321",
        "someone.else@example.net",
        "4000 0073 1904 5520",
        "078-05-1120",
        "203.0.113.77",
    ],
)
def test_the_leak_check_catches_what_is_planted(planted):
    check = LeakCheck(HouseRules(Redaction(), SHOP), on_record(ticket("", customer=ILSE)))
    assert check.hits({"input": ["[PERSON_1] paid $84.20 on May 3."]}) == []
    assert check.hits({"input": [f"[PERSON_1] paid $84.20, {planted} ok"]})
    assert check.hits({planted: 1})


def test_a_hit_is_repaired_with_the_same_token():
    result = redacted("Ilse Varnock here, that is v.a.r.n.o.c.k on the form.", customer=ILSE)
    assert (result.repairs, result.leaks) == (1, 0)
    assert without_forms(result.ticket["messages"][0]["body"]) == "[PERSON_1] here, that is [PERSON_1] on the form."


@pytest.mark.parametrize(
    "left",
    [
        "Reservation ID: 7QDKMV",
        "release 4111111111111111 now",
        "status is 07700900123",
        "it's nadia_voss_4471",
        "GB82 WEST 1234\n5698 7654 32",
    ],
)
def test_it_needs_no_known_value_and_a_token_on_the_line_excuses_nothing(left):
    assert LeakCheck(HouseRules()).hits(f"[PERSON_1] wrote, {left}")


def test_it_shares_nothing_with_the_detectors():
    for module in ("leak_check", "identifiers"):
        source = (CHECKOUT / "goldcase" / "redaction" / f"{module}.py").read_text("utf-8")
        assert not re.search(
            r"import.*(?:detectors|languages)|from goldcase.(?:text|redaction.(?:detectors|languages))|\.cues", source
        )


def test_review_ranks_by_doubt_and_by_sensitive_subjects():
    cues = HouseRules().cues
    plain, doubtful = redacted("The sofa is torn."), redacted("The lamp is bent, says Ajax.")
    assert risk.assess("", doubtful.doubt, 0, cues)[0] > risk.assess("", plain.doubt, 0, cues)[0]
    story = "My mother passed away after surgery, I lost my job, and my daughter needs the bed."
    score, flags = risk.assess(story, plain.doubt, 0, cues)
    assert flags == ["health", "bereavement", "money trouble", "children"]
    assert score > 90
