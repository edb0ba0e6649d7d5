"""Opening a version for use."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from goldcase.evaluation.surrogates import with_surrogates
from goldcase.labelling.resolve import Resolver
from goldcase.labelling.store import Store
from goldcase.policy.clauses import Policy
from goldcase.schemas.case import Case
from goldcase.schemas.manifest import Manifest
from goldcase.schemas.tools import Rulebook
from goldcase.versioning import history, rulebook
from goldcase.versioning.workspace import Workspace


@dataclass
class Version:
    manifest: Manifest
    documents: list[dict[str, Any]]
    """The cases as they are exported."""
    purged: list[str]
    policy: Policy | None
    rulebook: Rulebook

    def cases(self, *, surrogates: bool = False) -> list[Case]:
        documents = map(with_surrogates, self.documents) if surrogates else self.documents
        return [Case.model_validate({**one, "rules": self.rulebook.rules_for(one["intent"])}) for one in documents]


def open_version(workspace: Workspace, set_name: str, version: str | None) -> Version:
    commit, manifest = history.resolve(workspace, set_name, version)
    policy = workspace.policies.paired(manifest, commit)
    doubted = _doubted_since(workspace, manifest, commit)
    for entry in manifest.cases:
        if entry.id in doubted and entry.label.status == "labelled":
            entry.label.status = "stale"
    documents, purged = history.open_cases(workspace, manifest)
    return Version(manifest, documents, purged, policy, rulebook.of_version(workspace, manifest, commit))


def _doubted_since(workspace: Workspace, manifest: Manifest, commit: str) -> set[str]:
    """The labels of the current version that a policy edit puts in doubt, though `relabel` has not run yet."""
    current = workspace.sets.released(manifest.set)
    is_current = current is not None and current.tag == manifest.tag
    if not is_current or not workspace.policies.differs(manifest.policy, workspace.policies.current()):
        return set()
    resolver, records = Resolver(workspace), Store(workspace, manifest.set).read(commit)
    return {
        entry.id
        for entry in manifest.cases
        for record in records.get(entry.id, [])
        if record.id in entry.label.records and resolver.doubts(record, entry.intent)
    }


def as_json(part: BaseModel | None) -> Any:
    """A case's input or label, as it is stored."""
    return part and part.model_dump(by_alias=True, exclude_unset=True)
