"""Values that have no usual label or shape, and the everyday words that resemble them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goldcase.redaction.matching import Recognizer
from tests.test_redaction import ILSE, text


def test_a_refused_match_does_not_hide_one_that_overlaps_it():
    recognizer = Recognizer("test", "ID", r"id (?P<value>\w+)", 1, check=lambda match: match["value"].isdigit())
    assert [(found.start, found.end) for found in recognizer.analyze("id id 42", [])] == [(6, 8)]


@pytest.mark.parametrize(
    ("before", "value", "after", "kind"),
    [
        ("Can't log in, username is ", "kite_flyer9", " and it fails.", "USERNAME"),
        ("I log in as ", "tq_rides", " every day.", "USERNAME"),
        ("I forgot my password, password was ", "Crumpet2018", " I think", "SECRET"),
        ("secret token: ", "aZ81kkqp", "", "SECRET"),
        ("I signed in with the password ", "Marmalade", " and it failed", "SECRET"),
        ("The password you sent me, ", "plum88tree", ", does not work.", "SECRET"),
        ("I tried ", "Autumn2024", " as my password.", "SECRET"),
        ("I typed ", "q8#Zr!v2Lp", " twice.", "SECRET"),
        ("Password (temporary): ", "w7Hq-22pL", "", "SECRET"),
        ("**Password:** `", '}x7Q"p;2Lz', "`", "SECRET"),
        ("The password is ", "/k8$wQ2z", ".", "SECRET"),
        ("<password>", "plumtree", "</password>", "SECRET"),
        ("DB_PASS=", "fjord99x", "", "SECRET"),
        ("The security code (CVV) is ", "482", ".", "SECRET"),
        ("", "771204", " is my PIN.", "SECRET"),
        ("The reset code was ", "K7P2QX", ".", "SECRET"),
        ("The lock combination is ", "3-14-22", " for the shed.", "SECRET"),
        ("the door code is ", "12-04-26", "", "SECRET"),
        ("padlock code ", "4821", "", "SECRET"),
        ("On 12/04/2026 ", "07700 900123", " rang me.", "PHONE"),
        ("A van, reg ", "LT19 XRB", ", clipped the bike.", "DEVICE"),
        ("my reg is ", "lt19 xrb", "", "DEVICE"),
        ("The car (", "LB07 SEO", ") was parked there.", "DEVICE"),
        ("Ma voiture ", "AB-123-CD", " est en panne et je ne peux pas venir.", "DEVICE"),
        ("I left it outside my flat, ", "86 Tarnside Gill, Leeds", ".", "ADDRESS"),
        ("i left it outside my house, ", "86 tarnside gill, leeds", "", "ADDRESS"),
        ("The driver went to ", "7 The Maltings, Ely", " instead.", "ADDRESS"),
        ("It went to ", "14 Church Side, Reading", " and not to me.", "ADDRESS"),
        ("It is outside ", "The Old Smithy, Little Haddon, NN6 8AS", ".", "ADDRESS"),
        ("Deliver to ", "Honeysuckle Cottage, Church Lane, Wedmore", " please.", "ADDRESS"),
        ("Collect from ", "Flat 2, Harbour House, 18 Fore Hamlet, Ipswich", ".", "ADDRESS"),
        ("Please send it to ", "Hafod Wen, Heol Las, Cardiff CF14 1AB", ".", "ADDRESS"),
        ("Ich wohne ", "Am Hang 4, Freiburg", ". Bitte liefern Sie dorthin und nicht ins Büro.", "ADDRESS"),
        ("Ring ", "Ilse", " after six.", "PERSON"),
        ("Patient Name: ", "Zorvane", "\nDate: 3 May", "PERSON"),
        ("my account is locked since 2025\n", "jim brown", " is the owner", "PERSON"),
    ],
)
def test_the_value_goes_and_its_neighbours_stay(before, value, after, kind):
    assert text(before + value + after) == f"{before}[{kind}_1]{after}"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Call 020 7946 0321 020 7946 0322 please", "Call [PHONE_1] [PHONE_2] please"),
        ("It is order 55319, I repeat\n55319 and no other", "It is order [ORDER_1], I repeat\n[ORDER_1] and no other"),
        ("Thanks\nPia Lund\n86 Tarnside Gill, Leeds\n07700 900123", "Thanks\n[PERSON_1]\n[ADDRESS_1]\n[PHONE_1]"),
        ("Thanks\nPia Lund\nRose Cottage\nMill Lane\nLittle Haddon\nNN6 8AS", "Thanks\n[PERSON_1]\n[ADDRESS_1]"),
        ("Thanks\nAnn Hall\n14 Alder Road\nLeeds", "Thanks\n[PERSON_1]\n[ADDRESS_1]"),
        ("It went to 7 The Maltings, Ely instead of 9 The Maltings.", "It went to [ADDRESS_1] instead of [ADDRESS_1]."),
        ("The password broke after order FH-526179 for $45.", "The password broke after order [ORDER_1] for $45."),
        ("Amber says the light is red.", "[PERSON_1] says the light is red."),
        ("Hallo Herr Kunde,\n\ndas Geld ist noch nicht da.", "Hallo Herr [PERSON_1],\n\ndas Geld ist noch nicht da."),
    ],
)
def test_values_side_by_side(body, expected):
    assert text(body) == expected


@pytest.mark.parametrize("name", ["Will Ashdown", "William Ashdown"])
@pytest.mark.parametrize("ending", ["\n\n{} x\n\nSent from my iPhone", " {} xx", "\n{} :)"])
def test_a_sign_off_with_a_kiss(name, ending):
    body = "The Volt is stuck and I will wait." + ending
    assert text(body.format("will"), customer={"name": name}) == body.format("[PERSON_1]")


@pytest.mark.parametrize(
    "body",
    [
        "Sehr geehrte Damen und Herren,\n\nich habe das Rad abgestellt, trotzdem wurde Geld abgebucht.",
        "Sehr geehrter Kunde,\n\nwir haben das Geld heute auf Ihr Konto gebucht.",
        "Mesdames, Messieurs,\n\nje vous écris parce que mon colis est en retard.",
        "Muy señores míos:\n\nles escribo porque mi paquete no ha llegado.",
        "Dear Sirs,\n\nIt broke.",
        "Hi,\n\nSmart Lock stuck since noon. The dock light was flashing amber.",
        "the light is solid amber and then it goes ruby red",
        "I ordered 2 Oak Trays, Large, and 3 Blue Mugs, London edition.",
        "Thanks for 5 Great Years, London team!",
        "We met at Town Hall, Tuesday.",
        "Then I rang Zorvane Cycles about it.",
        "I called Barclays Bank twice.",
        "The password must be 8-12 characters, and the password page returns HTTP500 on Win11.",
        "My PIN was changed on 3-14-22.",
        "The day pass is £12.50. The pin is 25mm long.",
        "Registration closes in 2026 and the plate is 28CM wide.",
        "I use AT&T 5G, Q&A#3 and C++11.",
    ],
)
def test_everyday_words_stay(body):
    assert text(body) == body


@pytest.mark.parametrize("name", ["Oyelaran Hall", "Tendai Smith", "Xiadani Park", "Folasade West", "Priya Church"])
@pytest.mark.parametrize(
    "sentence", ["Ask {}.", "{} promised a refund.", "It was ordered for {} last week.", "My neighbour {} signed."]
)
def test_a_full_name_that_sounds_like_a_place_goes(sentence, name):
    assert text(sentence.format(name)) == sentence.format("[PERSON_1]")


@pytest.mark.parametrize("relation", ["neighbour", "cousin", "flatmate", "granddaughter"])
def test_a_rare_name_after_a_relation_goes(relation):
    assert text(f"It went to my {relation} Nkemelu instead.") == f"It went to my {relation} [PERSON_1] instead."


WORDS = "12|7a|X'|O'|The|Old|House|Am|Lane|Leeds|LS1 4AB|to|at|password|pin|reg|x|Ring|Ilse|a1!Bc#2d|is|,|\n|:|-"


@given(st.lists(st.tuples(st.sampled_from(WORDS.split("|")), st.sampled_from([" ", " ", ", ", "\n", ""])), max_size=12))
def test_any_order_of_address_and_label_words_can_be_read(pieces):
    text("".join(word + gap for word, gap in pieces), customer=ILSE)
