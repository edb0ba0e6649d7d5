import csv
import json

import pytest

from goldcase.sources import call_files
from tests.evaluation.world import CALLS, CUSTOMER, ORDER, run_agent
from tests.helpers import cases, edit, goldcase, shared_bytes, write_lines

ARGS, RESULT = json.dumps(ORDER), '{"status": "shipped"}'
FUNCTION = {"name": "get_order", "arguments": ARGS}


def otlp(**attributes):
    return [
        {"key": key.replace("_", ".").replace("gen.ai", "gen_ai"), "value": {"stringValue": value}}
        for key, value in attributes.items()
    ]


TOOL_SPAN = otlp(gen_ai_tool_name="get_order", gen_ai_tool_call_arguments=ARGS, gen_ai_tool_call_result=RESULT)
PARTS = [
    {"role": "assistant", "parts": [{"type": "tool_call", "id": "a", "name": "get_order", "arguments": ORDER}]},
    {"role": "tool", "parts": [{"type": "tool_call_response", "id": "a", "response": RESULT}]},
]
FORMS = {
    "own": {"ticket": "T1", "tool": "get_order", "args": ORDER, "result": RESULT},
    "chat": {
        "id": "T1",
        "messages": [
            {"role": "assistant", "tool_calls": [{"id": "a", "type": "function", "function": FUNCTION}]},
            {"role": "tool", "tool_call_id": "a", "name": "get_order", "content": RESULT},
        ],
    },
    "responses": {
        "metadata": {"ticket": "T1"},
        "input": [
            {"type": "function_call", "id": "fc", "call_id": "a", **FUNCTION},
            {"type": "function_call_output", "call_id": "a", "output": RESULT},
        ],
    },
    "anthropic": {
        "ticket": "T1",
        "messages": [
            {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "get_order", "input": ORDER}]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": RESULT}]},
        ],
    },
    "otlp": {
        "resourceSpans": [
            {
                "scopeSpans": [
                    {
                        "spans": [
                            {"traceId": "t", "startTimeUnixNano": "1772616000000000000", "attributes": TOOL_SPAN},
                            {"traceId": "t", "attributes": otlp(ticket_id="T1")},
                        ]
                    }
                ]
            }
        ]
    },
    "console": {
        "context": {"trace_id": "0x1"},
        "attributes": {"gen_ai.conversation.id": "T1", "gen_ai.input.messages": json.dumps(PARTS)},
    },
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("indent", "encoding"), [(None, "utf-8"), (2, "utf-16")])
def test_every_form_of_recording_gives_the_same_call(tmp_path, form, indent, encoding):
    (tmp_path / "calls").write_text(json.dumps(FORMS[form], indent=indent), encoding=encoding)
    (recording,) = call_files.read(tmp_path / "calls")
    at = {"at": "2026-03-04T09:20:00Z"} if form == "otlp" else {}
    assert (recording.owner, recording.calls) == ("T1", [{"tool": "get_order", "args": ORDER, "result": RESULT, **at}])


def import_calls(root, *calls, code=0):
    return goldcase(root, "fixtures", "import", write_lines(root.parent / "calls.jsonl", calls), "--json", code=code)


def test_imported_calls_get_the_cases_tokens_and_answer_after_a_release(recorded):
    (case_id,) = cases(recorded)
    other = {"order": "FH-77120458"}
    result = {"contact": "bram.oosterhout@mailbox.example", "orders": [other, ORDER], "owner": CUSTOMER}
    first = {"ticket": "T1", "tool": "get_customer", "args": {"email": CUSTOMER["email"]}, "result": result}
    report = import_calls(recorded, first, first | {"ticket": "T9"}).json
    assert (report["calls"], report["not_in_the_set"]) == (1, 1)
    assert import_calls(recorded, first).json["unchanged"] == 1
    import_calls(
        recorded,
        {"ticket": "T1", "tool": "get_order", "args": other, "error": "archived"},
        {"case": case_id, "tool": "get_order", "args": {"order": "[ORDER_1]"}, "result": {"status": "packed"}},
    )
    goldcase(recorded, "release")
    goldcase(recorded, "verify")
    source = """
def agent(case, tools):
    customer = tools.get_customer(email="[EMAIL_1]")
    return {"metadata": {"seen": [customer, *(tools.get_order(**order) for order in customer["orders"])]}}
"""
    orders = [{"order": "[ORDER_2]"}, {"order": "[ORDER_1]"}]
    assert run_agent(recorded, source)["metadata"]["seen"] == [
        {"contact": "[EMAIL_2]", "orders": orders, "owner": {"name": "[PERSON_1]", "email": "[EMAIL_1]"}},
        {"error": "archived"},
        {"status": "packed"},
    ]
    assert not any(value in shared_bytes(recorded).lower() for value in (b"varnock", b"oosterhout", b"77120458"))


def test_a_fix_reaches_imported_calls(recorded):
    (case_id,) = cases(recorded)
    import_calls(recorded, {"ticket": "T1", "tool": "get_customer", "args": {}, "result": {"hobby": "a wardrobe"}})
    goldcase(recorded, "release")
    assert b"wardrobe" in shared_bytes(recorded)
    goldcase(recorded, "fix", case_id, "wardrobe", "--yes")
    assert "wardrobe" not in json.dumps(cases(recorded))
    assert not any("wardrobe" in file.read_text() for file in recorded.glob("labels/golden/*"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ({"tool": "get_order", "args": ORDER, "result": 1}, "line 2: no `ticket` or `case`"),
        ({"ticket": "T1", "tool": "get_order", "args": ORDER}, "line 2: a call with neither"),
        ({"ticket": "T1", "tool": "get_order", "args": "Varnock", "result": 1}, "line 2: a call whose `args`"),
        ({"ticket": "T1", "tool": "get_order", "args": {"order": "[ORDER_9]"}, "result": 1}, "[ORDER_9]"),
    ],
)
def test_a_bad_line_imports_nothing(recorded, line, message):
    before = shared_bytes(recorded)
    error = import_calls(recorded, FORMS["own"], line, code=2).err
    assert message in error and "Varnock" not in error and shared_bytes(recorded) == before


def test_drift_from_a_schema_or_a_fresh_recording_is_found(recorded):
    assert goldcase(recorded, "fixtures", "check", "--json").json["unchecked"] == ["get_customer", "refund"]
    goldcase(recorded, "fixtures", "check", write_lines(recorded.parent / "fresh.jsonl", CALLS))
    edit(recorded / "goldcase.yaml", "total: {type: number}", "total: {type: string}")
    fresh = [
        {"tool": "get_customer", "result": {"name": "A", "tier": 2, "bram@mailbox.example": 1}},
        {"tool": "refund", "result": {"ok": True, "amount": "84.00"}},
    ]
    path = write_lines(recorded.parent / "fresh.jsonl", fresh)
    assert [
        one["what"] for one in goldcase(recorded, "fixtures", "check", path, "--json", code=1).json["problems"]
    ] == [
        "`result.email` is gone",
        "`result.tier` is new",
        "`total` breaks `type`",
        "`result.amount` is now text",
    ]


def test_redact_treats_calls_like_the_rest_of_a_ticket(recorded):
    goldcase(recorded, "redact", "../tickets.jsonl", "-o", "../redacted.jsonl")
    text = (recorded.parent / "redacted.jsonl").read_text()
    assert json.loads(text)["calls"][1]["args"] == {"order": "[ORDER_1]"} and "arnock" not in text


def test_a_sheets_fixtures_cell_is_imported_or_refused(recorded):
    path = recorded.parent / "sheet.csv"
    goldcase(recorded, "labels", "export", "-o", path)
    (row,) = csv.DictReader(path.read_text("utf-8-sig").splitlines(keepends=True))

    def send(cell, code=0):
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([row, (row | {"fixtures": cell}).values()])
        return goldcase(recorded, "labels", "import", path, "--labeller", "ana", "--json", code=code)

    edited = json.loads(row["fixtures"]) | {"get_customer": {"plan": "club"}}
    assert send(row["fixtures"].replace("\n", "\r\n")).json["reviews"] == 0
    assert "row 2: write `fixtures` as JSON" in send("plan is club", code=2).err
    assert "fixtures import" in send(json.dumps(edited | {"$calls": []}), code=2).err
    assert [send(json.dumps(edited)).json["reviews"] for _ in range(2)] == [1, 0]
    assert send(row["fixtures"]).json["reviews"] == 0
    assert "may have changed" in send(json.dumps(edited | {"get_customer": "basic"}), code=2).err
    goldcase(recorded, "release")
    assert cases(recorded)[row["case"]]["fixtures"] == edited
