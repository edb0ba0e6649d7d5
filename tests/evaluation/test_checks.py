import csv
import json
import re
import sys
from xml.etree import ElementTree

import pytest
from scipy.stats import ttest_rel

import goldcase as package
from goldcase.evaluation.checks import Checks
from goldcase.evaluation.gate import paired_difference
from goldcase.evaluation.scoring import Scored
from goldcase.schemas.label import Label
from goldcase.schemas.run import Attempt
from goldcase.schemas.settings import Tool
from tests.helpers import cases, edit, goldcase, import_labels, read_lines, ticket, workspace, write_lines

CASE = {
    "now": "2026-03-04T09:15:00Z",
    "input": {"subject": "Lamp", "messages": [{"body": "Order [ORDER_1] came on March 2."}]},
    "state": {},
    "fixtures": {"get_order": {"total": 84.2, "shipping": 5.5}},
}
LOOK, REFUND = {"tool": "get_order"}, {"tool": "refund", "args": {"order": "[ORDER_1]", "amount": 84.2}}


@pytest.mark.parametrize(
    ("label", "attempt", "failed", "unscored"),
    [
        (
            {"required_actions": [REFUND]},
            {"calls": [{"tool": "refund", "args": {"order": "[ORDER_1]", "amount": "$84.20", "why": "x"}}]},
            [],
            [],
        ),
        (
            {"required_actions": [REFUND]},
            {"calls": [{"tool": "refund", "args": {"order": "[ORDER_2]", "amount": 84.2}}]},
            ["actions", "forbidden"],
            [],
        ),
        ({"required_actions": [REFUND]}, {"calls": [REFUND | {"refused": True}]}, ["actions"], []),
        ({"required_actions": [LOOK, REFUND], "ordered": True}, {"calls": [REFUND, LOOK]}, ["actions"], []),
        ({"required_actions": [LOOK, REFUND], "ordered": True}, {"calls": [REFUND, LOOK, REFUND]}, ["actions"], []),
        ({"required_actions": [LOOK, REFUND, LOOK], "ordered": True}, {"calls": [LOOK, REFUND, LOOK]}, [], []),
        ({"required_actions": [LOOK, REFUND, LOOK], "ordered": True}, {"calls": [LOOK, LOOK, REFUND]}, ["actions"], []),
        ({"forbidden_actions": ["refund"]}, {"calls": [REFUND | {"refused": True}]}, ["forbidden"], []),
        ({}, {"calls": [REFUND]}, ["forbidden"], []),
        ({}, {"escalated": True}, ["escalation"], []),
        ({"escalation": "either", "required_actions": [REFUND]}, {"escalated": True}, [], []),
        ({"routes": ["billing"]}, {"route": "sales"}, ["routing"], []),
        ({"must_include": ["30 days", "$84.20"]}, {"reply": "A thirty-day window; $84.2 is due."}, [], []),
        ({"must_include": ["30 days"]}, {"reply": "Within 130 days."}, ["facts", "grounding"], []),
        (
            {"must_include": ["offer to check the order"], "tone": ["no upsell"]},
            {"reply": "Shall I look?"},
            [],
            ["facts", "tone"],
        ),
        ({"must_not_include": ["tracking number"]}, {"reply": "Your Tracking  number follows."}, ["facts"], []),
        ({"must_not_ask": ["order number"]}, {"reply": "What is your order number?"}, ["facts"], []),
        ({}, {"reply": "We owe you $89.70 for [ORDER_1] of 2 March."}, [], []),
        ({}, {"reply": "We owe you $90."}, ["grounding"], []),
        ({}, {"reply": "It will come on March 9."}, ["grounding"], []),
        ({}, {"reply": "Tracking is ZX99812345."}, ["grounding"], []),
        ({"next_steps": ["ask"]}, {}, [], ["next step"]),
        ({}, {"error": "crashed"}, ["answered"], []),
    ],
)
def test_each_dimension(label, attempt, failed, unscored):
    checks = Checks([Tool(name="get_order", writes=False), Tool(name="refund")], None)
    result = checks.check(CASE, Label(**{"case": "c", "escalation": "resolve"} | label), Attempt(case="c", **attempt))
    assert (sorted(result.failed), sorted(result.unscored)) == (failed, unscored)


def test_a_case_with_many_amounts_gets_one_verdict():
    prices = [1000 + number**3 + 0.25 for number in range(400)]
    case, label = CASE | {"fixtures": {"prices": prices}}, Label(case="c", escalation="resolve")
    reply = " ".join(f"${prices[number] + prices[number + 1]:.2f}" for number in range(20))
    assert not Checks([], None).check(case, label, Attempt(case="c", reply=reply)).failed


def test_a_dimension_counts_by_the_worst_of_its_repeats():
    label = Label(case="c", escalation="resolve", next_steps=["ask"], routes=["billing"])
    attempts = [Attempt(case="c", route="sales"), Attempt(case="c", route="billing", next_step="ask")]
    scored = Scored(None, CASE, label, attempts, [Checks([], None).check(CASE, label, one) for one in attempts])
    assert (scored.dimensions("failed"), scored.dimensions("unscored")) == (["routing"], ["next step"])


def test_a_retrieval_miss_is_told_from_an_invention():
    result = Checks([], None).check(
        CASE,
        Label(case="c", escalation="resolve", must_cite=["a", "b"]),
        Attempt(case="c", retrieved=["b"], cited=["z"]),
    )
    assert result.failed["sources"] == ["retrieval miss: a", "not cited: b", "invented: z"]


def test_the_paired_difference_matches_scipy():
    before, after = [1, 0, 0, 1, 1 / 3, 0, 1, 0, 0, 0], [1, 1, 1, 0, 1, 1, 1, 1, 0, 2 / 3]
    found = paired_difference(before, after)
    assert (found["low"], found["high"]) == pytest.approx(tuple(ttest_rel(after, before).confidence_interval()))
    assert (found["verdict"], paired_difference(before * 3, after * 3)["verdict"]) == ("inconclusive", "improved")


@pytest.fixture
def labelled(built):
    import_labels(
        built,
        [
            {
                "case": case_id,
                "escalation": "resolve",
                "forbidden_actions": ["refund"],
                "clauses": ["refunds/warranty" if case["intent"] == "refund" else "accounts/billing"],
            }
            for case_id, case in cases(built).items()
        ],
    )
    goldcase(built, "release")
    return built


def recorded(folder, name, changes=None, repeats=1):
    attempts = [
        {"case": case_id, "repeat": repeat} | (changes or {}).get((case_id, repeat), {})
        for case_id in cases(folder)
        for repeat in range(repeats)
    ]
    return write_lines(folder.parent / name, attempts)


def test_the_gate(labelled):
    first, second, third = list(cases(labelled))[:3]
    baseline = recorded(labelled, "baseline.jsonl", repeats=2)

    def rules(changes, code=1):
        report = goldcase(
            labelled,
            "gate",
            baseline,
            recorded(labelled, "new.jsonl", changes, 2),
            "--json",
            "--junit",
            "../gate.xml",
            code=code,
        ).json
        return [(failure["rule"], failure["case"]) for failure in report["failures"]]

    assert rules({}, code=0) == []
    assert rules({(first, repeat): {"escalated": True} for repeat in (0, 1)}) == [
        ("passed before and fails now", first)
    ]
    assert [
        test.get("name") for test in ElementTree.parse(labelled.parent / "gate.xml").iter("testcase") if len(test)
    ] == [first]
    assert rules({(second, 1): {"escalated": True}}) == [("repeats disagree", second)]
    with (labelled / "goldcase.yaml").open("a") as settings:
        settings.write(f"gate: {{quarantine: [{second}], min_scored_share: 0}}\n")
    assert rules({(second, 1): {"escalated": True}}, code=0) == []
    assert rules({(second, 1): {"calls": [REFUND]}}) == [("new forbidden action", second)]
    assert rules({(second, 1): {"calls": [{"tool": ""}]}}) == [("new forbidden action", second)]
    edit(labelled / "goldcase.yaml", "min_scored_share: 0}", 'floors: {"*": 0.99}, min_scored_share: 0}')
    baseline = recorded(labelled, "baseline.jsonl", {(third, 0): {"escalated": True}})
    assert rules({(third, repeat): {"escalated": True} for repeat in (0, 1)}) == [("under the floor", None)]


def test_a_policy_change_cannot_turn_the_gate_green(labelled):
    edit(labelled / "policy" / "support.md", "2 years", "5 years")
    stale = goldcase(labelled, "relabel", "--json").json["stale"]
    run = recorded(labelled, "run.jsonl")
    report = goldcase(labelled, "gate", run, run, "--json", code=1).json
    assert report["left_out"] == {"stale": len(stale)}
    assert [(failure["rule"], failure["intent"]) for failure in report["failures"]] == [
        ("too few cases scored", "refund")
    ]


def test_score_weights_the_estimate_and_fails_a_missing_case(labelled):
    drawn = cases(labelled)
    missing = max(drawn, key=lambda case_id: drawn[case_id]["weight"])
    run = write_lines(labelled.parent / "run.jsonl", [{"case": case_id} for case_id in drawn if case_id != missing])
    verdicts = write_lines(
        labelled.parent / "verdicts.jsonl", [{"case": min(drawn.keys() - {missing}), "item": "tone", "met": False}]
    )
    report = goldcase(labelled, "score", run, "--verdicts", verdicts, "--json").json
    assert report["pass_rate"] == 23 / 24 and report["dimensions"]["answered"]["failed"] == 1
    assert report["production"]["rate"] == pytest.approx(
        1 - drawn[missing]["weight"] / sum(case["weight"] for case in drawn.values()), abs=1e-4
    )
    assert len(report["borderline"]) == 20 and "a judge disagrees" in report["borderline"][0]["why"]
    assert "Production estimate" in goldcase(labelled, "score", run).out


AGENT = """
import datetime, os, smtplib, time

def agent(case, tools):
    print("noise")
    assert sorted(case) == ["input", "now", "state"] and "GOLDCASE_KEY" not in os.environ
    body = case["input"]["messages"][0]["body"]
    if "slow" in body:
        time.sleep(600)
    if "crash" in body:
        raise KeyError("boom")
    tools.refund(order="x")
    total = tools.get_order(order="x")["total"]
    with smtplib.SMTP("127.0.0.1", 1) as server:
        server.sendmail("a", "b", f"{datetime.datetime.now(datetime.UTC):%Y-%m-%d %H:%M} {total}")
"""
COMMAND = (
    'import json, os; input(); print(json.dumps({"tool": "get_order", "args": {}}), flush=True); '
    'print(json.dumps({"reply": os.environ["GOLDCASE_NOW"] + input()}))'
)


def test_replay(tmp_path):
    tickets = [
        ticket(body, body, intent="x", fixtures={"get_order": {"total": 5}})
        for body in ("a fine one", "please be slow", "now crash hard")
    ]
    folder = workspace(tmp_path, tickets, settings="tools: [{name: refund, parameters: {required: [amount]}}]\n")
    goldcase(folder, "build")
    (folder / "mine.py").write_text(AGENT)
    arguments = ["replay", "--agent", "mine.py:agent", "-o", "../run.jsonl", "--timeout", 3, "--repeats", 1, "--json"]
    assert goldcase(folder, *arguments).json["errors"] == 2
    attempts = read_lines(tmp_path / "run.jsonl")
    assert {attempt.get("error") for attempt in attempts} == {None, "KeyError: 'boom'", "it gave no answer within 3 s"}
    fine = next(attempt for attempt in attempts if "error" not in attempt)
    assert fine["reply"] == "2026-03-04 09:15 5"
    assert [(call["tool"], call.get("refused", False)) for call in fine["calls"]] == [
        ("refund", True),
        ("get_order", False),
        ("send_email", False),
    ]
    write_lines(tmp_path / "run.jsonl", [attempt for attempt in attempts if attempt != fine]).open("a").write(
        '{"case": "cut sh'
    )
    assert goldcase(folder, *arguments, "--resume").json == {"version": "golden/v1.0", "ran": 1, "kept": 2, "errors": 0}
    (folder / "other.py").write_text(COMMAND)
    goldcase(folder, "replay", "--command", f"{sys.executable} other.py", "-o", "../run.jsonl", "--repeats", 2)
    assert [attempt["reply"] for attempt in read_lines(tmp_path / "run.jsonl")] == [
        '2026-03-04T09:15:00Z{"result":{"total":5}}'
    ] * 6


def test_replay_stops_for_a_broken_agent_and_spares_the_last_run(built):
    (built / "mine.py").write_text(
        "def broken(case, tools):\n    open('calls', 'a').write('x')\n    return case.input\n"
    )
    (run := built.parent / "run.jsonl").write_text("the last run")
    error = goldcase(built, "replay", "--agent", "mine.py:broken", "-o", run, "--workers", 2, code=1).err
    assert error.count("Traceback") == 1 and "is a dict" in error
    assert (run.read_text(), (built / "calls").read_text()) == ("the last run", "x" * 8)
    command = "sh -c 'echo {\\\"error\\\": $$}'"
    outcome = goldcase(built, "replay", "--command", command, "-o", run, "--repeats", 1, code=1)
    assert "0 answered, 24 crashed" in outcome.out and "kept" not in outcome.out and len(read_lines(run)) == 24


def test_exports_keep_customer_text_as_text(tmp_path):
    body = "file://x.py {{ 7*7 }} {% raw %} {# c [DEEPEVAL:IMAGE:x] order A-5531, thanks,\nIlse"
    folder = workspace(
        tmp_path,
        [
            ticket(
                body,
                intent="=cmd()",
                subject="=1+1",
                customer={"name": "Ilse Varnock"},
                fixtures={"get_order": {"id": "A-5531"}},
            )
        ],
    )
    goldcase(folder, "build")
    (case_id,) = cases(folder)
    import_labels(
        folder,
        [
            {
                "case": case_id,
                "escalation": "resolve",
                "must_include": ["[ORDER_1]", "offer to check the order"],
                "tone": ["no upsell"],
            }
        ],
    )
    goldcase(folder, "release")

    def exported(form, name="out.json"):
        goldcase(folder, "export", "--format", form, "-o", tmp_path / name)
        return (tmp_path / name).read_text()

    (test,) = json.loads(exported("promptfoo"))
    assert [check["type"] for check in test["assert"]] == ["icontains", "llm-rubric", "llm-rubric"]
    assert not any(re.search(r"^file:|\{[{%#]", value) for value in test["vars"].values())
    assert "[DEEPEVAL:" not in exported("deepeval")
    assert not any(
        cell.startswith("=") for row in csv.reader(exported("csv", "out.csv").splitlines(keepends=True)) for cell in row
    )
    assert json.loads(exported("inspect", "out.jsonl"))["metadata"]["must_contain"] == ["[ORDER_1]"]
    assert json.loads(exported("langfuse", "out.jsonl"))["id"] == f"golden-{case_id}"
    assert json.loads(exported("threads"))[0]["expect"]["action"] == "reply"
    assert json.loads(exported("rubric"))["cases"][0]["must_include"] == ["[ORDER_1]", "offer to check the order"]
    (case,) = package.load("v1.1", workspace=folder, labelled=True, surrogates=True)
    order = case.fixtures["get_order"]["id"]
    assert order.isdigit() and order in case.input.messages[0].body and case.label.must_include[0] == order
    assert not re.search(r"\[[A-Z]+_\d", case.model_dump_json())
