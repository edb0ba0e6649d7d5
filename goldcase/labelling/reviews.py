"""Where a case stands in the redaction review, going by its records."""

from goldcase.labelling.store import every_store
from goldcase.schemas.manifest import Entry
from goldcase.schemas.record import Record
from goldcase.versioning.workspace import Workspace

LIFTS = "lifts"
"""In an approval's details: the rejections that its author saw. One stored without it lifts every earlier one."""
TEXT = "text"
"""In an approval's details: the `text_of` the case that was approved."""
IDENTIFIABLE = "identifiable"
"""In a rejection's details: someone can be recognised, so the case must be erased and not just replaced."""


def rejections(records: list[Record]) -> list[Record]:
    """A rejection stands until someone who has seen it approves the case."""
    standing: list[Record] = []
    for record in records:
        if record.type == "reject":
            standing.append(record)
        elif record.type == "approve":
            standing = [one for one in standing if one.id not in record.details.get(LIFTS, [one.id])]
    return standing


def rejecter(records: list[Record]) -> str | None:
    return next((record.by for record in reversed(rejections(records))), None)


def text_of(entry: Entry) -> str:
    """Changes when a case gets new text: a failed attempt, or an author's edit."""
    return entry.failed + (entry.source if entry.provenance == "authored" else "")


def approver(entry: Entry, records: list[Record]) -> str | None:
    """An approval is of the text as it was, so a later fix or new text undoes it."""
    last = next((record for record in reversed(records) if record.type in ("approve", "fix")), None)
    if not last or last.type != "approve" or rejections(records):
        return None
    return last.by if last.details.get(TEXT, "") == text_of(entry) else None


def verdict(entry: Entry, records: list[Record]) -> str:
    return "rejected" if rejections(records) else "approved" if approver(entry, records) else "unreviewed"


def identifiable(workspace: Workspace) -> dict[str, str]:
    """The cases in which a reviewer of any set has recognised someone, with that reviewer."""
    return {
        case_id: rejection.by
        for store in every_store(workspace)
        for case_id, records in store.read().items()
        for rejection in rejections(records)
        if rejection.details.get(IDENTIFIABLE)
    }
