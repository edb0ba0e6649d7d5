"""Markers in every field of every ticket, and a failure in every step: no marker may get out of .goldcase/."""

import hashlib
import os
import re
import subprocess
import sys

import httpx

from tests import programs
from tests.helpers import invented, shared_bytes, workspace, write_lines

NAME, OTHER, MAIL = "Zebulon Quarzington", "Philippa Vexmoor", "zq.marker@wexlerhaven.example"
PHONE, STREET, ORDER, CARD = "+1 202 555 0188", "4417 Grindlewick Avenue", "ZQ-7730915", "4000 0073 1904 5520"
MARKERS = (
    rb"(?i)zebulon|quarzington|philippa|vexmoor|wexlerhaven|555.?0188|grindlewick|7730915|1904.?5520|ticket-marker"
)
STEPS = {
    "pull": "goldcase.sources.pulled._newest_copies",
    "describe": "goldcase.sampling.describe.describe",
    "learn vocabulary": "goldcase.redaction.vocabulary.from_tickets",
    "clean categories": "goldcase.redaction.short_texts.clean_categories",
    "draw": "goldcase.cases.selection.Draw",
    "exclude": "goldcase.cases.corpus.scan",
    "cut": "goldcase.cases.cutting.Cut",
    "redact": "goldcase.redaction.pipeline.redact",
    "leak check": "goldcase.versioning.origin.origin_of",
    "release": "goldcase.versioning.release.release",
}
DRIVER = f"""
import logging, os, sys
from unittest.mock import patch
from goldcase.cli import main

logging.disable = lambda *_: None  # let Prefect log all that it would under `serve`

def build():
    sys.argv = ["goldcase", "build", "--size", "12"]
    try:
        main()
    except SystemExit as stop:
        print("exit", stop.code)

def fail(*arguments, **_):
    raise ValueError(open("../tickets.jsonl").read()[:5000], arguments)

for target in {list(STEPS.values())}:
    with patch(target, fail):
        build()
build()
"""


def marked(ticket, number):
    signature = f"\n\n{NAME}\n{STREET}, Springfield, IL 62704\n{PHONE}\n{MAIL}"
    first = ticket["messages"][0] | {
        "from": f"{NAME} <{MAIL}>",
        "to": [f"{OTHER} <pv@wexlerhaven.example>"],
        "cc": [MAIL],
        "attachments": [{"name": f"{NAME}.pdf"}],
    }
    first["body"] += (
        f"\nCard {CARD}, order {ORDER}. Ask {OTHER}.{signature}\n\n> {NAME.upper()} wrote to {MAIL.replace('@', '%40')}"
    )
    later = [{"role": role, "body": f"{NAME} rang from {PHONE} about {ORDER}."} for role in ("note", "agent")]
    return {
        "id": f"ticket-marker-{number}",
        "created_at": ticket["created_at"],
        "thread": f"{number}.{MAIL}",
        "subject": f"{NAME}: {ORDER}",
        "customer": {"id": f"7730915{number}", "name": NAME, "email": MAIL, "phone": PHONE, "address": STREET},
        "intent": ["refund", f"call {NAME}", f"mail_{MAIL}"][number % 3],
        "tags": [NAME, PHONE, "quarzington"],
        "state": {"plan": ["club", NAME, MAIL][number % 3], OTHER: STREET},
        "messages": [first, *later],
        "fixtures": {"get_order": {"id": ORDER, "note": f"Leave with {OTHER} at {STREET}", MAIL: {"phone": PHONE}}},
        "unmapped": NAME,
    }


def test_no_marker_gets_out(tmp_path, prefect_server):
    write_lines(tmp_path / "corpus.jsonl", [{"text": f"Something that {NAME} once wrote"}])
    folder = workspace(
        tmp_path,
        [*(marked(one, number) for number, one in enumerate(invented(40))), {"id": NAME, "created_at": MAIL}],
        "--training",
        "corpus.jsonl",
    )
    done = subprocess.run(
        [sys.executable, "-c", DRIVER], cwd=folder, env=os.environ | prefect_server, capture_output=True
    )
    assert re.findall(rb"exit (\d)", done.stdout) == [b"1"] * len(STEPS) + [b"0"], done.stderr[-3000:]
    assert re.findall(r"goldcase: The (.*) step failed with ValueError", done.stderr.decode()) == list(STEPS)

    def finished_tasks():
        runs = httpx.post(f"{prefect_server['PREFECT_API_URL']}/task_runs/filter", json={}).json()
        states = {(re.split("[-:]", run["name"])[0], run["state_type"]) for run in runs}
        return states >= {(name, state) for name in STEPS for state in ("FAILED", "COMPLETED")}

    programs.wait_for(finished_tasks, "one task per step", 60)
    prefect_home = b"".join(path.read_bytes() for path in (tmp_path / "prefect").rglob("*") if path.is_file())
    places = {"git and DVC": shared_bytes(folder), "Prefect": prefect_home, "output": done.stdout + done.stderr}
    assert {place: set(re.findall(MARKERS, content)) for place, content in places.items()} == {
        place: set() for place in places
    }
    assert b"[PERSON_1]" in places["git and DVC"] and b"goldcase-build" in prefect_home
    assert not any(
        hashlib.new(name, MAIL.encode()).hexdigest()[:16].encode() in places["git and DVC"]
        for name in ("md5", "sha1", "sha256", "blake2b")
    )
