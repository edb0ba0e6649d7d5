"""A result as tables that may leave the workspace: no ticket id, and no intent that has not been cleaned."""

from dataclasses import asdict
from typing import Any

from goldcase.monitoring.figures import Slice
from goldcase.monitoring.report import Monitored

Row = dict[str, Any]


def shareable(result: Monitored) -> dict[str, list[Row]]:
    escalation = result.escalation
    summary = {
        "days": f"{result.since} to {result.as_of}",
        "threads that reached the agent": escalation.reached_agent or "none: check `monitor.agents`",
        "escalated": escalation.escalated,
        "escalation precision": escalation.precision and _with_interval(**escalation.precision),
        "escalation recall": escalation.recall and _with_interval(**escalation.recall),
        "stop signals": " ".join(signal.message for signal in result.stop_signals) or result.unchecked or "none",
        "drifted from the set": result.drift and result.drift.drifted,
        "incidents proposed in .goldcase/reports/monitor.json": len(result.incidents),
    }
    tables = {
        "monitor-summary": [{"what": name, "value": value} for name, value in summary.items()],
        "monitor-weeks": [{"week": str(one.week), **_row(one)} for one in result.by_week],
    }
    if result.drift:  # only then have the names been through the build's cleaning
        tables["monitor-intents"] = [{"intent": one.intent, **_row(one)} for one in result.by_intent]
        tables["monitor-drift"] = list(map(asdict, result.drift.new_intents + result.drift.empty_cells))
    return {name: rows for name, rows in tables.items() if rows}


def _with_interval(rate: float, low: float, high: float) -> str:
    return f"{rate:.0%} ({low:.0%} to {high:.0%})"


def _row(one: Slice) -> Row:
    row: Row = {"escalated": one.escalated}
    for name, side in (("agent", one.agent), ("people", one.people)):
        mark = " so far" if side.provisional else ""
        row[f"{name}: threads"] = side.threads
        row[f"{name}: resolved"] = f"{side.resolved_without_reopen:.1%}{mark}" if side.threads else None
        row[f"{name}: corrected"] = f"{side.correction_rate:.1%}" if side.threads else None
    return row
