"""The commands that ask a model, and people, what code cannot decide."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from goldcase import progress
from goldcase.cli import judged_text, options
from goldcase.cli.evaluating import Against, Run
from goldcase.cli.labelling import Browser, OptionalOutput, Port
from goldcase.cli.options import GOLDEN, Json, Output, SetName
from goldcase.cli.printing import say, show
from goldcase.errors import BadInput, CheckFailed
from goldcase.text.display import counted


def judge(
    run: Run,
    output: Output,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the cost, and send nothing.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="In a terminal, do not ask before sending.")] = False,
    version: Against = None,
    set_name: SetName = GOLDEN,
    as_json: Json = False,
) -> None:
    """Ask the configured model a yes-or-no question on each point that code cannot decide."""
    from goldcase.flows import judge as flow

    def may_ask(plan: flow.Judged) -> bool:
        (progress.notice if as_json else say)(judged_text.plan(plan))
        sys.stdout.flush()
        should_confirm = plan.estimate.requests and sys.stdin.isatty() and not yes
        return not dry_run and (not should_confirm or typer.confirm("Send them?", default=True, err=True))

    report = flow.judge(options.workspace(set_name), set_name, run, version, output, may_ask)
    show(report, as_json, lambda done: judged_text.outcome(done, run, output))
    if report.spent and report.answered < report.questions:
        raise CheckFailed(
            f"{report.stopped or next(iter(report.problems), '')} {report.questions - report.answered:,} of "
            f"{report.questions:,} questions are unanswered. Run the same command to go on: no vote is asked for twice."
        )


def calibrate(
    run: Run,
    verdicts: Annotated[Path, typer.Option(metavar="FILE", help="What `judge` wrote for the run.")],
    labeller: Annotated[str | None, typer.Option(metavar="NAME", help="Who answers. Otherwise the page asks.")] = None,
    pack: Annotated[str | None, typer.Option(metavar="NAME", help="Write the page as a file for that person.")] = None,
    output: OptionalOutput = None,
    answers: Annotated[Path | None, typer.Option("--import", metavar="FILE", help="Store what a pack saved.")] = None,
    port: Port = 0,
    browser: Browser = True,
    version: Against = None,
    set_name: SetName = GOLDEN,
) -> None:
    """Have people answer the judge's questions on a sample, to measure it and correct its pass rate."""
    from goldcase.reports.calibration_page import Answering

    if pack and answers:
        raise BadInput("Give either --pack or --import.")
    sample = Answering(options.workspace(set_name), set_name, run, verdicts, version)
    if pack:
        path = sample.write_pack(pack, output)
        say(f"Wrote {counted(len(sample.picks), 'reply', 'replies')} to {path}. Read what it saves with --import.")
        return
    if answers:
        say(f"Stored new answers on {counted(sample.take_in(answers), 'reply', 'replies')}.")
    else:
        with sample.server(labeller, port) as server, suppress(KeyboardInterrupt):
            print(f"Answer at {server.url}\nAn answer is on disk once the page says so. Stop with Ctrl-C.", flush=True)
            if browser:
                server.open_browser()
            server.serve_forever()
    say()
    judged_text.score(sample.report())
