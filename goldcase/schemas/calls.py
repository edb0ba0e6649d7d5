"""A tool call that was recorded when a ticket was handled."""

import re
from contextlib import suppress
from typing import Any

import orjson
from pydantic import Field

from goldcase.schemas.documents import Strict

CALLS = "$calls"
"""Where a stored case's `fixtures` keep them, so that whatever checks, fixes or erases fixtures reaches them too."""
MOST_RECORDED = 1000
CONTENT = ("args", "result", "error")
"""The parts that can hold personal data."""
_TOOL_NAME = re.compile(r"[^\W\d][\w.:/ -]{0,127}")


class Recorded(Strict):
    tool: str
    args: dict[str, Any] = Field(default_factory=dict)
    result: Any = None
    error: Any = None
    as_text: bool = False
    """The tool gave its JSON as text. It is stored parsed, since a field's name tells redaction what it holds."""
    earlier: bool = False
    """Made before the cut."""
    late: bool = False
    """Its result dates an event after the cut."""
    batch: int = 0
    """Calls that are imported without times are a sequence of their own, and overrule earlier ones."""

    @property
    def answer(self) -> Any:
        if self.error is not None:
            return {"error": self.error}
        return orjson.dumps(self.result).decode() if self.as_text else self.result


def parsed(value: Any) -> Any:
    """An object or a list that was written as JSON text."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(value)
    return value


def checked(loose: Any) -> dict[str, Any]:
    """A call with only the keys that it is stored with. A ValueError says what is wrong, and quotes nothing."""
    if not isinstance(loose, dict) or not isinstance(tool := loose.get("tool"), str) or not _TOOL_NAME.fullmatch(tool):
        raise ValueError("a call without a tool's name in `tool`")
    if not isinstance(args := parsed(loose.get("args") or {}), dict):
        raise ValueError("a call whose `args` is not an object")
    if loose.get("error") not in (None, False, ""):
        return {"tool": tool, "args": args, "error": loose["error"]}
    if "result" not in loose:
        raise ValueError("a call with neither `result` nor `error`")
    return {"tool": tool, "args": args, "result": loose["result"]}
