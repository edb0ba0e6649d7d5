"""Text for people to read: a case's thread, and counts."""

import re
from collections.abc import Mapping
from itertools import groupby
from typing import TYPE_CHECKING, Any

import orjson

from goldcase.text.markers import HISTORY_START

if TYPE_CHECKING:
    from goldcase.schemas.case import Evidence, FailedAttempt

_HISTORY = f"(?im)^{HISTORY_START}"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def counted(count: int, one: str, many: str = "") -> str:
    """`1 case` and `2 cases`, or with both forms given, `1 label is` and `2 labels are`."""
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"


def set_option(set_name: str) -> str:
    """What a command that we suggest needs in order to act on this set."""
    return "" if set_name == "golden" else f" --set {set_name}"


def as_text(thread: Mapping[str, Any]) -> str:
    """It always starts with `Subject:`, so no reader takes a customer's first words for a formula or a file."""
    parts = [f"Subject: {thread['subject']}"]
    for message in thread["messages"]:
        sent = f"at {message['sent_at']}" if message.get("sent_at") else None
        heading = " ".join(filter(None, [message["role"].capitalize(), message.get("from"), sent]))
        attached = "".join(f"\n(attachment: {file['type']})" for file in message.get("attachments", []))
        parts.append(f"{heading}:\n{message['body']}{attached}")
    return "\n\n".join(parts)


def folded(body: str) -> list[dict[str, Any]]:
    """A message in parts, with the quoted ones to be folded. A forward is the message, so it stays open."""
    lines, quoted, in_history = body.splitlines(keepends=True), list[bool](), False
    for number, line in enumerate(lines):
        ahead = "".join(part[:300] for part in lines[number : number + 4])
        is_marker = not in_history and bool(line.strip()) and bool(re.match(_HISTORY, ahead))
        if is_marker and "orward" in line:
            quoted += [False] * (len(lines) - number)
            break
        in_history = in_history or (is_marker and "\n>" not in ahead)
        continues_quote = not line.strip() and quoted[-1:] == [True]
        quoted.append(in_history or is_marker or line.startswith(">") or continues_quote)
    if all(quoted):
        quoted = [False] * len(lines)
    return [
        {"quoted": flag, "text": "".join(line for line, _ in group)}
        for flag, group in groupby(zip(lines, quoted, strict=True), key=lambda pair: pair[1])
    ]


def later_messages(evidence: "Evidence") -> list[Any]:
    """What a labeller reads of the evidence. An incident's failed attempt comes first, in the role `failed`."""
    failed = [{"role": "failed", "body": attempt_text(evidence["failed"])}] if "failed" in evidence else []
    return [*failed, *evidence["messages"]]


def attempt_text(failed: "FailedAttempt") -> str:
    lines = []
    for call in failed.get("calls", []):
        answer = orjson.dumps(call.get("error") or call.get("result")).decode()
        lines.append(f"Called {call['tool']} {orjson.dumps(call['args']).decode()}: {answer}")
    lines += ["Escalated"] if failed.get("escalated") else []
    rest = {name: value for name, value in failed.items() if value and name not in ("reply", "calls", "escalated")}
    lines += [f"{name.replace('_', ' ').capitalize()}: {value}" for name, value in rest.items()]
    return "\n".join([*lines, "", failed.get("reply", "(no reply)")]).strip()


def spreadsheet_text(text: str) -> str:
    """For CSV, where only a leading apostrophe keeps a spreadsheet from running a cell."""
    return "'" + text if text.lstrip("' ").startswith(_FORMULA_STARTS) else text


def from_spreadsheet(text: str) -> str:
    return text[1:] if text.startswith("'") and text.lstrip("' ").startswith(_FORMULA_STARTS) else text
