"""Rows that are no tickets: telling the user where they are, and refusing a file that has too many."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from goldcase.errors import BadInput
from goldcase.schemas.ticket import Ticket

BROKEN_SHARE = 0.2


@dataclass(frozen=True)
class Skipped:
    """A row that is no ticket."""

    file: str
    line: int
    reason: str
    is_broken: bool = False


def refuse_if_broken(skipped: list[Skipped], tickets: int, place: str) -> None:
    broken = [row for row in skipped if row.is_broken]
    if not tickets and not skipped:
        return
    if not tickets or (len(broken) > 2 and len(broken) > BROKEN_SHARE * (tickets + len(skipped))):
        raise BadInput(
            f"{place} cannot be read: {describe(broken or skipped)}. Fix those lines, the mapping or the export."
        )


Item = tuple[Ticket, str] | Skipped
"""A ticket with the reason why it is set aside, or "" for none; or a skipped row."""


def describe(skipped: list[Skipped]) -> str:
    """Each reason with its count and first few lines."""
    places = defaultdict(list)
    for row in skipped:
        places[row.reason].append(row)
    counts = Counter({reason: len(rows) for reason, rows in places.items()})
    return "; ".join(
        f"{count:,} x {reason} ({Path(places[reason][0].file).name}, line "
        f"{', '.join(str(row.line) for row in places[reason][:5] if row.file == places[reason][0].file)}"
        f"{', ...' * (count > 5)})"
        for reason, count in counts.most_common()
    )
