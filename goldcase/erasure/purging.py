"""Purging files from every version, here and on the remote: for an erased person, or a leak found late."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from goldcase import files
from goldcase.erasure.records import Erased
from goldcase.errors import GoldcaseError
from goldcase.schemas.record import Record
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace


@dataclass
class Purge:
    cases: set[str] = field(default_factory=set)
    files: set[str] = field(default_factory=set)
    versions: set[str] = field(default_factory=set)


def copies_of(workspace: Workspace, case_ids: Collection[str]) -> Purge:
    purge = Purge(cases=set(case_ids))
    for manifest in workspace.sets.every_manifest() if case_ids else ():
        if hashes := {md5 for entry in manifest.cases if entry.id in case_ids for md5 in entry.hashes}:
            purge.files |= hashes
            purge.versions.add(manifest.tag)
    return purge


def leaky_copies(workspace: Workspace, fixes: Mapping[str, list[Record]], settled: list[Draft]) -> Purge:
    """The files, of any set or version, that were made without one of their case's fixes and are not yet purged.

    It needs no memory of when a fix was applied, so it also finds retired cases and colleagues' copies."""
    purge = Purge()
    if not fixes:
        return purge
    manifests, purged = workspace.sets.every_manifest(), workspace.erasures.read().files
    # A purge that was cut short is done again, for its receipt and its remotes.
    unfinished = {case_id for draft in settled if draft.is_held for case_id in draft.leaky}
    clean = {
        md5
        for manifest in (*manifests, *(draft.manifest for draft in settled))
        for entry in manifest.cases
        if entry.id in fixes and all(fix.id in entry.edits for fix in fixes[entry.id])
        for md5 in entry.hashes
    }
    for manifest in manifests:
        for entry in (entry for entry in manifest.cases if entry.id in fixes):
            if hashes := entry.hashes - clean - (set() if entry.id in unfinished else purged):
                purge.cases.add(entry.id)
                purge.files |= hashes
                purge.versions.add(manifest.tag)
    return purge


def record_leaks(workspace: Workspace, drafts: list[Draft], purge: Purge) -> None:
    """The fixed files are safe on disk before the leaky ones, from which they were made, are given up."""
    for draft in drafts:
        workspace.sets.hold(draft)
    workspace.erasures.add(Erased(files=purge.files))


def delete_here(workspace: Workspace) -> None:
    """From DVC's cache and from the sets' folders, whether or not a release has replaced the files."""
    erased = workspace.erasures.read()
    for file in (*workspace.root.glob("sets/*/cases/*.json"), *workspace.root.glob("sets/*/evidence/*.json")):
        if file.stem in erased.cases or files.md5(file.read_bytes()) in erased.files:
            file.unlink()
    workspace.storage.delete_here(erased.files)


def announce(purge: Purge) -> str:
    return (
        f"This deletes {len(purge.files)} files of {len(purge.cases)} cases ({', '.join(sorted(purge.cases)[:20])}) "
        f"from {', '.join(sorted(purge.versions)) or 'no released version'}, here and on the DVC remote."
    )


def finish(workspace: Workspace, purge: Purge, **details: Any) -> dict[str, Any]:
    """Delete everything that erased.json lists, and write the receipt."""
    everything = workspace.erasures.read().files
    workspace.clear_private("reports", "runs", "incident")
    delete_here(workspace)
    remotes, unreached = {}, []
    for name in workspace.storage.remote_names():
        try:
            remotes[name] = workspace.storage.delete_on_remote(everything, name)
        except GoldcaseError:
            unreached.append(f"the DVC remote `{name}`, which did not answer: `goldcase push` tries again")
    labelled = sorted(case_id for case_id in purge.cases if workspace.git.ever_held(case_id, "labels"))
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
