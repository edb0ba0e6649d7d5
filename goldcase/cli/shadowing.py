"""The command that tries two agents on recent tickets, and how it tells what it found."""

import os
import re
from collections import defaultdict
from typing import TYPE_CHECKING, Annotated

import typer

from goldcase.cli import evaluating, options
from goldcase.cli.options import AsOf, Json
from goldcase.cli.printing import say, show, table
from goldcase.errors import BadInput
from goldcase.text.display import counted

if TYPE_CHECKING:
    from goldcase.shadow.differences import Comparison
    from goldcase.shadow.report import ShadowCase, Shadowed

MOST_SHOWN = 10
_AGENT = "MODULE:FUNCTION, FILE.py:FUNCTION, a URL or a command."


def shadow(
    current: Annotated[str, typer.Option(metavar="AGENT", help=f"The agent in production: {_AGENT}")],
    candidate: Annotated[str, typer.Option(metavar="AGENT", help="The one that may replace it.")],
    size: Annotated[int, typer.Option(min=1, max=5000, help="How many tickets.")] = 100,
    days: Annotated[int, typer.Option(min=1, max=3650, help="From so many days, up to the newest ticket.")] = 7,
    as_of: AsOf = None,
    seed: Annotated[int, typer.Option(min=0, max=2**62, help="Another seed draws other tickets.")] = 0,
    repeats: Annotated[int, typer.Option(min=1, max=100, help="With more, only what is steady counts.")] = 1,
    workers: evaluating.Workers = 4,
    timeout: evaluating.Timeout = 120,
    header: Annotated[list[str] | None, typer.Option(metavar="'NAME: VALUE'", help="Sent to an agent's URL.")] = None,
    python: Annotated[str | None, typer.Option(metavar="PATH", help="The interpreter or venv for a function.")] = None,
    env: evaluating.Env = None,
    no_sandbox: evaluating.NoSandbox = False,
    surrogates: evaluating.Surrogates = False,
    as_json: Json = False,
) -> None:
    """Run two agents on recent tickets, and show where they differ from each other and from staff."""
    from goldcase.evaluation.workers import Plan
    from goldcase.flows import shadow as flow
    from goldcase.shadow.recent import Wanted

    def plan(agent: str) -> Plan:
        url = agent if re.match("(?i)https?://", agent) else None
        function = agent if not url and re.fullmatch(r"(?:\S+|.+\.py):[\w.]+", agent) else None
        return Plan(
            function,
            None if url or function else agent,
            repeats,
            workers,
            timeout,
            surrogates=surrogates,
            url=url,
            headers=tuple(header or ()) if url else (),
            python=python if function else None,
            pass_env=tuple(env or ()),
            sandbox=not no_sandbox,
        )

    if not (current.strip() and candidate.strip()):
        raise BadInput(f"--current and --candidate each take {_AGENT}")
    wanted = Wanted(size, days, seed, options.day(as_of))
    show(flow.shadow(options.workspace(), wanted, plan(current), plan(candidate)), as_json, _render)


def _render(report: "Shadowed") -> None:
    days = f"{report.first_day} to {report.last_day}"
    passed_over = "".join(f"; {count} {why}" for why, count in report.passed_over.items())
    say(f"Drew and redacted {report.drawn:,} of the {counted(report.eligible, 'ticket')} from {days}{passed_over}.\n")
    gaps = [report.between_agents, *report.from_staff.values()]
    rows = [[kind, *(gap.by_kind.get(kind) for gap in gaps)] for kind in report.between_agents.by_kind]
    rows.append(["any of these", *(f"{gap.differing}/{gap.compared}" for gap in gaps)])
    table(["tickets that differ in", "the two agents", "current and staff", "candidate and staff"], rows)
    say()
    totals = ([name, one.with_faults, one.escalated, one.errors] for name, one in report.agents.items())
    table(["agent", "tickets with a fault", "escalated", "crashes and time-outs"], totals)
    differing = [(case, case.between_agents) for case in report.cases if case.between_agents.differences]
    _listing("Where the agents differ most", differing)
    far = [(case, case.from_staff["candidate"]) for case in report.furthest_from_staff()]
    _listing("Where the candidate differs most from staff", far)
    say()
    if report.with_staff_calls < gaps[-1].compared:
        answered = counted(gaps[-1].compared, "answered ticket")
        say(f"Staff's actions are recorded, and so compared, in {report.with_staff_calls:,} of the {answered}.")
    if holes := sum(bool(case.unanswered) for case in report.cases):
        say(f"In {counted(holes, 'ticket')} a lookup had no recorded answer, and found nothing.")
    say(f"Read them side by side in {os.path.relpath(report.page)}, which expires with the raw tickets.")


def _listing(title: str, found: list[tuple["ShadowCase", "Comparison"]]) -> None:
    """Tickets that differ in the same way share a line, so that a common difference does not hide the others."""
    alike = defaultdict(list)
    for case, comparison in found:
        alike[str(comparison)].append(case)
    if found:
        say(f"\n{title}")
        rows = ([len(own), own[0].id, own[0].intent, what] for what, own in list(alike.items())[:MOST_SHOWN])
        table(["tickets", "such as", "intent", "what only one did"], rows, widest=100)
    if len(alike) > MOST_SHOWN:
        say(f"  and {len(alike) - MOST_SHOWN:,} more")
