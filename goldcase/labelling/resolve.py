"""From everyone's records to a case's one label, and whether that still holds under today's policy."""

from dataclasses import dataclass, field
from typing import Any

import orjson

from goldcase.schemas.label import Label
from goldcase.schemas.manifest import LabelState, Status
from goldcase.schemas.record import Record
from goldcase.schemas.tokens import without_forms
from goldcase.versioning.policy import slug
from goldcase.versioning.policy_changes import Change, Changes
from goldcase.versioning.workspace import Workspace

ALWAYS_COMPARED = ("escalation", "required_actions", "forbidden_actions")
"""A first pass asks for these, so leaving one empty is an answer. Any other field counts only where both gave it."""
COMPARED = (
    *ALWAYS_COMPARED,
    "ordered",
    "must_include",
    "must_not_include",
    "must_not_ask",
    "must_cite",
    "next_steps",
    "routes",
)


@dataclass
class Resolution:
    status: Status = "unlabelled"
    label: Label | None = None
    records: list[Record] = field(default_factory=list)
    doubts: list[tuple[Change, str]] = field(default_factory=list)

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
    return tuple(
        sorted(
            {
                without_forms(orjson.dumps(_whole_numbers(item), option=orjson.OPT_SORT_KEYS).decode()).lower()
                for item in value
            }
        )
    )


def _whole_numbers(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _whole_numbers(item) for key, item in value.items()}
    return int(value) if isinstance(value, float) and value.is_integer() else value


def disagreements(labels: list[Label]) -> list[str]:
    answers = {name: {answer(label, name) for label in labels} for name in COMPARED}
    return [
        name
        for name, given in answers.items()
        if len(given if name in ALWAYS_COMPARED else set(filter(None, given))) > 1
    ]


def live_records(records: list[Record]) -> list[Record]:
    """Each person's latest label, unless someone has since settled it."""
    settled = {one_id for record in records for one_id in record.settles}
    latest = {slug(record.by): record for record in records if record.label}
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
        for name in ("clauses", "tone")
    }
    return Label.model_validate(fields | pooled)


class Resolver:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self.policy = workspace, workspace.policy()
        self._changes: dict[str | None, Changes] = {}

    def changes_since(self, edition: str | None) -> Changes:
        if edition not in self._changes:
            is_current = self.policy is not None and edition == self.policy.edition
            self._changes[edition] = Changes(
                self.policy if is_current else self._workspace.policy_edition(edition), self.policy
            )
        return self._changes[edition]

    def resolve(self, records: list[Record], intent: str) -> Resolution:
        live = live_records(records)
        if not live:
            return Resolution()
        governs = self._workspace.settings.policy.governs
        doubts = {record.id: self._doubts(record, intent, governs) for record in live}
        # A label made after a policy change answers the ones that the change put in doubt.
        newest_doubted = max((record.at for record in live if doubts[record.id]), default="")
        fresh = [record for record in live if not doubts[record.id]]
        is_answered = any(
            record.at > newest_doubted and record.policy == (self.policy and self.policy.version) for record in fresh
        )
        counted = fresh if is_answered else live
        label = merged(counted)
        found = [doubt for record in counted for doubt in doubts[record.id]]
        return Resolution("disputed" if label is None else "stale" if found else "labelled", label, counted, found)

    def in_todays_terms(self, record: Record) -> Label:
        """A record's label citing its clauses by the ids that they have now."""
        assert record.label
        successor = self.changes_since(record.edition).successor
        return record.label.model_copy(
            update={"clauses": [successor[cited] for cited in record.label.clauses if cited in successor]}
        )

    def _doubts(self, record: Record, intent: str, governs: dict[str, list[str]]) -> list[tuple[Change, str]]:
        assert record.label
        return self.changes_since(record.edition).doubts(record.label, intent, governs)
