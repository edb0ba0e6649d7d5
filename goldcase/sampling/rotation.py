"""When a set rotates, and which of its cases leave."""

from collections.abc import Mapping
from datetime import date

from goldcase.schemas.manifest import Entry, Manifest

# A quarter's last day and the next one's first are different quarters, and no reason to rotate twice.
FEWEST_DAYS = 45


def quarter(day: date) -> str:
    return f"{day.year}-Q{(day.month + 2) // 3}"


def is_a_turn_later(last: date, day: date) -> bool:
    return quarter(last) != quarter(day) and (day - last).days >= FEWEST_DAYS


def why_not_due(manifest: Manifest, as_of: date) -> str | None:
    if not manifest.is_drawn:
        return "the set has only pinned cases, which stay"
    if as_of <= manifest.sampled_through:
        return f"no ticket has arrived since {manifest.sampled_through}"
    last = manifest.rotations[-1] if manifest.rotations else None
    if last and not is_a_turn_later(last, as_of):
        return f"the set was rotated as of {last} ({quarter(last)})"
    return None


def quota(manifest: Manifest, share: float) -> int:
    drawn = sum(not entry.pinned for entry in manifest.cases)
    return min(drawn, max(1 if share else 0, int(drawn * share + 0.5)))


def oldest(entries: list[Entry], count: int, clocks: Mapping[str, str]) -> list[Entry]:
    """`clocks` holds each case's frozen time, which orders the cases of one day."""
    return sorted(
        (entry for entry in entries if not entry.pinned), key=lambda entry: (entry.arrived, clocks[entry.id], entry.id)
    )[:count]


def move_on(manifest: Manifest, until: date, rotated: list[Entry]) -> None:
    """The set no longer stands for the days whose cases have all left."""
    manifest.rotations.append(until)
    manifest.sampled_through, manifest.rotated_on = until, date.today()
    manifest.starts = max([manifest.starts, *(entry.arrived for entry in rotated)])
    manifest.periods = [period for period in manifest.periods if period.end >= manifest.starts]
    names, first = {period.name for period in manifest.periods}, min(period.start for period in manifest.periods)
    manifest.population = [row for row in manifest.population if row[3] in names]
    manifest.volume = {day: count for day, count in manifest.volume.items() if day >= first}
