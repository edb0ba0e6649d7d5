"""The one step that makes every copy agree with erased.json. It can be stopped anywhere, and run again by anyone."""

from goldcase import progress
from goldcase.erasure import demands, labels, outputs, receipts, review_sheets, search
from goldcase.erasure.fixed_copies import Fixer
from goldcase.erasure.ledger import Ledger
from goldcase.erasure.receipts import Receipt
from goldcase.erasure.records import Erased, FixedCopy
from goldcase.erasure.search import Found
from goldcase.errors import BadInput, GoldcaseError
from goldcase.versioning import working_tree
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace

PURGED = "purged for a leak, with no fixed copy"


def sweep(workspace: Workspace, receipt: Receipt | None = None) -> Receipt | None:
    """Under the workspace's lock. Returns a receipt if there was anything to remove, or if it was given one."""
    erased = demands.on_record(workspace)
    if not erased.demands():
        return None
    workspace.git.fetch_whole_history()
    found, ledger = search.search(workspace), Ledger.read(workspace)
    erased = workspace.erasures.add(demands.concluded(workspace, demands.on_record(workspace), found))
    is_asked_for, receipt = receipt is not None, receipt or Receipt()

    # Whatever must be made from the old copies comes before they go.
    quoting = labels.remove_fixed_values(workspace, erased, found)
    erased = workspace.erasures.add(_keep_fixed_copies(workspace, workspace.erasures.read(), found))
    _clean_drafts(workspace, erased)
    receipt.labels = labels.drop_erased(workspace, erased)

    due, condemned = erased.demands() - ledger.demands_met, found.condemned(erased)
    if due:
        _clean_raw_tickets(workspace, erased)
    receipt.cleaned_outputs, outputs_left = outputs.clean(workspace, erased, ledger)
    if due:
        receipt.cleaned_outputs += review_sheets.clear_reports(workspace)
        outputs_left += map(review_sheets.advice, review_sheets.with_old_text(workspace, erased))
    _delete(workspace, erased, found, condemned, receipt)
    if not (is_asked_for or due or condemned or receipt.labels):
        return None

    receipts.fill(workspace, receipt, erased, found, due, quoting=quoting, outputs_left=outputs_left)
    receipts.save(workspace, receipt)
    ledger = Ledger.read(workspace)
    ledger.demands_met = ledger.demands_met - condemned if found.unreached else erased.demands()
    ledger.save(workspace)
    is_news = condemned or receipt.labels or receipt.cleaned_outputs or outputs_left or found.unreached
    if is_news and not is_asked_for:  # the command may yet fail, and say no more of it
        progress.notice(f"An erasure or fix was carried out here. What it did not reach is in {receipt.receipt}")
    return receipt if is_asked_for or is_news else None


def _keep_fixed_copies(workspace: Workspace, erased: Erased, found: Found) -> Erased:
    """Each case of a current version gets a copy with its fixes, whether or not it is released soon."""
    at_risk = {found.files[md5].case for md5 in found.condemned(erased)}
    for manifest in workspace.sets.current():
        Fixer(workspace, erased).mend(draft := Draft(manifest), at_risk)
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
    labels.replace_values(workspace, {case_id: values for case_id, values in fixer.replaced.items() if values})
    draft.manifest.retire(dict.fromkeys(lost, PURGED) | dict.fromkeys(erased.cases, "erased"), refill=True)


def _clean_raw_tickets(workspace: Workspace, erased: Erased) -> None:
    workspace.clear_private("runs", "incident", "shadow")
    if erased.cases | erased.barred and any(workspace.raw_tickets.glob("*/*")):
        from goldcase.erasure import raw_copy

        try:
            raw_copy.scrub(workspace, workspace.sets.key(), erased)
        except BadInput:
            workspace.clear_private("tickets")  # without the key, the person's tickets cannot be told from the rest


def _delete(workspace: Workspace, erased: Erased, found: Found, condemned: set[str], receipt: Receipt) -> None:
    working_tree.refill_cache(workspace)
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
