"""The values in a record, whichever way a person, a spreadsheet or pandas last saved them."""

import ast
import re
import warnings
from functools import lru_cache
from typing import Any

import orjson

from goldcase.schemas.ticket import JsonObject

_LITERAL = re.compile(r"-?(?:0|[1-9]\d{0,5})(?:\.\d+)?|true|false", re.ASCII)
_WHOLE_NUMBER = re.compile(r"(\d+)[.,]0{1,2}|([1-9]\d{0,2}(?:([,. '’\xa0\u202f])\d{3})(?:\3\d{3})*)(?:[.,]0{1,2})?")
_KEPT_AS_TEXT = re.compile(r"""="(.*)"|'([^']+)""")
_ROUNDED = re.compile(r"\d[.,]\d+[eE]\+\d\d|\dE\+\d\d")
_FLAGS = {
    **dict.fromkeys("true t yes y 1 -1 x wahr ja vrai oui verdadero sí si".split(), True),
    **dict.fromkeys("false f no n 0 falsch nein faux non falso".split(), False),
}
# As pandas, databases, spreadsheets and Salesforce write a missing value.
_NOTHING = frozenset(r"nan NaN NaT <NA> None NULL null \N #N/A N/A n/a NA 000000000000000AAA".split())


def text_of(value: Any) -> str:
    """A cell as text. Whole numbers lose the `.0` that a spreadsheet gave them."""
    if type(value) is str:
        return value.strip()
    if isinstance(value, float):
        return "" if value != value else str(int(value)) if value.is_integer() else str(value)
    return "" if value is None else str(value)


def id_of(value: Any) -> str:
    """One spelling for an id, so that `100000.0`, `100,000` and `="100000"` are all the same ticket."""
    if type(value) is int and value >= 0:
        return str(value)
    text = text_of(value)
    if not text or text.isalnum():
        return "" if text in _NOTHING else text
    if match := _KEPT_AS_TEXT.fullmatch(text):
        text = match[1] or match[2] or ""
    if match := _WHOLE_NUMBER.fullmatch(text):
        return match[1] or match[2].replace(match[3], "")
    return "" if text in _NOTHING else text


def is_rounded(value: Any) -> bool:
    """Whether a long number has lost digits, as in `1.23457E+11`. Such ids would merge different tickets."""
    return (
        abs(value) >= 2**53
        if type(value) is float
        else type(value) is str and "+" in value and bool(_ROUNDED.fullmatch(value))
    )


def flag(value: Any) -> bool | None:
    return value if type(value) is bool else _FLAGS.get(id_of(value).lower())


def typed(cell: Any) -> Any:
    """A table's text as the JSON value that it stands for. Long numbers and leading zeros mark ids, which stay text."""
    if type(cell) is not str:
        return cell
    text = cell.strip()
    if _LITERAL.fullmatch(text.lower()):
        return orjson.loads(text.lower())
    return nested(text)


def nested(value: Any) -> Any:
    """Tables hold lists and objects as JSON text, or as Python's own when pandas wrote them."""
    if type(value) is not str or not value.startswith(("[", "{")):
        return value
    try:
        return orjson.loads(value)
    except orjson.JSONDecodeError:
        try:
            with warnings.catch_warnings(action="ignore"):
                return orjson.loads(orjson.dumps(ast.literal_eval(value)))
        except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            return value


@lru_cache(maxsize=10_000)
def simplified(name: str) -> str:
    """A column name without the case, spacing and punctuation that differ from one export to the next."""
    return re.sub(r"[\W_]+", "", name.lower())


def pick(record: Any, path: str | None) -> Any:
    """The value at a column name or dotted path. `a|b` takes the first present; `list.id=7.value` searches a list."""
    if path is None or path == ".":
        return path and record
    is_object = type(record) is dict
    if is_object and path in record:
        return record[path]
    for choice, steps in _choices(path, tuple(record) if is_object else None):
        value = record.get(choice) if is_object else None
        if value is None:
            value = record
            for step in steps:
                if (value := _child(nested(value) if type(value) is str else value, step)) is None:
                    break
        if value is None and len(steps) > 1 and is_object and steps[0] not in record:
            value = _child(record, choice)
        if value is not None and value != "":
            return value
    return None


@lru_cache(maxsize=10_000)
def _choices(path: str, keys: tuple[str, ...] | None) -> list[tuple[str, list[str]]]:
    """Those that a record with these keys may have. Most of a mapping's paths lead nowhere in any one export."""
    return [
        (choice, choice.split("."))
        for choice in path.split("|")
        if keys is None or {simplified(choice), simplified(choice.partition(".")[0])} & _spellings(keys).keys()
    ]


def _child(value: Any, step: str) -> Any:
    if type(value) is dict:
        if step in value:
            return value[step]
        return value.get(_spellings(tuple(value)).get(simplified(step)))
    if type(value) is list:
        key, equals, wanted = step.partition("=")
        if equals:
            return next((item for item in value if type(item) is dict and text_of(item.get(key)) == wanted), None)
        return value[int(step)] if step.isdecimal() and int(step) < len(value) else None
    return None


@lru_cache(maxsize=1000)
def _spellings(keys: tuple[str, ...]) -> dict[str, str]:
    return {simplified(key): key for key in reversed(keys)}


def unflattened(record: JsonObject) -> JsonObject:
    """With the objects back that were spread over columns such as `via.channel`, as `json_normalize` does."""
    dotted = _dotted(tuple(record))
    whole = dict(record) if dotted else record
    for name in dotted:
        *parents, last = name.split(".")
        holder = whole
        for parent in parents:
            inner = holder.get(parent)
            holder[parent] = holder = dict(inner) if type(inner) is dict else {}
        holder[last] = nested(record[name])
    return whole


@lru_cache(maxsize=1000)
def _dotted(keys: tuple[str, ...]) -> list[str]:
    return [key for key in keys if re.fullmatch(r"\w+(?:\.[^\W\d]\w*){1,8}", key)]


def matches(record: Any, conditions: dict[str, list[Any]]) -> str | None:
    """The first listed value that the record has at its path, as text. `note*` is a prefix, and `*` any value."""
    for path, values in conditions.items():
        cell = pick(record, path)
        if cell is None and "" not in values and None not in values:
            continue
        for value in values:
            if any(_is(one, value) for one in cell) if type(cell) is list else _is(cell, value):
                return f"{path.rsplit('.')[-1]}: {text_of(value).lower()}"
    return None


def _is(cell: Any, value: Any) -> bool:
    if cell is None:
        return value in ("", None)
    if type(value) is bool:
        return flag(cell) is value
    found, wanted = id_of(cell).lower(), text_of(value).lower()
    return found == wanted or (wanted.endswith("*") and bool(found) and found.startswith(wanted[:-1]))
