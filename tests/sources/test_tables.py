import csv
import gzip
import io
import json
import zipfile
from dataclasses import replace
from datetime import datetime

import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from goldcase.errors import BadInput
from goldcase.schemas.settings import Company, Source
from goldcase.sources import inputs, reader
from tests.helpers import goldcase, ticket, write_lines

HEADER = ["Ticket ID", "Created at", "Description", "Category"]
ROWS = [
    ["00123", "2026-03-04 09:15", 'Héllo,\nit "broke"; twice', "refund"],
    ["7", "2026-03-25 10:00", "=Where is it?", "status"],
]
EXPECTED = [
    ("00123", "2026-03-04T09:15:00Z", 'Héllo,\nit "broke"; twice', "refund"),
    ("7", "2026-03-25T10:00:00Z", "=Where is it?", "status"),
]


def read(path, skipped=None, **options):
    return list(
        reader.read_paths([str(path)], Source(path="", **options), Company(), [] if skipped is None else skipped)
    )


def essentials(path, **options):
    return [
        (one["id"], one["created_at"], one["messages"][0]["body"], one.get("intent")) for one in read(path, **options)
    ]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def dated(*dates):
    return as_csv([HEADER, *([row[0], date, *row[2:]] for row, date in zip(ROWS, dates, strict=True))]).encode()


CLEAN = as_csv([HEADER, *ROWS])


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "\r\n").encode(),
        as_csv([HEADER, *ROWS], delimiter=";").encode(),
        as_csv([HEADER, *ROWS], delimiter="\t").encode(),
        ("sep=;\n" + as_csv([HEADER, *ROWS], delimiter=";")).encode(),
        as_csv([["Ticket export"], [], [name.upper() for name in HEADER], ROWS[0], ["", "", "", ""], ROWS[1]]).encode(),
        dated("04/03/2026 09:15", "25/03/2026 10:00"),
        dated("3/4/26 9:15 AM", "3/25/26 10:00 AM"),
        dated("4 March 2026 09:15", "Wed, 25 Mar 2026 11:00:00 +0100"),
        dated("1772615700", "1774432800000"),
    ],
)
def test_a_table_as_people_save_it(tmp_path, content):
    (path := tmp_path / "export [1].csv").write_bytes(content)
    assert essentials(path) == EXPECTED


def test_archives_workbooks_and_parquet_give_the_same_tickets(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as archive:
        archive.writestr("inner/b.csv", CLEAN)
    pl.DataFrame(ROWS, HEADER, orient="row").write_parquet(tmp_path / "c.parquet")
    (tmp_path / "d.json").write_text(
        json.dumps({"tickets": [dict(zip(HEADER, row, strict=True)) for row in ROWS]}, indent=2)
    )
    book = openpyxl.Workbook()
    for row in [["Title"], HEADER, *([row[0], datetime.fromisoformat(row[1]), *row[2:]] for row in ROWS)]:
        book.active.append(row)
    book.active["C4"].data_type = "s"
    book.save(tmp_path / "e.xlsx")
    assert essentials(tmp_path) == EXPECTED * 5
    assert essentials(tmp_path / "*.parquet") == EXPECTED


def test_a_sheet_of_notes_is_passed_over_and_a_second_of_data_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["B2"] = "Exported for the spring review"
    data = book.create_sheet("Tickets")
    for row in ([], HEADER, *ROWS):
        data.append([None, *row])
    data["D4"].data_type = "s"
    book.save(tmp_path / "e.xlsx")
    assert essentials(tmp_path) == EXPECTED
    book.copy_worksheet(data)
    book.save(tmp_path / "e.xlsx")
    with pytest.raises(BadInput, match="several sheets"):
        essentials(tmp_path)


def test_line_breaks_inside_fields_lose_no_row(tmp_path):
    (path := tmp_path / "t.csv").write_text(
        "id,body,date\n" + "".join(f'{number},"Hello,\nit broke",2026-03-04\n' for number in range(20_000))
    )
    assert len(read(path)) == 20_000


def test_dates_are_never_guessed(tmp_path):
    (path := tmp_path / "t.csv").write_bytes(dated("04/03/2026", "05/03/2026"))
    with pytest.raises(BadInput, match="date_order: day-first"):
        read(path)
    assert read(path, date_order="month-first", timezone="Europe/Berlin")[0]["created_at"] == "2026-04-02T22:00:00Z"
    path.write_bytes(dated("25/03/2026", "03/25/2026"))
    with pytest.raises(BadInput, match="some dates are not day-first"):
        read(path)


def test_bad_rows_are_listed_by_line_and_broken_files_refused(tmp_path):
    good = "".join(f"{number},2026-03-04,Fine,x\n" for number in range(10, 30))
    (path := tmp_path / "t.csv").write_text(f"{','.join(HEADER)}\n1,2026-03-04,Hello, secret,x\n2,soon,Hi,x\n{good}")
    skipped = []
    assert len(read(path, skipped)) == 20
    assert [(row.line, row.reason) for row in skipped] == [(2, "too many fields"), (3, "no readable date")]
    path.write_text(f'{",".join(HEADER)}\n1,2026-03-04,"never closed secret,x\n{good}')
    with pytest.raises(BadInput, match="line 2: a quoted field") as error:
        read(path)
    assert "secret" not in str(error.value)


def test_rows_of_messages_are_joined_into_tickets(tmp_path):
    rows = [
        ["ticket_id", "sent_at", "author_type", "private", "text", "plan"],
        ["1", "2026-03-04T11:00:00Z", "Agent", "true", "A note", "cancelled"],
        ["1", "2026-03-04T09:00:00Z", "End user", "false", "It broke", "club"],
        ["1", "2026-03-04T10:00:00Z", "Agent", "false", "Sorry", "club"],
    ]
    (path := tmp_path / "t.csv").write_text(as_csv(rows))
    (found,) = read(path)
    assert [(message["role"], message["body"]) for message in found["messages"]] == [
        ("customer", "It broke"),
        ("agent", "Sorry"),
        ("note", "A note"),
    ]
    assert (found["created_at"], found["state"]) == ("2026-03-04T09:00:00Z", {"plan": "club"})


def test_byte_ranges_give_each_line_once_with_its_number(tmp_path, monkeypatch):
    lines = [json.dumps(ticket("x" * (number % 50), str(number))) for number in range(300)]
    lines[200] = "{broken"
    (path := tmp_path / "t.jsonl").write_text("\n".join(lines))
    monkeypatch.setattr(inputs, "RANGE_BYTES", 1000)
    skipped = []
    assert [one["id"] for one in read(path, skipped)] == [str(number) for number in range(300) if number != 200]
    assert [row.line for row in skipped] == [201]


@pytest.mark.parametrize(
    ("header", "message"),
    [
        (
            "Id,Requester,Assignee,Via,Subject,Created at",
            "Zendesk's CSV export, which has no message text. Use Zendesk's full JSON export",
        ),
        ("Ticket ID,Date of Purchase,Ticket Description", "--map created_at=COLUMN"),
    ],
)
def test_init_says_what_is_missing(tmp_path, header, message):
    (tmp_path / "t.csv").write_text(f"{header}\n{','.join('1' for _ in header.split(','))}\n")
    assert message in goldcase(tmp_path, "init", "ws", "--tickets", "t.csv", code=2).err
    assert not (tmp_path / "ws").exists()


def test_init_shows_and_writes_the_mapping(tmp_path):
    (tmp_path / "t.csv").write_text(CLEAN)
    shown = goldcase(tmp_path, "init", "ws", "--tickets", "t.csv", "--map", "state.kind=Category").out
    assert "Description" in shown
    assert 'state.kind: "Category"' in (tmp_path / "ws" / "goldcase.yaml").read_text()
    assert (
        "Did you mean `Category`?"
        in goldcase(tmp_path, "init", "other", "--tickets", "t.csv", "--map", "intent=Catgory", code=2).err
    )
    (tmp_path / "ws" / "goldcase.yaml").write_text("sampling:\n  sise: 5\n")
    assert "`sampling.sise` is not known. Did you mean `size`?" in goldcase(tmp_path / "ws", "status", code=2).err


def test_input_past_a_limit_is_counted_or_refused(tmp_path):
    deep = {}
    for _ in range(60):
        deep = {"a": deep}
    long_thread = ticket("x") | {"messages": ticket("x")["messages"] * 5001}
    skipped = []
    read(
        write_lines(
            tmp_path / "t.jsonl", [ticket("fine"), ticket("x" * 2_000_001), long_thread, ticket("x", fixtures=deep)]
        ),
        skipped,
    )
    assert [row.reason for row in skipped] == [
        "a message over 2,000,000 characters",
        "over 5,000 messages",
        "fixtures nested over 40 deep",
    ]
    with (
        zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("t.csv", "w") as member,
    ):
        for _ in range(300):
            member.write(bytes(2**20))
    with pytest.raises(BadInput, match="unpacks to more than"):
        read(tmp_path / "bomb.zip")


@given(
    st.sampled_from(["t.csv", "t.jsonl", "t.mbox"]),
    st.lists(
        st.tuples(
            st.integers(0, 400), st.binary(max_size=3) | st.sampled_from([b'"', b"\n", b",", b"null", b"[", b"=?"])
        ),
        max_size=5,
    ),
)
def test_damaged_files_are_read_or_refused_but_never_crash(tmp_path_factory, name, damage):
    mail = (
        b"From x Wed Mar  4 09:15:00 2026\nFrom: A <a@example.org>\nDate: Wed, 4 Mar 2026 09:15:00 +0000\n"
        b"Content-Type: text/html; charset=utf-8\n\n<p>Hi</p>\n"
    )
    content = bytearray(
        {
            "t.csv": CLEAN.encode(),
            "t.jsonl": json.dumps(ticket("Hi", state={"a": 1}, tags=["x"])).encode(),
            "t.mbox": mail,
        }[name]
    )
    for position, patch in damage:
        content[position % len(content) : position % len(content) + 1] = patch
    (path := tmp_path_factory.mktemp("fuzz") / name).write_bytes(content)
    try:
        found = read(path)
    except BadInput as error:
        assert name in str(error)
    else:
        assert all(one["id"] and one["messages"] for one in found)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl.gz"])
def test_a_file_read_in_stripes_gives_each_ticket_once(tmp_path, suffix):
    table = pl.DataFrame({"id": range(101), "created": "2026-03-04", "body": 'It "broke",\n\nagain'})
    path = tmp_path / f"t.{suffix}"
    path.write_bytes(gzip.compress(table.write_ndjson().encode()))
    if suffix != "jsonl.gz":
        getattr(table, f"write_{suffix}")(path)
    (piece,) = reader.plan(Source(path=str(path)), tmp_path, Company())
    stripes = [[one["id"] for one, _ in reader.read(replace(piece, stripe=(mine, 3)))] for mine in range(3)]
    assert all(stripes) and sorted(int(one_id) for ids in stripes for one_id in ids) == list(range(101))


def test_init_finds_the_company_and_the_writers_in_a_table_of_messages(tmp_path):
    (tmp_path / "t.csv").write_text(
        "Ticket No.;Date;Author type;Author name;Author email;Customer No.;Message\n"
        "1;2026-03-04;Customer;Ilse Varnock;ilse@example.org;K77;It broke.\n"
        "1;2026-03-05;Agent;Odile Quill;odile@spokewheel.example;K77;Sorry!\n"
    )
    assert "never redacted: Spokewheel" in goldcase(tmp_path, "init", "ws", "--tickets", "t.csv").out
    (found,) = reader.read_paths([str(tmp_path / "t.csv")], Source(path="t.csv"), Company(), [])
    assert (found["customer"], found["messages"][0]["from"]) == ({"id": "K77"}, "Ilse Varnock <ilse@example.org>")


def test_a_first_row_of_data_is_not_shown_as_column_names(tmp_path):
    (tmp_path / "t.csv").write_text("A-55310,Email,Ilse Varnock,It broke\nA-55311,Email,Tomas Quill,It fell\n")
    assert "Varnock" not in goldcase(tmp_path, "init", "ws", "--tickets", "t.csv", code=2).err
