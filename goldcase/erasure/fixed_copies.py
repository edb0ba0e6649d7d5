"""Giving a case the fixes that it lacks: by taking a copy that has them, or by making one."""

from collections.abc import Collection, Iterator
from functools import cached_property

from goldcase.erasure import comparing, fixes
from goldcase.erasure.fixes import Documents, Replacement
from goldcase.erasure.records import Copy, Erased
from goldcase.errors import GoldcaseError
from goldcase.labelling.store import every_fix, every_store
from goldcase.schemas.manifest import Entry
from goldcase.schemas.record import Record
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace


class Fixer:
    def __init__(self, workspace: Workspace, erased: Erased, draft: Draft | None = None) -> None:
        self._workspace, self._erased, self._draft = workspace, erased, draft
        self._is_offline = False
        self.replaced: dict[str, list[Replacement]] = {}
        """By case, what `mend` has taken out."""

    @cached_property
    def known(self) -> dict[str, list[Record]]:
        """Each case's fixes, oldest first, whether or not anyone has agreed to purge for them yet."""
        everything = (Erased.of_fixes(every_fix(self._workspace)) | self._erased).fixes
        return {case_id: sorted(own.values(), key=lambda fix: (fix.at, fix.id)) for case_id, own in everything.items()}

    def applied(self, copy: Copy) -> list[Record]:
        return [fix for fix in self.known.get(copy.id, []) if fix.id in copy.edits]

    def lacking(self, copy: Copy) -> list[Record]:
        return [fix for fix in self.known.get(copy.id, []) if fix.id not in copy.edits]

    def required(self, copy: Copy) -> list[Record]:
        return [fix for fix in self.lacking(copy) if fix.id in self._erased.fixes.get(copy.id, {})]

    def case_ids(self) -> set[str]:
        return set(self._named)

    def copies(self, case_id: str) -> list[Copy]:
        """Every copy that a version, a record or a held draft names; those with the most fixes first."""
        return sorted(self._named.get(case_id, {}).values(), key=self._distance)

    def open(self, copy: Copy) -> Documents | None:
        drafts = [*filter(None, [self._draft]), *self._held]
        objects = {md5: draft.objects[md5] for draft in drafts for md5 in copy.hashes & draft.objects.keys()}
        try:
            found = self._workspace.cases.pair(copy, objects, may_download=not self._is_offline)
        except GoldcaseError:
            self._is_offline, found = True, None
        return Documents(*found) if found else None

    def openable(self, case_id: str) -> Iterator[tuple[Copy, Documents]]:
        return ((copy, documents) for copy in self.copies(case_id) if (documents := self.open(copy)))

    def apply(self, due: list[Record], copy: Copy, documents: Documents) -> tuple[Documents, list[Record]]:
        """The case with these fixes, and those of them that fit no copy that can be had."""
        done, lost = self.applied(copy), []
        for fix in due:
            if fixed := fixes.placed(fix, documents, done):
                documents = _in_the_attempt_too(fix, documents, fixed)
            elif (values := self._values_of(fix, documents)) is not None:
                documents = _with_own_tokens(documents, values)
            else:
                lost.append(fix)
            done.append(fix)
        return documents, lost

    def mend(self, draft: Draft, at_risk: Collection[str] = ()) -> set[str]:
        """Point each condemned entry at files that have all its fixes. Returns the cases for which there are none.

        The cases `at_risk` are about to lose a copy, so they get a new one if their sound one cannot be had."""
        broken = [one for one in draft.manifest.cases if self._erased.condemns(one) or one.id in at_risk]
        broken = [one for one in broken if one.id not in self._erased.cases]
        lost = {entry.id for entry in broken if not self._mend(draft, entry)}
        return set() if self._is_offline else lost

    def _mend(self, draft: Draft, entry: Entry) -> bool:
        # A copy from another source was cut elsewhere, and is another case for an agent. One with another
        # failed attempt, or none, would lose this one's.
        options = [entry, *(copy for copy in self.copies(entry.id) if variant(copy) == variant(entry))]
        options.sort(key=self._distance)
        for copy in options:
            if before := self.open(copy):
                due = self.required(copy)
                documents, lost = self.apply(due, copy, before)
                if lost:
                    continue
                self.replaced[entry.id] = comparing.differences(before, documents)
                intents = [one for one in entry.edits if one not in copy.edits and one in self._intent_edits]
                entry.edits = [*copy.edits, *intents, *(fix.id for fix in due)]
                if due or self._erased.condemns(copy):
                    documents = stamped(documents, [fix.id for fix in self.applied(entry)])
                entry.hash, entry.evidence = map(draft.put, documents)
                return not self._erased.condemns(entry)
        # A sound copy that is not here yet is worth waiting for.
        if not self._erased.condemns(best := options[0]):
            entry.hash, entry.evidence, entry.edits = best.hash, best.evidence, list(best.edits)
        return not self._erased.condemns(entry)

    def _distance(self, copy: Copy) -> tuple[bool, int, bool]:
        return self._erased.condemns(copy), len(self.lacking(copy)), not copy.failed

    def _values_of(self, fix: Record, documents: Documents) -> list[Replacement] | None:
        """For a fix that was made in another redaction of the ticket: what it took out there."""
        for copy, other in self.openable(fix.case):
            if fix.id not in copy.edits and (fixed := fixes.placed(fix, other, self.applied(copy))):
                return comparing.differences(other, fixed)
        having = (other for copy, other in self.openable(fix.case) if fix.id in copy.edits)
        return next((comparing.differences(documents, other) for other in having), None)

    @cached_property
    def _intent_edits(self) -> set[str]:
        by_case = (own for store in every_store(self._workspace) for own in store.read().values())
        return {record.id for own in by_case for record in own if record.type == "intent"}

    @cached_property
    def _held(self) -> list[Draft]:
        return self._workspace.sets.held_drafts()

    @cached_property
    def _named(self) -> dict[str, dict[tuple[str, str], Copy]]:
        sets = self._workspace.sets
        manifests = [*sets.current(), *(draft.manifest for draft in self._held)]
        copies: list[Copy] = [*(one for each in manifests for one in each.cases), *sets.every_copy(self._erased)]
        named: dict[str, dict[tuple[str, str], Copy]] = {}
        for copy in copies:
            named.setdefault(copy.id, {}).setdefault((copy.hash, copy.evidence), copy)
        return named


def variant(copy: Copy) -> tuple[str, str]:
    """Copies that differ in this hold different text, whatever fixes they have."""
    return copy.source, copy.failed


def _in_the_attempt_too(fix: Record, before: Documents, fixed: Documents) -> Documents:
    """A fix that was made in a copy without this failed attempt has no places in it, and the value may be there."""
    if "failed" not in fixed.evidence or any(place[0] >= fixes.FAILED_FROM for place in fix.details.get("places", ())):
        return fixed
    values = comparing.differences(before, fixed)
    return fixed.rewritten(lambda number, text: fixes.replace_in(text, values) if number >= fixes.FAILED_FROM else text)


def stamped(documents: Documents, fix_ids: list[str]) -> Documents:
    """Both files list their fixes, so that one found on a remote can be judged with no version to go by.

    The label is left to the next release, which takes it from the records once those are clean."""
    case, evidence = documents.case.copy(), documents.evidence.copy()
    case["label"] = None
    case["fixes"] = evidence["fixes"] = sorted({*fix_ids, *case.get("fixes", ())})
    return Documents(case, evidence)


def _with_own_tokens(documents: Documents, replacements: list[Replacement]) -> Documents:
    """The other copy's numbers may stand for other values here."""
    ours: dict[str, str] = {}
    for value, theirs in replacements:
        entity = theirs[1:].rpartition("_")[0]
        documents = documents.replacing([Replacement(value, ours.setdefault(theirs, documents.next_token(entity)))])
    return documents
