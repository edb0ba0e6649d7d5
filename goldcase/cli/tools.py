"""The commands that work on their own, outside a workspace too."""

from pathlib import Path
from typing import Annotated

import typer

from goldcase.cli import options
from goldcase.cli.options import DateOrder, Json, Map, Output
from goldcase.cli.printing import notes, say, show, table
from goldcase.text.display import counted

Paths = Annotated[list[str], typer.Argument(metavar="PATH...")]
SettingsFile = Annotated[
    Path | None, typer.Option("--settings", metavar="FILE", help="By default, those of the workspace that you are in.")
]


def redact(
    paths: Paths,
    output: Output,
    explain: Annotated[
        bool, typer.Option("--explain", help="List each replacement's type, place, recognizer and score.")
    ] = False,
    settings: SettingsFile = None,
    mapping: Map = None,
    date_order: DateOrder = None,
    as_json: Json = False,
) -> None:
    """Redact whole tickets, and write them in the ticket schema."""
    from goldcase.flows import redact_files
    from goldcase.versioning import house

    def render(report: redact_files.Redactions) -> None:
        if explain:
            columns = ["ticket", "place", "start", "end", "type", "token", "recognizer", "score"]
            table(columns, ([finding.get(name) for name in columns] for finding in report.findings))
        notes(report.notes)
        replacements = counted(sum(report.replaced.values()), "replacement")
        say(f"Redacted {counted(report.tickets, 'ticket')} into {output}, with {replacements}.")

    template, rules = options.source(mapping, date_order=date_order), house.rules(settings, Path.cwd())
    report = redact_files.redact(paths, template, output, house.settings(settings, Path.cwd()), rules, explain=explain)
    show(report, as_json, render)
    raise typer.Exit(1 if report.withheld_for_leaks else 0)


def overlap(
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="PATH...", help="Tickets, an exported set, a set's folder, or a version such as golden/v1.0."
        ),
    ],
    against: Annotated[list[str], typer.Option(metavar="PATH...", help="The training corpus.")],
    output: Output,
    check: Annotated[bool, typer.Option("--check", help="Exit with 1 if anything overlaps.")] = False,
    settings: SettingsFile = None,
    mapping: Map = None,
    date_order: DateOrder = None,
    as_json: Json = False,
) -> None:
    """Find the tickets or cases that a training corpus holds."""
    from goldcase.flows import find_overlap
    from goldcase.versioning import house

    def render(report: find_overlap.Overlaps) -> None:
        notes(report.notes)
        rows = counted(report.rows, "row")
        say(f"{report.overlapping:,} of {report.sought:,} overlap the {rows} of the corpus. See {output}.")

    report = find_overlap.overlap(
        paths, options.source(mapping, date_order=date_order), against, output, house.settings(settings, Path.cwd())
    )
    show(report, as_json, render)
    raise typer.Exit(1 if check and report.overlapping else 0)


def models(
    invented: Annotated[bool, typer.Option("--invented", help="Only those that invented tickets need.")] = False,
) -> None:
    """Download every model now, for a machine that will be offline. GOLDCASE_MODELS names the folder."""
    from goldcase.flows import redact_files

    say(f"The models are in {redact_files.fetch_models(invented=invented)}.")


def clear() -> None:
    """Delete the local copy of raw tickets, and shadow runs. The next build reads the sources again."""
    from goldcase.erasure import review_sheets

    workspace = options.workspace()
    with workspace.locked():
        workspace.clear_private("tickets", "incident", "shadow")
        for sheet in review_sheets.clear_reports(workspace):
            say(f"Deleted the text in {sheet}.")
    say("Deleted the local copy of raw tickets, and any shadow runs.")
