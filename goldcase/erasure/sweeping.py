"""The one step that makes every copy agree with erased.json. It can be stopped anywhere, and run again by anyone."""

from collections.abc import Mapping

from goldcase.erasure import fixes, outputs, receipts, search
from goldcase.erasure.fixed_copies import Fixer
from goldcase.erasure.ledger import Ledger
from goldcase.erasure.receipts import Receipt
from goldcase.erasure.records import Erased, FixedCopy
from goldcase.erasure.search import Found
from goldcase.errors import BadInput, GoldcaseError
from goldcase.labelling import edits
from goldcase.labelling.store import every_fix, every_store
from goldcase.schemas.record import Record
from goldcase.versioning import release
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace

PURGED = "purged for a leak, with no fixed copy"


def sweep(workspace: Workspace, receipt: Receipt | None = None) -> Receipt | None:
    """Under the workspace's lock. Returns a receipt if there was anything to remove, or if it was given one."""
    erased = on_record(workspace)
    if not erased.demands():
        return None
    workspace.git.fetch_whole_history()
    found, ledger = search.search(workspace), Ledger.read(workspace)
    erased = workspace.erasures.add(concluded(workspace, on_record(workspace), found))
    is_asked_for, receipt = receipt is not None, receipt or Receipt()

    # Whatever must be made from the old copies comes before they go.
    quoting, more = _clean_labels_of_values(workspace, erased, found)
    erased = workspace.erasures.add(_keep_fixed_copies(workspace, erased | more))
    _clean_drafts(workspace, erased)
    receipt.labels = _drop_labels(workspace, erased)

    due, condemned = erased.demands() - ledger.demands_met, found.condemned(erased)
    if due:
        _clean_raw_tickets(workspace, erased)
    receipt.cleaned_outputs, outputs_left = outputs.clean(workspace, erased, ledger)
    _delete(workspace, erased, found, condemned, receipt)
    if not (is_asked_for or due or condemned or receipt.labels):
        return None

    cases = {found.files[md5].case for md5 in condemned} | set(receipt.cases) | (erased.cases & due)
    cases |= {case_id for case_id, own in erased.fixes.items() if own.keys() & due}
    receipt.versions, hashes = receipts.purged_versions(workspace, erased, cases)
    receipt.cases, receipt.files = sorted(cases), len(hashes & erased.files | condemned)
    receipt.unreached_remotes = sorted(found.unreached)
    receipt.not_reached = [
        *(f"the DVC remote `{name}`, which {reason}" for name, reason in found.unreached.items()),
        *(f"{path}, which names one of these cases: delete it or write it again" for path in outputs_left),
        *receipts.limits(
            workspace, cases & erased.cases, quoting, people=bool(cases & erased.cases or erased.barred & due)
        ),
    ]
    receipts.save(workspace, receipt)
    ledger = Ledger.read(workspace)
    ledger.demands_met = ledger.demands_met - condemned if found.unreached else erased.demands()
    ledger.save(workspace)
    is_news = condemned or receipt.labels or receipt.cleaned_outputs or outputs_left or found.unreached
    return receipt if is_asked_for or is_news else None


def on_record(workspace: Workspace) -> Erased:
    """erased.json, and the fixes that one version has and another lacks. Format 1 kept no other record of those."""
    erased, stored = workspace.erasures.read(), every_fix(workspace)
    entries = [
        entry
        for manifest in (workspace.sets.every_manifest() if stored else ())
        for entry in manifest.cases
        if entry.id in stored
    ]
    # A fix that was stopped halfway left its fixed copy in a draft.
    purged = {entry.id for entry in entries if entry.hashes & erased.files}
    halfway = [one for draft in workspace.sets.held_drafts() for one in draft.manifest.cases if one.id in purged]
    applied = {fix_id for entry in (*entries, *halfway) for fix_id in entry.edits}
    lacking = {fix.id: fix for entry in entries for fix in stored[entry.id] if fix.id not in entry.edits}
    for fix_id in lacking.keys() & applied:
        erased |= Erased.of_fixes({lacking[fix_id].case: [lacking[fix_id]]})
    return erased


def awaiting_consent(workspace: Workspace) -> dict[str, list[Record]]:
    """The stored fixes that are not in force, and that a released copy lacks."""
    stored, waiting = every_fix(workspace), Erased()
    erased = on_record(workspace) if stored else waiting
    for entry in (entry for one in (workspace.sets.every_manifest() if stored else ()) for entry in one.cases):
        in_force = erased.fixes.get(entry.id, {})
        own = [fix for fix in stored.get(entry.id, []) if fix.id not in entry.edits and fix.id not in in_force]
        if own and entry.id not in erased.cases and (entry.hash not in erased.files or entry.id in erased.fixes):
            waiting |= Erased.of_fixes({entry.id: own})
    return {case_id: list(own.values()) for case_id, own in waiting.fixes.items()}


def concluded(workspace: Workspace, erased: Erased, found: Found) -> Erased:
    """What follows from the records: the cases that an erased person is in, and the files that versions lose."""
    erased |= Erased(cases=found.cases_of(erased.barred))
    copies = workspace.sets.every_copy(erased)
    # A fix of format 1 left a file as it was if the value was not in it.
    sound = {md5 for copy in copies if not erased.condemns(copy) for md5 in copy.hashes}
    lost = {md5 for copy in copies if erased.outdates(copy) for md5 in copy.hashes}
    drafted = {
        md5
        for draft in workspace.sets.held_drafts()
        for one in draft.manifest.cases
        if not erased.condemns(one)
        for md5 in one.hashes
    }
    return erased | Erased(files=lost - sound - drafted)


def _keep_fixed_copies(workspace: Workspace, erased: Erased) -> Erased:
    """Each case of a current version gets a copy with its fixes, whether or not it is released soon."""
    for manifest in workspace.sets.current():
        Fixer(workspace, erased).mend(draft := Draft(manifest))
        manifest.cases = [
            entry for entry in manifest.cases if entry.hash in draft.objects and not erased.condemns(entry)
        ]
        erased |= keep_copies(workspace, draft)
    return erased


def keep_copies(workspace: Workspace, draft: Draft) -> Erased:
    """Put the draft's cases in DVC's cache. Returns the record by which any clone finds those that no version names."""
    for md5, content in draft.objects.items():
        if any(md5 in entry.hashes for entry in draft.manifest.cases) and not workspace.storage.read(md5):
            workspace.storage.keep(md5, content)
    named = {entry.hash for manifest in workspace.sets.every_manifest() for entry in manifest.cases}
    new = [
        entry.model_dump(include=set(FixedCopy.model_fields))
        for entry in draft.manifest.cases
        if entry.hash not in named
    ]
    return Erased(fixed_copies={copy["hash"]: FixedCopy(**copy) for copy in new})


def _clean_drafts(workspace: Workspace, erased: Erased) -> None:
    for draft in workspace.sets.held_drafts():
        if any(map(erased.condemns, draft.manifest.cases)):
            remove_from(workspace, draft, erased)
            workspace.sets.hold(draft)


def remove_from(workspace: Workspace, draft: Draft, erased: Erased) -> None:
    """Erased cases leave the draft, and the others get their fixes."""
    fixer = Fixer(workspace, erased, draft)
    lost = fixer.mend(draft)
    _take_out_of_labels(workspace, {case_id: values for case_id, values in fixer.replaced.items() if values})
    draft.manifest.retire(dict.fromkeys(lost, PURGED) | dict.fromkeys(erased.cases, "erased"), refill=True)


def _clean_labels_of_values(workspace: Workspace, erased: Erased, found: Found) -> tuple[set[str], Erased]:
    """Returns the cases whose labels quoted a fixed value, and the files that were released with such a label."""
    fixer, present, values = Fixer(workspace, erased), found.files.keys(), dict[str, list[fixes.Replacement]]()
    for case_id in erased.fixes.keys() - erased.cases:
        leaky = [copy for copy in fixer.copies(case_id) if erased.condemns(copy) and copy.hashes <= present]
        sound = (documents for copy, documents in fixer.openable(case_id) if not erased.condemns(copy))
        fixed = next(sound, None) if leaky else None
        for copy in leaky:
            if before := fixer.open(copy):
                due = fixer.required(copy)
                values[case_id] = values.get(case_id, []) + fixes.differences(
                    before, fixed or fixer.apply(due, copy, before)[0]
                )
    released = {
        copy.hash
        for case_id, replacements in values.items()
        for copy in fixer.copies(case_id)
        if not erased.condemns(copy) and (documents := fixer.open(copy))
        if edits.without(documents.case["label"], replacements) != documents.case["label"]
    }
    workspace.erasures.add(Erased(files=released))
    return _take_out_of_labels(workspace, values), Erased(files=released)


def _take_out_of_labels(workspace: Workspace, values: Mapping[str, list[fixes.Replacement]]) -> set[str]:
    changed = set()

    def cleaned(record: Record) -> Record:
        if record.case not in values or record.type not in ("label", "fixture"):
            return record
        stored = record.model_dump()
        new = stored | {name: edits.without(stored[name], values[record.case]) for name in ("label", "details")}
        changed.update([record.case] if new != stored else [])
        return Record.model_validate(new)

    for store in every_store(workspace) if values else ():
        store.rewrite(cleaned)
    return changed


def _drop_labels(workspace: Workspace, erased: Erased) -> int:
    stores = every_store(workspace)
    return sum(store.rewrite(lambda record: None if record.case in erased.cases else record) for store in stores)


def _clean_raw_tickets(workspace: Workspace, erased: Erased) -> None:
    workspace.clear_private("reports", "runs", "incident")
    if erased.cases | erased.barred and any(workspace.raw_tickets.glob("*/*")):
        from goldcase.erasure import raw_copy

        try:
            raw_copy.scrub(workspace, workspace.sets.key(), erased)
        except BadInput:
            workspace.clear_private("tickets")  # without the key, the person's tickets cannot be told from the rest


def _delete(workspace: Workspace, erased: Erased, found: Found, condemned: set[str], receipt: Receipt) -> None:
    release.refill_cache(workspace)
    for path, md5 in found.here:
        if md5 in condemned:
            path.unlink(missing_ok=True)
    # Making the fixed copies may have fetched old ones into the cache.
    workspace.storage.delete_here(condemned)
    for name, stored in found.on_remotes.items():
        try:
            workspace.storage.remote(name).delete(doomed := condemned.intersection(stored))
            receipt.deleted_on_remotes[name] = len(doomed)
        except GoldcaseError:
            found.unreached[name] = "refused to delete"
