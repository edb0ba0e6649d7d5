"""How far a pull from Zendesk has come. It stands apart so that other sources need not load an HTTP client."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Position:
    since: date
    """Tickets created before this day are not wanted."""
    in_full_since: date
    """Those created before this day only show who has written before, and need no comments."""
    cursor: str | None = None
    caught_up: int | None = None
    """The time of the newest change in the last pull that ran to its end."""
