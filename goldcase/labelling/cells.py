"""A spreadsheet's columns, and how a label is written in their cells."""

import re
import shlex
from typing import Any

import orjson

from goldcase.schemas.label import Label
from goldcase.sources.mapping import typed

TO_READ = ("intent", "status", "thread", "state", "fixtures", "policy_change")
FIELDS = tuple(name for name in Label.model_fields if name != "case")
COLUMNS = ("case", *TO_READ, *FIELDS, "confirm", "sheet_info")
ACTIONS = ("required_actions", "forbidden_actions")
_SINGLE = ("escalation", "ordered", "reply_intent")
YES = ("yes", "y", "true", "1", "x")


def of_label(label: Label | None) -> dict[str, str]:
    """Lists have an item a line. An action is its tool, then `name=value` for each argument."""
    cells = dict.fromkeys(FIELDS, "")
    for name, value in label.compact().items() if label else ():
        if name in ACTIONS:
            cells[name] = "\n".join(
                " ".join([shlex.quote(action["tool"]), *(_argument(*pair) for pair in action.get("args", {}).items())])
                for action in value
            )
        elif name != "case":
            cells[name] = (
                "\n".join(" ".join(item.split()) for item in value)
                if isinstance(value, list)
                else "yes"
                if value is True
                else value
            )
    return cells


def _argument(name: str, value: Any) -> str:
    is_plain = isinstance(value, str) and _value(value) == value
    pair = f"{name}={value if is_plain else orjson.dumps(value).decode()}"
    return pair if re.fullmatch(r"[\w=.\[\]-]+", pair) else shlex.quote(pair)


def _value(text: str) -> Any:
    try:
        return (
            orjson.loads(text)
            if text[:1] == '"' or text == "null" or re.fullmatch(r"-?[1-9]\d{6,15}", text)
            else typed(text)
        )
    except orjson.JSONDecodeError:
        return text


def to_label(cells: dict[str, str]) -> dict[str, Any]:
    label: dict[str, Any] = {}
    for name in FIELDS:
        text = cells.get(name, "").strip()
        separators = r"[\r\n]+" if name not in ("clauses", "next_steps", "routes") else r"[\r\n,;]+"
        items = [item.strip() for item in re.split(separators, text) if item.strip()]
        if name in ACTIONS:
            label[name] = [action for item in items for action in _actions(item)]
        else:
            label[name] = text.lower() in YES if name == "ordered" else text if name in _SINGLE else items
    return {name: value for name, value in label.items() if value}


def _actions(line: str) -> list[Any]:
    if line.startswith(("[{", "{")):
        parsed = orjson.loads(line)
        return parsed if isinstance(parsed, list) else [parsed]
    actions: list[dict[str, Any]] = []
    for word in (word.rstrip(",;") for word in shlex.split(line)):
        name, equals, value = word.partition("=")
        if equals and actions:
            actions[-1]["args"][name] = _value(value)
        elif word and actions and actions[-1]["args"] and not re.search(rf"[,;]\s*{re.escape(word)}", line):
            raise ValueError
        elif word:
            actions.append({"tool": word, "args": {}})
    return actions
