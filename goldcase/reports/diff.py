"""What changed between two versions. It needs only git, so it also answers in a clone without the data."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from goldcase.policy.changes import Changes
from goldcase.schemas.label import FIELDS
from goldcase.schemas.manifest import Entry, Manifest

Labels = Mapping[str, dict[str, Any] | None]


def compare(old: Manifest, new: Manifest, old_labels: Labels, new_labels: Labels, policy: Changes) -> dict[str, Any]:
    before, after = ({entry.id: entry for entry in manifest.cases} for manifest in (old, new))
    reasons = {gone.id: gone.reason for gone in new.retired}
    relabelled, stale, edited = [], [], []
    for entry in new.cases:
        if (earlier := before.get(entry.id)) is None:
            continue
        if changes := _field_changes(old_labels.get(entry.id), new_labels.get(entry.id)):
            relabelled.append(
                {
                    **_named(entry),
                    "reason": "first label"
                    if not old_labels.get(entry.id)
                    else "disputed"
                    if entry.label.status == "disputed"
                    else "policy changed"
                    if entry.label.policy != earlier.label.policy
                    else "label corrected",
                    "loosened": entry.label.status != "disputed" and any(change["loosened"] for change in changes),
                    "changes": changes,
                    "labellers": entry.label.labellers,
                    "policy": {"before": earlier.label.policy, "after": entry.label.policy},
                }
            )
        if entry.label.status == "stale" and earlier.label.status != "stale":
            stale.append({**_named(entry), "reason": "; ".join(entry.label.because)})
        if entry.intent != earlier.intent:
            edited.append({**_named(entry), "reason": f"intent was {earlier.intent}"})
        elif entry.edits != earlier.edits or entry.pinned != earlier.pinned:
            edited.append(
                {
                    **_named(entry),
                    "reason": "pinned" if entry.pinned != earlier.pinned else "redaction or fixtures corrected",
                }
            )
    return {
        "from": old.tag,
        "to": new.tag,
        "removed": [
            {**_named(entry), "reason": reasons.get(entry.id, "not in that version")}
            for entry in old.cases
            if entry.id not in after
        ],
        "relabelled": sorted(relabelled, key=lambda row: (not row["loosened"], row["reason"] == "first label")),
        "stale": stale,
        "edited": edited,
        "added": [
            {
                **_named(entry),
                "reason": f"incident {entry.pinned.incident}" if entry.pinned else f"drawn from {entry.period}",
            }
            for entry in new.cases
            if entry.id not in before
        ],
        "coverage": _shift(old, new),
        "policy": {
            "before": old.policy and str(old.policy),
            "after": new.policy and str(new.policy),
            "changes": [change.report() for change in policy.all],
        },
    }


def _named(entry: Entry) -> dict[str, str]:
    return {"id": entry.id, "intent": entry.intent, "state": entry.state}


def _field_changes(old: dict[str, Any] | None, new: dict[str, Any] | None) -> list[dict[str, Any]]:
    before, after = old or {}, new or {}
    return [
        {
            "field": name,
            "before": before.get(name),
            "after": after.get(name),
            "loosened": FIELDS[name].is_looser(before.get(name), after.get(name)),
        }
        for name in dict.fromkeys([*before, *after])
        if name != "case" and before.get(name) != after.get(name)
    ]


def _shift(old: Manifest, new: Manifest) -> list[dict[str, Any]]:
    rows = []
    for field in ("intent", "state", "period", "kind"):
        before, after = (Counter(getattr(entry, field) for entry in manifest.cases) for manifest in (old, new))
        changed = sorted(value for value in before | after if before[value] != after[value])
        rows += [
            {
                "by": "tail" if field == "kind" else field,
                "value": value or "ordinary",
                "before": before[value],
                "after": after[value],
            }
            for value in changed
        ]
    return rows
