import json
import textwrap

import pytest

from goldcase.sources import inputs
from tests.helpers import goldcase, invented, ticket, write_lines
from tests.overlaps.samples import REQUEST, SHORT, chat, overlaps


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
    assert "would be lost" in goldcase(tmp_path, *command, "corpus/part-00000", code=2).err
    (tmp_path / "corpus" / name).write_text(content)
    error = goldcase(tmp_path, *command, "out.jsonl", code=2).err
    assert name in error and advice in error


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
