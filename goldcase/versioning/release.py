"""Releasing a version, and the lock under which a workspace changes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from filelock import Timeout

from goldcase import progress
from goldcase.errors import CheckFailed, GoldcaseError
from goldcase.schemas.manifest import Manifest
from goldcase.versioning import history, journal, merging, own_files, rulebook, working_tree
from goldcase.versioning.draft import Draft
from goldcase.versioning.git import remembering_answers
from goldcase.versioning.workspace import Workspace


@contextmanager
def changing(workspace: Workspace, *, commits: bool = True) -> Iterator[None]:
    """Hold the workspace's lock, with nothing left over from an earlier command."""
    if commits:
        workspace.require_branch()
    with workspace.locked(), remembering_answers():
        _tidy(workspace)
        yield


def tidy_if_idle(workspace: Workspace) -> None:
    """For commands that only read: they finish an interrupted job if they can, and go on if they can't."""
    leftovers = ("journal.json", merging.JOURNAL, "git-running", "tickets", "incident", "shadow")
    if os.access(workspace.root, os.W_OK) and any((workspace.private / name).exists() for name in leftovers):
        try:
            with suppress(Timeout), workspace.locked(wait=False):
                _tidy(workspace)
        except (GoldcaseError, OSError) as error:
            progress.notice(f"An interrupted job could not be finished yet: {error}")


def _tidy(workspace: Workspace) -> None:
    workspace.expire_raw_tickets()
    # Half-written files hold cases, which must not outlive an erasure.
    for folder in (".", ".goldcase/drafts", "labels/policies", "sets/*", "sets/*/*"):
        for scratch in workspace.root.glob(f"{folder}/.*.part"):
            scratch.unlink(missing_ok=True)
    for name in ("journal", "erased", "merge"):
        for scratch in workspace.private.glob(f".{name}.*.part"):
            scratch.unlink()
    marker = workspace.git.marker
    if started := next((path for path in (marker, journal.path_of(workspace)) if path and path.exists()), None):
        workspace.git.clear_locks(started.stat().st_mtime)
    if marker:
        marker.unlink(missing_ok=True)
    merging.finish_or_undo(workspace)
    journal.finish_interrupted(workspace)


def differs(workspace: Workspace, new: Manifest, old: Manifest | None) -> str | None:
    """`major` if the membership changed, `minor` if anything else about the cases, policy, tools or rules did."""
    if old is None or {entry.id for entry in new.cases} != {entry.id for entry in old.cases}:
        return "major"

    def substance(manifest: Manifest) -> Any:
        return (
            manifest.policy and manifest.policy.name,
            manifest.authored_files,
            [
                entry.model_dump(exclude={"weight": True, "deal": True, "label": {"because"}})
                for entry in manifest.cases
            ],
        )

    if substance(new) != substance(old) or workspace.policies.differs(old.policy, new.policy):
        return "minor"
    return "minor" if rulebook.has_changed(workspace, old) else None


def release(workspace: Workspace, draft: Draft, change: str, reports: dict[str, str]) -> str | None:
    """Commit and tag the draft, with `reports` beside its manifest. Returns the tag, or None if nothing changed."""
    manifest = draft.manifest
    previous = workspace.sets.released(manifest.set)
    step = differs(workspace, manifest, previous)
    if previous and manifest.version != previous.version:
        raise CheckFailed(
            f"{previous.tag} was released after this draft was made. Drop the draft with `goldcase release --discard` "
            "and draw it again; its labels and reviews are kept."
        )
    working_tree.refuse_edits(workspace, previous)
    working_tree.refill_cache(workspace)
    if step is None:
        assert previous
        manifest.version = previous.version
        if own_files.differ_from_head(workspace, own_files.label_paths(workspace) + own_files.shared_paths(workspace)):
            journal.run(workspace, f"Update the files around {previous.tag}", None, Draft(previous), {})
        else:
            working_tree.check_out(workspace, Draft(previous))
        if draft.is_held:
            workspace.sets.drop_draft(manifest.set)
        return None
    # A merged branch may have had a higher version than the one that stands.
    merged = (
        [ref.removeprefix("refs/tags/") for ref in workspace.git.refs("--merged=HEAD", f"refs/tags/{manifest.set}")]
        if previous
        else []
    )
    major, minor = max(map(history.numbers, [previous.version if previous else "", *merged]))
    manifest.version = f"v{major + 1}.0" if step == "major" else f"v{major}.{minor + 1}"
    if workspace.git.commit_at(f"refs/tags/{manifest.tag}"):
        raise CheckFailed(
            f"The version name {manifest.tag} is already taken, by a release that this branch lacks. Run `goldcase "
            "pull` or merge it, then try again."
        )
    manifest.released_at, manifest.change = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"), change
    for entry in manifest.cases:
        entry.added_in = entry.added_in or manifest.version
    for gone in manifest.retired:
        gone.version = gone.version or manifest.version
    # Whatever is missing must be found out now, while nothing has been touched.
    workspace.cases.documents(draft)
    workspace.cases.evidence(draft)
    pairing = f"policy {manifest.policy}" if manifest.policy else "no policy"
    journal.run(
        workspace,
        f"Release {manifest.tag}: {change} ({pairing})",
        manifest.tag,
        draft,
        reports,
        previous.version if previous else "",
    )
    return manifest.tag


def commit_labels(workspace: Workspace, message: str) -> None:
    """Also commits erased.json and DVC's remotes, which a colleague needs along with them."""
    if own_files.differ_from_head(workspace, own_files.label_paths(workspace)):
        journal.run(workspace, message, None, None, {})
