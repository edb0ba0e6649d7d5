"""Turning a production failure into a pinned case."""

from goldcase.cases import cutting, describing, design, incidents, raw_tickets, redacting
from goldcase.cases.corpus import Corpus
from goldcase.releases import free_text, publishing
from goldcase.reports.outcome import Pinned
from goldcase.schemas.manifest import Incident
from goldcase.versioning.workspace import Workspace


def add_incident(
    workspace: Workspace,
    set_name: str,
    id_or_file: str,
    incident: Incident,
    *,
    turn: int | None = None,
    intent: str | None = None,
    hold: bool = False,
) -> Pinned:
    """`turn` is the number of the customer's message that the agent failed on; by default, the opening request."""
    with raw_tickets.changing(workspace):
        draft = publishing.starting_point(workspace, set_name, hold=hold) or workspace.sets.require_latest(set_name)
        manifest, notes = draft.manifest, []
        typed = {"--incident": incident.incident, "--class": incident.failure_class, "--intent": intent or ""}
        intents = {entry.intent for entry in manifest.cases}
        free_text.refuse_personal_options(workspace, typed, names={"--owner": incident.owner}, known=intents)
        failure = incidents.find(workspace, manifest, id_or_file, turn, intent)
        tickets = failure.tickets
        entry = incidents.existing_case(manifest, failure.case_id, turn)
        if entry is None:
            sampling = design.sampling_for(workspace, set_name, draft).model_copy(update={"preset": None})
            with redacting.loading_meanwhile():
                described = describing.describe(workspace, tickets, sampling, failure.day, failure.reach(manifest))
            redacting.learn_vocabulary(workspace, tickets, described.frame)
            described = redacting.clean_categories(workspace, tickets, described)
            describing.remember_groups(workspace, described)
            cuts = cutting.cut(tickets, described, failure.row(described, manifest))
            redacted = redacting.redact(workspace, cuts)
            entry = incidents.admit(manifest, *redacting.check_for_leaks(workspace, tickets.key, cuts, redacted, draft))
            notes = incidents.training_notes(Corpus(workspace, tickets, manifest), cuts[0].raw)
        entry.pinned = incident
        outcome = publishing.publish(workspace, draft, hold=hold)
    outcome.notes = notes
    return Pinned(**vars(outcome), id=entry.id)
