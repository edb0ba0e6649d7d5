import pytest

from goldcase.sources import one_sender
from tests.helpers import goldcase, invented, write_lines


@pytest.mark.parametrize("customers", [[None] * 50, ["a"] * 5, ["a"] * 30 + [str(number) for number in range(100)], []])
def test_nothing_is_said_of_unnamed_few_or_varied_customers(customers):
    assert one_sender.notes(customers) == []


def test_init_and_build_tell_of_one_sender_behind_most_tickets(tmp_path):
    tickets = invented(60)
    for one in tickets[:45]:
        one["customer"] = {"email": "list@example.org"}
    write_lines(tmp_path / "tickets.jsonl", tickets)
    for done in (
        goldcase(tmp_path, "init", "ws", "--tickets", "tickets.jsonl"),
        goldcase(tmp_path / "ws", "build", "--size", "5", "--dry-run"),
    ):
        shown = " ".join((done.out + done.err).split())
        assert "One sender is the customer of 75%" in shown and "list@example.org" not in shown
