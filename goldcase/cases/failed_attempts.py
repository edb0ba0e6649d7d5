"""What the agent did in an incident: taken from the ticket or a file, and kept with the case's evidence."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from goldcase.errors import BadInput
from goldcase.evaluation.checks import LONGEST_REPLY, MOST_CALLS
from goldcase.schemas.calls import parsed
from goldcase.schemas.case import FAILED_TEXTS, FailedAttempt
from goldcase.schemas.documents import explain
from goldcase.schemas.run import Attempt
from goldcase.schemas.ticket import JsonObject, Message, Ticket
from goldcase.sources import inputs
from goldcase.sources.normalise import Unusable, shallow_object

LARGEST_FILE = 5 * 2**20
NO_AGENT = "No failed attempt was kept: pass --failed, or name the agent in `monitor.agents` to keep its reply."
NOT_THE_AGENTS = "No failed attempt was kept, since the next reply is not from one of `monitor.agents`. Pass --failed."
_KEPT = {"reply", "calls", "escalated", "next_step", *FAILED_TEXTS}


def in_ticket(ticket: Ticket, shown: int, is_agent: Callable[[str], bool]) -> FailedAttempt | None:
    """The first reply after the `shown` messages, if the agent sent it, and the calls that led to it."""
    public = [message for message in ticket["messages"] if message["role"] != "note"]
    now, later = public[shown - 1].get("sent_at", ticket["created_at"]), public[shown:]
    reply = later[0] if later and later[0]["role"] == "agent" else None
    if reply and not is_agent(reply.get("from", "")):
        return None
    failed: FailedAttempt = {"reply": reply["body"]} if reply else {}
    calls = _own_calls(ticket, now, reply, later[1:] if reply else later)
    if calls is not None and (reply or calls):
        failed["calls"] = [{name: value for name, value in call.items() if name != "at"} for call in calls]
    return failed or None


def _own_calls(ticket: Ticket, now: str, reply: Message | None, following: list[Message]) -> list[JsonObject] | None:
    """None if they were not recorded, or cannot be told from those of another turn or of a colleague."""
    if "calls" not in ticket:
        return None
    calls = ticket["calls"]
    if not all("at" in call for call in calls):
        others_wrote = any(one["role"] != "customer" and one is not reply for one in ticket["messages"])
        if following or others_wrote:
            return None
    calls = [call for call in calls if call.get("at", now) >= now]
    if not (following and calls):
        return calls
    # Once the customer has written again, or a colleague is about to, the calls are those that put it right.
    last = reply if reply and following[0]["role"] != "customer" else following[0]
    return [call for call in calls if call["at"] <= last["sent_at"]] if "sent_at" in last else None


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
    """The ticket with the attempt as its last message and its calls, which is how the redactor can read it.

    The attempt's other texts are the result of one more call."""
    texts = {"tool": "answer", "args": {}, "result": [failed.get(name) for name in FAILED_TEXTS]}
    reply: Message = {"role": "agent", "body": failed.get("reply", "")}
    return {**ticket, "messages": [*ticket["messages"], reply], "calls": [*failed.get("calls", []), texts]}


def detached(reply: str, calls: list[dict[str, Any]], failed: FailedAttempt) -> FailedAttempt:
    """`failed` with the texts that `attached` gave out, as they have come back."""
    *made, texts = calls
    new = {"reply": reply, "calls": made, **dict(zip(FAILED_TEXTS, texts["result"], strict=True))}
    return {name: new.get(name, value) for name, value in failed.items()}  # type: ignore[return-value]
