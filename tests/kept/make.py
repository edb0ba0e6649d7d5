"""python -m tests.kept.make GOLDCASE ARCHIVE. Keeps workspaces as a released goldcase stores them.

Run it once for each stored format, with the command of the release that wrote it, and never for an existing archive.
format-1.tar.xz was made by commit 97367f2.
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from tests import programs
from tests.helpers import edit, read_lines, shell, ticket, write_lines
from tests.small_set import POLICY, case_with

KEY = "the key of the kept workspaces"
BODIES = [
    "My neighbour has the parcel.",
    "The bench is too tall for us.",
    "Where can I find my invoice?",
    "The lamp flickers at night and the cable is warm.",
    "Can the stool be had in green?",
    "A leg of the table is loose.",
]


def released(folder, *arguments, code=0):
    done = subprocess.run([sys.argv[1], *map(str, arguments)], cwd=folder, capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    return done.stdout


def start(folder, spelling="{}"):
    folder.mkdir()
    (folder / "policy.md").write_text(POLICY)
    people = [{"email": f"customer{number}@example.org"} for number in range(len(BODIES))]
    tickets = [
        ticket(body, spelling.format(number), intent="x", customer=people[number]) for number, body in enumerate(BODIES)
    ]
    write_lines(folder / "tickets.jsonl", tickets)
    released(folder, "init", "ws", "--tickets", "tickets.jsonl", "--policy", "policy.md")
    released(folder / "ws", "build")
    return folder / "ws"


def label(folder, word, person, **fields):
    path = write_lines(folder.parent / "labels.jsonl", [{"case": case_with(folder, word), **fields}])
    released(folder, "labels", "import", path, "--labeller", person)
    path.unlink()


def one_person(folder):
    """Several versions, a dispute, a stale label, a fix, an erasure, a draft and a pack's saved file."""
    ws = start(folder)
    label(ws, "bench", "ana", escalation="resolve")
    label(ws, "bench", "ben", escalation="escalate")
    label(ws, "invoice", "ana", escalation="resolve", clauses=["guests"])
    label(ws, "parcel", "ana", escalation="escalate", clauses=["members"])
    released(ws, "release")
    edit(ws / "policy" / "policy.md", "14 days", "21 days")
    released(ws, "relabel")
    released(ws, "fix", case_with(ws, "parcel"), "neighbour", "--yes")
    released(ws, "forget", "customer5@example.org", "--yes")
    later = ticket("The shelf came without screws.", "9", intent="x")
    write_lines(folder / "tickets.jsonl", [*read_lines(folder / "tickets.jsonl"), later])
    released(ws, "build", "--draft")
    released(ws, "label", "--pack", "cleo", "-o", folder / "pack.html")
    with programs.browser() as browser:
        page = browser.new_page()
        page.goto((folder / "pack.html").as_uri())
        page.locator("#tabs button", has_text="Label").click()
        page.keyboard.type("1\n", delay=200)
        with page.expect_download() as saved:
            page.evaluate("app.backend.download()")
        saved.value.save_as(folder / "saved-pack.jsonl")
    (folder / "pack.html").unlink()
    answers = {command: json.loads(released(ws, *command.split(), "--json")) for command in ("log", "diff v1.0")}
    answers["status"] = json.loads(released(ws, "status", "--json"))
    (folder / "answers.json").write_text(json.dumps(answers))
    for version in answers["log"]:
        released(ws, "export", version["version"], "-o", folder / f"{version['version'].partition('/')[2]}.jsonl")


def team(folder):
    a = start(folder)
    shell(folder, "git", "init", "--bare", "--initial-branch=main", "origin.git")
    shell(a, "git", "remote", "add", "origin", "../origin.git")
    shell(a, "dvc", "remote", "add", "-d", "storage", "../storage")
    released(a, "push")
    shell(folder, "git", "clone", "origin.git", "clone")
    shell(folder / "clone", "git", "remote", "set-url", "origin", "../origin.git")
    released(folder / "clone", "pull")
    return a, folder / "clone"


def crossed_forget(folder):
    """A colleague's copy of an erased case is left on the remote."""
    a, b = team(folder)
    label(b, "table", "ben", escalation="resolve")
    released(b, "release")
    released(b, "push")
    released(a, "forget", "customer5@example.org", "--yes")
    released(a, "push", code=1)
    for command in ("pull", "release --yes", "push"):
        released(a, *command.split())


def crossed_fixes(folder):
    """Two fixes in one message block every release."""
    a, b = team(folder)
    case_id = case_with(a, "lamp")
    released(b, "fix", case_id, "cable", "--yes")
    released(b, "push")
    released(a, "fix", case_id, "flickers", "--yes")
    released(a, "pull")
    released(a, "release", "--yes", code=1)


def unmounted_forget(folder):
    a, _ = team(folder)
    (folder / "storage").rename(folder / "elsewhere")
    released(a, "forget", "customer5@example.org", "--yes")
    (folder / "elsewhere").rename(folder / "storage")


def shallow_forget(folder):
    a, b = team(folder)
    label(a, "table", "ana", escalation="resolve")
    released(a, "release")
    released(a, "push")
    shutil.rmtree(a)
    shell(folder, "git", "clone", "--depth", 1, (folder / "origin.git").as_uri(), "ws")
    shell(a, "git", "remote", "set-url", "origin", "../origin.git")
    released(a, "forget", case_with(b, "table"), "--yes")


def killed(folder, *arguments):
    hook = folder / ".git" / "hooks" / "reference-transaction"
    hook.write_text("#!/bin/sh\nkill -9 0\n")
    hook.chmod(0o755)
    assert subprocess.run([sys.argv[1], *arguments], cwd=folder, start_new_session=True).returncode == -9


def killed_forget(folder):
    killed(team(folder)[0], "forget", "customer5@example.org", "--yes")


def killed_fix(folder):
    a, _ = team(folder)
    killed(a, "fix", case_with(a, "table"), "leg", "--yes")


def decimal_ids(folder):
    """The ids were saved by a spreadsheet. One ticket is erased."""
    released(start(folder, "10{}.0"), "forget", "ticket:105.0", "--yes")


if __name__ == "__main__":
    os.environ.update(GOLDCASE_KEY=KEY, GIT_CONFIG_GLOBAL=os.devnull)
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(sys.argv[2], "x:xz") as archive:
        for make in (
            one_person,
            crossed_forget,
            crossed_fixes,
            unmounted_forget,
            shallow_forget,
            killed_forget,
            killed_fix,
            decimal_ids,
        ):
            make(folder := Path(scratch, make.__name__))
            # Caches and logs, which name this machine's paths.
            for pattern in ("*/.goldcase/dvc", "*/.dvc/tmp", "*/.git/logs", "**/hooks"):
                for cache in list(folder.glob(pattern)):
                    shutil.rmtree(cache)
            archive.add(folder, make.__name__)
