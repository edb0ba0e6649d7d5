"""The command that watches production, and how its result is printed."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from goldcase.cli import options
from goldcase.cli.options import GOLDEN, Json, SetName
from goldcase.cli.printing import notes, percent, say, show, table
from goldcase.errors import CheckFailed
from goldcase.text.display import counted

if TYPE_CHECKING:
    from goldcase.monitoring.categories import Drift
    from goldcase.monitoring.escalation import Escalation
    from goldcase.monitoring.figures import Figures, Slice
    from goldcase.monitoring.report import Monitored

MOST_INTENTS, MOST_GAPS, MOST_INCIDENTS = 15, 5, 5


def monitor(
    agents: Annotated[
        list[str] | None,
        typer.Option("--agent", metavar="ADDRESS", help="What the agent writes from, or its name. May be repeated."),
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="Ignore earlier threads. By default, 12 weeks are read.")
    ] = None,
    as_of: Annotated[
        str | None,
        typer.Option(metavar="YYYY-MM-DD", help="The last day that the tickets cover. By default, their newest."),
    ] = None,
    review: Annotated[
        int | None,
        typer.Option(min=2, max=1000, metavar="N", help="Write a redacted sheet of N threads, to judge escalation by."),
    ] = None,
    answers: Annotated[Path | None, typer.Option(metavar="FILE", help="Read in such a sheet, filled in.")] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Exit with 1 on a stop signal, or if nothing recent was checked.")
    ] = False,
    set_name: SetName = GOLDEN,
    as_json: Json = False,
) -> None:
    """Measure live threads, for the agent beside people, and say when to stop."""
    from goldcase.flows import monitor as flow

    first, last = options.day(since, "--since"), options.day(as_of)
    result = flow.monitor(options.workspace(set_name), set_name, agents or (), first, last, review or 0, answers)
    show(result, as_json, _monitored)
    if check and result.unchecked:
        raise CheckFailed(result.unchecked)
    if check and result.stop_signals:
        raise typer.Exit(1)


def _monitored(result: "Monitored") -> None:
    answered = result.agent.threads + result.people.threads
    say(f"{result.since} to {result.as_of}: {counted(answered, 'thread')} answered, {result.unanswered:,} not yet.")
    if answered:
        agent, people = _column(result.agent), _column(result.people)
        table(["", "agent", "people"], [(name, agent[name], people[name]) for name in agent])
        largest = sorted(result.by_intent, key=lambda one: -one.agent.threads - one.people.threads)
        _slices("intent", largest[:MOST_INTENTS])
        _slices("week", result.by_week)
        say()
    if result.escalation.reached_agent:
        _escalation(result.escalation)
    if result.review_sheet:
        say(f"Wrote {result.review_sheet}. Have a copy filled in, and read it back with --answers FILE.")
    if result.drift:
        _drift(result.drift)
    if result.incidents:
        say("Read these threads, and pin those that the agent got wrong (--json lists more):")
        for proposal in result.incidents[:MOST_INCIDENTS]:
            say(f"  {proposal.command}")
    for signal in result.stop_signals:
        say(f"STOP: {signal.message}" + (f" Worst: {', '.join(signal.intents)}." if signal.intents else ""))
    if result.agent.threads and not (result.stop_signals or result.unchecked):
        say("No stop signal.")
    notes(result.notes)


def _column(side: "Figures") -> dict[str, str]:
    return {
        "threads": f"{side.threads:,}",
        "resolved without a reopen": _with_interval(side.resolved_without_reopen, side.resolved_interval),
        "corrected by a person": _with_interval(side.correction_rate, side.correction_interval),
        "customer repeated themselves": percent(side.repeat_question_rate),
        "bounced": percent(side.bounce_rate),
        "messages to resolution (median)": f"{side.turns_to_resolution:g}" if side.turns_to_resolution else "-",
        "first response (median)": _duration(side.first_response_minutes),
    }


def _with_interval(rate: float | None, interval: tuple[float, float] | None) -> str:
    return f"{rate:.1%} ({interval[0]:.0%} to {interval[1]:.0%})" if interval else "-"


def _duration(minutes: float | None) -> str:
    return "-" if minutes is None else f"{minutes:.0f} min" if minutes < 120 else f"{minutes / 60:.1f} h"


def _slices(key: str, slices: "list[Slice]") -> None:
    def cells(side: "Figures") -> tuple[int, str, str]:
        resolved = None if side.provisional and key == "week" else side.resolved_without_reopen
        return side.threads, percent(resolved), percent(side.correction_rate)

    say()
    table(
        [key, "agent", "resolved", "corrected", "escalated", "people", "resolved", "corrected"],
        [(one.intent or f"from {one.week}", *cells(one.agent), one.escalated, *cells(one.people)) for one in slices],
        widest=32,
    )


def _escalation(found: "Escalation") -> None:
    say(f"The agent escalated {found.escalated:,} of {counted(found.reached_agent, 'thread')} ({found.rate:.0%}).")
    if not found.reviewed:
        say("  For precision and recall, have a sample reviewed: --review 40.")
        return
    precision, recall = (
        _with_interval(share["rate"], (share["low"], share["high"])) if share else "unknown"
        for share in (found.precision, found.recall)
    )
    say(f"  From {found.reviewed:,} reviewed: precision {precision}, recall {recall}.")


def _drift(drift: "Drift") -> None:
    say(
        f"Production has {'' if drift.drifted else 'not '}drifted from {drift.set}/{drift.version}: "
        f"{drift.uncovered_share:.0%} of threads are in cells without a case "
        f"({drift.uncovered_at_draw:.0%} at the draw)."
    )
    for gap in drift.new_intents[:MOST_GAPS]:
        say(f"  new intent: {gap.intent} ({gap.threads:,} threads)")
    for gap in drift.empty_cells[:MOST_GAPS]:
        say(f"  empty cell: {gap.intent}, {gap.state} ({gap.threads:,} threads)")
    if drift.drifted:
        say("  `goldcase resample` draws from the new tickets.")
