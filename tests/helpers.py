import io
import json
import re
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import pytest

from goldcase.cli import main
from goldcase.demo.tickets import Inventor

BIN = Path(sys.executable).parent
CHECKOUT = Path(__file__).parent.parent


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def goldcase(folder, *arguments, code=0):
    """Run the real command line in this process, which spares loading the models again."""
    out, err = io.StringIO(), io.StringIO()
    with (
        chdir(folder),
        redirect_stdout(out),
        redirect_stderr(err),
        patch("sys.argv", ["goldcase", *map(str, arguments)]),
    ):
        try:
            main()
        except SystemExit as stop:
            outcome = Outcome(stop.code or 0, out.getvalue(), err.getvalue())
    skip_if_the_hub_refuses(outcome.err)
    assert code is None or outcome.code == code, outcome
    return outcome


def skip_if_the_hub_refuses(message):
    if re.search(r"openai/privacy-filter.*HTTP 40[134]", message):
        pytest.skip("the model hub refuses openai/privacy-filter")


def shell(folder, *command):
    program = BIN / command[0] if (BIN / command[0]).exists() else command[0]
    done = subprocess.run([program, *map(str, command[1:])], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def invented(count, seed=1, **options):
    return [ticket for ticket, _ in Inventor(seed, customers=50 * count).tickets(count, **options)]


def ticket(body, ticket_id="1", **more):
    message = {"role": "customer", "body": body} | {name: more.pop(name) for name in ("from", "to") if name in more}
    return {"id": ticket_id, "created_at": "2026-03-04T09:15:00Z", "messages": [message], **more}


def workspace(folder, tickets, *options, settings=""):
    write_lines(folder / "tickets.jsonl", tickets)
    goldcase(folder, "init", "ws", "--tickets", "tickets.jsonl", *options)
    with (folder / "ws" / "goldcase.yaml").open("a") as file:
        file.write(settings)
    return folder / "ws"


def cases(folder, version=None, *options):
    target = Path(folder).parent / "exported.jsonl"
    goldcase(folder, "export", *filter(None, [version]), "-o", target, *options)
    return {case["id"]: case for case in read_lines(target)}


def manifest(folder, set_name="golden"):
    return json.loads((folder / "sets" / set_name / "manifest.json").read_text())


def tags(folder):
    return shell(folder, "git", "tag").split()


def import_labels(folder, labels, labeller="ana", *options, code=0):
    path = write_lines(folder.parent / "labels.jsonl", labels)
    return goldcase(folder, "labels", "import", path, "--labeller", labeller, *options, code=code)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def shared_bytes(folder):
    """Everything that git and DVC hold, and every file of the workspace outside .goldcase/."""
    objects = subprocess.run(
        ["git", "cat-file", "--batch-all-objects", "--batch"], cwd=folder, capture_output=True
    ).stdout
    files = (path for path in folder.rglob("*") if path.is_file() and ".goldcase" not in path.parts)
    return objects + b"".join(str(path).encode() + path.read_bytes() for path in files)
