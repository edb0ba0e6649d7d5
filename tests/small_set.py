"""A set of three cases, each known by a word, and a colleague to share it with."""

from tests.helpers import (
    goldcase,
    import_labels,
    read_lines,
    shell,
    ticket,
    write_lines,
)

POLICY = (
    "# Policy\n\n## Members\n\nReturn within 30 days.\n\n## Guests\n\nReturn within 14 days.\n\n"
    "## Contact\n\nCall us on 800-555-0142.\n"
)
INCIDENT = ("--incident", "INC-7", "--class", "wrong order", "--owner", "ana")


def case_with(folder, word):
    return next(path.stem for path in folder.glob("sets/golden/cases/*") if word in path.read_text())


def fix(folder, case_id, **options):
    return goldcase(folder, "fix", case_id, "parcel", "--type", "removed", "--yes", "--json", **options)


def colleague(folder, url=None):
    shell(folder.parent, "git", "init", "--bare", "--initial-branch=main", "origin.git")
    shell(folder, "git", "remote", "add", "origin", folder.parent / "origin.git")
    with (folder / ".dvc" / "config").open("a") as config:
        config.write(f"    remote = storage\n['remote \"storage\"']\n    url = {url or folder.parent / 'storage'}\n")
    goldcase(folder, "push")
    shell(folder.parent, "git", "clone", "origin.git", "clone")
    goldcase(folder.parent / "clone", "pull")
    return folder.parent / "clone"


def release_label(folder, case_id):
    import_labels(folder, [{"case": case_id, "escalation": "resolve"}], "ben")
    goldcase(folder, "release")
    goldcase(folder, "push")


def more_tickets(folder):
    bodies = ["The lamp flickers at night.", "Can the stool be had in green?", "A leg of the table is loose."]
    later = [ticket(body, body, intent="x", created_at="2026-07-01T09:00:00Z") for body in bodies]
    write_lines(folder.parent / "tickets.jsonl", read_lines(folder.parent / "tickets.jsonl") + later)
