"""Which of a ticket's recorded calls can stand for the world as it was at the cut."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from goldcase.schemas.calls import parsed
from goldcase.schemas.documents import leaves
from goldcase.schemas.ticket import JsonObject, Message

LONGEST_WAIT = timedelta(hours=24)
"""From the cut until someone takes the ticket up."""
LONGEST_PAUSE = timedelta(hours=1)
"""Within the sitting in which they handle it."""
_PAST_EVENT = re.compile(r"(?:ed|sent|paid)(?:_?(?:at|on|time|date))?$", re.IGNORECASE)


def at_the_cut(calls: Sequence[JsonObject], now: str, later: Sequence[Message]) -> list[JsonObject]:
    """The calls before the cut, and those of the sitting after it. A later one saw a world that had moved on.

    What a recorded write changed is held back in a replay, where the version's tools say which calls write."""
    cut = datetime.fromisoformat(now)
    if all("at" in call for call in calls):
        calls = sorted(calls, key=lambda call: call["at"])
    staff = [one["sent_at"] for one in later if one["role"] != "customer" and "sent_at" in one]
    end = _end_of_sitting(cut, [*staff, *(call["at"] for call in calls if "at" in call)])
    kept, made = [], cut
    for call in calls:
        # A call without a time came no sooner than the one before it.
        made = datetime.fromisoformat(call["at"]) if "at" in call else max(made, cut)
        stored = {name: value for name, value in call.items() if name != "at"}
        if (result := parsed(call.get("result"))) is not call.get("result"):
            stored |= {"result": result, "as_text": True}
        if made < cut:
            kept.append(stored | {"earlier": True})
        elif made <= end:
            kept.append(stored | ({"late": True} if _tells_of(result, cut, made) else {}))
    return kept


def _end_of_sitting(cut: datetime, times: list[str]) -> datetime:
    end, pause = cut, LONGEST_WAIT
    for moment in sorted(map(datetime.fromisoformat, times)):
        if moment - end > pause:
            break
        if moment > cut:
            end, pause = moment, LONGEST_PAUSE
    return end


def _tells_of(result: Any, cut: datetime, made: datetime) -> bool:
    """Whether a result dates an event, such as `delivered_at`, between the cut and the call."""
    for path, value in leaves(result):
        if path and isinstance(value, str) and _PAST_EVENT.search(path[-1]):
            with suppress(ValueError):
                moment = datetime.fromisoformat(value)
                if cut < moment.replace(tzinfo=moment.tzinfo or UTC) <= made:
                    return True
    return False
