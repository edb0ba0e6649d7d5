"""Applying a source's mapping: the code that tables and every helpdesk's records share."""

import re
from collections.abc import Iterator
from typing import Any

from goldcase.files import digest
from goldcase.schemas.settings import MessageMapping, Source
from goldcase.schemas.ticket import CUSTOMER_FIELDS, JsonObject, Role, Ticket
from goldcase.sources.cells import flag, id_of, matches, nested, pick, text_of, typed
from goldcase.sources.normalise import Unusable, party, person
from goldcase.text.html import html_to_text

TICKET_FIELDS = tuple(Ticket.__annotations__)
MESSAGE_FIELDS = ("body", "role", "private", "public", "sent_at", "from", "from_name", "to", "cc")
FIELDS = (*TICKET_FIELDS, *MESSAGE_FIELDS, *(f"customer.{name}" for name in CUSTOMER_FIELDS))
GROUPS = ("state", "fixtures")
PUBLIC_WORDS = frozenset({"public", "external", "reply", "comment", "message", "email", "chat", "public reply"})
_DECIMAL_COMMA = re.compile(r"-?(?:0|[1-9]\d{0,5}),\d\d?")
_OF_A_MESSAGE = frozenset(MESSAGE_FIELDS)


def loose_ticket(record: Any, source: Source, left_out: list[str]) -> Any:
    """The reason for each message that the mapping skips is added to `left_out`."""
    if type(record) is not dict or not source.map:
        return record
    loose: JsonObject = {}
    message: JsonObject = {}
    for field, path in source.map.items():
        value = record[path] if path in record and path != "." else pick(record, path)
        if field in _OF_A_MESSAGE:
            message[field] = value
        elif "." not in field:
            loose[field] = person(value) if field == "customer" and value else value
        elif value is not None and value != "":
            group, _, name = field.partition(".")
            inside = loose.get(group)
            loose[group] = inside = inside.copy() if type(inside) is dict else {}
            tool, _, key = name.partition(".")
            if group == "fixtures" and key and type(inside.get(tool, {})) is dict:
                inside[tool] = inside.get(tool, {}) | {key: _state_value(value)}
            else:
                inside[name] = _state_value(value) if group in GROUPS else value
    if source.messages:
        loose["messages"] = [found for one in source.messages for found in _messages(record, one, loose, left_out)]
    elif "body" in source.map:
        loose["messages"] = [_row_message(message, loose)]
    if "id" not in source.map:
        loose["id"] = digest(loose)
    return loose


def _state_value(cell: Any) -> Any:
    """pandas turns a column of whole numbers with one gap into 3.0 and 4.0, or 3,0 and 4,0."""
    value = typed(cell.replace(",", ".") if type(cell) is str and _DECIMAL_COMMA.fullmatch(cell) else cell)
    return int(value) if type(value) is float and value.is_integer() and abs(value) < 2**53 else value


def _row_message(message: JsonObject, loose: JsonObject) -> JsonObject:
    message.setdefault("role", "customer")
    # A value that is not known to mean public makes a note.
    if "private" in message and not _says(message["private"], False) and text_of(message["private"]):
        message["role"] = "note"
    if "public" in message and not _says(message["public"], True):
        message["role"] = "note"
    name = "from_name" in message and text_of(message["from_name"])
    if name and name not in (sender := party(message.get("from"))):
        message["from"] = party({"name": name, "email": sender})
    message["sent_at"] = message.get("sent_at") or loose.get("created_at")
    loose["created_at"] = loose.get("created_at") or message["sent_at"]
    return message


def _says(cell: Any, public_is: bool) -> bool:
    return flag(cell) is public_is or text_of(cell).lower() in PUBLIC_WORDS


def _messages(
    record: JsonObject, mapping: MessageMapping, loose: JsonObject, left_out: list[str]
) -> Iterator[JsonObject]:
    items = nested(pick(record, mapping.path)) or []
    customer, people = loose.get("customer") or {}, people_of(record)
    for item in items if type(items) is list else [items]:
        if type(item) is not dict or item.get("error"):
            raise Unusable("incomplete in the export")
        item = _without_envelope(item)
        markup, text = pick(item, mapping.html), pick(item, mapping.body)
        body = html_to_text(markup) if type(markup) is str else ""
        body = body or (text if type(text) is str else text_of(text))
        attachments = nested(pick(item, mapping.attachments))
        if not attachments and not body.strip():
            if "<img" not in str(markup):
                # A change of status has a time and no text. What has neither was not understood.
                if type(items) is list and markup is None and text is None and not pick(item, mapping.sent_at):
                    left_out.append("a message in an unknown form")
                continue
            attachments = [{}]
        if condition := mapping.skip_when and matches(item, mapping.skip_when):
            left_out.append(f"a message with `{condition}`")
            continue
        author_id = id_of(pick(item, mapping.author_id))
        is_requester = bool(author_id) and author_id == id_of(customer.get("id"))
        author = people.get(author_id) or (customer if is_requester else {})
        sender, name = nested(pick(item, mapping.sender)), pick(item, mapping.sender_name)
        sender = {"name": name, "email": sender} if name else sender or author
        role = _role({"author": author, **item}, mapping, is_requester=is_requester)
        if role == "agent" and mapping.role == "customer":
            sender = None  # the mapping names the usual writer, and this is the exception
        if (
            role == "customer"
            and type(sender) is dict
            and not customer.get("name")
            and customer.get("email") in (None, "", sender.get("email"))
        ):
            loose["customer"] = customer = person(party(sender)) | {
                key: value for key, value in customer.items() if value
            }
        yield {
            "role": role,
            # Only what is no item of a list, such as a ticket's description, was written when the ticket was.
            "sent_at": pick(item, mapping.sent_at) or (None if type(items) is list else loose.get("created_at")),
            "from": party(sender),
            "to": pick(item, mapping.to),
            "cc": pick(item, mapping.cc),
            "body": body,
            "attachments": attachments,
            "maybe_private": role == "agent" and matches(item, mapping.maybe_private_when),
        }


def _without_envelope(item: JsonObject) -> JsonObject:
    """The message in `{"note": {...}}`."""
    inner = next(iter(item.values()), None)
    return inner if len(item) == 1 and type(inner) is dict and "id" in inner else item


def _role(item: JsonObject, mapping: MessageMapping, *, is_requester: bool) -> Role:
    if matches(item, mapping.note_when) or (mapping.note_unless and not matches(item, mapping.note_unless)):
        return "note"
    if matches(item, mapping.agent_when):
        return "agent"
    if matches(item, mapping.customer_when) or is_requester:
        return "customer"
    return mapping.role or "agent"


def people_of(record: JsonObject) -> dict[str, JsonObject]:
    """The users that come with a record, by id."""
    found = [
        nested(record.get(key))
        for key in ("users", "collaborator", "submitter", "assignee", "requester")
        if key in record
    ]
    flat = [one for entry in found if entry for one in (entry if type(entry) is list else [entry])]
    return {id_of(one["id"]): one for one in flat if type(one) is dict and "id" in one}
