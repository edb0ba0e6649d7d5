import json

from tests.helpers import ticket
from tests.sampling.describing import column, described


def test_state_is_as_of_the_ticket_s_arrival(tmp_path):
    (tmp_path / "plans.csv").write_text(
        "customer,since,plan,spend\n77,2026-01-01,basic,5\n77,2026-03-01,club,250\n77,2026-03-04,gone,0\n"
    )
    tickets = [
        ticket("It broke", day, intent="x", customer={"id": 77}) | {"created_at": f"2026-{day}T09:00:00Z"}
        for day in ("02-01", "03-04")
    ]
    table = {
        "path": "plans.csv",
        "key": "customer",
        "valid_from": "since",
        "state": {"plan": "plan", "spend": "spend"},
        "fixture": "get_plan",
        "columns": ["plan"],
    }
    found = described(
        tmp_path,
        tickets,
        state={"tables": [table], "history": True, "by": ["contact", "plan", "spend"], "bins": {"spend": [100]}},
    )
    assert column(found, "state") == {
        "02-01": "contact=first, plan=basic, spend=<100",
        "03-04": "contact=repeat, plan=club, spend=100+",
    }
    assert json.loads(column(found, "state_values")["03-04"]) == {"contact": "repeat", "plan": "club", "spend": 250}
    assert column(found, "joined")["02-01"] == '"get_plan":{"plan":"basic"}'
