"""Merging the team's branch into this one. A merge that a kill cut short is undone by the next command."""

from dataclasses import dataclass
from pathlib import Path

import orjson

from goldcase import files
from goldcase.erasure import records
from goldcase.errors import CheckFailed
from goldcase.schemas.record import stored_record
from goldcase.versioning.git import Git
from goldcase.versioning.workspace import Workspace

JOURNAL = "merge.json"


@dataclass
class _Merge:
    head: str
    upstream: str
    paths: list[str]
    """Those that the merge may change and the user had not, from the top of the repository."""
    set_aside: list[str]
    format: int = 1


def released_there(git: Git, upstream: str) -> set[str]:
    """The folders of the sets that the team has released since this branch last merged, and dvc.lock."""
    changed = git.run("diff", "--name-only", "--relative", f"HEAD...{upstream}", "--", "sets", "dvc.lock")
    return {"/".join(path.split("/")[:2]) for path in changed.splitlines()}


def merge(workspace: Workspace, upstream: str | None, set_aside: list[str]) -> None:
    """`set_aside` holds the tags that never left this clone, and give way to the team's."""
    git, head = workspace.git, workspace.git.commit_at("HEAD") or ""
    upstream = upstream or head
    top = Git(git.top or git.folder)
    dirty = {*top.paths("diff", "--no-renames", "--name-only", "HEAD"), *top.untracked()}
    paths = [
        path for path in top.paths("diff", "--no-renames", "--name-only", f"HEAD...{upstream}") if path not in dirty
    ]
    files.write(workspace.private / JOURNAL, orjson.dumps(_Merge(head, upstream, paths, set_aside)), durable=True)
    try:
        if git.is_ancestor("HEAD", upstream):
            git.run("merge", "--ff-only", upstream)
        elif not git.is_ancestor(upstream, "HEAD"):
            _merge_diverged(workspace, upstream)
    finally:
        finish_or_undo(workspace)


def _merge_diverged(workspace: Workspace, upstream: str) -> None:
    git, known, theirs = workspace.git, workspace.erasures.read(), released_there(workspace.git, upstream)
    attempt = git.attempt("merge", "--no-commit", "--no-ff", upstream, env=git.identity)
    if not git.commit_at("MERGE_HEAD"):
        raise CheckFailed(f"git cannot merge: {attempt.stderr.decode(errors='replace').strip()}")
    # Released files are never merged line by line: where both sides released, theirs stands.
    if theirs:
        git.run("checkout", upstream, "--", *sorted(theirs))
    if known.demands():
        files.write(workspace.root / records.FILE_NAME, known.to_bytes())
        git.run("add", records.FILE_NAME)
    if conflicts := git.paths("diff", "--name-only", "--diff-filter=U"):
        git.run("merge", "--abort")
        raise CheckFailed(
            f"Both sides changed {', '.join(conflicts[:5])}. Merge with `git pull`, then run `goldcase pull` again."
        )
    git.run("commit", "--no-edit", "--no-verify", env=git.identity)


def finish_or_undo(workspace: Workspace) -> None:
    if not (journal := workspace.private / JOURNAL).exists():
        return
    git, job = workspace.git, _Merge(**orjson.loads(journal.read_bytes()))
    if git.is_ancestor(job.upstream, "HEAD"):
        for tag in job.set_aside:
            if short := git.ask("rev-parse", "--verify", "--quiet", "--short", f"refs/tags/{tag}"):
                git.run("update-ref", f"refs/tags/unshared/{tag}-{short}", f"refs/tags/{tag}")
                git.run("update-ref", "-d", f"refs/tags/{tag}")
    elif git.commit_at("HEAD") == job.head:
        with workspace.labels_locked():
            _restore(workspace, job.paths)
    if git.commit_at("MERGE_HEAD") == job.upstream:
        git.run("merge", "--quit")
    journal.unlink()


def _restore(workspace: Workspace, paths: list[str]) -> None:
    """Put the files back as HEAD has them, keeping any label that was saved on the page since."""
    top = Git(workspace.git.top or workspace.root, workspace.git.marker)
    for path, content in zip(paths, top.read_many([("HEAD", path) for path in paths]), strict=True):
        file = top.folder / path
        if file.is_file() and file.suffix == ".jsonl" and file.is_relative_to(workspace.root / "labels"):
            saved = [line + b"\n" for line in file.read_bytes().splitlines() if stored_record(line)]
            files.write(file, b"".join(dict.fromkeys([*(content or b"").splitlines(keepends=True), *saved])))
            top.run("--literal-pathspecs", "reset", "--quiet", "HEAD", "--", path)
        elif content is None:
            top.run("update-index", "--force-remove", "--", path)
            Path(file).unlink(missing_ok=True)
        else:
            top.run("--literal-pathspecs", "checkout", "HEAD", "--", path)
