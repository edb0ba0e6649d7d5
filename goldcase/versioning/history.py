"""The released versions of a set, and opening one of them."""

import re
from typing import Any

from goldcase.errors import BadInput
from goldcase.schemas.manifest import Manifest
from goldcase.versioning.draft import Draft
from goldcase.versioning.sets import check_set_name, manifest_path
from goldcase.versioning.workspace import Workspace

_VERSION = re.compile(r"(?:(?P<set>[\w-]+)/)?v?(?P<major>\d+)\.(?P<minor>\d+)")


def numbers(version: str) -> tuple[int, int]:
    match = _VERSION.fullmatch(version)
    return (int(match["major"]), int(match["minor"])) if match else (0, 0)


def tags(workspace: Workspace, set_name: str) -> list[str]:
    found = (ref.removeprefix("refs/tags/") for ref in workspace.git.refs(f"refs/tags/{set_name}"))
    return sorted(filter(_VERSION.fullmatch, found), key=numbers)


def versions(workspace: Workspace, set_name: str) -> list[Manifest]:
    """Oldest first."""
    names = tags(workspace, set_name)
    contents = workspace.git.read_many([(f"refs/tags/{tag}", manifest_path(set_name)) for tag in names])
    return [Manifest.parse(content, tag) for tag, content in zip(names, contents, strict=True) if content]


def resolve(workspace: Workspace, set_name: str, version: str | None) -> tuple[str, Manifest]:
    """The revision and manifest for `golden/v1.2`, `v1.2`, any git revision, or None for the current version."""
    revision = version or "HEAD"
    if match := _VERSION.fullmatch(revision):
        set_name = check_set_name(match["set"] or set_name)
        revision = f"refs/tags/{set_name}/v{match['major']}.{match['minor']}"
    commit = workspace.git.commit_at(revision)
    content = commit and workspace.git.read(commit, manifest_path(set_name))
    if not commit or not content:
        known = tags(workspace, set_name)
        advice = (
            "Run `goldcase release` to release its draft."
            if workspace.sets.held_draft(set_name)
            else "Draw it with `goldcase build`."
        )
        raise BadInput(
            f"There is no version `{version}`. The versions are: {', '.join(known)}."
            if known
            else f"The set `{set_name}` has no released version. {advice}"
        )
    return commit, Manifest.parse(content, manifest_path(set_name))


def open_cases(workspace: Workspace, manifest: Manifest) -> tuple[list[dict[str, Any]], list[str]]:
    """A version's cases as they are exported, and the ids of those that have since been purged from it."""
    erased = workspace.erasures.read()
    present = [entry for entry in manifest.cases if not erased.hides(entry)]
    documents = workspace.cases.documents(Draft(manifest), present)
    cases = [
        {
            **{name: value for name, value in documents[entry.id].items() if name not in ("format", "origin", "fixes")},
            "weight": entry.weight,
            "stale": entry.label.status == "stale",
        }
        for entry in present
    ]
    return cases, [entry.id for entry in manifest.cases if entry.id not in documents]
