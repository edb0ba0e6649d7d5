"""What the agent did in an incident: taken from the ticket or a file, and kept with the case's evidence."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from goldcase.errors import BadInput
from goldcase.evaluation.checks import LONGEST_REPLY, MOST_CALLS
from goldcase.schemas.calls import parsed
from goldcase.schemas.case import FAILED_TEXTS, FailedAttempt
from goldcase.schemas.documents import explain
from goldcase.schemas.run import Attempt
from goldcase.schemas.ticket import Message, Ticket
from goldcase.sources import inputs
from goldcase.sources.normalise import Unusable, shallow_object

LARGEST_FILE = 5 * 2**20
_KEPT = {"reply", "calls", "escalated", "next_step", *FAILED_TEXTS}


def in_ticket(ticket: Ticket, shown: int) -> FailedAttempt | None:
    """The first reply after the `shown` messages, and the calls that led to it."""
    public = [message for message in ticket["messages"] if message["role"] != "note"]
    now, later = public[shown - 1].get("sent_at", ticket["created_at"]), public[shown:]
    failed: FailedAttempt = {"reply": later[0]["body"]} if later and later[0]["role"] == "agent" else {}
    # Once the customer has written again, or a colleague is about to, the calls are those that put it right.
    ends = [one.get("sent_at") for one in later[1:2] if failed and one["role"] == "customer"]
    end = next(iter(ends), later[0].get("sent_at") if later[bool(failed) :] else None)
    calls = [call for call in ticket.get("calls", []) if now <= call.get("at", now) <= (end or call.get("at", now))]
    if "calls" in ticket and (failed or calls):
        failed["calls"] = [{name: value for name, value in call.items() if name != "at"} for call in calls]
    return failed or None


def in_file(path: Path) -> FailedAttempt:
    """A line of a run, in which `case` may be left out, or the reply as plain text."""
    if not path.is_file() or path.stat().st_size > LARGEST_FILE:
        raise BadInput(f"--failed takes one file of up to {LARGEST_FILE // 2**20} MB, and {path} is none.")
    with inputs.Input(str(path), path.stat().st_size, "", known_format="text").open_text(None) as file:
        text = file.read().strip()
    record = parsed(text)
    if isinstance(record, dict):
        failed = _from_record(record, path)
    elif path.suffix.lower() in (".json", ".jsonl") or text.startswith("{"):
        raise BadInput(f'{path} must hold one attempt, as one JSON object such as {{"reply": "...", "calls": []}}.')
    else:
        failed = {"reply": text.replace("\r\n", "\n")}
    if not any(failed.values()) and "calls" not in failed:
        raise BadInput(f"{path} holds neither a reply nor calls.")
    if len(failed.get("reply", "")) > LONGEST_REPLY or len(failed.get("calls", ())) > MOST_CALLS:
        raise BadInput(f"{path}: an attempt may have {LONGEST_REPLY:,} characters of reply and {MOST_CALLS} calls.")
    return failed


def _from_record(record: dict[str, Any], path: Path) -> FailedAttempt:
    try:
        attempt = Attempt.model_validate(shallow_object(record, "an attempt") | {"case": ""})
    except ValidationError as error:
        raise BadInput(f"{path}: {explain(error, Attempt)}") from None
    except Unusable as problem:
        raise BadInput(f"{path}: {problem}.") from None
    if attempt.surrogates:
        raise BadInput(f"{path} was made with --surrogates, whose values are not those of the ticket.")
    failed: Any = attempt.model_dump(include=_KEPT, exclude_unset=True, exclude_none=True)
    # `replay` writes a format, and leaves out what is empty. Elsewhere, no `calls` means that nobody recorded them.
    if "calls" in record or "format" in record:
        failed["calls"] = [call.model_dump(exclude_defaults=True) | {"args": call.args} for call in attempt.calls]
    return failed


def attached(ticket: Ticket, failed: FailedAttempt) -> Ticket:
    """The ticket with the attempt as its last message and its calls, which is how the redactor can read it."""
    rest = {"tool": "answer", "args": {}, "result": [failed.get(name) for name in FAILED_TEXTS]}
    reply: Message = {"role": "agent", "body": failed.get("reply", "")}
    return {**ticket, "messages": [*ticket["messages"], reply], "calls": [*failed.get("calls", []), rest]}


def detached(reply: str, calls: list[dict[str, Any]], failed: FailedAttempt) -> FailedAttempt:
    """`failed` with the texts that `attached` gave out, as they have come back."""
    *made, rest = calls
    new = {"reply": reply, "calls": made, **dict(zip(FAILED_TEXTS, rest["result"], strict=True))}
    return {name: new.get(name, value) for name, value in failed.items()}  # type: ignore[return-value]
