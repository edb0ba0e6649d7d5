"""Tickets as rows of the frame that sampling works on."""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import starmap
from typing import Any

import orjson
import polars as pl

from goldcase import parallel
from goldcase.schemas.ticket import Message, Ticket
from goldcase.sources import turns
from goldcase.sources.skips import NO_CUSTOMER
from goldcase.text.own_words import own_words

# Enough of a message to tell what it is about, and to recognise a copy of it.
TEXT_READ = 20_000
PER_FRAME = 40_000
_AT_ONCE = 2_000

_COLUMNS = {
    "id": pl.String,
    "id_hash": pl.UInt64,
    "created_at": pl.String,
    "changed_at": pl.String,
    "reason": pl.String,
    "customer": pl.String,
    "sender": pl.String,
    "intent": pl.String,
    "tags": pl.String,
    "state": pl.String,
    "state_keys": pl.String,
    "fixtures": pl.String,
    "subject": pl.String,
    "messages": pl.UInt32,
    "first_cut": pl.UInt32,
    "later_cut": pl.UInt32,
    "later_turns": pl.UInt32,
    "attached": pl.Boolean,
    "first_text": pl.String,
    "later_text": pl.String,
    "ticket": pl.Binary,
}
SEPARATOR = "\x1f"


def id_hash(ticket_id: str) -> int:
    """What the order of the draw is made from. polars' own hash will not do: it changes between versions."""
    return int.from_bytes(hashlib.blake2b(ticket_id.encode(), digest_size=8).digest())


def to_frames(tickets: Iterable[tuple[Ticket, str]]) -> Iterator[pl.DataFrame]:
    """Rows go into columns a few at a time, so that their memory serves again. Patterns run on the whole frame."""
    small = map(_columns, parallel.batched(starmap(_row, tickets), _AT_ONCE))
    for frames in parallel.batched(small, PER_FRAME // _AT_ONCE):
        yield pl.concat(frames, rechunk=True).with_columns(
            pl.col("created_at", "changed_at").str.to_datetime("%Y-%m-%dT%H:%M:%SZ", time_unit="ms", cache=False),
            first_words=own_words(pl.col("first_text")),
            later_words=own_words(pl.col("later_text")),
        )


def _columns(rows: list[tuple[Any, ...]]) -> pl.DataFrame:
    return pl.DataFrame(dict(zip(_COLUMNS, zip(*rows, strict=True), strict=True)), _COLUMNS)


def _note_if_maybe_private(message: Message) -> Message:
    """Once it has ended the request, such a reply is kept from the agent under test like any note."""
    rest: Any = {name: value for name, value in message.items() if name != "maybe_private"}
    return rest | {"role": "note"} if "maybe_private" in message else message


def customer_of(ticket: Ticket) -> str | None:
    customer = ticket.get("customer") or {}
    sender = next((one.get("from", "") for one in ticket["messages"] if one["role"] == "customer"), "")
    address = customer.get("email") or sender.rpartition("<")[2].rstrip(">")
    return customer.get("id") or (address or customer.get("name") or "").lower() or None


def _row(ticket: Ticket, reason: str) -> tuple[Any, ...]:
    messages, customer, state = ticket["messages"], ticket.get("customer") or {}, ticket.get("state")
    number, first_cut = id_hash(ticket["id"]), turns.opening(messages)
    later_cut = next(turns.follow_ups(messages, first_cut, number), 0) if first_cut < len(messages) - 1 else 0
    asked = [one for one in messages[:first_cut] if one["role"] == "customer"]
    attached, text = any("attachments" in one for one in asked), "\n".join([one["body"] for one in asked])
    sender = asked[0].get("from", "") if asked else ""
    if b'"maybe_private":' in (stored := orjson.dumps(ticket)):
        stored = orjson.dumps({**ticket, "messages": list(map(_note_if_maybe_private, messages))})
    return (
        ticket["id"],
        number,
        ticket["created_at"],
        max(ticket.get("updated_at", ""), messages[-1].get("sent_at", ""), ticket["created_at"]),
        reason or (None if asked else NO_CUSTOMER),
        customer_of(ticket),
        sender or customer.get("email") or "",
        ticket.get("intent"),
        SEPARATOR.join(ticket.get("tags", ())),
        orjson.dumps(state).decode() if state else None,
        SEPARATOR.join(state or ()),
        orjson.dumps(ticket["fixtures"]).decode()[:4000] if ticket.get("fixtures") else "",
        ticket.get("subject", ""),
        len(messages),
        first_cut,
        later_cut,
        later_cut and later_cut - [one["role"] for one in messages[:later_cut]].count("note"),
        attached,
        text[:TEXT_READ],
        messages[later_cut - 1]["body"][:TEXT_READ] if later_cut else "",
        stored,
    )
