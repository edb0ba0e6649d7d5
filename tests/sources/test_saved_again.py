"""A table gives the same tickets however it was last saved, or says what is wrong."""

import pytest

from goldcase.errors import BadInput
from tests.helpers import goldcase, read_lines, ticket, write_lines
from tests.sources.samples import T1, T2, T3, THREAD, read_source


def read(folder, text, name="t.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return read_source(folder / name)


@pytest.mark.parametrize(
    ("column", "public", "private"),
    [
        ("is_private", "0.0", "1.0"),
        ("Internal", "FALSCH", "WAHR"),
        ("private", "", "x"),
        ("private", "f", "unheard of"),
        ("is_public", "TRUE", ""),
        ("Visibility", "Public", "Internal"),
        ("kind of entry", "Reply", "Note"),
    ],
)
def test_private_rows_however_they_are_marked(tmp_path, column, public, private):
    rows = f"1,{T1},{public},End User,It broke.\n1,{T2},{private},Agent,Check stock.\n1,{T3},{public},Agent,Sorry!\n"
    assert read(tmp_path, f"ticket_id,created_at,{column},written by,body\n{rows}").threads == {"1": THREAD}


@pytest.mark.parametrize(("column", "asks", "answers"), [("inbound", "1.0", "0.0"), ("From agent", "No", "Yes")])
def test_a_column_of_yes_and_no_gives_the_roles(tmp_path, column, asks, answers):
    found = read(tmp_path, f"id,date,{column},body\n1,{T1},{asks},It broke.\n1,{T3},{answers},Sorry!\n")
    assert found.threads == {"1": [THREAD[0], THREAD[2]]}


@pytest.mark.parametrize("written", ["100000", "100000.0", '"100,000"', "100 000", "'100000", '"=""100000"""'])
def test_an_id_has_one_spelling(tmp_path, written):
    one = read(tmp_path, f"id,date,customer id,body\n{written},{T1},{written},It broke.\n").tickets["100000"]
    assert one["customer"] == {"id": "100000"}


def test_a_corpus_names_the_same_id_in_another_spelling(tmp_path):
    write_lines(tmp_path / "t.jsonl", [ticket("It broke.", "100000.0"), ticket("It fell.", "100001")])
    (tmp_path / "ids.csv").write_text("ticket_id\n100000\n100001.0\n")
    goldcase(tmp_path, "overlap", "t.jsonl", "--against", "ids.csv", "-o", "out.jsonl")
    assert [hit["id"] for hit in read_lines(tmp_path / "out.jsonl")] == ["100000", "100001"]


def test_ids_that_a_spreadsheet_rounded_are_refused(tmp_path):
    (tmp_path / "t.csv").write_text(f"id,date,body\n3.60012E+11,{T1},It broke.\n3.60012E+11,{T2},It fell.\n")
    assert "open the id column as text" in goldcase(tmp_path, "init", "ws", "--tickets", "t.csv", code=2).err


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "t.csv",
            f",id,created_at,messages\n0,7.0,{T1},\"[{{'role': 'customer', 'body': 'It broke.', 'to': None}}]\"\n",
        ),
        ("t.json", '{"id":{"0":7},"created_at":{"0":1772614800000},"body":{"0":"It broke."}}'),
        ("t.json", '{"0":{"id":7,"created_at":1772614800000,"body":"It broke."}}'),
        ("t.json", '{"columns":["id","created_at","body"],"index":[0],"data":[[7,1772614800000,"It broke."]]}'),
    ],
)
def test_tickets_as_pandas_writes_them(tmp_path, name, text):
    found = read(tmp_path, text, name)
    assert (found.threads, found.tickets["7"]["created_at"]) == ({"7": THREAD[:1]}, T1)


def test_gaps_and_numbers_as_pandas_writes_them(tmp_path):
    header = "id;date;subject;tags;state.refunds;fixtures.get_order.total;body"
    one = read(tmp_path, f"{header}\n7;{T1};NaN;[];3,0;84,2;It broke.\n").tickets["7"]
    assert {name: one.get(name) for name in ("subject", "tags", "state", "fixtures")} == {
        "subject": None,
        "tags": None,
        "state": {"refunds": 3},
        "fixtures": {"get_order": {"total": 84.2}},
    }


def test_a_helpdesks_records_flattened_into_a_table(tmp_path):
    header = "id,created_at,source.body,source.author.type,conversation_parts.conversation_parts"
    parts = "[{'part_type': 'note', 'body': 'Check stock.', 'created_at': 1772618400}]"
    assert read(tmp_path, f'{header}\n7,1772614800,<p>It broke.</p>,user,"{parts}"\n').threads == {"7": THREAD[:2]}


def test_one_persons_consecutive_rows_are_one_turn(tmp_path):
    rows = [
        (T1, "customer", "Hi."),
        (T1, "customer", "It broke."),
        (T2, "agent", "Sorry!"),
        ("2026-03-09", "agent", "Sent."),
    ]
    found = read(tmp_path, "id,date,author_role,body\n" + "".join(f"1,{','.join(row)}\n" for row in rows))
    assert found.threads["1"] == [("customer", "Hi.\nIt broke."), ("agent", "Sorry!"), ("agent", "Sent.")]


def test_an_address_column_that_changes_with_the_role_names_the_writer(tmp_path):
    rows = f"1,{T1},customer,ilse@example.org,It broke.\n1,{T2},agent,sam@shop.example,Sorry!\n"
    messages = read(tmp_path, f"id,date,role,email,body\n{rows}").tickets["1"]["messages"]
    assert [message["from"] for message in messages] == ["ilse@example.org", "sam@shop.example"]


def test_rows_are_threaded_by_the_column_that_repeats(tmp_path):
    rows = f"1,c7,{T1},customer,It broke.\n2,c7,{T3},agent,Sorry!\n"
    assert read(tmp_path, f"id,Chat #,date,author_role,body\n{rows}").threads == {"c7": [THREAD[0], THREAD[2]]}


def test_a_thread_with_an_unreadable_row_is_set_aside(tmp_path):
    found = read(
        tmp_path, f"id,date,role,body\n1,soon,customer,It broke.\n1,{T2},agent,Sorry!\n1,{T3},customer,Well?\n"
    )
    assert found.set_aside == {"1": "a message of it could not be read"}


def test_rows_of_messages_without_a_role_are_refused(tmp_path):
    with pytest.raises(BadInput, match="--map role=COLUMN"):
        read(tmp_path, f"id,date,private,body\n1,{T1},no,It broke.\n1,{T2},no,Sorry!\n")
