"""Reading the same tickets from each kind of source, as `build --dry-run` does."""

import csv
import sqlite3
from datetime import datetime
from email.utils import format_datetime
from itertools import islice

import openpyxl
import orjson
import polars as pl

from benchmarks.measuring import fresh, invented, measure, workspace
from goldcase import files

COLUMNS = ["id", "created_at", "subject", "email", "intent", "body"]


def _write(folder, tickets):
    rows = [
        [
            one["id"],
            one["created_at"],
            one["subject"],
            one["customer"]["email"],
            one["intent"],
            one["messages"][0]["body"],
        ]
        for one in tickets
    ]
    files.write_lines(folder / "tickets.jsonl", tickets)
    with (folder / "tickets.csv").open("w", newline="") as file:
        csv.writer(file).writerows([COLUMNS, *rows])
    pl.DataFrame(rows, COLUMNS, orient="row").write_parquet(folder / "tickets.parquet")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in (COLUMNS, *rows):
        sheet.append(row)
    book.save(folder / "tickets.xlsx")
    with sqlite3.connect(folder / "tickets.db") as database:
        database.execute(f"create table tickets ({', '.join(COLUMNS)})")
        database.executemany("insert into tickets values (?, ?, ?, ?, ?, ?)", rows)
    mail = (
        "From x Wed Mar  4 09:15:00 2026\nMessage-ID: <{}@example.org>\nDate: {}\nSubject: {}\nFrom: {}\nTo: "
        "help@fernhollow.example\n\n{}\n\n"
    )
    files.write(
        folder / "tickets.mbox",
        "".join(
            mail.format(row[0], format_datetime(datetime.fromisoformat(row[1])), *row[2:4], row[5]) for row in rows
        ),
    )
    zendesk = (
        {
            "id": one["id"],
            "created_at": one["created_at"],
            "subject": one["subject"],
            "tags": [one["intent"]],
            "requester": one["customer"],
        }
        | {
            "comments": [
                {
                    "author_id": one["customer"]["id"] if message["role"] == "customer" else 1,
                    "public": message["role"] != "note",
                    "body": message["body"],
                    "created_at": message["sent_at"],
                }
                for message in one["messages"]
            ]
        }
        for one in tickets
    )
    files.write_lines(folder / "zendesk.json", zendesk)


def run(options):
    results = {}
    for size in options.sizes:
        folder = fresh("formats")
        with (invented(size, options.seed) / "tickets.jsonl").open("rb") as lines:
            _write(folder, [orjson.loads(line) for line in islice(lines, size)])
        results[size] = {}
        for path in sorted(folder.iterdir()):
            place = workspace("formats-workspace", folder / "tickets.csv" if path.suffix == ".db" else path)
            if path.suffix == ".db":
                files.write(place / "goldcase.yaml", "sources: [{sql: {query: select * from tickets}}]\n")
            results[size][path.name] = measure(
                "goldcase", "build", "--dry-run", cwd=place, env={"GOLDCASE_SQL_URL": f"sqlite:///{path}"}
            ).figures()
    return results
