import sys

from tests.evaluation.world import isolation
from tests.helpers import goldcase, read_lines, ticket, workspace, write_lines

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


def test_a_replay_stubs_tools_sets_the_clock_records_failures_and_resumes(tmp_path):
    tickets = [
        ticket(body, body, intent="x", fixtures={"get_order": {"total": 5}})
        for body in ("a fine one", "please be slow", "now crash hard")
    ]
    folder = workspace(
        tmp_path, tickets, "--invented", settings="tools: [{name: refund, parameters: {required: [amount]}}]\n"
    )
    goldcase(folder, "build")
    (folder / "mine.py").write_text(AGENT)
    arguments = ["replay", "--agent", "mine.py:agent", "-o", "../run.jsonl", "--timeout", 3, "--repeats", 1, "--json"]
    arguments += isolation()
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
    other = [one.replace("mine.py:agent", "mine.py:other") for one in map(str, arguments)]
    assert "of another agent" in goldcase(folder, *other, "--resume", code=2).err
    write_lines(tmp_path / "run.jsonl", [attempt for attempt in attempts if attempt != fine]).open("a").write(
        '{"case": "cut sh'
    )
    assert goldcase(folder, *arguments, "--resume").json == {"version": "golden/v1.0", "ran": 1, "kept": 2, "errors": 0}
    (folder / "other.py").write_text(COMMAND)
    goldcase(
        folder, "replay", "--command", f"{sys.executable} other.py", "-o", "../run.jsonl", "--repeats", 2, *isolation()
    )
    assert [attempt["reply"] for attempt in read_lines(tmp_path / "run.jsonl")] == [
        '2026-03-04T09:15:00Z{"result":{"total":5}}'
    ] * 6


def test_replay_stops_for_a_broken_agent_and_spares_the_last_run(built):
    (built / "mine.py").write_text(
        "def broken(case, tools):\n    open('calls', 'a').write('x')\n    return case.input\n"
    )
    (run := built.parent / "run.jsonl").write_text("the last run")
    error = goldcase(
        built, "replay", "--agent", "mine.py:broken", "-o", run, "--workers", 2, "--no-sandbox", code=1
    ).err
    assert error.count("Traceback") == 1 and "is a dict" in error
    assert (run.read_text(), (built / "calls").read_text()) == ("the last run", "x" * 8)
    command = "sh -c 'echo {\\\"error\\\": $$}'"
    outcome = goldcase(built, "replay", "--command", command, "-o", run, "--repeats", 1, *isolation(), code=1)
    assert "0 answered, 24 crashed" in outcome.out and "kept" not in outcome.out and len(read_lines(run)) == 24
