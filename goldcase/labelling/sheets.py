"""Labels as files: spreadsheets for people to fill in, and JSON Lines."""

import csv
import io
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from goldcase import files
from goldcase.errors import BadInput
from goldcase.labelling import assignment, fixture_cells
from goldcase.labelling.cells import COLUMNS, DRAFT, YES, of_draft, of_label, to_draft, to_label
from goldcase.labelling.drafts.for_set import Drafts
from goldcase.labelling.drafts.proposal import Proposal
from goldcase.labelling.fixture_cells import CELL_LIMIT, MARK
from goldcase.labelling.intake import NO_POLICY, Intake, Submission
from goldcase.labelling.names import same_person
from goldcase.schemas.case import Evidence
from goldcase.schemas.documents import suggestion
from goldcase.schemas.label import FIELDS, Label
from goldcase.schemas.record import Record, timestamp
from goldcase.schemas.settings import FileOptions
from goldcase.sources import inputs, records
from goldcase.sources.cells import simplified, text_of
from goldcase.text.display import as_text, from_spreadsheet, later_messages, spreadsheet_text
from goldcase.versioning.workspace import Workspace

SECOND = "second label"


def export(workspace: Workspace, set_name: str, output: Path, labeller: str | None) -> tuple[Counter[str], list[str]]:
    """A sheet for one labeller shows no one else's answer, unless that answer has gone stale.

    Counts the rows by status, and says why the model gave no draft, where that is so."""
    if output.suffix.lower() not in (".xlsx", ".csv", ".jsonl"):
        raise BadInput("The file must end in .xlsx, .csv or .jsonl.")
    intake, rows, labels = Intake(workspace, set_name), [], []
    assignments, statuses = assignment.Assignments(intake), Counter[str]()
    edition = intake.resolver.edition or NO_POLICY
    entries, is_sheet = assignment.cases_for(intake, labeller), output.suffix.lower() != ".jsonl"
    drafts = Drafts(intake).for_all([entry.id for entry in entries]) if is_sheet else {}
    for entry in entries:
        own = intake.records.get(entry.id, [])
        resolution, (case, evidence) = intake.resolver.resolve(own, entry.intent), intake.view(entry.id, own)
        seen, doubts = resolution.records, resolution.doubts
        status: str = resolution.status
        if labeller and status != "stale":
            seen = [record for record in intake.resolver.live(own, entry.intent) if same_person(record.by, labeller)]
            if not seen and not assignments.asks(labeller, entry.id, resolution):
                continue
            if not seen and resolution.records:
                status = SECOND
            elif seen and seen[0] not in resolution.records:
                status, doubts = "stale", intake.resolver.doubts(seen[0], entry.intent)
        label = intake.resolver.pooled(seen)
        cells = of_label(label)
        info = [edition, "-"]
        if label:
            labels.append(_with_edition(intake, label, seen, is_stale=status == "stale"))
            info = [edition, files.digest(to_label(cells), 8), *(record.id for record in seen)]
        reports = (change.report() for change, _ in doubts)
        changes = "\n\n".join("{clause}\nBefore: {before}\nAfter: {after}".format(**one) for one in reports)
        shown = [fixture_cells.as_cell(part) for part in (case["state"], case["fixtures"])]
        info.append(MARK + fixture_cells.fingerprint(shown[1]))
        if label or is_sheet:
            statuses[status] += 1
        to_read = [case["intent"], status, as_text(case["input"]), *shown, changes, _later(evidence)]
        draft = drafts.get(entry.id, Proposal())
        sources = (f"{of_draft(Proposal([item]).label())} ← {'; '.join(item.sources)}" for item in draft.items)
        to_read += [of_draft(draft.label()), "\n".join(sources)]
        rows.append([entry.id, *(text[:CELL_LIMIT] for text in to_read), *cells.values(), "", " ".join(info)])
    workspace.policies.remember(intake.resolver.policy)
    if not is_sheet:
        files.write_lines(output, labels)
    elif output.suffix.lower() == ".csv":
        text = io.StringIO()
        csv.writer(text).writerows([COLUMNS, *([spreadsheet_text(cell) for cell in row] for row in rows)])
        files.write(output, text.getvalue().encode("utf-8-sig"))
    else:
        from goldcase.labelling import workbook

        tools = list(assignment.known_tools(intake))
        workbook.write(output, rows, tools, list(intake.resolver.policy.by_id) if intake.resolver.policy else [])
    return statuses, list(dict.fromkeys(draft.note for draft in drafts.values() if draft.note))


def _later(evidence: Evidence) -> str:
    thread = as_text({"subject": "", "messages": later_messages(evidence)}).partition("\n\n")[2]
    return "\n\n".join(filter(None, [f"Tags: {', '.join(evidence['tags'])}" if evidence["tags"] else "", thread]))


def _with_edition(intake: Intake, label: Label, records: list[Record], *, is_stale: bool) -> dict[str, Any]:
    """A label with the policy text that it was made under, so that importing it cannot make it fresh."""
    edition = records[0].edition
    if is_stale or all(record.edition == edition for record in records):
        policy = intake.workspace.policies.edition(edition)
        cited = dict.fromkeys(clause for record in records if record.label for clause in record.label.clauses)
        label = label.model_copy(update={"clauses": [one for one in cited if policy and one in policy.by_id]})
    else:
        edition = intake.resolver.edition
    return label.compact() | {"edition": edition or NO_POLICY}


def read(path: Path, labeller: str) -> list[Submission]:
    found = inputs.find(str(path), Path.cwd())
    if len(found) > 1 or found[0].format not in ("json", "csv", "sheet"):
        raise BadInput(f"{path} must be one JSON Lines, CSV or xlsx file.")
    submissions: list[Submission] = []
    for line, record in records.read(found[0], FileOptions()):
        place = f"{'line' if found[0].format == 'json' else 'row'} {line}"
        if not isinstance(record, dict):
            raise BadInput(f"{path}, {place}: {getattr(record, 'reason', 'not a label')}. Nothing was imported.")
        if found[0].format != "json":
            submissions += _from_row(record, f"{path}, {place}", place)
            continue
        confirmed, edition = str(record.pop("confirm", "")).lower() in YES, record.pop("edition", "")
        # The packs of 0.1.0 wrote null where there was no policy.
        edition = NO_POLICY if edition is None and "type" in record else str(edition or "")
        seen = None if confirmed else edition or None
        if "type" not in record:
            submissions.append(Submission(place, "label", record, [], seen, confirmed=confirmed))
        elif not same_person(str(record.get("by", labeller)), labeller):
            raise BadInput(f"{path}, {place}: this was saved by someone else. Import it with their name as --labeller.")
        else:
            if "entry" in record:
                place = f"the {str(record['type'])[:10]} of case {str(record.get('case'))[:16]}"
            submission = Submission.of_entry(place, record)
            submissions.append(replace(submission, edition=seen, confirmed=confirmed))
    saved = datetime.fromtimestamp(path.stat().st_mtime, UTC) if path.is_file() else datetime.now(UTC)
    for submission in submissions:
        submission.written = submission.written or timestamp(saved)
    return submissions


def _from_row(record: dict[str, Any], where: str, place: str) -> list[Submission]:
    names = {simplified(name): name for name in COLUMNS}
    known = {names[name]: value for key, value in record.items() if (name := simplified(key)) in names}
    cells = {name: from_spreadsheet(text_of(value)) for name, value in known.items()}
    if "case" not in cells or "escalation" not in cells:
        raise BadInput(
            f"{where}: the sheet needs the columns `case` and `escalation`. Start from `goldcase labels export`."
        )
    for key in record:
        if key and simplified(key) not in names and (hint := suggestion(key, FIELDS)).startswith("Did"):
            raise BadInput(f"{where}: the column `{key[:40]}` is not known. {hint}")
    try:
        label, draft = to_label(cells), to_draft(cells.get("draft", ""))
    except ValueError:
        raise BadInput(
            f"{where}: write each action on its own line, as `tool name=value`, with quotes around a value that has "
            "spaces."
        ) from None
    info = cells.get("sheet_info", "").split()
    (edition, exported), seen = [*info, "", ""][:2], [word for word in info[2:] if not word.startswith(MARK)]
    fixtures = fixture_cells.from_row(place, cells["case"].lower(), cells.get("fixtures", ""), info)
    confirmed = cells.get("confirm", "").lower() in YES
    takes_draft = bool(draft) and (cells.get("confirm", "").lower() == DRAFT or (confirmed and not label))
    label, confirmed = (draft | label, True) if takes_draft else (label, confirmed)
    # A row that comes back as it went out says nothing, unless it confirms a stale label.
    if not label or (files.digest(label, 8) == exported and not confirmed):
        return fixtures
    content = {"case": cells["case"].lower(), **label}
    return [
        *fixtures,
        Submission(
            place, "label", content, seen, edition or None, confirmed=confirmed, draft=draft if takes_draft else None
        ),
    ]
