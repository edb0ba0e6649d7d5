import json
import textwrap

import pytest

from goldcase.overlaps import queries
from goldcase.overlaps.scan import scan
from tests.helpers import invented, ticket, write_lines
from tests.overlaps.samples import REQUEST, SHORT, chat, overlaps

FOOTER = (
    "Fernhollow has made honest furniture from well-managed forests since 1987, and plants two trees for every table "
    "sold. Visit the showroom."
)
OUR_REQUEST = (
    "We ordered ten benches for the canteen, and only four were on the van. We need the rest before the opening, or "
    "we will have to cancel the whole order."
)
DISCLAIMER = "This email is confidential. If you are not the intended recipient, delete it and tell the sender."
SIGNED = "Hi,\n\nWhere is my blue kettle?\n\nThanks,\nAnn Lee"
ANY_NEWS = f"Any news?\n\nOn 3 March 2026 at 09:15, Fernhollow wrote:\n> {REQUEST}"
JAPANESE = (
    "先月注文したクルミのサイドテーブルが脚の割れた状態で届きました。"
    "交換ではなく返金をお願いしたいのですが可能でしょうか。"
)


@pytest.mark.parametrize(
    ("body", "row"),
    [
        (REQUEST, chat(textwrap.fill(REQUEST.upper(), 30))),
        (REQUEST, chat("<div><p>" + REQUEST.replace(", ", ",&nbsp;<br>") + "</p></div>")),
        (REQUEST, chat("Sorry about that.\n" + textwrap.indent(textwrap.fill(REQUEST, 60), "> "))),
        (REQUEST, chat(REQUEST.replace("Odile", "<NAME>").replace("March", "<DATE>"))),
        (REQUEST, chat(" ".join(word for number, word in enumerate(REQUEST.split()) if number % 11))),
        (REQUEST, chat(REQUEST[:170])),
        (REQUEST, chat(REQUEST[:100], "I see. Please go on.", REQUEST[100:200], "Anything else?", REQUEST[200:])),
        (REQUEST, {"conversations": [{"from": "human", "value": REQUEST}]}),
        (REQUEST, {"instruction": "Answer this.", "input": REQUEST, "output": "Sorry."}),
        (REQUEST, {"messages": [{"role": "user", "content": [{"type": "text", "text": REQUEST}]}]}),
        (f"{SHORT}\n\n{FOOTER}", chat(f"{'You are a careful support agent. ' * 200}{SHORT}\n\n{FOOTER} Be brief.")),
        (f"{SHORT}\n\n{FOOTER}", chat(SHORT)),
        ("Where is my blue kettle?", chat("Answer politely.\n\nWhere is my blue kettle?")),
        ("Where is my blue kettle?", {"prompt": f"{FOOTER * 5}\nCustomer: Where is my blue kettle?\n\nAgent:"}),
        ("Where has my blue kettle got to?", chat(f"{FOOTER}\n<mail>\nWhere has my blue kettle got to?\n</mail>")),
        ("Where is my blue kettle?", chat("Where is", "Go on.", "my blue kettle?")),
        (f"{SHORT} It is new.", chat(f"{SHORT} It is new.".replace("whistles", "whistels").replace("stone", "ice"))),
        (f"Dear Odile Hargreaves\n\n{OUR_REQUEST}", chat(f"Hello\n\n{OUR_REQUEST.replace('ten', 'six')}")),
        (f"Odile Hargreaves of Leeds\n\n{OUR_REQUEST}", chat(f"[NAME] of [CITY]\n\n{OUR_REQUEST}")),
        (
            "Please tell Odile Hargreaves at Quill Brothers that the long oak bench we ordered for Alder Road, "
            "Ambleside is late.",
            chat("Please tell [NAME] at [ORG] that the long oak bench we ordered for [ADDRESS], [CITY] is late."),
        ),
        (ANY_NEWS, chat(ANY_NEWS)),
        (SIGNED, chat(SIGNED)),
        (f"{SIGNED}\nQuill Brothers", {"prompt": f"Answer this. {SIGNED}\nQuill Brothers Be brief."}),
        (f"> {SHORT}\n> {FOOTER}", chat(f"> {SHORT}\n> {FOOTER}")),
        (f"Hello,\n\n{OUR_REQUEST}\nAnn Lee\nIf you are not the intended recipient, delete it.", chat(OUR_REQUEST)),
        ("Where is my blue kettle?", chat(f"<div>Hi</div><div style='{'x' * 99}'>Where is my blue kettle?</div>")),
        ("Can I swap the kettle?", chat("Hello", "Yes.\n\nOn Mon, Ann wrote:\n> Can I swap the kettle?\n\nRegards")),
        (JAPANESE, chat(json.dumps({"mail": JAPANESE}))),
        (REQUEST, {"plain_body": REQUEST}),
        ("Anything at all", {"ticket_ids": [7, "#1"]}),
        ("Anything at all", {"ticket": {"id": 1}}),
        (JAPANESE, chat(f"次のメールに返信してください。{JAPANESE[:30]}\n{JAPANESE[30:]}")),
        ("Anything at all", {"metadata": {"ticket_id": 1}, **chat("Quite different")}),
    ],
)
def test_copies_are_found_and_cited(tmp_path, body, row):
    assert overlaps(tmp_path, [ticket(body)], [chat("Something else altogether."), row]) == {"1": 2}


@pytest.mark.parametrize(
    ("body", "row"),
    [
        (f"{SHORT}\n\n{FOOTER}", chat(f"Can I change the colour of the bench?\n\n{FOOTER}")),
        (f"{SHORT}\n\n> {REQUEST}", chat("Hello", REQUEST)),
        (
            REQUEST,
            chat(
                "The oak table that I ordered in May turned up with a scratch. Could you tell me whether it needs "
                "returning?"
            ),
        ),
        ("Thanks", chat("Thanks")),
        ("Спасибо", chat("Спасибо")),
        ("Is there any update on this?", chat(f"{SHORT}\nIs there any update on this?\n{REQUEST}")),
        (f"Wrong paddle delivered, photo below:\n\n{FOOTER}", chat(f"{SHORT}\n\n{FOOTER}")),
        (f"Hi please cancel everything\n\n{FOOTER}", chat(f"{SHORT}\n\n{FOOTER}")),
        (f"Cancel\n\n{DISCLAIMER}", chat(f"{SHORT}\nCancel\n\n{DISCLAIMER}")),
        (
            "I am writing about my account because a stranger emptied it overnight. Please help me as soon as you can.",
            chat("I am writing about my account [ACCOUNT_ID]. Please help me as soon as you can."),
        ),
        ("Please see attached.", chat(f"Hello\nPlease see attached.\n{REQUEST}")),
        ("Where is my blue kettle?", chat("And where is my blue kettle? It was due today.")),
        (ANY_NEWS, chat(ANY_NEWS.replace("Any news?", "That helped, thanks.").replace("09:15", "11:40"), REQUEST)),
        (f"{SHORT}\n\n{FOOTER}", chat(f"Can [NAME] change the colour of the bench? Thanks, [NAME]\n\n{FOOTER}")),
        ("Anything at all", {"id": 1, **chat("A record that is merely numbered 1")}),
    ],
)
def test_look_alikes_are_not_overlap(tmp_path, body, row):
    assert overlaps(tmp_path, [ticket(body)], [row]) == {}


def test_a_request_in_the_subject_or_before_later_turns(tmp_path):
    opening = "My rattan swing chair squeaks terribly whenever anyone sits down in it."
    thread = ticket(opening, "2")
    thread["messages"] += [{"role": "agent", "body": "Have you oiled it?"}, {"role": "customer", "body": OUR_REQUEST}]
    tickets = [ticket("See above") | {"subject": SHORT}, thread]
    assert overlaps(tmp_path, tickets, [chat(SHORT), chat(opening)]) == {"1": 1, "2": 2}


def test_a_ticket_repeated_hundreds_of_times_is_not_boilerplate(tmp_path):
    rows = [chat(f"Example {number}: {REQUEST.replace('Odile', 'Pia')}", f"Reply {number}") for number in range(400)]
    assert overlaps(tmp_path, [ticket(REQUEST)], rows) == {"1": 1}


NUMBERED = f"This is Ilse Varnock of 14 Mill Lane, about order 884213. {REQUEST}"


@pytest.mark.parametrize(
    "copy",
    [
        f"This is [NAME] of [ADDRESS], about order [ORDER]. {REQUEST.replace('Odile', '[NAME]')}",
        " ".join(word for number, word in enumerate(NUMBERED.replace("884213", "").split()) if number % 14),
        NUMBERED[:220],
    ],
)
def test_a_changed_copy_repeated_hundreds_of_times(tmp_path, copy):
    assert overlaps(tmp_path, [ticket(NUMBERED)], [chat(copy, f"Reply {number}") for number in range(300)]) == {"1": 1}


def test_a_pasted_key_above_the_request(tmp_path):
    assert overlaps(tmp_path, [ticket(f"{'A1F0' * 200}\n\n{REQUEST * 3}")], [chat(REQUEST * 3)]) == {"1": 1}


FORM = (
    "Hello, I placed order FH-{} with you and nothing has come yet. Could you please tell me where the parcel is now?"
)


def test_stock_wording_with_another_number_is_another_customer(tmp_path):
    rows = [chat(FORM.format(number)) for number in range(481_000, 489_000, 777)]
    tickets = [ticket(FORM.format(number), str(number)) for number in (481_777, 905_113)]
    assert overlaps(tmp_path, tickets, rows) == {"481777": 2}


def test_stock_wording_is_a_copy_with_the_same_number_or_a_mask(tmp_path):
    others = [ticket(FORM.format(number), str(number)) for number in range(481_000, 489_000, 777)]
    assert overlaps(tmp_path, others, [chat(FORM.format(481_777)[:70])]) == {"481777": 1}
    assert "481777" in overlaps(tmp_path, others, [chat(FORM.format(1).replace("FH-1", "<ORDER>"))])


def test_a_request_of_its_own_is_found_behind_made_up_numbers(tmp_path):
    assert overlaps(tmp_path, [ticket(f"Order 481777. {REQUEST}")], [chat(f"Order 905113. {REQUEST}")]) == {"1": 1}


def test_a_verdict_does_not_depend_on_what_else_is_sought(tmp_path):
    corpus = write_lines(tmp_path / "c.jsonl", [chat(one["messages"][0]["body"]) for one in invented(900, seed=2)])
    sought = queries.for_tickets(invented(900))
    together = scan(sought, [str(corpus)], tmp_path).found
    apart = {}
    for start in range(9):
        apart |= scan(sought[start::9], [str(corpus)], tmp_path, typical=sought).found
    assert together and together == apart
