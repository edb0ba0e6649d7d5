"""Helpdesk exports that are recognised by their shape.

Each helpdesk has a YAML file here, with one `Export` for each form in which it gives its tickets. What a mapping cannot
say, such as how a chat transcript splits into turns, is in a module of the same name.
"""

from functools import cache
from importlib import import_module, resources
from typing import Any

from pydantic import Field
from ruamel.yaml import YAML

from goldcase.schemas.settings import MessageMapping, Section, Source
from goldcase.schemas.ticket import JsonObject
from goldcase.sources.cells import nested, pick, simplified, unflattened

_ENVELOPES = frozenset({"ticket", "helpdesk_ticket", "result", "item", "conversation", "issue"})


class Replies(Section):
    path: str
    advice: str
    """Where to get them, for an export that has nothing at `path`."""
    required: bool = False
    """Whether the opening request is among them."""
    first_only: int | None = None
    """The export stops after so many, so a thread of just that length may lack its end."""
    last_only: int | None = None
    """The export keeps the last so many, so a thread of that length, or shorter than its `total`, has a gap."""
    total: str | None = None


class Export(Section):
    name: str
    recognised_by: list[str]
    """Paths that must all be there. `a|b` asks for either."""
    refusal: str = ""
    """Why no case can be made from it, and what to export instead."""
    prepare: str = ""
    """`module.function` here, which rewrites a record before it is mapped."""
    map: dict[str, str] = Field(default_factory=dict)
    messages: list[MessageMapping] = Field(default_factory=list)
    skip_when: dict[str, list[Any]] = Field(default_factory=dict)
    set_aside: dict[str, dict[str, list[Any]]] = Field(default_factory=dict)
    """From a reason why a ticket is never drawn to the conditions for it."""
    row_per_message: bool = False
    without_id: str = "no id"
    """What it means when a record names no ticket."""
    replies: Replies | None = None

    def applied_to(self, source: Source) -> Source:
        """Its mapping, with the user's own entries on top."""
        return source.model_copy(
            update={
                "map": {field: path for field, path in (self.map | source.map).items() if path},
                "messages": source.messages or self.messages,
                "skip_when": self.skip_when | source.skip_when,
            }
        )

    def prepared(self, record: JsonObject, left_out: list[str]) -> JsonObject:
        record = unflattened(record)
        return _function(self.prepare)(record, left_out) if self.prepare else record


@cache
def _function(name: str) -> Any:
    module, _, function = name.partition(".")
    return getattr(import_module(f"{__name__}.{module}"), function)


@cache
def exports() -> list[Export]:
    files = sorted((file for file in resources.files(__name__).iterdir() if file.name.endswith(".yaml")), key=str)
    return [Export.model_validate(entry) for file in files for entry in YAML(typ="safe").load(file.read_bytes())]


def named(name: str) -> Export:
    return next(export for export in exports() if export.name == name)


def recognise(sample: list[JsonObject]) -> Export | None:
    first = list(map(unflattened, sample[:5]))
    fitting = (
        export
        for export in exports()
        for record in first
        if all(any(has(record, path) for path in paths.split("|")) for paths in export.recognised_by)
    )
    return next(fitting, None)


def has(record: JsonObject, path: str) -> bool:
    """Whether a key is there, even with no value."""
    parent, _, name = path.rpartition(".")
    holder = nested(pick(record, parent)) if parent else record
    return (type(holder) is dict and simplified(name) in map(simplified, holder)) or path in record


def unwrapped(record: Any) -> Any:
    """The ticket in `{"ticket": {...}}`, as APIs and Freshdesk's account export give it."""
    if type(record) is dict and len(record) == 1:
        ((name, inner),) = record.items()
        return inner if name in _ENVELOPES and type(inner) is dict else record
    return record
