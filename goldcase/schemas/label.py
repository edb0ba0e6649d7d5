"""A label: the outcome that a case calls for, never a reply's wording."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from goldcase.schemas.documents import Strict

Escalation = Literal["resolve", "escalate", "either"]
Step = Literal["reply", "ask", "wait", "nothing"]


def _tidy(value: Any) -> Any:
    return value.strip().lower().removeprefix("do ").removeprefix("do_") if isinstance(value, str) else value


def _as_list(value: Any) -> Any:
    items = [] if value is None else value if isinstance(value, list) else [value]
    return [item.strip() if isinstance(item, str) else item for item in items if item != ""]


Texts = Annotated[list[Annotated[str, Field(max_length=2000)]], BeforeValidator(_as_list), Field(max_length=100)]


class Action(Strict):
    tool: str = Field(min_length=1, max_length=200)
    args: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _a_name_is_enough(cls, value: Any) -> Any:
        return {"tool": value} if isinstance(value, str) else value


Actions = Annotated[list[Action], BeforeValidator(_as_list), Field(max_length=100)]


class Label(Strict):
    case: str
    escalation: Annotated[Escalation, BeforeValidator(_tidy)]
    required_actions: Actions = Field(default_factory=list)
    forbidden_actions: Actions = Field(default_factory=list)
    ordered: bool = False
    must_include: Texts = Field(default_factory=list)
    must_not_include: Texts = Field(default_factory=list)
    must_not_ask: Texts = Field(default_factory=list)
    must_cite: Texts = Field(default_factory=list)
    next_steps: Annotated[list[Annotated[Step, BeforeValidator(_tidy)]], BeforeValidator(_as_list)] = Field(
        default_factory=list
    )
    routes: Texts = Field(default_factory=list)
    tone: Texts = Field(default_factory=list)
    reply_intent: str = Field("", max_length=2000)
    clauses: Texts = Field(default_factory=list)

    def compact(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)
