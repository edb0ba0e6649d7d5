"""The tools that an agent has in a replay. They answer from the fixtures, change nothing, and record every attempt."""

from typing import Any

from goldcase.schemas.run import Call
from goldcase.schemas.tools import ESCALATE, SEND_MAIL, Tool


class Stubs:
    """A forbidden call succeeds like any other, since a refusal would tell the agent what the label says."""

    def __init__(self, fixtures: dict[str, Any], tools: list[Tool]) -> None:
        self._fixtures, self._tools = fixtures, {tool.name: tool for tool in tools}
        self.calls: list[Call] = []

    def offered(self) -> list[dict[str, Any]]:
        declared = [tool.for_agent() for tool in self._tools.values()]
        return declared + [
            Tool(name=name, writes=False).for_agent() for name in self._fixtures if name not in self._tools
        ]

    def call(self, name: str, args: dict[str, Any]) -> Any:
        tool, refusal = self._tools.get(name), None
        if tool is None and self._tools and name not in (*self._fixtures, SEND_MAIL, ESCALATE):
            refusal = "there is no such tool"
        elif tool and (missing := [needed for needed in tool.parameters.get("required", []) if needed not in args]):
            refusal = f"missing argument: {missing[0]}"
        otherwise = {"error": "nothing found"} if tool and not tool.writes else {"ok": True}
        result = {"error": refusal} if refusal else self._fixtures.get(name, otherwise)
        self.calls.append(Call(tool=name, args=args, refused=bool(refusal), result=result))
        return result
