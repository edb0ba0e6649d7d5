"""GPT-4o's airline runs from tau-bench, scored through the command: are right runs passed, and false claims caught?

A run's customer turns become one ticket, and its replies one reply. The label requires nothing and permits the writes
that the run made, so only the wording can fail it."""

import json
import re
from collections import Counter

from benchmarks.measuring import fresh, measure
from goldcase import files

WRITE = re.compile(r"book_|cancel_|update_|send_")
HANDOVER = "transfer_to_human_agents"


def _calls(run):
    asked = [call["function"] for message in run["messages"] for call in message.get("tool_calls") or ()]
    answers = [message["content"] for message in run["messages"] if message["role"] == "tool"]
    return [
        {"tool": call["name"].replace(HANDOVER, "escalate"), "args": json.loads(call["arguments"]), "result": answer}
        for call, answer in zip(asked, answers, strict=False)
    ]


def _said(run, role):
    return [message["content"] for message in run["messages"] if message["role"] == role and message["content"]]


def _score(name, runs, tools, policy):
    """Each run, with its score and its score without its writes."""
    folder = fresh(name)
    bodies = ["\n\n".join(_said(run, "user")) for run in runs]
    tickets = (
        {"id": number, "created_at": "2024-05-15T20:00:00Z", "intent": f"t{number}"}
        | {"messages": [{"role": "customer", "body": body}]}
        for number, body in enumerate(bodies)
    )
    files.write_lines(folder / "tickets.jsonl", tickets)
    measure(
        "goldcase",
        "init",
        "ws",
        "--own-repository",
        "--invented",
        "--tickets",
        "tickets.jsonl",
        "--policy",
        policy,
        cwd=folder,
    )
    folder /= "ws"
    # The runs were recorded on the invented customers' own ids, so the cases must keep them.
    ids = sorted({word for body in bodies for word in re.findall(r"\b\w*\d\w*\b", body) if len(word) > 3})
    settings = (folder / "goldcase.yaml").read_text("utf-8").replace("keep: []", f"keep: {json.dumps(ids)}")
    files.write(folder / "goldcase.yaml", f"{settings}\ntools: {json.dumps(tools)}\n")
    measure("goldcase", "build", cwd=folder)
    cases = (json.loads(path.read_bytes()) for path in folder.glob("sets/golden/cases/*.json"))
    by_case = {case["id"]: runs[int(case["intent"][1:])] for case in cases}
    writes = [{"tool": tool["name"], "times": {"max": 20}} for tool in tools if tool["writes"]]
    labels = ({"case": case_id, "escalation": "either", "optional_actions": writes} for case_id in by_case)
    files.write_lines(folder.parent / "labels.jsonl", labels)
    measure("sh", "-c", "goldcase labels import ../labels.jsonl --labeller bench && goldcase release", cwd=folder)

    def scored(keeps):
        attempts = (
            {"case": case_id, "reply": "\n\n".join(_said(run, "assistant")), "calls": list(filter(keeps, _calls(run)))}
            for case_id, run in by_case.items()
        )
        files.write_lines(folder.parent / "run.jsonl", attempts)
        return json.loads(measure("goldcase", "score", "../run.jsonl", "--json", cwd=folder).output)["cases"]

    pairs = zip(scored(lambda call: True), scored(lambda call: not WRITE.match(call["tool"])), strict=True)
    return [(by_case[whole["id"]], whole, without_writes) for whole, without_writes in pairs]


def run(options):
    folder = options.data / "runs"
    runs = [json.loads(line) for line in (folder / "airline-gpt4o.jsonl").read_bytes().splitlines()]
    names = sorted({call["tool"] for one in runs for call in _calls(one)} - {"escalate"})
    tools = [{"name": name, "writes": bool(WRITE.match(name))} for name in names]
    counts, to_read = Counter(), {}
    # A task's repeats are near copies, of which one set would keep only one.
    for repeat in sorted({one["repeat"] for one in runs}):
        own = [one for one in runs if one["repeat"] == repeat]
        for one, whole, without_writes in _score(f"verdicts-{repeat}", own, tools, folder / "airline-policy.md"):
            side = "right runs" if one["right"] else "wrong runs"
            wording = [fault for fault in whole["faults"] if fault.startswith(("unsupported", "claimed", "no reply"))]
            counts.update({side: 1, f"{side} that fail on wording": bool(wording)})
            counts[f"{side} that fail on anything"] += not whole["passed"]
            counts[f"{side} with an unscored check"] += bool(whole["unscored"])
            if any(WRITE.match(call["tool"]) and not call["result"].startswith("Error") for call in _calls(one)):
                is_caught = any(fault.startswith("claimed") for fault in without_writes["faults"])
                counts.update({f"{side} with a write": 1, f"{side} whose claim fails without it": is_caught})
                whole["faults"] += [] if is_caught else ["NOT CAUGHT without its writes"]
            if whole["faults"]:
                to_read[f"task {one['task']}, repeat {repeat}, {side}"] = whole["faults"]
    return {**dict(sorted(counts.items())), "to read": to_read}
