"""Turning a production failure into a pinned case."""

from dataclasses import dataclass
from pathlib import Path

from goldcase.cases import (
    cutting,
    describing,
    design,
    failed_attempts,
    incidents,
    keeping_failures,
    pinning,
    raw_tickets,
    redacting,
)
from goldcase.cases.corpus import Corpus
from goldcase.cases.cutting import Cut
from goldcase.erasure import outputs
from goldcase.erasure.fixed_copies import Fixer
from goldcase.erasure.fixes import Documents
from goldcase.labelling.intake import Intake
from goldcase.monitoring.agent import Agent
from goldcase.releases import free_text, publishing
from goldcase.reports.outcome import Outcome, Pinned
from goldcase.schemas.manifest import Entry, Incident
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace


@dataclass
class Details:
    turn: int | None = None
    """The number of the customer's message that the agent failed on; by default, the opening request."""
    intent: str | None = None
    failed: Path | None = None
    """What the agent did, if the ticket's own next reply and calls are not that."""
    label: Path | None = None


def add_incident(
    workspace: Workspace, set_name: str, id_or_file: str, incident: Incident, details: Details, *, hold: bool = False
) -> Pinned:
    failed = failed_attempts.in_file(details.failed) if details.failed else None
    label = keeping_failures.read_label(details.label, incident.owner) if details.label else None
    with raw_tickets.changing(workspace):
        draft, notes = pinning.starting_point(workspace, set_name, hold=hold), []
        _guard_git(workspace, draft, id_or_file, incident, details)
        failure = incidents.find(workspace, draft.manifest, id_or_file, details.turn, details.intent)
        if entry := incidents.existing_case(draft.manifest, failure.case_id, details.turn):
            Fixer(workspace, workspace.erasures.read(), draft).mend(draft)
            raw, documents = failure.raw, Documents(*workspace.cases.case_and_evidence(draft, entry))
            source, shown = keeping_failures.as_at_the_cut(raw, documents), len(documents.case["input"]["messages"])
        else:
            entry, cut = _new_case(workspace, draft, failure)
            raw, source, shown = cut.raw, cut.ticket, cut.shown
            notes = incidents.training_notes(Corpus(workspace, failure.tickets, draft.manifest), raw)
        entry.pinned = incident
        if not (failed or entry.failed):
            agent = Agent(workspace.settings.monitor.agents)
            failed = failed_attempts.in_ticket(raw, shown, agent.wrote) if agent else None
            notes += [] if failed else [failed_attempts.NOT_THE_AGENTS if agent else failed_attempts.NO_AGENT]
        if failed:
            keeping_failures.keep(workspace, draft, entry, source, failed, is_held=hold)
        if label is not None:
            keeping_failures.store_label(Intake(workspace, set_name, draft), entry, source, label, incident.owner)
        outcome = publishing.publish(workspace, draft, hold=hold)
        outcome.notes = notes
        return _pinned(workspace, draft, entry, outcome)


def _guard_git(workspace: Workspace, draft: Draft, id_or_file: str, incident: Incident, details: Details) -> None:
    typed = {"--incident": incident.incident, "--class": incident.failure_class, "--intent": details.intent or ""}
    intents = {entry.intent for entry in draft.manifest.cases}
    free_text.refuse_personal_options(workspace, typed, names={"--owner": incident.owner}, known=intents)
    for path in filter(None, [Path(id_or_file), details.failed, details.label]):
        outputs.note(workspace, path, is_disposable=False)


def _new_case(workspace: Workspace, draft: Draft, failure: incidents.Failure) -> tuple[Entry, Cut]:
    manifest, tickets = draft.manifest, failure.tickets
    sampling = design.sampling_for(workspace, manifest.set, draft).model_copy(update={"preset": None})
    reach = failure.reach(manifest, sampling.lookback_days)
    described = describing.describe_cleanly(workspace, tickets, sampling, failure.day, reach)
    describing.remember_groups(workspace, described)
    cuts = cutting.cut(tickets, described, failure.row(described, manifest))
    redacted = redacting.redact(workspace, cuts)
    return incidents.admit(manifest, *redacting.check_for_leaks(workspace, tickets.key, cuts, redacted, draft)), cuts[0]


def _pinned(workspace: Workspace, draft: Draft, entry: Entry, outcome: Outcome) -> Pinned:
    intake, failed, catch = Intake(workspace, draft.manifest.set, draft), None, None
    if entry.id in intake.entries:
        records = intake.records.get(entry.id, [])
        failed = intake.view(entry.id, records).evidence.get("failed")
        label = intake.resolver.resolve(records, entry.intent).label
        catch = intake.catch(entry.id, label) if label else None
    caught, reasons = (catch.caught, catch.reasons) if catch else (None, [])
    return Pinned(**vars(outcome), id=entry.id, failed=failed, caught=caught, reasons=reasons)
