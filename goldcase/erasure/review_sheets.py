"""The sheets of `monitor --review`. They name no case, so any erasure or fix takes all text out of them."""

import csv
from collections.abc import Iterable
from pathlib import Path

from goldcase import files
from goldcase.erasure.ledger import Ledger, Output
from goldcase.erasure.records import Erased
from goldcase.errors import BadInput
from goldcase.versioning.workspace import Workspace

THREAD, ANSWER, TEXT = COLUMNS = "thread", "needed a person (yes or no)", "what the customer wrote"
_SHEETS = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".numbers")
Row = tuple[str, ...]


def write(path: Path, rows: Iterable[Row]) -> None:
    with files.replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([COLUMNS, *rows])


def clear_reports(workspace: Workspace) -> list[str]:
    """Empty `reports/` but for people's answers, which may not have been read in yet. Returns the sheets cleaned."""
    cleaned, ledger = [], Ledger.read(workspace)
    for path in sorted(filter(Path.is_file, _folder(workspace).rglob("*"))):
        if path.suffix.lower() not in _SHEETS:
            path.unlink()
        elif (rows := _rows(path)) is None:  # left to its owner, and named by `with_old_text`
            ledger.outputs.setdefault(str(path), Output(hash="", is_disposable=False, demands_met=ledger.demands_met))
            ledger.save(workspace)
        elif any(text for *_, text in rows):
            kept = path if path.suffix == ".csv" else path.with_name(f"{path.name}.csv")
            answers = [(thread, answer, "") for thread, answer, _ in rows if answer]
            if answers:
                write(kept, answers)
            if not answers or kept != path:
                path.unlink()
            cleaned.append(f"{path}; its answers are kept in {kept.name}" if answers else str(path))
    return cleaned


def with_old_text(workspace: Workspace, erased: Erased) -> list[Path]:
    """The known sheets from before an erasure or fix that goldcase may not change, or cannot read."""
    found = []
    for name, output in Ledger.read(workspace).outputs.items():
        path = Path(name)
        if path.suffix.lower() in _SHEETS and path.is_file() and erased.demands() - output.demands_met:
            rows = _rows(path)
            if any(text for *_, text in rows or ()) or (rows is None and path.is_relative_to(_folder(workspace))):
                found.append(path)
    return sorted(found)


def advice(path: Path) -> str:
    return f"{path} is a review sheet from before an erasure or fix: read it in with `monitor --answers`, and delete it"


def _folder(workspace: Workspace) -> Path:
    return workspace.private / "reports"


def _rows(path: Path) -> list[Row] | None:
    """None unless all of it reads as a review sheet."""
    from goldcase.schemas.settings import FileOptions
    from goldcase.sources import inputs, records
    from goldcase.sources.cells import simplified, text_of

    rows: list[Row] = []
    thread, answer = simplified(THREAD), simplified(ANSWER)
    try:
        for _, record in records.read(inputs.find(str(path), path.parent)[0], FileOptions()):
            cells = {simplified(name): cell for name, cell in record.items()} if isinstance(record, dict) else {}
            if not cells.keys() >= {thread, answer}:
                return None
            # Whatever else a row holds, such as a comment, may quote the text.
            rows.append((text_of(cells.pop(thread)), text_of(cells.pop(answer)), "".join(map(text_of, cells.values()))))
    except (BadInput, OSError):
        return None
    return rows
