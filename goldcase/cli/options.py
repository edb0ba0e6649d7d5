"""The options that several commands share."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from goldcase.errors import BadInput

if TYPE_CHECKING:
    from goldcase.schemas.settings import Source
    from goldcase.versioning.workspace import Workspace

SetName = Annotated[str, typer.Option("--set", metavar="NAME", help="The set to act on.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
AsOf = Annotated[
    str | None, typer.Option(metavar="YYYY-MM-DD", help="Ignore later tickets. By default, the newest ticket's date.")
]
Hold = Annotated[bool, typer.Option("--draft", help="Hold the result for review; commit nothing.")]
Yes = Annotated[bool, typer.Option("--yes", help="Go ahead and delete.")]
Version = Annotated[str | None, typer.Argument(metavar="[VERSION]", help="Such as v1.2. By default, the current one.")]
Output = Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")]
Map = Annotated[
    list[str] | None,
    typer.Option("--map", metavar="FIELD=COLUMN", help="Which column holds a field; also state.NAME=COLUMN."),
]
DateOrder = Annotated[Literal["day-first", "month-first"] | None, typer.Option(help="How to read 03/04/2026.")]
GOLDEN = "golden"


def workspace(set_name: str = GOLDEN) -> "Workspace":
    from goldcase.versioning import release
    from goldcase.versioning.sets import check_set_name
    from goldcase.versioning.workspace import Workspace

    check_set_name(set_name)
    found = Workspace.find()
    found.settings  # noqa: B018 - a mistake in the settings is reported by every command
    release.tidy_if_idle(found)
    return found


def note_output(workspace: "Workspace", path: Path, *, is_disposable: bool = True) -> None:
    """Every command that writes cases to a file calls this, so that git ignores the file and erasure finds it."""
    from goldcase.erasure import outputs

    outputs.note(workspace, path, is_disposable=is_disposable)


def day(text: str | None, option: str = "--as-of") -> date | None:
    try:
        return date.fromisoformat(text[:10]) if text else None
    except ValueError:
        raise BadInput(f"{option} takes a date written as YYYY-MM-DD.") from None


def source(pairs: list[str] | None, **options: object) -> "Source":
    from goldcase.schemas.settings import Source

    if any("=" not in pair for pair in pairs or ()):
        raise BadInput("--map takes FIELD=COLUMN, such as --map intent=Category.")
    mapping = {field.strip(): column.strip() for field, _, column in (pair.partition("=") for pair in pairs or ())}
    return Source.model_validate({"path": "", "map": mapping, **options})


def spread(arguments: list[str], many: tuple[str, ...]) -> list[str]:
    """Let the options in `many` take several values, as in `--tickets a.csv b.csv`."""
    result: list[str] = []
    current = None
    for argument in arguments:
        if argument.startswith("-"):
            current = argument if argument in many else None
        elif current and result[-1] != current:
            result.append(current)
        result.append(argument)
    return result
