"""From what a reviewer sends to its record: a verdict, an intent, a fixture, a fix, or taking one back."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from goldcase.erasure import fixes
from goldcase.errors import BadInput
from goldcase.labelling import reviews, rules
from goldcase.labelling.names import same_person
from goldcase.labelling.resolve import live_records
from goldcase.labelling.store import standing
from goldcase.labelling.submission import Submission
from goldcase.schemas.calls import CALLS
from goldcase.schemas.record import TAKES_BACK, Record
from goldcase.schemas.tokens import tokens_in

if TYPE_CHECKING:
    from goldcase.labelling.intake import Intake

Details = dict[str, Any]


class Outdated(BadInput):
    """What was sent no longer applies. In a file, that holds up none of the rest."""


class Corrections:
    def __init__(self, intake: "Intake") -> None:
        self._intake = intake

    def record(self, submission: Submission, case_id: str, person: str, history: list[Record]) -> Record:
        makers: dict[str, Callable[..., Details]] = {
            "approve": self._approval,
            "reject": self._rejection,
            "intent": self._intent,
            "fixture": self._fixture,
            "fix": self._fix,
            "undo": self._undo,
            "withdraw": self._withdrawal,
        }
        if submission.type not in makers:
            raise BadInput(f"`type` must be label or one of: {', '.join(makers)}")
        details = makers[submission.type](submission, case_id, person, history)
        return Record.model_validate({"type": submission.type, "case": case_id, "by": person, "details": details})

    def _approval(self, submission: Submission, case_id: str, person: str, history: list[Record]) -> Details:
        def was_seen(rejection: Record) -> bool:
            is_own = same_person(rejection.by, person)
            return is_own or submission.settles is None or rejection.id in (submission.seen or ())

        lifted = [one.id for one in reviews.rejections(standing(history)) if was_seen(one)]
        text = reviews.text_of(self._intake.entries[case_id])
        return {reviews.LIFTS: lifted} | ({reviews.TEXT: text} if text else {})

    def _rejection(self, submission: Submission, *_: Any) -> Details:
        return {reviews.IDENTIFIABLE: True} if submission.content.get(reviews.IDENTIFIABLE) else {}

    def _intent(self, submission: Submission, case_id: str, _: str, history: list[Record]) -> Details:
        intent = _name(submission, "intent")
        if not any(entry.intent == intent for entry in self._intake.entries.values()):
            self._refuse_leak(case_id, intent, history)
        return {"intent": intent}

    def _fixture(self, submission: Submission, case_id: str, person: str, history: list[Record]) -> Details:
        intake, name, records = self._intake, _name(submission, "name"), standing(history)
        if name == CALLS:
            raise BadInput("recorded calls come in through `goldcase fixtures import`")
        documents = intake.view(case_id, records)
        if submission.content.get("removed"):
            details = {"name": name, "removed": True}
        elif "value" not in submission.content:
            raise BadInput("the fixture needs a `value`")
        else:
            details = {"name": name, "value": submission.content["value"]}
            written = {name: details["value"]}
            # A tool may return what only the staff went on to write.
            known = intake.validator.known(documents.case) | {"tokens": tokens_in(list(documents.strings().values()))}
            if found := list(rules.problems({"fixture": [written]}, known)):
                raise rules.Refused.because(found)
            self._refuse_leak(case_id, written, history)
        after = [*records, Record(type="fixture", case=case_id, by=person, details=details)]
        self._refuse_to_strand(case_id, records, after)
        return details

    def _refuse_leak(self, case_id: str, written: Any, history: list[Record]) -> None:
        case = self._intake.view(case_id, standing(history)).case
        if problem := self._intake.leaks([(case_id, written, case)])[0]:
            raise BadInput(problem)

    def _fix(self, submission: Submission, case_id: str, *_: Any) -> Details:
        released = self._intake.released(case_id)
        assert released
        content, applied = submission.content, self._intake.fixer.applied(released[0])
        value = _at(content["place"], released[1], applied) if "place" in content else str(content.get("value", ""))
        if details := fixes.locate(value, str(content.get("kind") or ""), released[1], applied):
            return details
        if applied and submission.written:
            # A file that is read again, or a value that a colleague has fixed meanwhile.
            raise Outdated("the value to fix is no longer in the case")
        raise BadInput("That value is not in the case as a whole word. Select all of it.")

    def _withdrawal(self, _: Submission, case_id: str, person: str, history: list[Record]) -> Details:
        records = standing(history)
        if not any(same_person(record.by, person) for record in live_records(records)):
            raise Outdated(f"{person} has no label here that counts, so there is none to withdraw")
        return {TAKES_BACK: [one.id for one in records if one.label and same_person(one.by, person)]}

    def _undo(self, submission: Submission, case_id: str, person: str, history: list[Record]) -> Details:
        wanted = str(submission.content.get("record"))
        target = next((record for record in history if record.id == wanted), None)
        if target is None and submission.entry and Submission.is_entry_id(wanted):
            return {TAKES_BACK: [wanted]}  # an earlier file of the pack's may yet bring it
        if target is None or target not in self.undoable(case_id, person, history):
            raise Outdated("that cannot be undone: it is released, someone else's, or has been built on")
        if target.type == "fix" and any(wanted in copy.edits for copy in self._intake.fixer.copies(case_id)):
            raise Outdated("that fix cannot be undone, since another set has it already")
        records = standing(history)
        # Later fixes would be given other numbers, so their tokens cannot be relied on either.
        gone = [one for one in records if one == target or (one.type == target.type == "fix" and one.at > target.at)]
        self._refuse_to_strand(case_id, records, [record for record in records if record not in gone])
        return {TAKES_BACK: [wanted]}

    def undoable(self, case_id: str, person: str, history: list[Record]) -> list[Record]:
        intake, records = self._intake, standing(history)
        final = {*intake.entries[case_id].edits, *intake.fixes_in_force.get(case_id, ()), *self._released_ids}
        final |= {one for record in records for one in (*record.settles, *record.details.get(reviews.LIFTS, ()))}
        final |= {one for record in history for one in record.details.get(TAKES_BACK, ()) if record.type == "undo"}
        return [
            record
            for record in history
            if same_person(record.by, person) and record.id not in final
            if record in records or record.type == "withdraw"
        ]

    def _refuse_to_strand(self, case_id: str, before: list[Record], after: list[Record]) -> None:
        """A label must not be left with a token that its case no longer shows."""
        intake = self._intake
        was, now = (set(intake.validator.known(intake.view(case_id, own).case)["tokens"]) for own in (before, after))
        for record in live_records(after):
            if record.label and (lost := (was - now).intersection(tokens_in(record.label.compact()))):
                raise BadInput(f"The label by {record.by} uses {min(lost)}, which this would take out of the case.")

    @cached_property
    def _released_ids(self) -> set[str]:
        workspace, set_name = self._intake.workspace, self._intake.draft.manifest.set
        if not (released := workspace.sets.released(set_name)):
            return set()
        commit = workspace.git.commit_at(f"refs/tags/{released.tag}") or "HEAD"
        return {record.id for own in self._intake.store.history(commit).values() for record in own}


def _name(submission: Submission, key: str) -> str:
    name = submission.content.get(key)
    if not (isinstance(name, str) and 0 < len(name.strip()) <= rules.LONGEST_NAME):
        raise BadInput(f"the {submission.type} needs a name of up to {rules.LONGEST_NAME} characters")
    return name


def _at(place: Any, documents: fixes.Documents, applied: list[Record]) -> str:
    """A pack says where the value is, so that its file does not hold it."""
    if not (isinstance(place, list) and len(place) == 4 and all(type(part) is int for part in place)):
        raise BadInput("the fix has no place")
    number, length, start, end = place
    text = documents.texts(applied, {number: length}).get(number)
    if not text or len(text.content) != length:
        raise Outdated("the text has changed since the pack was written, so hide the value again")
    if len(value := max(text.content[start:end].split(fixes.FILLER), key=len).strip()) < 2:
        raise Outdated("the value to fix is no longer in the case")
    return value
