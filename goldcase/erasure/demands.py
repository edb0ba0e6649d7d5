"""What must go: erased.json, with all that follows from it and from the stored fixes."""

from goldcase.erasure.records import Erased
from goldcase.erasure.search import Found
from goldcase.labelling.store import every_fix
from goldcase.schemas.record import Record
from goldcase.versioning.workspace import Workspace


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
