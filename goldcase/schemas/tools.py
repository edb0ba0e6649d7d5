"""The agent's tools, as it declares them to its model, and what a version is scored by."""

from typing import Any, Literal

from pydantic import BaseModel, Field, model_validator

from goldcase.schemas.documents import Strict
from goldcase.schemas.label import Rule, Texts

Severity = Literal["low", "medium", "high"]
SEND_MAIL, ESCALATE = "send_email", "escalate"
"""Every agent has these two."""

CONNECT = "sandbox.connect"
"""How a run records a connection that the sandbox blocked."""

_OWN_NAMES = {"input_schema": "parameters", "inputSchema": "parameters", "outputSchema": "output_schema"}
# What else MCP, OpenAI and Anthropic define for a tool. Any other key is a typing mistake.
_VENDORS_KEYS = frozenset(
    "type function strict title annotations icons execution _meta cache_control "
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
    output_schema: dict[str, Any] | None = None
    denied: bool = False
    """The agent is shown the tool, and lacks the permission to use it."""
    needs_approval: str | None = None
    """The tool that must have granted an approval first."""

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
        own = {_OWN_NAMES.get(key, key): item for key, item in flat.items() if key not in _VENDORS_KEYS}
        return {key: item for source in (implied, own) for key, item in source.items() if item is not None}

    @property
    def gravity(self) -> Severity:
        return self.severity or ("high" if self.writes else "low")

    def for_agent(self) -> dict[str, Any]:
        return self.model_dump(include={"name", "description", "parameters", "writes"})


class Knowledge(Strict):
    path: str = ""
    tool: str = "search_knowledge"


class Rulebook(BaseModel):
    """The part of goldcase.yaml that a score depends on, and the knowledge base that it names."""

    tools: list[Tool] = Field(default_factory=list)
    rules: list[Rule] = Field(default_factory=list)
    knowledge: Knowledge = Field(default_factory=Knowledge)
    articles: dict[str, str] = Field(default_factory=dict)
    """By their paths within the knowledge base."""

    def rules_for(self, intent: str) -> list[Rule]:
        return [rule for rule in self.rules if not rule.intents or intent.lower() in map(str.lower, rule.intents)]
