"""A spreadsheet's columns, and how a label is written in their cells."""

import re
import shlex
from typing import Any

import orjson

from goldcase.schemas.label import FIELDS, Label, Spec
from goldcase.sources.cells import typed

TO_READ = ("intent", "status", "thread", "state", "fixtures", "policy_change")
COLUMNS = ("case", *TO_READ, *FIELDS, "confirm", "sheet_info")
YES = ("yes", "y", "true", "1", "x")


def of_label(label: Label | None) -> dict[str, str]:
    """Lists have an item a line. An action is its tool, then `name=value` for each argument."""
    given = label.compact() if label else {}
    return {name: _write(spec, given[name]) if name in given else "" for name, spec in FIELDS.items()}


def to_label(cells: dict[str, str]) -> dict[str, Any]:
    read = {name: _read(spec, cells.get(name, "").strip()) for name, spec in FIELDS.items()}
    return {name: value for name, value in read.items() if value}


def _write(spec: Spec, value: Any) -> str:
    if spec.shape == "actions":
        return "\n".join(map(_action_line, value))
    if spec.shape in ("phrases", "names"):
        return "\n".join(" ".join(item.split()) for item in value)
    return "yes" if spec.shape == "flag" else str(value)


def _read(spec: Spec, text: str) -> Any:
    separators = r"[\r\n,;]+" if spec.shape == "names" else r"[\r\n]+"
    items = [item.strip() for item in re.split(separators, text) if item.strip()]
    if spec.shape == "actions":
        return [action for item in items for action in _actions(item)]
    if spec.shape in ("phrases", "names"):
        return items
    return text.lower() in YES if spec.shape == "flag" else text


def _action_line(action: dict[str, Any]) -> str:
    return " ".join([shlex.quote(action["tool"]), *(_argument(*pair) for pair in action.get("args", {}).items())])


def _argument(name: str, value: Any) -> str:
    is_plain = isinstance(value, str) and _value(value) == value
    pair = f"{name}={value if is_plain else orjson.dumps(value).decode()}"
    return pair if re.fullmatch(r"[\w=.\[\]-]+", pair) else shlex.quote(pair)


def _value(text: str) -> Any:
    is_json = text[:1] == '"' or text == "null" or re.fullmatch(r"-?[1-9]\d{6,15}", text)
    try:
        return orjson.loads(text) if is_json else typed(text)
    except orjson.JSONDecodeError:
        return text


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
