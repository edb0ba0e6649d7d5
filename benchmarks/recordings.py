"""How many of an agent's own lookups a set answers, when it is built from that agent's transcripts.

Every recorded call is made again with the arguments as redaction left them."""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import goldcase
from goldcase.evaluation.checks.toolbox import Toolbox
from goldcase.evaluation.knowledge import KnowledgeBase
from goldcase.evaluation.stubs import Stubs
from goldcase.schemas.tokens import tokens_in
from goldcase.schemas.tools import Rulebook


def as_ticket(number, messages):
    start, said, calls, asked = datetime(2024, 5, 15, tzinfo=UTC) - timedelta(days=number), [], [], {}
    for turn, message in enumerate(messages):
        at = (start + timedelta(minutes=turn)).isoformat()
        asked |= {call["id"]: call["function"] for call in message.get("tool_calls") or ()}
        if message["role"] == "tool":
            call = asked[message["tool_call_id"]]
            calls.append({"tool": call["name"], "args": call["arguments"], "result": message["content"], "at": at})
        elif message["content"]:
            said.append({"role": message["role"], "body": message["content"], "sent_at": at})
    return {"id": str(number), "created_at": start.isoformat(), "intent": "all", "messages": said, "calls": calls}


def run(options):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        lines = (options.data / "runs" / "airline-gpt4o.jsonl").read_text(encoding="utf-8").splitlines()
        tickets = [as_ticket(number, json.loads(line)["messages"]) for number, line in enumerate(lines)]
        (folder / "tickets.jsonl").write_text("\n".join(map(json.dumps, tickets)), encoding="utf-8")
        command = [sys.executable, "-m", "goldcase"]
        subprocess.run([*command, "init", "ws", "--tickets", "tickets.jsonl"], cwd=folder, check=True)
        subprocess.run([*command, "build", "--size", str(len(tickets))], cwd=folder / "ws", check=True)
        return count_answers(folder / "ws")


def count_answers(workspace):
    counts, tools, knowledge = Counter(), Toolbox([]), KnowledgeBase(Rulebook())
    for case in goldcase.load(workspace=workspace):
        counts["cases"] += 1
        in_order, alone = Stubs(case, tools, knowledge), Stubs(case, tools, knowledge)
        evidence = workspace / "sets" / "golden" / "evidence" / f"{case.id}.json"
        later = [one for one in json.loads(evidence.read_bytes())["messages"] if one["role"] == "customer"]
        known = set(tokens_in([case.input.model_dump(), in_order.history(), later]))
        for call in (call for call in case.calls if not call.earlier):
            answer = in_order.call(call.tool, call.args).result
            if not tools.writes(call.tool):
                counts["lookups"] += 1
                counts["answered as recorded, with the writes made too"] += answer == call.answer
                counts["answered, with no write made"] += not alone.call(call.tool, call.args).missing
                counts["with only tokens that the customer or an earlier answer gave"] += known.issuperset(
                    tokens_in(call.args)
                )
            known.update(tokens_in(answer))
    return counts
