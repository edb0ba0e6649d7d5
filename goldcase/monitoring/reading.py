"""The step that reads every thread, a batch at a time, and keeps one row of numbers for each."""

import re
from collections import Counter
from dataclasses import dataclass, fields
from datetime import UTC, date, datetime, time, timedelta
from operator import attrgetter
from typing import Any
from zoneinfo import ZoneInfo

import orjson
import polars as pl

from goldcase import progress
from goldcase.errors import BadInput
from goldcase.monitoring import new_tickets, wording
from goldcase.monitoring.agent import Agent, identity
from goldcase.monitoring.handling import REOPEN_WINDOW, Handling, Turn, handling_of
from goldcase.monitoring.wording import Act
from goldcase.sampling import tail
from goldcase.sampling.describe import newest_day
from goldcase.schemas.settings import Settings
from goldcase.schemas.ticket import AUTOMATIC
from goldcase.sources.pulled import Pulled
from goldcase.sources.table import Table
from goldcase.sources.ticket_frame import TEXT_READ
from goldcase.steps import step

AT_ONCE = 5_000
_TEXT = ("subject", "sender", "first_text", "first_words", "ticket")
_ESCALATION = re.compile(r"(?i)(?<!de-)(?<!de)escalat|hand(?:ed)?[ _-]?(?:off|over)|to[ _-]?(?:a[ _-])?human")
_NEGATED = re.compile(r"(?i)(?:^|[\W_])(?:no|not|non|false)(?:$|[\W_])")
_BOUNCER = re.compile(tail.BOUNCE_SENDER)
_FIELDS = [field.name for field in fields(Handling)]
_SCHEMA: Any = dict.fromkeys(_FIELDS, pl.Boolean) | {
    "side": pl.Enum(["agent", "people"]),
    **dict.fromkeys(("turns", "first_response", "failed_turn", "decided_turn"), pl.UInt32),
    **dict.fromkeys(("answered_at", "closed_at"), pl.Int64),
}


@dataclass(frozen=True)
class Window:
    since: date
    as_of: date
    zone: ZoneInfo
    """In which days begin."""
    known_until: int
    """Seconds since 1970. The sources say nothing of what happened later."""

    @property
    def starts(self) -> int:
        return _midnight(self.since, self.zone)


@dataclass
class Threads:
    frame: pl.DataFrame
    """A `Handling` for each thread, with its place in the local copy, its `day`, and whether it is `old_enough`."""
    left_out: Counter[str]
    untimed: int
    unsigned: int
    """The numbers of threads with a message that has no time, and with a reply that has no sender."""


def window_of(pulled: Pulled, settings: Settings, since: date | None, as_of: date | None) -> Window:
    zones = {source.timezone for source in settings.sources}
    zone = ZoneInfo(zones.pop() if len(zones) == 1 else "UTC")
    if as_of:
        known_until = _midnight(as_of + timedelta(days=1), zone) - 1
    else:
        known_until = _last_change(pulled)
        as_of = datetime.fromtimestamp(known_until, zone).date()
    monday = as_of - timedelta(days=as_of.weekday(), weeks=settings.monitor.weeks - 1)
    return Window(since or monday, as_of, zone, known_until)


def _last_change(pulled: Pulled) -> int:
    """A live queue is seldom silent, so this is about when the export was made. Wrong clocks are passed over."""
    changes = _usable(pulled).select("changed_at", day=pl.col("changed_at").dt.date())
    days = changes.counts("day")
    past = days.filter(pl.col("day") <= datetime.now(UTC).date())
    last_day = newest_day(past if int(past["len"].sum()) >= 0.99 * int(days["len"].sum()) else days)
    return int(changes.filter(pl.col("day") == last_day).counts(at=pl.col("changed_at").dt.epoch("s"))["at"][-1])


def _midnight(day: date, zone: ZoneInfo) -> int:
    return int(datetime.combine(day, time(), zone).timestamp())


def _usable(pulled: Pulled) -> Table:
    if not len(pulled.rows):
        raise BadInput("The sources hold no ticket that a customer opened. Check them in goldcase.yaml.")
    return pulled.rows


@step("read threads", lambda threads: f"{len(threads.frame):,} threads")
def read(pulled: Pulled, agent: Agent, window: Window) -> Threads:
    arrives = pl.col("created_at").dt.epoch("s").is_between(window.starts, window.known_until)
    batches = (
        _read_batch(batch, agent, window)
        for rows in _usable(pulled).filter(arrives).batches()
        for part in rows.partition_by("part")
        for some in part.sort("row").iter_slices(AT_ONCE)
        for batch in pulled.with_text(some, *_TEXT)
    )
    with progress.bar("Reading threads", None) as advance:
        found = [batch for batch in batches if not advance(1)]
    if not found:
        nothing = pulled.rows.empty().with_columns(pl.lit("").alias(name) for name in _TEXT)
        found = [_read_batch(nothing, agent, window)]
    frame = new_tickets.followed_up(pl.concat(found))
    left_out = Counter(dict(frame["junk"].drop_nulls().value_counts().iter_rows()))
    frame = frame.filter(pl.col("junk").is_null()).with_columns(
        old_enough=(pl.col("answered_at") + REOPEN_WINDOW <= window.known_until).fill_null(False)
    )
    untimed, unsigned = frame.select(pl.sum("untimed", "unsigned")).row(0)
    return Threads(frame.drop("junk", "untimed", "unsigned"), left_out, untimed, unsigned)


def _read_batch(batch: pl.DataFrame, agent: Agent, window: Window) -> pl.DataFrame:
    tickets = [orjson.loads(ticket) for ticket in batch["ticket"]]
    unread: dict[bool, list[tuple[Turn, str, bool]]] = {True: [], False: []}
    threads = [_turns(ticket, agent, window.known_until, unread) for ticket in tickets]
    _read_words(unread[True], unread[False])
    values = attrgetter(*_FIELDS)
    handled = pl.DataFrame(list(map(values, map(_handling, tickets, threads))), _SCHEMA, orient="row")
    texts = tail.prepared(batch.with_columns(words="first_words", text="first_text")).with_columns(
        thread=pl.Series([ticket.get("thread") for ticket in tickets], dtype=pl.String),
        opening=pl.Series([thread[0].act for thread in threads], dtype=pl.String),
        address=pl.Series([thread[0].sender for thread in threads], dtype=pl.String),
    )
    is_automatic = tail.is_automatic_reply()
    texts = texts.with_columns(junk=pl.coalesce(tail.junk(), pl.when(is_automatic).then(pl.lit("automatic reply"))))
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


def _turns(ticket: Any, agent: Agent, known_until: int, unread: dict[bool, list[tuple[Turn, str, bool]]]) -> list[Turn]:
    """From the customer's first message on. Each turn's text joins `unread`, by whether a customer wrote it."""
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
            unread[writer == "customer"].append((turn, message["body"][:TEXT_READ], "attachments" in message))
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


def _read_words(customers: list[tuple[Turn, str, bool]], staff: list[tuple[Turn, str, bool]]) -> None:
    for unread, read_all, flag in (
        (customers, wording.of_customers, "says_again"),
        (staff, wording.of_staff, "puts_right"),
    ):
        if unread:
            turns, bodies, attached = zip(*unread, strict=True)
            found = read_all(pl.DataFrame({"body": bodies, "attached": attached}))
            for turn, (act, words, is_set) in zip(turns, found.iter_rows(), strict=True):
                turn.act, turn.words = act, words
                setattr(turn, flag, is_set)


def _handling(ticket: Any, thread: list[Turn]) -> Handling:
    return handling_of(
        thread,
        is_chat=not ticket.get("subject"),
        called_escalate=any(
            "error" not in call and _ESCALATION.search(call["tool"]) for call in ticket.get("calls", ())
        ),
        tagged_escalated=any(_ESCALATION.search(tag) and not _NEGATED.search(tag) for tag in ticket.get("tags", ())),
    )
