"""The commands that draw cases."""

import os
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from goldcase.cli import drawn_text, options
from goldcase.cli.options import GOLDEN, AsOf, DateOrder, Hold, Json, Map, SetName
from goldcase.cli.printing import show
from goldcase.text.display import counted

Owner = Annotated[str | None, typer.Option(help="Who can explain the case; by default, the set's owner.")]


def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("goldcase-demo"),
    seed: Annotated[int, typer.Option(min=0, help="Another seed invents other tickets.")] = 0,
    browser: Annotated[bool, typer.Option(help="From a terminal, open the page that it ends with.")] = True,
    as_json: Json = False,
) -> None:
    """Invent tickets, a corpus and a policy, and run the real pipeline on them."""
    import webbrowser

    from goldcase.cli.evaluated_text import story
    from goldcase.demo.story import run

    show(told := run(folder, seed), as_json, story)
    # Without a screen, Python would start a text browser in this terminal.
    has_screen = sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if browser and has_screen and sys.stdout.isatty() and not as_json:
        webbrowser.open(told["page"])


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    tickets: Annotated[list[str], typer.Option(metavar="PATH...", help="Ticket files, folders, globs or archives.")],
    training: Annotated[
        list[str] | None, typer.Option(metavar="PATH...", help="What the agent was trained on.")
    ] = None,
    policy: Annotated[
        Path | None, typer.Option(metavar="PATH", help="A Markdown or text file, or a folder of them.")
    ] = None,
    mapping: Map = None,
    date_order: DateOrder = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook.")] = None,
    encoding: Annotated[str | None, typer.Option(help="For text that is not UTF-8, UTF-16 or Windows-1252.")] = None,
    company: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="The company's name, which is never redacted.")
    ] = None,
    invented: Annotated[
        bool, typer.Option("--invented", help="No one in the tickets is real, so git may track them.")
    ] = False,
    own_repository: Annotated[
        bool, typer.Option("--own-repository", help="Start a git repository even inside another.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Make a workspace, and show the column mapping that was found."""
    from goldcase.versioning import new_workspace

    template = options.source(mapping, date_order=date_order, sheet=sheet, encoding=encoding, invented=invented)
    report = new_workspace.init(
        folder, tickets, template, training or [], policy, own_repository=own_repository, company_names=company
    )
    show(report, as_json, drawn_text.init)


def build(
    size: Annotated[int | None, typer.Option(help="How many cases; 300 unless the settings say otherwise.")] = None,
    seed: Annotated[int | None, typer.Option(help="Another seed draws other tickets.")] = None,
    as_of: AsOf = None,
    hold: Hold = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the allocation without redacting anything.")] = False,
    preset: Annotated[
        Literal["starter", "threads", "smoke", "adversarial"] | None, typer.Option(help="A ready-made design.")
    ] = None,
    set_name: Annotated[
        str | None, typer.Option("--set", metavar="NAME", help="By default the preset's name, or golden.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Draw and release a set, or fill an existing one up to its size."""
    from goldcase.flows import running

    name = set_name or preset or GOLDEN
    workspace, day = options.workspace(name), options.day(as_of)
    if dry_run:
        from goldcase.flows import build as flow

        show(flow.dry_run(workspace, name, size, seed, day, preset), as_json, drawn_text.dry_run)
    else:
        show(
            running.run("build", workspace, set_name=name, size=size, seed=seed, as_of=day, preset=preset, hold=hold),
            as_json,
            drawn_text.build,
        )


def resample(as_of: AsOf = None, hold: Hold = False, set_name: SetName = GOLDEN, as_json: Json = False) -> None:
    """Replace the oldest cases with tickets that have arrived since. Rotates once a quarter."""
    from goldcase.flows import running

    show(
        running.run("resample", options.workspace(set_name), set_name=set_name, as_of=options.day(as_of), hold=hold),
        as_json,
        drawn_text.build,
    )


def relabel(set_name: SetName = GOLDEN, as_json: Json = False) -> None:
    """Pair the set with the changed policy, and queue the labels that it puts in doubt."""
    from goldcase.flows import running

    show(running.run("relabel", options.workspace(set_name), set_name=set_name), as_json, drawn_text.relabel)


def add(
    ticket: Annotated[str, typer.Argument(metavar="TICKET_ID_OR_FILE")],
    incident: Annotated[str, typer.Option(help="Its reference, such as INC-204.")],
    failure_class: Annotated[str, typer.Option("--failure-class", "--class", help="Such as `missing action`.")],
    owner: Owner = None,
    failed: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="What the agent did; by default its next reply in the ticket."),
    ] = None,
    label: Annotated[Path | None, typer.Option(metavar="FILE", help="The case's label, which must fail that.")] = None,
    severe: Annotated[bool, typer.Option("--severe", help="Every smoke set takes it in.")] = False,
    turn: Annotated[
        int | None,
        typer.Option(min=1, help="The customer message that the agent failed on; by default the opening request."),
    ] = None,
    intent: Annotated[str | None, typer.Option(help="If not the ticket's own.")] = None,
    hold: Hold = False,
    set_name: SetName = GOLDEN,
    as_json: Json = False,
) -> None:
    """Turn a production failure into a pinned case."""
    from goldcase.cases import pinning
    from goldcase.flows import add_incident as flow
    from goldcase.schemas.manifest import Incident

    workspace, details = options.workspace(set_name), flow.Details(turn, intent, failed, label)
    owner = pinning.owner(workspace, set_name, owner)
    pinned = Incident(incident=incident, failure_class=failure_class, owner=owner, severe=severe)
    show(flow.add_incident(workspace, set_name, ticket, pinned, details, hold=hold), as_json, drawn_text.pinned)


def import_cases(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="A rubric, threads or labelled tickets, as JSON.")],
    owner: Owner = None,
    failure_class: Annotated[
        str | None, typer.Option("--failure-class", "--class", help="What they test, such as `prompt injection`.")
    ] = None,
    hold: Hold = False,
    set_name: SetName = GOLDEN,
    as_json: Json = False,
) -> None:
    """Pin cases that someone wrote, with their labels. They weigh nothing in estimates."""
    from goldcase.flows import import_cases as flow

    report = flow.import_cases(options.workspace(set_name), set_name, path, owner, failure_class, hold=hold)
    show(report, as_json, drawn_text.imported_cases)


def holdout(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the ids here, one a line.")
    ] = None,
    set_name: Annotated[str | None, typer.Option("--set", metavar="NAME", help="By default, every set.")] = None,
    as_json: Json = False,
) -> None:
    """List the ticket ids that training must leave alone: those drawn, and a reserve."""
    from goldcase import files, progress
    from goldcase.cases import holdout as flow

    report = flow.holdout(options.workspace(set_name or GOLDEN), set_name)
    lines = "".join(f"{ticket_id}\n" for ticket_id in report.drawn + report.reserve)
    if output:
        files.write(output, lines)
    show(report, as_json, lambda _: None if output else print(lines, end=""))
    progress.notice(
        f"{len(report.drawn):,} drawn and {len(report.reserve):,} in reserve, for {', '.join(report.sets)}."
    )
    if gone := report.not_in_sources:
        progress.notice(f"The sources have no ticket for {counted(gone, 'case')}; check with `goldcase overlap`.")


def serve(
    port: Annotated[int, typer.Option(min=1, max=65535, help="For the local Prefect server.")] = 4200,
    set_name: SetName = GOLDEN,
) -> None:
    """Serve the quarterly resample, weekly monitoring, the policy trigger and on-demand builds."""
    from goldcase.flows import serve as flow

    flow.serve(options.workspace(set_name), set_name, port)
