"""Threads come out the same however their messages are ordered, cut into shares or put aside."""

import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from goldcase.schemas.settings import Company, Source
from goldcase.sources import inputs, pull, reader, spill
from tests.sources.samples import pulled, read_source, threads
from tests.sources.test_mail import mail, store

CUSTOMERS = 12


@pytest.fixture
def tiny_shares(monkeypatch):
    monkeypatch.setattr(spill, "SHARE_BYTES", 8000)
    monkeypatch.setattr(inputs, "RANGE_BYTES", 3000)
    monkeypatch.setattr("goldcase.parallel.cores", lambda: 1)


def conversation(number):
    """The third mail has lost its references, and the fourth names only the third."""
    customer, first, subject = f"c{number}@example.org", 4 * number + 1, f"Lamp {number % 3}"
    return [
        mail(first, customer, "0", subject),
        mail(first + 1, "sam@shop.example", "1", f"Re: {subject}", reply_to=first, To=customer),
        mail(first + 2, customer, "2", f"RE: {subject}"),
        mail(first + 3, "sam@shop.example", "3", "Other words", reply_to=first + 2, To=customer),
    ]


def bodies(found):
    return {one_id: [(role, body.strip()) for role, body in messages] for one_id, messages in threads(found).items()}


def rows_file(path, seed):
    rows = [
        f"{ticket},2026-03-04T09:0{turn}:00Z,{('customer', 'agent')[turn % 2]},{turn}\n"
        for ticket in range(CUSTOMERS)
        for turn in range(4)
    ]
    random.Random(seed).shuffle(rows)
    path.write_text("ticket id,sent at,role,body\n" + "".join(rows))
    return path


TURNS = [("customer", "0"), ("agent", "1"), ("customer", "2"), ("agent", "3")]


@pytest.mark.parametrize("seed", range(3))
def test_mail_in_any_order(tmp_path, tiny_shares, seed):
    mails = [one for number in range(CUSTOMERS) for one in conversation(number)]
    random.Random(seed).shuffle(mails)
    box = store(tmp_path / "a.mbox", [*mails, mails[0]])
    found = pulled(tmp_path, {"path": "a.mbox"})
    assert bodies(found) == {f"m{4 * number + 1}@x": TURNS for number in range(CUSTOMERS)}
    last = max(line for line, text in enumerate(box.read_text().splitlines(), 1) if text.startswith("From "))
    assert [(row.line, row.reason) for row in found.skipped] == [(last, "a second copy of a mail")]
    assert len(list(tmp_path.glob("store/*/*.parquet"))) > 3 and not list(tmp_path.glob("store/*/.*.part"))


@pytest.mark.parametrize("order", [1, -1])
def test_mails_of_one_second_are_joined_whatever_their_order(tmp_path, order):
    date = "Wed, 4 Mar 2026 09:00:00 +0000"
    mails = [mail(1, "a@example.org", Date=date), mail(2, "b@example.org", Date=date)][::order]
    found = read_source(store(tmp_path / "a.mbox", [*mails, mail(3, "b@example.org", subject="Re: Lamp")]))
    assert {one_id: len(messages) for one_id, messages in found.threads.items()} == {"m1@x": 1, "m2@x": 2}


def test_a_zipped_mailbox_is_shared_out_too(tmp_path, tiny_shares, monkeypatch):
    monkeypatch.setattr("goldcase.parallel.cores", lambda: 3)
    monkeypatch.setattr("goldcase.parallel.run", lambda work, jobs, *_, **__: map(work, jobs))
    box = store(tmp_path / "a.mbox", [one for number in range(CUSTOMERS) for one in conversation(number)])
    found = read_source(Path(shutil.make_archive(tmp_path / "takeout", "zip", tmp_path, box.name)))
    assert list(found.threads.values()) == [TURNS] * CUSTOMERS and not found.skipped


def test_rows_in_any_order(tmp_path, tiny_shares):
    rows_file(tmp_path / "rows.csv", 0)
    assert bodies(pulled(tmp_path, {"path": "rows.csv"})) == dict.fromkeys(map(str, range(CUSTOMERS)), TURNS)
    assert len(list(tmp_path.glob("store/*/*.parquet"))) > 3 and not list(tmp_path.glob("store/*/.*.part"))


def test_rows_of_one_time_keep_their_order_across_stripes(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "RANGE_BYTES", 10)
    monkeypatch.setattr("goldcase.parallel.cores", lambda: 3)
    monkeypatch.setattr("goldcase.parallel.run", lambda work, jobs, *_, **__: map(work, jobs))
    (tmp_path / "a.csv").write_text("id,date,role,body\n" + "".join(f"7,2026-03-04,{r},{b}\n" for r, b in TURNS))
    assert read_source(tmp_path / "a.csv").threads == {"7": TURNS}


def test_the_start_of_a_table_has_whole_tickets(tmp_path):
    (piece,) = reader.plan(Source(path=str(rows_file(tmp_path / "rows.csv", 1))), tmp_path, Company())
    assert list(reader.read_start(piece, 3)) == list(reader.read(piece))[:3]


def test_erasure_removes_what_a_killed_pull_put_aside(tmp_path):
    store(tmp_path / "a.mbox", conversation(0))
    killed = (
        "import os, pathlib; from goldcase.sources.mail import index; from tests.sources.samples import pulled;"
        f"index.in_threads = lambda *_: os._exit(9); pulled(pathlib.Path({str(tmp_path)!r}), {{'path': 'a.mbox'}})"
    )
    assert subprocess.run([sys.executable, "-c", killed], check=False).returncode == 9
    assert any(b"c0@example.org" in path.read_bytes() for path in tmp_path.glob("store/*/*"))
    pull.scrub(tmp_path / "store", lambda part: part, "stamp")
    assert not list(tmp_path.glob("store/*/*"))
