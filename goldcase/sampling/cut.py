"""Cutting a ticket at its decision point: what an agent is given, and what is kept back as evidence."""

import re
from typing import Any

from goldcase.schemas.ticket import Message, Ticket
from goldcase.text.markers import FORWARD_LINE

_FORWARD = re.compile(f"(?im)^{FORWARD_LINE}")


def reorder(ticket: Ticket, cut: int) -> tuple[Ticket, int]:
    """The ticket with the messages that an agent may see first, and their number. Notes are never among them."""
    shown = [_marked(message) for message in ticket["messages"][:cut] if message["role"] != "note"]
    kept_back = [
        message for position, message in enumerate(ticket["messages"]) if position >= cut or message["role"] == "note"
    ]
    return {**ticket, "messages": shown + kept_back}, len(shown)


def shown_part(ticket: Ticket, shown: int) -> dict[str, Any]:
    messages = ticket["messages"][:shown]
    return {
        "state": ticket.get("state", {}),
        "now": messages[-1].get("sent_at", ticket["created_at"]),
        "input": {"subject": ticket.get("subject", ""), "messages": messages},
        "fixtures": ticket.get("fixtures", {}),
    }


def _marked(message: Message) -> Message:
    return {**message, "forwarded": True} if _FORWARD.search(message["body"][:20_000]) else message
