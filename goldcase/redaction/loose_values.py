"""Redacting texts and records of any shape, such as training examples, so that they keep their shape."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

from goldcase import progress
from goldcase.errors import BadInput
from goldcase.redaction import fields, pipeline
from goldcase.redaction.house_rules import HouseRules
from goldcase.schemas.ticket import MAX_MESSAGE_CHARS, MAX_MESSAGES, MAX_NESTING, Message, Role, Ticket
from goldcase.text.display import counted
from goldcase.text.roles import ROLES

WITHHELD = "[WITHHELD_1]"
_FEWEST_WORDS = 4
"""Of running text under a field whose name tells nothing."""
_BODIES = ("body", "content", "text", "")
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d)?")
_KEPT = True
"""Stands in for a value that stays as it is: the redactor passes over booleans."""
_SPEAKERS = ("role", "from")


@dataclass
class _Parted:
    """A value as a ticket. Its running text becomes the messages, which are read for greetings and signatures, and
    the rest stays under its field names, which tell what it holds."""

    messages: list[Message] = field(default_factory=list)

    def rest(self, value: Any, path: str = "", role: Role = "customer", depth: int = 0) -> Any:
        if depth > MAX_NESTING:
            raise ValueError(f"is nested over {MAX_NESTING} deep")
        if isinstance(value, Mapping):
            role = next((ROLES[said] for name in _SPEAKERS if (said := str(value.get(name))) in ROLES), role)
            if len(set(map(str, value))) < len(value):
                raise ValueError("has two keys that read alike")
            return {str(key): self.rest(item, f"{path}.{key}", role, depth + 1) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.rest(item, path, role, depth + 1) for item in value]
        if isinstance(value, str) and _is_running_text(value, path):
            if len(value) > MAX_MESSAGE_CHARS or len(self.messages) == MAX_MESSAGES:
                raise ValueError(f"has over {MAX_MESSAGES:,} texts, or one of over {MAX_MESSAGE_CHARS:,} characters")
            self.messages.append({"role": role, "body": value})
            return None
        # Out of context, the models take some timestamps for birth dates.
        is_a_time = _TIMESTAMP.fullmatch(str(_plain(value))) and not fields.is_personal(path)
        return _KEPT if is_a_time else _plain(value)


def redact(values: Sequence[Any], rules: HouseRules) -> list[Any]:
    """No vocabulary is learned from them: nothing says that they are many customers', and not one's."""
    tickets: list[Ticket] = []
    for position, value in enumerate(values):
        try:
            rest = (parted := _Parted()).rest(value)
        except ValueError as problem:
            raise BadInput(f"The value at position {position} {problem}.") from None
        tickets.append({"id": str(position), "created_at": "", "messages": parted.messages, "fixtures": {"": rest}})
    results, done = pipeline.redact(tickets, rules), []
    for value, result in zip(values, results, strict=True):
        (rest,) = result.ticket["fixtures"].values()
        joined = _joined(value, rest, (message["body"] for message in result.ticket["messages"]))
        done.append(withheld(joined) if result.leaks else joined)
    if count := sum(bool(result.leaks or result.foreign) for result in results):
        progress.notice(
            f"{counted(count, 'value was', 'values were')} withheld, for a leak or a language without a model."
        )
    return done


def withheld(value: Any) -> Any:
    """For what failed the leak check twice. It keeps its place, so that the others keep theirs."""
    if isinstance(value, dict):
        return {
            key if key.isidentifier() else f"{WITHHELD}{at}": withheld(item)
            for at, (key, item) in enumerate(value.items())
        }
    if isinstance(value, list):
        return list(map(withheld, value))
    return value if value is None or isinstance(value, bool) else WITHHELD


def _joined(value: Any, rest: Any, texts: Iterator[str]) -> Any:
    """What the redactor left alone is the very object that it was, of the same type."""
    if isinstance(value, Mapping):
        pairs = zip(value.items(), rest.items(), strict=True)
        return {old if str(old) == new else new: _joined(item, done, texts) for (old, item), (new, done) in pairs}
    if isinstance(value, list | tuple):
        return [_joined(item, done, texts) for item, done in zip(value, rest, strict=True)]
    if isinstance(value, str) and rest is None:
        return next(texts)
    return value if rest is _KEPT or rest == _plain(value) or value != value else rest  # NaN equals nothing


def _is_running_text(text: str, path: str) -> bool:
    if path.rpartition(".")[2] in _BODIES:
        return True
    return not fields.is_personal(path) and len(text.split(maxsplit=_FEWEST_WORDS)) >= _FEWEST_WORDS


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | bool | int | float):
        return value
    if isinstance(value, Decimal):
        return int(value) if value.is_finite() and value == int(value) else float(value)
    if isinstance(value, date | time | timedelta | UUID):
        return str(value)
    raise ValueError(f"holds something of the type {type(value).__name__}, which cannot be checked for personal data")
