"""From tickets to turns: who wrote each message, when, and what it does."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import polars as pl

from goldcase.monitoring import wording
from goldcase.monitoring.agent import Agent, identity
from goldcase.monitoring.handling import Turn
from goldcase.monitoring.wording import Act
from goldcase.sampling import tail
from goldcase.schemas.ticket import AUTOMATIC
from goldcase.sources.ticket_frame import TEXT_READ

_BOUNCER = re.compile(tail.BOUNCE_SENDER)
Unread = tuple[Turn, str, bool, list[Turn]]
"""With its text, whether a file came with it, and its thread."""


def of_tickets(tickets: list[Any], agent: Agent, known_until: int) -> list[list[Turn]]:
    """The words of all tickets are read together, in columns."""
    unread: list[Unread] = []
    threads = [_turns(ticket, agent, known_until, unread) for ticket in tickets]
    _read_words([one for one in unread if one[0].writer == "customer"], wording.of_customers)
    _read_words([one for one in unread if one[0].writer != "customer"], wording.of_staff)
    return threads


def _turns(ticket: Any, agent: Agent, known_until: int, unread: list[Unread]) -> list[Turn]:
    """From the customer's first message on. Each turn whose words matter joins `unread`."""
    turns: list[Turn] = []
    at, position = _seconds(ticket["created_at"]), 0
    for message in _with_automatic(ticket, agent):
        role, sender = message["role"], message.get("from", "")
        position += role == "customer"
        if not position:
            continue
        at = _seconds(message["sent_at"]) if "sent_at" in message else at
        if turns and at > known_until:
            break
        # A mailbox takes the agent for a customer if it writes from a vendor's domain.
        is_agent = bool(turns) and agent.wrote(sender) and (role != "customer" or identity(sender) != turns[0].sender)
        writer: Any = "agent" if is_agent else "customer" if role == "customer" else "people"
        turn = Turn(writer, identity(sender), at, "sent_at" in message or not turns, role == "note", position)
        turns.append(turn)
        if len(turns) > 1 and ("is_bounce" in message or _BOUNCER.search(sender)):
            turn.act = Act.BOUNCE
        elif is_agent or role != "note":
            unread.append((turn, message["body"][:TEXT_READ], "attachments" in message, turns))
    return turns


def _with_automatic(ticket: Any, agent: Agent) -> list[Any]:
    """The mail reader sets bounces and mail marked as automatic aside, and a well-behaved agent marks its own so."""
    wanted = [
        message | {"is_bounce": True} if message["role"] == "note" else message
        for message in ticket.get(AUTOMATIC, ())
        if message["role"] == "note" or agent.wrote(message.get("from", ""))
    ]
    return sorted(ticket["messages"] + wanted, key=lambda one: one.get("sent_at", "")) if wanted else ticket["messages"]


def _seconds(moment: str) -> int:
    return int(datetime.fromisoformat(moment).astimezone(UTC).timestamp())


def _read_words(unread: list[Unread], read: Callable[[pl.DataFrame], pl.DataFrame]) -> None:
    if not unread:
        return
    turns, bodies, attached, threads = zip(*unread, strict=True)
    places = {
        "is_first": [turn is thread[0] for turn, thread in zip(turns, threads, strict=True)],
        "is_only_reply": [len(thread) == 2 for thread in threads],
    }
    for column in read(pl.DataFrame({"body": bodies, "attached": attached, **places})):
        for turn, value in zip(turns, column.to_list(), strict=True):
            setattr(turn, column.name, value)
