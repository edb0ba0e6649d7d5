"""The commands that put a set to work."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from goldcase.cli import evaluated_text, options
from goldcase.cli.options import GOLDEN, Json, Output, SetName, Version
from goldcase.cli.printing import notes, say, show
from goldcase.errors import CheckFailed
from goldcase.text.display import counted

Format = Literal["jsonl", "csv", "inspect", "promptfoo", "deepeval", "langfuse", "threads", "rubric"]
Run = Annotated[Path, typer.Argument(help="A run from `replay`, or recorded elsewhere.")]
Against = Annotated[str | None, typer.Option("--version", help="For a run that does not name its version.")]
EachRunsVerdicts = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="From `judge`, once for each run. They never gate.")
]
Env = Annotated[list[str] | None, typer.Option(metavar="NAME", help="A variable to pass into the sandbox.")]
NoSandbox = Annotated[bool, typer.Option("--no-sandbox", help="Let the agent reach all that you can.")]
Workers = Annotated[int, typer.Option(min=1, max=256, help="How many run at once.")]
Timeout = Annotated[float, typer.Option(min=0.1, help="Seconds for one case.")]
Surrogates = Annotated[bool, typer.Option("--surrogates", help="Swap tokens for invented names and numbers.")]


def export(
    output: Output,
    version: Version = None,
    form: Annotated[Format, typer.Option("--format")] = "jsonl",
    surrogates: Surrogates = False,
    set_name: SetName = GOLDEN,
) -> None:
    """Write a version for an evaluation harness."""
    from goldcase.evaluation import export as exporter

    workspace = options.workspace(set_name)
    report = exporter.export(workspace, set_name, version, form, output, surrogates=surrogates)
    options.note_output(workspace, output)
    notes(report.notes)
    say(f"Wrote {counted(report.cases, 'case')} of {report.version} to {' and '.join(map(str, report.files))}.")


def replay(
    output: Output,
    version: Version = None,
    agent: Annotated[
        str | None, typer.Option(metavar="MODULE:FUNCTION", help="A Python callable; also FILE.py:FUNCTION.")
    ] = None,
    command: Annotated[str | None, typer.Option(help="Any program that speaks JSON lines.")] = None,
    url: Annotated[str | None, typer.Option(help="An agent behind HTTP, which cannot be isolated.")] = None,
    header: Annotated[list[str] | None, typer.Option(metavar="'NAME: VALUE'", help="Sent to --url.")] = None,
    python: Annotated[str | None, typer.Option(metavar="PATH", help="The interpreter or venv for --agent.")] = None,
    env: Env = None,
    no_sandbox: NoSandbox = False,
    repeats: Annotated[int, typer.Option(min=1, max=100)] = 3,
    workers: Workers = 4,
    timeout: Timeout = 120,
    resume: Annotated[bool, typer.Option("--resume", help="Keep the attempts that the file already has.")] = False,
    surrogates: Surrogates = False,
    set_name: SetName = GOLDEN,
    as_json: Json = False,
) -> None:
    """Run an agent on each case, in a sandbox, with stubbed tools and the case's clock."""
    from goldcase.evaluation import replay as runner

    def render(done: runner.Replayed) -> None:
        earlier = f" {counted(done.kept, 'more was', 'more were')} there from the earlier run." if done.kept else ""
        say(
            f"Wrote {counted(done.ran, 'attempt')} on {done.version} to {output}: {done.ran - done.errors} answered, "
            f"{done.errors} crashed or timed out.{earlier}\nNext: goldcase score {output}"
        )

    plan = runner.Plan(
        agent,
        command,
        repeats=repeats,
        workers=workers,
        timeout=timeout,
        resume=resume,
        surrogates=surrogates,
        url=url,
        headers=tuple(header or ()),
        python=python,
        pass_env=tuple(env or ()),
        sandbox=not no_sandbox,
    )
    report = runner.replay(workspace := options.workspace(set_name), set_name, version, plan, output)
    options.note_output(workspace, output, is_disposable=False)
    show(report, as_json, render)
    if report.errors == report.ran > 0 and not report.kept:
        raise CheckFailed(f"The agent answered no case. Each attempt's `error` is in {output}.")


def score(
    run: Run,
    verdicts: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Judges' verdicts, which are reported and never gate.")
    ] = None,
    version: Against = None,
    set_name: SetName = GOLDEN,
    as_json: Json = False,
) -> None:
    """Score a run, each dimension on its own."""
    from goldcase.evaluation import summary

    show(summary.score(options.workspace(set_name), set_name, run, version, verdicts), as_json, evaluated_text.score)


def gate(
    baseline: Run,
    candidate: Run,
    markdown: Annotated[bool, typer.Option("--markdown", "--md", help="Print Markdown for a pull request.")] = False,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    verdicts: EachRunsVerdicts = None,
    version: Against = None,
    set_name: SetName = GOLDEN,
    as_json: Json = False,
) -> None:
    """Compare two runs, and exit with 1 if the candidate must not ship."""
    from goldcase.evaluation import junit as junit_file
    from goldcase.flows import compare_runs

    workspace = options.workspace(set_name)
    report = compare_runs.gate(workspace, set_name, [baseline, candidate], version, verdicts or ())
    published = compare_runs.for_publishing(workspace, report) if junit or markdown else report
    if junit:
        junit_file.write(published, junit)
    show(report, as_json, lambda _: evaluated_text.gate(published, markdown=markdown))
    raise typer.Exit(0 if report.passed else 1)


def view(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN [RUN]", help="One run, or a baseline and a candidate.")],
    output: Output,
    verdicts: EachRunsVerdicts = None,
    version: Against = None,
    set_name: SetName = GOLDEN,
) -> None:
    """Write one run, or two side by side, as an HTML page."""
    from goldcase.flows import compare_runs

    decision = compare_runs.view(options.workspace(set_name), set_name, runs, output, version, verdicts or ())
    say(
        f"Wrote {output}." + (" It shows why the gate stops the candidate." if decision and not decision.passed else "")
    )
