"""Sharing versions and labels with colleagues, through git and the DVC remote."""

import re
from dataclasses import dataclass

from goldcase import files, progress
from goldcase.erasure import records
from goldcase.errors import BadInput, CheckFailed
from goldcase.schemas.manifest import Manifest
from goldcase.versioning import history, release
from goldcase.versioning.case_files import hashes_by_path
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace

_THEIR_TAGS = "refs/goldcase/remote-tags"


@dataclass
class Pushed:
    uploaded: int
    purged: int
    git_remote: str | None
    versions: int


@dataclass
class PulledIn:
    downloaded: int
    versions: list[str]
    set_aside: list[str]
    notes: list[str]


def push(workspace: Workspace) -> Pushed:
    """Data goes first, so that no one can see a version whose data is not there yet."""
    git, remote = workspace.git, _git_remote(workspace)
    release.commit_labels(workspace, "Add labels")
    if remote:
        upstream, taken = _fetch(workspace, remote)
        if taken:
            raise CheckFailed(
                f"The version name {taken[0]} is already taken on {remote}. Run `goldcase pull`, then release again; "
                "no label is lost."
            )
        if upstream and git.attempt("merge-base", "--is-ancestor", upstream, "HEAD").returncode:
            raise CheckFailed(f"{remote} has commits that this clone lacks. Run `goldcase pull` first.")
    uploaded, absent = workspace.storage.upload(_all_hashes(workspace))
    if absent:
        progress.notice(
            f"{len(absent)} files are neither in DVC's cache nor on its remote, so colleagues cannot get them. "
            "`goldcase verify` names their versions."
        )
    purged = sum(
        workspace.storage.delete_on_remote(workspace.erasures.read().files, name)
        for name in workspace.storage.remote_names()
    )
    tags = [f"refs/tags/{tag}" for name in workspace.sets.names() for tag in history.tags(workspace, name)]
    if remote:
        git.run("push", "--atomic", "--set-upstream", remote, f"HEAD:{_their_branch(workspace)}", *tags)
    return Pushed(uploaded, purged, remote, len(tags))


def pull(workspace: Workspace) -> PulledIn:
    git, remote = workspace.git, _git_remote(workspace)
    set_aside: list[str] = []
    ours = {name: workspace.sets.released(name) for name in workspace.sets.names()}
    if not remote and not workspace.storage.has_remote:
        raise BadInput(
            "There is nothing to pull from. Add remotes with `git remote add origin URL` and `dvc remote add -d "
            "storage URL`."
        )
    if remote:
        release.commit_labels(workspace, "Add labels")
        upstream, set_aside = _fetch(workspace, remote)
        if upstream:
            overruled = _merge(workspace, upstream)
            set_aside += _orphans(workspace, upstream, overruled)
        # A name that never left this clone gives way to the one that the team has. Its labels have been merged.
        for tag in set_aside:
            git.run(
                "update-ref",
                f"refs/tags/unshared/{tag}-{git.run('rev-parse', '--short', f'refs/tags/{tag}')}",
                f"refs/tags/{tag}",
            )
            git.run("update-ref", "-d", f"refs/tags/{tag}")
        for ref in git.refs(_THEIR_TAGS):
            if re.fullmatch(r"[\w-]+/v\d+\.\d+", tag := ref.removeprefix(f"{_THEIR_TAGS}/")):
                git.run("update-ref", f"refs/tags/{tag}", ref)
    merged = Workspace(workspace.root)  # the merge may have brought new settings or a new DVC remote
    downloaded = len(merged.storage.download(_all_hashes(merged)))
    purged = merged.erasures.read().files
    merged.storage.delete_here(purged)
    current = [manifest for name in merged.sets.names() if (manifest := merged.sets.released(name))]
    for manifest in current:
        merged.cases.documents(Draft(manifest), [entry for entry in manifest.cases if entry.hash not in purged])
        release.check_out(merged, Draft(manifest))
    overruled = {tag.partition("/")[0] for tag in set_aside}
    notes = [
        note
        for manifest in current
        if manifest.set in overruled and (before := ours.get(manifest.set))
        for note in _undone(before, manifest, merged.erasures.read().cases)
    ]
    return PulledIn(downloaded, [manifest.tag for manifest in current], set_aside, notes)


def _orphans(workspace: Workspace, upstream: str, overruled: set[str]) -> list[str]:
    """This branch's versions that the remote lacks, and that the set no longer descends from."""
    git, found = workspace.git, []
    own = git.refs("--merged=HEAD", f"--no-merged={upstream}", "refs/tags")
    for manifest in filter(None, map(workspace.sets.released, workspace.sets.names())):
        for tag in history.tags(workspace, manifest.set):
            # A version can also be ahead of its set after a merge by hand.
            is_left = manifest.set in overruled or history.numbers(tag) > history.numbers(manifest.version)
            if is_left and f"refs/tags/{tag}" in own and not git.commit_at(f"{_THEIR_TAGS}/{tag}"):
                found.append(tag)
    return found


def _undone(ours: Manifest, theirs: Manifest, erased_cases: set[str]) -> list[str]:
    """What this clone's releases had done and the colleague's lacks, with the commands that do it again."""
    kept, gone = {entry.id: entry for entry in theirs.cases}, {one.id for one in theirs.retired} | erased_cases
    notes = [
        f"Case {entry.id} of incident {entry.pinned.incident} is no longer pinned in `{ours.set}`. Repeat its "
        "`goldcase add`; its labels are kept."
        for entry in ours.cases
        if entry.pinned and entry.id not in erased_cases and not (entry.id in kept and kept[entry.id].pinned)
    ]
    if drawn := [entry.id for entry in ours.cases if not (entry.pinned or entry.id in kept or entry.id in gone)]:
        command = "resample" if set(ours.rotations) - set(theirs.rotations) else "build"
        notes.append(
            f"{len(drawn)} cases that you drew have left `{ours.set}`: {', '.join(drawn[:20])}. Repeat your `goldcase "
            f"{command}`; their labels are kept."
        )
    return notes


def _all_hashes(workspace: Workspace) -> set[str]:
    """The files of every tagged version, with the listings by which plain DVC finds them."""
    manifests = [manifest for name in workspace.sets.names() for manifest in history.versions(workspace, name)]
    current = filter(None, map(workspace.sets.released, workspace.sets.names()))
    manifests += [workspace.sets.with_fixed_copies(Draft(manifest)).manifest for manifest in current]
    pointers = workspace.git.read_many(
        [
            (f"refs/tags/{manifest.tag}", f"sets/{manifest.set}/{name}.dvc")
            for manifest in manifests
            for name in ("cases", "evidence")
        ]
    )
    listings = {match.decode() for pointer in pointers for match in re.findall(rb"[0-9a-f]{32}\.dir", pointer or b"")}
    return (
        listings
        | {md5 for manifest in manifests for md5 in hashes_by_path(manifest).values()} - workspace.erasures.read().files
    )


def _git_remote(workspace: Workspace) -> str | None:
    names = workspace.git.run("remote").split()
    if names and not workspace.git.branch():
        raise BadInput(
            "HEAD is on no branch. Switch to one before sharing; to read a version, `goldcase export VERSION` needs "
            "no pull."
        )
    own = workspace.git.ask("config", f"branch.{(workspace.git.branch() or '').removeprefix('refs/heads/')}.remote")
    return next((name for name in (own, "origin", *names) if name in names), None)


def _their_branch(workspace: Workspace) -> str:
    branch = workspace.git.branch() or ""
    return workspace.git.ask("config", f"branch.{branch.removeprefix('refs/heads/')}.merge") or branch


def _fetch(workspace: Workspace, remote: str) -> tuple[str | None, list[str]]:
    """The remote branch's commit, and the version names that mean something else there."""
    git = workspace.git
    git.run(
        "fetch",
        "--no-tags",
        "--prune",
        remote,
        f"+refs/heads/*:refs/remotes/{remote}/*",
        f"+refs/tags/*:{_THEIR_TAGS}/*",
    )
    ours = [tag for name in workspace.sets.names() for tag in history.tags(workspace, name)]
    taken = [
        tag for tag in ours if git.commit_at(f"{_THEIR_TAGS}/{tag}") not in (None, git.commit_at(f"refs/tags/{tag}"))
    ]
    return git.commit_at(f"refs/remotes/{remote}/{_their_branch(workspace).removeprefix('refs/heads/')}"), taken


def _merge(workspace: Workspace, upstream: str) -> set[str]:
    """Returns the sets in which their release has taken the place of any of ours."""
    git, known = workspace.git, workspace.erasures.read()
    if not git.attempt("merge-base", "--is-ancestor", "HEAD", upstream).returncode:
        git.run("merge", "--ff-only", upstream)
        return set()
    attempt = git.attempt("merge", "--no-commit", "--no-ff", upstream, env=git.identity)
    if not git.commit_at("MERGE_HEAD"):
        if attempt.returncode:
            raise CheckFailed(f"git cannot merge: {attempt.stderr.decode(errors='replace').strip()}")
        return set()
    # Released files are never merged line by line: where both sides released, theirs stands.
    changed = git.run("diff", "--name-only", "--relative", f"HEAD...{upstream}", "--", "sets", "dvc.lock").splitlines()
    theirs = {"/".join(path.split("/")[:2]) for path in changed}
    if theirs:
        git.run("checkout", upstream, "--", *sorted(theirs))
    if known.files or known.cases or known.barred:
        files.write(workspace.root / records.FILE_NAME, records.to_bytes(known))
        git.run("add", records.FILE_NAME)
    if conflicts := git.run("diff", "--name-only", "--diff-filter=U").splitlines():
        git.run("merge", "--abort")
        raise CheckFailed(
            f"Both sides changed {', '.join(conflicts[:5])}. Merge with `git pull`, then run `goldcase pull` again."
        )
    git.run("commit", "--no-edit", "--no-verify", env=git.identity)
    return {path.removeprefix("sets/") for path in theirs}
