"""What it takes to run inside someone else's program."""

import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from functools import partial, wraps
from os import PathLike
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import orjson
import polars as pl
from pydantic import BaseModel

from goldcase import parallel, progress
from goldcase.errors import BadInput, GoldcaseError, without_details
from goldcase.versioning.sets import check_set_name
from goldcase.versioning.workspace import Workspace

P = ParamSpec("P")
T = TypeVar("T")
Place = str | PathLike[str]
Frame = pl.DataFrame | pl.LazyFrame
_MAP_OPTION = re.compile(r"--map (\w+)=COLUMN")


def public(function: Callable[P, T]) -> Callable[P, T]:
    """It prints nothing, raises only errors that quote no ticket, and starts no worker.

    A worker would import the caller's script again, and one of a data loader may not have workers of its own."""

    @wraps(function)
    def call(*arguments: P.args, **options: P.kwargs) -> T:
        with progress.logged(), parallel.running_on(map):
            try:
                return without_details(f"goldcase.{function.__name__}", partial(function, *arguments, **options))
            except BadInput as error:
                error.args = (_MAP_OPTION.sub(r'mapping={"\1": "COLUMN"}', str(error)),)
                raise

    return call


def find(workspace: Place, set_name: str) -> Workspace:
    check_set_name(set_name)
    return Workspace.find(existing(workspace, "workspace"))


def existing(place: Place, name: str) -> Path:
    """A mistyped folder must not lead to the workspace above it."""
    if not (path := Path(place).expanduser()).exists():
        raise BadInput(f"`{name}` is {path}, which does not exist.")
    return path


def items(given: Any, name: str) -> Iterator[Any]:
    """The rows of a frame, or what any other collection holds."""
    if isinstance(given, pl.LazyFrame):
        return (row for batch in given.collect_batches() for row in batch.iter_rows(named=True))
    if isinstance(given, pl.DataFrame):
        return given.iter_rows(named=True)
    if hasattr(given, "columns"):  # it would give its columns, or their names
        raise BadInput(f"`{name}` takes polars frames. Convert this one with `polars.DataFrame(...)`.")
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise BadInput(f"`{name}` cannot be of the type {type(given).__name__}. Pass a list, a frame or a path.")
    return iter(given)


@contextmanager
def as_file(records: Iterable[Any], name: str) -> Iterator[Path]:
    """So that the commands' own readers take them. The file is the user's alone, and errors name the argument."""
    with tempfile.TemporaryDirectory(prefix="goldcase-") as folder:
        with (path := Path(folder, f"{name}.jsonl")).open("wb") as file:
            for position, record in enumerate(records):
                try:
                    file.write(orjson.dumps(record, _as_json, orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY))
                except orjson.JSONEncodeError:
                    raise BadInput(f"`{name}`, at position {position}, holds a value that JSON cannot.") from None
        try:
            yield path
        except GoldcaseError as error:
            said = str(error).replace(str(path), f"`{name}`").replace(path.name, f"`{name}`")
            raise type(error)(said) from None


def _as_json(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", by_alias=True, exclude_unset=True)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Decimal):
        return float(value)
    raise TypeError
