"""Who labels which case, and in what order."""

from collections.abc import Sequence
from typing import Any

from goldcase import files
from goldcase.errors import BadInput
from goldcase.labelling import resolve
from goldcase.labelling.intake import Intake
from goldcase.labelling.names import same_person
from goldcase.schemas.manifest import Entry
from goldcase.schemas.settings import Labelling


def turns(entries: Sequence[Entry]) -> list[int]:
    """Each case's turn in the deal. New cases follow in cell order, so the doubles are spread over the cells."""
    dealt = {entry.id: entry.deal for entry in entries if entry.deal is not None}
    new = sorted(
        (entry for entry in entries if entry.deal is None),
        key=lambda entry: (not entry.added_in, entry.added_in, entry.intent, entry.state, files.digest(entry.id)),
    )
    dealt |= {entry.id: turn for turn, entry in enumerate(new, max(dealt.values(), default=-1) + 1)}
    return [dealt[entry.id] for entry in entries]


def assign(entries: Sequence[Entry], settings: Labelling) -> dict[str, list[str]]:
    """A case's people follow from its own turn alone, so no other case's coming or going moves it."""
    people, assigned = settings.labellers, {}
    for entry, turn in zip(entries, turns(entries), strict=True):
        assigned[entry.id] = [people[turn % len(people)]] if people else []
        doubles = int(turn * settings.double_share + 0.5)
        if len(people) > 1 and int((turn + 1) * settings.double_share + 0.5) > doubles:
            assigned[entry.id].append(people[(turn + 1 + doubles % (len(people) - 1)) % len(people)])
    return assigned


class Assignments:
    """Who is still asked for a label. The page, packs and sheets all go by this."""

    def __init__(self, intake: Intake) -> None:
        settings = intake.workspace.settings.labelling
        self._is_open = not settings.labellers
        # Without a list of labellers, the doubles go to whichever second person comes.
        people = settings.model_copy(update={"labellers": settings.labellers or ["", " "]})
        self._assigned = assign(cases_for(intake, None), people)

    def asks(self, person: str, case_id: str, resolution: resolve.Resolution) -> bool:
        people = self._assigned[case_id]
        return (
            (self._is_open or any(same_person(person, one) for one in people))
            and len(resolution.records) < len(people)
            and not resolution.is_settled
        )

    def is_double(self, case_id: str) -> bool:
        return len(self._assigned[case_id]) > 1


def cases_for(intake: Intake, person: str | None) -> list[Entry]:
    """A person's cases, or all for None, with similar ones in a row."""
    settings = intake.workspace.settings.labelling
    entries = sorted(intake.entries.values(), key=lambda entry: (entry.intent, entry.kind, entry.state, entry.id))
    if person is None or not settings.labellers:
        return entries
    if not any(same_person(person, name) for name in settings.labellers):
        raise BadInput(
            f"{person} is not under `labelling.labellers` ({', '.join(settings.labellers)}). Add the name there."
        )
    assigned = assign(entries, settings)
    return [entry for entry in entries if any(same_person(person, one) for one in assigned[entry.id])]


def known_tools(intake: Intake) -> dict[str, dict[str, Any]]:
    """Those in the settings, or else those that earlier labels use. Each argument comes with its fixed choices."""
    tools: dict[str, dict[str, Any]] = {
        tool.name: {
            name: {"type": schema.get("type"), "choices": schema.get("enum", [])}
            for name, schema in tool.parameters.get("properties", {}).items()
            if isinstance(schema, dict)
        }
        for tool in intake.workspace.settings.tools
    }
    labels = [record.label for own in intake.records.values() for record in own if record.label]
    for action in (action for label in labels for action in label.actions()):
        arguments = tools.setdefault(action.tool, {})
        for name in (*action.args, *action.ranges):
            arguments.setdefault(name, {"type": None, "choices": []})
    return tools
