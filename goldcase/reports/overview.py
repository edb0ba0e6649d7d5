"""`status`, `log` and `diff`. They read git alone, and so answer at once."""

from datetime import date
from typing import Any

from goldcase.labelling import edits, resolve, reviews
from goldcase.labelling.store import Store
from goldcase.policy.changes import Changes
from goldcase.reports import diff
from goldcase.sampling import rotation
from goldcase.schemas.manifest import Entry, Manifest
from goldcase.schemas.record import Record
from goldcase.versioning import history
from goldcase.versioning.workspace import Workspace


def status(workspace: Workspace, set_name: str) -> dict[str, Any]:
    draft, released = workspace.sets.latest(set_name), workspace.sets.released(set_name)
    if draft is None:
        return {"set": set_name, "version": None, "cases": 0, "labels": {}, "due": ["Draw the set: goldcase build"]}
    manifest, records, resolver = draft.manifest, Store(workspace, set_name).read(), resolve.Resolver(workspace)
    states = {entry.id: resolver.resolve(records.get(entry.id, []), entry.intent).state() for entry in manifest.cases}
    labels = {
        name: sum(state.status == name for state in states.values())
        for name in ("labelled", "stale", "disputed", "unlabelled")
    }
    pending = sum(
        states[entry.id].records != entry.label.records or _has_new_reviews(entry, records.get(entry.id, []))
        for entry in manifest.cases
    )
    policy_changed = workspace.policies.differs(manifest.policy, resolver.policy)
    is_draft = workspace.sets.held_draft(set_name) is not None
    last = manifest.rotations[-1] if manifest.rotations else manifest.sampled_through
    rotation_due = (
        rotation.quarter(last) != rotation.quarter(date.today()) and (date.today() - last).days >= rotation.FEWEST_DAYS
    )
    due = {
        "Review the draft in `goldcase label`, then: goldcase release": is_draft,
        "The policy has changed: goldcase relabel": policy_changed,
        f"{labels['stale']} labels are stale: goldcase label": labels["stale"],
        f"{labels['disputed']} labels are disputed: goldcase label": labels["disputed"],
        f"{labels['unlabelled']} cases have no label: goldcase label": labels["unlabelled"],
        f"{pending} cases have labels or reviews that are not released: goldcase release": pending and not is_draft,
        f"{len(manifest.vacancies)} cases have left and can be replaced: goldcase build": manifest.vacancies,
        f"The newest tickets drawn are from {last}: goldcase resample": rotation_due,
    }
    return {
        "set": set_name,
        "version": released and released.tag,
        "draft": is_draft,
        "cases": len(manifest.cases),
        "labels": labels,
        "pending": pending,
        "policy": manifest.policy and str(manifest.policy),
        "policy_changed": policy_changed,
        "resample_due": rotation_due,
        "due": [text for text, holds in due.items() if holds],
    }


def _has_new_reviews(entry: Entry, records: list[Record]) -> bool:
    return (
        bool(reviews.rejecter(records) or edits.pending(entry, records))
        or reviews.approver(records) != entry.approved_by
    )


def log(workspace: Workspace, set_name: str) -> list[dict[str, Any]]:
    purged = workspace.erasures.read().files
    return [
        {
            "version": manifest.tag,
            "released_at": manifest.released_at,
            "cases": len(manifest.cases),
            "labelled": manifest.statuses()["labelled"],
            "stale": manifest.statuses()["stale"],
            "purged": sum(entry.hash in purged for entry in manifest.cases),
            "policy": manifest.policy and str(manifest.policy),
            "training": manifest.training,
            "change": manifest.change,
        }
        for manifest in reversed(history.versions(workspace, set_name))
    ]


def compare(workspace: Workspace, set_name: str, first: str, second: str | None) -> dict[str, Any]:
    (old_commit, old), (new_commit, new) = (
        history.resolve(workspace, set_name, version) for version in (first, second)
    )
    policies = [
        workspace.policies.edition(manifest.policy.edition if manifest.policy else None, commit)
        for commit, manifest in ((old_commit, old), (new_commit, new))
    ]
    before = {entry.id: entry.label.records for entry in old.cases}
    changed = {
        entry.id for entry in new.cases if entry.label.records != before.get(entry.id, entry.label.records)
    } - workspace.erasures.read().cases
    return diff.compare(
        old,
        new,
        _labels(workspace, old_commit, old, changed),
        _labels(workspace, new_commit, new, changed),
        Changes(*policies),
    )


def _labels(workspace: Workspace, commit: str, manifest: Manifest, wanted: set[str]) -> diff.Labels:
    """As released. Today's copy of a record comes first, since a leak may have been fixed in it."""
    store = Store(workspace, manifest.set)
    records = (
        {
            record.id: record
            for source in (store.read(commit), store.read())
            for own in source.values()
            for record in own
        }
        if wanted
        else {}
    )
    labels = {
        entry.id: resolve.merged([records[one] for one in entry.label.records if one in records])
        for entry in manifest.cases
        if entry.id in wanted
    }
    return {case_id: label.compact() if label else None for case_id, label in labels.items()}
