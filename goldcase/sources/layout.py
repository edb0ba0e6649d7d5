"""Working out how a file's records map to tickets: by their shape, their column names and the user's own mapping."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from goldcase.errors import BadInput
from goldcase.schemas.documents import suggestion
from goldcase.schemas.settings import Source
from goldcase.schemas.ticket import JsonObject
from goldcase.sources import guessing, helpdesks
from goldcase.sources.cells import matches, nested, pick, simplified, text_of
from goldcase.sources.helpdesks import Export
from goldcase.sources.mapping import FIELDS, GROUPS, TICKET_FIELDS
from goldcase.sources.normalise import Unusable
from goldcase.text import addresses

SAMPLE = 1000
EMPTY = "an empty file"

_PER_MESSAGE = frozenset({"role", "private", "public"})
_NUMBER_OR_SENTENCE = re.compile(r"[\W\d]+|(?:\S+ ){3,}\S+[.!]|.{150,}")
_NO_DATE = "no column says when each ticket was created. If one does, name it with --map created_at=COLUMN."
_ZENDESK_ADVICE = "Use Zendesk's full JSON export (Admin Center > Account > Tools > Reports), or a `zendesk:` source."


class NoTickets(BadInput):
    """A table without message text or dates. Beside mail or a helpdesk's files, it is just something else."""


@dataclass(frozen=True)
class Layout:
    name: str
    source: Source
    """The user's source with its mapping completed. An empty mapping stands for the ticket schema itself."""
    unused: tuple[str, ...] = ()
    export: Export | None = None
    lacks_replies: bool = False
    lacks_dates: bool = False
    columns: tuple[str, ...] = ()

    @property
    def shown_map(self) -> dict[str, str]:
        """Of a field's names in many languages, the one that this file has."""
        present = {simplified(name): name for name in self.columns}
        return {
            field: next((present[name] for name in map(simplified, path.split("|")) if name in present), path)
            for field, path in self.source.map.items()
        }

    @property
    def row_per_message(self) -> bool:
        return self.export.row_per_message if self.export else bool(_PER_MESSAGE & self.source.map.keys())


def detect(source: Source, place: str, records: Iterable[Any], *, needs_date: bool = True) -> Layout:
    sample = [record for record in islice(records, SAMPLE) if type(record) is dict]
    if not sample:
        return Layout(EMPTY, source)
    _check_fields(source, place)
    own = {field: path for field, path in source.map.items() if path}
    sample = list(map(helpdesks.unwrapped, sample)) if not source.messages else sample
    columns = list(dict.fromkeys(name for record in sample for name in record if name))
    _check_columns(own, sample, columns, place)
    if source.messages:
        return Layout("records with your own mapping", source)
    # Whoever names the column of text has said that this is a plain table.
    if "body" not in own and (export := helpdesks.recognise(sample)):
        return _helpdesk(export, source, sample, columns, place, needs_date=needs_date)
    return _table(source, sample, columns, place, needs_date=needs_date)


def _table(source: Source, sample: list[JsonObject], columns: list[str], place: str, *, needs_date: bool) -> Layout:
    own = {field: path for field, path in source.map.items() if path}
    guessed = guessing.guess(sample, columns, own)
    if "messages" in map(simplified, columns) and "body" not in own and _holds_lists(sample):
        are_plain = all(name == name.lower() and "." not in name for name in columns)
        if {"id", "created_at"} <= set(columns) and are_plain and not source.map:
            return Layout("tickets in the goldcase schema", source)
        guessed = _beside_a_list_of_messages(guessed, columns)
    mapping = {field: path for field, path in (guessed | source.map).items() if path}
    _check_complete(mapping, sample, columns, place, needs_date=needs_date)
    marks_notes = {"private", "public"} & guessed.keys()
    if marks_notes and "role" not in guessed | source.map and guessing.ids_repeat(sample, mapping):
        raise BadInput(
            f"{place} has a row for each message, and no column was found that says whether a customer or an "
            f"agent wrote it. Name it with --map role=COLUMN. {_listed(sample, columns)}"
        )
    meanings = guessing.FLAG_COLUMNS.get(simplified(mapping.get("role", "")), ())
    roles = dict(zip(("true", "false"), meanings, strict=False)) | source.roles
    # `customer` must come before `customer.email`, which adds to it.
    ordered = dict(sorted(mapping.items(), key=lambda item: "." in item[0]))
    return Layout(
        f"a table with one row per {'message' if _PER_MESSAGE & mapping.keys() else 'ticket'}",
        source.model_copy(update={"map": ordered, "roles": roles}),
        _unused(columns, mapping.values()),
        lacks_dates=not {"created_at", "sent_at"} & mapping.keys(),
    )


def _beside_a_list_of_messages(guessed: dict[str, str], columns: list[str]) -> dict[str, str]:
    """The schema's own fields, however they are spelt, win over guesses."""
    kept = {
        field: column
        for field, column in guessed.items()
        if field not in {"body", *_PER_MESSAGE} and column != "customer"
    }
    return kept | {
        field: column for field in TICKET_FIELDS for column in columns if simplified(column) == simplified(field)
    }


def _unused(columns: list[str], paths: Iterable[str]) -> tuple[str, ...]:
    used = {simplified(choice) for path in paths for choice in (path, *path.split("|"))}
    return tuple(name for name in columns if simplified(name) not in used)


def _helpdesk(
    export: Export, source: Source, sample: list[JsonObject], columns: list[str], place: str, *, needs_date: bool
) -> Layout:
    if export.refusal:
        raise BadInput(f"{place} is {export.name}, which {export.refusal}.")
    completed, prepared = export.applied_to(source), []
    for record in sample:
        try:
            prepared.append(export.prepared(record, []))
        except Unusable:
            prepared.append(record)
    lacks_dates = not any(pick(record, completed.map.get("created_at")) for record in prepared)
    if needs_date and lacks_dates:
        raise BadInput(f"{place} is {export.name}, but {_NO_DATE} {_listed(sample, columns)}")
    found = Layout(export.name, completed, export=export, lacks_dates=lacks_dates, columns=tuple(columns))
    if not (replies := export.replies):
        return found
    lengths = [len(some) for record in prepared if type(some := nested(pick(record, replies.path))) is list]
    lacks_replies = not lengths and not any(helpdesks.has(record, replies.path) for record in prepared)
    if replies.required and not any(lengths) and not all(matches(record, completed.skip_when) for record in sample):
        raise BadInput(f"{place} is {export.name} without the tickets' messages. {replies.advice}.")
    if replies.first_only and max(lengths, default=0) > replies.first_only:
        # Whoever made this file fetched the threads whole.
        export = export.model_copy(update={"replies": replies.model_copy(update={"first_only": None})})
    return replace(found, export=export, lacks_replies=lacks_replies)


def _holds_lists(sample: list[JsonObject]) -> bool:
    return any(type(value := pick(record, "messages")) is list or str(value).startswith("[") for record in sample)


def _check_fields(source: Source, place: str) -> None:
    for field in source.map:
        if field not in FIELDS and not (field.partition(".")[0] in GROUPS and field.partition(".")[2]):
            raise BadInput(
                f"{place}: `{field}` is not a ticket field. "
                f"{suggestion(field, [*FIELDS, 'state.NAME', 'fixtures.NAME'])}"
            )


def _check_columns(own: dict[str, str], sample: list[JsonObject], columns: list[str], place: str) -> None:
    present = set(map(simplified, columns))
    for field, path in own.items():
        starts = {simplified(part) for choice in path.split("|") for part in (choice, choice.split(".")[0])}
        if not (starts | {simplified(path)}) & present:
            raise BadInput(f"{place} has no column `{path}` for `{field}`. {suggestion(path, _shown(sample, columns))}")


def _check_complete(
    mapping: dict[str, str], sample: list[JsonObject], columns: list[str], place: str, *, needs_date: bool
) -> None:
    if "body" not in mapping and "messages" not in mapping:
        if {"requester", "assignee", "via"} <= set(map(simplified, columns)):
            raise BadInput(f"{place} is Zendesk's CSV export, which has no message text. {_ZENDESK_ADVICE}")
        raise NoTickets(
            f"{place}: found no column with the message text. "
            f"Name it with --map body=COLUMN. {_listed(sample, columns)}"
        )
    if needs_date and "created_at" not in mapping and "sent_at" not in mapping:
        raise NoTickets(f"{place}: {_NO_DATE} {_listed(sample, columns)}")


def _listed(sample: list[JsonObject], columns: list[str]) -> str:
    if shown := _shown(sample, columns):
        return f"Its columns: {', '.join(shown)}."
    return "Its first row seems to be a ticket. Put a row of column names above it."


def _shown(sample: list[JsonObject], columns: list[str]) -> list[str]:
    """A file without a header has a ticket where the names should be, and that must not be printed."""

    def is_a_value(name: str) -> bool:
        below = [text_of(record.get(name)) for record in sample]
        shape = re.sub(r"\d+", "0", name)
        is_like_those_below = shape != name and any(re.sub(r"\d+", "0", cell) == shape for cell in below)
        is_content = addresses.find(name) or _NUMBER_OR_SENTENCE.fullmatch(name)
        return bool(is_like_those_below or below.count(name) > 1 or is_content)

    values = [name for name in columns if is_a_value(name)]
    known = {name for names in guessing.NAMES.values() for name in names.split()} & set(map(simplified, columns))
    if values and len(known) < 3 and len(values) > 0.1 * len(columns):
        return []
    return [name if len(name) <= 60 else name[:59] + "…" for name in columns[:60] if name not in values]
