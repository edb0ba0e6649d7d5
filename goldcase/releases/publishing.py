"""The release step: bringing a draft up to date, then holding it for review or making it the next version."""

from dataclasses import replace

from goldcase.erasure import demands, fix_requests, receipts, sweeping
from goldcase.erasure.records import Erased
from goldcase.errors import BadInput, CheckFailed, GoldcaseError, safe
from goldcase.labelling import remove_list, reviews
from goldcase.labelling.store import Store
from goldcase.releases import free_text, updating
from goldcase.reports import release_notes
from goldcase.reports.outcome import Outcome
from goldcase.steps import step
from goldcase.text.display import counted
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
    manifest, previous = draft.manifest, workspace.sets.released(draft.manifest.set)
    if hold:
        updating.update(workspace, draft)
        if is_new := bool(release.differs(workspace, manifest, previous)):
            workspace.sets.hold(draft)
        else:
            workspace.sets.drop_draft(manifest.set)
        return replace(release_notes.outcome(manifest, previous, None), draft=is_new)
    try:
        recognised = _rejected_as_identifiable(workspace, draft, may_purge=may_purge)
        notes = _accept_fixes(workspace, draft, may_purge=may_purge)
        if recognised:
            workspace.erasures.add(Erased(cases=recognised))
        updating.drop_unwanted(workspace, draft)
    finally:
        receipt = sweeping.sweep(workspace)  # even if nothing can be released
    outcome = _release(workspace, draft)
    others, pending = release_erasures(workspace) if receipt or previous else ([], None)
    outcome.purged, outcome.also_released = receipt, [one.version or "" for one in others]
    outcome.warnings = notes + ([f"Another set still lacks an erasure or fix: {pending}"] if pending else [])
    return outcome


def release_erasures(workspace: Workspace) -> tuple[list[Outcome], str | None]:
    """Release each set whose current version has an erased or unfixed case. A draft that is held goes on waiting.

    Also returns why that could not be done, if so."""
    erased, released = workspace.erasures.read(), []
    try:
        for manifest in workspace.sets.current() if erased.demands() else ():
            if any(map(erased.condemns, manifest.cases)):
                released.append(_release(workspace, Draft(manifest)))
        if erased.demands():
            release.commit_labels(workspace, "Record an erasure")
    except (GoldcaseError, OSError) as error:
        return released, str(safe(error, "The release"))
    return released, None


def _release(workspace: Workspace, draft: Draft) -> Outcome:
    manifest, previous = draft.manifest, workspace.sets.released(draft.manifest.set)
    updating.update(workspace, draft)
    if release.differs(workspace, manifest, previous):
        updating.refuse_leaks(workspace, draft)
    free_text.refuse_personal_settings(workspace)
    tag = release.release(
        workspace, draft, release_notes.headline(manifest, previous), release_notes.measures(manifest)
    )
    return release_notes.outcome(manifest, previous, tag)


def _rejected_as_identifiable(workspace: Workspace, draft: Draft, *, may_purge: bool) -> set[str]:
    """The cases to erase, since leaving the set would leave them in its old versions."""
    cases = reviews.identifiable(workspace).keys() - workspace.erasures.read().cases
    cases -= workspace.sets.only_in_others(draft.manifest) if cases else set()
    versioned = {entry.id for one in (workspace.sets.every_manifest() if cases else ()) for entry in one.cases}
    if cases & versioned and not may_purge:
        raise BadInput(
            f"A reviewer can identify someone in {counted(len(cases), 'case')}. Run `goldcase release --yes --set "
            f"{draft.manifest.set}` to erase them.\n{receipts.announce(workspace, cases)}"
        )
    return cases


def _accept_fixes(workspace: Workspace, draft: Draft, *, may_purge: bool) -> list[str]:
    """Put the reviewers' fixes and those for the remove list in force. Returns notes on them.

    A fix cannot be taken back, so none is before the user has seen what it costs."""
    name, again = draft.manifest.set, f"`goldcase release --yes --set {draft.manifest.set}`"
    listed = remove_list.fixes_due(workspace, draft)
    versioned = {entry.id for one in (workspace.sets.every_manifest() if listed else ()) for entry in one.cases}
    if not may_purge and listed.keys() & versioned:
        raise BadInput(
            f"{counted(len(listed), 'case holds', 'cases hold')} a word from .goldcase/remove.txt or "
            f"`redaction.remove`. Run {again} to redact them; their labels are kept.\n"
            f"{receipts.announce(workspace, listed)}"
        )
    Store(workspace, name).append(fix for own in listed.values() for fix in own)
    elsewhere = workspace.sets.only_in_others(draft.manifest)
    waiting = {one: own for one, own in demands.awaiting_consent(workspace).items() if one not in elsewhere}
    request = fix_requests.marked_by_reviewers(workspace, {one: waiting[one] for one in waiting.keys() - listed.keys()})
    if waiting and not may_purge:
        raise BadInput(
            f"{request.preview(workspace)}\nThose copies hold a value that a reviewer has marked. Run {again} to "
            "delete them and release."
        )
    workspace.erasures.add(Erased.of_fixes(waiting))
    return ([f"Listed words were removed from {counted(len(listed), 'case')}."] if listed else []) + request.notes()
