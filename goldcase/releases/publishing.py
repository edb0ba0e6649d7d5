"""The release step: bringing a draft up to date, then holding it for review or making it the next version."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from goldcase.erasure import purging
from goldcase.errors import BadInput, CheckFailed
from goldcase.labelling import edits, remove_list
from goldcase.labelling.store import Store, every_fix
from goldcase.releases import updating
from goldcase.reports import release_notes
from goldcase.reports.outcome import Outcome
from goldcase.schemas.record import Record
from goldcase.steps import step
from goldcase.versioning import release
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace


def starting_point(workspace: Workspace, set_name: str, *, hold: bool) -> Draft | None:
    """A draft that is held for review is released by `release` alone, never in passing."""
    if not hold and workspace.sets.held_draft(set_name):
        raise CheckFailed(
            f"A draft of `{set_name}` is waiting for review. Release it with `goldcase release`, or drop it with "
            "`goldcase release --discard`."
        )
    return workspace.sets.latest(set_name)


@step("release", lambda outcome: f"{outcome.version}, {outcome.cases:,} cases")
def publish(workspace: Workspace, draft: Draft, *, hold: bool = False, may_purge: bool = False) -> Outcome:
    """Settle the draft, then hold it or release it."""
    manifest = draft.manifest
    previous = workspace.sets.released(manifest.set)
    updating.update(workspace, draft)
    if hold:
        is_new = release.differs(workspace, manifest, previous)
        workspace.sets.hold(draft) if is_new else workspace.sets.drop_draft(manifest.set)
        return replace(release_notes.outcome(manifest, previous, None), draft=bool(is_new))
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
            updating.fix_labels(workspace, case_id, replacements[2])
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
    return replace(release_notes.outcome(manifest, previous, tag), purged=receipt, also_released=also)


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
        updating.update(workspace, draft)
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
