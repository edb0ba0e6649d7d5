"""What holds for any text."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goldcase.redaction import vocabulary
from goldcase.redaction.house_rules import HouseRules
from goldcase.redaction.pipeline import redact
from goldcase.schemas.settings import Redaction
from goldcase.schemas.tokens import TOKEN
from tests.helpers import ticket
from tests.redaction.samples import ILSE, redacted, text

PIECES = [
    "Ilse",
    " ",
    "\r\n",
    "> ",
    "&amp;",
    "%40",
    "a@b.org",
    "=20\n",
    "é",
    "田中",
    "From: ",
    "Dr. ",
    "12 ",
    "Road",
    ".",
    "\u200b",
    "+1 202 555 0147",
    "Thanks,\n",
    "http://",
    "'",
    "_",
    "İ",
]


@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=4).filter(lambda text: "[" not in text), max_size=25).map(
        "".join
    )
)
def test_all_other_text_stays_byte_for_byte(body):
    result = redacted(body, customer=ILSE).ticket["messages"][0]["body"]
    kept = TOKEN.sub("\U0010ffff", result).split("\U0010ffff")
    assert re.fullmatch(".*".join(map(re.escape, kept)), body, re.DOTALL)


WORDS = "12|7a|X'|O'|The|Old|House|Am|Lane|Leeds|LS1 4AB|to|at|password|pin|reg|x|Ring|Ilse|a1!Bc#2d|is|,|\n|:|-"


@given(st.lists(st.tuples(st.sampled_from(WORDS.split("|")), st.sampled_from([" ", " ", ", ", "\n", ""])), max_size=12))
def test_any_order_of_address_and_label_words_can_be_read(pieces):
    text("".join(word + gap for word, gap in pieces), customer=ILSE)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ann.lee@example.org", "annlee@example.org"),
        ("Flat 2, 10 High Street, Leeds LS1 4AB", "Flat 2, 99 Mill Lane, York YO1 7HH"),
        ("14 Alder Road, Leeds LS1 4AB", "14 Alder Road, York YO1 7HH"),
        ("202-555-0147", "302-555-0147"),
        ("81.2.11.169", "81.21.1.169"),
    ],
)
def test_values_that_look_alike_get_different_tokens(one, other):
    first, second = TOKEN.finditer(text(f"Use {one} instead of {other}."))
    assert first[0] != second[0]


DIGITS = st.text("0123456789", min_size=7, max_size=7)
VALUES = st.one_of(
    st.from_regex(r"[ab][ab.]{0,3}[ab]@example\.(org|net)", fullmatch=True),
    DIGITS.map("+44 20 7{}".format),
    DIGITS.map("order K-{}".format),
    st.from_regex(r"password: [aA][bB]x9![qQ]z7", fullmatch=True),
    st.from_regex(r"[1-9][0-9] (Alder|Birch) Road, Leeds LS[1-3] 4AB", fullmatch=True),
)


@given(st.lists(VALUES, min_size=2, max_size=6))
def test_two_values_share_a_token_only_if_they_are_equal(values):
    messages = [{"role": "customer", "body": f"Please use {value} for it"} for value in values]
    done = redact([ticket("") | {"messages": messages}], HouseRules(invented=True))[0].ticket["messages"]
    tokens = [TOKEN.search(message["body"])[0] for message in done]
    assert len(set(tokens)) == len(set(values)) == len(set(zip(tokens, values, strict=True)))


def _card(digits):
    total = sum(sum(divmod(int(digit) * (2 - place % 2), 10)) for place, digit in enumerate(reversed("4" + digits)))
    return f"4{digits}{-total % 10}"


def _iban(digits):
    return f"DE{98 - int(digits + '131400') % 97:02}{digits}"


NUMBERS = st.text("0123456789", min_size=14, max_size=14).map(_card) | st.text(
    "0123456789", min_size=18, max_size=18
).map(_iban)
BEFORE = [
    "",
    "release ",
    "error code ",
    "version ",
    "SKU: ",
    "$",
    "2026-03-04 ",
    "x",
    "id=",
    "the ",
    "https://example.org/a/",
    "12 ",
]
AFTER = ["", " days", " EUR", "kg", ".", " 12/28", " 737", "_a", "%"]


@given(
    NUMBERS,
    st.sampled_from(BEFORE),
    st.sampled_from(AFTER),
    st.sampled_from(["", " ", "-", "\u00a0"]),
    st.sampled_from(["", "\n", " \n> "]),
    st.integers(1, 3),
)
def test_a_valid_card_or_iban_goes_whatever_surrounds_or_wraps_it(number, before, after, mark, wrap, line):
    groups = re.findall("..?.?.?", number)
    written = mark.join(groups[:line]) + (wrap or mark) + mark.join(groups[line:])
    rules = HouseRules(Redaction(keep=[written, before]), invented=True)
    done = redact([ticket(before + written + after)], rules)[0]
    left = TOKEN.sub("", done.ticket["messages"][0]["body"])
    assert len(re.findall(r"\d", left)) <= len(re.findall(r"\d", before + after))
    assert not done.leaks


@given(
    st.lists(
        st.text(max_size=12) | st.sampled_from([*PIECES, *WORDS.split("|"), "\0", "²", "٣٤٥٦٧", "[ID_1]"]), max_size=12
    ).map("".join)
)
def test_no_text_raises_in_any_part_of_a_ticket(value):
    parts = {"subject": value, "tags": [value], "state": {value: value}, "customer": {"name": value}, "from": value}
    rules = HouseRules(invented=True)
    rules.vocabulary = vocabulary.from_tickets([ticket(value, str(number), **parts) for number in range(6)], rules.cues)
    assert len(redact([ticket(value, **parts)], rules)[0].ticket["messages"]) == 1


@pytest.mark.parametrize("sign", list('>=("A'))
def test_a_very_long_run_of_one_sign_is_got_through(sign):
    assert text(f"{sign * 200_000}\n\nWrite to odile@example.org.").endswith("Write to [EMAIL_1].")
