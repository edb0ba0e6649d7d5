"""Corrections to a case by its reviewers: its intent, a fixture, a missed value."""

from collections.abc import Sequence
from typing import Any

from goldcase.erasure.fixes import Replacement, replace_in
from goldcase.schemas.calls import CALLS, CONTENT
from goldcase.schemas.case import StoredCase
from goldcase.schemas.documents import map_strings
from goldcase.schemas.label import FIELDS
from goldcase.schemas.manifest import Entry
from goldcase.schemas.record import Record


def pending(entry: Entry, records: list[Record]) -> list[Record]:
    """The corrections that the entry's files do not have yet, oldest first."""
    due = {one.id: one for one in records if one.type in ("intent", "fixture", "fix") and one.id not in entry.edits}
    return sorted(due.values(), key=lambda record: record.at)


def corrected(case: StoredCase, records: list[Record]) -> StoredCase:
    """With the records' intents and fixtures. erasure/ applies the fixes."""
    for record in records:
        if record.type == "intent":
            case = {**case, "intent": record.details["intent"]}
        elif record.type == "fixture" and record.details["name"] == CALLS:
            calls = [*case["fixtures"].get(CALLS, []), *record.details["value"]]
            case = {**case, "fixtures": {**case["fixtures"], CALLS: calls}}
        elif record.type == "fixture" and record.details.get("removed"):
            kept = {name: value for name, value in case["fixtures"].items() if name != record.details["name"]}
            case = {**case, "fixtures": kept}
        elif record.type == "fixture":
            case = {**case, "fixtures": {**case["fixtures"], record.details["name"]: record.details["value"]}}
    return case


def without(written: dict[str, Any] | None, replacements: Sequence[Replacement]) -> dict[str, Any] | None:
    """A label or a fixture's details, with tokens for fixed values. What gives it its shape is left alone."""

    def clean(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(clean, value))
        if isinstance(value, dict) and "tool" in value:
            return value | {name: clean(value[name]) for name in value.keys() & CONTENT}
        return map_strings(value, lambda string: replace_in(string, replacements))

    typed = {"name", "value", *(name for name, spec in FIELDS.items() if spec.is_free_text)}
    return written and {name: clean(value) if name in typed else value for name, value in written.items()}
