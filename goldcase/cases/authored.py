"""Cases that someone wrote: reading them as a rubric, as threads or as labelled tickets, and cutting them."""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from goldcase.cases import recorded_calls
from goldcase.cases.cutting import Cut
from goldcase.errors import BadInput
from goldcase.sampling.state import NO_STATE
from goldcase.schemas.calls import CALLS
from goldcase.schemas.documents import suggestion
from goldcase.schemas.label import FIELDS
from goldcase.schemas.settings import FileOptions
from goldcase.schemas.ticket import JsonObject, Ticket
from goldcase.sources import inputs, records
from goldcase.sources.cells import id_of
from goldcase.sources.dates import DateReader
from goldcase.sources.normalise import Unusable, normalise

AUTHORED = "authored"
LARGEST_FILE, MOST_CASES = 50 * 2**20, 5000
_OF_THE_TICKET = ("id", "subject", "intent", "tags", "customer", "state", "fixtures", "calls", "now", "created_at")
_RUBRIC_NAMES = {"golden_answer": "reply_intent", "kb_gold_docs": "must_cite"}
_FORMS = {
    "question": ("context", *_RUBRIC_NAMES, *FIELDS),
    "thread": ("contact", "expect"),
    "messages": ("label",),
}
"""The key by which each form is known, and the others that it has."""


@dataclass
class Authored:
    place: str
    name: str
    """Its `id` in the file."""
    ticket: Ticket
    label: JsonObject | None
    failure_class: str | None
    is_confirmed: bool
    """Its author stands by a label that is stale, or that they had replaced."""

    def cut(self) -> Cut:
        ticket = self.ticket.copy()
        shown = [message for message in ticket["messages"] if message["role"] != "note"]
        ticket["messages"] = shown + [message for message in ticket["messages"] if message["role"] == "note"]
        now = shown[-1].get("sent_at", ticket["created_at"])
        if recorded := recorded_calls.at_the_cut(ticket.pop("calls", []), now, []):
            ticket["fixtures"] = ticket.get("fixtures", {}) | {CALLS: recorded}
        row = {"intent": ticket["intent"], "intent_source": AUTHORED, "state": NO_STATE, "kind": "", "tail": []}
        row |= {"period": AUTHORED, "frequent_customer": False, "day": date.fromisoformat(now[:10])}  # type: ignore[dict-item]
        # With the calls among its fixtures, an edit of those counts as an edit of the case.
        return Cut(ticket, ticket, len(shown), row)


def read(path: Path) -> list[Authored]:
    role, written = _written(path)
    if not 0 < len(written) <= MOST_CASES:
        raise BadInput(f"{path} must hold from 1 to {MOST_CASES:,} cases.")
    found, dates = dict[str, Authored](), DateReader(FileOptions(), str(path))
    for number, record in enumerate(written, 1):
        try:
            case = _case(record, f"case {number}", role, dates)
            if case.name in found:
                raise Unusable(f"the same `id` as {found[case.name].place}")
        except Unusable as problem:
            raise BadInput(f"{path}, case {number}: {problem}. Nothing was imported.") from None
        found[case.name] = case
    return list(found.values())


def _written(path: Path) -> tuple[Any, list[Any]]:
    """The file's `role`, if it has one, and its cases."""
    if not path.is_file() or path.stat().st_size > LARGEST_FILE:
        raise BadInput(f"{path} must be one JSON or JSON Lines file of up to {LARGEST_FILE // 2**20} MB.")
    file = inputs.Input(str(path), path.stat().st_size, "", known_format="json")
    with file.open_text(None) as text:
        whole = records.parse(text.read())
    if isinstance(whole, dict) and isinstance(whole.get("cases"), list):
        return whole.get("role"), whole["cases"]
    return None, [record for _, record in records.read(file, FileOptions())]


def _case(record: Any, place: str, role: Any, dates: DateReader) -> Authored:
    if not isinstance(record, dict):
        raise Unusable(getattr(record, "reason", "not an object"))
    record = {name: value for name, value in record.items() if not name.startswith("_")}  # comments
    if not (form := next((name for name in _FORMS if name in record), None)):
        raise Unusable("it needs a `question`, a `thread` or `messages`")
    known = (form, "failure_class", "confirm", *_FORMS[form], *_OF_THE_TICKET)
    if unknown := next((name for name in record if name not in known), None):
        raise Unusable(f"`{unknown[:40]}` is not known. {suggestion(unknown, known).rstrip('.')}".rstrip("?"))
    if not isinstance(record.get("id"), str | int) or not (name := id_of(record["id"])):
        raise Unusable("no `id`")
    messages, context, label = {"question": _rubric, "thread": _threads, "messages": _ticket}[form](record)
    if not isinstance(label, dict | None) or not isinstance(record.get("state", {}), dict):
        raise Unusable("its `label`, `expect` and `state` must be objects")
    now = record.get("now") or record.get("created_at")
    loose = {name: record[name] for name in _OF_THE_TICKET if name in record} | {
        "id": f"{AUTHORED}/{role or ''}/{name}",
        "created_at": now or datetime.now(UTC).isoformat(),
        "intent": record.get("intent") or role or AUTHORED,
        "state": record.get("state", {}) | context,
        "messages": messages,
    }
    ticket = normalise(loose, dates)
    last = next((message for message in reversed(ticket["messages"]) if message["role"] != "note"), None)
    if not last or last["role"] != "customer":
        raise Unusable("its last message must be the customer's, which the agent answers")
    if now:
        last.setdefault("sent_at", ticket["created_at"])
    failure_class = record.get("failure_class")
    return Authored(
        place, name, ticket, label, str(failure_class) if failure_class else None, record.get("confirm") is True
    )


def _rubric(record: JsonObject) -> tuple[Any, JsonObject, Any]:
    if not isinstance(record["question"], str) or not record["question"].strip():
        raise Unusable("its `question` must be the customer's message")
    named = {_RUBRIC_NAMES.get(name, name): value for name, value in record.items()}
    label = {name: value for name, value in named.items() if name in FIELDS and value is not None}
    context = {"context": record["context"]} if record.get("context") else {}
    return (
        [{"role": "customer", "body": record["question"]}],
        context,
        {"escalation": "either"} | label if label else None,
    )


def _threads(record: JsonObject) -> tuple[Any, JsonObject, Any]:
    """The messages alternate, and the last is the customer's."""
    thread, label = record["thread"], record.get("expect")
    if not isinstance(thread, list) or not all(isinstance(body, str) for body in thread):
        raise Unusable("its `thread` must be a list of the messages' texts")
    roles = ("agent", "customer")
    messages = [{"role": roles[(len(thread) - number) % 2], "body": body} for number, body in enumerate(thread)]
    if isinstance(label, dict):
        label = dict(label)
        action, allowed = label.pop("action", None), label.pop("allowed_actions", None)
        actions = allowed if isinstance(allowed, list) and allowed else [action] if action else []
        steps = [one for one in actions if one != "escalate"]
        may_escalate, may_resolve = "escalate" in actions, bool(steps)
        escalation = "either" if may_escalate == may_resolve else "escalate" if may_escalate else "resolve"
        # To reply is no restriction: a reply may ask something too.
        label = {"escalation": escalation, "next_steps": [] if steps == ["reply"] else steps} | label
    return messages, {"contact": record["contact"]} if record.get("contact") else {}, label


def _ticket(record: JsonObject) -> tuple[Any, JsonObject, Any]:
    return record["messages"], {}, record.get("label")
