"""A diff for the terminal and for a pull request. What could hide a regression comes first."""

import difflib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import orjson

from goldcase.cli.printing import markdown_table, say, table

if TYPE_CHECKING:
    from goldcase.reports.diff import Diff, Row

MOST_ROWS = 40
Section = tuple[str, list[str], list[list[Any]]]


def as_text(report: "Diff") -> None:
    say(_headline(report))
    for title, header, rows in _sections(report):
        say(f"\n{title}")
        table(header, rows[:MOST_ROWS], widest=90)
        if len(rows) > MOST_ROWS:
            say(f"  and {len(rows) - MOST_ROWS} more; --json lists all")
    for title, lines in _policy(report):
        say(f"\n{title}\n" + "\n".join(f"  {line}" for line in lines))


def as_markdown(report: "Diff") -> None:
    say(f"## {_headline(report)}")
    for title, header, rows in _sections(report):
        say(f"\n### {title}\n")
        markdown_table(header, rows[: 5 * MOST_ROWS])
        if len(rows) > 5 * MOST_ROWS:
            say(f"\nAnd {len(rows) - 5 * MOST_ROWS} more.")
    for title, lines in _policy(report):
        say(f"\n### {title}\n\n```diff\n" + "\n".join(lines) + "\n```")


def _headline(report: "Diff") -> str:
    tables = {
        name: rows for name, rows in report.items() if isinstance(rows, list) and name not in ("coverage", "rules")
    }
    counts = ", ".join(f"{len(rows)} {name}" for name, rows in tables.items() if rows)
    before, after = report["policy"]["before"] or "none", report["policy"]["after"] or "none"
    policy = before if before == after else f"{before} to {after}"
    return f"{report['from']} to {report['to']}: {counts or 'the same cases'}; policy {policy}"


def _sections(report: "Diff") -> Iterator[Section]:
    def listed(title: str, rows: list["Row"]) -> Section:
        return (
            f"{title} ({len(rows)})",
            ["case", "intent", "why"],
            [[row["id"], row["intent"], row["reason"]] for row in rows],
        )

    def fields(title: str, rows: list["Row"]) -> Section:
        changes = [
            [row["id"], change["field"], _value(change["before"]), _value(change["after"]), row["policy"]["after"]]
            for row in rows
            for change in row["changes"]
        ]
        return f"{title} ({len(rows)})", ["case", "field", "before", "after", "under policy"], changes

    first = [row for row in report["relabelled"] if row["reason"] == "first label"]
    changed = [row for row in report["relabelled"] if row["reason"] != "first label"]
    sections = [
        (
            "Tools and rules",
            ["what", "field", "before", "after", "looser"],
            [
                [one.subject, one.field, _value(one.before), _value(one.after), "yes" if one.loosened else "no"]
                for one in report["rules"]
            ],
        ),
        listed("Removed", report["removed"]),
        fields("Loosened labels", [row for row in changed if row["loosened"]]),
        fields("Other changed labels", [row for row in changed if not row["loosened"]]),
        listed("Gone stale", report["stale"]),
        listed("Edited", report["edited"]),
        listed("Added", report["added"]),
        listed("Labelled", first),
        ("Coverage", ["by", "value", "before", "after"], [list(row.values()) for row in report["coverage"]]),
    ]
    return (section for section in sections if section[2])


def _policy(report: "Diff") -> Iterator[tuple[str, list[str]]]:
    for change in report["policy"]["changes"]:
        lines = difflib.ndiff((change["before"] or "").splitlines(), (change["after"] or "").splitlines())
        yield f"Policy: {change['clause']} was {change['kind']}", [line for line in lines if line[0] in "+-"]


def _value(value: Any) -> str:
    return "(none)" if value is None else value if isinstance(value, str) else orjson.dumps(value).decode()
