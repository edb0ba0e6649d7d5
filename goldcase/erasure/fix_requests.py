"""From what a person asks to have fixed to the records of it, and what they are shown before anything is purged."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from goldcase import files
from goldcase.erasure import comparing, demands, fixes, places, receipts
from goldcase.erasure.fixed_copies import Fixer, stamped
from goldcase.erasure.fixes import Documents
from goldcase.erasure.ledger import Ledger
from goldcase.erasure.records import Copy
from goldcase.errors import BadInput, CheckFailed
from goldcase.schemas.record import Record
from goldcase.text.display import counted
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace

MOST_SHOWN = 30


@dataclass
class Request:
    fixes: dict[str, list[Record]] = field(default_factory=dict)
    released: list[str] = field(default_factory=list)
    """Those of the cases that a version holds, and whose copies are therefore purged."""
    shown: list[str] = field(default_factory=list)
    """A line for each place."""
    also_in: list[str] = field(default_factory=list)
    in_categories: list[str] = field(default_factory=list)

    def notes(self) -> list[str]:
        notes = [
            f"The intent or state of {case_id} holds the value too, and git's history keeps those. Correct them with "
            "`intents.rename` or in `goldcase label`, or reject the case."
            for case_id in self.in_categories
        ]
        if self.also_in:
            notes.append(
                f"The value is also in {counted(len(self.also_in), 'other case')}: "
                f"{', '.join(self.also_in[:MOST_SHOWN])}. Run "
                "`goldcase fix` with --everywhere to fix those too."
            )
        return notes

    def preview(self, workspace: Workspace) -> str:
        more = [f"  and {len(self.shown) - MOST_SHOWN} more places"] if len(self.shown) > MOST_SHOWN else []
        return "\n".join([receipts.announce(workspace, self.released), *self.shown[:MOST_SHOWN], *more, *self.notes()])


def plan(
    workspace: Workspace, set_name: str, case_id: str, value: str, entity: str, by: str, *, everywhere: bool
) -> Request:
    erased, request = demands.on_record(workspace), Request()
    fixer, entity = Fixer(workspace, erased), entity if entity.startswith("[") else entity.upper()
    is_repeated = _digest(case_id, value) in Ledger.read(workspace).fixes_asked
    if not fixer.copies(case_id):
        raise BadInput("CASE is not the id of a case in any set or version here.")
    for copy, documents, applied in _every_case(fixer, erased.cases, first=case_id):
        if copy.id in request.fixes or copy.id in request.also_in:
            continue
        own_entity = (
            entity if copy.id == case_id else entity.lstrip("[").rpartition("_")[0] if "[" in entity else entity
        )
        details = fixes.locate(value, own_entity, documents, applied, insist=copy.id == case_id and not is_repeated)
        if details and copy.id != case_id and not everywhere:
            request.also_in.append(copy.id)
        elif details:
            fix = Record(type="fix", case=copy.id, by=by, details=details)
            request.fixes[copy.id] = [fix]
            request.shown += _places(fix, documents, applied, value)
    if not request.fixes and not is_repeated:
        if case_id in erased.cases or not any(fixer.openable(case_id)):
            raise CheckFailed(f"Nothing to fix: every copy of case {case_id} has been purged already, or is not here.")
        raise BadInput("That value is not in the case as a whole word. Select all of it.")
    versioned = {entry.id for manifest in workspace.sets.every_manifest() for entry in manifest.cases}
    request.in_categories = [
        entry.id
        for entry in workspace.sets.require_latest(set_name).manifest.cases
        if entry.id in request.fixes and places.whole(value, f"{entry.intent} {entry.state}")
    ]
    request.released = sorted(request.fixes.keys() & versioned)
    return request


def marked_by_reviewers(workspace: Workspace, waiting: Mapping[str, list[Record]]) -> Request:
    """The fixes that were made on the page or imported, and that `release --yes` would purge for."""
    erased, request = demands.on_record(workspace), Request(dict(waiting), sorted(waiting))
    fixer, values = Fixer(workspace, erased), []
    for case_id, own in waiting.items():
        for copy, documents in list(fixer.openable(case_id))[:1]:
            fixed, lost = fixer.apply([fix for fix in own if fix.id not in copy.edits], copy, documents)
            request.shown += [f"  {case_id}: {line}" for line in comparing.excerpts(documents, fixed)]
            values += [replacement.value for replacement in comparing.differences(documents, fixed)]
            if lost:
                request.shown.append(
                    f"  {case_id}: the fix was made in a text that is no longer here, so the case leaves the set."
                )
    holders = [
        copy.id
        for copy, documents, _ in (_every_case(fixer, erased.cases) if values else ())
        if copy.id not in waiting and any(map(documents.holds, values))
    ]
    request.also_in = list(dict.fromkeys(holders))
    return request


def replacements(
    workspace: Workspace, set_name: str, new: Mapping[str, Documents], by: str
) -> tuple[Draft, dict[str, list[Record]]]:
    """A draft of just these cases with their new content, and for each the fixes that this content has."""
    manifest, erased, records = workspace.sets.released(set_name), demands.on_record(workspace), {}
    draft = Draft(manifest or workspace.sets.require_latest(set_name).manifest)
    draft.manifest.cases = [entry for entry in draft.manifest.cases if entry.id in new]
    if not manifest or len(draft.manifest.cases) < len(new) or any(map(erased.condemns, draft.manifest.cases)):
        raise CheckFailed(f"Only cases of the current version of `{set_name}` can be replaced. Run `goldcase release`.")
    fixer = Fixer(workspace, erased)
    for entry in draft.manifest.cases:
        old = Documents(*workspace.cases.case_and_evidence(draft, entry))
        details = comparing.explaining(old, new[entry.id], fixer.applied(entry))
        records[entry.id] = [Record(type="fix", case=entry.id, by=by, details=one) for one in details]
        entry.edits += (ids := [fix.id for fix in records[entry.id]])
        entry.hash, entry.evidence = map(draft.put, stamped(new[entry.id], [*old.case.get("fixes", ()), *ids]))
    return draft, records


def remember(workspace: Workspace, case_id: str, value: str) -> None:
    """So that repeating the command finishes it, where a mistyped value is refused."""
    ledger = Ledger.read(workspace)
    ledger.fixes_asked.add(_digest(case_id, value))
    ledger.save(workspace)


def _digest(case_id: str, value: str) -> str:
    """Too short to tell which value it was."""
    return f"{case_id}:{files.digest([case_id, value.strip().casefold()], 3)}"


def _every_case(fixer: Fixer, gone: set[str], first: str = "") -> Iterator[tuple[Copy, Documents, list[Record]]]:
    """Each case of any set or version as it will be with the fixes in force, and those fixes.

    A case that has been kept with several failed attempts comes once with each."""
    for case_id in sorted(fixer.case_ids() - gone, key=lambda one: (one != first, one)):
        seen = set[str]()
        for copy in fixer.copies(case_id):
            # A copy with a failed attempt has all that one without has.
            if copy.failed not in seen and (documents := fixer.open(copy)):
                seen |= {"", copy.failed}
                due = fixer.required(copy)
                yield copy, fixer.apply(due, copy, documents)[0], fixer.applied(copy) + due


def _places(fix: Record, documents: Documents, applied: list[Record], value: str) -> list[str]:
    fixed = fixes.placed(fix, documents, applied) or documents
    kept = [
        comparing.excerpt(string[:start] + "_" * (end - start) + string[end:], (start, end))
        for string in fixed.strings().values()
        for word in (value.split() if places.Value.of(value, fix.details["kind"]).is_name else ())
        for start, end in places.whole(word, string)
    ]
    lines = [f"replaced  {line}" for line in comparing.excerpts(documents, fixed)] + [
        f"kept      {line}" for line in kept
    ]
    return [f"  {fix.case}  {line}" for line in lines]
