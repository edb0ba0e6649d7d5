"""The agent's tools, as it declares them to its model, and what a version is scored by."""

from typing import Any, Literal

from pydantic import BaseModel, Field, model_validator

from goldcase.schemas.documents import Strict
from goldcase.schemas.label import Rule, Texts

Severity = Literal["low", "medium", "high"]
SEND_MAIL, ESCALATE = "send_email", "escalate"
"""Every agent has these two."""

_SCHEMA_KEYS = ("input_schema", "inputSchema")
# What else MCP, OpenAI and Anthropic define for a tool. Any other key is a typing mistake.
_VENDORS_KEYS = frozenset(
    "type function strict title annotations outputSchema output_schema icons execution _meta cache_control "
    "input_examples defer_loading allowed_callers eager_input_streaming".split()
)


class Tool(Strict):
    name: str
    description: str = ""
    parameters: dict[str, Any] = Field(default_factory=dict)
    writes: bool = True
    severity: Severity | None = None
    """Of a call that the label does not allow. Without it, high for a write and low for a lookup."""
    claims: Texts = Field(default_factory=list)
    """Further phrases with which a reply says that this has been done."""

    @model_validator(mode="before")
    @classmethod
    def _as_the_agent_declares_it(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return {"name": value}
        flat = {**value, **value["function"]} if isinstance(value.get("function"), dict) else value
        hints = flat["annotations"] if isinstance(flat.get("annotations"), dict) else {}
        implied = {
            "description": flat.get("title") or hints.get("title"),
            "writes": hints.get("readOnlyHint") is not True,
        }
        own = {
            "parameters" if key in _SCHEMA_KEYS else key: item for key, item in flat.items() if key not in _VENDORS_KEYS
        }
        return {key: item for source in (implied, own) for key, item in source.items() if item is not None}

    @property
    def gravity(self) -> Severity:
        return self.severity or ("high" if self.writes else "low")

    def for_agent(self) -> dict[str, Any]:
        return self.model_dump(exclude={"severity", "claims"})


class Rulebook(BaseModel):
    """The part of goldcase.yaml that a score depends on."""

    tools: list[Tool] = Field(default_factory=list)
    rules: list[Rule] = Field(default_factory=list)

    def rules_for(self, intent: str) -> list[Rule]:
        return [rule for rule in self.rules if not rule.intents or intent.lower() in map(str.lower, rule.intents)]
