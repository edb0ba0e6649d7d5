import json
import shutil
from unittest.mock import patch

import pytest

from goldcase.redaction import engine, leak_check
from goldcase.redaction.detectors import codes
from tests.helpers import cases, edit, goldcase, import_labels, shared_bytes, tags, ticket, workspace

BODIES = {
    "code": "Reservation ID: 7QDKMV was charged twice. Write to ilse@example.org.",
    "product": "Where is my lamp? Tomas Quill said that Odile Brandt would come with it.",
    "plain": "The bench wobbles, and I would like a refund.",
    "shared": "Nothing works since QX7K2MP9 came.",
}


@pytest.fixture
def missed(tmp_path):
    """A released set from a redactor that knew no codes."""
    tickets = [ticket(body, name, intent=name, customer={"id": name}) for name, body in BODIES.items()]
    folder = workspace(tmp_path, tickets, "--invented")
    engine._engine.cache_clear()
    with patch.object(codes, "find", lambda document: []), patch.object(leak_check, "identifiers_in", lambda *_: []):
        goldcase(folder, "build")
        label = {
            "case": by_intent(folder)["code"]["id"],
            "escalation": "resolve",
            "must_include": ["[EMAIL_1]"],
        }
        import_labels(folder, [label])
        goldcase(folder, "release")
    engine._engine.cache_clear()
    return folder


def by_intent(folder):
    return {case["intent"]: case for case in cases(folder).values()}


def body(folder, intent):
    return by_intent(folder)[intent]["input"]["messages"][0]["body"]


def test_verify_finds_what_was_missed_and_one_command_removes_it_from_every_version(missed):
    assert "goldcase reredact" in goldcase(missed, "verify", code=1).out
    before = by_intent(missed)
    assert "2 cases change" in goldcase(missed, "reredact", code=2).err
    assert by_intent(missed) == before

    (missed.parent / "exported.jsonl").unlink()
    goldcase(missed, "reredact", "--yes")
    assert b"7QDKMV" not in shared_bytes(missed)
    assert body(missed, "code") == "Reservation ID: [ID_1] was charged twice. Write to [EMAIL_1]."
    assert by_intent(missed)["code"]["label"]["must_include"] == ["[EMAIL_1]"]
    assert by_intent(missed)["plain"] == before["plain"]
    goldcase(missed, "verify")
    versions = tags(missed)
    goldcase(missed, "reredact")
    assert tags(missed) == versions


def test_a_word_to_keep_comes_back_only_where_the_raw_ticket_is(missed):
    edit(missed / "goldcase.yaml", "keep: []", "keep: [Odile Brandt]")
    source = missed.parent / "tickets.jsonl"
    source.rename(source.with_suffix(".away"))
    shutil.rmtree(missed / ".goldcase" / "tickets")
    assert "no word can be restored" in goldcase(missed, "reredact", "--yes").out
    assert body(missed, "product") == "Where is my lamp? [PERSON_1] said that [PERSON_2] would come with it."
    source.with_suffix(".away").rename(source)
    goldcase(missed, "reredact", "--yes")
    assert body(missed, "product") == "Where is my lamp? [PERSON_1] said that Odile Brandt would come with it."


def test_a_code_that_many_customers_write_stays_and_a_clone_accepts_it(missed):
    with (missed.parent / "tickets.jsonl").open("a") as file:
        for number in range(3):
            file.write(
                json.dumps(ticket("Is QX7K2MP9 in stock?", f"more{number}", customer={"id": str(number)})) + "\n"
            )
    goldcase(missed, "reredact", "--yes")
    assert body(missed, "shared") == BODIES["shared"]
    (missed / ".goldcase" / "vocabulary.json").unlink()
    goldcase(missed, "verify")
