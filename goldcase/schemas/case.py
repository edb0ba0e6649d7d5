"""A case: one redacted ticket, cut where an agent would take over."""

from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict

from pydantic import ConfigDict, Field, model_validator

from goldcase.schemas import ticket
from goldcase.schemas.calls import CALLS, Recorded
from goldcase.schemas.documents import Strict
from goldcase.schemas.label import Label, Rule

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


class Case(Strict):
    """A case as `goldcase.load` gives it."""

    id: str
    intent: str
    state: dict[str, Any]
    period: str
    tail: list[str]
    now: str
    input: Input
    fixtures: dict[str, Any]
    label: Label | None
    weight: float
    stale: bool
    rules: list[Rule] = Field(default_factory=list)
    """Those of the version's rules that apply to the case."""
    calls: list[Recorded] = Field(default_factory=list)

    @model_validator(mode="before")
    @classmethod
    def _calls_apart(cls, value: Any) -> Any:
        if not isinstance(value, dict) or CALLS not in value.get("fixtures", ()):
            return value
        fixtures = dict(value["fixtures"])
        return value | {"calls": fixtures.pop(CALLS), "fixtures": fixtures}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any], label: Label | None, rules: list[Rule]) -> "Case":
        """One that is in no version, and so stands for no tickets."""
        shown = {name: value for name, value in stored.items() if name in cls.model_fields}
        return cls.model_validate(shown | {"label": label, "weight": 0, "stale": False, "rules": rules})

    def __str__(self) -> str:
        return self.id


class Origin(TypedDict):
    """Keyed hashes by which a person's cases are found after the raw tickets are gone."""

    customer: list[str]
    thread: str
    addresses: list[str]


class Thread(TypedDict):
    subject: str
    messages: list[ticket.Message]


class CaseJson(TypedDict):
    """What a stored and an exported case have in common. Commands work on plain JSON, which is faster to open."""

    id: str
    intent: str
    state: ticket.JsonObject
    period: str
    tail: list[str]
    now: str
    input: Thread
    fixtures: ticket.JsonObject
    label: ticket.JsonObject | None


class StoredCase(CaseJson):
    """sets/NAME/cases/ID.json"""

    format: int
    origin: Origin
    fixes: NotRequired[list[str]]
    """The ids of the fixes that it has had."""


class ExportedCase(CaseJson):
    weight: float
    stale: bool


class FailedAttempt(TypedDict, total=False):
    """What the agent did in an incident, as in a line of a run. Without `calls`, nobody recorded them."""

    reply: str
    calls: list[ticket.JsonObject]
    escalated: bool
    next_step: str
    escalation_reason: str
    route: str
    cited: list[str]
    retrieved: list[str]
    error: str


FAILED_TEXTS = ("escalation_reason", "route", "cited", "retrieved", "error")
"""Its free text beside the reply and the calls."""


class Evidence(TypedDict):
    """sets/NAME/evidence/ID.json: what happened after the cut, which labellers see and agents never do."""

    format: int
    id: str
    messages: list[ticket.Message]
    tags: list[str]
    failed: NotRequired[FailedAttempt]
    fixes: NotRequired[list[str]]
