"""Labels as files: spreadsheets for people to fill in, and JSON Lines."""

import csv
import io
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson

from goldcase import files
from goldcase.errors import BadInput
from goldcase.labelling import assignment, resolve
from goldcase.labelling.cells import COLUMNS, YES, of_label, to_label
from goldcase.labelling.intake import NO_POLICY, Intake, Submission
from goldcase.labelling.store import same_person
from goldcase.schemas.documents import suggestion
from goldcase.schemas.label import FIELDS, Label
from goldcase.schemas.record import Record, timestamp
from goldcase.schemas.settings import FileOptions
from goldcase.sources import inputs, records
from goldcase.sources.cells import simplified, text_of
from goldcase.text.display import as_text, from_spreadsheet, spreadsheet_text
from goldcase.versioning.workspace import Workspace

CELL_LIMIT = 32_000
SECOND = "second label"


def export(workspace: Workspace, set_name: str, output: Path, labeller: str | None) -> Counter[str]:
    """A sheet for one labeller shows no one else's answer, unless that answer has gone stale. Counts rows by status."""
    if output.suffix.lower() not in (".xlsx", ".csv", ".jsonl"):
        raise BadInput("The file must end in .xlsx, .csv or .jsonl.")
    intake, rows, labels = Intake(workspace, set_name), [], []
    assignments, statuses = assignment.Assignments(intake), Counter[str]()
    edition = intake.resolver.edition or NO_POLICY
    for entry in assignment.cases_for(intake, labeller):
        own = intake.records.get(entry.id, [])
        resolution, case = intake.resolver.resolve(own, entry.intent), intake.view(entry.id, own)[0]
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
        current = [record.model_copy(update={"label": intake.resolver.in_todays_terms(record)}) for record in seen]
        label = resolve.merged(current)
        cells = of_label(label)
        info = [edition, "-"]
        if label:
            labels.append(_with_edition(intake, label, seen, is_stale=status == "stale"))
            info = [edition, files.digest(to_label(cells), 8), *(record.id for record in seen)]
        reports = (change.report() for change, _ in doubts)
        changes = "\n\n".join("{clause}\nBefore: {before}\nAfter: {after}".format(**one) for one in reports)
        shown = [orjson.dumps(part, option=orjson.OPT_INDENT_2).decode() for part in (case["state"], case["fixtures"])]
        if label or output.suffix.lower() != ".jsonl":
            statuses[status] += 1
        to_read = [case["intent"], status, as_text(case["input"]), *shown, changes]
        rows.append([entry.id, *(text[:CELL_LIMIT] for text in to_read), *cells.values(), "", " ".join(info)])
    workspace.policies.remember(intake.resolver.policy)
    if output.suffix.lower() == ".jsonl":
        files.write_lines(output, labels)
        return statuses
    if output.suffix.lower() == ".csv":
        text = io.StringIO()
        csv.writer(text).writerows([COLUMNS, *([spreadsheet_text(cell) for cell in row] for row in rows)])
        files.write(output, text.getvalue().encode("utf-8-sig"))
    else:
        from goldcase.labelling import workbook

        tools = list(assignment.known_tools(intake))
        workbook.write(output, rows, tools, list(intake.resolver.policy.by_id) if intake.resolver.policy else [])
    return statuses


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
        confirmed, edition = str(record.pop("confirm", "")).lower() in YES, str(record.pop("edition", "") or "")
        seen = None if confirmed else edition or None
        if "type" not in record:
            submissions.append(Submission(place, "label", record, [], seen, confirmed=confirmed))
        elif not same_person(str(record.get("by", labeller)), labeller):
            raise BadInput(f"{path}, {place}: this was saved by someone else. Import it with their name as --labeller.")
        else:
            content = record.get("label") or {"case": record.get("case"), **record.get("details", {})}
            settles = record.get("settles", [])
            submissions.append(Submission(place, record["type"], content, settles, seen, confirmed=confirmed))
    saved = datetime.fromtimestamp(path.stat().st_mtime, UTC) if path.is_file() else datetime.now(UTC)
    for submission in submissions:
        submission.written = timestamp(saved)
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
        label = to_label(cells)
    except ValueError:
        raise BadInput(
            f"{where}: write each action on its own line, as `tool name=value`, with quotes around a value that has "
            "spaces."
        ) from None
    info = cells.get("sheet_info", "").split()
    (edition, exported), seen = [*info, "", ""][:2], info[2:]
    confirmed = cells.get("confirm", "").lower() in YES
    # A row that comes back as it went out says nothing, unless it confirms a stale label.
    if not label or (files.digest(label, 8) == exported and not confirmed):
        return []
    content = {"case": cells["case"].lower(), **label}
    return [Submission(place, "label", content, seen, edition or None, confirmed=confirmed)]
