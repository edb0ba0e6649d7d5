"""Exchanging commits and tags with the git remote, and case files with the DVC remote."""

import json
import re
from dataclasses import dataclass, field

from goldcase import files
from goldcase.errors import CheckFailed
from goldcase.schemas.manifest import Entry, Manifest
from goldcase.text.display import counted
from goldcase.versioning import history, merging, release
from goldcase.versioning.case_files import sound_files
from goldcase.versioning.workspace import Workspace

_THEIR_TAGS = "refs/goldcase/remote-tags"
_OUR_FILES = r"(?:sets|labels)/.*|goldcase\.yaml|erased\.json|intents\.json|dvc\.(?:yaml|lock)|\.gitignore"
_DVC_FILES = r"(?:.*/)?(?:\.dvc/.*|\.dvcignore)"


@dataclass
class Team:
    """What the git remote has, as just fetched."""

    remote: str | None = None
    upstream: str | None = None
    """The commit of its branch."""
    taken: list[str] = field(default_factory=list)
    """The version names that mean something else there."""


def fetch(workspace: Workspace) -> Team:
    git = workspace.git
    if not (remote := git.remote()):
        return Team()
    refspecs = f"+refs/heads/*:refs/remotes/{remote}/*", f"+refs/tags/*:{_THEIR_TAGS}/*"
    git.run("fetch", "--no-tags", "--prune", remote, *refspecs)
    ours, theirs = git.commits_of("refs/tags"), git.commits_of(_THEIR_TAGS)
    taken = [tag for tag in _version_tags(workspace) if theirs.get(tag, ours[tag]) != ours[tag]]
    return Team(remote, git.commit_at(f"refs/remotes/{remote}/{git.their_branch()}"), taken)


def refuse_to_push_blindly(workspace: Workspace, team: Team) -> None:
    if team.taken:
        raise CheckFailed(
            f"The version name {team.taken[0]} is already taken on {team.remote}. Run `goldcase pull`, then release "
            "again; no label is lost."
        )
    if team.upstream and not workspace.git.is_ancestor(team.upstream, "HEAD"):
        raise CheckFailed(f"{team.remote} has commits that this clone lacks. Run `goldcase pull` first.")
    if team.remote and (commits := _unrelated_commits(workspace, team.remote)):
        raise CheckFailed(
            "Nothing was pushed, since that would also publish work that is not about the sets:\n"
            + "".join(f"  {commit}\n" for commit in commits[:20])
            + "Publish them yourself with `git push`, or move them to another branch. Then run `goldcase push` again."
        )


def _unrelated_commits(workspace: Workspace, remote: str) -> list[str]:
    git, policy = workspace.git, (workspace.root / workspace.settings.policy.path).resolve()
    assert git.top
    patterns = [f"{re.escape(git.run('rev-parse', '--show-prefix'))}(?:{_OUR_FILES})", _DVC_FILES]
    if policy.is_relative_to(git.top) and policy != workspace.root:
        patterns.append(f"{re.escape(policy.relative_to(git.top).as_posix())}(?:/.*)?")
    options = ("-c", "--no-renames", "--name-only", "--format=%x00%h %s", "HEAD", "--not", f"--remotes={remote}")
    blocks = git.run("-c", "core.quotePath=false", "-c", "diff.relative=false", "log", *options).split("\0")[1:]
    ours = re.compile("|".join(patterns))
    return [title for title, *paths in map(str.splitlines, blocks) if not all(map(ours.fullmatch, filter(None, paths)))]


def push_commits(workspace: Workspace, team: Team) -> int:
    """Returns the number of versions. Those of other branches wait for their branch."""
    git = workspace.git
    tags = sorted(
        {f"refs/tags/{tag}" for tag in _version_tags(workspace)} & set(git.refs("--merged=HEAD", "refs/tags"))
    )
    if team.remote:
        git.run("push", "--atomic", "--set-upstream", team.remote, f"HEAD:refs/heads/{git.their_branch()}", *tags)
    return len(tags)


def merge(workspace: Workspace, team: Team) -> list[str]:
    """Returns the versions that gave way to the team's. Their labels have been merged."""
    git = workspace.git
    with workspace.labels_locked():
        release.commit_labels(workspace, "Add labels")
        set_aside = list(dict.fromkeys(team.taken + (_orphans(workspace, team.upstream) if team.upstream else [])))
        merging.merge(workspace, team.upstream, set_aside)
    ours = git.commits_of("refs/tags")
    for tag in git.commits_of(_THEIR_TAGS):
        if re.fullmatch(r"[\w-]+/v\d+\.\d+", tag) and tag not in ours:
            git.run("update-ref", f"refs/tags/{tag}", f"{_THEIR_TAGS}/{tag}")
    return set_aside


def _version_tags(workspace: Workspace) -> list[str]:
    return [tag for name in workspace.sets.names() for tag in history.tags(workspace, name)]


def _orphans(workspace: Workspace, upstream: str) -> list[str]:
    """This branch's versions that the remote lacks, and that the set will no longer descend from."""
    git, found = workspace.git, []
    own, theirs = git.refs("--merged=HEAD", f"--no-merged={upstream}", "refs/tags"), git.commits_of(_THEIR_TAGS)
    overruled = merging.released_there(git, upstream)
    for manifest in workspace.sets.current():
        for tag in history.tags(workspace, manifest.set):
            # A version can also be ahead of its set after a merge by hand.
            is_left = f"sets/{manifest.set}" in overruled or history.numbers(tag) > history.numbers(manifest.version)
            if is_left and f"refs/tags/{tag}" in own and tag not in theirs:
                found.append(tag)
    return found


def _is_still_pinned(ours: Entry, theirs: Entry | None) -> bool:
    return bool(theirs and theirs.pinned and (theirs.failed or not ours.failed))


def undone(ours: Manifest, theirs: Manifest, erased_cases: set[str]) -> list[str]:
    """What this clone's releases had done and the colleague's lacks, with the commands that do it again."""
    kept, gone = {entry.id: entry for entry in theirs.cases}, {one.id for one in theirs.retired} | erased_cases
    notes = [
        f"Case {entry.id} ({entry.pinned.incident}) is no longer pinned in `{ours.set}` as you had it. Repeat its "
        f"`goldcase {'cases import' if entry.pinned.authored else 'add'}`; its labels are kept."
        for entry in ours.cases
        if entry.pinned and entry.id not in erased_cases and not _is_still_pinned(entry, kept.get(entry.id))
    ]
    if drawn := [entry.id for entry in ours.cases if not (entry.pinned or entry.id in kept or entry.id in gone)]:
        command = "resample" if set(ours.rotations) - set(theirs.rotations) else "build"
        notes.append(
            f"`{ours.set}` no longer has {counted(len(drawn), 'case')} that you drew: {', '.join(drawn[:20])}. "
            f"Repeat your `goldcase {command}`; their labels are kept."
        )
    return notes


def shared_files(workspace: Workspace) -> dict[str, str]:
    """The hash of each file that the team needs, with a version that needs it."""
    erased, current = workspace.erasures.read(), workspace.sets.current()
    manifests = [*(one for name in workspace.sets.names() for one in history.versions(workspace, name)), *current]
    needed = {md5: manifest.tag for manifest in manifests for md5 in sound_files(manifest, erased).values()}
    waiting = {entry.id: manifest.tag for manifest in current for entry in manifest.cases if erased.condemns(entry)}
    return needed | {
        md5: waiting[copy.id]
        for copy in (workspace.sets.every_copy(erased) if waiting else ())
        if copy.id in waiting and not erased.condemns(copy)
        for md5 in copy.hashes
    }


def keep_listings(workspace: Workspace) -> list[str]:
    """Plain DVC finds a version's files through a listing of each folder, which the manifest gives again if lost."""
    listings = []
    for manifest in (one for name in workspace.sets.names() for one in history.versions(workspace, name)):
        for field_name in ("hash", "evidence"):
            rows = [{"md5": getattr(entry, field_name), "relpath": f"{entry.id}.json"} for entry in manifest.cases]
            listings.append(name := files.md5(content := json.dumps(rows).encode()) + ".dir")
            if not workspace.storage.cached(name).exists():
                workspace.storage.keep(name, content)
    return listings
