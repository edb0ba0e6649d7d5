"""One ticket from the rows of its messages."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import orjson
import polars as pl

from goldcase.schemas.ticket import MAX_MESSAGES, Message, Ticket
from goldcase.sources import spill
from goldcase.sources.skips import Item, Share, Skipped
from goldcase.sources.spill import Spill

ONE_TURN_WITHIN = timedelta(days=1)
_AS_OF_ARRIVAL = ("state", "fixtures", "customer")


class Aside(NamedTuple):
    """Rows that wait for the others of their ticket."""

    places: pl.DataFrame
    skipped: list[tuple[int, Skipped]]


def put_aside(items: Iterable[tuple[int, Item]], store: Spill, number: int) -> Aside:
    """Each item comes with its position in the source."""
    skipped = []

    def rows() -> Iterator[tuple[tuple[int, str], bytes]]:
        for position, item in items:
            if isinstance(item, Skipped):
                skipped.append((position, item))
            else:
                yield (position, item[0]["id"]), orjson.dumps(item)

    places = [
        store.put(number, records).with_columns(
            position=pl.Series([position for position, _ in keys], dtype=pl.Int64),
            id=pl.Series([one_id for _, one_id in keys], dtype=pl.String).hash(),
        )
        for keys, records in spill.lots(rows())
    ]
    return Aside(pl.concat(places), skipped)


def shares(parts: list[Aside], store: Spill, *, are_mails: bool) -> list[Share]:
    """Tickets in the order of their first rows. `parts` is emptied."""
    skipped = [row for _, row in sorted((one for part in parts for one in part.skipped), key=lambda one: one[0])]
    rows = pl.concat([part.places for part in parts])
    parts.clear()
    # A column at a time, and in NumPy, which gives back the memory that it has done with.
    order = np.argsort(rows.drop_in_place("position").to_numpy(), kind="stable").astype(np.uint32)
    groups = spill.first_of_each(rows.drop_in_place("id").to_numpy()[order])
    order = order[np.argsort(groups, kind="stable")]
    groups.sort()
    together = pl.DataFrame([*(rows.drop_in_place(name)[order] for name in rows.columns), pl.Series("group", groups)])
    return [partial(iter, skipped), *(partial(_tickets, store, one, are_mails) for one in spill.shares(together))]


def shares_of(items: Iterable[Item], store: Spill) -> list[Share]:
    """For a table that can only be read in one go."""
    return shares([put_aside(enumerate(items), store, 0)], store, are_mails=False)


def _tickets(store: Spill, share: pl.DataFrame, are_mails: bool) -> Iterator[Item]:
    for records in spill.grouped(store.get(share), share):
        yield from by_ticket(map(orjson.loads, records), are_mails=are_mails)


def by_ticket(items: Iterable[tuple[Ticket, str]], *, are_mails: bool) -> Iterator[Item]:
    """In a table, one person's consecutive rows are one turn, as in a chat. A helpdesk's mails stay apart."""
    rows, reasons = dict[str, list[Ticket]](), dict[str, str]()
    for row, reason in items:
        if reason:
            reasons[row["id"]] = reason
        if row.get("created_at") != "":
            rows.setdefault(row["id"], []).append(row)
    for one_id, own in rows.items():
        ticket = _joined(own)
        ticket["messages"] = (_without_repeats if are_mails else _as_turns)(ticket["messages"]) or [
            {"role": "note", "body": ""}
        ]
        yield (
            ticket,
            f"over {MAX_MESSAGES:,} messages" if len(ticket["messages"]) > MAX_MESSAGES else reasons.get(one_id, ""),
        )


def _joined(rows: list[Ticket]) -> Ticket:
    """State and fixtures come from the customer's first row alone: later ones know more."""
    if all("sent_at" in message for row in rows for message in row["messages"]):
        rows.sort(key=lambda row: row["messages"][0]["sent_at"] if row["messages"] else row.get("created_at", ""))
    first = next((row for row in rows if row["messages"] and row["messages"][0]["role"] == "customer"), rows[0])
    ticket: Any = {name: value for row in reversed(rows) for name, value in row.items() if name not in _AS_OF_ARRIVAL}
    ticket |= {name: value for row in (rows[0], first) for name, value in row.items() if name in _AS_OF_ARRIVAL}
    ticket["messages"] = [message for row in rows for message in row["messages"]]
    if tags := [tag for row in rows for tag in row.get("tags", [])]:
        ticket["tags"] = list(dict.fromkeys(tags))
    if changes := [row["updated_at"] for row in rows if "updated_at" in row]:
        ticket["updated_at"] = max(changes)
    return ticket


def _as_turns(messages: list[Message]) -> list[Message]:
    turns: list[list[Message]] = []
    for message in messages:
        if turns and _continues(message, turns[-1][-1]):
            turns[-1].append(message)
        else:
            turns.append([message])
    return [{**turn[-1], "body": "\n".join(one["body"] for one in turn)} for turn in turns]


def _continues(message: Message, before: Message) -> bool:
    if any(message.get(name) != before.get(name) for name in ("role", "from", "to", "cc")):
        return False
    if "sent_at" not in message or "sent_at" not in before:
        return True
    return datetime.fromisoformat(message["sent_at"]) - datetime.fromisoformat(before["sent_at"]) < ONE_TURN_WITHIN


def _without_repeats(messages: list[Message]) -> list[Message]:
    """A case's description repeats the mail that opened it. The mail stays, since it names its sender."""
    mailed = {"".join(message["body"].split())[:200] for message in messages if message.get("from")}
    kept = [
        one
        for one in messages
        if one.get("from") or one["role"] != "customer" or "".join(one["body"].split())[:200] not in mailed
    ]
    return sorted(kept, key=lambda message: message["sent_at"]) if all("sent_at" in one for one in kept) else kept
