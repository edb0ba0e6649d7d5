"""The tools and rules that a version is scored by: those in the goldcase.yaml that its release committed."""

from pydantic import ValidationError
from ruamel.yaml import YAML, YAMLError

from goldcase.errors import BadInput
from goldcase.schemas import settings
from goldcase.schemas.manifest import Manifest
from goldcase.schemas.tools import Rulebook
from goldcase.versioning import articles
from goldcase.versioning.sets import manifest_path
from goldcase.versioning.workspace import Workspace


def of_version(workspace: Workspace, manifest: Manifest, revision: str = "HEAD") -> Rulebook:
    """Later commits may change the settings without making a version, so `revision` only stands in for a lost tag."""
    git = workspace.git
    commit = f"refs/tags/{manifest.tag}"
    content = git.read(commit, settings.FILE_NAME)
    if content is None:
        released = git.ask("log", "-1", "--format=%H", revision, "--", manifest_path(manifest.set))
        commit = (released or revision).strip()
        content = git.read(commit, settings.FILE_NAME)
    try:
        document = YAML(typ="safe").load(content or b"") or {}
        book = Rulebook.model_validate({name: document[name] for name in Rulebook.model_fields if document.get(name)})
    except (YAMLError, ValidationError):
        raise BadInput(f"The tools or rules of {manifest.tag} cannot be read. Upgrade goldcase to open it.") from None
    book.articles = articles.at(git, commit, book.knowledge.path)
    return book


def of_settings(workspace: Workspace) -> Rulebook:
    own = workspace.settings
    found = articles.on_disk(workspace.root, own.knowledge.path)
    return Rulebook(tools=own.tools, rules=own.rules, knowledge=own.knowledge, articles=found)


def has_changed(workspace: Workspace, manifest: Manifest) -> bool:
    return of_version(workspace, manifest).model_dump() != of_settings(workspace).model_dump()
