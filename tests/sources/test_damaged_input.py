"""Damaged input gives tickets or a clear refusal, never a crash."""

import json
import random

import pytest

from goldcase.overlaps import queries
from goldcase.overlaps.scan import scan
from goldcase.schemas.settings import Company, Source
from goldcase.sources import reader, records, ticket_frame
from goldcase.sources.dates import DateReader
from goldcase.sources.normalise import already_normal, normalise
from tests.fuzzing import HTML, ROUNDS, SECRET, damaged, reshaped, survives
from tests.helpers import invented, ticket
from tests.sources.more_exports import MORE_EXPORTS
from tests.sources.samples import EXPORTS

MAIL = f"""From a@example.org Wed Mar  4 09:15:00 2026
Message-ID: <1@example.org>
Date: Wed, 4 Mar 2026 09:15:00 +0100
From: =?utf-8?q?Ilse_V=C3=A4rnock?= via List <list@example.org>
Reply-To: ilse@example.org
To: "Help, Desk" <help@shop.example>, odile at example.org (Odile)
Subject: =?iso-8859-1?b?R3L832U=?= {SECRET}
Content-Type: multipart/mixed; boundary="a"

--a
Content-Type: multipart/alternative; boundary=b

--b
Content-Type: text/plain; charset=utf-8; format=flowed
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
CHAT = EXPORTS["zendesk"] | {"via": {"channel": "chat"}, "comments": [{"body": "(09:00:05) Ilse Varnock: Hi"}]}
FILES = {
    "t.jsonl": "\n".join(map(json.dumps, TICKETS)),
    "t.json": json.dumps({"tickets": TICKETS}, indent=1),
    "t.csv": f'Report\nid,created,body,plan\n1,13/04/2026 9:15,"It ""broke"",\n{SECRET}",club\n2,46000.5,Hello,\n',
    "rows.csv": f"ticket id;date;role;message\n1;2026-03-04;customer;{SECRET}\n1;Mar 5, 2026 3pm EST;agent;Sorry\n",
    "jira.csv": f"Issue key,Summary,Created,Description,Comment,Comment\n"
    f"A-1,a,04/Mar/26 9:00 AM,{SECRET} [~a],05/Mar/26 9:00 AM;a;Hi,\n",
    "chat.json": f"{json.dumps(CHAT)}\n" * 5,
    "t.mbox": MAIL,
    "t.eml": MAIL.split("\n", 1)[1],
}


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


@pytest.mark.parametrize("name", ["goldcase", *EXPORTS, *MORE_EXPORTS])
def test_records_of_the_wrong_shape(tmp_path, name):
    export = TICKETS if name == "goldcase" else (MORE_EXPORTS.get(name) or [EXPORTS[name]]) * 2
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
