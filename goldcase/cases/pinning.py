"""What incidents and authored cases share: the set that they go into, its owner, and their labels."""

from datetime import date

from goldcase.cases import redacting
from goldcase.errors import BadInput
from goldcase.releases import publishing
from goldcase.schemas.manifest import Funnel, Manifest
from goldcase.versioning.draft import Draft
from goldcase.versioning.sets import DEFAULT_SET
from goldcase.versioning.workspace import Workspace


def starting_point(workspace: Workspace, set_name: str, *, hold: bool) -> Draft:
    """A set that is not there yet starts empty if it has an owner. So a mistyped name starts none."""
    if draft := publishing.starting_point(workspace, set_name, hold=hold):
        return draft
    if set_name == DEFAULT_SET:
        return workspace.sets.require_latest(set_name)
    if set_name not in workspace.settings.owners:
        others = f" The sets here: {', '.join(names)}." if (names := workspace.sets.names()) else ""
        raise BadInput(
            f"There is no set `{set_name}` yet.{others} To start one without drawn cases, name its owner in "
            f"goldcase.yaml: `owners: {{{set_name}: NAME}}`."
        )
    golden, today = workspace.sets.released(DEFAULT_SET), date.today()
    manifest = Manifest(
        set=set_name,
        key=workspace.sets.key().fingerprint,
        size=0,
        seed=0,
        settings={},
        models=redacting.model_versions(workspace),
        as_of=today,
        sampled_through=today,
        starts=today,
        periods=[],
        dimensions=golden.dimensions if golden else [],
        funnel=Funnel(),
        cases=[],
        volume={},
        population=[],
    )
    return Draft(manifest)


def owner(workspace: Workspace, set_name: str, given: str | None) -> str:
    if not (name := given or workspace.settings.owners.get(set_name)):
        raise BadInput(f"Pass --owner NAME, or name the set's owner in goldcase.yaml: `owners: {{{set_name}: NAME}}`.")
    return name
