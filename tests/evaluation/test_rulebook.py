"""The tools and rules in the settings, which a version holds."""

import json

import pytest

import goldcase as package
from goldcase.errors import BadInput
from goldcase.schemas import settings
from tests.helpers import cases, edit, goldcase, shell, write_lines

SCHEMA = {"type": "object", "properties": {"order": {"type": "string"}}}
RULES = """
rules:
  - {must_not_include: [callback], clauses: [orders/order-status]}
  - {intents: [Refund], max_words: 3, must_include_any: [[sorry, regret]]}
  - {intents: [refunds], max_calls: 1}
"""


def run_of(folder, **attempt):
    attempts = [{"case": case_id, "reply": "Sorry.", **attempt} for case_id in cases(folder)]
    return write_lines(folder.parent / "run.jsonl", attempts)


def test_a_version_is_scored_by_the_tools_that_it_was_released_with(labelled):
    run = run_of(labelled, calls=[{"tool": "send_password_reset"}])

    def scored(*options):
        report = goldcase(labelled, "score", run, "--json", *options).json
        return report["pass_rate"], bool(report["notes"])

    assert scored() == (0, False)
    edit(labelled / "goldcase.yaml", "{name: send_password_reset}", "{name: send_password_reset, writes: false}")
    assert scored() == (0, True)
    shell(labelled, "git", "-c", "user.name=a", "-c", "user.email=a@example.org", "commit", "-am", "Loosen")
    assert scored() == (0, True) and "tools or rules have changed" in goldcase(labelled, "status").out
    assert goldcase(labelled, "release", "--json").json["version"] == "golden/v1.2"
    assert (scored(), scored("--version", "v1.1")) == ((1, False), (0, True))
    assert goldcase(labelled, "diff", "v1.1", "--json").json["rules"] == [
        {"subject": "tool send_password_reset", "field": "writes", "before": True, "after": False, "loosened": True}
    ]
    assert not goldcase(labelled, "release", "--json").json["released"]


def test_rules_apply_by_intent_are_reported_by_clause_and_travel_with_exports(labelled):
    with (labelled / "goldcase.yaml").open("a", encoding="utf-8") as file:
        file.write(RULES)
    goldcase(labelled, "release")
    refunds = [case_id for case_id, case in cases(labelled).items() if case["intent"] == "refund"]
    report = goldcase(labelled, "score", run_of(labelled, reply="Sorry about all that."), "--json").json
    assert refunds and [case["id"] for case in report["cases"] if not case["passed"]] == refunds
    assert report["notes"] == ["A rule names the intent `refunds`, which golden/v1.2 does not have."]
    clauses = goldcase(labelled, "score", run_of(labelled, reply="Sorry, expect a call back."), "--json").json[
        "by_clause"
    ]
    assert clauses["orders/order-status"] == {"passed": 0, "failed": 24, "unscored": 0}
    assert clauses["refunds/warranty"] == {"passed": len(refunds), "failed": 0, "unscored": 0}

    assert len(cases(labelled)[refunds[0]]["rules"]) == 2
    assert {len(case.rules) for case in package.load(workspace=labelled)} == {1, 2}
    for form in ("csv", "inspect", "deepeval", "langfuse", "threads", "rubric", "promptfoo"):
        goldcase(labelled, "export", "--format", form, "-o", "../out.json")
        text = (labelled.parent / "out.json").read_text("utf-8")
        assert "callback" in text and "regret" in text, form
    test = next(test for test in json.loads(text) if test["description"] == refunds[0])
    assert [check["type"] for check in test["assert"]] == ["not-icontains", "icontains-any", "javascript"]

    edit(labelled / "goldcase.yaml", "max_words: 3", "max_words: 30")
    goldcase(labelled, "release")
    assert "| rule for Refund | max_words | 3 | 30 | yes |" in goldcase(labelled, "diff", "v1.2", "--markdown").out


@pytest.mark.parametrize(
    ("pasted", "writes"),
    [
        (
            {"name": "t", "title": "T", "inputSchema": SCHEMA, "outputSchema": {}, "icons": [], "_meta": {}}
            | {"description": "Do it", "annotations": {"readOnlyHint": True, "openWorldHint": False}},
            False,
        ),
        ({"name": "t", "title": "Do it", "inputSchema": SCHEMA, "annotations": {"destructiveHint": False}}, True),
        (
            {
                "name": "t",
                "description": "Do it",
                "inputSchema": SCHEMA,
                "annotations": {"readOnlyHint": True},
                "writes": True,
            },
            True,
        ),
        (
            {
                "type": "function",
                "function": {"name": "t", "description": "Do it", "parameters": SCHEMA, "strict": True},
            },
            True,
        ),
        ({"type": "function", "name": "t", "description": "Do it", "parameters": SCHEMA, "strict": None}, True),
        ({"name": "t", "description": "Do it", "input_schema": SCHEMA, "cache_control": {"type": "ephemeral"}}, True),
    ],
)
def test_a_tool_can_be_pasted_from_mcp_openai_or_anthropic(pasted, writes):
    (tool,) = settings.Settings(tools=[pasted]).tools
    assert tool.for_agent() == {"name": "t", "description": "Do it", "parameters": SCHEMA, "writes": writes}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tools: [{name: t, write: false}]", "Did you mean `writes`?"),
        ("rules: [{must_not_inclde: [x]}]", "Did you mean `must_not_include`?"),
        ("rules: [{call_order: [look]}]", "TOOL before OTHER_TOOL"),
        ("gate: {dimensions: {fact: {allow: 1}}}", "'facts'"),
    ],
)
def test_a_mistake_is_still_named(tmp_path, text, message):
    (tmp_path / "goldcase.yaml").write_text(text, "utf-8")
    with pytest.raises(BadInput, match=message):
        settings.load(tmp_path / "goldcase.yaml")
