"""Damaged input gives tickets or a clear refusal, never a crash. FUZZ_ROUNDS=20000 makes a long run."""

import copy
import json
import os
import random

import pytest

from goldcase.errors import BadInput
from goldcase.labelling import cells
from goldcase.overlap import queries
from goldcase.overlap.scan import scan
from goldcase.policy import clauses
from goldcase.schemas.settings import Company, Source
from goldcase.sources import reader, records, ticket_frame
from goldcase.sources.dates import DateReader
from goldcase.sources.normalise import already_normal, normalise
from goldcase.text.html import html_to_text
from tests.helpers import CHECKOUT, invented, ticket
from tests.test_helpdesks import EXPORTS

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 100))
SECRET = "zanzibarquince"
HTML = (
    f'<html><body><div style="color:white">{SECRET} is hidden</div><p>It <b>broke</b>&nbsp;<a href="https://a.example">'
    "here</a></p><blockquote><pre>a\nb</pre><table><tr><td>1<br></td></tr></table></blockquote></body></html>"
)
MAIL = f"""From a@example.org Wed Mar  4 09:15:00 2026
Message-ID: <1@example.org>
Date: Wed, 4 Mar 2026 09:15:00 +0100
From: =?utf-8?q?Ilse_V=C3=A4rnock?= via List <list@example.org>
Reply-To: ilse@example.org
To: "Help, PageApi" <help@shop.example>, odile at example.org (Odile)
Subject: =?iso-8859-1?b?R3L832U=?= {SECRET}
Content-Type: multipart/mixed; boundary="a"

--a
Content-Type: multipart/alternative; boundary=b

--b
Content-Type: text/plain; charset=utf-8
Content-Transfer-Encoding: quoted-printable

It br=C3=B6ke, {SECRET}.
--b
Content-Type: text/html; charset*=utf-8''cp1252

{HTML}
--b--
--a
Content-Type: message/rfc822

From: tomas@example.org
Subject: Inner

Hello
--a
Content-Type: application/pdf
Content-Disposition: attachment; filename*=utf-8''a%20b.pdf
Content-Transfer-Encoding: base64

JVBERi0=
--a--

From b@shop.example Wed Mar  4 10:15:00 2026
Message-ID: <2@example.org>
In-Reply-To: <1@example.org>
Date: 4 Mar 2026 10:15 GMT
From: help@shop.example

Sorry.
"""
TICKETS = [*invented(2), ticket(HTML, tags="a, b", customer="Ilse Varnock", state='{"plan": "club"}')]
TICKETS[0]["messages"][0] |= {"attachments": [{"name": "a.pdf", "size": 3}], "cc": [{"name": "O", "email": "o@a.test"}]}
CORPUS = [
    {"messages": [{"role": "user", "content": f"{SECRET} " * 9}, {"role": "assistant", "content": [{"text": HTML}]}]},
    {"conversations": [{"from": "human", "value": "Where is my kettle?"}], "metadata": {"ticket_id": 7}},
]
FILES = {
    "t.jsonl": "\n".join(map(json.dumps, TICKETS)),
    "t.json": json.dumps({"tickets": TICKETS}, indent=1),
    "t.csv": f'Report\nid,created,body,plan\n1,13/04/2026 9:15,"It ""broke"",\n{SECRET}",club\n2,46000.5,Hello,\n',
    "rows.csv": f"ticket id;date;role;message\n1;2026-03-04;customer;{SECRET}\n1;Mar 5, 2026 3pm EST;agent;Sorry\n",
    "t.mbox": MAIL,
    "t.eml": MAIL.split("\n", 1)[1],
}
SCRAPS = [
    *(bytes([byte]) for byte in b"\0\r\n\t\"'\\,;:<>[]{}()=?*%&#@.-/\xff\xc3\x85"),
    *(text.encode() for text in ("\ufeff", "\u2028", "²", "٣", "İ", "😀", r"\ud83d", r"\u0000", "&#xd800;", "=?x?b?")),
    *(b"9" * 5000, b"1e999", b"null", b"NaN", b"\n\n", b"utf-16", b"idna", b"unicode_escape", b"+9999", b"99"),
]
VALUES = [
    *(None, True, 0, -1, 1.5, 1e300, 2**70, "", " ", "[", "{}", "[1]", "²", "\0", "\ud83d", "0001-01-01", SECRET),
    *(
        [],
        [None],
        [[]],
        [{}],
        ["a", 1],
        {},
        {"id": None},
        {"id": []},
        {"name": {}, "email": 1},
        "2026-13-45T99:00:00Z",
        "2020-01-01T00:00:00Z",
        " a",
        "<p>a</p>",
    ),
]


def damaged(content, chance):
    data = bytearray(content.encode())
    for _ in range(chance.randint(1, 5)):
        start, other = chance.randrange(len(data) + 1), chance.randrange(len(data) + 1)
        scrap = chance.choice([chance.choice(SCRAPS), chance.choice(SCRAPS), b"", data[other : other + 40]])
        data[start : start + chance.choice([0, 1, 1, 5, 30])] = scrap
    return bytes(data)


def reshaped(document, chance):
    """Valid JSON in which some values have another type, or are gone."""
    document = copy.deepcopy(document)
    for _ in range(chance.randint(1, 3)):
        holders, places = [document], []
        for holder in holders:
            for key in holder if isinstance(holder, dict) else range(len(holder)):
                places.append((holder, key))
                holders += [holder[key]] * isinstance(holder[key], dict | list)
        if places:
            holder, key = chance.choice(places)
            holder[key] = copy.deepcopy(chance.choice(VALUES))
            if chance.random() < 0.2:
                del holder[key]
    return "\n".join(map(json.dumps, document)).encode()


def survives(work, path, make):
    """Some rounds must get through, or the damage is too heavy to test anything."""
    passed = 0
    for seed in range(ROUNDS):
        path.write_bytes(make(random.Random(seed)))
        try:
            work(path)
            passed += 1
        except BadInput as error:
            # A word that has slipped into the header cannot be told from a column's name.
            assert SECRET not in str(error).partition("Its columns:")[0], seed
        except Exception as error:
            raise AssertionError(f"seed {seed}") from error
    assert passed > ROUNDS / 10


def read_tickets(path):
    source = Source(path=str(path))
    found = list(reader.read_paths([str(path)], source, Company(), []))
    assert sum(map(len, ticket_frame.to_frames((one, "") for one in found))) == len(queries.for_tickets(found))
    for one in found:
        assert normalise(one, DateReader(source, ""))["id"] == one["id"]


def scan_corpus(path, sought=queries.for_tickets([*TICKETS, ticket("Where is my kettle?")])):  # noqa: B008
    assert scan(sought, [str(path)], path.parent).rows


@pytest.mark.parametrize("name", FILES)
def test_damaged_sources(tmp_path, name):
    survives(read_tickets, tmp_path / name, lambda chance: damaged(FILES[name], chance))


@pytest.mark.parametrize("name", ["goldcase", *EXPORTS])
def test_records_of_the_wrong_shape(tmp_path, name):
    export = TICKETS if name == "goldcase" else [EXPORTS[name]] * 2
    survives(read_tickets, tmp_path / "t.jsonl", lambda chance: reshaped(export, chance))


def test_the_short_cut_gives_what_normalising_gives():
    dates, tickets, taken = DateReader(Source(path="x"), ""), invented(21), 0
    for seed in range(10 * ROUNDS):
        chance, plain = random.Random(seed), [tickets[seed % 21]]
        line = reshaped(plain, chance) if seed % 2 else damaged(json.dumps(plain[0]), chance)
        if (found := already_normal(line)) is not None:
            assert found == normalise(records.parse(line), dates), seed
            taken += 1
    assert ROUNDS < taken < 9 * ROUNDS


def test_damaged_corpora(tmp_path):
    survives(scan_corpus, tmp_path / "c.jsonl", lambda chance: reshaped(CORPUS, chance))
    survives(scan_corpus, tmp_path / "c.txt", lambda chance: damaged(MAIL.split("\n", 1)[1], chance))


def test_damaged_html(tmp_path):
    def convert(path):
        html_to_text(path.read_text(errors="replace")).encode()

    survives(convert, tmp_path / "m.html", lambda chance: damaged(HTML, chance))


def test_damaged_policies(tmp_path):
    def read(path):
        ids = [clause.id for clause in clauses.read(path).clauses]
        assert len(ids) == len(set(ids))

    text = (CHECKOUT / "data" / "policy" / "support.md").read_text()[:900]
    survives(read, tmp_path / "p.md", lambda chance: damaged(text, chance))


def test_damaged_label_cells(tmp_path):
    def read(path):
        try:
            cells.to_label({"escalation": "resolve", "required_actions": path.read_text(errors="replace")})
        except ValueError:
            raise BadInput("the importer names the row") from None

    text = 'refund order=[ORDER_1] amount=84.2 "why=a, b"; look\n{"tool": "look", "args": {"ids": [1, null]}}'
    survives(read, tmp_path / "cell", lambda chance: damaged(text, chance))
