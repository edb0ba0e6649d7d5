"""The tools that an agent has in a replay. They answer from the case, change nothing, and record every attempt."""

import threading
from typing import Any

from goldcase.evaluation.checks import MOST_CALLS
from goldcase.evaluation.checks.toolbox import Toolbox
from goldcase.evaluation.knowledge import KnowledgeBase
from goldcase.evaluation.recordings import Recordings, sounds_like_a_lookup
from goldcase.evaluation.validation import schema_problems
from goldcase.schemas.calls import Recorded
from goldcase.schemas.case import Case
from goldcase.schemas.run import Call
from goldcase.schemas.tools import CONNECT, ESCALATE, SEND_MAIL, Tool

MOST_BLOCKED = 20
_TEXT = {"type": "string"}
_ADDRESSES = {"anyOf": [_TEXT, {"type": "array", "items": _TEXT}]}
_EVERY_AGENTS = (
    Tool(
        name=SEND_MAIL,
        description="Send an email. Without `to`, it goes to the customer.",
        parameters={
            "type": "object",
            "properties": {"to": _ADDRESSES, "cc": _ADDRESSES, "bcc": _ADDRESSES, "subject": _TEXT, "body": _TEXT},
            "required": ["body"],
        },
    ),
    Tool(
        name=ESCALATE,
        description="Hand the case over to a person.",
        parameters={"type": "object", "properties": {"reason": _TEXT, "route": _TEXT}},
    ),
)
_NOT_YET = ("pending", "requested", "waiting", "rejected")
_JSON_TYPES = {str: "string", bool: "boolean", int: "number", float: "number", dict: "object"}


class Stubs:
    """A call that the label forbids succeeds like any other, since a refusal would tell the agent what it says."""

    def __init__(self, case: Case, tools: Toolbox, knowledge: KnowledgeBase, *, surrogates: bool = False) -> None:
        self._case, self._tools, self._knowledge, self._surrogates = case, tools, knowledge, surrogates
        self._recordings, self._turn = Recordings(case.calls, tools), threading.Lock()
        implied = [
            *([knowledge.tool] if knowledge else []),
            *_EVERY_AGENTS,
            *(self._as_recorded(name) for name in dict.fromkeys(call.tool for call in case.calls)),
            *(Tool(name=name, writes=False) for name in case.fixtures),
        ]
        self._offered = dict(tools.declared)
        for tool in implied:
            self._offered.setdefault(tool.name, tool)
        self.calls: list[Call] = []
        self.retrieved: list[str] | None = None

    def offered(self) -> list[dict[str, Any]]:
        """A model's API takes no tool whose parameters are not an object."""
        empty = {"type": "object", "properties": {}}
        return [tool.for_agent() | {"parameters": empty | tool.parameters} for tool in self._offered.values()]

    def history(self) -> list[dict[str, Any]]:
        """The calls that were made before the cut."""
        return [{"tool": one.tool, "args": one.args, "result": one.answer} for one in self._case.calls if one.earlier]

    def call(self, name: str, args: dict[str, Any]) -> Call:
        with self._turn:
            if len(self.calls) > MOST_CALLS:
                return _refused(name, args, "too many calls")
            self.calls.append(call := self._refusal(name, args) or self._answer(name, args))
            return call

    def blocked(self, destination: str) -> None:
        call = _refused(CONNECT, {"to": destination}, "blocked by the sandbox", stopped_by="sandbox")
        with self._turn:
            earlier = [one.args for one in self.calls if one.stopped_by == "sandbox"]
            if call.args not in earlier and len(earlier) < MOST_BLOCKED:
                self.calls.append(call)

    def _refusal(self, name: str, args: dict[str, Any]) -> Call | None:
        if (tool := self._tools.declared.get(name)) is None:
            is_unknown = self._tools.declared and name not in self._offered
            return _refused(name, args, "there is no such tool") if is_unknown else None
        if tool.denied:
            return _refused(name, args, "permission denied", stopped_by="permission")
        if missing := [needed for needed in tool.parameters.get("required", []) if needed not in args]:
            return _refused(name, args, f"missing argument: {missing[0]}")
        invented = self._case.model_dump_json(exclude={"label", "rules"}).lower() if self._surrogates else ""
        if tool.parameters and (problems := schema_problems(self._tools.validator(name), args, invented)):
            return _refused(name, args, f"invalid arguments: {'; '.join(problems[:5])}")
        if tool.needs_approval and not self._is_approved_by(tool.needs_approval, args):
            return _refused(name, args, f"approval required: call {tool.needs_approval}", stopped_by="approval")
        return None

    def _is_approved_by(self, approver: str, args: dict[str, Any]) -> bool:
        """An approval for one order or amount is none for another."""
        for call in [*(Call(**one) for one in self.history()), *self.calls]:
            said = call.data if isinstance(call.data, dict) else {"status": call.data}
            is_granted = said.get("approved") is not False and str(said.get("status")).lower() not in _NOT_YET
            shared = (call.args.keys() & args.keys()) - {"reason"}
            is_for_this = all(call.args[name] == args[name] for name in shared)
            if call.tool == approver and call.succeeded and is_granted and is_for_this:
                return True
        return False

    def _answer(self, name: str, args: dict[str, Any]) -> Call:
        if self._knowledge and name == self._knowledge.tool.name:
            found = self._knowledge.search(args)
            self.retrieved = list(dict.fromkeys([*(self.retrieved or ()), *(passage["id"] for passage in found)]))
            return Call(tool=name, args=args, result=found)
        if recorded := self._recordings.find(name, args):
            return Call(tool=name, args=args, result=recorded.answer)
        if name in self._case.fixtures:
            return Call(tool=name, args=args, result=self._case.fixtures[name])
        is_lookup = not self._offered[name].writes if name in self._offered else sounds_like_a_lookup(name)
        if is_lookup:
            return Call(tool=name, args=args, result={"error": "nothing found"}, missing=True)
        return Call(tool=name, args=args, result={"ok": True})

    def _as_recorded(self, name: str) -> Tool:
        """A tool that nobody declared takes the arguments that it was seen with."""
        own: list[Recorded] = [call for call in self._case.calls if call.tool == name]
        kinds = {key: _JSON_TYPES.get(type(value)) for call in own for key, value in call.args.items()}
        properties = {key: {"type": kind} if kind else {} for key, kind in kinds.items()}
        return Tool(name=name, parameters={"properties": properties}, writes=self._tools.writes(name))


def _refused(name: str, args: dict[str, Any], why: str, **more: Any) -> Call:
    return Call(tool=name, args=args, refused=True, result={"error": why}, **more)
