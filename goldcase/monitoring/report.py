"""What `monitor` returns, and the notes that say how far to trust it."""

from dataclasses import dataclass
from datetime import date

from goldcase.monitoring.categories import Drift
from goldcase.monitoring.escalation import Escalation
from goldcase.monitoring.figures import Figures, Slice
from goldcase.monitoring.proposals import Proposal
from goldcase.monitoring.reading import Threads
from goldcase.monitoring.signals import Signal
from goldcase.monitoring.window import Window
from goldcase.text.display import counted


@dataclass
class Monitored:
    since: date
    as_of: date
    agent: Figures
    people: Figures
    unanswered: int
    left_out: dict[str, int]
    escalation: Escalation
    by_intent: list[Slice]
    by_week: list[Slice]
    by_intent_and_week: list[Slice]
    stop_signals: list[Signal]
    unchecked: str | None
    """Why the lack of a stop signal says nothing of the agent today."""
    drift: Drift | None
    """None while there is no set."""
    incidents: list[Proposal]
    review_sheet: str | None
    notes: list[str]


def why_unchecked(total: Slice, window: Window) -> str | None:
    if not total.reached_agent:
        return "No thread reached the agent, so nothing could be checked."
    return _stale(window) if window.is_stale else None


def _stale(window: Window) -> str:
    return (
        f"The tickets end on {window.last_change}, over a week ago, so nothing since was checked. "
        "Renew the export, or give --as-of to look at the past."
    )


def notes_on(threads: Threads, total: Slice, window: Window, *, has_agent: bool) -> list[str]:
    """They hold no address and no text, so Prefect may keep them."""
    if threads.frame.is_empty():
        return [f"No thread arrived from {window.since} to {window.as_of}. The tickets end on {window.last_change}."]
    notes = [_stale(window)] if window.is_stale else []
    if not has_agent:
        notes.append("No agent is named, so every reply counts as a person's. Give --agent, or set `monitor.agents`.")
    elif not total.reached_agent:
        notes.append(
            "The agent was not the first to answer any thread, so all of them count as people's. If that is wrong, "
            "check --agent against the sender of one of its replies: an address, or a name where the export has none."
        )
    if threads.unsigned:
        notes.append(
            f"{counted(threads.unsigned, 'thread has', 'threads have')} a reply without a sender, which counts as a "
            "person's. Map `from` to the column that says who wrote it."
        )
    if threads.untimed:
        notes.append(
            f"{counted(threads.untimed, 'thread has', 'threads have')} a message without a time. It counts as sent "
            "right after the one before it."
        )
    sides = (total.agent, total.people)
    if young := sum(side.threads - side.judged for side in sides):
        notes.append(
            f"{counted(young, 'thread was', 'threads were')} answered in the last seven days that the tickets cover, "
            "too late to count as resolved or not."
        )
    if any(side.provisional for side in sides):
        notes.append("Where no thread has had its seven days yet, the share resolved is provisional, and may fall.")
    if not any(side.threads for side in sides):
        notes.append("No thread has a public reply. The export may hold only the opening requests.")
    return notes
