"""Words that were put on the remove list after their cases had been drawn."""

from collections.abc import Iterable, Mapping
from typing import Any

import orjson

from goldcase import progress
from goldcase.errors import GoldcaseError
from goldcase.labelling import edits
from goldcase.redaction.house_rules import HouseRules
from goldcase.schemas.documents import strings
from goldcase.schemas.label import FIELDS
from goldcase.schemas.manifest import Entry
from goldcase.schemas.record import Record
from goldcase.schemas.settings import Redaction
from goldcase.versioning.case_files import hashes_by_path
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace


def _rules(workspace: Workspace) -> HouseRules | None:
    words = [word for word in workspace.settings.redaction.remove if word.strip()]
    return HouseRules(Redaction.model_construct(remove=words), workspace.settings.company) if words else None


def fixes_due(
    workspace: Workspace, draft: Draft, stored: Mapping[str, list[Record]], *, retired_too: bool = True
) -> dict[str, list[Record]]:
    """For each case that holds such a word even after the `stored` fixes, the further fixes that it needs."""
    if (rules := _rules(workspace)) is None:
        return {}
    purged = workspace.erasures.read().files
    entries = [entry for entry in draft.manifest.cases if not draft.lacks(entry, purged)]
    cases, evidence = (workspace.cases.documents(draft, entries, folder) for folder in ("cases", "evidence"))
    copies = [(entry, cases[entry.id], evidence[entry.id]) for entry in entries]
    return {
        entry.id: fixes
        for entry, case, later in copies + (_retired(workspace, draft) if retired_too else [])
        if (fixes := edits.fixes_for_remove_list(rules, edits.pending(entry, stored.get(entry.id, [])), case, later))
    }


def _retired(workspace: Workspace, draft: Draft) -> list[tuple[Entry, edits.Document, edits.Document]]:
    """Old versions still hold these. A copy that cannot be had must not hold up the others."""
    manifest = draft.manifest
    gone = {one.id for one in manifest.retired} - {entry.id for entry in manifest.cases}
    entries = list(workspace.sets.last_copies(gone, manifest.set).values())
    wanted = hashes_by_path(manifest.model_copy(update={"cases": entries}))
    try:
        found = {wanted[path]: orjson.loads(content) for path, content in workspace.cases.contents(wanted).items()}
    except GoldcaseError:
        found = {}
    copies = [(entry, found[entry.hash], found[entry.evidence]) for entry in entries if entry.hashes <= found.keys()]
    if missing := len(entries) - len(copies):
        progress.notice(f"{missing} retired cases were not searched for the words to remove: their data cannot be had.")
    return copies


def in_labels(workspace: Workspace, documents: Iterable[dict[str, Any]]) -> list[str]:
    """The cases whose label or intent holds such a word. A fix is a place in a ticket, so it cannot start there."""
    if (rules := _rules(workspace)) is None:
        return []

    def written(document: dict[str, Any]) -> list[Any]:
        label = document.get("label") or {}
        return [document.get("intent"), *(label.get(name) for name, spec in FIELDS.items() if spec.is_free_text)]

    return [one["id"] for one in documents if any(edits.spans_to_remove(text, rules) for text in strings(written(one)))]
