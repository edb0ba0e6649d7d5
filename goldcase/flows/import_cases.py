"""`cases import`: cases that someone wrote. They are redacted and checked like any other, and stand for no tickets."""

import os
import re
from datetime import UTC, datetime
from pathlib import Path

from goldcase.cases import adding_calls, authored, pinning, redacting
from goldcase.cases.authored import Authored
from goldcase.erasure import outputs
from goldcase.errors import BadInput, CheckFailed
from goldcase.labelling.intake import Intake
from goldcase.labelling.submission import Submission
from goldcase.overlaps import queries
from goldcase.overlaps.scan import scan
from goldcase.releases import free_text, publishing, updating
from goldcase.reports.outcome import ImportedCases
from goldcase.schemas.manifest import Incident
from goldcase.schemas.record import timestamp
from goldcase.versioning import origin, release
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace


def import_cases(
    workspace: Workspace, set_name: str, path: Path, owner: str | None, failure_class: str | None, *, hold: bool = False
) -> ImportedCases:
    written = authored.read(path)
    with release.changing(workspace):
        draft, key = pinning.starting_point(workspace, set_name, hold=hold), workspace.sets.key()
        owner = pinning.owner(workspace, set_name, owner)
        _hide_from_agents(workspace, draft, path)
        updating.drop_unwanted(workspace, draft)
        by_id = {key.case_id(case.ticket["id"]): case for case in written}
        gone = by_id.keys() & {*workspace.erasures.read().cases, *(one.id for one in draft.manifest.retired)}
        by_id = {case_id: case for case_id, case in by_id.items() if case_id not in gone}
        _refuse_personal_names(workspace, draft, list(by_id.values()), owner, failure_class)
        had = {entry.id for entry in draft.manifest.cases}
        changed = _make_cases(workspace, draft, by_id, path)
        for entry in (entry for entry in draft.manifest.cases if entry.id in by_id):
            case, was = by_id[entry.id], entry.pinned
            kind = case.failure_class or failure_class or (was.failure_class if was else authored.AUTHORED)
            entry.pinned = Incident(incident=case.name, failure_class=kind, owner=owner, authored=True)
        notes = _training_notes(workspace, draft, by_id) + _store_labels(workspace, draft, by_id, owner, path)
        outcome = publishing.publish(workspace, draft, hold=hold)
    if edited := [by_id[case_id].name for case_id in changed if case_id in had]:
        notes.append(f"These replace the set's cases of the same id: {', '.join(edited[:20])}.")
    outcome.notes = notes
    outcome.notes += [f"These were rejected or erased, and stay out: {', '.join(sorted(gone))}."] if gone else []
    ids = {case.name: case_id for case_id, case in by_id.items()}
    return ImportedCases(**vars(outcome), ids=ids, unchanged=len(by_id) - len(changed))


def _hide_from_agents(workspace: Workspace, draft: Draft, path: Path) -> None:
    """The file holds the answers. One in the repository comes with every clone, so the manifest names it."""
    outputs.note(workspace, path, is_disposable=False, is_for_git=True)
    if workspace.git.top and path.resolve().is_relative_to(workspace.git.top):
        name = Path(os.path.relpath(path.resolve(), workspace.root)).as_posix()
        free_text.refuse_personal_options(workspace, {"The file's name": _as_words(name.removesuffix(path.suffix))})
        draft.manifest.authored_files = sorted({*draft.manifest.authored_files, name})


def _as_words(slug: str) -> str:
    """Whole, a slug such as `eco-001-not-shipped` would be taken for a customer's code."""
    return re.sub(r"(?<!\d)[-_/]|[-_/](?!\d)", " ", slug)


def _refuse_personal_names(
    workspace: Workspace, draft: Draft, cases: list[Authored], owner: str, failure_class: str | None
) -> None:
    typed = {"--class": failure_class or ""}
    for case in cases:
        typed[f"The `id` of {case.place}"] = _as_words(case.name)
        typed[f"The `intent` or `role` of {case.place}"] = case.ticket["intent"]
        typed[f"The `failure_class` of {case.place}"] = case.failure_class or ""
    known = {entry.intent for entry in draft.manifest.cases}
    free_text.refuse_personal_options(workspace, typed, names={"--owner": owner}, known=known)


def _make_cases(workspace: Workspace, draft: Draft, by_id: dict[str, Authored], path: Path) -> list[str]:
    """Only the new and the edited ones are redacted, so the others keep their bytes. Returns their ids."""
    key, had = workspace.sets.key(), {entry.id: entry for entry in draft.manifest.cases}
    cuts = {case_id: case.cut() for case_id, case in by_id.items()}
    due = {
        case_id: cut
        for case_id, cut in cuts.items()
        if case_id not in had or had[case_id].source != origin.source_hash(cut.raw, cut.shown, key)
    }
    redacted = redacting.redact(workspace, list(due.values()))
    made = redacting.check_for_leaks(workspace, key, list(due.values()), redacted, draft)
    for case_id, result, entry in zip(due, redacted, made, strict=True):
        if free_text.repeats_redacted(by_id[case_id].name, result):
            raise BadInput(
                f"{path}, {by_id[case_id].place}: its `id` is kept in git, and repeats something that was redacted "
                "from the case. Choose another. Nothing was imported."
            )
        if isinstance(entry, str):
            raise CheckFailed(f"{path}, {by_id[case_id].place} cannot become a case: {entry}. Nothing was imported.")
        if old := had.get(case_id):
            entry.added_in, entry.deal, entry.pinned = old.added_in, old.deal, old.pinned
        draft.manifest.add([entry])
    return list(due)


def _training_notes(workspace: Workspace, draft: Draft, by_id: dict[str, Authored]) -> list[str]:
    if not workspace.settings.training:
        return []
    sought = queries.for_tickets([case.ticket for case in by_id.values()], by_id)
    result = scan(sought, workspace.settings.training, workspace.root)
    # A drawn set names the corpus that its draw was checked against.
    if not draft.manifest.is_drawn:
        draft.manifest.training = result.corpus
    return [
        f"{by_id[case_id].name} is in the training corpus ({hit.file}, row {hit.row}), so passing it shows less."
        for case_id, hit in result.found.items()
    ]


def _store_labels(workspace: Workspace, draft: Draft, by_id: dict[str, Authored], owner: str, path: Path) -> list[str]:
    """As a file of labels, so that importing it again confirms no stale label and undoes no later one."""
    saved = timestamp(datetime.fromtimestamp(path.stat().st_mtime, UTC))
    intake, submissions = Intake(workspace, draft.manifest.set, draft), []
    for case_id, case in by_id.items():
        if case.label is not None:
            label = adding_calls.label_in_tokens(case.label, case.cut().ticket, intake.view(case_id, []))
            submissions.append(
                Submission(
                    case.place, "label", label | {"case": case_id}, [], written=saved, confirmed=case.is_confirmed
                )
            )
    try:
        return intake.submit(submissions, owner).skipped
    except BadInput as error:
        raise BadInput(f"Nothing was imported from {path}:\n{error}") from None
