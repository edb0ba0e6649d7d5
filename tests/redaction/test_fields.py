"""State, fixtures and the other strings of a ticket."""

from tests.helpers import goldcase, read_lines, ticket, write_lines
from tests.redaction.samples import ILSE, redacted


def test_one_value_has_one_token_in_every_part_and_json_stays_json():
    fixtures = {
        "get_order": {
            "id": 5531907,
            "total": 84.2,
            "price": 3,
            "ship_to": {"name": "Ilse Varnock", "city": "Leeds", "country": "GB"},
        },
        "by_mail": {"ilse@example.org": {"items": [{"name": "Oak tray", "qty": 2}]}},
    }
    result = redacted(
        "Where is 5531907?\nIlse",
        subject="Order 5531907",
        customer=ILSE,
        fixtures=fixtures,
        state={"plan": "club", "owner": "Varnock"},
        **{"from": "Ilse Varnock <ilse@example.org>"},
    ).ticket
    assert result["subject"] == "Order [ORDER_1]"
    assert result["messages"][0] == {
        "role": "customer",
        "from": "[PERSON_1] <[EMAIL_1]>",
        "body": "Where is [ORDER_1]?\n[PERSON_1.first]",
    }
    assert result["state"] == {"plan": "club", "owner": "[PERSON_1.last]"}
    assert result["fixtures"] == {
        "get_order": {
            "id": "[ORDER_1]",
            "total": 84.2,
            "price": 3,
            "ship_to": {"name": "[PERSON_1]", "city": "[ADDRESS_1]", "country": "GB"},
        },
        "by_mail": {"[EMAIL_1]": {"items": [{"name": "Oak tray", "qty": 2}]}},
    }


def test_field_names_survive_a_customer_who_shares_them():
    fixtures = {"get_order": {"id": "A-5531", "price": 3}}
    assert redacted("Hello", customer={"name": "Ida Price"}, fixtures=fixtures).ticket["fixtures"] == {
        "get_order": {"id": "[ORDER_1]", "price": 3}
    }
    assert "id" in redacted("Hello", customer={"name": "Ida Dunn"}, fixtures=fixtures).ticket["fixtures"]["get_order"]


def test_explain_never_shows_the_value(tmp_path):
    write_lines(tmp_path / "in.jsonl", [ticket("Write to odile@example.org", "t7")])
    outcome = goldcase(tmp_path, "redact", "in.jsonl", "-o", "out.jsonl", "--explain", "--json")
    assert outcome.json["findings"] == [
        {
            "ticket": "t7",
            "type": "EMAIL",
            "token": "[EMAIL_1]",
            "place": "messages[0].body",
            "start": 9,
            "end": 26,
            "recognizer": "email",
            "score": 1,
        }
    ]
    assert "odile" not in outcome.out
    assert read_lines(tmp_path / "out.jsonl") == [ticket("Write to [EMAIL_1]", "t7")]


def test_a_field_goes_by_its_name_whatever_it_holds():
    fixtures = {"get_order": {"address_line": "Hafod Wen", "contactName": "Sun Park", "item": {"name": "Otis stool"}}}
    assert redacted("Where is it?", fixtures=fixtures).ticket["fixtures"] == {
        "get_order": {"address_line": "[ADDRESS_1]", "contactName": "[PERSON_1]", "item": {"name": "Otis stool"}}
    }


def test_keys_that_name_a_field_or_a_tool_stay_and_a_persons_goes():
    fixtures = {"restore_rota": {"eta": "soon"}, "by_login": {"nadia_voss": 1, "voss_nadia": 2}}
    done = redacted("Hello", fixtures=fixtures).ticket["fixtures"]
    assert done["restore_rota"] == {"eta": "soon"}
    assert "nadia" not in str(done) and "voss" not in str(done)
