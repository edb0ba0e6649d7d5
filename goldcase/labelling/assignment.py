"""Who labels which case, and in what order."""

from collections.abc import Sequence
from typing import Any

from goldcase import files
from goldcase.errors import BadInput
from goldcase.labelling import resolve
from goldcase.labelling.intake import Intake
from goldcase.labelling.store import same_person
from goldcase.schemas.manifest import Entry
from goldcase.schemas.settings import Labelling


def assign(entries: Sequence[Entry], settings: Labelling) -> dict[str, list[str]]:
    """Each release's new cases are dealt out in cell order, so the doubles are spread over the cells and a later
    release moves no earlier case to another person."""
    people, assigned = settings.labellers, {}
    batches: dict[str, list[Entry]] = {}
    for entry in entries:
        batches.setdefault(entry.added_in, []).append(entry)
    for batch in batches.values():
        doubles = 0
        for number, entry in enumerate(
            sorted(batch, key=lambda entry: (entry.intent, entry.state, files.digest(entry.id)))
        ):
            assigned[entry.id] = [people[number % len(people)]] if people else []
            if len(people) > 1 and int((number + 1) * settings.double_share + 0.5) > doubles:
                assigned[entry.id].append(people[(number + 1 + doubles % (len(people) - 1)) % len(people)])
                doubles += 1
    return assigned


def cases_for(intake: Intake, person: str | None) -> list[Entry]:
    """A person's cases, or all for None, with similar ones in a row."""
    settings = intake.workspace.settings.labelling
    entries = sorted(intake.entries.values(), key=lambda entry: (entry.intent, entry.kind, entry.state, entry.id))
    if person is None or not settings.labellers:
        return entries
    if not any(same_person(person, listed) for listed in settings.labellers):
        raise BadInput(
            f"{person} is not under `labelling.labellers` ({', '.join(settings.labellers)}). Add the name there."
        )
    assigned = assign(entries, settings)
    return [entry for entry in entries if any(same_person(person, one) for one in assigned[entry.id])]


def known_tools(intake: Intake) -> list[dict[str, Any]]:
    """Those in the settings, or else those that earlier labels use. Each argument comes with its fixed choices."""
    tools: dict[str, dict[str, Any]] = {
        tool.name: {
            name: {"type": schema.get("type"), "choices": schema.get("enum", [])}
            for name, schema in tool.parameters.get("properties", {}).items()
            if isinstance(schema, dict)
        }
        for tool in intake.workspace.settings.tools
    }
    labels = [record.label for own in intake.records.values() for record in resolve.live_records(own) if record.label]
    for action in (action for label in labels for action in (*label.required_actions, *label.forbidden_actions)):
        arguments = tools.setdefault(action.tool, {})
        for name, value in action.args.items():
            arguments.setdefault(
                name, {"type": "number" if isinstance(value, int | float) else "string", "choices": []}
            )
    return [{"name": name, "arguments": arguments} for name, arguments in tools.items()]
