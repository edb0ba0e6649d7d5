"""What the stubs answer: recorded calls, refusals and the knowledge base."""

import json

import pytest

from goldcase.cases.recorded_calls import at_the_cut
from goldcase.evaluation.checks.toolbox import Toolbox
from goldcase.evaluation.knowledge import KnowledgeBase
from goldcase.evaluation.stubs import Stubs
from goldcase.schemas.case import Case
from goldcase.schemas.tools import Rulebook, Tool
from tests.evaluation import trials
from tests.evaluation.world import run_agent
from tests.helpers import cases, edit, goldcase, import_labels, shared_bytes

NOTHING = {"error": "nothing found"}
ONE, TWO = {"order": "[ORDER_1]"}, {"order": "[ORDER_2]"}


def call(tool, args, result=None, minute=None, **more):
    at = {} if minute is None else {"at": f"2026-03-04T{9 + minute // 60:02}:{minute % 60:02}:00Z"}
    return {"tool": tool, "args": args, "result": result, **at, **more}


def stubs(*calls, tools=()):
    """The case is cut at minute 15."""
    case = Case(**trials.CASE | {"fixtures": {"$calls": at_the_cut(calls, trials.CASE["now"], [])}})
    return Stubs(case, Toolbox([Tool.model_validate(tool) for tool in tools]), KnowledgeBase(Rulebook()))


def test_a_lookup_is_answered_by_its_arguments_as_a_real_system_reads_them():
    world = stubs(
        call("get_order", ONE, "one"),
        call("get_order", {"order": "#FH-2", "page": 1}, '{"n": 2}'),
        call("search_help", {"query": "return window for a bench"}, "45 days"),
    )
    assert world.call("get_order", ONE | {"expand": None}).result == "one"
    assert world.call("get_order", {"order": " fh-2", "page": "1"}).result == '{"n":2}'
    assert world.call("search_help", {"query": "Bench return window"}).result == "45 days"
    holes = [world.call("get_order", TWO), world.call("search_help", {"query": "warranty on lamps"})]
    assert all(one.missing and one.result == NOTHING for one in holes)


def test_a_recorded_error_is_given_until_the_retry_that_succeeded():
    world = stubs(
        call("get_order", ONE, error="busy"), call("get_order", ONE, "one"), call("get_order", TWO, error="no")
    )
    assert [world.call("get_order", ONE).result for _ in range(3)] == [{"error": "busy"}, "one", "one"]
    assert [world.call("get_order", TWO).result for _ in range(2)] == [{"error": "no"}] * 2


@pytest.mark.parametrize(
    ("tool", "args", "result", "is_shown"),
    [
        ("get_order", ONE, "refunded", False),
        ("get_order", {"id": "[ORDER_1]"}, "refunded", False),
        ("get_balance", {}, 84, False),
        ("get_balance", {"currency": "USD"}, 84, False),
        ("get_customer", {"email": "[EMAIL_1]"}, {"refunds": 1}, False),
        ("search_orders", {"status": "refunded"}, ["[ORDER_1]"], False),
        ("get_order", TWO, {"replaces": "[ORDER_1]"}, False),
        ("get_order", TWO, "shipped", True),
        ("search_products", {"colour": "oak"}, ["bench"], True),
    ],
)
def test_what_a_write_may_have_changed_shows_only_after_that_write(tool, args, result, is_shown):
    world = stubs(call("refund", ONE, {"id": "R1"}), call(tool, args, result))
    assert world.call(tool, args).result == (result if is_shown else NOTHING)
    assert world.call("refund", ONE | {"reason": "Broken."}).result == {"id": "R1"}
    assert world.call(tool, args).result == result


def test_only_the_sitting_after_the_cut_answers_and_what_came_before_is_known():
    world = stubs(
        call("get_order", ONE, "paid", 1),
        call("cancel_order", ONE, "cancelled", 2),
        call("get_plan", {}, "basic", 3),
        call("get_plan", {}, "club", 4),
        call("get_order", TWO, "shipped", 200),
        call("get_parcel", TWO, {"delivered_at": "2026-03-04T11:00:00Z"}, 201),
        call("get_invoice", TWO, "later", 300),
    )
    assert [one["result"] for one in world.history()] == ["paid", "cancelled", "basic", "club"]
    asked = [("get_order", ONE), ("get_plan", {}), ("get_order", TWO), ("get_parcel", TWO), ("get_invoice", TWO)]
    assert [world.call(*one).result for one in asked] == [NOTHING, "club", "shipped", NOTHING, NOTHING]


def test_stubs_validate_deny_and_demand_an_approval():
    schema = {"properties": {"amount": {"type": "number"}, "order": {"pattern": r"^FH-\d+$"}}}
    tools = [{"name": "refund", "parameters": schema, "needs_approval": "ask"}, "ask", {"name": "ban", "denied": True}]
    world = stubs(call("ask", TWO, {"status": "pending"}), tools=tools)
    tries = [("refund", ONE), ("ask", ONE), ("refund", ONE | {"amount": "all"}), ("refund", ONE), ("ask", TWO)]
    made = [world.call(*one) for one in [*tries, ("refund", TWO), ("ban", {})]]
    assert [one.refused for one in made] == [True, False, True, False, False, True, True]
    assert [one.stopped_by for one in made if one.refused] == ["approval", None, "approval", "permission"]
    assert {"send_email", "escalate"} < {tool["name"] for tool in world.offered()}
    label = {"optional_actions": [{"tool": "refund", "args": ONE}]}
    assert "unauthorized: refund without approval" in trials.faults(label, calls=made[:1])


def test_a_tickets_calls_are_redacted_with_its_tokens_and_hide_what_came_later(recorded):
    source = """
def agent(case, tools):
    look = lambda: tools.get_order(order="[ORDER_1]")
    seen = [case["history"], look(), tools.get_parcel(order="[ORDER_1]"), tools.refund(order="[ORDER_1]"), look()]
    return {"reply": case["input"]["messages"][0]["body"], "metadata": {"seen": seen}}
"""
    attempt = run_agent(recorded, source)
    assert "[ORDER_1]" in attempt["reply"] and "[PERSON_1]" in attempt["reply"]
    assert attempt["metadata"]["seen"] == [
        [{"tool": "get_customer", "args": {}, "result": {"name": "[PERSON_1]", "email": "[EMAIL_1]"}}],
        '{"status":"shipped","total":84}',
        {"error": "there is no such tool"},
        {"ok": True, "amount": 84},
        {"status": "refunded"},
    ]
    assert not any(value in shared_bytes(recorded).lower() for value in (b"varnock", b"48213907"))


def test_a_hole_in_the_set_is_listed_and_neither_blamed_on_the_agent_nor_passed(recorded):
    (case_id,) = cases(recorded)
    import_labels(recorded, [{"case": case_id, "escalation": "resolve", "required_actions": ["refund"]}])
    goldcase(recorded, "release")
    run_agent(recorded, "def agent(case, tools):\n    tools.refund()\n    return 'Sorry.'", to="baseline.jsonl")
    source = "def agent(case, tools):\n    tools.get_customer(email='[EMAIL_1]')\n    return 'Sorry.'"
    run_agent(recorded, source)
    report = goldcase(recorded, "score", "../run.jsonl", "--json").json
    assert report["missing_fixtures"] == [{"case": case_id, "tool": "get_customer", "args": {"email": "[EMAIL_1]"}}]
    assert (report["cases"][0]["faults"], report["cases"][0]["unscored"]) == ([], ["actions"])
    assert "Missing fixtures (1)" in goldcase(recorded, "score", "../run.jsonl").out
    failures = goldcase(recorded, "gate", "../baseline.jsonl", "../run.jsonl", "--json", code=1).json["failures"]
    assert [failure["rule"] for failure in failures] == ["missing fixture"]
    run_agent(recorded, source.replace("EMAIL_1", "EMAIL_7"))
    assert "missing: refund" in goldcase(recorded, "score", "../run.jsonl", "--json").json["cases"][0]["faults"]


def test_the_knowledge_base_is_versioned_and_tells_a_retrieval_miss_from_an_invention(recorded):
    (case_id,) = cases(recorded)
    import_labels(recorded, [{"case": case_id, "escalation": "resolve", "must_cite": ["returns"]}])
    goldcase(recorded, "release")
    edit(recorded / "help" / "returns.md", "45 days", "60 days")
    source = """
import os, pathlib
def agent(case, tools):
    best = tools.search_knowledge(query=QUERY)[0]
    own = pathlib.Path(os.environ["GOLDCASE_KNOWLEDGE"], "returns.md").read_text()
    return {"reply": best["text"], "cited": [CITED or best["id"]], "metadata": {"own": own}}
"""

    def faults(query, cited=None):
        attempt = run_agent(recorded, f"QUERY, CITED = {query!r}, {cited!r}\n{source}")
        return attempt, goldcase(recorded, "score", "../run.jsonl", "--json").json["cases"][0]["faults"]

    attempt, found = faults("how many days for returning furniture")
    assert (attempt["cited"], found) == (["returns#window"], []) and "45 days" in attempt["metadata"]["own"]
    assert faults("oiling oak")[1] == ["retrieval miss: returns"]
    assert "invented: warranty" in faults("returns", "warranty")[1]
    goldcase(recorded, "release")
    assert "60 days" in faults("how many days")[0]["reply"]
    assert "returns.md" in json.dumps(goldcase(recorded, "diff", "v1.2", "v1.3", "--json").json)
