"""A label or review on its way in, and whether it says anything new: files get imported twice, and out of order."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from goldcase.labelling.store import same_person
from goldcase.schemas.record import Record

_CLOCK_SLACK = timedelta(seconds=2)  # some file systems keep times no finer


@dataclass
class Submission:
    place: str
    """How an error names it, such as `line 3`."""
    type: str
    content: dict[str, Any]
    """A label, or a review's `case` and details."""
    settles: list[str] | None = None
    """The records that it replaces; None for all that are live, as when adjudicating from a file."""
    edition: str | None = None
    """The policy that the labeller saw, if not today's."""
    written: str | None = None
    """When its file was last saved; None if it comes from the page."""
    confirmed: bool = False
    """Whether its row says that the person means it, though they have said the same before."""


def _said(record: Record) -> tuple[str, Any]:
    """A label's details are about other people's labels, and no part of the answer."""
    return record.type, record.label or record.details


def same_question(record: Record, earlier: list[Record]) -> list[Record]:
    """The person's earlier records that this one would supersede. Fixes add up, and supersede nothing."""

    def question(one: Record) -> tuple[str, Any]:
        return "approve" if one.type == "reject" else one.type, one.details.get("name")

    own = (other for other in earlier if same_person(other.by, record.by) and other.type != "fix")
    return [other for other in own if question(other) == question(record)]


def _is_copy_of(submission: Submission, record: Record, other: Record) -> bool:
    """Whether a file's row is that record again. A confirmation counts once, not each time that its file is read."""
    return (
        _said(record) == _said(other)
        and (not submission.edition or record.edition == other.edition)
        and (not submission.confirmed or record.written == other.written)
    )


def is_outdated(submission: Submission, record: Record, own: list[Record]) -> bool:
    """Whether a file's row would undo what the person has said since."""
    if not submission.written or not own or _is_copy_of(submission, record, latest := own[-1]):
        return False
    if latest.id in (submission.settles or ()):
        return False  # the file was exported with that answer in it
    if (_said(record), record.edition) == (_said(latest), latest.edition):
        return False
    age = datetime.fromisoformat(latest.written or latest.at) - datetime.fromisoformat(submission.written)
    return age > _CLOCK_SLACK or any(_is_copy_of(submission, record, other) for other in own[:-1])


def says_nothing_new(submission: Submission, record: Record, own: list[Record]) -> bool:
    """Reading an old file again is no sign that anyone has checked its labels against today's policy."""
    is_plain_label = record.type == "label" and not record.settles
    return bool(submission.written and own) and is_plain_label and _is_copy_of(submission, record, own[-1])


def repeats(record: Record, earlier: list[Record]) -> bool:
    """Whether the person has already said just this, as when a file is imported twice."""
    own = [other for other in earlier if other.type == record.type and same_person(other.by, record.by)]
    if record.type in ("fix", "fixture"):
        return any(other.details == record.details for other in own) and (
            record.type == "fix" or own[-1].details == record.details
        )
    if record.type in ("approve", "reject"):
        own = [other for other in earlier if other.type in ("approve", "reject", "fix")][-1:]
        return bool(own) and own[0].type == record.type and same_person(own[0].by, record.by)
    return bool(own) and not record.settles and (_said(own[-1]), own[-1].edition) == (_said(record), record.edition)
