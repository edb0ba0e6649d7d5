"""From the records of one file or query to tickets, accounting for every record that gives none."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from goldcase.schemas.ticket import JsonObject, Message, Ticket
from goldcase.sources import helpdesks, records
from goldcase.sources.cells import id_of, matches, nested, pick
from goldcase.sources.dates import DateReader
from goldcase.sources.helpdesks import Replies
from goldcase.sources.layout import Layout
from goldcase.sources.mapping import loose_ticket
from goldcase.sources.normalise import Unusable, already_normal, normalise
from goldcase.sources.skips import Item, Skipped
from goldcase.text.roles import ROLES

CUT_OFF = "thread cut off in the export"
ROW_MISSING = "a message of it could not be read"
_NO_MESSAGE: list[Message] = [{"role": "note", "body": ""}]


def from_records(
    rows: Iterable[records.Record],
    layout: Layout,
    place: str,
    all_records: Callable[[], Iterable[Any]],
) -> Iterator[Item]:
    """A record is a parsed one, or a JSON line that should be in the ticket schema.

    With a row for each message, each ticket given here is a single row's, to be joined with the others.
    """
    converter = _Converter(layout, place, all_records)
    for line, record in rows:
        if type(record) is bytes:
            if normal := already_normal(record):
                yield normal, ""
                continue
            if record.isspace():
                continue
            record = records.parse(record)
        if isinstance(record, records.Broken):
            yield Skipped(place, line, record.reason, is_broken=True)
        else:
            yield from converter.items(
                line, record if layout.source.messages and not layout.export else helpdesks.unwrapped(record)
            )


class _Converter:
    def __init__(self, layout: Layout, place: str, all_records: Callable[[], Iterable[Any]]) -> None:
        self._source, self._export, self._is_message = layout.source, layout.export, layout.row_per_message
        self._place, self._needs_date = place, not layout.lacks_dates
        mapping = layout.source.map
        columns = [mapping[name] for name in ("created_at", "sent_at", "updated_at") if name in mapping] or [
            "created_at"
        ]
        self._dates = DateReader(
            layout.source,
            place,
            lambda: (pick(helpdesks.unwrapped(one), column) for one in all_records() for column in columns),
        )
        self._roles = ROLES | {name.lower().replace(" ", "-"): role for name, role in layout.source.roles.items()}

    def items(self, line: int, record: Any) -> list[Item]:
        left_out: list[str] = []
        try:
            ticket, reason = self._ticket(record, left_out)
        except Unusable as error:
            why = self._export.without_id if self._export and str(error) == "no id" else str(error)
            return [Skipped(self._place, line, why), *self._spoilt_thread(record, why)]
        if self._is_message and not (ticket["messages"] or "intent" in ticket or "customer" in ticket):
            return [Skipped(self._place, line, left_out[0] if left_out else "a message without text")]
        return [(ticket, reason), *(Skipped(self._place, line, what, scope="message") for what in left_out)]

    def _ticket(self, record: Any, left_out: list[str]) -> tuple[Ticket, str]:
        source, export = self._source, self._export
        marked = source.skip_when and matches(record, source.skip_when)
        if marked and self._is_message:
            raise Unusable(_reason_marked(marked))
        if marked:
            # It stays as a stub, so that it replaces an older copy that was not yet deleted.
            stub = loose_ticket(record, source.model_copy(update={"messages": []}), []) | {"messages": _NO_MESSAGE}
            return normalise(stub, self._dates, needs_date=self._needs_date), _reason_marked(marked)
        reason = ""
        if export and type(record) is dict:
            record = export.prepared(record, left_out)
            reason = next((reason for reason, when in export.set_aside.items() if matches(record, when)), "")
            reason = reason or (_cut_off(record, export.replies, left_out) if export.replies else "")
        loose = loose_ticket(record, source, left_out)
        is_empty = export and type(loose) is dict and not loose["messages"] and (reason or self._is_message)
        ticket = normalise(
            loose | {"messages": _NO_MESSAGE} if is_empty else loose,
            self._dates,
            self._roles,
            needs_date=self._needs_date,
        )
        if is_empty and self._is_message:
            ticket["messages"] = []
        return ticket, reason

    def _spoilt_thread(self, record: Any, why: str) -> list[Item]:
        """A thread with a message missing would make a case that is not what happened."""
        one_id = id_of(pick(record, self._source.map.get("id"))) if self._is_message and why not in _MARKED else ""
        return [({"id": one_id, "created_at": "", "messages": []}, ROW_MISSING)] if one_id else []


_MARKED = ("deleted", "spam", "skipped by `skip_when`")


def _reason_marked(condition: str) -> str:
    if "deleted" in condition or "scrubbed" in condition:
        return "deleted"
    return "spam" if "spam" in condition else "skipped by `skip_when`"


def _cut_off(record: JsonObject, replies: Replies, left_out: list[str]) -> str:
    """A thread with a gap is set aside. One that may only lack its end still gives true cases, and is reported."""
    found, total = nested(pick(record, replies.path)), pick(record, replies.total)
    if type(found) is not list:
        return ""
    is_short = type(total) is int and total > len(found)
    if replies.last_only and (is_short or len(found) == replies.last_only):
        return CUT_OFF
    if is_short or len(found) == replies.first_only:
        left_out.append(f"any replies after the first {len(found)}, where the export cuts a thread off")
    return ""
