"""What a source holds that is no ticket: saying where it is, and what to do when it is most of the source."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from goldcase.errors import BadInput
from goldcase.schemas.ticket import Ticket

BROKEN_SHARE = 0.2
STARTS_WITH_STAFF = "thread starts with staff"
LISTED_ONLY = "older than this run needs"
NO_CUSTOMER, OLDER_COPY = "no customer message", "an older copy of a ticket"

_ROLES = (
    "Map `role` to the column that says who wrote each row, and list its values under the source's `roles`, "
    "as in `roles: {Guest: customer}`."
)
_DATES = "`created_at` is probably mapped to the wrong column."
_ADVICE = {
    NO_CUSTOMER: f"The roles are probably misread. {_ROLES}",
    "a role other than customer, agent or note": _ROLES,
    OLDER_COPY: "Their ids repeat. If each row is one message, map `role` to the column that says who wrote it. "
    "If not, `id` is mapped to the wrong column.",
    STARTS_WITH_STAFF: "`company.domains` probably lists a domain of your customers, or this is a folder of sent mail.",
    "thread starts mid-way": "The export probably lacks the folder with the opening mails.",
    "no id": "`id` is probably mapped to the wrong column.",
    "an id that a spreadsheet has rounded": "Export the file again, and open the id column as text or not at all.",
    "no date": _DATES,
    "no readable date": _DATES,
    "before": f"{_DATES} If not, raise `sampling.lookback_days`.",
    "after": "Give a later --as-of.",
    "no text": "`body` is probably mapped to the wrong column.",
    "no messages": "The mapping probably looks for the messages in the wrong place.",
}


@dataclass(frozen=True)
class Skipped:
    file: str
    line: int
    reason: str
    is_broken: bool = False
    scope: Literal["row", "message", "file"] = "row"
    """Only rows count in the funnel. A message was left out of a ticket that is kept. A file's reason is advice."""


Item = tuple[Ticket, str] | Skipped
"""A ticket with the reason why it is set aside, or "" for none; or what was skipped."""
Share = Callable[[], Iterator[Item]]
"""Gives some of a source's items, in whichever process it is called."""


def rows(skipped: list[Skipped]) -> list[Skipped]:
    return [one for one in skipped if one.scope == "row"]


def refuse_if_broken(skipped: list[Skipped], tickets: int, place: str) -> None:
    skipped = rows(skipped)
    broken = [row for row in skipped if row.is_broken]
    if (skipped and not tickets) or (len(broken) > 2 and len(broken) > BROKEN_SHARE * (tickets + len(skipped))):
        advice = likely_cause(Counter(row.reason for row in skipped), len(skipped) + tickets)
        advice = advice or "Fix those lines, the mapping or the export."
        raise BadInput(f"{place} cannot be read: {describe(broken or skipped)}. {advice}")


def likely_cause(dropped: Counter[str], total: int) -> str:
    """What to check when one reason accounts for half of the rows or more, or "" when none does."""
    reason, count = next(iter(dropped.most_common(1)), ("", 0))
    advice = _ADVICE.get(reason) or _ADVICE.get(reason.partition(" ")[0])
    return f"{count:,} of {total:,} rows fall out as `{reason}`. {advice}" if advice and 2 * count >= total > 0 else ""


def describe(skipped: list[Skipped]) -> str:
    """Each reason with its count and first few lines."""
    return "; ".join(map(_described, _by_reason(skipped)))


def remarks(skipped: list[Skipped]) -> list[str]:
    """A sentence on each thing that is missing although no row was skipped for it."""
    messages = describe([one for one in skipped if one.scope == "message"])
    found = [f"Missing from tickets that were read: {messages}."] if messages else []
    for same in _by_reason([one for one in skipped if one.scope == "file"]):
        names = list(dict.fromkeys(Path(one.file).name for one in same))
        more = f" and {len(names) - 3:,} more" if len(names) > 3 else ""
        found.append(f"{', '.join(names[:3])}{more}: {same[0].reason}.")
    return found


def notes(skipped: list[Skipped]) -> list[str]:
    return [*([f"Rows skipped: {describe(rows(skipped))}."] if rows(skipped) else []), *remarks(skipped)]


def _by_reason(skipped: list[Skipped]) -> list[list[Skipped]]:
    groups = defaultdict(list)
    for one in skipped:
        groups[one.reason].append(one)
    return sorted(groups.values(), key=len, reverse=True)


def _described(same: list[Skipped]) -> str:
    lines = ", ".join(dict.fromkeys(str(one.line) for one in same[:5] if one.file == same[0].file))
    more = ", ..." if len(same) > 5 else ""
    return f"{len(same):,} x {same[0].reason} ({Path(same[0].file).name}, line {lines}{more})"
