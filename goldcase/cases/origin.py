"""Who is in a ticket, as keyed hashes: how a person's cases are found once the raw tickets are gone."""

import re
from collections.abc import Iterable

import orjson

from goldcase.schemas.case import Origin
from goldcase.schemas.documents import strings
from goldcase.schemas.ticket import Ticket
from goldcase.text import addresses
from goldcase.versioning.key import Key


def origin_of(ticket: Ticket, key: Key, disguised: Iterable[str] = ()) -> Origin:
    """`disguised` holds the addresses that the redactor found, which may be spelt out."""
    customer = ticket.get("customer", {})
    sender = next((message.get("from", "") for message in ticket["messages"] if message["role"] == "customer"), "")
    own = [customer.get("id"), customer.get("email") or next(iter(addresses.mentioned_in(sender)), None)]
    everyone = {
        address
        for text in (*strings(ticket), *map(addresses.undisguised, disguised))
        for address in addresses.mentioned_in(text)
    }
    return {
        "customer": sorted({key.person(value) for value in own if value}),
        "thread": key.hash("thread", ticket.get("thread", ticket["id"])),
        "addresses": sorted({key.person(address) for address in everyone}),
    }


def source_hash(ticket: Ticket, shown: int, key: Key) -> str:
    """Of what an agent is shown. Later replies do not change it."""
    messages = [message for message in ticket["messages"] if message["role"] != "note"][:shown]
    content = [ticket.get("subject"), ticket.get("intent"), ticket.get("state"), ticket.get("fixtures"), messages]
    return f"{shown}:{key.hash('source', orjson.dumps(content, option=orjson.OPT_SORT_KEYS).decode())[:16]}"


def people_in(origin: Origin) -> set[str]:
    return {*origin["customer"], *origin["addresses"]}


def spellings(an_id: str) -> list[str]:
    """A spreadsheet writes the id 404 as 404.0, and format 1 hashed an id as it was written."""
    number = re.fullmatch(r"(\d+)(?:\.0+)?", an_id)
    return list(dict.fromkeys([number[1], f"{number[1]}.0", an_id])) if number else [an_id]
