"""What to look for in a corpus: a ticket's ids and its customer's own words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from goldcase.mailtext import markers
from goldcase.mailtext.own import own_words
from goldcase.overlap.compare import without_impersonal_end
from goldcase.schemas.ticket import Message, Ticket
from goldcase.sources import turns
from goldcase.sources.rows import TEXT_READ

DISTINCTIVE_WORDS = 14
_HISTORY = re.compile(f"(?im)^{markers.HISTORY_START}")


@dataclass(frozen=True)
class Query:
    key: str
    ids: tuple[str, ...]
    texts: tuple[str, ...]
    verbatim: str = ""
    """A mail of a few words over dated history. The history is not the customer's, so only a full copy counts."""


def for_tickets(tickets: Sequence[Ticket]) -> list[Query]:
    return for_threads(
        [(ticket["id"], (ticket["id"], ticket.get("thread", "")), ticket["messages"]) for ticket in tickets]
    )


def for_cases(cases: Sequence[dict[str, Any]]) -> list[Query]:
    """Released cases, by their redacted text. Their ids match a corpus's only through the key."""
    return for_threads([(case["id"], (case["id"],), case["input"]["messages"]) for case in cases])


def for_threads(threads: Sequence[tuple[str, tuple[str, ...], list[Message]]]) -> list[Query]:
    """Each thread is sought whole, and by its opening request where that is long enough to be its own."""
    bodies = [
        message["body"][:TEXT_READ]
        for _, _, messages in threads
        for message in messages
        if message["role"] == "customer"
    ]
    # A forward with hardly a word added is what the customer sent, so it is sought as it is.
    body = pl.col("body")
    own = pl.DataFrame({"body": bodies}, {"body": pl.String}).select(own=own_words(body), body=body)
    words = iter(own.iter_rows())
    queries = []
    for key, ids, messages in threads:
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
        is_mostly_history = said and len(opening.split()) < DISTINCTIVE_WORDS and _HISTORY.search(said[0][2])
        verbatim = said[0][2] if is_mostly_history else ""
        queries.append(Query(key, tuple(filter(None, ids)), tuple(dict.fromkeys(filter(None, texts))), verbatim))
    return queries
