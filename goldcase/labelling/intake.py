"""The one door through which labels and reviews come in, from the page, a pack or a file."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pydantic import ValidationError

from goldcase.erasure import fixes
from goldcase.erasure.fixed_copies import Fixer
from goldcase.erasure.fixes import Documents
from goldcase.erasure.records import Copy
from goldcase.errors import BadInput
from goldcase.labelling import edits, resolve
from goldcase.labelling.rare_quotes import RareQuotes
from goldcase.labelling.store import Store, person_name, same_person
from goldcase.labelling.submission import Submission, is_outdated, repeats, same_question, says_nothing_new
from goldcase.labelling.validation import Validator
from goldcase.policy.clauses import Policy
from goldcase.schemas.case import CaseJson
from goldcase.schemas.documents import explain
from goldcase.schemas.label import Label
from goldcase.schemas.manifest import Entry
from goldcase.schemas.record import Record
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace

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
    def __init__(self, workspace: Workspace, set_name: str) -> None:
        self.workspace, self.store = workspace, Store(workspace, set_name)
        self.draft: Draft = workspace.sets.require_latest(set_name)
        erased = workspace.erasures.read()
        self.erased, self._fixer = erased.cases, Fixer(workspace, erased, self.draft)
        self._fixer.mend(self.draft)
        self.entries: dict[str, Entry] = {
            entry.id: entry for entry in self.draft.manifest.cases if not erased.condemns(entry)
        }
        self.resolver = resolve.Resolver(workspace)
        self.validator = Validator(workspace.settings, self.resolver.policy)
        self._stamp: Any = None
        self._records: dict[str, list[Record]] = {}

    @property
    def records(self) -> dict[str, list[Record]]:
        if (stamp := self.store.stamp()) != self._stamp:
            self._stamp, self._records = stamp, self.store.read()
        return self._records

    def _released(self, case_id: str) -> tuple[Copy, Documents] | None:
        """As the set has it, or else as an old version does."""
        if entry := self.entries.get(case_id):
            return entry, Documents(*self.workspace.cases.case_and_evidence(self.draft, entry))
        return next(self._fixer.openable(case_id), None)

    def view(self, case_id: str, records: list[Record]) -> Documents:
        """The case and its evidence as they will be after the next release."""
        entry = self.entries[case_id]
        documents = Documents(*self.workspace.cases.case_and_evidence(self.draft, entry))
        due = edits.pending(entry, [*records, *self._fixer.known.get(case_id, [])])
        fixed = self._fixer.apply([record for record in due if record.type == "fix"], entry, documents)[0]
        return Documents(edits.corrected(fixed.case, due), fixed.evidence)

    def submit(self, submissions: list[Submission], person: str) -> Outcome:
        """Store all of them, or none if any is wrong."""
        person, outcome, problems = person_name(person), Outcome(), []
        manifest = self.draft.manifest
        retired = {gone.id for gone in manifest.retired} | {entry.id for entry in manifest.cases}
        retired -= self.entries.keys()
        labels: list[tuple[str, Label, CaseJson | None]] = []
        with self.store.locked():
            known = self.records
            added: dict[str, list[Record]] = {}
            for submission in submissions:
                case_id = str(submission.content.get("case", "")).strip()
                # Old versions still hold a retired case, so a leak in it can be reported while a copy is left.
                is_kept = submission.type == "label" or (submission.type == "fix" and self._released(case_id))
                if case_id in self.erased or (case_id in retired and not is_kept):
                    outcome.skipped.append(f"{submission.place}: the case has left the set")
                    continue
                records = known.get(case_id, []) + added.get(case_id, [])
                try:
                    if case_id not in self.entries and case_id not in retired:
                        raise BadInput(f"`case` is not the id of a case in the set `{self.draft.manifest.set}`")
                    # A label for a case that has since retired is kept, though it can be checked only for leaks.
                    case = self.view(case_id, records)[0] if case_id in self.entries else None
                    record: Record | None
                    if submission.type == "label":
                        record = self._label(submission, case_id, person, records, case)
                    else:
                        record = self._review(submission, case_id, person, case)
                except BadInput as error:
                    problems.append(f"{submission.place}: {error}")
                    continue
                if record is None:
                    outcome.skipped.append(f"{submission.place}: the value to fix is no longer in the case")
                    continue
                record.written = submission.written
                own = same_question(record, known.get(case_id, []))
                if is_outdated(submission, record, own):
                    outcome.skipped.append(
                        f"{submission.place}: {person} has given a newer answer since, which stands. To go back to "
                        "this one, set `confirm` on the row and save the file again"
                    )
                    continue
                if repeats(record, records) or (case_id not in added and says_nothing_new(submission, record, own)):
                    outcome.unchanged += 1
                    continue
                added.setdefault(case_id, []).append(record)
                outcome.stored.append(record)
                if record.label:
                    labels.append((submission.place, record.label, case))
            leaks = self._leaks([(label.case, label.free_text(), case) for _, label, case in labels])
            problems += [f"{place}: {leak}" for (place, _, _), leak in zip(labels, leaks, strict=True) if leak]
            if problems:
                more = f"\n... and {len(problems) - 20} more" if len(problems) > 20 else ""
                raise BadInput("\n".join(problem.removeprefix(": ") for problem in problems[:20]) + more)
            self.workspace.policies.remember(self.resolver.policy)
            self.store.append(outcome.stored)
            self._stamp = self.store.stamp()
            self._records = known | {case_id: known.get(case_id, []) + new for case_id, new in added.items()}
        for case_id in sorted(added.keys() & self.entries.keys()):
            for remark in self._remarks(known.get(case_id, []), added[case_id], self.entries[case_id].intent):
                outcome.remarks.setdefault(remark, []).append(case_id)
        return outcome

    def _leaks(self, items: list[tuple[str, Any, CaseJson | None]]) -> list[str | None]:
        """For what was written about each case, why git may not keep it."""
        found = self.validator.leaks([(written, case) for _, written, case in items])
        return [
            leak or self._quotes.problem(one, written) for leak, (one, written, _) in zip(found, items, strict=True)
        ]

    @cached_property
    def _quotes(self) -> RareQuotes:
        return RareQuotes(self.workspace, self.draft, self.entries, self._fixer, self.validator.shared_words)

    def _label(
        self, submission: Submission, case_id: str, person: str, records: list[Record], case: CaseJson | None
    ) -> Record:
        try:
            label = Label.model_validate({**submission.content, "case": case_id})
        except ValidationError as error:
            raise BadInput(explain(error, Label)) from None
        policy = self._policy_seen(submission.edition)
        validator = self.validator if policy is self.resolver.policy else Validator(self.workspace.settings, policy)
        if case and (found := validator.problems(label, case)):
            raise BadInput("; ".join(found))
        intent = self.entries[case_id].intent if case_id in self.entries else ""
        standing = self.resolver.resolve(records, intent).records
        contests = _still_disputed(label, person, standing)
        return Record(
            type="label",
            case=case_id,
            by=person,
            label=label,
            settles=self._replaced(submission, person, records, intent),
            details={resolve.CONTESTS: contests} if contests else {},
            policy=policy.version if policy else None,
            edition=policy.edition if policy else None,
        )

    def _replaced(self, submission: Submission, person: str, records: list[Record], intent: str) -> list[str]:
        """The other people's labels that a new one settles."""
        others = [record.id for record in self.resolver.live(records, intent) if not same_person(record.by, person)]
        if submission.settles is None:
            return others
        # A sheet or tab from before a dispute showed one side only, so its author cannot mean to end it.
        seen = [record.label for record in records if record.label and record.id in submission.settles]
        if not resolve.disagreements(seen) and self.resolver.resolve(records, intent).status == "disputed":
            return []
        return [one_id for one_id in submission.settles if one_id in others]

    def _remarks(self, earlier: list[Record], added: list[Record], intent: str) -> list[str]:
        """What someone who has just labelled a case may not expect."""
        new = next((record for record in reversed(added) if record.label), None)
        if not (new and new.label):
            return []
        resolver = self.resolver
        before, after = resolver.resolve(earlier, intent), resolver.resolve(earlier + added, intent)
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

    def _review(self, submission: Submission, case_id: str, person: str, case: CaseJson | None) -> Record | None:
        content, details = submission.content, dict[str, Any]()
        if submission.type == "fix":
            value, entity = str(content.get("value", "")), str(content.get("kind") or "")
            released = self._released(case_id)
            assert released
            applied = self._fixer.applied(released[0])
            if not (details := fixes.locate(value, entity, released[1], applied) or {}):
                if applied and submission.written:
                    return None  # a file that is read again, or a value that a colleague has fixed meanwhile
                raise BadInput("That value is not in the case as a whole word. Select all of it.")
        elif submission.type in ("intent", "fixture"):
            names = ("intent",) if submission.type == "intent" else ("name", "value")
            title = content.get(names[0])
            if not (content.keys() >= set(names) and isinstance(title, str) and 0 < len(title.strip()) <= 120):
                raise BadInput(f"the {submission.type} needs a name of up to 120 characters")
            details = {name: content[name] for name in names}
            written = title if submission.type == "intent" else {title: details["value"]}
            is_known = any(entry.intent == written for entry in self.entries.values())
            if not is_known and (problem := self._leaks([(case_id, written, case)])[0]):
                raise BadInput(problem)
        elif submission.type not in ("approve", "reject"):
            raise BadInput("`type` must be label, approve, reject, intent, fixture or fix")
        return Record.model_validate({"type": submission.type, "case": case_id, "by": person, "details": details})


def _still_disputed(label: Label, person: str, standing: list[Record]) -> list[str]:
    """The labels from which the person goes on differing. Saying so again under a newer policy wins no dispute."""
    own = [record.label for record in standing if record.label and same_person(record.by, person)]
    return [
        rival.id
        for rival in standing
        if rival.label
        and set(resolve.disagreements([*own, rival.label])) & set(resolve.disagreements([label, rival.label]))
    ]
