"""Every command, grouped as `--help` shows them."""

from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from goldcase import __version__
from goldcase.cli import drawing, evaluating, fixtures, judging, labelling, monitoring, shadowing, tools, versions

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
labels = typer.Typer(no_args_is_help=True, help="Labels as files, and how well labellers agree.")


class PlainFlags(TyperCommand):
    """Typer shows a flag as `--json <bool>`, as if it took a value."""

    def get_params(self, ctx: Any) -> list[Any]:
        params = super().get_params(ctx)
        for param in params:
            if getattr(param, "is_flag", False):
                param.metavar = " "
        return params


@app.callback(invoke_without_command=True)
def goldcase(version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False) -> None:
    """Turn support ticket history into a redacted, labelled, versioned golden set.

    Exit status: 0 done, 1 a check failed, 2 bad input or usage.
    """
    if version:
        print(__version__)
        raise typer.Exit


GROUPS: dict[str, list[Callable[..., None]]] = {
    "Make a set": [drawing.demo, drawing.init, drawing.build],
    "Keep it alive": [
        drawing.resample,
        drawing.relabel,
        drawing.add,
        versions.forget,
        versions.fix,
        versions.reredact,
        monitoring.monitor,
        drawing.serve,
    ],
    "Label": [labelling.label, labelling.report],
    "Versions": [
        versions.status,
        versions.release,
        versions.log,
        versions.diff,
        versions.verify,
        versions.push,
        versions.pull,
    ],
    "Use it": [
        evaluating.export,
        evaluating.replay,
        evaluating.score,
        evaluating.gate,
        evaluating.view,
        judging.judge,
        judging.calibrate,
        shadowing.shadow,
        drawing.holdout,
    ],
    "Tools": [tools.redact, tools.overlap, tools.models, tools.clear],
}
for panel, commands in GROUPS.items():
    for command in commands:
        app.command(cls=PlainFlags, rich_help_panel=panel)(command)
labels.command("import", cls=PlainFlags)(labelling.import_labels)
labels.command("export", cls=PlainFlags)(labelling.export_labels)
labels.command(cls=PlainFlags)(labelling.agreement)
recorded = typer.Typer(no_args_is_help=True, help="The recorded calls from which tools answer in a replay.")
recorded.command("import")(fixtures.import_fixtures)
recorded.command()(fixtures.check)
app.add_typer(recorded, name="fixtures", rich_help_panel="Use it")
written = typer.Typer(no_args_is_help=True, help="Cases that someone wrote, such as adversarial ones.")
written.command("import", cls=PlainFlags)(drawing.import_cases)
app.add_typer(written, name="cases", rich_help_panel="Keep it alive")
app.add_typer(labels, name="labels", rich_help_panel="Label")
