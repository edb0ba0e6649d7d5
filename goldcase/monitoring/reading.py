"""The step that reads every thread, a batch at a time, and keeps one row of numbers for each."""

import re
from collections import Counter
from dataclasses import dataclass, fields
from datetime import datetime
from operator import attrgetter
from typing import Any

import orjson
import polars as pl

from goldcase import progress
from goldcase.monitoring import new_tickets, turns
from goldcase.monitoring.agent import Agent
from goldcase.monitoring.handling import REOPEN_WINDOW, Handling, Turn, handling_of
from goldcase.monitoring.window import Window
from goldcase.sampling import rules, tail
from goldcase.schemas.ticket import READ_RECEIPT
from goldcase.sources.pulled import Pulled
from goldcase.steps import step

AT_ONCE = 5_000
_TEXT = ("subject", "sender", "first_text", "first_words", "ticket")
_ESCALATED_TAG = re.compile(r"(?i)(?<!de-)(?<!de)escalat|hand(?:ed)?[ _-]?(?:off|over)|to[ _-]?(?:a[ _-])?human")
_NEGATED = re.compile(r"(?i)(?:^|[\W_])(?:no|not|non|false)(?:$|[\W_])")
_FIELDS = [field.name for field in fields(Handling)]
_SCHEMA: Any = dict.fromkeys(_FIELDS, pl.Boolean) | {
    "side": pl.Enum(["agent", "people"]),
    **dict.fromkeys(("turns", "first_response", "failed_turn", "decided_turn"), pl.UInt32),
    **dict.fromkeys(("answered_at", "closed_at"), pl.Int64),
}


@dataclass
class Threads:
    frame: pl.DataFrame
    """A `Handling` for each thread, with its place in the local copy, its `day`, and whether it is `old_enough`."""
    left_out: Counter[str]
    untimed: int
    unsigned: int
    """The numbers of threads with a message that has no time, and with a reply that has no sender."""


@step("read threads", lambda threads: f"{len(threads.frame):,} threads")
def read(pulled: Pulled, agent: Agent, window: Window) -> Threads:
    wanted = pulled.rows.filter(pl.col("created_at").dt.epoch("s").is_between(window.starts, window.known_until))
    found = []
    with progress.bar("Reading threads", len(wanted)) as advance:
        for rows in wanted.batches():
            for some in rows.sort("part", "row").iter_slices(AT_ONCE):
                found.append(_read_batch(pl.concat(pulled.with_text(some, *_TEXT)), agent, window))
                advance(len(some))
    if not found:
        nothing = pulled.rows.empty().with_columns(pl.lit("").alias(name) for name in _TEXT)
        found = [_read_batch(nothing, agent, window)]
    frame = new_tickets.followed_up(pl.concat(found))
    left_out = Counter(dict(frame["junk"].drop_nulls().value_counts().iter_rows()))
    frame = frame.filter(pl.col("junk").is_null()).with_columns(
        old_enough=(pl.col("answered_at") + REOPEN_WINDOW <= window.known_until).fill_null(False)
    )
    if not frame["agent_wrote"].any():  # calls alone do not show that the right agent was named
        frame = frame.with_columns(reached_agent=False, escalated=False)
    untimed, unsigned = frame.select(pl.sum("untimed", "unsigned")).row(0)
    return Threads(frame.drop("junk", "agent_wrote", "untimed", "unsigned"), left_out, untimed, unsigned)


def _read_batch(batch: pl.DataFrame, agent: Agent, window: Window) -> pl.DataFrame:
    tickets = [orjson.loads(ticket) for ticket in batch["ticket"]]
    threads = turns.of_tickets(tickets, agent, window.known_until)
    values = attrgetter(*_FIELDS)
    handlings = (_handling(ticket, thread, agent, window) for ticket, thread in zip(tickets, threads, strict=True))
    handled = pl.DataFrame(list(map(values, handlings)), _SCHEMA, orient="row")
    opening_words = pl.Series([thread[0].words for thread in threads], dtype=pl.String)
    texts = tail.prepared(batch.with_columns(words=opening_words, text="first_text")).with_columns(
        thread=pl.Series([ticket.get("thread") for ticket in tickets], dtype=pl.String),
        opening=pl.Series([thread[0].act for thread in threads], dtype=pl.String),
        address=pl.Series([thread[0].sender for thread in threads], dtype=pl.String),
    )
    automatic = pl.when(tail.is_automatic_reply()).then(pl.lit("automatic reply"))
    receipt = pl.when(rules.has_tag(READ_RECEIPT)).then(pl.lit("read receipt"))
    texts = texts.with_columns(junk=pl.coalesce(receipt, tail.junk(), automatic))
    arrived = pl.col("created_at").dt.replace_time_zone("UTC")
    return texts.select(
        "id_hash",
        "part",
        "row",
        pl.col("intent").cast(pl.Categorical),
        pl.col("junk").cast(pl.Categorical),
        *new_tickets.keys(),
        writer=pl.coalesce("customer", "id").hash(),
        arrived_at=arrived.dt.epoch("s"),
        day=arrived.dt.convert_time_zone(window.zone.key).dt.date(),
        untimed=pl.Series([not all(turn.is_timed for turn in thread) for thread in threads], dtype=pl.Boolean),
        unsigned=pl.Series([any(map(_is_unsigned, thread)) for thread in threads], dtype=pl.Boolean),
    ).hstack(handled)


def _is_unsigned(turn: Turn) -> bool:
    return turn.writer == "people" and not turn.sender and not turn.is_note


def _handling(ticket: Any, thread: list[Turn], agent: Agent, window: Window) -> Handling:
    handovers = [
        int(datetime.fromisoformat(call["at"]).timestamp()) if "at" in call else None
        for call in ticket.get("calls", ())
        if call["tool"] in agent.handover_tools and "error" not in call
    ]
    return handling_of(
        thread,
        [at for at in handovers if at is None or at <= window.known_until],
        is_chat=not ticket.get("subject"),
        tagged_escalated=any(_ESCALATED_TAG.search(tag) and not _NEGATED.search(tag) for tag in ticket.get("tags", ())),
    )
