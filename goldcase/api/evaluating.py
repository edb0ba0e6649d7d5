"""`goldcase.load` and `goldcase.score`."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from goldcase.api.calling import Frame, Place, as_file, find, items, public
from goldcase.evaluation.cases import open_version
from goldcase.schemas.case import Case
from goldcase.versioning.sets import DEFAULT_SET

if TYPE_CHECKING:
    from goldcase.evaluation.summary import Summary

Lines = Place | Frame | Iterable[Mapping[str, Any]]


@public
def load(
    version: str | None = None,
    *,
    workspace: Place = ".",
    set_name: str = DEFAULT_SET,
    labelled: bool = False,
    surrogates: bool = False,
) -> list[Case]:
    """A version's cases, by default the current one's. With `labelled`, only those whose label is final and current."""
    cases = open_version(find(workspace, set_name), set_name, version).cases(surrogates=surrogates)
    return [case for case in cases if not labelled or (case.label and not case.stale)]


@public
def score(
    run: Lines,
    version: str | None = None,
    *,
    verdicts: Lines | None = None,
    workspace: Place = ".",
    set_name: str = DEFAULT_SET,
) -> "Summary":
    """Score a run: the path of its file, or its attempts as dicts or as the rows of a frame.

    The result's attributes are the keys of `goldcase score --json`."""
    from goldcase.evaluation import summary

    with ExitStack() as stack:

        def path_of(lines: Lines, name: str) -> Path:
            if isinstance(lines, str | PathLike):
                return Path(lines).expanduser()
            return stack.enter_context(as_file(_records(lines, name), name))

        judged = None if verdicts is None else path_of(verdicts, "verdicts")
        is_kept = isinstance(run, str | PathLike)  # a training loop's trials would bury the plot of real runs
        return summary.score(find(workspace, set_name), set_name, path_of(run, "run"), version, judged, is_kept=is_kept)


def _records(lines: Any, name: str) -> Iterator[Any]:
    records = items(lines, name)
    return map(_without_nulls, records) if isinstance(lines, pl.DataFrame | pl.LazyFrame) else records


def _without_nulls(value: Any) -> Any:
    """A frame gives every row, and every call's arguments, the fields that any other has."""
    if isinstance(value, dict):
        return {name: _without_nulls(item) for name, item in value.items() if item is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value
