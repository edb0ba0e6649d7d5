"""Markup, case, spacing and the spelling of a number never change a verdict."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.evaluation.trials import LOOK, REFUND, findings

LABEL = {
    "optional_actions": [REFUND],
    "must_include": ["30 days", "refundable", "$84.20"],
    "must_not_include": ['"full refund"', "refunded"],
    "must_not_ask": ["order ID"],
}
SENTENCES = [
    "You can return it within {30} days.",
    "There is no limit of {30} days.",
    "It is non-refundable.",
    "It is refundable.",
    "I have issued a full refund of {84.20}.",
    "Nothing has been refunded yet.",
    "I need your order ID.",
    "Thanks for the order ID, what is your email?",
    "I added a {50} credit.",
    "It arrives in {90} days.",
    "A refund reaches the card in {3-5} business days.",
    "It will arrive by Friday.",
    "Use code SAVE20 for [ORDER_1], or write to help@shop.example today.",
    "Your membership hasn't been cancelled.",
    "It came on March {2nd}, and I understand 100%.",
]
SPELLINGS = {
    "30": ["30", "thirty", "thirty (30)"],
    "90": ["90", "ninety"],
    "84.20": ["$84.20", "$84.2", "USD 84.20", "84.20 USD", "84,20 $", "eighty-four dollars and twenty cents"],
    "50": ["$50", "$50.00", "50 dollars", "fifty dollars", "US$50"],
    "3-5": ["3-5", "3–5", "3 to 5", "three to five", "3 - 5", "three-to-five"],
    "2nd": ["2", "2nd", "second"],
}
MARKUP = ["{}", "{}", "**{}**", "*{}*", "_{}_", "__{}__", "`{}`", "<b>{}</b>", '<span class="x">{}</span>']
GAPS = [" ", " ", "  ", "\t", "\u00a0", "&nbsp;", "\n", "\r\n", " \u200b", "\u202f"]
CASES = [str, str.upper, str.lower, str.title]


def verdict(reply, calls):
    return {(one.dimension, one.outcome, one.what) for one in findings(LABEL, reply, calls=calls)}


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=4, unique=True),
    st.sampled_from([[LOOK], [LOOK, REFUND]]),
    st.randoms(use_true_random=True),
)
def test_the_verdict_is_that_of_the_plain_reply(sentences, calls, random):
    template = " ".join(sentences)
    plain = re.sub(r"\{(.*?)\}", lambda match: SPELLINGS[match[1]][0], template)
    words = re.sub(r"\{(.*?)\}", lambda match: random.choice(SPELLINGS[match[1]]), template).split()
    # A line that starts with a dash is an item of a list, which is meant to read differently.
    gaps = [" " if word == "-" else random.choice(GAPS) for word in words]
    dressed = "".join(
        gap + random.choice(MARKUP).format(random.choice(CASES)(word)) for gap, word in zip(gaps, words, strict=True)
    )
    assert verdict(dressed, calls) == verdict(plain, calls)


PIECES = [
    *" ".join(SENTENCES).replace("{", "").replace("}", "").split(),
    *"$ € % 0 00 99/99 2/30 31/12 9999-12-31 0001-01-01 25:61 3pm 1e9 999999999999999 years minutes ago".split(),
    *"# < > & \\ [ ] ( )".split(),
    *"a new on its way back not no code ending in free <b> <p> </p> ** - , . ? : for each and or to".split(),
    *"been will ½ ٣ İ".split(),
    "\n\n",
    "\0",
]
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(PIECES),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["", "amount", "days", "status", "to", "id"]), inner)
    ),
    max_leaves=6,
)


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=25), st.lists(st.sampled_from(PIECES), max_size=5), JSON, JSON)
def test_any_reply_label_and_call_get_a_verdict(reply, item, argument, result):
    phrase = [" ".join(item)]
    label = {"must_include": phrase, "must_not_include": phrase, "must_not_ask": phrase, "required_actions": [REFUND]}
    calls = [
        {"tool": tool, "args": {"amount": argument, "to": argument}, "result": result}
        for tool in ("refund", "get_order", "send_email", "")
    ]
    assert {one.dimension for one in findings(label, " ".join(reply), calls=calls)} >= {"answered", "forbidden"}
