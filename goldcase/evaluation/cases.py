"""Opening a version for use."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from goldcase.evaluation.surrogates import with_surrogates
from goldcase.policy.clauses import Policy
from goldcase.schemas.case import Case
from goldcase.schemas.manifest import Manifest
from goldcase.versioning import history
from goldcase.versioning.sets import DEFAULT_SET
from goldcase.versioning.workspace import Workspace


@dataclass
class Opened:
    manifest: Manifest
    cases: list[dict[str, Any]]
    purged: list[str]
    policy: Policy | None


def open_version(workspace: Workspace, set_name: str, version: str | None, *, surrogates: bool = False) -> Opened:
    commit, manifest = history.resolve(workspace, set_name, version)
    cases, purged = history.open_cases(workspace, manifest)
    policy = workspace.policies.edition(manifest.policy.edition if manifest.policy else None, commit)
    return Opened(manifest, list(map(with_surrogates, cases)) if surrogates else cases, purged, policy)


def load(
    version: str | None = None,
    *,
    workspace: str | Path = ".",
    set_name: str = DEFAULT_SET,
    labelled: bool = False,
    surrogates: bool = False,
) -> list[Case]:
    """A version's cases, by default the current one's. With `labelled`, only those whose label is final and current."""
    opened = open_version(Workspace.find(workspace), set_name, version, surrogates=surrogates)
    return [Case.model_validate(case) for case in opened.cases if not labelled or (case["label"] and not case["stale"])]
