"""Putting an incident's failed attempt into its case, and the label that must fail it."""

import secrets
from pathlib import Path

from pydantic import ValidationError

from goldcase.cases import adding_calls, failed_attempts, recorded_calls, redacting_again
from goldcase.cases.adding_calls import Addition
from goldcase.erasure.comparing import token_gaps
from goldcase.erasure.fixed_copies import Fixer
from goldcase.erasure.fixes import FAILED_FROM, Documents
from goldcase.errors import BadInput, CheckFailed
from goldcase.labelling import sheets
from goldcase.labelling.intake import Intake
from goldcase.labelling.submission import Submission
from goldcase.redaction import leak_check
from goldcase.schemas.case import FailedAttempt
from goldcase.schemas.documents import explain
from goldcase.schemas.label import Label
from goldcase.schemas.manifest import Entry
from goldcase.schemas.record import Record
from goldcase.schemas.ticket import JsonObject, Ticket
from goldcase.steps import step
from goldcase.versioning import origin
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace


def as_at_the_cut(raw: Ticket, documents: Documents) -> Ticket:
    recorded = recorded_calls.at_the_cut(raw.get("calls", []), documents.case["now"], documents.evidence["messages"])
    return adding_calls.as_at_the_cut(raw, documents, recorded)


@step("keep the failure", lambda _: "1 attempt")
def keep(
    workspace: Workspace, draft: Draft, entry: Entry, source: Ticket, failed: FailedAttempt, *, is_held: bool
) -> None:
    """Redact the attempt with the case's tokens, and put it in the evidence. `source` is the raw ticket, as cut."""
    case, evidence = workspace.cases.case_and_evidence(draft, entry)
    key, rules, erased = workspace.sets.key(), workspace.house_rules(), workspace.erasures.read()
    # The agent may have written to someone else, who must be able to have that erased.
    whole = failed_attempts.attached(source, failed)
    people = {*case["origin"]["addresses"], *origin.origin_of(whole, key)["addresses"]}
    if people & erased.barred:
        raise CheckFailed("The failed attempt names someone who has been erased. Nothing was added.")
    before = Documents(case, evidence.copy())
    evidence.pop("failed", None)
    addition = Addition(Documents(case, evidence), source, whole["calls"], {}, True, failed.get("reply", ""))
    (added,) = adding_calls.redact([addition], rules, key)
    if not added.is_safe:
        raise CheckFailed("The failed attempt cannot be redacted safely. Nothing was added.")
    evidence["failed"] = failed_attempts.detached(added.reply, added.calls, failed)
    fixer = Fixer(workspace, erased, draft)
    evidence = _still_fixed(Documents(case, evidence), before, fixer.applied(entry)).evidence
    if evidence != before.evidence:
        if not is_held and any(map(_is_in_an_attempt_alone, fixer.known.get(entry.id, []))):
            raise CheckFailed(
                f"Nothing was added. `fix` took a value out of another failed attempt of {entry.id}, and keeps no copy "
                "by which to find it in this one. Pass --draft, read the attempt in `goldcase label`, and then release."
            )
        case["origin"]["addresses"] = sorted(people)
        entry.hash, entry.evidence, entry.failed = draft.put(case), draft.put(evidence), secrets.token_hex(4)
        entry.shared_codes = leak_check.shared_codes(
            redacting_again.with_attempt(Documents(case, evidence)) | {"id": ""}, rules
        )


def _is_in_an_attempt_alone(fix: Record) -> bool:
    places = fix.details.get("places", ())
    return bool(places) and all(number >= FAILED_FROM for number, *_ in places)


def _still_fixed(new: Documents, old: Documents, applied: list[Record]) -> Documents:
    """Giving the same attempt again must not bring back what a fix took out of it."""
    lengths = {(place[0], place[1]) for fix in applied for place in fix.details.get("places", ())}
    fixed = old.strings()

    def as_fixed(number: int, text: str) -> str:
        is_same = (number, len(text)) in lengths and token_gaps(text, fixed.get(number, "")) is not None
        return fixed[number] if number >= FAILED_FROM and is_same else text

    return new.rewritten(as_fixed)


def read_label(path: Path, owner: str) -> JsonObject:
    found = sheets.read(path, owner)
    if len(found) != 1 or found[0].type != "label":
        raise BadInput(f"--label takes a file with one label, and {path} is none.")
    return found[0].content


def store_label(intake: Intake, entry: Entry, source: Ticket, written: JsonObject, owner: str) -> None:
    """Only if it does not pass the failed attempt."""
    content = adding_calls.label_in_tokens(written, source, intake.view(entry.id, [])) | {"case": entry.id}
    try:
        catch = intake.catch(entry.id, Label.model_validate(content))
        if catch and catch.caught == "no":
            raise CheckFailed(f"Nothing was added: {catch}. Say in the label what the agent should have done.")
        intake.submit([Submission("", "label", content, [])], owner)
    except ValidationError as error:
        raise BadInput(f"Nothing was added. In --label, {explain(error, Label)}") from None
    except BadInput as error:
        raise BadInput(f"Nothing was added. In --label, {error}") from None
