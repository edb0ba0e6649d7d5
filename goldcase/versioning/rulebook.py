"""The tools and rules that a version is scored by: those in the goldcase.yaml that its release committed."""

from pydantic import ValidationError
from ruamel.yaml import YAML, YAMLError

from goldcase.errors import BadInput
from goldcase.schemas import settings
from goldcase.schemas.manifest import Manifest
from goldcase.schemas.tools import Rulebook
from goldcase.versioning.sets import manifest_path
from goldcase.versioning.workspace import Workspace


def of_version(workspace: Workspace, manifest: Manifest, revision: str = "HEAD") -> Rulebook:
    """Later commits may change the settings without making a version, so `revision` only stands in for a lost tag."""
    git = workspace.git
    content = git.read(f"refs/tags/{manifest.tag}", settings.FILE_NAME)
    if content is None:
        released = git.ask("log", "-1", "--format=%H", revision, "--", manifest_path(manifest.set))
        content = git.read((released or revision).strip(), settings.FILE_NAME)
    try:
        document = YAML(typ="safe").load(content or b"") or {}
        return Rulebook.model_validate({name: document.get(name) or [] for name in Rulebook.model_fields})
    except (YAMLError, ValidationError):
        raise BadInput(f"The tools or rules of {manifest.tag} cannot be read. Upgrade goldcase to open it.") from None


def of_settings(workspace: Workspace) -> Rulebook:
    return Rulebook(tools=workspace.settings.tools, rules=workspace.settings.rules)


def has_changed(workspace: Workspace, manifest: Manifest) -> bool:
    return of_version(workspace, manifest).model_dump() != of_settings(workspace).model_dump()
