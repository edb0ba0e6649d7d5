"""A JSON document is read a record at a time, wherever the text that is held happens to end."""

import json

import pytest

from goldcase.errors import BadInput
from goldcase.schemas.settings import FileOptions
from goldcase.sources import inputs, json_stream, pages, records
from tests.sources.samples import COMMENTS, T1, read_source

RECORDS = [{"id": number, "a": [1.5e30, False, None], "b": 'Tür "]}, 😀'} for number in range(9)]


def read(tmp_path, text):
    (tmp_path / "a.json").write_text(text, encoding="utf-8")
    return [record for _, record in records.read(inputs.find("a.json", tmp_path)[0], FileOptions())]


@pytest.mark.parametrize("held", [1, 7, 2**20])
@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS),
        json.dumps({"count": 123456789, "links": [1, 2], "tickets": RECORDS, "next": {"data": []}}, indent=1),
        json.dumps({"_embedded": {"conversations": RECORDS}, "page": 1}, indent=1),
        "\n".join(json.dumps(record, indent=1) for record in RECORDS),
        "\n".join(json.dumps({"tickets": some}, indent=1) for some in (RECORDS[:4], RECORDS[4:])),
        json.dumps(dict(enumerate(RECORDS)), indent=1),
    ],
    ids=["list", "page", "embedded", "series", "series of pages", "pandas"],
)
def test_every_form(tmp_path, monkeypatch, text, held):
    monkeypatch.setattr(json_stream, "READ_CHARS", held)
    assert read(tmp_path, text) == RECORDS
    stripe = records.read(inputs.find("a.json", tmp_path)[0], FileOptions(), stripe=(1, 3))
    assert list(stripe) == list(enumerate(RECORDS, 1))[1::3]


def test_what_other_tools_leave_in_json_is_mended(tmp_path):
    assert read(tmp_path, '[{"a": NaN, "b": "cut \\ud83d"}]') == [{"a": None, "b": "cut \ufffd"}]


@pytest.mark.parametrize(
    ("text", "line"), [('[\n{"a": 1},\n{"a": 2}\n{"a": 3}]', 4), ('{"tickets": [\n {"a": 1},\n {"a"', 3), ("[1]\nx", 2)]
)
def test_damage_is_named_by_its_line(tmp_path, monkeypatch, text, line):
    monkeypatch.setattr(json_stream, "READ_CHARS", 3)
    with pytest.raises(BadInput, match=f"line {line}: not valid JSON"):
        read(tmp_path, text)


def test_a_value_that_must_be_held_has_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(json_stream, "READ_CHARS", 3)
    monkeypatch.setattr(records, "MAX_DOCUMENT_BYTES", 50)
    with pytest.raises(BadInput, match="line 1: a JSON value of over"):
        read(tmp_path, json.dumps(dict(enumerate(RECORDS)), indent=1))


def test_a_ticket_finds_its_people_among_many_listed_after_it(tmp_path):
    users = [{"id": number, "name": f"Name {number}", "role": "agent"} for number in range(pages.FEW_USERS + 1)]
    users.append({"id": 77, "name": "Ilse Varnock", "role": "end-user"})
    ticket = {"id": 1, "created_at": T1, "description": "It broke.", "requester_id": 77, "comments": COMMENTS}
    (tmp_path / "a.json").write_text(json.dumps({"tickets": [ticket], "users": users}, indent=1))
    senders = [message["from"] for message in read_source(tmp_path / "a.json").tickets["1"]["messages"]]
    assert senders == ["Ilse Varnock", "Name 5", "Name 5"]


def test_a_large_file_with_a_page_on_each_line(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "RANGE_BYTES", 100)
    lines = [json.dumps({"tickets": [{"id": number, "created_at": T1, "body": "It broke."}]}) for number in range(1, 6)]
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    assert sorted(read_source(tmp_path / "a.jsonl").tickets) == list("12345")
