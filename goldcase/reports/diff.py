"""What changed between two versions. It needs only git, so it also answers in a clone without the data."""

from collections import Counter
from typing import Any, TypedDict

from goldcase.labelling import resolve
from goldcase.labelling.store import Store
from goldcase.policy.changes import Changes
from goldcase.reports import rule_changes
from goldcase.schemas.label import FIELDS
from goldcase.schemas.manifest import Entry, Manifest
from goldcase.schemas.ticket import JsonObject
from goldcase.versioning import history, rulebook
from goldcase.versioning.workspace import Workspace

Row = dict[str, Any]
"""A line of one of the diff's tables."""
Diff = TypedDict(
    "Diff",
    {
        "from": str,
        "to": str,
        "removed": list[Row],
        "relabelled": list[Row],
        "stale": list[Row],
        "edited": list[Row],
        "added": list[Row],
        "coverage": list[Row],
        "policy": Row,
        "rules": list[rule_changes.RuleChange],
    },
)


def compare(workspace: Workspace, set_name: str, first: str, second: str | None) -> Diff:
    old_commit, old = history.resolve(workspace, set_name, first)
    new_commit, new = history.resolve(workspace, set_name, second)
    before, after = ({entry.id: entry for entry in manifest.cases} for manifest in (old, new))
    kept = [(before[entry.id], entry) for entry in new.cases if entry.id in before]
    touched = {now.id for was, now in kept if was.label.records != now.label.records} - workspace.erasures.read().cases
    old_labels, new_labels = _labels(workspace, old_commit, old, touched), _labels(workspace, new_commit, new, touched)
    relabelled = [
        _relabelling(was, now, old_labels[now.id], new_labels[now.id])
        for was, now in kept
        if old_labels.get(now.id) != new_labels.get(now.id)
    ]
    reasons = {gone.id: gone.reason for gone in new.retired}
    policy = Changes(workspace.policies.paired(old, old_commit), workspace.policies.paired(new, new_commit))
    return {
        "from": old.tag,
        "to": new.tag,
        "removed": [_row(one, reasons.get(one.id, "not in that version")) for one in old.cases if one.id not in after],
        "relabelled": sorted(relabelled, key=lambda row: (not row["loosened"], row["reason"] == "first label")),
        "stale": [
            _row(now, "; ".join(now.label.because))
            for was, now in kept
            if was.label.status != now.label.status == "stale"
        ],
        "edited": [_row(now, reason) for was, now in kept if (reason := _edit(was, now))],
        "added": [
            _row(entry, f"{entry.provenance} {entry.pinned.incident}" if entry.pinned else f"drawn from {entry.period}")
            for entry in new.cases
            if entry.id not in before
        ],
        "coverage": _shift(old, new),
        "rules": rule_changes.compare(
            rulebook.of_version(workspace, old, old_commit), rulebook.of_version(workspace, new, new_commit)
        ),
        "policy": {
            "before": old.policy and str(old.policy),
            "after": new.policy and str(new.policy),
            "changes": [change.report() for change in policy.all],
        },
    }


def _row(entry: Entry, reason: str) -> Row:
    return {"id": entry.id, "intent": entry.intent, "state": entry.state, "reason": reason}


def _labels(workspace: Workspace, commit: str, manifest: Manifest, wanted: set[str]) -> dict[str, JsonObject]:
    """As released. Today's copy of a record comes first, since a leak may have been fixed in it."""
    store = Store(workspace, manifest.set)
    sources = (store.read(commit), store.read()) if wanted else ()
    records = {record.id: record for source in sources for own in source.values() for record in own}
    labels = {
        entry.id: resolve.merged([records[one] for one in entry.label.records if one in records])
        for entry in manifest.cases
        if entry.id in wanted
    }
    return {case_id: label.compact() if label else {} for case_id, label in labels.items()}


def _relabelling(was: Entry, now: Entry, before: JsonObject, after: JsonObject) -> Row:
    pairs = {name: (before.get(name), after.get(name)) for name in (*before, *after) if name != "case"}
    changes = [
        {"field": name, "before": old, "after": new, "loosened": FIELDS[name].is_looser(old, new)}
        for name, (old, new) in pairs.items()
        if old != new
    ]
    is_disputed = now.label.status == "disputed"
    why_changed = "policy changed" if now.label.policy != was.label.policy else "label corrected"
    return _row(now, "first label" if not before else "disputed" if is_disputed else why_changed) | {
        "loosened": not is_disputed and any(change["loosened"] for change in changes),
        "changes": changes,
        "labellers": now.label.labellers,
        "policy": {"before": was.label.policy, "after": now.label.policy},
    }


def _edit(was: Entry, now: Entry) -> str | None:
    if now.intent != was.intent:
        return f"intent was {was.intent}"
    if (now.pinned, now.failed) != (was.pinned, was.failed):
        return "pinned"
    return "redaction or fixtures corrected" if now.edits != was.edits else None


def _shift(old: Manifest, new: Manifest) -> list[Row]:
    rows = []
    for field, title in {"intent": "intent", "state": "state", "period": "period", "kind": "tail"}.items():
        before, after = (Counter(getattr(entry, field) for entry in manifest.cases) for manifest in (old, new))
        rows += [
            {"by": title, "value": value or "ordinary", "before": before[value], "after": after[value]}
            for value in sorted(before | after)
            if before[value] != after[value]
        ]
    return rows
