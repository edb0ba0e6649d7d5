import json
import textwrap

import pytest

from goldcase.overlap import queries
from goldcase.overlap.near_duplicates import NearDuplicates
from goldcase.overlap.scan import scan
from goldcase.sources import inputs
from tests.helpers import cases, goldcase, invented, manifest, read_lines, ticket, workspace, write_lines

REQUEST = (
    "The walnut side table that I ordered from Odile in March turned up with a cracked leg, and the driver would not "
    "take "
    "it back. I have already bought another one elsewhere, so I would rather have my money than a replacement. Could "
    "you "
    "also tell me whether the broken one needs returning, since I have no way of carrying it to the post office?"
)
SHORT = "My kettle whistles even when the water is stone cold, why?"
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


def chat(*turns):
    return {
        "messages": [{"role": ("user", "assistant")[number % 2], "content": turn} for number, turn in enumerate(turns)]
    }


def overlaps(folder, tickets, rows, name="corpus.jsonl"):
    write_lines(folder / "t.jsonl", tickets)
    if isinstance(rows, str):
        (folder / name).write_text(rows)
    else:
        write_lines(folder / name, rows)
    goldcase(folder, "overlap", "t.jsonl", "--against", name, "-o", "out.jsonl")
    return {hit["id"]: hit["row"] for hit in read_lines(folder / "out.jsonl")}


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


def test_only_the_same_corpus_clears_a_look_alike(tmp_path):
    rows = [chat("Something else altogether, and of just the same length.")]
    write_lines(tmp_path / "c.jsonl", rows)
    folder = workspace(tmp_path, [ticket(REQUEST), ticket(SHORT, "2")], "--training", "c.jsonl")
    goldcase(folder, "build")
    write_lines(tmp_path / "c.jsonl", [chat(REQUEST.replace("walnut", "oak"))])
    assert "is in the training corpus" in goldcase(folder, "verify", code=1).out


def test_a_resample_retires_an_edited_copy_that_entered_the_corpus(tmp_path):
    write_lines(tmp_path / "c.jsonl", [chat("Something else altogether.")])
    old = [ticket(REQUEST) | {"created_at": "2026-03-09"}, ticket(SHORT, "2")]
    folder = workspace(tmp_path, old, "--training", "c.jsonl")
    goldcase(folder, "build")
    (copied,) = (case_id for case_id, case in cases(folder).items() if "walnut" in str(case))
    write_lines(tmp_path / "c.jsonl", [chat(REQUEST.replace("walnut", "oak"))])
    write_lines(tmp_path / "tickets.jsonl", [*old, ticket(FOOTER, "3") | {"created_at": "2026-07-01"}])
    goldcase(folder, "resample")
    assert {gone["id"]: gone["reason"] for gone in manifest(folder)["retired"]}[copied] == "in the training corpus"


def test_plain_text_id_lists_and_threads(tmp_path):
    tickets = [ticket(REQUEST), ticket(SHORT, "00123"), ticket("Hello there", "9", thread="th-4")]
    assert overlaps(tmp_path, tickets, f"Some other line here.\n\n{textwrap.fill(REQUEST, 70)}\n", "corpus.txt") == {
        "1": 3
    }
    assert overlaps(tmp_path, tickets, "123\n00123\nth-4\n", "ids.txt") == {"00123": 2, "9": 3}
    assert overlaps(tmp_path, tickets, "7, 00123\n\n# batch two\nth-4  # late\n", "ids.txt") == {"00123": 1, "9": 4}
    for stray in ("## March", "#held out", "41825 #dup", "41823 41824", "added in March"):
        assert overlaps(tmp_path, tickets, f"7\n8\n{stray}\n00123\n", "ids.txt") == {"00123": 4}
    assert overlaps(tmp_path, tickets, f"Subject: no sender or date\n\n{REQUEST}\n", "one.eml") == {"1": 1}


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("b.jsonl.xz", "packed", "Unpack it"),
        ("b.csv", "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n", "git lfs pull"),
        ("b.jsonl", json.dumps({"source": "a helpdesk", "input_ids": list(range(50))}), "before tokenising"),
    ],
)
def test_no_file_of_a_corpus_folder_is_passed_over(tmp_path, name, content, advice):
    write_lines(tmp_path / "t.jsonl", [ticket(REQUEST)])
    (tmp_path / "corpus").mkdir()
    write_lines(tmp_path / "corpus" / "part-00000", [chat(REQUEST), {"text": "Thanks", "input_ids": [1, 2] + [0] * 99}])
    (tmp_path / "corpus" / "dataset.yaml").write_text("name: support")
    command = ("overlap", "t.jsonl", "--against", "corpus", "--check", "-o")
    goldcase(tmp_path, *command, "out.jsonl", code=1)
    assert "also an input" in goldcase(tmp_path, *command, "corpus/part-00000", code=2).err
    (tmp_path / "corpus" / name).write_text(content)
    error = goldcase(tmp_path, *command, "out.jsonl", code=2).err
    assert name in error and advice in error


def test_ids_are_not_compared_under_another_key(built, monkeypatch):
    goldcase(built, "holdout", "-o", "../ids.txt")
    command = ("--against", "../ids.txt", "-o", "../out.jsonl", "--check")
    goldcase(built, "overlap", "sets/golden", *command, code=1)
    monkeypatch.setenv("GOLDCASE_KEY", "another")
    for given in ("golden/v1.0", "sets/golden"):
        assert "needs the key" in goldcase(built, "overlap", given, *command, code=2).err


def test_rows_are_cited_rightly_across_byte_ranges(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "RANGE_BYTES", 20_000)
    rows = [chat(one["messages"][0]["body"]) for one in invented(300)]
    lines = [json.dumps(row) + "\n\n" for row in (*rows, chat(REQUEST), *rows, chat(REQUEST))]
    lines[0] = lines[0].rstrip() + "\n"
    assert overlaps(tmp_path, [ticket(REQUEST)], "".join(lines)) == {"1": 600}


@pytest.mark.parametrize("content", ["", '{"messages": []}\n', json.dumps(chat("a")) + "\n{broken\n"])
def test_a_corpus_that_cannot_be_read_is_an_error(tmp_path, content):
    write_lines(tmp_path / "t.jsonl", [ticket(REQUEST)])
    (tmp_path / "corpus.jsonl").write_text(content)
    assert (
        "corpus.jsonl"
        in goldcase(tmp_path, "overlap", "t.jsonl", "--against", "corpus.jsonl", "-o", "out.jsonl", code=2).err
    )


def test_a_released_set_is_checked_without_the_raw_tickets(built, monkeypatch):
    longest = max(
        cases(built).values(),
        key=lambda case: (
            len(case["input"]["messages"][0]["body"].split("\n\n")[1:2] or [""])
            and len(str(case["input"]["messages"][0]))
        ),
    )
    raw = next(
        one
        for one in read_lines(built.parent / "tickets.jsonl")
        if one["created_at"] == longest["input"]["messages"][0]["sent_at"]
    )
    corpus = write_lines(built.parent / "corpus.jsonl", [chat(raw["messages"][0]["body"])])
    monkeypatch.delenv("GOLDCASE_KEY")
    for given in ("golden/v1.0", "sets/golden", built.parent / "exported.jsonl"):
        goldcase(built, "overlap", given, "--against", corpus, "-o", "../out.jsonl", "--check", code=1)
        assert [hit["id"] for hit in read_lines(built.parent / "out.jsonl")] == [longest["id"]]


def test_near_duplicates_of_taken_texts_are_noticed():
    twins = NearDuplicates()
    twins.add(REQUEST)
    twins.add("Where is order 123?")
    assert twins.has(REQUEST.replace("March", "April")) and twins.has("where is order 987654")
    assert not twins.has(SHORT) and not twins.has(REQUEST[:120])
