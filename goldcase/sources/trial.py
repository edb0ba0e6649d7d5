"""Reading the start of a source for `init`, so that a wrong mapping or an ambiguous date is found out at once."""

from collections import Counter
from dataclasses import dataclass

from goldcase.errors import BadInput
from goldcase.schemas.ticket import Ticket
from goldcase.sources import inputs, one_sender, reader, skips
from goldcase.sources.mail import mailboxes
from goldcase.sources.reader import Piece
from goldcase.sources.skips import Skipped
from goldcase.sources.ticket_frame import customer_of

TICKETS, FEWEST_SAMPLED, MOST_MESSAGES_SHOWN = 2000, 50, 8


@dataclass
class MessageOutline:
    role: str
    sent_at: str | None
    characters: int


@dataclass
class TicketOutline:
    """A ticket's structure, without any of its text."""

    created_at: str
    message_count: int
    messages: list[MessageOutline]


@dataclass
class SourceSeen:
    path: str
    files: int
    format: str
    map: dict[str, str]
    unused: list[str]
    has_intents: bool
    skipped: str
    notes: list[str]
    examples: list[TicketOutline]
    counts: dict[str, int] | None = None


@dataclass
class Trial:
    report: SourceSeen
    requests: list[Ticket]
    """A reply without its request is addressed to the customer, so these leave it out where they can."""


def run(pieces: list[Piece], path: str) -> Trial:
    piece = pieces[0]
    is_large_mailbox = piece.is_mail and piece.size > inputs.RANGE_BYTES
    items = list(mailboxes.read_sample(piece.files, piece.layout.source, piece.company)) if is_large_mailbox else []
    is_sampled = sum(not isinstance(item, Skipped) for item in items) >= FEWEST_SAMPLED
    if is_sampled:
        items = [*piece.remarks, *items]
    else:
        items = list(reader.read(piece) if piece.is_mail else reader.read_start(piece, TICKETS))
    skipped = [item for item in items if isinstance(item, Skipped)]
    read = [item for item in items if not isinstance(item, Skipped)]
    if not read and not skips.rows(skipped):
        raise BadInput(f"{path} holds no tickets.")
    skips.refuse_if_broken(skipped, len(read), path)
    tickets = [ticket for ticket, _ in read]
    requests = [ticket for ticket, reason in read if not reason] or tickets
    dropped = _foreseen_drops(read) + Counter(row.reason for row in skips.rows(skipped))
    cause = "" if is_sampled else skips.likely_cause(dropped, len(read) + len(skips.rows(skipped)))
    report = SourceSeen(
        path=path,
        files=len({file for one in pieces for own in (one, *one.joined) for file in own.files}),
        format=piece.layout.name,
        map=piece.layout.shown_map,
        unused=list(piece.layout.unused),
        has_intents=any("intent" in ticket for ticket in tickets),
        skipped=skips.describe(skips.rows(skipped)),
        notes=[*skips.remarks(skipped), *filter(None, [cause]), *one_sender.notes(map(customer_of, requests))],
        examples=list(map(_outline, _telling(requests))),
    )
    if piece.is_mail and not is_sampled:
        report.counts = {
            "mails": sum(len(ticket["messages"]) for ticket in tickets) + len(skips.rows(skipped)),
            "threads": len(tickets),
            "customers": len({str(ticket.get("customer")) for ticket in tickets}),
        }
    return Trial(report, requests)


def _foreseen_drops(read: list[tuple[Ticket, str]]) -> Counter[str]:
    def why(ticket: Ticket) -> str:
        asked = [message for message in ticket["messages"] if message["role"] == "customer"]
        has_content = ticket.get("subject") or any(one["body"].strip() or "attachments" in one for one in asked)
        return skips.NO_CUSTOMER if not asked else "" if has_content else "no text"

    reasons = Counter(filter(None, (reason or why(ticket) for ticket, reason in read)))
    return reasons + Counter({skips.OLDER_COPY: len(read) - len({ticket["id"] for ticket, _ in read})})


def _telling(tickets: list[Ticket]) -> list[Ticket]:
    """The first ticket, and the first of the others that shows as many roles as any."""
    roles = [len({message["role"] for message in ticket["messages"]}) for ticket in tickets[1:]]
    return [tickets[0], tickets[1 + roles.index(max(roles))]] if roles else tickets


def _outline(ticket: Ticket) -> TicketOutline:
    messages = [
        MessageOutline(role=message["role"], sent_at=message.get("sent_at"), characters=len(message["body"]))
        for message in ticket["messages"][:MOST_MESSAGES_SHOWN]
    ]
    return TicketOutline(created_at=ticket["created_at"], message_count=len(ticket["messages"]), messages=messages)
