"""How many of an agent's own lookups a set answers, when it is built from that agent's transcripts.

    python -m benchmarks.recordings TRANSCRIPTS.jsonl FOLDER [--first 0] [--count 100]

Each line has OpenAI-style `messages`. Every recorded call is made again with the arguments as redaction left them."""

import argparse
import json
import subprocess
import sys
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


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=100)
    options = parser.parse_args()
    if not options.folder.exists():
        lines = options.transcripts.read_text(encoding="utf-8").splitlines()[options.first :][: options.count]
        tickets = [as_ticket(number, json.loads(line)["messages"]) for number, line in enumerate(lines)]
        options.folder.mkdir()
        (options.folder / "tickets.jsonl").write_text("\n".join(map(json.dumps, tickets)), encoding="utf-8")
        command = [sys.executable, "-m", "goldcase"]
        subprocess.run([*command, "init", "ws", "--tickets", "tickets.jsonl"], cwd=options.folder, check=True)
        subprocess.run([*command, "build", "--size", str(len(tickets))], cwd=options.folder / "ws", check=True)
    counts, tools, knowledge = Counter(), Toolbox([]), KnowledgeBase(Rulebook())
    for case in goldcase.load(workspace=options.folder / "ws"):
        counts["cases"] += 1
        in_order, alone = Stubs(case, tools, knowledge), Stubs(case, tools, knowledge)
        evidence = options.folder / "ws" / "sets" / "golden" / "evidence" / f"{case.id}.json"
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
    print(json.dumps(counts, indent=2))


if __name__ == "__main__":
    main()
