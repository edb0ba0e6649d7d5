"""The steps that only `resample` has: whether it is due, and which cases leave."""

from datetime import date

from goldcase.cases.raw_tickets import RawTickets
from goldcase.cases.selection import Selection
from goldcase.overlaps import queries
from goldcase.reports.outcome import Outcome
from goldcase.sampling import allocation, rotation
from goldcase.sampling.describe import DAY
from goldcase.sampling.draw import OVERLAP
from goldcase.sampling.lines import supply_of
from goldcase.sampling.state import HISTORY
from goldcase.schemas.manifest import Entry, Manifest, Stratum, held_strata
from goldcase.sources.pull import Need
from goldcase.steps import step
from goldcase.text.display import counted
from goldcase.versioning import history
from goldcase.versioning.workspace import Workspace


def need(workspace: Workspace, manifest: Manifest) -> Need | None:
    """The tickets since the last draw. Only the `threads` preset quotes older ones."""
    if manifest.settings.get("preset") == "threads":
        return None
    state_has_history = workspace.settings.state.history or HISTORY in {one.name for one in manifest.dimensions}
    return Need(manifest.sampled_through, earlier_contacts=state_has_history)


def why_not_due(manifest: Manifest, tickets: RawTickets, until: date) -> str | None:
    new = tickets.pulled.rows.filter(DAY.is_between(manifest.sampled_through, until, closed="right"))
    nothing_new = None if len(new) else f"no ticket has arrived since {manifest.sampled_through}"
    return rotation.why_not_due(manifest, until) or nothing_new


def why_too_soon(selection: Selection, quota: int, until: date) -> str | None:
    last, count = selection.manifest.sampled_through, len(selection.available)
    if count < quota and (until - last).days < rotation.FEWEST_DAYS:
        return f"only {count} eligible tickets have arrived since {last}"
    return None


def not_due(workspace: Workspace, manifest: Manifest, reason: str) -> Outcome:
    workspace.sets.note_idle_resample(manifest.set)
    return Outcome(manifest.set, manifest.tag, cases=len(manifest.cases), notes=[f"Nothing to rotate: {reason}."])


@step("recheck", lambda retired: f"{len(retired):,} now in the corpus")
def retire_trained(selection: Selection, quota: int, until: date) -> list[str]:
    """Retire the cases that today's corpus holds: sought by their raw tickets, or as released where those are gone.

    The candidates are sought in the same pass. Only if a case is retired, which changes the slots, are others needed.
    """
    manifest = selection.manifest
    if not selection.corpus.paths:
        return []
    cases = selection.workspace.cases.documents(selection.draft)
    raw = selection.tickets.of_cases(cases)
    sought = queries.for_tickets(list(raw.values()), raw)
    sought += queries.for_cases([case for case_id, case in cases.items() if case_id not in raw])
    selection.leaving = oldest(selection, quota)
    candidates = selection.first_candidates(slots(selection, until))
    result = selection.corpus.search(sought, by_case_id=len(raw) < len(cases), also=candidates)
    found = result.found.keys() - result.look_alikes(history.versions(selection.workspace, manifest.set))
    if pinned := [entry.id for entry in manifest.cases if entry.pinned and entry.id in found]:
        selection.notes.append(f"These pinned cases are now in the training corpus, and stay: {', '.join(pinned)}.")
    manifest.retire(dict.fromkeys(found - set(pinned), OVERLAP), refill=True)
    return sorted(found - set(pinned))


def oldest(selection: Selection, quota: int) -> list[Entry]:
    cases = selection.workspace.cases.documents(selection.draft)
    return rotation.oldest(selection.manifest.cases, quota, {case_id: case["now"] for case_id, case in cases.items()})


def slots(selection: Selection, until: date) -> list[Stratum]:
    vacated = held_strata(selection.leaving)
    staying = held_strata(selection.manifest.cases) - vacated
    vacated.update(selection.manifest.vacancies)
    return allocation.reallocate(supply_of(selection.available), staying, vacated, selection.sampling, str(until))


def retire_replaced(selection: Selection, added: int, quota: int, until: date) -> list[Entry]:
    """A case leaves only when another has taken its place."""
    manifest = selection.manifest
    rotated = selection.leaving[: max(0, added - len(manifest.vacancies))]
    manifest.vacancies = manifest.vacancies[added:]
    if len(rotated) < quota:
        manifest.notes.append(
            f"Only {len(rotated)} of {counted(quota, 'case')} could be rotated: there were no more new tickets to "
            "take their place."
        )
    manifest.retire({entry.id: f"oldest, rotated out in {rotation.quarter(until)}" for entry in rotated})
    rotation.move_on(manifest, until, rotated)
    return rotated
