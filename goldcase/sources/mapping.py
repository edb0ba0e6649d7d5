"""Applying a source's mapping: the code that tables and every helpdesk's records share."""

import re
from functools import lru_cache
from typing import Any

import orjson

from goldcase.files import digest
from goldcase.schemas.settings import MessageMapping, Source
from goldcase.schemas.ticket import CUSTOMER_FIELDS, JsonObject, Ticket
from goldcase.sources.normalise import Unusable, nested, party, text_of
from goldcase.text.html import html_to_text

TICKET_FIELDS = tuple(Ticket.__annotations__)
MESSAGE_FIELDS = ("body", "role", "private", "sent_at", "from", "from_name", "to", "cc")
FIELDS = (*TICKET_FIELDS, *MESSAGE_FIELDS, *(f"customer.{name}" for name in CUSTOMER_FIELDS))
GROUPS = ("state", "fixtures")
_OF_A_MESSAGE = frozenset(MESSAGE_FIELDS)
_LITERAL = re.compile(r"-?(?:0|[1-9]\d{0,5})(?:\.\d+)?|true|false", re.ASCII)
_PUBLIC = frozenset({"", "false", "no", "n", "0", "public"})


@lru_cache(maxsize=10_000)
def simplified(name: str) -> str:
    """A column name without the case, spacing and punctuation that differ from one export to the next."""
    return re.sub(r"[\W_]+", "", name.lower())


def pick(record: Any, path: str | None) -> Any:
    """The value at a column name or dotted path. `a|b` takes the first present; `list.id=7.value` searches a list."""
    if path is None or path == ".":
        return path and record
    if type(record) is dict and path in record:
        return record[path]
    for choice in path.split("|"):
        value = _child(record, choice)
        if value is None and "." in choice:
            value = record
            for step in choice.split("."):
                value = _child(value, step)
        if value is not None and value != "":
            return value
    return None


def _child(value: Any, step: str) -> Any:
    if type(value) is dict:
        if step in value:
            return value[step]
        return value.get(_spelling(tuple(value), step))
    if type(value) is list:
        key, equals, wanted = step.partition("=")
        if equals:
            return next((item for item in value if type(item) is dict and text_of(item.get(key)) == wanted), None)
        return value[int(step)] if step.isdigit() and int(step) < len(value) else None
    return None


@lru_cache(maxsize=10_000)
def _spelling(keys: tuple[str, ...], name: str) -> str | None:
    return next((key for key in keys if simplified(key) == simplified(name)), None)


def matches(record: Any, conditions: dict[str, list[Any]]) -> str | None:
    """The first listed value that the record has at its path, as text. `note*` matches by prefix."""
    for path, values in conditions.items():
        found = text_of(pick(record, path)).lower()
        for value in values:
            wanted = text_of(value).lower()
            if found == wanted or (wanted.endswith("*") and found and found.startswith(wanted[:-1])):
                return f"{path.rsplit('.')[-1]}: {wanted}"
    return None


def loose_ticket(record: Any, source: Source) -> Any:
    if type(record) is not dict or not source.map:
        return record
    loose: JsonObject = {}
    message: JsonObject = {}
    for field, path in source.map.items():
        value = record[path] if path in record and path != "." else pick(record, path)
        if field in _OF_A_MESSAGE:
            message[field] = value
        elif "." not in field:
            loose[field] = value
        elif value is not None and value != "":
            group, _, name = field.partition(".")
            inside = loose.get(group)
            loose[group] = inside = inside.copy() if type(inside) is dict else {}
            inside[name] = typed(value) if group in GROUPS else value
    if source.messages:
        loose["messages"] = [found for mapping in source.messages for found in _messages(record, mapping, loose)]
    elif "body" in source.map:
        loose["messages"] = [_row_message(message, loose)]
    if "id" not in source.map:
        loose["id"] = digest(loose)
    return loose


def typed(cell: Any) -> Any:
    """A table's text as the JSON value that it stands for. Long numbers and leading zeros mark ids, which stay text."""
    if type(cell) is not str:
        return cell
    text = cell.strip()
    if _LITERAL.fullmatch(text.lower()):
        return orjson.loads(text.lower())
    return nested(text)


def _row_message(message: JsonObject, loose: JsonObject) -> JsonObject:
    message.setdefault("role", "customer")
    if "private" in message and text_of(message["private"]).lower() not in _PUBLIC:
        message["role"] = "note"
    name = "from_name" in message and text_of(message["from_name"])
    if name and name not in (sender := party(message.get("from"))):
        message["from"] = party({"name": name, "email": sender})
    message["sent_at"] = message.get("sent_at") or loose.get("created_at")
    loose["created_at"] = loose.get("created_at") or message["sent_at"]
    return message


def _messages(record: JsonObject, mapping: MessageMapping, loose: JsonObject) -> list[JsonObject]:
    items = pick(record, mapping.path) or []
    customer = loose.get("customer") or {}
    people = _people(record)
    found = []
    for item in items if type(items) is list else [items]:
        if type(item) is not dict or "error" in item:
            raise Unusable("incomplete in the export")
        markup, text = pick(item, mapping.html), pick(item, mapping.body)
        body = html_to_text(markup) if type(markup) is str else text if type(text) is str else text_of(text)
        attachments = pick(item, mapping.attachments)
        if matches(item, mapping.skip_when) or not (body.strip() or attachments):
            continue
        author_id = text_of(pick(item, mapping.author_id))
        is_requester = bool(author_id) and author_id == text_of(customer.get("id"))
        author = people.get(author_id) or (customer if is_requester else {})
        sender, name = pick(item, mapping.sender), pick(item, mapping.sender_name)
        found.append(
            {
                "role": _role({"author": author, **item}, mapping, is_requester=is_requester),
                "sent_at": pick(item, mapping.sent_at) or loose.get("created_at"),
                "from": party({"name": name, "email": sender} if name else sender or author),
                "to": pick(item, mapping.to),
                "cc": pick(item, mapping.cc),
                "body": body,
                "attachments": attachments,
            }
        )
    return found


def _role(item: JsonObject, mapping: MessageMapping, *, is_requester: bool) -> str:
    if matches(item, mapping.note_when):
        return "note"
    if matches(item, mapping.agent_when):
        return "agent"
    if matches(item, mapping.customer_when) or is_requester:
        return "customer"
    return mapping.role or "agent"


def _people(record: JsonObject) -> dict[str, JsonObject]:
    """The users that come with a record, by id."""
    found = [record.get(key) for key in ("requester", "submitter", "assignee", "collaborator", "users")]
    flat = [person for entry in found for person in (entry if type(entry) is list else [entry])]
    return {text_of(person["id"]): person for person in flat if type(person) is dict and "id" in person}
