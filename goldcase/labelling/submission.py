"""A label or review on its way in, and whether it says anything new: files get imported twice, and out of order."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from goldcase.errors import BadInput
from goldcase.labelling.names import person_key, same_person
from goldcase.labelling.reviews import LIFTS
from goldcase.schemas.record import Record, timestamp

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
    """When it was saved in a pack, or when its file was last saved; None if it comes from the page."""
    confirmed: bool = False
    """Whether its row says that the person means it, though they have said the same before."""
    entry: str | None = None
    """The id that a pack gave it, which its record keeps."""
    seen: list[str] | None = None
    """The case's records when the page or pack showed it."""
    draft: dict[str, Any] | None = None
    """The draft that the label began as."""

    @classmethod
    def of_entry(cls, place: str, entry: dict[str, Any]) -> "Submission":
        """From what the page sends, or a line of a pack's file."""
        content, draft = entry.get("label") or entry.get("details") or {}, entry.get("draft") or {}
        settles, seen = entry.get("settles") or [], entry.get("seen") or []
        if not all(map(isinstance, (content, draft, settles, seen), (dict, dict, list, list))):
            raise BadInput(f"{place or 'The request'}: this is not what the labelling page writes.")
        content = content | {"case": entry.get("case") or content.get("case")}
        edition = str(entry.get("edition") or "") or None
        submission = cls(place, str(entry.get("type")), content, settles, edition, seen=seen, draft=draft)
        if "entry" in entry:
            try:
                submission.written = timestamp(datetime.fromisoformat(str(entry.get("saved_at"))).astimezone(UTC))
            except ValueError:
                raise BadInput(f"{place}: `saved_at` is not a time.") from None
            if not cls.is_entry_id(entry["entry"]):
                raise BadInput(f"{place}: `entry` is not an id that a pack gives.")
            submission.entry = entry["entry"]
        return submission

    @staticmethod
    def is_entry_id(text: Any) -> bool:
        return isinstance(text, str) and bool(re.fullmatch(r"r[0-9a-f]{12}", text))


def _said(record: Record) -> tuple[str, Any]:
    """A label's or approval's details are about other people's records, and no part of the answer."""
    return record.type, record.label or {name: value for name, value in record.details.items() if name != LIFTS}


def same_question(record: Record, earlier: list[Record]) -> list[Record]:
    """The earlier records that this one would supersede. A label or verdict is one person's, while a case has one
    intent and one fixture of a name, whoever set it. Fixes add up, and supersede nothing."""

    def question(one: Record) -> tuple[str, Any]:
        if one.type in ("intent", "fixture"):
            return one.type, one.details.get("name")
        return {"reject": "approve", "withdraw": "label"}.get(one.type, one.type), person_key(one.by)

    return [other for other in earlier if other.type != "fix" and question(other) == question(record)]


def _is_copy_of(submission: Submission, record: Record, other: Record) -> bool:
    """Whether a file's row is that record again. A confirmation counts once, not each time that its file is read."""
    return (
        _said(record) == _said(other)
        and (not submission.edition or record.edition == other.edition)
        and (not submission.confirmed or record.written == other.written)
    )


def is_outdated(submission: Submission, record: Record, own: list[Record]) -> bool:
    """Whether a file's row would undo what has been said since."""
    if submission.entry:
        unseen = (other for other in own if other.id not in (submission.seen or ()))
        return any((other.written or other.at) > (submission.written or "") for other in unseen)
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
    """Whether storing it would change nothing, as when a file is imported twice."""
    if record.type == "fix":
        return any(other.type == "fix" and other.details == record.details for other in earlier)
    if record.type in ("approve", "reject"):
        last = [other for other in earlier if other.type in ("approve", "reject", "fix")][-1:]
        is_same = bool(last) and _said(last[0]) == _said(record) and same_person(last[0].by, record.by)
        return is_same and not record.details.get(LIFTS)
    last = same_question(record, earlier)[-1:]
    return bool(last) and not record.settles and (_said(last[0]), last[0].edition) == (_said(record), record.edition)
