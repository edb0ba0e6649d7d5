"""A case: one redacted ticket, cut where an agent would take over."""

from typing import Any

from pydantic import ConfigDict, Field

from goldcase.schemas.documents import Strict
from goldcase.schemas.label import Label

FORMAT = 1
SHOWN = ("input", "state", "fixtures")
"""The parts of a case that came from the ticket and that an agent can see."""


class Message(Strict):
    model_config = ConfigDict(populate_by_name=True)

    role: str
    body: str
    sent_at: str | None = None
    sender: str | None = Field(None, alias="from")
    to: list[str] = Field(default_factory=list)
    cc: list[str] = Field(default_factory=list)
    attachments: list[dict[str, Any]] = Field(default_factory=list)
    forwarded: bool = False


class Input(Strict):
    subject: str
    messages: list[Message] = Field(min_length=1)


class Origin(Strict):
    """Keyed hashes by which a person's cases are found after the raw tickets are gone."""

    customer: list[str]
    thread: str
    addresses: list[str]


class _Common(Strict):
    id: str
    intent: str
    state: dict[str, Any]
    period: str
    tail: list[str]
    now: str
    input: Input
    fixtures: dict[str, Any]
    label: Label | None


class StoredCase(_Common):
    format: int
    origin: Origin


class Case(_Common):
    """A case as it is exported and loaded."""

    weight: float
    stale: bool

    def __str__(self) -> str:
        return self.id
