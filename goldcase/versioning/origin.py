"""Who is in a ticket, as keyed hashes: how a person's cases are found once the raw tickets are gone."""

from collections.abc import Callable, Collection, Iterable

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


def as_known(hashed: Callable[[str], str], known: Collection[str], an_id: str) -> str:
    """The hash of a ticket's or customer's id, which is one of `known` if it can be.

    Format 1 hashed an id as the export wrote it, and a spreadsheet writes 404 as 404.0."""
    return old if an_id.isdigit() and (old := hashed(f"{an_id}.0")) in known else hashed(an_id)
