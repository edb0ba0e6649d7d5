"""From a loose ticket (the schema's keys, with values as an export wrote them) to a `Ticket`, or to why it is none."""

import mimetypes
import re
from collections.abc import Mapping
from operator import itemgetter
from typing import Any, NotRequired, TypedDict, get_type_hints

import msgspec
import orjson

from goldcase.schemas import calls
from goldcase.schemas.ticket import (
    CUSTOMER_FIELDS,
    MAX_MESSAGE_CHARS,
    MAX_MESSAGES,
    MAX_NESTING,
    Attachment,
    Customer,
    JsonObject,
    Message,
    Role,
    Ticket,
)
from goldcase.sources.cells import flag, id_of, is_rounded, nested, pick, text_of
from goldcase.sources.dates import DateReader, is_in_final_form
from goldcase.text import addresses
from goldcase.text.html import html_to_text, looks_like_html
from goldcase.text.roles import ROLES

_CONTAINERS = (dict, list)
_CUSTOMER_READERS = {"id": id_of, "name": text_of, "email": text_of, "phone": id_of}
_CUSTOMER_KEYS = frozenset(CUSTOMER_FIELDS)
_NAME_PARTS = ("first", "last", "firstName", "lastName")
_SENT_AT = itemgetter("sent_at")
_KEYS = frozenset({"id", "created_at", "messages"})
_NULLABLE = {name: NotRequired[hint | None] for name, hint in get_type_hints(Ticket).items()}
_decode = msgspec.json.Decoder(TypedDict("_NullableTicket", _NULLABLE)).decode  # type: ignore[operator]


class Unusable(Exception):
    """The reason goes into the funnel, so it is a fixed phrase."""


def normalise(loose: Any, dates: DateReader, roles: Mapping[str, Role] = ROLES, *, needs_date: bool = True) -> Ticket:
    """Unless it `needs_date`, a ticket that states none is read, and has no `created_at`."""
    if type(loose) is not dict:
        raise Unusable("not a ticket")
    if not loose.keys() >= _KEYS:
        loose = _lower_keys(loose)
    ticket_id, created = id_of(loose.get("id")), dates.read(loose.get("created_at"))
    if not ticket_id or type(loose["id"]) in _CONTAINERS:
        raise Unusable("no id")
    if is_rounded(loose["id"]):
        raise Unusable("an id that a spreadsheet has rounded")
    if not created and (needs_date or loose.get("created_at")):
        raise Unusable("no readable date" if loose.get("created_at") else "no date")
    messages = nested(loose.get("messages"))
    if type(messages) is not list or not messages:
        raise Unusable("no messages")
    if len(messages) > MAX_MESSAGES:
        raise Unusable(f"over {MAX_MESSAGES:,} messages")
    ticket: Any = {"id": ticket_id, "created_at": created} if created else {"id": ticket_id}
    if (value := loose.get("updated_at")) and (updated := dates.read(value)):
        ticket["updated_at"] = updated
    if (value := loose.get("thread")) is not None and (text := id_of(value)):
        ticket["thread"] = text[:MAX_MESSAGE_CHARS]
    if text := (value if type(value := loose.get("subject")) is str else text_of(value)):
        ticket["subject"] = (html_to_text(text) if "<" in text and looks_like_html(text) else text)[:MAX_MESSAGE_CHARS]
    if text := text_of(loose.get("intent")):
        ticket["intent"] = text[:MAX_MESSAGE_CHARS]
    if (value := loose.get("customer")) and (customer := person(value)):
        ticket["customer"] = customer
    if (value := loose.get("tags")) and (tags := _tags(value)):
        ticket["tags"] = tags
    ticket["messages"] = _in_order([_message(message, dates, roles) for message in messages])
    for name in ("state", "fixtures"):
        if value := loose.get(name):
            ticket[name] = shallow_object(value, name)
    if value := loose.get("calls"):
        ticket |= _calls(nested(value), dates)
    return ticket


def already_normal(line: bytes) -> Ticket | None:
    """The ticket on a JSON line, if `normalise` would change nothing in it. This takes 0.6 of the time."""
    try:
        ticket: Any = {name: value for name, value in _decode(line).items() if value}
        free_form = orjson.dumps([ticket.get("state"), ticket.get("fixtures")])
    except (msgspec.MsgspecError, orjson.JSONEncodeError, UnicodeError, RecursionError):
        return None
    if "calls" in ticket or calls.CALLS in ticket.get("fixtures", ()):
        return None
    if not ticket.keys() >= _KEYS or len(line) > MAX_MESSAGE_CHARS or len(ticket["messages"]) > MAX_MESSAGES:
        return None
    created, customer = ticket["created_at"], ticket.get("customer", {})
    if not is_in_final_form(created) or ("updated_at" in ticket and not is_in_final_form(ticket["updated_at"])):
        return None
    if _is_too_deep(free_form) or not _CUSTOMER_KEYS.issuperset(customer):
        return None
    ids = (ticket["id"], ticket.get("thread"), customer.get("id"), customer.get("phone"))
    if (
        any(one and (not one.isdecimal() and id_of(one) != one) for one in ids)
        or is_rounded(ticket["id"])
        or "<" in ticket.get("subject", "")
    ):
        return None
    names, latest = (
        [ticket["id"], ticket.get("thread"), ticket.get("intent"), *ticket.get("tags", ()), *customer.values()],
        "",
    )
    for message in ticket["messages"]:
        if (sent := message.get("sent_at")) is not None:
            if sent < latest or (sent != created and not is_in_final_form(sent)):
                return None
            latest = sent
        if (
            "<" in message["body"][:8]
            or "attachments" in message
            or "forwarded" in message
            or "maybe_private" in message
        ):
            return None
        names.append(message.get("from"))
        if "to" in message:
            names += message["to"] or [""]
        if "cc" in message:
            names += message["cc"] or [""]
    for name in names:
        if name is not None and (not name or name.strip() != name):
            return None
    return ticket


def _lower_keys(record: JsonObject) -> JsonObject:
    return {key.strip().lower(): value for key, value in record.items()}


def person(value: Any) -> Customer:
    """From an object, or from text with a name, an id or an address, or two, as in `Ilse Varnock (iv7)`."""
    if type(value := nested(value)) is dict:
        return {name: read(value[name]) or None for name, read in _CUSTOMER_READERS.items() if name in value}
    text = text_of(value)
    if found := addresses.find(text):
        name = text[: found[0].start].strip(' "(<[')
        address = text[found[0].start : found[0].end]
        return {"name": name, "email": address} if name else {"email": address}
    if match := re.fullmatch(r"(.+ .+) \((\S+)\)", text):
        return {"id": match[2], "name": match[1]}
    return {"name": text} if " " in text else {"id": id_of(text)} if text else {}


def _tags(value: Any) -> list[str]:
    value = nested(value)
    if type(value) is not list:
        text = text_of(value)
        value = re.split(r"[,;|]", text) if re.search(r"[,;|]", text) or not text.islower() else text.split()
    names = (tag.get("name") or tag.get("tag") if type(tag) is dict else tag for tag in value)
    return [text for name in names if (text := text_of(name))]


def shallow_object(value: Any, name: str) -> JsonObject:
    if type(value := nested(value)) is not dict:
        raise Unusable(f"{name} is not an object")
    if calls.CALLS in value:
        raise Unusable(f"`{calls.CALLS}` in {name}, where recorded calls belong in `calls`")
    try:
        written = orjson.dumps(value, default=str)
    except orjson.JSONEncodeError:
        written = b""
    if not written or _is_too_deep(written):
        raise Unusable(f"{name} nested over {MAX_NESTING} deep")
    return orjson.loads(written)


def _calls(loose: Any, dates: DateReader) -> JsonObject:
    """A helpdesk's own `calls`, such as a count of phone calls, is passed over like any other unknown key."""
    if type(loose) is not list or not any(type(one) is dict and one.keys() & {"tool", *calls.CONTENT} for one in loose):
        return {}
    if len(loose) > calls.MOST_RECORDED:
        raise Unusable(f"over {calls.MOST_RECORDED:,} calls")
    return {"calls": [recorded_call(one, dates) for one in loose]}


def recorded_call(loose: Any, dates: DateReader) -> JsonObject:
    try:
        call = shallow_object(calls.checked(loose), "a call")
    except ValueError as problem:
        raise Unusable(str(problem)) from None
    shallow_object({"result": calls.parsed(call.get("result"))}, "a call")
    if loose.get("at") and not (at := dates.read(loose["at"])):
        raise Unusable("a call whose `at` is no readable date")
    return call | {"at": at} if loose.get("at") else call


def _is_too_deep(written: bytes) -> bool:
    return written.count(b"{") + written.count(b"[") > MAX_NESTING and _depth(orjson.loads(written)) > MAX_NESTING


def _depth(value: Any) -> int:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return 0 if inner is None else 1 + max(map(_depth, inner), default=0)


def _message(loose: Any, dates: DateReader, roles: Mapping[str, Role]) -> Message:
    if type(loose) is not dict:
        raise Unusable("a message is not an object")
    if "role" not in loose:
        loose = _lower_keys(loose)
    said, body = loose.get("role"), loose.get("body")
    role = (roles.get(said) if type(said) is str else None) or role_of(said, roles)
    if not role:
        raise Unusable("a role other than customer, agent or note")
    if type(body) is not str:
        if "body" not in loose or isinstance(body, dict | list):
            raise Unusable("a message without a text body")
        body = text_of(body)
    if len(body) > MAX_MESSAGE_CHARS:
        raise Unusable(f"a message over {MAX_MESSAGE_CHARS:,} characters")
    message: Any = {"role": role}
    if (value := loose.get("sent_at")) and (sent := dates.read(value)):
        message["sent_at"] = sent
    if value := loose.get("from"):
        message["from"] = party(value)
    if value := loose.get("to"):
        message["to"] = _parties(value)
    if value := loose.get("cc"):
        message["cc"] = _parties(value)
    message["body"] = html_to_text(body) if "<" in body[:8] and looks_like_html(body) else body
    if (value := loose.get("attachments")) and type(value := nested(value)) is list:
        message["attachments"] = [_attachment(item) for item in value]
    if loose.get("maybe_private"):
        message["maybe_private"] = True
    return message


def role_of(cell: Any, roles: Mapping[str, Role]) -> Role | None:
    """In a column of yes and no, `roles` names what `true` and `false` stand for, however those are spelt."""
    return roles.get(id_of(cell).lower().rstrip(".:").replace(" ", "-")) or roles.get(str(flag(cell)).lower())


def _parties(value: Any) -> list[str]:
    return list(map(party, value)) if type(value := nested(value)) is list else [party(value)]


def party(value: Any) -> str:
    """`Name <address>` from text or from an object that has either."""
    if type(value) is not dict:
        return value.strip() if type(value) is str else text_of(value)
    name = text_of(value.get("name")) or " ".join(filter(None, map(text_of, map(value.get, _NAME_PARTS))))
    return named(name, text_of(value.get("email") or value.get("address")))


def named(name: str, address: str) -> str:
    name, address = name.strip(), address.strip()
    if not (name and address):
        return name or address
    return f'"{name}" <{address}>' if "," in name else f"{name} <{address}>"


def _attachment(item: Any) -> Attachment:
    """Only the type and size go on: a file's name and address are personal as often as not."""
    item = item if type(item) is dict else {"name": item}
    stated = [item.get(key) for key in ("content_type", "mimeType", "type")]
    guessed = mimetypes.guess_type(text_of(item.get("name") or item.get("file_name") or item.get("filename")))[0]
    known = (name.split(";")[0].lower() for name in (*stated, guessed) if type(name) is str)
    media_type = next(
        (name for name in known if mimetypes.guess_extension(name, strict=False)), "application/octet-stream"
    )
    size = pick(item, "size|filesize|file_size")
    return {"type": media_type, "size": size if type(size) is int else None}


def _in_order(messages: list[Message]) -> list[Message]:
    try:
        return sorted(messages, key=_SENT_AT) if len(messages) > 1 else messages
    except KeyError:
        return messages
