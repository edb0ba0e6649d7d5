"""Monitoring: how live threads went for the agent and for people, and what to do about it."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

import polars as pl

from goldcase.cases import describing, design, raw_tickets
from goldcase.cases.raw_tickets import RawTickets
from goldcase.errors import BadInput
from goldcase.monitoring import categories, escalation, figures, proposals, reading, report, review, signals
from goldcase.monitoring.agent import Agent
from goldcase.monitoring.report import Monitored
from goldcase.monitoring.window import Window, window_of
from goldcase.schemas.manifest import Manifest
from goldcase.text.display import counted
from goldcase.versioning.draft import Draft
from goldcase.versioning.sets import DEFAULT_SET
from goldcase.versioning.workspace import Workspace


def monitor(
    workspace: Workspace,
    set_name: str = DEFAULT_SET,
    agents: Sequence[str] = (),
    since: date | None = None,
    as_of: date | None = None,
    review_size: int = 0,
    answers: Path | None = None,
) -> Monitored:
    settings, notes = workspace.settings, []
    agent = Agent(agents or settings.monitor.agents, settings.monitor.handover_tools)
    if since and as_of and since > as_of:
        raise BadInput("--since is after --as-of.")
    if any(day and not 1900 <= day.year < 3000 for day in (since, as_of)):
        raise BadInput("--since and --as-of take a date from 1900 to 2999.")
    if answers:
        with workspace.locked():
            notes.append(f"Kept {counted(review.import_answers(workspace, answers), 'answer')}.")
    with raw_tickets.changing(workspace, commits=False):
        manifest = workspace.sets.released(set_name) if set_name == DEFAULT_SET else _named(workspace, set_name)
        tickets = raw_tickets.pull(workspace)
        window = window_of(tickets.pulled, settings, since, as_of)
        read = reading.read(tickets.pulled, agent, window)
        if manifest and len(read.frame):
            threads = _in_cells(workspace, tickets, read.frame, manifest, window)
            drift = categories.drift_of(threads, manifest)
        else:
            threads, drift = categories.from_export(read.frame, settings.intents), None
        threads = review.with_answers(workspace, threads)
        sheet = (
            review.write_sheet(workspace, tickets.pulled, threads, review_size, window.as_of) if review_size else None
        )
        incidents = proposals.propose(workspace, tickets.pulled, threads, set_name)
        total = figures.overall(threads)
        notes += report.notes_on(read, total, window, has_agent=bool(agent)) + tickets.notes()
    if review_size and not sheet:
        notes.append("No thread that reached the agent is left to review.")
    return Monitored(
        since=window.since,
        as_of=window.as_of,
        agent=total.agent,
        people=total.people,
        unanswered=total.unanswered,
        left_out=dict(sorted(read.left_out.items())),
        escalation=escalation.escalation_of(threads),
        by_intent=figures.by(threads, "intent"),
        by_week=figures.by(threads, "week"),
        by_intent_and_week=figures.by(threads, "intent", "week"),
        stop_signals=signals.stop_signals(threads, settings.monitor.max_correction_rate),
        unchecked=report.why_unchecked(total, window),
        drift=drift,
        incidents=incidents,
        review_sheet=str(sheet) if sheet else None,
        notes=notes,
    )


def _named(workspace: Workspace, set_name: str) -> Manifest:
    return workspace.sets.require_latest(set_name).manifest


def _in_cells(
    workspace: Workspace, tickets: RawTickets, threads: pl.DataFrame, manifest: Manifest, window: Window
) -> pl.DataFrame:
    """The build's own steps give the names, so that they are clean and compare with the set's."""
    sampling = design.sampling_for(workspace, manifest.set, Draft(manifest)).model_copy(update={"preset": None})
    reach = categories.reach(manifest, window)
    return categories.from_described(
        threads, describing.describe_cleanly(workspace, tickets, sampling, reach.as_of, reach)
    )
