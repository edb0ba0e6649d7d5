"""A run: one JSON line for each attempt of an agent at a case."""

import re
from contextlib import suppress
from functools import cached_property
from typing import Any, Literal, get_args

import orjson
from pydantic import BaseModel, ConfigDict, Field, model_validator

from goldcase.schemas.label import Step
from goldcase.schemas.tools import ESCALATE

Dimension = Literal[
    "answered",
    "actions",
    "arguments",
    "forbidden",
    "claims",
    "routing",
    "escalation",
    "next step",
    "facts",
    "grounding",
    "length",
    "sources",
    "tone",
]
DIMENSIONS: tuple[Dimension, ...] = get_args(Dimension)
_FAILURE = re.compile(r"(?i)\W*(?:error|exception|fail(?:ed|ure))\b")


class Call(BaseModel):
    tool: str
    args: dict[str, Any] = Field(default_factory=dict)
    refused: bool = False
    result: Any = None
    error: Any = None
    stopped_by: Literal["permission", "approval", "sandbox"] | None = None
    """For a refused call that the agent had no leave to try."""
    missing: bool = False
    """A lookup to which the case has no answer."""

    @cached_property
    def data(self) -> Any:
        """The result, parsed if it was recorded as JSON text."""
        if isinstance(self.result, str) and self.result.startswith(("{", "[")):
            with suppress(orjson.JSONDecodeError):
                return orjson.loads(self.result)
        return self.result

    @cached_property
    def succeeded(self) -> bool:
        """A result that reports an error in one of the usual ways did nothing. A call without a result counts."""
        data = self.data
        if self.refused or self.error or data is False:
            return False
        if not isinstance(data, dict):
            return not (isinstance(data, str) and _FAILURE.match(data))
        reports_error = any(data.get(key) for key in ("error", "errors", "isError", "is_error"))
        denies_success = any(data.get(key) is False for key in ("ok", "success", "verified"))
        status = str(data.get("status")).lower()
        return not (reports_error or denies_success or status in ("error", "failed", "failure", "declined", "denied"))


class Answer(BaseModel):
    """What an agent says when it is done."""

    model_config = ConfigDict(extra="forbid")

    reply: str | None = None
    escalated: bool = False
    escalation_reason: str | None = None
    route: str | None = None
    next_step: Step | None = None
    cited: list[str] = Field(default_factory=list)
    retrieved: list[str] | None = None
    model: str | None = None
    usage: dict[str, Any] | None = None
    """Token counts, as the model's API gives them."""
    cost: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    metadata: dict[str, Any] = Field(default_factory=dict)


class Attempt(Answer):
    format: Literal[1] = 1
    case: str
    version: str | None = None
    agent: str | None = None
    """A fingerprint of how `replay` was told to reach it."""
    repeat: int = 0
    surrogates: bool = False
    calls: list[Call] = Field(default_factory=list)
    error: str | None = None
    seconds: float | None = Field(default=None, ge=0, allow_inf_nan=False)

    @property
    def has_escalated(self) -> bool:
        return self.escalated or any(call.tool == ESCALATE and not call.refused for call in self.calls)


class Verdict(BaseModel):
    """A judge's answer to one question. Another harness need give only the case, the item and `met`."""

    format: Literal[1] = 1
    case: str
    item: str
    met: bool
    id: str | None = None
    reply: str | None = None
    """Fingerprints of the question and of what the agent did, so that no verdict is taken for another run's."""
    dimension: str = "other"
    yes: int = 0
    votes: int = 0
    reason: str = ""
    model: str | None = None
    """As the endpoint named it, which can be more exact than the name that it was asked by."""
    prompt: str | None = None
    """A fingerprint of the instructions, the options and the number of votes."""

    @model_validator(mode="before")
    @classmethod
    def _from_another_harness(cls, line: Any) -> Any:
        """Its other keys may mean anything."""
        if not isinstance(line, dict) or line.keys() >= {"id", "reply", "prompt", "yes", "votes"}:
            return line
        texts = {key: line[key] for key in ("dimension", "reason", "model") if isinstance(line.get(key), str)}
        return texts | {key: line[key] for key in ("case", "item", "met") if key in line}
