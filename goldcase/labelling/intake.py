"""The one door through which labels and reviews come in, from the page, a pack or a file."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from goldcase.erasure.fixed_copies import Fixer
from goldcase.erasure.fixes import Documents
from goldcase.erasure.records import Copy
from goldcase.errors import BadInput
from goldcase.labelling import edits, resolve, reviews, rules, state
from goldcase.labelling.corrections import Corrections, Outdated
from goldcase.labelling.names import person_name, same_person
from goldcase.labelling.rare_quotes import RareQuotes
from goldcase.labelling.rules import Problem, Refused
from goldcase.labelling.store import Store, standing
from goldcase.labelling.submission import Submission, is_outdated, repeats, same_question, says_nothing_new
from goldcase.labelling.validation import Validator
from goldcase.policy.clauses import Policy
from goldcase.schemas.case import CaseJson
from goldcase.schemas.documents import explain
from goldcase.schemas.label import FIELDS, Label
from goldcase.schemas.manifest import Entry
from goldcase.schemas.record import Record
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace

if TYPE_CHECKING:
    from goldcase.evaluation.catching import Catch, Catcher

NO_POLICY = "-"
"""The edition of a label that was made when there was no policy."""


@dataclass
class Outcome:
    stored: list[Record] = field(default_factory=list)
    unchanged: int = 0
    skipped: list[str] = field(default_factory=list)
    remarks: dict[str, list[str]] = field(default_factory=dict)
    """Each remark, with the cases that it is true of."""


class Intake:
    def __init__(self, workspace: Workspace, set_name: str, draft: Draft | None = None) -> None:
        """`draft` is for cases that are being added, and that no version or held draft has yet."""
        self.workspace, self.store = workspace, Store(workspace, set_name)
        self.draft: Draft = draft or workspace.sets.require_latest(set_name)
        erased = workspace.erasures.read()
        self.erased, self.fixes_in_force = erased.cases, erased.fixes
        self.fixer = Fixer(workspace, erased, self.draft)
        self.fixer.mend(self.draft)
        self.entries: dict[str, Entry] = {
            entry.id: entry for entry in self.draft.manifest.cases if not erased.condemns(entry)
        }
        self.resolver = resolve.Resolver(workspace)
        self.validator = Validator(workspace.settings, self.resolver.policy)
        self.corrections = Corrections(self)
        self._stamp: Any = None
        self._history: dict[str, list[Record]] = {}
        self._records: dict[str, list[Record]] = {}

    def _catch_up(self) -> None:
        if (stamp := self.store.stamp()) != self._stamp:
            self._stamp, self._history, self._records = stamp, {}, {}
            self._note(self.store.history())

    def _note(self, added: dict[str, list[Record]]) -> None:
        changed = {case_id: self._history.get(case_id, []) + new for case_id, new in added.items()}
        self._history = self._history | changed
        self._records = self._records | {case_id: standing(own) for case_id, own in changed.items()}

    @property
    def history(self) -> dict[str, list[Record]]:
        self._catch_up()
        return self._history

    @property
    def records(self) -> dict[str, list[Record]]:
        """Those that count."""
        self._catch_up()
        return self._records

    def released(self, case_id: str) -> tuple[Copy, Documents] | None:
        """As the set has it, or else as an old version does."""
        if entry := self.entries.get(case_id):
            return entry, Documents(*self.workspace.cases.case_and_evidence(self.draft, entry))
        return next(self.fixer.openable(case_id), None)

    def fixed(self, case_id: str, records: list[Record]) -> tuple[Documents, list[Record]]:
        """The case with every fix of any set in it, and those fixes."""
        entry, ours = self.entries[case_id], {record.id for record in self._history.get(case_id, [])}
        in_force = self.fixes_in_force.get(case_id, {})
        others = [fix for fix in self.fixer.known.get(case_id, []) if fix.id not in ours or fix.id in in_force]
        due = [record for record in edits.pending(entry, records + others) if record.type == "fix"]
        documents = Documents(*self.workspace.cases.case_and_evidence(self.draft, entry))
        return self.fixer.apply(due, entry, documents)[0], self.fixer.applied(entry) + due

    def view(self, case_id: str, records: list[Record]) -> Documents:
        """The case and its evidence as they will be after the next release."""
        self._catch_up()
        case, evidence = self.fixed(case_id, records)[0]
        return Documents(edits.corrected(case, edits.pending(self.entries[case_id], records)), evidence)

    def submit(self, submissions: list[Submission], person: str) -> Outcome:
        """Store all of them, or none if any is wrong. A pack's entry that is wrong is left out alone, since a pack
        cannot run every check and its author cannot edit its file."""
        person, outcome = person_name(person), Outcome()
        accepted: list[tuple[Submission, Record]] = []
        refused: list[tuple[Submission, BadInput]] = []
        with self.store.locked():
            before, history = self.records, dict(self._history)
            for submission in submissions:
                try:
                    record = self._record(submission, person, history)
                except BadInput as error:
                    refused.append((submission, error))
                    continue
                if record:
                    history[record.case] = [*history.get(record.case, []), record]
                    accepted.append((submission, record))
                else:
                    outcome.unchanged += 1
            leaking = self._leaking([record for _, record in accepted], history)
            refused += [(submission, leaking[record.id]) for submission, record in accepted if record.id in leaking]
            _raise_unless_skippable(refused)
            outcome.skipped = [f"{submission.place}: {error}" for submission, error in refused]
            outcome.stored = [record for _, record in accepted if record.id not in leaking]
            self.workspace.policies.remember(self.resolver.policy)
            self.store.append(outcome.stored)
            added: dict[str, list[Record]] = {}
            for record in outcome.stored:
                added.setdefault(record.case, []).append(record)
            self._stamp = self.store.stamp()
            self._note(added)
        for case_id in sorted(added.keys() & self.entries.keys()):
            for remark in self._remarks(before.get(case_id, []), added[case_id], self.entries[case_id].intent):
                outcome.remarks.setdefault(remark, []).append(case_id)
            label = next((record.label for record in reversed(added[case_id]) if record.label), None)
            if label and (catch := self.catch(case_id, label)):
                outcome.remarks.setdefault(str(catch), []).append(case_id)
        return outcome

    def catch(self, case_id: str, label: Label) -> "Catch | None":
        """For an incident, whether the label fails what the agent did."""
        if not self.entries[case_id].failed:
            return None
        case, evidence = self.view(case_id, self.records.get(case_id, []))
        return self._catcher.check(case, label, evidence["failed"])

    @cached_property
    def _catcher(self) -> "Catcher":
        from goldcase.evaluation.catching import Catcher

        return Catcher(self.workspace, self.resolver.policy)

    @cached_property
    def _ever_held(self) -> frozenset[str]:
        return self.draft.manifest.ever_held()

    def _record(self, submission: Submission, person: str, history: dict[str, list[Record]]) -> Record | None:
        """None if it says nothing new. `history` includes what the same file has said so far."""
        case_id = str(submission.content.get("case", "")).strip()
        if case_id not in self._ever_held and case_id not in self.erased:
            raise BadInput(f"`case` is not the id of a case in the set `{self.draft.manifest.set}`")
        if case_id not in self.entries:
            # Old versions still hold a retired case, so a leak in it can be reported while a copy is left.
            is_leak = submission.type == "fix" or submission.content.get(reviews.IDENTIFIABLE)
            if case_id in self.erased or not (submission.type == "label" or (is_leak and self.released(case_id))):
                raise Outdated("the case has left the set")
        past = history.get(case_id, [])
        if any(record.id == submission.entry for record in past):
            return None
        records, stored = standing(past), self._records.get(case_id, [])
        if submission.type == "label":
            record = self._label(submission, case_id, person, records)
        else:
            record = self.corrections.record(submission, case_id, person, past)
        record.id, record.written = submission.entry or record.id, submission.written
        # An old file must not bring back what its author has since undone or withdrawn.
        rivals = same_question(record, self._history.get(case_id, []))
        if is_outdated(submission, record, rivals):
            advice = "" if submission.entry else ". To go back to this one, set `confirm` on the row and save it again"
            raise Outdated(f"{rivals[-1].by} has given a newer answer since, which stands{advice}")
        is_reread = records == stored and says_nothing_new(submission, record, rivals)
        if not submission.entry and (is_reread or repeats(record, records)):
            return None
        if record.label and submission.settles is not None:
            self._refuse_to_reopen(submission, record, records)
        return record

    def _refuse_to_reopen(self, submission: Submission, record: Record, records: list[Record]) -> None:
        """A settled dispute stays settled for both sides, and for someone who set out to settle it too."""
        resolution = self.resolver.resolve(records, self._intent(record.case))
        settler = state.overruled_by(records, resolution, record.by)
        for other, sides in state.settled_disputes(records):
            is_late = other.id not in (submission.seen or submission.settles or ()) and other in resolution.records
            if (
                is_late
                and not same_person(other.by, record.by)
                and {one.id for one in sides} & {*(submission.settles or ())}
            ):
                settler = other.by
        if settler:
            raise Outdated(f"{settler} has settled the dispute. Only someone who had no side in it can change that")

    def _intent(self, case_id: str) -> str:
        return self.entries[case_id].intent if case_id in self.entries else ""

    def _case(self, case_id: str, records: list[Record]) -> CaseJson | None:
        """A label for a case that has since retired is kept, though it can be checked only for leaks."""
        return self.view(case_id, records).case if case_id in self.entries else None

    def _leaking(self, records: list[Record], history: dict[str, list[Record]]) -> dict[str, Refused]:
        """The labels are checked together, which is quick, and only one that fails is checked item by item."""
        labels = [(one, one.label, self._case(one.case, standing(history[one.case]))) for one in records if one.label]
        leaks, found = self.leaks([(label.case, label.free_text(), case) for _, label, case in labels]), {}
        for (record, label, case), leak in zip(labels, leaks, strict=True):
            if leak:
                given = label.compact()
                typed = [name for name in given if name in FIELDS and FIELDS[name].is_free_text]
                items = [(name, *pair) for name in typed for pair in enumerate(rules.items_of(given, name))]
                each = self.leaks([(label.case, rules.typed_in(item), case) for _, _, item in items])
                problems = [Problem(name, index, why) for (name, index, _), why in zip(items, each, strict=True) if why]
                found[record.id] = Refused.because(problems or [Problem("", 0, leak)])
        return found

    def leaks(self, items: list[tuple[str, Any, CaseJson | None]]) -> list[str | None]:
        """For what was written about each case, why git may not keep it."""
        found = self.validator.leaks([(written, case) for _, written, case in items])
        return [leak or self.quotes.problem(one, written) for leak, (one, written, _) in zip(found, items, strict=True)]

    @cached_property
    def quotes(self) -> RareQuotes:
        return RareQuotes(self.workspace, self.draft, self.entries, self.fixer, self.validator.shared_words)

    def _label(self, submission: Submission, case_id: str, person: str, records: list[Record]) -> Record:
        try:
            label = Label.model_validate({**submission.content, "case": case_id})
        except ValidationError as error:
            raise BadInput(explain(error, Label)) from None
        policy, case = self._policy_seen(submission.edition), self._case(case_id, records)
        validator = self.validator if policy is self.resolver.policy else Validator(self.workspace.settings, policy)
        if case and (found := list(rules.problems(label.compact(), validator.known(case)))):
            raise Refused.because(found)
        intent, details = self._intent(case_id), dict[str, Any]()
        if contests := _still_disputed(label, person, self.resolver.resolve(records, intent).records):
            details[resolve.CONTESTS] = contests
        seen = [record for record in records if record.id in (submission.seen or ())]
        if self.resolver.resolve(seen, intent).status == "disputed":
            details[resolve.INFORMED] = True
        if submission.draft:
            with suppress(ValidationError):
                draft = Label.model_validate({"escalation": label.escalation, **submission.draft, "case": case_id})
                details[resolve.DRAFT_CHANGES] = resolve.items_changed(draft, label)
        return Record(
            type="label",
            case=case_id,
            by=person,
            label=label,
            settles=self._replaced(submission, person, records, intent),
            details=details,
            policy=policy.version if policy else None,
            edition=policy.edition if policy else None,
        )

    def _replaced(self, submission: Submission, person: str, records: list[Record], intent: str) -> list[str]:
        """The other people's labels that a new one settles."""
        others = [record.id for record in self.resolver.live(records, intent) if not same_person(record.by, person)]
        if submission.settles is None:
            return others
        # A sheet or tab from before a dispute showed one side only, and no one settles their own dispute.
        seen = [record.label for record in records if record.label and record.id in submission.settles]
        resolution = self.resolver.resolve(records, intent)
        if resolution.status == "disputed" and (
            not resolve.disagreements(seen) or state.is_party(records, resolution, person)
        ):
            return []
        return [one_id for one_id in submission.settles if one_id in others]

    def _remarks(self, earlier: list[Record], added: list[Record], intent: str) -> list[str]:
        """What someone who has just labelled a case may not expect."""
        new = next((record for record in reversed(added) if record.label), None)
        if not (new and new.label and new in self._records[new.case]):
            return []
        resolver = self.resolver
        before, after = resolver.resolve(earlier, intent), resolver.resolve(self._records[new.case], intent)
        if new not in after.records:
            return ["stored but not counted, since there is a label made under a later policy"]
        remarks = []
        if before.status == "disputed" != after.status:
            gone = [one for one in before.records if one not in after.records and not same_person(one.by, new.by)]
            if outdated := [one.by for one in gone if one.id not in new.settles]:
                names = " and ".join(outdated)
                remarks.append(f"no longer disputed, since the label by {names} is stale; it counts again if confirmed")
            else:
                remarks.append("the dispute is settled" if gone else "no longer disputed, since the labellers agree")
        elif after.status == "disputed":
            remarks.append("disputed; settle that in `goldcase label`, or import with --adjudicate")
        if not resolver.doubts(new, intent):
            quoted = (
                reason
                for old in resolver.live(earlier, intent)
                for reason in resolver.changes_since(old.edition).still_quoted(new.label)
            )
            remarks += [f"check the label: it still {reason}" for reason in dict.fromkeys(quoted)]
        return remarks

    def _policy_seen(self, edition: str | None) -> Policy | None:
        current = self.resolver.policy
        if not edition or (current and edition == current.edition):
            return current
        if edition == NO_POLICY:
            return None
        if (policy := self.workspace.policies.edition(edition)) is None:
            raise BadInput(
                "it was made under a policy text that this workspace lacks. Run `goldcase push` where the file was "
                "exported and `goldcase pull` here, or check it against today's policy and remove its `edition` or "
                "`sheet_info`"
            )
        return policy


def _raise_unless_skippable(refused: list[tuple[Submission, BadInput]]) -> None:
    fatal = [(one, error) for one, error in refused if not (one.entry or (one.place and isinstance(error, Outdated)))]
    if len(fatal) == 1 and not fatal[0][0].place:
        raise fatal[0][1]
    if lines := [f"{submission.place}: {error}" for submission, error in fatal]:
        raise BadInput("\n".join(lines[:20]) + (f"\n... and {len(lines) - 20} more" if len(lines) > 20 else ""))


def _still_disputed(label: Label, person: str, counted: list[Record]) -> list[str]:
    """The labels from which the person goes on differing. Saying so again under a newer policy wins no dispute."""
    own = [record.label for record in counted if record.label and same_person(record.by, person)]
    return [
        rival.id
        for rival in counted
        if rival.label
        and set(resolve.disagreements([*own, rival.label])) & set(resolve.disagreements([label, rival.label]))
    ]
