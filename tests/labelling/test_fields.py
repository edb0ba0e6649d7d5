"""What follows from the declaration of a label's fields."""

import pytest

from goldcase.labelling import cells, resolve
from goldcase.schemas.label import FIELDS, Label

EVERYTHING = {
    "case": "c",
    "escalation": "either",
    "required_actions": [
        {"tool": "refund", "args": {"why": "1..2"}, "ranges": {"amount": {"min": 10, "max": 50.5}}, "times": {"max": 2}}
    ],
    "forbidden_actions": [{"tool": "refund", "ranges": {"amount": {"min": 500}}}],
    "ordered": True,
    "must_include": ["30 days"],
    "must_not_include": ["a, b"],
    "must_not_ask": ["password"],
    "must_cite": ["returns"],
    "next_steps": ["reply", "ask"],
    "routes": ["billing"],
    "tone": ["no upsell"],
    "reply_intent": "Calm them.",
    "clauses": ["returns"],
    "optional_actions": [{"tool": "note", "args": {"text": "so;"}}],
    "alternative_actions": [[{"tool": "look", "args": {"id": "a b"}}, {"tool": "swap"}], [{"tool": "credit"}]],
    "call_order": ["look before refund"],
    "max_calls": 0,
    "must_include_any": [["money back", "a | b"], ["sorry"]],
    "max_words": 120,
    "escalation_reasons": ["legal"],
}


def test_every_field_survives_a_sheet_and_has_a_key_of_its_own():
    label = Label(**EVERYTHING)
    assert list(label.compact().items()) == list(EVERYTHING.items()) and list(EVERYTHING) == ["case", *FIELDS]
    assert Label(case="c", **cells.to_label(cells.of_label(label))) == label
    keys = [spec.key for spec in FIELDS.values()]
    assert len(set(keys)) == len(keys) and set(keys).isdisjoint("jkwxpmqehlry")


def test_labellers_differ_on_a_limit_of_none_and_not_on_the_order_of_a_set():
    one = Label(**EVERYTHING)
    other = Label(**EVERYTHING | {"max_calls": 3, "must_include_any": [["sorry"], ["a | b", "money back"]]})
    assert resolve.disagreements([one, other]) == ["max_calls"]


def refund(**ends):
    return [{"tool": "refund", "ranges": {"amount": ends}}]


@pytest.mark.parametrize(
    ("name", "strict", "loose"),
    [
        ("required_actions", refund(min=10, max=50), refund(max=50)),
        ("required_actions", [{"tool": "refund", "args": {"amount": 20}}], refund(max=50)),
        ("required_actions", [{"tool": "a", "times": {"min": 1, "max": 1}}], [{"tool": "a", "times": {"min": 1}}]),
        ("forbidden_actions", refund(min=100), refund(min=500)),
        ("optional_actions", None, refund(max=50)),
        ("optional_actions", refund(max=5), refund(max=50)),
        ("alternative_actions", [[{"tool": "a"}]], [[{"tool": "a"}], [{"tool": "b"}]]),
        ("must_include_any", [["a"]], [["a", "b"]]),
        ("call_order", ["a before b"], None),
        ("max_calls", 0, 3),
        ("max_words", 100, None),
        ("escalation_reasons", ["legal"], ["legal", "angry"]),
        ("ordered", True, None),
        ("escalation", "resolve", "either"),
    ],
)
def test_which_way_a_change_loosens(name, strict, loose):
    assert FIELDS[name].is_looser(strict, loose) and not FIELDS[name].is_looser(loose, strict)
