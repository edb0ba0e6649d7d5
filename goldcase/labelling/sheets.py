"""Labels as files: spreadsheets for people to fill in, and JSON Lines."""

import csv
import io
import re
import shlex
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson

from goldcase import files
from goldcase.errors import BadInput
from goldcase.labelling import assignment, resolve
from goldcase.labelling.intake import NO_POLICY, Intake, Submission
from goldcase.labelling.store import same_person
from goldcase.mailtext.display import as_text, from_spreadsheet, spreadsheet_text
from goldcase.schemas.documents import suggestion
from goldcase.schemas.label import Label
from goldcase.schemas.record import Record, timestamp
from goldcase.schemas.settings import FileOptions
from goldcase.sources import inputs, records
from goldcase.sources.mapping import simplified, typed
from goldcase.sources.normalise import text_of
from goldcase.versioning.workspace import Workspace

TO_READ = ("intent", "status", "thread", "state", "fixtures", "policy_change")
FIELDS = tuple(name for name in Label.model_fields if name != "case")
COLUMNS = ("case", *TO_READ, *FIELDS, "confirm", "sheet_info")
_ACTIONS = ("required_actions", "forbidden_actions")
_SINGLE = ("escalation", "ordered", "reply_intent")
_YES = ("yes", "y", "true", "1", "x")
CELL_LIMIT = 32_000


def export(workspace: Workspace, set_name: str, output: Path, labeller: str | None) -> int:
    """A sheet for one labeller shows no one else's answer, unless that answer has gone stale."""
    if output.suffix.lower() not in (".xlsx", ".csv", ".jsonl"):
        raise BadInput("The file must end in .xlsx, .csv or .jsonl.")
    intake, rows, labels = Intake(workspace, set_name), [], []
    for entry in assignment.cases_for(intake, labeller):
        own = intake.records.get(entry.id, [])
        resolution, case = intake.resolver.resolve(own, entry.intent), intake.view(entry.id, own)[0]
        seen = resolution.records
        if labeller and resolution.status != "stale":
            seen = [record for record in resolve.live_records(own) if same_person(record.by, labeller)]
        label = resolve.merged(
            [record.model_copy(update={"label": intake.resolver.in_todays_terms(record)}) for record in seen]
        )
        cells = _cells(label)
        labels += [_with_edition(intake, label, seen, is_stale=resolution.status == "stale")] if label else []
        info = [
            intake.resolver.policy.edition if intake.resolver.policy else NO_POLICY,
            files.digest(_label_from(cells), 8) if label else "-",
            *(record.id for record in seen if label),
        ]
        changes = "\n\n".join(
            f"{change.id}\nBefore: {change.report()['before']}\nAfter: {change.report()['after']}"
            for change, _ in resolution.doubts
        )
        shown = [orjson.dumps(case[part], option=orjson.OPT_INDENT_2).decode() for part in ("state", "fixtures")]
        status = resolution.status if label or not labeller else "unlabelled"
        rows.append(
            [
                entry.id,
                case["intent"],
                status,
                as_text(case["input"])[:CELL_LIMIT],
                *(text[:CELL_LIMIT] for text in (*shown, changes)),
                *cells.values(),
                "",
                " ".join(info),
            ]
        )
    workspace.remember(intake.resolver.policy)
    if output.suffix.lower() == ".jsonl":
        files.write_lines(output, labels)
        return len(labels)
    if output.suffix.lower() == ".csv":
        text = io.StringIO()
        csv.writer(text).writerows([COLUMNS, *([spreadsheet_text(cell) for cell in row] for row in rows)])
        files.write(output, text.getvalue().encode("utf-8-sig"))
    else:
        tools = [tool["name"] for tool in assignment.known_tools(intake)]
        _write_workbook(output, rows, tools, list(intake.resolver.policy.by_id) if intake.resolver.policy else [])
    return len(rows)


def _with_edition(intake: Intake, label: Label, records: list[Record], *, is_stale: bool) -> dict[str, Any]:
    """A label with the policy text that it was made under, so that importing it cannot make it fresh."""
    edition = records[0].edition
    if is_stale or all(record.edition == edition for record in records):
        policy = intake.workspace.policy_edition(edition)
        cited = dict.fromkeys(clause for record in records if record.label for clause in record.label.clauses)
        label = label.model_copy(update={"clauses": [one for one in cited if policy and one in policy.by_id]})
    else:
        edition = intake.resolver.policy.edition if intake.resolver.policy else None
    return label.compact() | {"edition": edition or NO_POLICY}


def read(path: Path, labeller: str) -> list[Submission]:
    found = inputs.find(str(path), Path.cwd())
    if len(found) > 1 or found[0].kind not in ("json", "csv", "sheet"):
        raise BadInput(f"{path} must be one JSON Lines, CSV or xlsx file.")
    submissions: list[Submission] = []
    for line, record in records.read(found[0], FileOptions()):
        place = f"{'line' if found[0].kind == 'json' else 'row'} {line}"
        if not isinstance(record, dict):
            raise BadInput(f"{path}, {place}: {getattr(record, 'reason', 'not a label')}. Nothing was imported.")
        if found[0].kind != "json":
            submissions += _from_row(record, f"{path}, {place}", place)
            continue
        confirmed, edition = str(record.pop("confirm", "")).lower() in _YES, str(record.pop("edition", "") or "")
        seen = None if confirmed else edition or None
        if "type" not in record:
            submissions.append(Submission(place, "label", record, [], seen, confirmed=confirmed))
        elif not same_person(str(record.get("by", labeller)), labeller):
            raise BadInput(f"{path}, {place}: this was saved by someone else. Import it with their name as --labeller.")
        else:
            content = record.get("label") or {"case": record.get("case"), **record.get("details", {})}
            submissions.append(
                Submission(place, record["type"], content, record.get("settles", []), seen, confirmed=confirmed)
            )
    saved = datetime.fromtimestamp(path.stat().st_mtime, UTC) if path.is_file() else datetime.now(UTC)
    for submission in submissions:
        submission.written = timestamp(saved)
    return submissions


def _cells(label: Label | None) -> dict[str, str]:
    """Lists have an item a line. An action is its tool, then `name=value` for each argument."""
    cells = dict.fromkeys(FIELDS, "")
    for name, value in label.compact().items() if label else ():
        if name in _ACTIONS:
            cells[name] = "\n".join(
                " ".join([shlex.quote(action["tool"]), *(_argument(*pair) for pair in action.get("args", {}).items())])
                for action in value
            )
        elif name != "case":
            cells[name] = (
                "\n".join(" ".join(item.split()) for item in value)
                if isinstance(value, list)
                else "yes"
                if value is True
                else value
            )
    return cells


def _argument(name: str, value: Any) -> str:
    is_plain = isinstance(value, str) and _value(value) == value
    pair = f"{name}={value if is_plain else orjson.dumps(value).decode()}"
    return pair if re.fullmatch(r"[\w=.\[\]-]+", pair) else shlex.quote(pair)


def _value(text: str) -> Any:
    try:
        return (
            orjson.loads(text)
            if text[:1] == '"' or text == "null" or re.fullmatch(r"-?[1-9]\d{6,15}", text)
            else typed(text)
        )
    except orjson.JSONDecodeError:
        return text


def _label_from(cells: dict[str, str]) -> dict[str, Any]:
    label: dict[str, Any] = {}
    for name in FIELDS:
        text = cells.get(name, "").strip()
        separators = r"[\r\n]+" if name not in ("clauses", "next_steps", "routes") else r"[\r\n,;]+"
        items = [item.strip() for item in re.split(separators, text) if item.strip()]
        if name in _ACTIONS:
            label[name] = [action for item in items for action in _actions(item)]
        else:
            label[name] = text.lower() in _YES if name == "ordered" else text if name in _SINGLE else items
    return {name: value for name, value in label.items() if value}


def _actions(line: str) -> list[Any]:
    if line.startswith(("[{", "{")):
        parsed = orjson.loads(line)
        return parsed if isinstance(parsed, list) else [parsed]
    actions: list[dict[str, Any]] = []
    for word in (word.rstrip(",;") for word in shlex.split(line)):
        name, equals, value = word.partition("=")
        if equals and actions:
            actions[-1]["args"][name] = _value(value)
        elif word and actions and actions[-1]["args"] and not re.search(rf"[,;]\s*{re.escape(word)}", line):
            raise ValueError
        elif word:
            actions.append({"tool": word, "args": {}})
    return actions


def _from_row(record: dict[str, Any], where: str, place: str) -> list[Submission]:
    names = {simplified(name): name for name in COLUMNS}
    cells = {
        names[simplified(key)]: from_spreadsheet(text_of(value))
        for key, value in record.items()
        if simplified(key) in names
    }
    if "case" not in cells or "escalation" not in cells:
        raise BadInput(
            f"{where}: the sheet needs the columns `case` and `escalation`. Start from `goldcase labels export`."
        )
    for key in record:
        if key and simplified(key) not in names and (hint := suggestion(key, FIELDS)).startswith("Did"):
            raise BadInput(f"{where}: the column `{key[:40]}` is not known. {hint}")
    try:
        label = _label_from(cells)
    except ValueError:
        raise BadInput(
            f"{where}: write each action on its own line, as `tool name=value`, with quotes around a value that has "
            "spaces."
        ) from None
    info = cells.get("sheet_info", "").split()
    (edition, exported), seen = [*info, "", ""][:2], info[2:]
    confirmed = cells.get("confirm", "").lower() in _YES
    # A row that comes back as it went out says nothing, unless it confirms a stale label.
    if not label or (files.digest(label, 8) == exported and not confirmed):
        return []
    return [
        Submission(place, "label", {"case": cells["case"].lower(), **label}, seen, edition or None, confirmed=confirmed)
    ]


def _write_workbook(output: Path, rows: list[list[str]], tools: list[str], clauses: list[str]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook()
    sheet, lists = book.worksheets[0], book.create_sheet("choices")
    sheet.title, sheet.freeze_panes, lists.sheet_state = "labels", "B2", "hidden"
    wrapped, grey = Alignment(wrap_text=True, vertical="top"), PatternFill("solid", fgColor="F1F1EC")

    def put(target: Any, row: int, column: int, text: str) -> Any:
        cell = target.cell(row, column, ILLEGAL_CHARACTERS_RE.sub("", text) or None)
        cell.data_type, cell.number_format, cell.alignment = (
            "s" if text else "n",
            "@",
            wrapped,
        )  # so `=` starts no formula
        return cell

    for number, row in enumerate([list(COLUMNS), *rows], 1):
        for column, (name, text) in enumerate(zip(COLUMNS, row, strict=True), 1):
            cell = put(sheet, number, column, text)
            if number == 1:
                cell.font = Font(bold=True)
            elif name not in (*FIELDS, "confirm"):
                cell.fill = grey
    choices = {
        "escalation": ["resolve", "escalate", "either"],
        "ordered": ["yes", "no"],
        "confirm": ["yes"],
        "next_steps": ["reply", "ask", "wait", "nothing"],
        "clauses": clauses,
        **dict.fromkeys(_ACTIONS, tools),
    }
    for column, name in enumerate(COLUMNS, 1):
        letter = get_column_letter(column)
        sheet.column_dimensions[letter].width = (
            80 if name == "thread" else 12 if name in ("status", "ordered", "confirm", "escalation") else 26
        )
        sheet.column_dimensions[letter].hidden = name == "sheet_info"
        for number, choice in enumerate(choices.get(name, ()), 1):
            put(lists, number, column, choice)
        if choices.get(name):
            # Where a cell may hold several items, the list only suggests.
            rule = DataValidation(
                type="list",
                formula1=f"choices!${letter}$1:${letter}${len(choices[name])}",
                allow_blank=True,
                showErrorMessage=name in ("escalation", "ordered", "confirm"),
            )
            rule.add(f"{letter}2:{letter}{len(rows) + 2}")
            sheet.add_data_validation(rule)
    with files.replacing(output) as scratch:
        book.save(scratch)
