"""Values with a shape, a label or a question before them, and the facts beside them."""

import re

import pytest

from goldcase.redaction.house_rules import HouseRules
from goldcase.redaction.pipeline import redact
from goldcase.schemas.settings import Redaction
from goldcase.schemas.tokens import TOKEN
from tests.helpers import ticket
from tests.redaction.samples import SHOP, chat, redacted, text


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "Ilse Varnock ordered it for Tomas Quill. Refund Ilse, please.",
            "[PERSON_1] ordered it for [PERSON_2]. Refund [PERSON_1], please.",
        ),
        ("Dana Whitfield (020 7946 0555) confirmed it.", "[PERSON_1] ([PHONE_1]) confirmed it."),
        ("Ring me ((202) 555-0147) or ring (202) 555-0148.", "Ring me ([PHONE_1]) or ring [PHONE_2]."),
        ("Odile Brandt - odile.b@example.org", "[PERSON_1] - [EMAIL_1]"),
        ("Charge my card 4000 0073 1904 5520 instead.", "Charge my card [CARD_1] instead."),
        ("Ring 2025550147 after six.", "Ring [PHONE_1] after six."),
        (
            "Please send these:\n\nBlue mug\n\nPine tray\n\nThanks\nPia",
            "Please send these:\n\nBlue mug\n\nPine tray\n\nThanks\n[PERSON_1]",
        ),
        (
            "Can you fix this?\n----- Forwarded message -----\nFrom: Tomas Quill <tq@example.org>\nMy kettle leaks.",
            "Can you fix this?\n----- Forwarded message -----\nFrom: [PERSON_1] <[EMAIL_1]>\nMy kettle leaks.",
        ),
        (
            "Ana Ruiz and Ana Okafor both wrote. Ms Okafor was first.",
            "[PERSON_1] and [PERSON_2] both wrote. Ms [PERSON_2] was first.",
        ),
        ("Tomas Quill and Petra Quill share it. Petra pays.", "[PERSON_1] and [PERSON_2] share it. [PERSON_2] pays."),
        (
            "Robert Ashdown here about the lamp.\n\nThanks,\nBob",
            "[PERSON_1] here about the lamp.\n\nThanks,\n[PERSON_1]",
        ),
        ("hi\nmy name is chukwuemeka adeyemi\ni want a refund", "hi\nmy name is [PERSON_1]\ni want a refund"),
        ("Write to odile at example dot org or odile@example.org.", "Write to [EMAIL_1] or [EMAIL_1]."),
        (
            "odile&#64;example.org, odile%40example.org, odi\u200ble@example.org, mailto:odile@example.org",
            "[EMAIL_1], [EMAIL_1], [EMAIL_1], mailto:[EMAIL_1]",
        ),
        ("Call +44 20 7946 0321 or 020 7946 0321, not 06 39 98 12 34.", "Call [PHONE_1] or [PHONE_1], not [PHONE_2]."),
        (
            "Send it to 14 Alder Road, Apt 3, Springfield, IL 62704. It cost $84.20.",
            "Send it to [ADDRESS_1]. It cost $84.20.",
        ),
        ("we moved to 14 alder road, scottmouth, ok 73104 last week", "we moved to [ADDRESS_1] last week"),
        ("Card 4111 1111 1111 1234, the one ending in 1234.", "Card [CARD_1], the one ending in [CARD_1]."),
        (
            "IBAN DE89 3704 0044 0532 0130 00, sort code 12-34-56, SSN 078-05-1120.",
            "IBAN [BANK_1], sort code [BANK_2], SSN [GOVERNMENT_ID_1].",
        ),
        (
            "I was born on 12 March 1984 and ordered on 12 March 2026.",
            "I was born on [BIRTH_DATE_1] and ordered on 12 March 2026.",
        ),
        (
            "My username is quillfan88 and my password is Tr0ub4dor&3.",
            "My username is [USERNAME_1] and my password is [SECRET_1].",
        ),
        (
            "The verification code is 482913 and the key sk_live_a8Xk29fLq0Zt71mB.",
            "The verification code is [SECRET_1] and the key [SECRET_2].",
        ),
        ("From 203.0.113.77 on 00:1B:44:11:3A:B7, serial 31BB638.", "From [IP_1] on [DEVICE_1], serial [DEVICE_2]."),
        (
            "Order A-5531 (5531), tracking 1Z999AA10123456784, account no. 88213.",
            "Order [ORDER_1] ([ORDER_1]), tracking [TRACKING_1], account no. [ACCOUNT_1].",
        ),
        (
            "See https://fernhollow.example/reset?token=a81Kx9&lang=en",
            "See https://fernhollow.example/reset?token=[SECRET_1]&lang=en",
        ),
        ("I am at https://www.linkedin.com/in/some-one-123.", "I am at [URL_1]."),
        (
            r"It is in /home/tquill/logs and C:\Users\obrandt\Desktop, as scan_0042.pdf",
            r"It is in /home/[USERNAME_1]/logs and C:\Users\[USERNAME_2]\Desktop, as [FILE_1].pdf",
        ),
        (
            "It leaks.\n\nRegards,\nOdile Brandt\nSenior Analyst\nHarrowgate Partners Ltd",
            "It leaks.\n\nRegards,\n[PERSON_1]\nSenior Analyst\n[ORG_1]",
        ),
        ("32312 and my phone is 202-555-0147", "[ID_1] and my phone is [PHONE_1]"),
        ("[PERSON_1] is what your form called Tomas Quill.", "[PERSON_1] is what your form called [PERSON_2]."),
    ],
)
def test_replaces_personal_data_and_nothing_else(body, expected):
    assert text(body) == expected


@pytest.mark.parametrize(
    "body",
    [
        "Which size do you want? LARGE PLEASE",
        "I paid $1,284.20 on May 3 for 2 chairs, and it has been 14 days. The date was 03/04/2026 at 10:15.",
        "It shows error code 0x80070005 and E-401 on version 3.15.0.0, UHD 003.009.002.",
        "I live in Texas and will be in Germany in June.",
        "Fernhollow told me to write to help@fernhollow.example or 1 Mill Lane, Leeds LS1 4AB.",
        "I read https://help.fernhollow.example/articles/360001234567-returns and https://fernhollow.example/Care_Guide.pdf",
        "My password is wrong, and the password reset link has expired.",
        "I want to return my Tommy Hilfiger jeans.",
        "Dear XXXX XXXX, on XX/XX/XXXX I paid {$67.00}.",
    ],
)
def test_keeps_what_a_label_depends_on(body):
    assert text(body) == body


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
        ("On 12/04/2026 ", "07700 900123", " rang me.", "ID"),
        ("A van, reg ", "LT19 XRB", ", clipped the bike.", "DEVICE"),
        ("my reg is ", "lt19 xrb", "", "DEVICE"),
        ("The car (", "LB07 SEO", ") was parked there.", "DEVICE"),
        ("Ma voiture ", "AB-123-CD", " est en panne et je ne peux pas venir.", "ID"),
        ("I left it outside ", "86 Tarnside Gill, Leeds", ".", "ADDRESS"),
        ("i left it at ", "86 tarnside gill, leeds", "", "ADDRESS"),
        ("The driver went to ", "7 The Maltings, Ely", " instead.", "ADDRESS"),
        ("It went to ", "14 Church Side, Reading", " and not to me.", "ADDRESS"),
        ("It is outside ", "The Old Smithy, Little Haddon, NN6 8AS", ".", "ADDRESS"),
        ("Deliver to ", "Honeysuckle Cottage, Church Lane, Wedmore", " please.", "ADDRESS"),
        ("Collect from ", "Flat 2, Harbour House, 18 Fore Hamlet, Ipswich", ".", "ADDRESS"),
        ("Ich wohne ", "Am Hang 4, Freiburg", ". Bitte liefern Sie dorthin und nicht ins Büro.", "ADDRESS"),
        ("Ring ", "Ilse", " after six.", "PERSON"),
        ("Patient Name: ", "Zorvane", "\nWard: 3", "PERSON"),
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
        ("It went to 7 The Maltings, Ely instead of 9 The Maltings.", "It went to [ADDRESS_1] instead of [ADDRESS_2]."),
        ("The password broke after order FH-526179 for $45.", "The password broke after order [ORDER_1] for $45."),
        ("Amber says the light is red.", "[PERSON_1] says the light is red."),
        ("Hallo Herr Kunde,\n\ndas Geld ist noch nicht da.", "Hallo Herr [PERSON_1],\n\ndas Geld ist noch nicht da."),
    ],
)
def test_values_side_by_side(body, expected):
    assert text(body) == expected


@pytest.mark.parametrize(
    "body",
    [
        "Sehr geehrte Damen und Herren,\n\nich habe das Rad abgestellt, trotzdem wurde Geld abgebucht.",
        "Sehr geehrter Kunde,\n\nwir haben das Geld heute auf Ihr Konto gebucht.",
        "Mesdames, Messieurs,\n\nje vous écris parce que mon colis est en retard.",
        "Muy señores míos:\n\nles escribo porque mi paquete no ha llegado.",
        "Dear Sirs,\n\nIt broke.",
        "Hi,\n\nSmart Lock stuck since noon. The dock light was flashing amber.",
        "I ordered 2 Oak Trays, Large, and 3 Blue Mugs, London edition.",
        "Thanks for 5 Great Years, London team!",
        "We met at Town Hall, Tuesday.",
        "I called Barclays Bank twice.",
        "My PIN was changed on 3-14-22.",
        "The day pass is £12.50. The pin is 25mm long.",
        "I use AT&T 5G, Q&A#3 and C++11.",
    ],
)
def test_everyday_words_stay(body):
    assert text(body) == body


@pytest.mark.parametrize(
    "answer", ["It is 53429.", "53429", "It is 53429. Please hurry, we leave on Friday.", "ls2 7hy", "it's 3051"]
)
def test_a_postcode_given_as_an_answer_is_removed(answer):
    turns = [("customer", "Where is my lamp?"), ("agent", "Could you confirm your postcode?"), ("customer", answer)]
    thread = ticket("") | {"messages": [{"role": role, "body": body} for role, body in turns]}
    said = redact([thread], HouseRules(Redaction(), SHOP))[0].ticket["messages"][2]["body"]
    assert "[ADDRESS_1]" in said and not re.search(r"\d", TOKEN.sub("", said))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Please release 4111111111111111 from hold.", "Please release [CARD_1] from hold."),
        ("My status is 07700900456 if you need it.", "My status is [PHONE_1] if you need it."),
        ("Please charge 5555 5555 \n5555 4444 for it.", "Please charge [CARD_1] for it."),
        ("Refund GB82 WEST 1234\n5698 7654 32 this week.", "Refund [BANK_1] this week."),
        ("Ring me on +44 20\n7946 0654 about it.", "Ring me on [PHONE_1] about it."),
        (
            '**Reservation ID: 4KDWNP**\nI also hold RT7XQ2 and "KQZVWE".',
            '**Reservation ID: [ID_1]**\nI also hold [ID_2] and "[ID_3]".',
        ),
        ("Sure, it's marek_lund_8812.", "Sure, it's [USERNAME_1]."),
        ("Ask [~tquill] about it.", "Ask [~[USERNAME_1]] about it."),
        ("They quote PEN/044712/SB on every letter.", "They quote [ID_1] on every letter."),
        ("Account is five nine oh three six.", "Account is [ID_1]."),
        (
            "Building: 7\nStreet: Tarn Walk\nCity: Leeds",
            "Building: [ADDRESS_1]\nStreet: [ADDRESS_2]\nCity: [ADDRESS_3]",
        ),
    ],
)
def test_a_code_that_nothing_explains_goes_whole(body, expected):
    assert text(body) == expected


@pytest.mark.parametrize(
    "body",
    [
        "It is the kettle, 2200 W, white.",
        "I am tired of paying this bill. It dates from XX/XX/2023.",
        "I updated from version 10.2.1.44 to 10.3.0.12, and the voucher code SPRING25 was refused.",
        "The call to recv_frame_size(4096) in net/udp_stream.cpp fails at 2026-03-04T09:15:00Z.",
        "Flight BA2490 left at 21:15, seat 23C, and cost 1.299,50 €.",
    ],
)
def test_a_code_that_something_explains_stays(body):
    assert text(body) == body


def test_the_question_says_what_the_answer_is():
    turns = chat(
        "May I have your account ID?", "KWPZTRQLXM", "And the order ID?", "7731940562", "Your user name?", "tqrides"
    )
    assert turns[1::2] == ["[ACCOUNT_1]", "[ORDER_1]", "[USERNAME_1]"]


def test_a_country_recognizer_names_the_type():
    found = redacted("My tfn is 876 543 210.").findings
    assert [(one["type"], one["recognizer"]) for one in found] == [("GOVERNMENT_ID", "AuTfnRecognizer")]


def test_a_barcode_with_letters_is_no_products():
    assert "4829" not in text("I sent in my kit (barcode A7K-4829-1736-Q) last week.")


def test_a_short_code_on_a_line_of_its_own_goes():
    assert "482KT" not in text("I have made you a new one\n482KT\nPlease change it soon. Thanks, good day")
