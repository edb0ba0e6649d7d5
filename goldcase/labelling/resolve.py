"""From everyone's records to a case's one label, and whether that still holds under today's policy."""

import math
import sys
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import orjson

from goldcase.labelling.names import person_key
from goldcase.policy.changes import Change, Changes
from goldcase.schemas.label import FIELDS, Label
from goldcase.schemas.manifest import LabelState, Status
from goldcase.schemas.record import Record
from goldcase.schemas.tokens import without_forms
from goldcase.versioning.workspace import Workspace

COMPARED = {name: spec for name, spec in FIELDS.items() if spec.compared in ("always", "if both gave it")}
CONTESTS = "contests"
"""In a label's details: the rival labels in a dispute that it keeps up. They count even if they are stale."""
INFORMED = "informed"
"""In a label's details: its author had seen a rival answer."""
DRAFT_CHANGES = "draft_changes"
"""In a label's details: it began as a draft, to which this many items were added or from which they were removed."""


@dataclass
class Resolution:
    status: Status = "unlabelled"
    label: Label | None = None
    records: list[Record] = field(default_factory=list)
    doubts: list[tuple[Change, str]] = field(default_factory=list)
    is_settled: bool = False
    """Whether a label has ever replaced other people's, after which no second one is asked for."""

    def state(self) -> LabelState:
        last = self.records[-1] if self.records else None
        return LabelState(
            status=self.status,
            labellers=[record.by for record in self.records],
            labelled_at=last.at[:19] + "Z" if last else None,
            policy=last.policy if last else None,
            records=[record.id for record in self.records],
            because=list(dict.fromkeys(reason for _, reason in self.doubts)),
        )


def answer(label: Label, name: str) -> Any:
    """A field in a form in which two labellers' equal answers compare equal."""
    value = label.model_dump(include={name})[name]
    if not isinstance(value, list):
        return value
    if FIELDS[name].shape.endswith("sets"):
        value = [sorted(items, key=str) for items in value]
    texts = (orjson.dumps(_whole_numbers(item), option=orjson.OPT_SORT_KEYS).decode() for item in value)
    return frozenset(without_forms(text).lower() for text in texts)


def _whole_numbers(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_whole_numbers, value))
    if isinstance(value, dict):
        return {key: _whole_numbers(item) for key, item in value.items()}
    return int(value) if isinstance(value, float) and value.is_integer() else value


def disagreements(labels: list[Label]) -> list[str]:
    answers = {name: {answer(label, name) for label in labels} for name in COMPARED}
    counted = {
        name: {one for one in given if one or type(one) is int or COMPARED[name].compared == "always"}
        for name, given in answers.items()
    }
    return [name for name, given in counted.items() if len(given) > 1]


def items_changed(before: Label, after: Label) -> int:
    """How many items were added or removed. An item that was edited counts as both."""
    pairs = ((answer(before, name), answer(after, name)) for name in FIELDS)
    return sum(len(one ^ other) if isinstance(one, frozenset) else one != other for one, other in pairs)


def live_records(records: list[Record], passed_over: Collection[str] = ()) -> list[Record]:
    """Each person's latest label, unless someone has since settled it."""
    settled = {one_id for record in records for one_id in record.settles}
    latest = {person_key(record.by): record for record in records if record.label and record.id not in passed_over}
    return sorted((record for record in latest.values() if record.id not in settled), key=lambda record: record.at)


def merged(records: list[Record]) -> Label | None:
    """The label that the records agree on, with whatever only one of them filled in; None if they disagree."""
    labels = [record.label for record in records if record.label]
    if len(labels) < 2:
        return next(iter(labels), None)
    if disagreements(labels):
        return None
    fields = {name: value for label in labels for name, value in label.compact().items()}
    pooled = {
        name: list(dict.fromkeys(item for label in labels for item in getattr(label, name)))
        for name, spec in FIELDS.items()
        if spec.compared == "pooled"
    }
    return Label.model_validate(fields | pooled)


class Resolver:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self.policy = workspace, workspace.policies.current()
        self.edition = self.policy.edition if self.policy else None
        self._changes: dict[tuple[str | None, str | None], Changes] = {}

    def changes_since(self, edition: str | None) -> Changes:
        return self._between(edition, self.edition)

    def _between(self, old: str | None, new: str | None) -> Changes:
        if (old, new) not in self._changes:
            self._changes[old, new] = Changes(
                *(self.policy if one == self.edition else self._workspace.policies.edition(one) for one in (old, new))
            )
        return self._changes[old, new]

    def resolve(self, records: list[Record], intent: str) -> Resolution:
        live = self.live(records, intent)
        if not live:
            return Resolution()
        contested = {one_id for record in live for one_id in record.details.get(CONTESTS, ())}
        counted = [
            record
            for record in live
            if record.id in contested or not any(self._outdates(other, record, intent) for other in live)
        ]
        label = merged(counted)
        found = [doubt for record in counted for doubt in self.doubts(record, intent)]
        status: Status = "disputed" if label is None else "stale" if found else "labelled"
        return Resolution(status, label, counted, found, any(record.settles for record in records))

    def live(self, records: list[Record], intent: str) -> list[Record]:
        """As `live_records`, but an outdated label from an old sheet or clone does not replace its author's own."""
        labels = [record for record in records if record.label]
        late = {
            record.id
            for number, record in enumerate(labels)
            for own in labels[:number]
            if person_key(own.by) == person_key(record.by) and self._outdates(own, record, intent)
            # Undoing a policy change must not bring back an answer that its author has replaced.
            if self._arrival(own) > self._arrival(record)
        }
        return live_records(records, late)

    def _outdates(self, other: Record, record: Record, intent: str) -> bool:
        """Whether `other` was made after a change that puts `record` in doubt. Who saved last says nothing of that."""
        if other.edition == record.edition or not self.doubts(record, intent):
            return False
        if self._recency(other) <= self._recency(record):
            return False
        assert record.label
        between = self._between(record.edition, other.edition)
        return bool(between.doubts(record.label, intent, self._workspace.settings.policy.governs))

    def _recency(self, record: Record) -> tuple[float, str]:
        return self._arrival(record) if self.changes_since(record.edition).all else (math.inf, record.at)

    def _arrival(self, record: Record) -> tuple[float, str]:
        """When its policy text came. The time of saving decides only among texts that git cannot tell apart."""
        return self._order.get(record.edition, sys.maxsize) if record.edition else -1, record.at

    @cached_property
    def _order(self) -> dict[str, int]:
        return self._workspace.policies.edition_order()

    def in_todays_terms(self, record: Record) -> Label:
        """A record's label citing its clauses by the ids that they have now."""
        assert record.label
        successor = self.changes_since(record.edition).successor
        clauses = [successor[cited] for cited in record.label.clauses if cited in successor]
        return record.label.model_copy(update={"clauses": clauses})

    def pooled(self, records: list[Record]) -> Label | None:
        """As `merged`, in today's terms."""
        return merged([record.model_copy(update={"label": self.in_todays_terms(record)}) for record in records])

    def doubts(self, record: Record, intent: str) -> list[tuple[Change, str]]:
        assert record.label
        return self.changes_since(record.edition).doubts(record.label, intent, self._workspace.settings.policy.governs)
