"""The build: draw a set, or fill an existing one up to its size."""

from collections import Counter
from datetime import date
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from goldcase.cases import origin, raw_tickets
from goldcase.errors import BadInput, CheckFailed
from goldcase.flows.steps import Report, step
from goldcase.labelling.store import Store
from goldcase.releases import publishing
from goldcase.sampling import presets
from goldcase.schemas.documents import explain
from goldcase.schemas.manifest import Manifest, Stratum, held_strata
from goldcase.schemas.settings import Sampling
from goldcase.sources import skips
from goldcase.sources.pulled import Pulled
from goldcase.versioning import release
from goldcase.versioning.draft import Draft
from goldcase.versioning.key import Key
from goldcase.versioning.sets import DEFAULT_SET
from goldcase.versioning.workspace import Workspace

if TYPE_CHECKING:
    from goldcase.flows.filling import Filler
    from goldcase.sampling.describe import Described


def build(
    workspace: Workspace,
    set_name: str = DEFAULT_SET,
    size: int | None = None,
    seed: int | None = None,
    as_of: date | None = None,
    preset: str | None = None,
    hold: bool = False,
) -> Report:
    with release.changing(workspace), raw_tickets.expiring(workspace):
        draft = publishing.starting_point(workspace, set_name, hold=hold)
        earlier = draft.manifest if draft else None
        sampling = design(workspace, set_name, earlier, size=size, seed=seed, preset=preset)
        key = workspace.sets.key()
        pulled = step("pull", lambda: raw_tickets.pull_tickets(workspace, key))
        notes = source_notes(pulled, key, earlier)
        if draft:
            publishing.drop_unwanted(workspace, draft)
        if draft is None or drawn(draft.manifest) < sampling.size:
            draft = _survey_and_fill(workspace, set_name, draft, key, pulled, sampling, as_of)
        elif size and size < drawn(draft.manifest):
            notes.append(
                f"The set already has {drawn(draft.manifest)} cases, and a build never removes any. Use --set to "
                "start a smaller one."
            )
        if sampling.preset == "smoke":
            _add_severe_incidents(workspace, draft)
        remember_design(workspace, draft.manifest, sampling)
        settled = draft
        report = step("release", lambda: publishing.publish(workspace, settled, hold=hold))
        return report | {"notes": report["notes"] * bool(report["added"]) + notes}


def drawn(manifest: Manifest) -> int:
    return sum(not entry.pinned for entry in manifest.cases)


def design(workspace: Workspace, set_name: str, manifest: Manifest | None, **options: Any) -> Sampling:
    """The settings under a preset and options. A set keeps its size and seed until the settings change."""
    written = workspace.settings.sampling_for(set_name)
    preset = options.get("preset") or written.preset or (manifest and manifest.settings.get("preset"))
    own = workspace.settings.sets.get(set_name, Sampling()).model_dump(exclude_unset=True)
    chosen = written.model_dump() | presets.SETTINGS.get(str(preset), {}) | own | {"preset": preset}
    for name in ("size", "seed") if manifest else ():
        if manifest and manifest.settings.get(name) == getattr(written, name):
            chosen[name] = getattr(manifest, name)
    try:
        return Sampling.model_validate(chosen | {name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        raise BadInput(explain(error, Sampling)) from None


def remember_design(workspace: Workspace, manifest: Manifest, sampling: Sampling) -> None:
    written = workspace.settings.sampling_for(manifest.set)
    manifest.settings = sampling.model_dump(mode="json") | {"size": written.size, "seed": written.seed}
    manifest.size, manifest.seed = max(drawn(manifest), manifest.size), sampling.seed


def source_notes(pulled: Pulled, key: Key, manifest: Manifest | None) -> list[str]:
    notes = (
        [f"Rows skipped: {skips.describe(pulled.skipped)}. All are listed in .goldcase/reports/skipped.jsonl."]
        if pulled.skipped
        else []
    )
    entries = {entry.id: entry for entry in manifest.cases} if manifest else {}
    raw = raw_tickets.behind(pulled, raw_tickets.ticket_ids(pulled, key, entries.keys()))
    sources = {case_id: entries[case_id].source for case_id in raw}
    edited = [
        case_id
        for case_id, source in sources.items()
        if source != origin.source_hash(raw[case_id], int(source.split(":")[0]), key)
    ]
    deleted = entries.keys() & set(map(key.case_id, pulled.deleted))
    if edited:
        notes.append(
            f"The tickets of {len(edited)} cases were edited after they were drawn; the cases stay as released: "
            f"{', '.join(sorted(edited)[:10])}."
        )
    if deleted:
        notes.append(
            f"The tickets of {len(deleted)} cases were deleted in the helpdesk. If on request, run `goldcase forget` "
            f"on: {', '.join(sorted(deleted))}."
        )
    return notes


def _survey_and_fill(
    workspace: Workspace,
    set_name: str,
    earlier: Draft | None,
    key: Key,
    pulled: Pulled,
    sampling: Sampling,
    as_of: date | None,
) -> Draft:
    from goldcase.cases import describing
    from goldcase.flows.filling import Filler

    before = earlier.manifest if earlier else None
    wanted = min(len(pulled.frame), sampling.size) - (drawn(before) if before else 0)
    described = step("describe", lambda: describing.for_cases(workspace, pulled, sampling, as_of, before, wanted))
    return fill(Filler(workspace, key, pulled, sampling), set_name, earlier, described)


def fill(filler: "Filler", set_name: str, earlier: Draft | None, described: "Described") -> Draft:
    sampling = filler.sampling
    draft = earlier or filler.new_draft(set_name, described)
    manifest, size = draft.manifest, presets.size_for(described, sampling)
    frame = filler.available(described, manifest)
    notes: list[str] = []

    def plan() -> list[Stratum]:
        vacancies = manifest.vacancies[: max(0, size - drawn(manifest))]
        slots, remarks = (
            presets.slots(
                frame,
                held_strata(manifest.cases) + Counter(vacancies),
                size - drawn(manifest) - len(vacancies),
                sampling,
            )
            if len(frame)
            else ([], [])
        )
        notes.extend(remarks)
        return vacancies + slots

    filler.fill(draft, described, frame, plan)
    manifest.size, manifest.vacancies = size, []
    if not manifest.cases:
        raise CheckFailed(
            "No ticket could become a case: "
            f"{', '.join(f'{count} {why}' for why, count in manifest.funnel.passed_over.items())}."
        )
    if drawn(manifest) < size:
        notes.append(
            f"You asked for {size} cases, and only {drawn(manifest)} tickets are eligible, distinct and outside the "
            "training corpus."
        )
    hard = sum(bool(entry.kind) for entry in manifest.cases if not entry.pinned)
    if hard < sampling.tail_share * drawn(manifest) - 1:
        notes.append(
            f"Hard cases are {hard / drawn(manifest):.0%} of the set, short of {sampling.tail_share:.0%}: the tickets "
            "hold no more that can be used. `sampling.tail_rules` adds your own kinds."
        )
    manifest.notes += notes
    return draft


def _add_severe_incidents(workspace: Workspace, draft: Draft) -> None:
    """Copy each pinned severe incident of the other sets, with the labels that it has there."""
    manifest, store = draft.manifest, Store(workspace, draft.manifest.set)
    purged = workspace.erasures.read().files
    for released in filter(None, map(workspace.sets.released, set(workspace.sets.names()) - {manifest.set})):
        other = workspace.sets.with_fixed_copies(Draft(released)).manifest
        gone = {entry.id for entry in manifest.retired} | workspace.erasures.read().cases
        severe = [entry for entry in other.cases if entry.pinned and entry.pinned.severe and entry.id not in gone]
        have = {entry.id for entry in manifest.cases if entry.pinned}
        new = [entry for entry in severe if entry.id not in have and not entry.hashes & purged]
        for folder in ("cases", "evidence"):
            for document in workspace.cases.documents(Draft(other), new, folder).values():
                draft.put(document)
        kept = {
            entry.id: entry
            for entry in [*manifest.cases, *(entry.model_copy(update={"added_in": "", "deal": None}) for entry in new)]
        }
        manifest.cases = sorted(kept.values(), key=lambda entry: entry.id)
        theirs, ours = (
            Store(workspace, other.set).read(),
            {record.id for own in store.read().values() for record in own},
        )
        store.append(record for entry in severe for record in theirs.get(entry.id, []) if record.id not in ours)
