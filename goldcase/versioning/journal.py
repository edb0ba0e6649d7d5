"""Committing a release, all or nothing.

The whole job is first written to a journal. Every step after that can be repeated, so whichever command comes next
finishes a release that a crash or a full disk cut short.
"""

from pathlib import Path
from typing import Any

import orjson

from goldcase import files, progress
from goldcase.errors import CheckFailed
from goldcase.versioning import dvc_stages, own_files, working_tree
from goldcase.versioning.draft import Draft
from goldcase.versioning.git import sides
from goldcase.versioning.sets import manifest_path
from goldcase.versioning.workspace import Workspace


def path_of(workspace: Workspace) -> Path:
    return workspace.private / "journal.json"


def run(
    workspace: Workspace, message: str, tag: str | None, draft: Draft | None, reports: dict[str, str], follows: str = ""
) -> None:
    if workspace.git.commit_at("MERGE_HEAD"):
        raise CheckFailed(
            "A git merge is in progress. Abort it, or finish it: where both sides released, keep one side's files with "
            "`git checkout --ours -- sets dvc.lock`, and commit. Then run `goldcase release`; no label is lost."
        )
    own_files.refuse_secrets(workspace)
    job = {
        "format": 1,
        "branch": workspace.git.branch(),
        "message": message,
        "tag": tag,
        "draft": draft and draft.to_bytes().decode(),
        "reports": reports,
        "follows": follows,
    }
    files.write(path_of(workspace), orjson.dumps(job), durable=True)
    _finish(workspace, job)


def _finish(workspace: Workspace, job: dict[str, Any]) -> None:
    draft = Draft.parse(job["draft"], "The journal") if job["draft"] else None
    is_tagged = job["tag"] and workspace.git.commit_at(f"refs/tags/{job['tag']}")
    if not is_tagged:
        own_files.refuse_secrets(workspace)
        paths = own_files.label_paths(workspace, draft.manifest.set if draft else None)
        paths += _write_set(workspace, draft, job["reports"]) if draft else []
        workspace.git.commit(paths, job["message"])
        if job["tag"]:
            workspace.git.tag(job["tag"], job["message"])
    if draft and draft.is_held:
        workspace.sets.drop_draft(draft.manifest.set)
    elif (
        draft
        and (held := workspace.sets.held_draft(draft.manifest.set))
        and held.manifest.version == job.get("follows")
    ):
        # An erasure was released past the draft, which has had it too.
        held.manifest.version = draft.manifest.version
        workspace.sets.hold(held)
    path_of(workspace).unlink()


def _write_set(workspace: Workspace, draft: Draft, reports: dict[str, str]) -> list[str]:
    name = draft.manifest.set
    folder = f"sets/{name}"
    working_tree.check_out(workspace, draft)
    written: dict[str, bytes | str] = {
        manifest_path(name): draft.manifest.to_bytes(),
        f"{folder}/.gitignore": "/cases\n/evidence\n",
    }
    for path, content in written.items():
        files.write(workspace.root / path, content)
    for file, text in reports.items():
        files.write(workspace.root / folder / file, text)
    # DVC writes these in place, so a crash can leave them cut short.
    for pointer in ("cases", "evidence"):
        (workspace.root / folder / pointer).mkdir(exist_ok=True)
        (workspace.root / folder / f"{pointer}.dvc").unlink(missing_ok=True)
    _restore_if_torn(workspace, "dvc.lock")
    for stages in filter(Path.exists, (workspace.root / "dvc.lock", workspace.root / "dvc.yaml")):
        if (ours := sides(stages.read_bytes())[0]) != stages.read_bytes():
            files.write(stages, ours)
    workspace.storage.track([f"{folder}/cases", f"{folder}/evidence"])
    workspace.storage.record_stage(dvc_stages.declare(workspace, name))
    own = [*written, *(f"{folder}/{file}" for file in (*reports, "cases.dvc", "evidence.dvc")), "dvc.yaml", "dvc.lock"]
    return own + own_files.shared_paths(workspace)


def _restore_if_torn(workspace: Workspace, path: str) -> None:
    file, committed = workspace.root / path, workspace.git.read("HEAD", path)
    if file.exists() and not file.read_bytes().rstrip(b" ").endswith(b"\n"):
        files.write(file, committed or "schema: '2.0'\nstages: {}\n")


def finish_interrupted(workspace: Workspace) -> None:
    if not path_of(workspace).exists():
        return
    job = orjson.loads(path_of(workspace).read_bytes())
    if job["branch"] != workspace.git.branch():
        raise CheckFailed(
            f"A release on {job['branch']} was interrupted. Switch back to that branch and run the command again."
        )
    progress.notice(f"Finishing an interrupted job: {job['message']}")
    if job["draft"]:
        workspace.storage.clear_locks()
    _finish(workspace, job)
