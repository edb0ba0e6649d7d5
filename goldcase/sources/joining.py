"""One ticket from the rows of its messages."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import Any

from goldcase.schemas.ticket import MAX_MESSAGES, Message, Ticket
from goldcase.sources.skips import Item, Skipped

ONE_TURN_WITHIN = timedelta(days=1)
_AS_OF_ARRIVAL = ("state", "fixtures", "customer")


def by_ticket(items: Iterable[Item], *, are_mails: bool) -> Iterator[Item]:
    """In a table, one person's consecutive rows are one turn, as in a chat. A helpdesk's mails stay apart."""
    rows, reasons = defaultdict[str, list[Ticket]](list), dict[str, str]()
    for item in items:
        if isinstance(item, Skipped):
            yield item
            continue
        row, reason = item
        if reason:
            reasons[row["id"]] = reason
        if row.get("created_at") != "":
            rows[row["id"]].append(row)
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
