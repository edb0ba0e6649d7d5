"""Where a case stands for one person: what they are shown, and what saving would do. The page decides none of it."""

from dataclasses import dataclass, field
from typing import Literal

from goldcase.labelling import resolve
from goldcase.labelling.names import person_key, same_person
from goldcase.labelling.resolve import Resolution, Resolver
from goldcase.schemas.label import Label
from goldcase.schemas.record import Record

Task = Literal["label", "confirm", "settle", "agree", "replace", "read"]
"""
label    give or change their own answer, seeing no one else's
confirm  check a stale label against the new policy; saving replaces it
settle   decide other people's dispute; saving replaces both answers
agree    look again at their own side of a dispute; saving changes only that side
replace  look at a finished label of other people's; saving replaces it
read     see how their dispute was settled, which they cannot change
"""


@dataclass
class CaseState:
    task: Task
    resolution: Resolution
    mine: Record | None
    is_asked: bool
    """Whether the case waits for a first answer from this person."""
    start: Label | None = None
    """What the form opens with."""
    shown: list[Record] = field(default_factory=list)
    settles: list[str] = field(default_factory=list)


def of_case(resolver: Resolver, records: list[Record], resolution: Resolution, person: str, *, asks: bool) -> CaseState:
    standing = resolution.records
    own = [record for record in (*records, *standing) if record.label and same_person(record.by, person)]
    mine = own[-1] if own else None
    task = _task(records, resolution, person, mine, asks)
    state = CaseState(task, resolution, mine, asks and not mine)
    if task in ("label", "agree"):
        state.start = resolver.in_todays_terms(mine) if mine else None
    elif task != "settle":
        state.start = resolver.pooled(standing)
    if task != "label":
        state.shown = sorted(standing, key=lambda record: person_key(record.by))  # so that the sides never swap
    if task in ("confirm", "settle", "replace"):
        state.settles = [record.id for record in standing]
    return state


def _task(records: list[Record], resolution: Resolution, person: str, mine: Record | None, asks: bool) -> Task:
    if resolution.status == "disputed":
        return "agree" if is_party(records, resolution, person) else "settle"
    if resolution.status == "stale":
        return "confirm"
    if not resolution.records or mine in resolution.records or (asks and not mine):
        return "label"
    return "read" if overruled_by(records, resolution, person) else "replace"


def is_party(records: list[Record], resolution: Resolution, person: str) -> bool:
    sides = [*resolution.records, *(record for _, own in settled_disputes(records) for record in own)]
    return resolution.status == "disputed" and any(same_person(record.by, person) for record in sides)


def settled_disputes(records: list[Record]) -> list[tuple[Record, list[Record]]]:
    """Each label that ended a dispute, with the answers of other people that it replaced."""
    found = []
    for number, record in enumerate(records):
        if record.label and (sides := [one for one in records if one.id in record.settles]):
            own = [one for one in resolve.live_records(records[:number]) if same_person(one.by, record.by)]
            if resolve.disagreements([one.label for one in sides + own if one.label]):
                found.append((record, sides))
    return found


def overruled_by(records: list[Record], resolution: Resolution, person: str) -> str | None:
    """Who settled a dispute in which the person had a side, unless the label is theirs again or open to all."""
    if resolution.status != "labelled" or any(same_person(record.by, person) for record in resolution.records):
        return None
    lost = (one for one, sides in settled_disputes(records) if any(same_person(side.by, person) for side in sides))
    return next((record.by for record in lost), None)


def unseen(history: list[Record], seen: list[str], person: str, *, was_blind: bool) -> Record | None:
    """A record that came after the page showed the case, and that its reader should see before they save."""

    def matters(record: Record) -> bool:
        if same_person(record.by, person):
            return True
        is_independent = record.type == "label" and not record.settles and was_blind
        return record.type != "approve" and not is_independent

    return next((record for record in reversed(history) if record.id not in seen and matters(record)), None)
