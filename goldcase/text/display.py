"""Text for people to read: a case's thread, and counts."""

from collections.abc import Mapping
from typing import Any

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def counted(count: int, one: str, many: str = "") -> str:
    """`1 case` and `2 cases`, or with both forms given, `1 label is` and `2 labels are`."""
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"


def as_text(thread: Mapping[str, Any]) -> str:
    """It always starts with `Subject:`, so no reader takes a customer's first words for a formula or a file."""
    parts = [f"Subject: {thread['subject']}"]
    for message in thread["messages"]:
        sent = f"at {message['sent_at']}" if message.get("sent_at") else None
        heading = " ".join(filter(None, [message["role"].capitalize(), message.get("from"), sent]))
        attached = "".join(f"\n(attachment: {file['type']})" for file in message.get("attachments", []))
        parts.append(f"{heading}:\n{message['body']}{attached}")
    return "\n\n".join(parts)


def spreadsheet_text(text: str) -> str:
    """For CSV, where only a leading apostrophe keeps a spreadsheet from running a cell."""
    return "'" + text if text.lstrip("' ").startswith(_FORMULA_STARTS) else text


def from_spreadsheet(text: str) -> str:
    return text[1:] if text.startswith("'") and text.lstrip("' ").startswith(_FORMULA_STARTS) else text
