"""What to look for in a corpus: a ticket's ids and its customer's own words."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from goldcase.overlaps import letter_runs, short_requests
from goldcase.overlaps.compare import Match, without_impersonal_end
from goldcase.schemas.ticket import Message, Ticket
from goldcase.sources import turns
from goldcase.sources.ticket_frame import TEXT_READ
from goldcase.text import markers
from goldcase.text.own_words import own_words

DISTINCTIVE_WORDS, FEW_WORDS = 14, 4
_HISTORY = re.compile(f"(?im)^{markers.HISTORY_START}")


@dataclass(frozen=True)
class Query:
    key: str
    ids: tuple[str, ...]
    texts: tuple[str, ...]
    strict: tuple[tuple[str, Match], ...] = ()
    """Texts that are too usual, or too little the customer's own, for a likeness to count."""


Thread = tuple[str, tuple[str, ...], str, list[Message]]
"""A key, ids, a subject and messages."""


def for_tickets(tickets: Sequence[Ticket], keys: Iterable[str] | None = None) -> list[Query]:
    return for_threads(
        [
            (key, (ticket["id"], ticket.get("thread", "")), ticket.get("subject", ""), ticket["messages"])
            for key, ticket in zip(keys or (ticket["id"] for ticket in tickets), tickets, strict=True)
        ]
    )


def for_cases(cases: Sequence[Mapping[str, Any]]) -> list[Query]:
    """Released cases, by their redacted text. Their ids match a corpus's only through the key."""
    return for_threads(
        [(case["id"], (case["id"],), case["input"].get("subject", ""), case["input"]["messages"]) for case in cases]
    )


def for_threads(threads: Sequence[Thread]) -> list[Query]:
    """Each thread is sought whole, and by its opening request where that is long enough to be its own."""
    bodies = [
        message["body"][:TEXT_READ] for *_, messages in threads for message in messages if message["role"] == "customer"
    ]
    # A forward with hardly a word added is what the customer sent, so it is sought as it is.
    body = pl.col("body")
    own = pl.DataFrame({"body": bodies}, {"body": pl.String}).select(own=own_words(body), body=body)
    words = iter(own.iter_rows())
    queries = []
    for key, ids, subject, messages in threads:
        said: list[Any] = [
            (position, *next(words)) for position, message in enumerate(messages) if message["role"] == "customer"
        ]
        cut = turns.opening(messages)
        opening = "\n\n".join(text for position, text, _ in said if position < cut)
        texts = ["\n\n".join(text for _, text, _ in said)[:TEXT_READ]]
        if len(opening.split()) >= DISTINCTIVE_WORDS or len(opening.encode()) > 100:
            texts.append(opening)
        elif said and len(opening.split()) < 6 and "orward" in said[0][2]:
            texts.append(said[0][2])
        if len(request := without_impersonal_end(opening)) < 0.6 * len(opening) and len(request.split()) >= 8:
            texts.append(request)
        if len(opening.split()) < FEW_WORDS <= len(subject.split()) // 2:
            texts.append(subject)
        strict = tuple(_strict(opening, said[0][2], texts)) if said else ()
        queries.append(Query(key, tuple(filter(None, ids)), tuple(dict.fromkeys(filter(None, texts))), strict))
    return queries


def _strict(opening: str, mail: str, sought: list[str]) -> Iterator[tuple[str, Match]]:
    words = len(opening.split())
    if words >= DISTINCTIVE_WORDS - 4 and opening not in sought:
        yield opening, "word for word"
    # History names a time and a sender. Without it, a word over a footer may well be the end of another mail.
    if words < DISTINCTIVE_WORDS and _HISTORY.search(mail):
        yield mail, "word for word"
    elif short_requests.size(letter_runs.letters(opening[:999])) < short_requests.TINY and mail.strip() != opening:
        yield mail, "word for word" if words >= FEW_WORDS else "a whole turn"
