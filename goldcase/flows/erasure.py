"""Purging files from every version, here and on the remote: for an erased person, or a leak found late."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from goldcase import files
from goldcase.errors import GoldcaseError
from goldcase.versioning import history
from goldcase.versioning.erased import Erased
from goldcase.versioning.workspace import Draft, Workspace


@dataclass
class Purge:
    cases: set[str] = field(default_factory=set)
    files: set[str] = field(default_factory=set)
    versions: set[str] = field(default_factory=set)


def copies_of(
    workspace: Workspace, case_ids: Collection[str], spared: Collection[str] = (), set_name: str | None = None
) -> Purge:
    purge = Purge(cases=set(case_ids))
    for _, manifest in history.every_manifest(workspace) if case_ids else ():
        hashes = {
            md5 for entry in manifest.cases if entry.id in case_ids for md5 in (entry.hash, entry.evidence)
        } - set(spared)
        if hashes and set_name in (None, manifest.set):
            purge.files |= hashes
            purge.versions.add(manifest.tag)
    return purge


def leaky_copies(workspace: Workspace, draft: Draft) -> Purge:
    current = {md5 for entry in draft.manifest.cases for md5 in (entry.hash, entry.evidence)}
    return copies_of(workspace, draft.leaky, current, draft.manifest.set)


def record_leaks(workspace: Workspace, draft: Draft, purge: Purge) -> None:
    """The fixed files are safe on disk before the leaky ones, from which they were made, are given up."""
    workspace.hold(draft)
    workspace.record_erasure(Erased(files=purge.files))


def announce(purge: Purge) -> str:
    return (
        f"This deletes {len(purge.files)} files of {len(purge.cases)} cases ({', '.join(sorted(purge.cases)[:20])}) "
        f"from {', '.join(sorted(purge.versions)) or 'no released version'}, here and on the DVC remote."
    )


def finish(workspace: Workspace, purge: Purge, **details: Any) -> dict[str, Any]:
    """Delete everything that erased.json lists, and write the receipt."""
    everything = workspace.erased().files
    workspace.data.delete_here(everything)
    workspace.clear_private("reports", "runs")
    remotes, unreached = {}, []
    for name in workspace.data.remote_names():
        try:
            remotes[name] = workspace.data.delete_on_remote(everything, name)
        except GoldcaseError:
            unreached.append(f"the DVC remote `{name}`, which did not answer: `goldcase push` tries again")
    labelled = sorted(
        case_id
        for case_id in purge.cases
        if workspace.git.ask("log", "--all", "-1", "--format=%h", f"-S{case_id}", "--", "labels")
    )
    unreached += ["other clones: each purges its own copy at its next `goldcase pull`, after your `goldcase push`"]
    unreached += [f"label text in git history, for {', '.join(labelled)}"] if labelled else []
    unreached += [
        "exports, packs, spreadsheets and runs saved outside .goldcase/",
        "the ticket sources and the training corpus themselves",
        "backups, and old object versions on the remote",
    ]
    now = datetime.now(UTC)
    receipt = {
        "format": 1,
        "at": f"{now:%Y-%m-%dT%H:%M:%SZ}",
        "cases": sorted(purge.cases),
        "versions": sorted(purge.versions),
        "files": len(purge.files),
        "deleted_on_remotes": remotes,
        **details,
        "not_reached": unreached,
    }
    path = workspace.private / "receipts" / f"{now:%Y%m%dT%H%M%S%f}.json"
    files.write(path, files.pretty_json(receipt))
    return receipt | {"receipt": str(path)}
