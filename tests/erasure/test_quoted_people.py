from tests.helpers import (
    goldcase,
    shared_bytes,
    ticket,
    workspace,
)


def test_forget_finds_a_person_who_is_only_quoted_after_the_tickets_are_gone(tmp_path):
    quoting = ticket("Please help him.\n\n> From: tomas at example dot org\n> My kettle leaks.", intent="x")
    folder = workspace(tmp_path, [quoting, ticket("The bench is too tall for us.", "2", intent="x")])
    goldcase(folder, "build")
    goldcase(folder, "clear")
    (tmp_path / "tickets.jsonl").unlink()
    assert len(goldcase(folder, "forget", "tomas@example.org", "--yes", "--json").json["cases"]) == 1
    assert b"kettle" not in shared_bytes(folder)
    assert [row["purged"] for row in goldcase(folder, "log", "--json").json] == [0, 1]
