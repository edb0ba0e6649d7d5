"""The one ticket schema that every source maps to."""

from typing import Any, Literal, NotRequired, TypedDict

Role = Literal["customer", "agent", "note"]
JsonObject = dict[str, Any]
"""Data whose shape is the user's own, such as an account's state."""
Customer = dict[str, str | None]
"""Any of `CUSTOMER_FIELDS`."""
CUSTOMER_FIELDS = ("id", "name", "email", "phone")

AUTOMATIC = "automatic"
"""A key that the mail reader adds to a raw ticket: staff's automatic replies and, as empty notes, bounces.

Only `monitor` reads it, and a redacted ticket never has it."""

READ_RECEIPT = "read-receipt"
"""The mail reader tags every machine's report `bounce`, which keeps it out of cases. One that arrived has this too."""

MAX_MESSAGE_CHARS = 2_000_000
MAX_MESSAGES = 5_000
MAX_NESTING = 40


class Attachment(TypedDict):
    type: str
    size: int | None


Message = TypedDict(
    "Message",
    {
        "role": Role,
        "sent_at": NotRequired[str],
        "from": NotRequired[str],
        "to": NotRequired[list[str]],
        "cc": NotRequired[list[str]],
        "body": str,
        "attachments": NotRequired[list[Attachment]],
        "forwarded": NotRequired[bool],
        "maybe_private": NotRequired[bool],  # an agent's, where the export does not say whether the customer saw it
    },
)


class Ticket(TypedDict):
    id: str
    created_at: str
    updated_at: NotRequired[str]
    thread: NotRequired[str]
    subject: NotRequired[str]
    customer: NotRequired[Customer]
    intent: NotRequired[str]
    tags: NotRequired[list[str]]
    state: NotRequired[JsonObject]
    messages: list[Message]
    fixtures: NotRequired[JsonObject]
    calls: NotRequired[list[JsonObject]]
