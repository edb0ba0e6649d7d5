"""Reading the same tickets from each kind of source, which is the first step of a build."""

import csv
import sqlite3
from contextlib import closing
from functools import partial

import openpyxl
import orjson
import polars as pl

from benchmarks import mailboxes
from benchmarks.measuring import invented, invented_tickets, kept, pull
from goldcase import files, parallel

COLUMNS = ["id", "created_at", "subject", "email", "intent", "body"]


def run(options):
    results = {}
    for size in options.sizes:
        paths = {"tickets.jsonl": invented(size, options.seed) / "tickets.jsonl"}
        for name, write in WRITERS.items():
            if name in (options.only or WRITERS):
                tickets = invented_tickets(size, options.seed)
                paths[name] = kept(f"{size}-{options.seed}-{name}", partial(write, tickets=tickets))
        results[size] = {name: pull(paths[name]).figures() for name in options.only or paths}
    return results


def _rows(tickets):
    """With the opening request alone."""
    for one in tickets:
        request = one["messages"][0]["body"]
        yield [one["id"], one["created_at"], one["subject"], one["customer"]["email"], one["intent"], request]


def _csv(path, tickets):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerow(COLUMNS)
        csv.writer(file).writerows(_rows(tickets))


def _messages_csv(path, tickets):
    """All first messages, then all second ones and so on, so that no ticket's rows lie together."""
    frames = [
        pl.DataFrame(
            [
                [one["id"], message["sent_at"], message["role"], one["subject"], message["body"], turn]
                for one in some
                for turn, message in enumerate(one["messages"])
            ],
            ["ticket id", "sent at", "role", "subject", "body", "turn"],
            orient="row",
        )
        for some in parallel.batched(tickets, 10_000)
    ]
    pl.concat(frames).sort("turn", maintain_order=True).drop("turn").write_csv(path)


def _parquet(path, tickets):
    frames = (pl.DataFrame(rows, COLUMNS, orient="row") for rows in parallel.batched(_rows(tickets), 10_000))
    pl.concat(frames).write_parquet(path)


def _workbook(path, tickets):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(COLUMNS)
    for row in _rows(tickets):
        sheet.append(row)
    book.save(path)


def _sqlite(path, tickets):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"create table tickets ({', '.join(COLUMNS)})")
        database.executemany("insert into tickets values (?, ?, ?, ?, ?, ?)", _rows(tickets))


def _json_list(path, tickets):
    with path.open("wb") as file:
        file.writelines((b"," if number else b"[") + orjson.dumps(one) for number, one in enumerate(tickets))
        file.write(b"]")


def _zendesk(path, tickets):
    files.write_lines(path, map(_zendesk_ticket, tickets))


def _zendesk_ticket(one):
    comments = [
        {
            "author_id": one["customer"]["id"] if message["role"] == "customer" else 1,
            "public": message["role"] != "note",
            "body": message["body"],
            "created_at": message["sent_at"],
        }
        for message in one["messages"]
    ]
    kept_fields = {name: one[name] for name in ("id", "created_at", "subject")}
    return kept_fields | {"tags": [one["intent"]], "requester": one["customer"], "comments": comments}


def _mbox(path, tickets):
    mailboxes.write(path, mailboxes.mails_of(tickets))


WRITERS = {
    "tickets.json": _json_list,
    "tickets.csv": _csv,
    "tickets.parquet": _parquet,
    "tickets.xlsx": _workbook,
    "tickets.db": _sqlite,
    "messages.csv": _messages_csv,
    "tickets.mbox": _mbox,
    "zendesk.json": _zendesk,
}
