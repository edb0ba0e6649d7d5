"""What `init` and a dry run say of a source, so that a wrong guess is seen at once."""

import pytest

from tests.helpers import goldcase, read_lines
from tests.sources.samples import T1, T2


def init(folder, text, *options, code=0):
    (folder / "t.csv").write_text(text)
    return goldcase(folder, "init", "ws", "--tickets", "t.csv", *options, code=code)


def test_init_ends_with_two_tickets_structure_and_none_of_their_text(tmp_path):
    rows = f"1,{T1},customer,It broke.\n2,{T1},customer,Hm\n3,{T1},customer,It fell.\n3,{T2},agent,Sorry!\n"
    shown = init(tmp_path, f"id,date,role,body\n{rows}").out
    assert [line.split() for line in shown.splitlines()[-4:] if "ticket" not in line] == [
        ["customer", T1, "9"],
        ["customer", T1, "8"],
        ["agent", T2, "6"],
    ]
    assert "broke" not in shown


@pytest.mark.parametrize(
    ("rows", "options", "advice"),
    [
        (f"1,{T1},Ilse,It broke.\n1,{T2},Sam,Sorry!\n", [], "map `role` to the column"),
        (f"1,{T1},agent,It broke.\n2,{T2},agent,It fell.\n", ["--map", "role=who"], "roles are probably misread"),
    ],
)
def test_the_likely_mapping_is_named_when_most_tickets_fall_out(tmp_path, rows, options, advice):
    assert advice in init(tmp_path, f"id,date,who,body\n{rows}", *options).out
    run = goldcase(tmp_path / "ws", "build", "--dry-run", code=None)
    assert advice in run.out + run.err and "--as-of" not in run.err


def test_long_or_numbered_column_names_are_still_a_header(tmp_path):
    header = "Ref,What did the customer tell us when they first got in touch,Spend in 2025,Opened by,Team"
    refusal = init(tmp_path, f"{header}\nA-1,It broke,12,Sam,North\nA-2,It fell,14,Sam,North\n", code=2).err
    assert "Its columns: Ref, What did the customer" in refusal


def test_a_missing_date_is_never_invented(tmp_path):
    (tmp_path / "t.csv").write_text("id,body\n1,It broke.\n")
    goldcase(tmp_path, "redact", "t.csv", "-o", "out.jsonl")
    assert read_lines(tmp_path / "out.jsonl") == [{"id": "1", "messages": [{"role": "customer", "body": "It broke."}]}]
