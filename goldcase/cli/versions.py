"""The commands that release, compare, share and erase."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from goldcase.cli import diff_text, drawn_text, options
from goldcase.cli.options import GOLDEN, Json, SetName, Version, Yes
from goldcase.cli.printing import notes, say, show, table
from goldcase.errors import CheckFailed
from goldcase.text.display import counted

if TYPE_CHECKING:
    from goldcase.erasure.receipts import Receipt


def status(set_name: SetName = GOLDEN, as_json: Json = False) -> None:
    """Say what is due."""
    from goldcase.reports import status as reports

    def render(report: reports.Status) -> None:
        counts = ", ".join(f"{count} {name}" for name, count in report.labels.items() if count)
        if report.cases:
            name = f"A draft of {set_name}" if report.draft else report.version
            say(f"{name}: {counted(report.cases, 'case')} ({counts}); policy {report.policy or 'none'}")
            say("Redaction review: " + ", ".join(f"{count} {name}" for name, count in report.reviews.items() if count))
            say(f"Owner: {report.owner or 'nobody; name one under `owners` in goldcase.yaml'}")
        if report.failure_classes:
            say("Cases: " + ", ".join(f"{count:,} {name}" for name, count in report.provenance.items()))
            say("Failure classes: " + ", ".join(f"{name} {count}" for name, count in report.failure_classes.items()))
        notes(report.notes)
        say("\n".join(f"  - {line}" for line in report.due) or "Nothing is due.")

    show(reports.status(options.workspace(set_name), set_name), as_json, render)


def release(
    discard: Annotated[
        bool, typer.Option("--discard", help="Drop the held draft instead. Its labels are kept.")
    ] = False,
    yes: Yes = False,
    set_name: SetName = GOLDEN,
    as_json: Json = False,
) -> None:
    """Release a draft, pending labels and fixes, and redact words newly listed for removal."""
    from goldcase.flows import release as flow

    if discard:
        show(
            {"discarded": flow.discard(options.workspace(set_name), set_name)},
            as_json,
            lambda report: say("Dropped the draft." if report["discarded"] else "No draft is held."),
        )
    else:
        outcome = flow.release_pending(options.workspace(set_name), set_name, may_purge=yes)
        show(outcome, as_json, drawn_text.outcome)
        drawn_text.fail_if_unfinished(outcome.purged)


def fix(
    case: Annotated[str, typer.Argument(metavar="CASE")],
    value: Annotated[
        str, typer.Argument(metavar="VALUE", help="The missed value, or - to read it from standard input.")
    ],
    entity: Annotated[
        str, typer.Option("--type", help="Such as PERSON or PHONE, or a token that the case has. By default, REMOVED.")
    ] = "",
    by: Annotated[str, typer.Option(help="Who found it.")] = "command line",
    everywhere: Annotated[bool, typer.Option("--everywhere", help="Also fix every other case that holds it.")] = False,
    yes: Yes = False,
    set_name: SetName = GOLDEN,
    as_json: Json = False,
) -> None:
    """Redact a missed value throughout a case, and purge the copies that hold it."""
    from goldcase.flows import fix as flow

    missed = sys.stdin.readline().strip() if value == "-" else value
    workspace = options.workspace(set_name)
    outcome = flow.fix(workspace, set_name, case, missed, entity, by, everywhere=everywhere, confirmed=yes)
    show(outcome, as_json, drawn_text.outcome)
    drawn_text.fail_if_unfinished(outcome.purged)


def reredact(
    by: Annotated[str, typer.Option(help="Who asks for it.")] = "command line",
    yes: Yes = False,
    set_name: SetName = GOLDEN,
    as_json: Json = False,
) -> None:
    """Redact a released set again, keeping its labels and token numbers, and purge the old copies."""
    from goldcase.flows import reredact as flow

    outcome = flow.reredact(options.workspace(set_name), set_name, by, confirmed=yes)
    show(outcome, as_json, drawn_text.outcome)
    drawn_text.fail_if_unfinished(outcome.purged)


def forget(
    who: Annotated[
        str, typer.Argument(metavar="EMAIL_OR_ID", help="An address, a customer id, a case id, or ticket:ID.")
    ],
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Erase a person or a case from every set and version."""
    from goldcase.flows import forget as flow

    def render(report: flow.Forgotten) -> None:
        drawn_text.receipt(report)
        say(f"New versions: {', '.join(report.released) or 'none'}.")

    report = flow.forget(options.workspace(), who, confirmed=yes)
    show(report, as_json, render)
    drawn_text.fail_if_unfinished(report)
    if report.pending:
        raise CheckFailed(
            f"The case files are deleted, but the erasure is not released yet: {report.pending}\n"
            "Put that right, then run this command again."
        )


def log(set_name: SetName = GOLDEN, as_json: Json = False) -> None:
    """List the versions, newest first."""
    from goldcase.reports import status as reports

    def render(versions: list[reports.LogLine]) -> None:
        rows = [
            (
                row.version,
                row.released_at[:10],
                row.cases,
                row.labelled,
                row.policy or "none",
                row.change + (f"; {row.purged} since purged" if row.purged else ""),
            )
            for row in versions
        ]
        if rows:
            table(["version", "date", "cases", "labelled", "policy", "change"], rows, widest=80)
        else:
            say("No version has been released yet.")

    show(reports.log(options.workspace(set_name), set_name), as_json, render)


def diff(
    first: Annotated[str, typer.Argument(metavar="A", help="A version or any git revision.")],
    second: Annotated[str | None, typer.Argument(metavar="[B]", help="By default, the current version.")] = None,
    markdown: Annotated[bool, typer.Option("--markdown", "--md", help="Print Markdown for a pull request.")] = False,
    set_name: SetName = GOLDEN,
    as_json: Json = False,
) -> None:
    """Show what changed between two versions."""
    from goldcase.reports import diff as reports

    report = reports.compare(options.workspace(set_name), set_name, first, second)
    show(report, as_json, diff_text.as_markdown if markdown else diff_text.as_text)


def verify(
    version: Version = None,
    policy: Annotated[
        bool, typer.Option("--policy", help="Also fail if the policy has changed since the release.")
    ] = False,
    set_name: SetName = GOLDEN,
    as_json: Json = False,
) -> None:
    """Check hashes, schema, leaks and overlap. For CI."""
    from goldcase.releases import verifying

    def render(report: verifying.Verification) -> None:
        notes(report.notes)
        say("\n".join(f"Failed: {problem}" for problem in report.problems[:50]) or f"{report.version} is sound.")
        if more := report.problems[50:]:
            say(f"... and {len(more)} more; --json lists them all.")

    report = verifying.check(options.workspace(set_name), set_name, version, policy_too=policy)
    show(report, as_json, render)
    raise typer.Exit(0 if report.ok else 1)


def push(as_json: Json = False) -> None:
    """Share versions and labels through git and the DVC remote."""
    from goldcase.flows import share as flow

    def render(report: flow.Pushed) -> None:
        say(
            f"Uploaded {counted(report.uploaded, 'file')}"
            + (f" and deleted {report.purged} erased ones" if report.purged else "")
            + "."
        )
        say(
            f"Pushed to {report.git_remote}, which now has {counted(report.versions, 'version')}."
            if report.git_remote
            else "There is no git remote, so no commit was pushed."
        )
        if report.erasure:
            drawn_text.receipt(report.erasure)

    show(report := flow.push(options.workspace()), as_json, render)
    _fail_if_incomplete(report.erasure, report.lacking_data)


def pull(as_json: Json = False) -> None:
    """Fetch colleagues' versions and labels."""
    from goldcase.flows import share as flow

    def render(report: flow.PulledIn) -> None:
        say(f"Downloaded {counted(report.downloaded, 'file')}. Now at {', '.join(report.versions) or 'no version'}.")
        if report.set_aside:
            say(f"A colleague released first, so your own are now under unshared/: {', '.join(report.set_aside)}.")
            say("Next: `goldcase release` makes a version with your labels, fixes and erasures in it.")
        notes(report.notes)
        if report.erasure:
            drawn_text.receipt(report.erasure)

    show(report := flow.pull(options.workspace()), as_json, render)
    _fail_if_incomplete(report.erasure, report.lacking_data)


def _fail_if_incomplete(erasure: "Receipt | None", lacking_data: list[str]) -> None:
    drawn_text.fail_if_unfinished(erasure)
    if lacking_data:
        raise CheckFailed(
            f"Files of {', '.join(lacking_data)} are neither here nor on the DVC remote. Run `goldcase push` where "
            "that version was made or last fixed, then `goldcase pull` here."
        )
