"""The sheet on which a person says which threads needed one, and the answers that come back."""

from datetime import date
from itertools import count
from pathlib import Path
from typing import Literal

import msgspec
import orjson
import polars as pl

from goldcase import files, progress
from goldcase.cases import showing
from goldcase.erasure import outputs, review_sheets
from goldcase.erasure.ledger import Ledger
from goldcase.erasure.review_sheets import ANSWER, THREAD
from goldcase.errors import BadInput
from goldcase.schemas.settings import FileOptions
from goldcase.schemas.ticket import Ticket
from goldcase.sources import inputs, records
from goldcase.sources.cells import flag, simplified, text_of
from goldcase.sources.pulled import Pulled
from goldcase.sources.ticket_frame import id_hash
from goldcase.steps import step
from goldcase.text.display import as_text
from goldcase.versioning.key import Key
from goldcase.versioning.workspace import Workspace

MOST_SHOWN, LONGEST_SHOWN = 6, 5_000
"""Messages, and characters of each. A spreadsheet's cell holds 32,767."""


class _Answers(msgspec.Struct):
    format: Literal[1]
    needed_a_person: dict[str, bool]
    """By a keyed hash of the ticket's id."""


def with_answers(workspace: Workspace, threads: pl.DataFrame) -> pl.DataFrame:
    """Add `needed_a_person`, which is null where no one has said."""
    answers, reached = _stored(workspace), threads.filter("reached_agent")["id_hash"]
    key = workspace.sets.key()
    found = {one: answer for one in reached if (answer := answers.get(_name(key, one))) is not None} if answers else {}
    return threads.with_columns(
        needed_a_person=pl.col("id_hash").replace_strict(found, default=None, return_dtype=pl.Boolean)
    )


@step("write review sheet", lambda path: "1 sheet" if path else "no sheet")
def write_sheet(workspace: Workspace, pulled: Pulled, threads: pl.DataFrame, size: int, day: date) -> Path | None:
    """Half of the threads were escalated. The sheet shows only what the customer wrote, so it does not say which."""
    unread = threads.filter("reached_agent", pl.col("needed_a_person").is_null())
    chosen = unread.sort(pl.col("id_hash").rank("ordinal").over("escalated"), "escalated").head(size)
    if chosen.is_empty():
        return None
    rows = pl.concat(pulled.with_text(chosen, "ticket")).select("ticket", "decided_turn").iter_rows()
    requests = [_request(orjson.loads(ticket), turn) for ticket, turn in rows]
    key, lines = workspace.sets.key(), []
    showable = showing.redact(workspace, requests)
    for ticket_id, redacted in showable.by_id.items():
        bodies = [{"role": "customer", "body": one["body"]} for one in redacted.ticket["messages"]]
        text = as_text({"subject": redacted.ticket.get("subject", ""), "messages": bodies})
        lines.append((_name(key, id_hash(ticket_id)), "", text))
    for reason, threads_left in showable.passed_over.items():
        progress.notice(f"Left off the review sheet: {threads_left:,} ({reason}).")
    # An earlier sheet may hold answers that have not been read in yet.
    names = (workspace.private / "reports" / f"review-{day}{f'-{n}' if n > 1 else ''}.csv" for n in count(1))
    path = next(name for name in names if not name.exists())
    review_sheets.write(path, sorted(lines))
    outputs.note(workspace, path, is_disposable=False)
    return path


def import_answers(workspace: Workspace, path: Path) -> int:
    """All of the sheet's answers are kept, or none. A later answer on a thread replaces an earlier one."""
    found, answers = inputs.find(str(path), Path.cwd()), {}
    if len(found) > 1 or found[0].format not in ("csv", "sheet"):
        raise BadInput(f"{path} must be a sheet from `goldcase monitor --review`, as CSV or xlsx.")
    known = Ledger.read(workspace).outputs.get(str(path.resolve()))
    # Reading a sheet in again does not make its text any newer.
    if path.is_file() and not (known and known.hash in ("", files.md5(path.read_bytes()))):
        outputs.note(workspace, path, is_disposable=False)
    for line, record in records.read(found[0], FileOptions()):
        if not isinstance(record, dict):
            raise BadInput(f"{path}, row {line}: {record.reason}. No answer was kept.")
        cells = {simplified(name): cell for name, cell in record.items()}
        name, answer = text_of(cells.get(simplified(THREAD))), cells.get(simplified(ANSWER))
        if not text_of(answer):
            continue
        if len(name) != 17 or not name.startswith("t"):
            raise BadInput(f"{path}, row {line}: `{THREAD}` has been changed. Restore it. No answer was kept.")
        if (needed := flag(answer)) is None:
            raise BadInput(f"{path}, row {line}: answer yes or no, or leave the cell empty. No answer was kept.")
        answers[name] = needed
    if not answers:
        raise BadInput(f"{path} has no answers. Write yes or no under `{ANSWER}`, and save it.")
    files.write(_store(workspace), msgspec.json.encode(_Answers(1, _stored(workspace) | answers)), durable=True)
    return len(answers)


def _name(key: Key, ticket_hash: int) -> str:
    # The letter keeps a spreadsheet from reading it as a number.
    return "t" + key.hash("thread", str(ticket_hash))[:16]


def _request(ticket: Ticket, turn: int) -> Ticket:
    asked = [one for one in ticket["messages"] if one["role"] == "customer"][:turn]
    shown = asked[:1] + asked[1:][1 - MOST_SHOWN :]
    return {
        "id": ticket["id"],
        "created_at": ticket["created_at"],
        "subject": ticket.get("subject", "")[:500],
        "customer": ticket.get("customer", {}),
        "messages": [{**one, "body": one["body"][:LONGEST_SHOWN]} for one in shown],
    }


def _store(workspace: Workspace) -> Path:
    return workspace.private / "escalation-answers.json"


def _stored(workspace: Workspace) -> dict[str, bool]:
    if not (path := _store(workspace)).exists():
        return {}
    try:
        return msgspec.json.decode(path.read_bytes(), type=_Answers).needed_a_person
    except msgspec.MsgspecError:
        raise BadInput(f"{path} is damaged, or from a newer goldcase. Restore it, or move it away.") from None
