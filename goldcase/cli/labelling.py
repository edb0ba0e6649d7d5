"""The commands for labelling and review."""

from pathlib import Path
from typing import Annotated, Any

import typer

from goldcase.cli import options
from goldcase.cli.options import GOLDEN, Json, Output, SetName, Version
from goldcase.cli.printing import notes, percent, say, show, some, table
from goldcase.text.display import counted

OptionalOutput = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="By default, any free one.")]
Browser = Annotated[bool, typer.Option(help="Open the page.")]


def label(
    labeller: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who is labelling. Otherwise the page asks.")
    ] = None,
    pack: Annotated[
        str | None, typer.Option(metavar="NAME", help="Write that person's cases as one HTML file instead.")
    ] = None,
    output: OptionalOutput = None,
    port: Port = 0,
    browser: Browser = True,
    set_name: SetName = GOLDEN,
) -> None:
    """Open the page for labelling, redaction review and adjudication."""
    from goldcase.labelling import page, server

    workspace = options.workspace(set_name)
    if pack:
        path, count, without_model = page.write_pack(workspace, set_name, pack, output)
        options.note_output(workspace, path)
        notes(f"{why} Some drafts were made without it." for why in without_model)
        say(
            f"Wrote {counted(count, 'case')} to {path}. It opens in any browser; read the file that it saves with "
            f"`goldcase labels import`."
        )
    else:
        server.serve(workspace, set_name, labeller, port, open_browser=browser)


def import_labels(
    file: Annotated[Path, typer.Argument(help="JSON Lines, CSV or xlsx.")],
    labeller: Annotated[str, typer.Option(metavar="NAME", help="Whose labels these are.")],
    adjudicate: Annotated[
        bool, typer.Option("--adjudicate", help="They replace other people's labels of the same cases.")
    ] = False,
    set_name: SetName = GOLDEN,
    as_json: Json = False,
) -> None:
    """Check and store a file of labels: all of them, or none."""
    from goldcase.flows import import_labels as flow

    def render(report: flow.Imported) -> None:
        notes(report.skipped)
        notes(f"{counted(len(cases), 'case')}: {remark} ({some(cases)})." for remark, cases in report.remarks.items())
        stored = f"{counted(report.labels, 'label')} and {counted(report.reviews, 'review')}"
        say(f"Stored {stored}; {counted(report.unchanged, 'was', 'were')} there already.")
        say("Next: `goldcase release` puts them in a version.")

    show(
        flow.import_labels(options.workspace(set_name), set_name, file, labeller, adjudicate=adjudicate),
        as_json,
        render,
    )


def export_labels(
    output: Output,
    labeller: Annotated[str | None, typer.Option(metavar="NAME", help="Only that person's cases and answers.")] = None,
    set_name: SetName = GOLDEN,
) -> None:
    """Write the cases and their labels as .xlsx or .csv to fill in, or the labels alone as .jsonl."""
    from goldcase.labelling import sheets

    statuses, without_model = sheets.export(workspace := options.workspace(set_name), set_name, output, labeller)
    options.note_output(workspace, output)
    notes(f"{why} Some drafts were made without it." for why in without_model)
    counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    say(f"Wrote {counted(statuses.total(), 'row')} to {output}{f': {counts}' if counts else ''}.")
    if statuses[sheets.SECOND]:
        say(f"A `{sheets.SECOND}` row has someone else's answer already, hidden so that the two are independent.")


def agreement(set_name: SetName = GOLDEN, as_json: Json = False) -> None:
    """Show how well two labellers agree, and on which clauses they don't."""
    from goldcase.labelling import agreement as measure

    def row(name: str, found: measure.Measure) -> list[Any]:
        interval = " ({:.2f} to {:.2f})".format(*found.interval) if found.interval else ""
        return [name, found.cases, percent(found.share), "-" if found.alpha is None else f"{found.alpha:.2f}{interval}"]

    def render(report: measure.Agreement) -> None:
        if not report.cases:
            say("No case has independent labels from two people yet. List them under `labelling.labellers`.")
            return
        for title, found in (("field", report.fields), ("intent", report.intents)):
            table([title, "cases", "agree", "alpha (95% interval)"], (row(*pair) for pair in found.items()))
            say()
        if report.clauses:
            say("Low agreement usually means an unclear policy. The clauses behind the disagreements:")
            table(["clause", "disagreed", "cited"], ([one.clause, one.disagreed, one.cited] for one in report.clauses))

    show(measure.of_set(options.workspace(set_name), set_name), as_json, render)


def report(version: Version = None, output: OptionalOutput = None, set_name: SetName = GOLDEN) -> None:
    """Write a version's report as one HTML page."""
    from goldcase.reports import html_report

    say(f"Wrote {html_report.write_report(options.workspace(set_name), set_name, version, output)}.")
