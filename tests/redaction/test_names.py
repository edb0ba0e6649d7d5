"""People: finding them, and telling which mentions are one."""

import re
import unicodedata

import pytest

from tests.redaction.samples import ILSE, text


def test_part_numbers_are_not_people():
    assert "PERSON" not in text("Parts needed:\n7741902\n7741955")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("SHIP TO: ILSE VARNOCK\nthanks, ilse", "SHIP TO: [PERSON_1]\nthanks, [PERSON_1]"),
        (
            "Cancel it.\n\nFrom: Shop\nTo: Varnock, Ilse\nSubject: Refund",
            "Cancel it.\n\nFrom: Shop\nTo: [PERSON_1]\nSubject: Refund",
        ),
        (
            "> We have written to Ilse\n> Varnock about it.\n\nIV",
            "> We have written to [PERSON_1]\n> [PERSON_1] about it.\n\n[PERSON_1]",
        ),
        ("Dear Ms Varnock, your login ivarnock works.", "Dear Ms [PERSON_1], your login [USERNAME_1] works."),
    ],
)
def test_every_form_of_a_known_name_goes(body, expected):
    assert text(body, customer=ILSE) == expected


def test_a_name_that_is_also_a_word():
    body = "Will you refund it by May 3? I will wait, as it may come.\n\nThanks,\nWill\n(and my wife May agrees)"
    assert text(body, customer={"name": "Will Ashdown"}, to=["May Ashdown <m@example.org>"]) == (
        "Will you refund it by May 3? I will wait, as it may come.\n\nThanks,\n[PERSON_2]\n(and my wife "
        "[PERSON_1] agrees)"
    )


@pytest.mark.parametrize(
    "quoted",
    [
        "On Tue, 3 Mar 2026 at 09:15, Zorvan Quillith <z@example.org> wrote:\n> It broke.",
        "Am 03.03.2026 um 09:15 schrieb Zorvan Quillith:\n> Es ist kaputt.",
        "Le mar. 3 mars 2026 à 09:15, Zorvan Quillith <z@example.org> a écrit :\n> Il est cassé.",
        "El mar, 3 mar 2026 a las 9:15, Zorvan Quillith (<z@example.org>) escribió:\n> Se rompió.",
        "Dnia 3 marca 2026 09:15 Zorvan Quillith <z@example.org> napisał(a):\n> ok",
        "Lähettäjä: Zorvan Quillith <z@example.org>\nAihe: Lamp",
        "Van: Quillith, Zorvan\nVerzonden: dinsdag 3 maart 2026 09:15\nAan: Fernhollow",
        "From: Support <s@example.org> On Behalf Of Zorvan Quillith\nSent: Tuesday\n\nOn second thoughts, no.",
    ],
)
def test_quoted_headers_lose_the_name_alone(quoted):
    expected = re.sub(r"Zorvan Quillith|Quillith, Zorvan", "[PERSON_1]", re.sub(r"\w@example.org", "[EMAIL_1]", quoted))
    assert text(f"Please see below.\n\n{quoted}") == f"Please see below.\n\n{expected}"


@pytest.mark.parametrize("name", ["Will Ashdown", "William Ashdown"])
@pytest.mark.parametrize("ending", ["\n\n{} x\n\nSent from my iPhone", " {} xx", "\n{} :)"])
def test_a_sign_off_with_a_kiss(name, ending):
    body = "The Volt is stuck and I will wait." + ending
    assert text(body.format("will"), customer={"name": name}) == body.format("[PERSON_1]")


@pytest.mark.parametrize("name", ["Oyelaran Hall", "Tendai Smith", "Xiadani Park", "Folasade West", "Priya Church"])
@pytest.mark.parametrize(
    "sentence", ["Ask {}.", "{} promised a refund.", "It was ordered for {} last week.", "My neighbour {} signed."]
)
def test_a_full_name_that_sounds_like_a_place_goes(sentence, name):
    assert text(sentence.format(name)) == sentence.format("[PERSON_1]")


@pytest.mark.parametrize("relation", ["neighbour", "cousin", "flatmate", "granddaughter"])
def test_a_rare_name_after_a_relation_goes(relation):
    assert text(f"It went to my {relation} Nkemelu instead.") == f"It went to my {relation} [PERSON_1] instead."


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Could you refund Daniel Adeyemi shoes order?", "Could you refund [PERSON_1] shoes order?"),
        (
            "It should go to Kim Min-jun, and the gift to Trần Văn Thu Minh.",
            "It should go to [PERSON_1], and the gift to [PERSON_2].",
        ),
        ("To: Quill, Tomas E; Quill, Tomas A\nSubject: Lamp", "To: [PERSON_1]; [PERSON_2]\nSubject: Lamp"),
        ("To: Petra, Tomas, Odile\nSubject: It broke", "To: [PERSON_1], [PERSON_2], [PERSON_3]\nSubject: It broke"),
    ],
)
def test_each_person_is_one_whole_token(body, expected):
    assert text(body) == expected


def test_a_name_with_its_accents_as_separate_marks():
    assert text(unicodedata.normalize("NFD", "It was Gaë Gôrü who rang.")) == "It was [PERSON_1] who rang."
