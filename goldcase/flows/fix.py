"""Taking what redaction missed out of released cases, and purging the copies that held it."""

from collections.abc import Mapping

from goldcase.erasure import fix_requests, sweeping
from goldcase.erasure.fixes import Documents
from goldcase.erasure.receipts import Receipt, announce
from goldcase.erasure.records import Erased
from goldcase.errors import BadInput, CheckFailed
from goldcase.labelling.names import person_name
from goldcase.labelling.store import Store
from goldcase.releases import publishing, updating
from goldcase.reports import release_notes
from goldcase.reports.outcome import Outcome
from goldcase.schemas.case import Evidence, StoredCase
from goldcase.versioning import release
from goldcase.versioning.sets import DEFAULT_SET
from goldcase.versioning.workspace import Workspace


def fix(
    workspace: Workspace,
    set_name: str,
    case_id: str,
    value: str,
    entity: str,
    by: str,
    *,
    everywhere: bool = False,
    confirmed: bool,
) -> Outcome:
    with release.changing(workspace):
        workspace.git.fetch_whole_history()
        request = fix_requests.plan(workspace, set_name, case_id, value, entity, person_name(by), everywhere=everywhere)
        if request.released and not confirmed:
            raise BadInput(f"{request.preview(workspace)}\nRun it again with --yes.")
        fix_requests.remember(workspace, case_id, value)
        workspace.erasures.add(Erased.of_fixes({one: request.fixes[one] for one in request.released}))
        Store(workspace, set_name).append(record for own in request.fixes.values() for record in own)
        draft = workspace.sets.require_latest(set_name)
        outcome = publishing.publish(workspace, draft, hold=True) if draft.is_held else None
        if request.released or case_id in workspace.erasures.read().fixes or not outcome:
            outcome = _purge_and_release(workspace, set_name, [case_id, *request.released])
    outcome.notes = request.notes()
    return outcome


def replace_cases(
    workspace: Workspace,
    new: Mapping[str, tuple[StoredCase, Evidence]],
    *,
    by: str,
    confirmed: bool,
    set_name: str = DEFAULT_SET,
) -> Outcome:
    """Release new content for cases of the set's current version, and purge all their older copies, as `fix` does.

    Labels are kept, so the new content must leave the existing tokens their numbers."""
    with release.changing(workspace):
        workspace.git.fetch_whole_history()
        if not confirmed:
            raise BadInput(f"{announce(workspace, new)}\nRun it again with --yes.")
        documents = {case_id: Documents(*pair) for case_id, pair in new.items()}
        draft, records = fix_requests.replacements(workspace, set_name, documents, person_name(by))
        updating.refuse_leaks(workspace, draft)
        workspace.erasures.add(Erased.of_fixes(records) | sweeping.keep_copies(workspace, draft))
        Store(workspace, set_name).append(record for own in records.values() for record in own)
        return _purge_and_release(workspace, set_name, list(new))


def _purge_and_release(workspace: Workspace, set_name: str, case_ids: list[str]) -> Outcome:
    receipt = sweeping.sweep(workspace, Receipt(cases=case_ids))
    released, pending = publishing.release_erasures(workspace)
    if pending:
        raise CheckFailed(
            f"The fix is recorded (receipt: {receipt and receipt.receipt}), but not released yet: {pending}\n"
            "Put that right, then run `goldcase release`."
        )
    outcome = next((one for one in released if one.set == set_name), None)
    if outcome is None:
        manifest = workspace.sets.require_latest(set_name).manifest
        outcome = release_notes.outcome(manifest, manifest, None)
    outcome.purged, outcome.also_released = receipt, [one.version or "" for one in released if one.set != set_name]
    return outcome
