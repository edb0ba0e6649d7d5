"""What a set is to look like: its size, seed and preset, and how it divides tickets."""

from typing import Any

from pydantic import ValidationError

from goldcase.cases import redacting
from goldcase.errors import BadInput
from goldcase.sampling import presets
from goldcase.sampling.describe import Described
from goldcase.schemas.documents import explain
from goldcase.schemas.manifest import Funnel, Manifest, Stratification
from goldcase.schemas.settings import Sampling
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace

NEVER_SHRINKS = "The set already has {} cases, and a build never removes any. Use --set to start a smaller one."


def sampling_for(workspace: Workspace, set_name: str, draft: Draft | None, **options: Any) -> Sampling:
    """The settings under a preset and options. A set keeps its size and seed until the settings change."""
    written, manifest = workspace.settings.sampling_for(set_name), draft.manifest if draft else None
    preset = options.get("preset") or written.preset or (manifest and manifest.settings.get("preset"))
    own = workspace.settings.sets.get(set_name, Sampling()).model_dump(exclude_unset=True)
    chosen = written.model_dump() | presets.SETTINGS.get(str(preset), {}) | own | {"preset": preset}
    for name in ("size", "seed"):
        if manifest and manifest.settings.get(name) == getattr(written, name):
            chosen[name] = getattr(manifest, name)
    try:
        return Sampling.model_validate(chosen | {name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        raise BadInput(explain(error, Sampling)) from None


def remember(workspace: Workspace, manifest: Manifest, sampling: Sampling) -> None:
    written = workspace.settings.sampling_for(manifest.set)
    manifest.settings = sampling.model_dump(mode="json") | {"size": written.size, "seed": written.seed}
    manifest.size, manifest.seed = max(manifest.drawn, manifest.size), sampling.seed


def room(draft: Draft | None, sampling: Sampling) -> int:
    return sampling.size - (draft.manifest.drawn if draft else 0)


def stratification(draft: Draft | None) -> Stratification | None:
    if draft is None:
        return None
    manifest = draft.manifest
    if not manifest.is_drawn:
        raise BadInput(
            f"`{manifest.set}` has only pinned cases, and none is drawn into it. Name another set with --set."
        )
    return Stratification(manifest.starts, manifest.as_of, manifest.periods, manifest.dimensions)


def new_draft(workspace: Workspace, set_name: str, sampling: Sampling, described: Described) -> Draft:
    manifest = Manifest(
        set=set_name,
        key=workspace.sets.key().fingerprint,
        size=sampling.size,
        seed=sampling.seed,
        settings={},
        models=redacting.model_versions(workspace),
        as_of=described.as_of,
        sampled_through=described.as_of,
        starts=min(period.start for period in described.periods),
        periods=[],
        dimensions=described.dimensions,
        funnel=Funnel(),
        cases=[],
        volume={},
        population=[],
    )
    return Draft(manifest)
