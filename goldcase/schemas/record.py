"""A record: one label, review or correction by one person, as a line of a file in labels/."""

import secrets
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import Field, ValidationError

from goldcase.schemas.documents import Strict
from goldcase.schemas.label import Label

TAKES_BACK = "takes_back"
"""In the details of an undo or a withdrawal: its author's records that no longer count."""
CALIBRATION = ".calibration"
"""Ends the name of the folder in labels/ that holds people's answers to a set's judged questions."""


def timestamp(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%fZ")


class Record(Strict):
    format: Literal[1] = 1
    id: str = Field(default_factory=lambda: "r" + secrets.token_hex(6))
    type: Literal["label", "approve", "reject", "intent", "fixture", "fix", "undo", "withdraw", "sampled", "answer"]
    case: str
    by: str
    at: str = Field(default_factory=lambda: timestamp(datetime.now(UTC)))
    written: str | None = None
    """When it was saved in a pack, or when the file that it was imported from was last saved."""
    policy: str | None = None
    edition: str | None = None
    label: Label | None = None
    settles: list[str] = Field(default_factory=list)
    """Other people's labels that the writer saw, and that this one replaces."""
    details: dict[str, Any] = Field(default_factory=dict)

    def to_line(self) -> bytes:
        return b'{"format":1,' + self.model_dump_json(exclude_defaults=True).encode()[1:] + b"\n"


def stored_record(line: bytes) -> Record | None:
    """None unless goldcase wrote the line. A pack's saved file looks alike, but has no ids and passed no check."""
    try:
        record = Record.model_validate_json(line)
    except ValidationError:
        return None
    return record if {"id", "at"} <= record.model_fields_set else None


def holds_records(content: bytes) -> bool:
    return all(stored_record(line) for line in content.splitlines() if line.strip())
