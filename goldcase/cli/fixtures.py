"""The commands for a case's recorded calls."""

from pathlib import Path
from typing import Annotated

import typer

from goldcase.cli import options
from goldcase.cli.options import GOLDEN, Json, SetName
from goldcase.cli.printing import notes, say, show, some, table
from goldcase.text.display import counted


def import_fixtures(
    file: Annotated[Path, typer.Argument(help="Calls as JSON Lines, chat transcripts, or OpenTelemetry spans.")],
    ticket: Annotated[
        str | None, typer.Option(metavar="ID", help="The ticket or case of calls that name none.")
    ] = None,
    set_name: SetName = GOLDEN,
    as_json: Json = False,
) -> None:
    """Redact recorded calls with their cases' tokens, and store them: all of them, or none."""
    from goldcase.flows import import_fixtures as flow

    def render(report: flow.Imported) -> None:
        notes(report.notes)
        there = counted(report.unchanged, "was", "were")
        say(f"Stored {counted(report.calls, 'call')} for {counted(report.cases, 'case')}; {there} there already.")
        if report.not_in_the_set or report.too_late:
            say(f"Left out: {report.not_in_the_set} not in the set, {report.too_late} made long after the cut.")
        say("Next: `goldcase release` puts them in a version.")

    show(flow.import_fixtures(options.workspace(set_name), set_name, file, ticket), as_json, render)


def check(
    recording: Annotated[Path | None, typer.Argument(help="Fresh calls, in any form that `import` reads.")] = None,
    version: Annotated[str | None, typer.Option(help="By default, the current one.")] = None,
    set_name: SetName = GOLDEN,
    as_json: Json = False,
) -> None:
    """Compare the fixtures' shapes with the tools' output schemas or a fresh recording, and exit with 1 on drift."""
    from goldcase.evaluation import fixture_shapes

    def render(report: fixture_shapes.Checked) -> None:
        found = counted(len(report.problems), "difference")
        say(f"Checked {counted(report.checked, 'answer')} of {report.version}: {found}.")
        if report.problems:
            table(["tool", "what", "cases"], ([one.tool, one.what, some(one.cases)] for one in report.problems))
        if report.unchecked:
            notes([f"Not checked, for want of an output schema or a recording: {', '.join(report.unchecked)}."])

    report = fixture_shapes.check(options.workspace(set_name), set_name, version, recording)
    show(report, as_json, render)
    raise typer.Exit(1 if report.problems else 0)
