"""`goldcase.overlap`."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from goldcase.api.calling import Frame, Place, as_file, existing, items, public
from goldcase.errors import BadInput
from goldcase.flows import find_overlap
from goldcase.schemas.case import Case
from goldcase.schemas.settings import Source
from goldcase.sources import guessing
from goldcase.versioning import house

Texts = Place | Frame | pl.Series | Iterable[str | PathLike[str] | Mapping[str, Any] | Case]
_AT = "text at "
"""Leads a text's id, which must not pass for that of a ticket in the corpus."""
_PEEKED, _LONGEST_PATH = 20, 255
_DATA_FILES = (".json", ".jsonl", ".csv", ".tsv", ".parquet", ".txt", ".xlsx", ".mbox", ".eml", ".gz", ".zip", ".zst")


@dataclass(frozen=True)
class Match:
    id: str
    """Of the case or ticket. For one without an id, its position."""
    file: str | None
    """None for a corpus that was passed as values."""
    row: int
    """The first that holds it: in a file counted from 1, and among values their position, from 0."""
    score: float
    reason: str


@dataclass(frozen=True)
class Overlaps:
    """It is true if anything overlaps."""

    matches: list[Match]
    sought: int
    rows: int
    notes: list[str]

    def __bool__(self) -> bool:
        return bool(self.matches)


@public
def overlap(
    sought: Texts,
    against: Texts,
    *,
    mapping: Mapping[str, str] | None = None,
    workspace: Place = ".",
    settings: Place | None = None,
) -> Overlaps:
    """Find the cases, tickets or texts that a training corpus holds, reworded or not.

    A string on its own names a file, a folder, a glob or a version such as `golden/v1.0`. Strings in a list are
    texts, unless they name files. `mapping` says which column holds a ticket's field, as `--map` does."""
    folder = existing(workspace, "workspace")
    chosen = house.settings(existing(settings, "settings") if settings else None, folder)
    with ExitStack() as stack:

        def paths_of(given: Texts, name: str) -> tuple[list[str], bool]:
            """Also whether they are the caller's own files."""
            if isinstance(given, str) and len(given.split()) > 1 and not _names_a_file(given):
                raise BadInput(f"`{name}` names no file. If it is a text, put it in a list.")
            if isinstance(given, str | PathLike):
                return [str(given)], True
            values = items(given, name)
            if not (first := list(islice(values, _PEEKED))):
                raise BadInput(f"`{name}` is empty, so nothing can be said of overlap.")
            if all(map(_names_a_file, first)):
                return [_path(one, name) for one in chain(first, values)], True
            return [
                str(stack.enter_context(as_file(_records(chain(first, values), name, _id_key(first)), name)))
            ], False

        (paths, _), (corpus, is_in_files) = paths_of(sought, "sought"), paths_of(against, "against")
        found, report = find_overlap.search(paths, Source(path="", map=dict(mapping or {})), corpus, chosen, folder)
    matches = [
        Match(
            one.id.removeprefix(_AT),
            one.file if is_in_files else None,
            one.row if is_in_files else one.row - 1,
            one.score,
            one.reason,
        )
        for one in found
    ]
    return Overlaps(matches, report.sought, report.rows, report.notes)


def _names_a_file(value: Any) -> bool:
    """Taken for a text, a mistyped path would overlap nothing, and pass for a clean corpus."""
    if not isinstance(value, str):
        return isinstance(value, PathLike)
    if len(value) > _LONGEST_PATH or "\n" in value:
        return False
    return value.lower().endswith(_DATA_FILES) or bool(re.fullmatch(r"\S*/\S*", value)) or os.path.exists(value)  # noqa: PTH110


def _path(value: Any, name: str) -> str:
    if not _names_a_file(value):
        raise BadInput(f"`{name}` starts with a path, so it must hold only paths.")
    return str(value)


def _id_key(first: list[Any]) -> str:
    """The key that the reader will take for the id."""
    sample = [{str(key): item for key, item in one.items()} for one in first if isinstance(one, Mapping)]
    return guessing.guess(sample, list(dict.fromkeys(chain(*sample))), {}).get("id", "id")


def _records(values: Iterable[Any], name: str, id_key: str) -> Iterator[Any]:
    kinds = set()
    for position, value in enumerate(values):
        kinds.add(isinstance(value, Case))
        if len(kinds) > 1 or isinstance(value, Path) or not isinstance(value, str | Mapping | Case | list | None):
            raise BadInput(f"`{name}`, at position {position}: pass texts and dicts, or cases, or paths.")
        if isinstance(value, str) and name == "sought":
            yield {"id": f"{_AT}{position}", "messages": [{"role": "customer", "body": value}]}
        elif isinstance(value, Mapping) and name == "sought" and id_key not in value:
            yield {id_key: f"{_AT}{position}", **value}
        else:
            yield value if isinstance(value, Mapping | Case) else {"text": value}
