from datetime import date

from tests.helpers import ticket
from tests.sampling.describing import described


def test_every_ticket_is_eligible_or_counted(tmp_path):
    others = [
        ticket("Hi", "spam", tags=["spam"]),
        ticket("Hi", "bounce", **{"from": "MAILER-DAEMON@example.org"}),
        ticket(" ", "blank"),
        ticket("Hi", "old") | {"created_at": "2020-01-01"},
        ticket("Hi", "staff") | {"messages": [{"role": "agent", "body": "Hi"}]},
        {"id": "bad"},
    ]
    found = described(tmp_path, [ticket("It broke", str(number), intent="x") for number in range(3)] + others)
    assert (len(found.rows), found.as_of) == (3, date(2026, 3, 4))
    assert +found.dropped == {
        "spam": 1,
        "bounce": 1,
        "no text": 1,
        "before 2025-03-05": 1,
        "no customer message": 1,
        "no date": 1,
    }
