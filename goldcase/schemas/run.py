"""A run: one JSON line for each attempt of an agent at a case."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from goldcase.schemas.label import Step


class Call(BaseModel):
    tool: str
    args: dict[str, Any] = Field(default_factory=dict)
    refused: bool = False
    result: Any = None


class Answer(BaseModel):
    """What an agent says when it is done."""

    model_config = ConfigDict(extra="forbid")

    reply: str | None = None
    escalated: bool = False
    route: str | None = None
    next_step: Step | None = None
    cited: list[str] = Field(default_factory=list)
    retrieved: list[str] | None = None


class Attempt(Answer):
    format: Literal[1] = 1
    case: str
    version: str | None = None
    repeat: int = 0
    surrogates: bool = False
    calls: list[Call] = Field(default_factory=list)
    error: str | None = None
    metadata: dict[str, Any] = Field(default_factory=dict)


class Verdict(BaseModel):
    case: str
    item: str
    met: bool
