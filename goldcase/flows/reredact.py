"""`reredact`: giving a released set what the redactor has learned since, and what the settings now keep."""

from goldcase.cases import raw_tickets, redacting, redacting_again
from goldcase.erasure.fixes import Documents
from goldcase.errors import BadInput, CheckFailed
from goldcase.flows import fix
from goldcase.redaction import leak_check, vocabulary
from goldcase.redaction.house_rules import HouseRules
from goldcase.releases import publishing
from goldcase.reports.outcome import Outcome
from goldcase.schemas.manifest import Manifest
from goldcase.schemas.ticket import Ticket
from goldcase.text.display import counted
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace


def reredact(workspace: Workspace, set_name: str, by: str, *, confirmed: bool) -> Outcome:
    with raw_tickets.changing(workspace):
        draft = workspace.sets.require_latest(set_name)
        if draft.is_held:
            raise CheckFailed("A draft is waiting for review. Run `goldcase release` first.")
        cases = _cases_of(workspace, draft)
        raw, notes = _raw_tickets(workspace, list(cases))
        rules = workspace.house_rules()
        if not raw:
            rules.vocabulary |= vocabulary.from_tickets(map(redacting_again.as_ticket, cases.values()), rules.cues)
        redone = redacting_again.redact_again(cases, raw, rules)
        notes.append(
            f"{counted(len(redone.cases), 'case changes', 'cases change')}: "
            f"{counted(redone.replaced, 'more value goes', 'more values go')}, and "
            f"{counted(redone.restored, 'comes', 'come')} back."
        )
        if redone.still_leaking:
            notes.append(f"These cannot be made safe, and should be rejected: {', '.join(redone.still_leaking)}.")
        try:
            outcome = redone.cases and fix.replace_cases(
                workspace, redone.cases, by=by, confirmed=confirmed, set_name=set_name
            )
        except BadInput as preview:
            raise BadInput("\n".join([*notes, str(preview)])) from None
        draft = workspace.sets.require_latest(set_name)
        if _count_shared_codes(draft.manifest, cases | redone.cases, rules) or not outcome:
            recounted = publishing.publish(workspace, draft)
            outcome = outcome or recounted
    outcome.notes = notes
    return outcome


def _cases_of(workspace: Workspace, draft: Draft) -> dict[str, Documents]:
    cases, evidence = workspace.cases.documents(draft), workspace.cases.evidence(draft)
    return {case_id: Documents(case, evidence[case_id]) for case_id, case in cases.items()}


def _raw_tickets(workspace: Workspace, case_ids: list[str]) -> tuple[dict[str, Ticket], list[str]]:
    """A clone without the sources or the key can still redact further."""
    try:
        tickets = raw_tickets.pull(workspace)
    except (BadInput, CheckFailed) as error:
        return {}, [f"Without the raw tickets, no word can be restored. {error}"]
    redacting.learn_vocabulary(workspace, tickets, tickets.pulled.rows.with_columns(state_values="state"))
    return tickets.of_cases(case_ids), []


def _count_shared_codes(manifest: Manifest, cases: dict[str, Documents], rules: HouseRules) -> bool:
    """So that `verify` in another clone accepts the codes that the vocabulary explains. Says whether any changed."""
    before = [entry.shared_codes for entry in manifest.cases]
    for entry in manifest.cases:
        entry.shared_codes = leak_check.shared_codes(redacting_again.with_attempt(cases[entry.id]) | {"id": ""}, rules)
    return before != [entry.shared_codes for entry in manifest.cases]
