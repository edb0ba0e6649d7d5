"""ServiceNow keeps a ticket's replies as one text, its journal, newest first."""

import re
from collections.abc import Iterator

from goldcase.schemas.ticket import JsonObject
from goldcase.sources.cells import pick, text_of
from goldcase.sources.helpdesks import has

_HEADING = re.compile(
    r"(?m)^(?P<time>\d[\d/.-]{5,9} \d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?) - "
    r"(?P<author>.{1,100}) \((?P<field>[^()\n]{1,60})\)\r?$"
)
_PUBLIC_FIELD = re.compile(r"(?i)(?:additional |customer )?comments|zusätzliche kommentare|commentaires|comentarios")
_JOURNALS = ("comments_and_work_notes", "comments", "additional comments", "work_notes")


def prepare(record: JsonObject, left_out: list[str]) -> JsonObject:
    # With sysparm_display_value=all every field is an object, and a reference is one in any case.
    plain = {name: _plain(value) for name, value in record.items()}
    caller = text_of(pick(plain, "caller_id|caller|contact|consumer|requested_for|opened_by"))
    entries = [entry for name in _JOURNALS for entry in _entries(text_of(pick(plain, name)), caller)]
    distinct = {(entry["time"], entry["text"]): entry for entry in reversed(entries)}
    return plain | {"journal": list(distinct.values())} if any(has(plain, name) for name in _JOURNALS) else plain


def _plain(value: object) -> object:
    if type(value) is not dict:
        return value
    # The journal's times are in the reader's zone, so the ticket's own must be the displayed ones too.
    return value.get("display_value") or value.get("value")


def _entries(journal: str, caller: str) -> Iterator[JsonObject]:
    headings = list(_HEADING.finditer(journal))
    if journal and not headings:
        yield {"time": None, "text": journal}
    for heading, end in zip(headings, [*(one.start() for one in headings[1:]), len(journal)], strict=False):
        yield {
            "time": heading["time"],
            "author": heading["author"],
            "text": journal[heading.end() : end].strip(),
            "public": bool(_PUBLIC_FIELD.match(heading["field"])),
            "by_caller": heading["author"].lower() in (caller.lower(), caller.lower().replace(".", " ")),
        }
