"""What erasure does to the label files."""

from collections.abc import Mapping

from goldcase.erasure import comparing, fixes
from goldcase.erasure.fixed_copies import Fixer
from goldcase.erasure.records import Erased
from goldcase.erasure.search import Found
from goldcase.labelling import edits
from goldcase.labelling.store import every_store
from goldcase.schemas.record import Record
from goldcase.versioning.workspace import Workspace


def remove_fixed_values(workspace: Workspace, erased: Erased, found: Found) -> set[str]:
    """Returns the cases whose labels quoted one. Only a copy that is about to go can tell what a value was."""
    fixer, present, values = Fixer(workspace, erased), found.files.keys(), dict[str, list[fixes.Replacement]]()
    for case_id in erased.fixes.keys() - erased.cases:
        leaky = [copy for copy in fixer.copies(case_id) if erased.condemns(copy) and copy.hashes <= present]
        sound = (documents for copy, documents in fixer.openable(case_id) if not erased.condemns(copy))
        fixed = next(sound, None) if leaky else None
        for copy in leaky:
            if before := fixer.open(copy):
                after = fixed or fixer.apply(fixer.required(copy), copy, before)[0]
                values.setdefault(case_id, []).extend(comparing.differences(before, after))
    # Someone who had no such copy may have released a fixed case with a colleague's label in it.
    released = {
        copy.hash
        for case_id, replacements in values.items()
        for copy in fixer.copies(case_id)
        if not erased.condemns(copy) and (documents := fixer.open(copy))
        if edits.without(documents.case["label"], replacements) != documents.case["label"]
    }
    workspace.erasures.add(Erased(files=released))
    return replace_values(workspace, values)


def replace_values(workspace: Workspace, values: Mapping[str, list[fixes.Replacement]]) -> set[str]:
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


def drop_erased(workspace: Workspace, erased: Erased) -> int:
    stores = every_store(workspace)
    return sum(store.rewrite(lambda record: None if record.case in erased.cases else record) for store in stores)
