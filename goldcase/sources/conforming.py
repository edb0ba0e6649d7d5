"""A short cut for JSON lines that are already in the ticket schema. It mends nothing: all else is for `normalise`."""

from typing import Annotated, Any, NotRequired, TypedDict

import msgspec

from goldcase.schemas.ticket import MAX_MESSAGE_CHARS, MAX_MESSAGES, Role, Ticket
from goldcase.sources.dates import is_in_final_form

_Name = Annotated[str, msgspec.Meta(min_length=1, max_length=1000)]
_Names = Annotated[list[_Name], msgspec.Meta(min_length=1)]
_Text = Annotated[str, msgspec.Meta(max_length=MAX_MESSAGE_CHARS)]
_Scalar = str | bool | Annotated[int, msgspec.Meta(ge=-(2**62), le=2**62)] | float | None
_Flat = _Scalar | list[_Scalar] | dict[str, _Scalar]
_Nested = _Scalar | list[_Flat] | dict[str, _Flat]
_Object = dict[str, _Scalar | list[_Nested] | dict[str, _Nested]]
_Message = TypedDict(
    "_Message",
    {
        "role": Role,
        "sent_at": NotRequired[str],
        "from": NotRequired[_Name],
        "to": NotRequired[_Names],
        "cc": NotRequired[_Names],
        "body": _Text,
        "attachments": NotRequired[None],
    },
)


class _Customer(TypedDict, total=False):
    id: _Name | None
    name: _Name | None
    email: _Name | None
    phone: _Name | None


class _Ticket(TypedDict):
    id: _Name
    created_at: str
    updated_at: NotRequired[str | None]
    thread: NotRequired[_Name | None]
    subject: NotRequired[_Text | None]
    customer: NotRequired[_Customer | None]
    intent: NotRequired[_Name | None]
    tags: NotRequired[list[_Name] | None]
    state: NotRequired[_Object | None]
    messages: Annotated[list[_Message], msgspec.Meta(min_length=1, max_length=MAX_MESSAGES)]
    fixtures: NotRequired[_Object | None]


_decode = msgspec.json.Decoder(_Ticket).decode


def as_it_stands(line: bytes) -> Ticket | None:
    """What `normalise` would make of the line, in half the time, or None."""
    try:
        ticket: Any = {name: value for name, value in _decode(line).items() if value}
    except (msgspec.MsgspecError, UnicodeError, RecursionError):
        return None
    latest, created = "", ticket.get("created_at", "")
    if not is_in_final_form(created) or ("updated_at" in ticket and not is_in_final_form(ticket["updated_at"])):
        return None
    names = [ticket["id"], ticket.get("thread"), ticket.get("intent")]
    if "tags" in ticket:
        names += ticket["tags"]
    if "customer" in ticket:
        names += ticket["customer"].values()
    for message in ticket["messages"]:
        if "sent_at" in message:
            sent = message["sent_at"]
            if sent < latest or (sent != created and not is_in_final_form(sent)):
                return None
            latest = sent
        if "<" in message["body"][:8] or "attachments" in message:
            return None
        names.append(message.get("from"))
        if "to" in message:
            names += message["to"]
        if "cc" in message:
            names += message["cc"]
    for name in names:
        if name and name.strip() != name:
            return None
    return ticket
