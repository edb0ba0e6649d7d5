import re
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goldcase.erasure import comparing, fixes, records
from goldcase.erasure.fixes import Documents
from goldcase.schemas.record import Record


def documents(body):
    thread = {"subject": "", "messages": [{"role": "customer", "body": body}]}
    return Documents({"id": "c", "input": thread, "state": {}, "fixtures": {}}, {"messages": [], "tags": []})


def text_of(case):
    return case.case["input"]["messages"][0]["body"]


def fix_of(value, case, entity="", applied=()):
    return Record(type="fix", case="c", by="ana", details=fixes.locate(value, entity, case, applied))


@pytest.mark.parametrize(
    ("value", "entity", "marked"),
    [
        ("Will", "PERSON", "Hi <Will>, I will pay. Will you call? <Will>'s order is late.\n<will>"),
        ("will", "PERSON", "hi this is <will>, it will do. <will> said so. i spoke to <will>. hi, will you help"),
        ("Will", "", "I gave <Will> the box, and he will sign. I WILL SUE. Thanks, <WILL>"),
        ("Will Li", "", "<will li> here. Ask <LI> or <li>; <Will> is away and will reply. <will>.<li>@x"),
        ("Bill Rose", "PERSON", "<Bill Rose> wants a rose. My bill is wrong, says Mr <Rose>."),
        ("Jo Ng", "PERSON", "<Jo Ng>, or <jo>, or <NG>, is joking."),
        ("Ana de Vries", "PERSON", "<Ana de\n> Vries> pide de nuevo. <vries>"),
        ("the zqboloco room", "", "In <The Zqboloco room>, the other room. <zqboloco>!"),
        ("12 Mill Lane", "ADDRESS", "At <12 mill lane>, by the mill, 12 days ago."),
        ("Tomas Quill", "PERSON", "See ?for%20<Tomas%20Quill>&by=<quill>, <Tomas+Quill>."),
        ("Gaë Gôrü", "PERSON", "<Gae\u0308 Go\u0302ru\u0308> or <GAË>."),
        ("202-555-0188", "PHONE", "<202-555-0188>, <2025550188> or <202.555 0188>, not 202."),
        ("body", "", "The <body> of it."),
    ],
)
def test_which_places_a_value_has(value, entity, marked):
    case = documents(re.sub(r"<(.*?)>(?! Vries)", r"\1", marked, flags=re.DOTALL))
    fixed = fixes.placed(fix_of(value, case, entity), case, [])
    assert text_of(fixed) == re.sub(r"<.*?>(?! Vries)", f"[{entity or 'REMOVED'}_1]", marked, flags=re.DOTALL)


WORDS = st.sampled_from("lamp stool umbrella wardrobe pot".split())


@given(st.lists(WORDS, min_size=3, max_size=12), st.data())
def test_fixes_apply_in_any_order_wherever_each_was_made(words, data):
    first, made = documents(" ".join(words)), []
    for _ in range(3):
        case, seen = first, [fix for fix in made if data.draw(st.booleans())]
        for number, fix in enumerate(seen):
            case = fixes.placed(fix, case, seen[:number])
        if runs := re.findall(r"[a-z]+(?: [a-z]+)?", text_of(case)):
            made.append(fix_of(data.draw(st.sampled_from(runs)), case, "ID", seen))
    gone = {index for fix in made for _, _, start, end in fix.details["places"] for index in range(start, end)}
    kept = "".join(letter for index, letter in enumerate(text_of(first)) if index not in gone).split()
    for order in permutations(made):
        case = first
        for number, fix in enumerate(order):
            case = fixes.placed(fix, case, order[:number])
        assert re.findall("[a-z]+", text_of(case)) == kept


def test_two_copies_show_what_each_took_out():
    ours, theirs = documents("Ask [ID_1] Quill at home."), documents("Ask Tomas [PERSON_2] at home.")
    assert [(one.value.text, one.token) for one in comparing.differences(ours, theirs)] == [("Quill", "[PERSON_2]")]


def test_a_merge_conflict_in_the_records_means_both_sides():
    conflicted = b'{"cases": [\n<<<<<<< HEAD\n"a"\n||||||| base\n=======\n"b"\n>>>>>>> theirs\n]}'
    assert records.parse(conflicted).cases == {"a", "b"}
