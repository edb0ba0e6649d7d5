"""The cut step: parting a ticket into what an agent is given, and what is kept back as evidence."""

import re
from dataclasses import dataclass
from typing import Any

import orjson
import polars as pl

from goldcase.cases import recorded_calls
from goldcase.cases.raw_tickets import RawTickets
from goldcase.sampling import presets
from goldcase.sampling.describe import Described
from goldcase.schemas.calls import CALLS
from goldcase.schemas.ticket import Message, Ticket
from goldcase.sources.pulled import Pulled
from goldcase.steps import step
from goldcase.text.markers import FORWARD_LINE

MOST_EVIDENCE = 40
EARLIER_CONTACTS = 3
_FORWARD = re.compile(f"(?im)^{FORWARD_LINE}")


@dataclass
class Cut:
    raw: Ticket
    """As its source has it."""
    ticket: Ticket
    """With its state and fixtures joined on, and the messages that an agent may see first."""
    shown: int
    """The number of those messages. Notes are never among them."""
    row: dict[str, Any]
    """Its row in the described table, with `tail` as names."""


@step("cut", lambda cuts: f"{len(cuts):,} tickets")
def cut(tickets: RawTickets, described: Described, rows: pl.DataFrame) -> list[Cut]:
    found, cuts = tickets.pulled.tickets(rows), []
    for row in rows.iter_rows(named=True):
        raw, row["tail"] = found[row["id"]], described.tail_names(row["tail"])
        before, after = raw["messages"][: row["cut"]], raw["messages"][row["cut"] :]
        shown = [_marked_if_forwarded(message) for message in before if message["role"] != "note"]
        kept_back = [message for message in before if message["role"] == "note"] + after
        fixtures = raw.get("fixtures", {}) | orjson.loads("{" + (row["joined"] or "") + "}")
        if presets.NEEDS_CONTACTS in row["tail"]:
            fixtures["earlier_contacts"] = _earlier_contacts(tickets.pulled, row)
        now = shown[-1].get("sent_at", raw["created_at"])
        if recorded := recorded_calls.at_the_cut(raw.get("calls", []), now, after):
            fixtures[CALLS] = recorded
        state = orjson.loads(row["state_values"] or "{}")
        ticket: Ticket = {**raw, "messages": shown + kept_back[:MOST_EVIDENCE], "state": state, "fixtures": fixtures}
        ticket.pop("calls", None)
        cuts.append(Cut(raw, ticket, len(shown), row))
    return cuts


def _marked_if_forwarded(message: Message) -> Message:
    return {**message, "forwarded": True} if _FORWARD.search(message["body"][:20_000]) else message


def _earlier_contacts(pulled: Pulled, row: dict[str, Any]) -> list[dict[str, str]]:
    earlier = pulled.rows.filter(pl.col("customer") == row["customer"], pl.col("created_at") < row["created_at"])
    latest = earlier.collect().sort("created_at", "id").tail(EARLIER_CONTACTS)
    texts = pl.concat(pulled.with_text(latest, "subject", "first_words")).sort("created_at", "id")
    day, request = pl.col("created_at").dt.date().cast(pl.String), pl.col("first_words").str.slice(0, 600)
    return texts.select(date=day, subject="subject", request=request).to_dicts()
