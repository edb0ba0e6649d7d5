"""Rows that are no tickets: telling the user where they are, and refusing a file that has too many."""

from collections import defaultdict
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
    by_reason = defaultdict(list)
    for row in skipped:
        by_reason[row.reason].append(row)
    return "; ".join(map(_described, sorted(by_reason.values(), key=len, reverse=True)))


def _described(rows: list[Skipped]) -> str:
    lines = ", ".join(str(row.line) for row in rows[:5] if row.file == rows[0].file)
    more = ", ..." if len(rows) > 5 else ""
    return f"{len(rows):,} x {rows[0].reason} ({Path(rows[0].file).name}, line {lines}{more})"
