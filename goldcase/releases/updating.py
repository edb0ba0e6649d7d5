"""Bringing a draft up to date with labels, reviews, fixes, erasures and the policy."""

from typing import Any

from goldcase.errors import CheckFailed
from goldcase.labelling import assignment, edits, reviews
from goldcase.labelling.resolve import Resolver
from goldcase.labelling.store import Store, every_fix, every_store
from goldcase.policy.changes import Changes
from goldcase.sampling import weights
from goldcase.schemas.manifest import Entry, Manifest, PolicyPairing
from goldcase.schemas.record import Record
from goldcase.steps import step
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace

PURGED = "purged for a leak, with no fixed copy"


@step("compare policy", lambda changes: f"{len(changes.all):,} clauses changed")
def compare_policy(workspace: Workspace, manifest: Manifest) -> Changes:
    return Changes(workspace.policies.paired(manifest), workspace.policies.current())


def drop_unwanted(workspace: Workspace, draft: Draft) -> None:
    """Erased, purged and rejected cases leave, and intents take their new names."""
    manifest, records = draft.manifest, Store(workspace, draft.manifest.set).read()
    rejected = {case_id: f"rejected by {by}" for case_id, own in records.items() if (by := reviews.rejecter(own))}
    for entry, turn in zip(manifest.cases, assignment.turns(manifest.cases), strict=True):
        entry.deal = turn
    erased = workspace.erasures.read()
    lost = {entry.id: PURGED for entry in manifest.cases if draft.lacks(entry, erased.files)}
    manifest.retire(lost | rejected | dict.fromkeys(erased.cases, "erased"), refill=True)
    new_names = {old.lower(): new for old, new in workspace.settings.intents.rename.items()}
    manifest.population = [(new_names.get(row[0].lower(), row[0]), *row[1:]) for row in manifest.population]
    for entry in manifest.cases:
        entry.intent = new_names.get(entry.intent.lower(), entry.intent)


def update(workspace: Workspace, draft: Draft) -> None:
    drop_unwanted(workspace, draft)
    manifest, store, resolver = draft.manifest, Store(workspace, draft.manifest.set), Resolver(workspace)
    records, cases, fixes = store.read(), workspace.cases.documents(draft), every_fix(workspace)
    for entry in manifest.cases:
        own = records.get(entry.id, [])
        case = _corrected(workspace, draft, entry, cases[entry.id], own, fixes.get(entry.id, []))
        resolution = resolver.resolve(store.read()[entry.id] if entry.id in draft.leaky and own else own, entry.intent)
        entry.label = resolution.state()
        entry.approved_by = reviews.approver(own)
        case = {**case, "intent": entry.intent, "label": resolution.label and resolution.label.compact()}
        if case != cases[entry.id]:
            entry.hash = draft.put(case)
    # A ticket that is drawn again can come out as the very file that was purged.
    purged = workspace.erasures.read().files
    manifest.retire({entry.id: PURGED for entry in manifest.cases if entry.hashes & purged}, refill=True)
    policy, name = resolver.policy, workspace.settings.policy.version
    manifest.policy = PolicyPairing(version=policy.version, name=name, edition=policy.edition) if policy else None
    workspace.policies.remember(policy)
    found = weights.weigh(manifest, manifest.cases)
    for entry, weight in zip(manifest.cases, found, strict=True):
        entry.weight = weight
    manifest.uncovered_share = weights.uncovered_share(manifest, found)


def _corrected(
    workspace: Workspace, draft: Draft, entry: Entry, case: dict[str, Any], records: list[Record], fixes: list[Record]
) -> dict[str, Any]:
    pending = edits.pending(entry, [*records, *fixes])
    if not pending:
        return case
    evidence = workspace.cases.documents(draft, [entry], "evidence")[entry.id]
    fixed, fixed_evidence, replacements, lost = edits.apply(pending, case, evidence)
    if lost and not any(record.type == "approve" and record.at > lost[-1].at for record in records):
        raise CheckFailed(
            f"A redaction fix for case {entry.id} no longer fits its text. Look at the case in `goldcase label "
            f"--set {draft.manifest.set}`, fix it again if need be, and approve it."
        )
    if replacements:
        draft.leaky.add(entry.id)
        entry.evidence = draft.put(fixed_evidence)
        fix_labels(workspace, entry.id, replacements)
    entry.edits += [record.id for record in pending]
    entry.intent = fixed["intent"] if any(record.type == "intent" for record in pending) else entry.intent
    return fixed


def fix_labels(workspace: Workspace, case_id: str, replacements: edits.Replacements) -> None:
    def without_the_value(record: Record) -> Record:
        if record.case != case_id or record.type not in ("label", "fixture"):
            return record
        stored = record.model_dump()
        return Record.model_validate(
            stored | {name: edits.replaced(stored[name], replacements) for name in ("label", "details")}
        )

    for store in every_store(workspace):
        store.rewrite(without_the_value)
