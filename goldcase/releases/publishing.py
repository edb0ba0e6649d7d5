"""Bringing a draft up to date with labels, reviews, erasures and the policy, and releasing it."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

from goldcase.erasure import purging
from goldcase.errors import BadInput, CheckFailed
from goldcase.labelling import assignment, edits, remove_list, reviews
from goldcase.labelling.resolve import Resolver
from goldcase.labelling.store import Store, every_fix, every_store
from goldcase.reports import release_notes
from goldcase.sampling import weights
from goldcase.schemas.manifest import Entry, Manifest, PolicyPairing, Retired
from goldcase.schemas.record import Record
from goldcase.versioning import release
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace

PURGED = "purged for a leak, with no fixed copy"


def starting_point(workspace: Workspace, set_name: str, *, hold: bool) -> Draft | None:
    """A draft that is held for review is released by `release` alone, never in passing."""
    if not hold and workspace.sets.held_draft(set_name):
        raise CheckFailed(
            f"A draft of `{set_name}` is waiting for review. Release it with `goldcase release`, or drop it with "
            "`goldcase release --discard`."
        )
    return workspace.sets.latest(set_name)


def retire(manifest: Manifest, reasons: dict[str, str], *, refill: bool = False) -> None:
    leaving = [entry for entry in manifest.cases if entry.id in reasons]
    manifest.cases = [entry for entry in manifest.cases if entry.id not in reasons]
    manifest.retired += [Retired(id=entry.id, reason=reasons[entry.id]) for entry in leaving]
    manifest.vacancies += [entry.stratum for entry in leaving if refill and not entry.pinned]


def drop_unwanted(workspace: Workspace, draft: Draft) -> None:
    """Erased, purged and rejected cases leave, and intents take their new names."""
    manifest, records = draft.manifest, Store(workspace, draft.manifest.set).read()
    rejected = {case_id: f"rejected by {by}" for case_id, own in records.items() if (by := reviews.rejecter(own))}
    for entry, turn in zip(manifest.cases, assignment.turns(manifest.cases), strict=True):
        entry.deal = turn
    erased = workspace.erasures.read()
    lost = {entry.id: PURGED for entry in manifest.cases if draft.lacks(entry, erased.files)}
    retire(manifest, lost | rejected | dict.fromkeys(erased.cases, "erased"), refill=True)
    new_names = {old.lower(): new for old, new in workspace.settings.intents.rename.items()}
    manifest.population = [(new_names.get(row[0].lower(), row[0]), *row[1:]) for row in manifest.population]
    for entry in manifest.cases:
        entry.intent = new_names.get(entry.intent.lower(), entry.intent)


def settle(workspace: Workspace, draft: Draft) -> None:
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
    retire(manifest, {entry.id: PURGED for entry in manifest.cases if entry.hashes & purged}, refill=True)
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
        _fix_labels(workspace, entry.id, replacements)
    entry.edits += [record.id for record in pending]
    entry.intent = fixed["intent"] if any(record.type == "intent" for record in pending) else entry.intent
    return fixed


def _fix_labels(workspace: Workspace, case_id: str, replacements: edits.Replacements) -> None:
    def without_the_value(record: Record) -> Record:
        if record.case != case_id or record.type not in ("label", "fixture"):
            return record
        stored = record.model_dump()
        return Record.model_validate(
            stored | {name: edits.replaced(stored[name], replacements) for name in ("label", "details")}
        )

    for store in every_store(workspace):
        store.rewrite(without_the_value)


def publish(workspace: Workspace, draft: Draft, *, hold: bool = False, may_purge: bool = False) -> dict[str, Any]:
    """Settle the draft, then hold it or release it."""
    manifest = draft.manifest
    previous = workspace.sets.released(manifest.set)
    settle(workspace, draft)
    if hold:
        is_new = release.differs(workspace, manifest, previous)
        workspace.sets.hold(draft) if is_new else workspace.sets.drop_draft(manifest.set)
        return release_notes.outcome(manifest, previous, None) | {"draft": bool(is_new)}
    # An erasure or a single fix must not wait for the list, nor purge other cases unannounced.
    if not may_purge and (holders := remove_list.fixes_due(workspace, draft, every_fix(workspace))):
        raise _needs_consent(workspace, manifest.set, holders)
    _last_check(workspace, draft)
    ever = {entry.id for entry in manifest.cases} | {gone.id for gone in manifest.retired}
    fixes = {case_id: own for case_id, own in every_fix(workspace).items() if case_id in ever}
    others = _others_fixed(workspace, manifest.set, fixes)
    purge = purging.leaky_copies(workspace, fixes, [draft, *others])
    if not purge.files:
        return release_notes.outcome(manifest, previous, _release(workspace, draft))
    if not may_purge and purge.files - workspace.erasures.read().files:
        raise BadInput(
            f"{purging.announce(purge)}\nThose copies hold a value that has since been redacted. Run `goldcase "
            f"release --yes --set {manifest.set}` to delete them and release."
        )
    retired = purge.cases - {entry.id for entry in manifest.cases}
    for case_id, copy in workspace.sets.last_copies(retired, manifest.set).items():
        with suppress(CheckFailed):  # a copy that cannot be read is purged all the same
            replacements = edits.apply(
                edits.pending(copy, fixes[case_id]), *workspace.cases.case_and_evidence(draft, copy)
            )
            _fix_labels(workspace, case_id, replacements[2])
    # A draft that waits for a review goes on waiting, with the fix in it.
    due = [other for other in others if not other.is_held]
    purging.record_leaks(workspace, [draft, *others], purge)
    try:
        tag = _release(workspace, draft)
        for other in due:
            _last_check(workspace, other)
        also = [name for other in due if (name := _release(workspace, other))]
    finally:
        receipt = purging.finish(workspace, purge)
    return release_notes.outcome(manifest, previous, tag) | {"purged": receipt, "also_released": also}


def fix_listed(workspace: Workspace, draft: Draft, *, may_purge: bool) -> int:
    """Store a fix for each listed word in the set's cases. Returns the number of cases.

    A fix cannot be taken back, so none is stored before the user has seen what a mistyped word would cost."""
    due = remove_list.fixes_due(workspace, draft, every_fix(workspace))
    if not may_purge and purging.copies_of(workspace, due).files:
        raise _needs_consent(workspace, draft.manifest.set, due)
    Store(workspace, draft.manifest.set).append(fix for fixes in due.values() for fix in fixes)
    return len(due)


def _needs_consent(workspace: Workspace, set_name: str, case_ids: Collection[str]) -> BadInput:
    return BadInput(
        f"{len(case_ids)} cases hold a word from .goldcase/remove.txt or `redaction.remove`. Run `goldcase release "
        f"--yes --set {set_name}` to redact them; their labels are kept.\n"
        + purging.announce(purging.copies_of(workspace, case_ids))
    )


def _others_fixed(workspace: Workspace, set_name: str, fixes: dict[str, list[Record]]) -> list[Draft]:
    """The other sets that hold one of these cases without its fixes, settled."""
    drafts = [
        workspace.sets.require_latest(name) for name in (workspace.sets.names() if fixes else ()) if name != set_name
    ]
    behind = [
        draft
        for draft in drafts
        if any(edits.pending(entry, fixes.get(entry.id, [])) for entry in draft.manifest.cases)
    ]
    for draft in behind:
        settle(workspace, draft)
    return behind


def _release(workspace: Workspace, draft: Draft) -> str | None:
    change = release_notes.headline(draft.manifest, workspace.sets.released(draft.manifest.set))
    return release.release(workspace, draft, change, release_notes.measures(draft.manifest))


def _last_check(workspace: Workspace, draft: Draft) -> None:
    """Every new byte, whatever made it, passes the leak check before git or DVC sees it."""
    from goldcase.releases.verifying import leaks_in

    current = {md5 for entry in draft.manifest.cases for md5 in (entry.hash, entry.evidence)}
    if problems := leaks_in(
        workspace, draft.manifest, [content for md5, content in draft.objects.items() if md5 in current]
    ):
        raise CheckFailed("Nothing was released:\n" + "\n".join(problems[:10]))
