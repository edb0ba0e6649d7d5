"""The slots that a build fills, and what it says when it could not fill them as designed."""

from collections import Counter

from goldcase.cases.selection import Selection
from goldcase.errors import CheckFailed
from goldcase.sampling import presets
from goldcase.schemas.manifest import Stratum, held_strata
from goldcase.text.display import counted


def up_to_size(selection: Selection) -> list[Stratum]:
    """The places of cases that have left come first."""
    manifest, sampling = selection.manifest, selection.sampling
    manifest.size = presets.size_for(selection.described, sampling)
    vacancies = manifest.vacancies[: max(0, manifest.size - manifest.drawn)]
    if not len(selection.available):
        return vacancies
    held, count = held_strata(manifest.cases) + Counter(vacancies), manifest.size - manifest.drawn - len(vacancies)
    slots, notes = presets.slots(selection.available, held, count, sampling)
    selection.notes += notes
    return vacancies + slots


def close(selection: Selection) -> None:
    manifest, tail_share = selection.manifest, selection.sampling.tail_share
    manifest.vacancies = []
    if not manifest.cases:
        reasons = ", ".join(f"{count} {why}" for why, count in manifest.funnel.passed_over.items())
        raise CheckFailed(f"No ticket could become a case: {reasons}.")
    if manifest.drawn < manifest.size:
        manifest.notes.append(
            f"You asked for {counted(manifest.size, 'case')}, and only "
            f"{counted(manifest.drawn, 'ticket is', 'tickets are')} eligible, distinct and outside the training corpus."
        )
    hard = sum(bool(entry.kind) for entry in manifest.cases if not entry.pinned)
    if hard < tail_share * manifest.drawn - 1:
        manifest.notes.append(
            f"Hard cases are {hard / manifest.drawn:.0%} of the set, short of {tail_share:.0%}: the tickets hold no "
            "more that can be used. `sampling.tail_rules` adds your own kinds."
        )
