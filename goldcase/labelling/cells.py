"""A spreadsheet's columns, and how a label is written in their cells."""

import re
import shlex
from typing import Any

import orjson

from goldcase.schemas.actions import Range
from goldcase.schemas.label import FIELDS, Expectations, Spec
from goldcase.sources.cells import typed

TO_READ = ("intent", "status", "thread", "state", "fixtures", "policy_change", "evidence", "draft", "draft_from")
COLUMNS = ("case", *TO_READ, *FIELDS, "confirm", "sheet_info")
TIMES = "#times"
DRAFT = "draft"
"""In the column `confirm`: take the draft, with any cells that are filled in in place of its fields."""
YES = ("yes", "y", "true", "1", "x")


def of_label(label: Expectations | None) -> dict[str, str]:
    """Lists have an item a line. An action is its tool, then `name=value` for each argument.

    The actions of one set are parted by `;`, and the phrases of one by `|`."""
    given = label.compact() if label else {}
    return {name: _write(spec, given[name]) if name in given else "" for name, spec in FIELDS.items()}


def of_draft(label: dict[str, Any]) -> str:
    """One cell, with `field: item` on each line."""
    return "\n".join(f"{name}: {line}" for name in label for line in _write(FIELDS[name], label[name]).splitlines())


def to_draft(cell: str) -> dict[str, Any]:
    cells: dict[str, str] = {}
    for name, _, line in (line.partition(": ") for line in cell.splitlines()):
        cells[name] = f"{cells.get(name, '')}\n{line}"
    return to_label(cells)


def to_label(cells: dict[str, str]) -> dict[str, Any]:
    read = {name: _read(spec, cells.get(name, "").strip()) for name, spec in FIELDS.items()}
    return {name: value for name, value in read.items() if value}


def _write(spec: Spec, value: Any) -> str:
    if spec.shape == "actions":
        return "\n".join(map(_action_line, value))
    if spec.shape == "action sets":
        return "\n".join("; ".join(map(_action_line, way)) for way in value)
    if spec.shape == "phrase sets":
        return "\n".join(" | ".join(" ".join(item.split()).replace("|", "\\|") for item in items) for items in value)
    if spec.shape in ("phrases", "names"):
        return "\n".join(" ".join(item.split()) for item in value)
    return "yes" if spec.shape == "flag" else str(value)


def _read(spec: Spec, text: str) -> Any:
    separators = r"[\r\n,;]+" if spec.shape == "names" else r"[\r\n]+"
    items = [item.strip() for item in re.split(separators, text) if item.strip()]
    if spec.shape == "actions":
        return [action for item in items for action in _actions(item)]
    if spec.shape == "action sets":
        return list(map(_actions, items))
    if spec.shape == "phrase sets":
        return [[one.strip().replace("\\|", "|") for one in re.split(r"(?<!\\)\|", item)] for item in items]
    if spec.shape in ("phrases", "names"):
        return items
    return text.lower() in YES if spec.shape == "flag" else text


def _action_line(action: dict[str, Any]) -> str:
    pairs = [(name, _written(value)) for name, value in action.get("args", {}).items()]
    pairs += [(name, str(Range(**ends))) for name, ends in action.get("ranges", {}).items()]
    pairs += [(TIMES, str(Range(**action["times"])))] if "times" in action else []
    return " ".join([shlex.quote(action["tool"]), *(_quoted(f"{name}={text}") for name, text in pairs)])


def _written(value: Any) -> str:
    is_plain = (
        isinstance(value, str) and _value(value) == value and not _range(value) and not value.endswith((",", ";"))
    )
    return value if is_plain else orjson.dumps(value).decode()


def _quoted(pair: str) -> str:
    return pair if re.fullmatch(r"#?[\w=.\[\]-]+", pair) else shlex.quote(pair)


def _range(text: str) -> dict[str, Any] | None:
    """`10..50`, `10..` or `..50`"""
    match = re.fullmatch(r"(-?\d+(?:\.\d+)?)?\.\.(-?\d+(?:\.\d+)?)?", text)
    return (
        {name: typed(end) for name, end in zip(("min", "max"), match.groups(), strict=True) if end} if match else None
    )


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
        if equals and actions and name == TIMES:
            actions[-1]["times"] = _range(value) or value
        elif equals and actions and (ends := _range(value)):
            actions[-1].setdefault("ranges", {})[name] = ends
        elif equals and actions:
            actions[-1]["args"][name] = _value(value)
        elif word and actions and actions[-1]["args"] and not re.search(rf"[,;]\s*{re.escape(word)}", line):
            raise ValueError
        elif word:
            actions.append({"tool": word, "args": {}})
    return actions
