import base64
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goldcase.redaction import risk
from goldcase.redaction.house_rules import HouseRules
from goldcase.redaction.leaks import LeakCheck, on_record
from goldcase.redaction.redactor import redact
from goldcase.schemas.settings import Company, Redaction
from goldcase.schemas.tokens import TOKEN, without_forms
from tests.helpers import goldcase, read_lines, ticket, write_lines

ILSE = {"id": "77", "name": "Ilse Varnock", "email": "ilse@example.org", "phone": "+44 20 7946 0321"}
SHOP = Company(names=["Fernhollow"], domains=["fernhollow.example"], addresses=["1 Mill Lane, Leeds LS1 4AB"])


def redacted(body, settings=None, **more):
    return redact([ticket(body, **more)], HouseRules(Redaction(**settings or {}), SHOP))[0]


def text(body, **more):
    return without_forms(redacted(body, **more).ticket["messages"][0]["body"])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "Ilse Varnock ordered it for Tomas Quill. Refund Ilse, please.",
            "[PERSON_1] ordered it for [PERSON_2]. Refund [PERSON_1], please.",
        ),
        ("Odile Brandt - odile.b@example.org", "[PERSON_1] - [EMAIL_1]"),
        ("Charge my card 4000 0073 1904 5520 instead.", "Charge my card [CARD_1] instead."),
        ("Ring 2025550147 after six.", "Ring [PHONE_1] after six."),
        (
            "Please send these:\n\nBlue mug\n\nOak tray\n\nThanks\nPia",
            "Please send these:\n\nBlue mug\n\nOak tray\n\nThanks\n[PERSON_1]",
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
        "Thanks for contacting AcmeBrands, what can I do for you?",
    ],
)
def test_keeps_what_a_label_depends_on(body):
    assert text(body) == body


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
        ("Dear Ms Varnock, your login ivarnock works.", "Dear Ms [PERSON_1], your login [PERSON_2] works."),
    ],
)
def test_every_form_of_a_known_name_goes(body, expected):
    assert text(body, customer=ILSE) == expected


def test_a_name_that_is_also_a_word():
    body = "Will you refund it by May 3? I will wait, as it may come in May.\n\nThanks,\nWill\n(and my wife May agrees)"
    assert text(body, customer={"name": "Will Ashdown"}, to=["May Ashdown <m@example.org>"]) == (
        "Will you refund it by May 3? I will wait, as it may come in May.\n\nThanks,\n[PERSON_2]\n(and my wife "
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


@pytest.mark.parametrize(
    ("body", "gone", "kept"),
    [
        (
            "Guten Tag,\n\nmein Kollege Jörg Lindqvist wartet seit 14 Tagen auf die Lieferung in die Gartenstraße 12, "
            "10115 Berlin.",
            "Jörg|Lindqvist|Gartenstraße|10115",
            "seit 14 Tagen auf die Lieferung",
        ),
        (
            "Bonjour,\n\nma voisine Maëlle Duverger attend toujours le colis au 12 rue des Lilas, 75011 Paris depuis "
            "trois semaines.",
            "Maëlle|Duverger|Lilas|75011",
            "attend toujours le colis",
        ),
        (
            "Hola,\n\nmi hermana Ximena Arrieta todavía no ha recibido el paquete que compró la semana pasada.",
            "Ximena|Arrieta",
            "no ha recibido el paquete",
        ),
    ],
)
def test_languages_with_a_model(body, gone, kept):
    result = text(body)
    assert not re.search(gone, result)
    assert kept in result


@pytest.mark.parametrize(
    ("body", "language"),
    [
        ("Dzień dobry, od dwóch tygodni czekam na paczkę i nie wiem, gdzie ona jest. Proszę o odpowiedź.", "pl"),
        ("注文した商品がまだ届いていません。いつ届くのか教えてください。山田", "ja"),
    ],
)
def test_a_language_without_a_model_is_withheld_whole(body, language):
    result = redacted(body, subject="Paczka")
    assert result.foreign == language
    assert not re.search(r"\w", TOKEN.sub("", result.ticket["messages"][0]["body"] + result.ticket["subject"]))


def test_one_value_has_one_token_in_every_part_and_json_stays_json():
    fixtures = {
        "get_order": {
            "id": 5531907,
            "total": 84.2,
            "price": 3,
            "ship_to": {"name": "Ilse Varnock", "city": "Leeds", "country": "GB"},
        },
        "by_mail": {"ilse@example.org": {"items": [{"name": "Oak tray", "qty": 2}]}},
    }
    result = redacted(
        "Where is 5531907?\nIlse",
        subject="Order 5531907",
        customer=ILSE,
        fixtures=fixtures,
        state={"plan": "club", "owner": "Varnock"},
        **{"from": "Ilse Varnock <ilse@example.org>"},
    ).ticket
    assert result["subject"] == "Order [ORDER_1]"
    assert result["messages"][0] == {
        "role": "customer",
        "from": "[PERSON_1] <[EMAIL_1]>",
        "body": "Where is [ORDER_1]?\n[PERSON_1.first]",
    }
    assert result["state"] == {"plan": "club", "owner": "[PERSON_1.last]"}
    assert result["fixtures"] == {
        "get_order": {
            "id": "[ORDER_1]",
            "total": 84.2,
            "price": 3,
            "ship_to": {"name": "[PERSON_1]", "city": "[ADDRESS_1]", "country": "GB"},
        },
        "by_mail": {"[EMAIL_1]": {"items": [{"name": "Oak tray", "qty": 2}]}},
    }


def test_field_names_survive_a_customer_who_shares_them():
    fixtures = {"get_order": {"id": "A-5531", "price": 3}}
    assert redacted("Hello", customer={"name": "Ida Price"}, fixtures=fixtures).ticket["fixtures"] == {
        "get_order": {"id": "[ORDER_1]", "price": 3}
    }
    assert "id" in redacted("Hello", customer={"name": "Ida Dunn"}, fixtures=fixtures).ticket["fixtures"]["get_order"]


def test_house_rules():
    settings = {"keep": ["Billy Bookcase"], "remove": ["project nightjar"], "patterns": {"member": r"M/\d\d"}}
    assert (
        text("M/42 bought a Billy Bookcase for Project Nightjar.", settings=settings)
        == "[MEMBER_1] bought a Billy Bookcase for [REMOVED_1]."
    )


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


def test_risk_flags_sensitive_subjects():
    plain, _ = risk.assess("The lamp is bent.")
    score, flags = risk.assess("My mother passed away after surgery, I lost my job, and my daughter needs the bed.")
    assert flags == ["health", "bereavement", "money trouble", "children"]
    assert score > plain


def test_explain_never_shows_the_value(tmp_path):
    write_lines(tmp_path / "in.jsonl", [ticket("Write to odile@example.org", "t7")])
    outcome = goldcase(tmp_path, "redact", "in.jsonl", "-o", "out.jsonl", "--explain", "--json")
    assert outcome.json["findings"] == [
        {
            "ticket": "t7",
            "type": "EMAIL",
            "token": "[EMAIL_1]",
            "place": "messages[0].body",
            "start": 9,
            "end": 26,
            "recognizer": "email",
            "score": 1,
        }
    ]
    assert "odile" not in outcome.out
    assert read_lines(tmp_path / "out.jsonl") == [ticket("Write to [EMAIL_1]", "t7")]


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


@pytest.mark.parametrize(
    "answer", ["It is 53429.", "53429", "It is 53429. Please hurry, we leave on Friday.", "ls2 7hy", "it's 3051"]
)
def test_a_postcode_given_as_an_answer_is_removed(answer):
    turns = [("customer", "Where is my lamp?"), ("agent", "Could you confirm your postcode?"), ("customer", answer)]
    thread = ticket("") | {"messages": [{"role": role, "body": body} for role, body in turns]}
    said = redact([thread], HouseRules(Redaction(), SHOP))[0].ticket["messages"][2]["body"]
    assert "[ADDRESS_1]" in said and not re.search(r"\d", TOKEN.sub("", said))
