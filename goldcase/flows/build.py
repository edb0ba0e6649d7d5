"""The build: draw a set, or fill an existing one up to its size."""

from datetime import date

from goldcase.cases import describing, design, incidents, raw_tickets, slots
from goldcase.cases.selection import Selection
from goldcase.flows import filling
from goldcase.releases import publishing, updating
from goldcase.reports import release_notes
from goldcase.reports.outcome import Outcome, Preview
from goldcase.text.display import counted
from goldcase.versioning.sets import DEFAULT_SET
from goldcase.versioning.workspace import Workspace


def build(
    workspace: Workspace,
    set_name: str = DEFAULT_SET,
    size: int | None = None,
    seed: int | None = None,
    as_of: date | None = None,
    preset: str | None = None,
    hold: bool = False,
) -> Outcome:
    with raw_tickets.changing(workspace):
        draft = publishing.starting_point(workspace, set_name, hold=hold)
        sampling = design.sampling_for(workspace, set_name, draft, size=size, seed=seed, preset=preset)
        tickets = raw_tickets.pull(workspace)
        notes = tickets.notes(draft)
        if draft:
            updating.drop_unwanted(workspace, draft)
        if draft is None or draft.manifest.drawn < sampling.size:
            most = min(len(tickets.pulled.rows), design.room(draft, sampling))
            described = describing.describe_cleanly(
                workspace, tickets, sampling, as_of, design.stratification(draft), cases=most, is_draw=True
            )
            describing.remember_groups(workspace, described)
            draft = draft or design.new_draft(workspace, set_name, sampling, described)
            selection = Selection(workspace, tickets, sampling, described, draft)
            filling.make_cases(selection, slots.up_to_size(selection))
            slots.close(selection)
        elif size and size < draft.manifest.drawn:
            notes.append(design.NEVER_SHRINKS.format(draft.manifest.drawn))
        if sampling.preset == "smoke":
            incidents.copy_severe(workspace, draft)
        design.remember(workspace, draft.manifest, sampling)
        outcome = publishing.publish(workspace, draft, hold=hold)
    outcome.notes = outcome.notes + notes if outcome.added else notes
    return outcome


def dry_run(
    workspace: Workspace, set_name: str, size: int | None, seed: int | None, as_of: date | None, preset: str | None
) -> Preview:
    """The build's own draw, with no ticket redacted and nothing kept."""
    with raw_tickets.changing(workspace, commits=False):
        draft = workspace.sets.latest(set_name)
        notes = ["A draft is waiting for review, and this preview starts from it."] if draft and draft.is_held else []
        if draft:
            updating.drop_unwanted(workspace, draft)
        sampling = design.sampling_for(workspace, set_name, draft, size=size, seed=seed, preset=preset)
        tickets = raw_tickets.pull(workspace)
        drawn_before = draft.manifest.drawn if draft else 0
        if draft is None or drawn_before < sampling.size:
            described = describing.describe_cleanly(
                workspace, tickets, sampling, as_of, design.stratification(draft), is_draw=True
            )
            draft = draft or design.new_draft(workspace, set_name, sampling, described)
            selection = Selection(workspace, tickets, sampling, described, draft)
            filling.count_cases(selection, slots.up_to_size(selection))
            slots.close(selection)
            notes += draft.manifest.notes
        else:
            notes.append(
                f"The set already has {counted(drawn_before, 'case')}, so a build would draw none and remove none."
            )
        notes += tickets.notes()
    return release_notes.preview(draft.manifest, drawn_before, workspace.settings.labelling, notes)
