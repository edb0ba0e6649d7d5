"""Releasing a version, all or nothing.

The whole release is first written to a journal. Every step after that can be repeated, so whichever command comes
next finishes a release that a crash or a full disk cut short.
"""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson
from filelock import Timeout

from goldcase import files, progress
from goldcase.erasure import records
from goldcase.errors import CheckFailed, GoldcaseError
from goldcase.policy import clauses
from goldcase.policy.archive import POLICIES
from goldcase.schemas import settings
from goldcase.schemas.manifest import Manifest
from goldcase.schemas.record import holds_records
from goldcase.versioning import dvc_stages, history, merging, rulebook
from goldcase.versioning.case_files import hashes_by_path, sound_files
from goldcase.versioning.draft import Draft
from goldcase.versioning.git import remembering_answers
from goldcase.versioning.sets import manifest_path
from goldcase.versioning.workspace import Workspace

GROUPS_FILE = "intents.json"
_SHARED = (settings.FILE_NAME, GROUPS_FILE, ".dvc/.gitignore", ".dvcignore")
_DVC_CONFIG = ".dvc/config"
_SECRET_OPTION = re.compile(
    r"(?im)^[ \t]*(?!ask_)(\w*(?:secret|secret_access_key|password|passphrase|token|account_key|customer_key"
    r"|connection_string))[ \t]*=[ \t]*\S|^[ \t]*(\w*url)[ \t]*=.*://[^/\s:@]*:[^/\s@]+@"
)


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
    leftovers = ("journal.json", merging.JOURNAL, "git-running", "tickets", "incident")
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
    if started := next((path for path in (marker, _journal(workspace)) if path and path.exists()), None):
        workspace.git.clear_locks(started.stat().st_mtime)
    if marker:
        marker.unlink(missing_ok=True)
    merging.finish_or_undo(workspace)
    _recover(workspace)


def _recover(workspace: Workspace) -> None:
    if not _journal(workspace).exists():
        return
    job = orjson.loads(_journal(workspace).read_bytes())
    if job["branch"] != workspace.git.branch():
        raise CheckFailed(
            f"A release on {job['branch']} was interrupted. Switch back to that branch and run the command again."
        )
    progress.notice(f"Finishing an interrupted job: {job['message']}")
    if job["draft"]:
        workspace.storage.clear_locks()
    _finish(workspace, job)


def differs(workspace: Workspace, new: Manifest, old: Manifest | None) -> str | None:
    """`major` if the membership changed, `minor` if anything else about the cases, policy, tools or rules did."""
    if old is None or {entry.id for entry in new.cases} != {entry.id for entry in old.cases}:
        return "major"

    def substance(manifest: Manifest) -> Any:
        return manifest.policy and manifest.policy.name, [
            entry.model_dump(exclude={"weight": True, "deal": True, "label": {"because"}}) for entry in manifest.cases
        ]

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
    _check_clean(workspace, previous)
    refill_cache(workspace)
    if step is None:
        assert previous
        manifest.version = previous.version
        if _differs_from_head(workspace, _label_paths(workspace) + _shared_paths(workspace)):
            _start(workspace, f"Update the files around {previous.tag}", None, Draft(previous), {})
        else:
            check_out(workspace, Draft(previous))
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
    _start(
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
    if _differs_from_head(workspace, _label_paths(workspace)):
        _start(workspace, message, None, None, {})


def check_out(workspace: Workspace, draft: Draft) -> bool:
    """Make the set's folders hold the files of the manifest, less those that were purged. Says if it had them all."""
    wanted = sound_files(draft.manifest, workspace.erasures.read())
    found = workspace.cases.contents(wanted, draft)
    for path, content in found.items():
        file = workspace.root / path
        if not file.exists() or file.read_bytes() != content:
            file.unlink(missing_ok=True)  # it may be a link into DVC's cache
            files.write(file, content)
    for path in set(_working_files(workspace, draft.manifest.set)) - found.keys():
        (workspace.root / path).unlink()
    return len(found) == len(wanted)


def refill_cache(workspace: Workspace) -> None:
    """Where the sets' folders hold the last copy of a released file, DVC's cache gets it back before it is replaced."""
    paths = [path for path in workspace.root.glob("sets/*/*/*.json") if path.is_file()]
    contents = {files.md5(content): content for content in map(Path.read_bytes, paths)}
    if missing := {md5 for md5 in contents if workspace.storage.read(md5) is None}:
        erased = workspace.erasures.read()
        for manifest in workspace.sets.every_manifest():
            for md5 in missing.intersection(sound_files(manifest, erased).values()):
                workspace.storage.keep(md5, contents[md5])
                missing.remove(md5)


def stray_files(workspace: Workspace, manifest: Manifest) -> list[str]:
    """Files in the set's folders that were edited or added by hand."""
    expected = hashes_by_path(manifest)
    return [
        path
        for path in _working_files(workspace, manifest.set)
        if not Path(path).name.startswith(".") and files.md5((workspace.root / path).read_bytes()) != expected.get(path)
    ]


def _working_files(workspace: Workspace, set_name: str) -> list[str]:
    folders = (workspace.root / "sets" / set_name / name for name in ("cases", "evidence"))
    return sorted(
        file.relative_to(workspace.root).as_posix()
        for folder in folders
        for file in folder.rglob("*")
        if file.is_file()
    )


def _check_clean(workspace: Workspace, previous: Manifest | None) -> None:
    if not previous or not (stray := stray_files(workspace, previous)):
        return
    # After a plain `git pull` or `git switch` the files are another version's, and no one's work.
    known = {md5 for manifest in workspace.sets.every_manifest() for md5 in hashes_by_path(manifest).values()}
    if edited := [path for path in stray if files.md5((workspace.root / path).read_bytes()) not in known]:
        raise CheckFailed(
            f"{', '.join(edited[:3])}: changed by hand, which would bypass the leak check. "
            "Move the file away; the released one is then restored. Change cases with `goldcase label` or `goldcase "
            "fix`."
        )


def _journal(workspace: Workspace) -> Path:
    return workspace.private / "journal.json"


def _start(
    workspace: Workspace, message: str, tag: str | None, draft: Draft | None, reports: dict[str, str], follows: str = ""
) -> None:
    if workspace.git.commit_at("MERGE_HEAD"):
        raise CheckFailed("A git merge is in progress. Finish or abort it, then run the command again.")
    _refuse_secrets(workspace)
    job = {
        "format": 1,
        "branch": workspace.git.branch(),
        "message": message,
        "tag": tag,
        "draft": draft and draft.to_bytes().decode(),
        "reports": reports,
        "follows": follows,
    }
    files.write(_journal(workspace), orjson.dumps(job), durable=True)
    _finish(workspace, job)


def _finish(workspace: Workspace, job: dict[str, Any]) -> None:
    draft = Draft.parse(job["draft"], "The journal") if job["draft"] else None
    is_tagged = job["tag"] and workspace.git.commit_at(f"refs/tags/{job['tag']}")
    if not is_tagged:
        _refuse_secrets(workspace)
        paths = _label_paths(workspace, draft.manifest.set if draft else None)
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
    _journal(workspace).unlink()


def _write_set(workspace: Workspace, draft: Draft, reports: dict[str, str]) -> list[str]:
    name = draft.manifest.set
    folder = f"sets/{name}"
    check_out(workspace, draft)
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
    workspace.storage.track([f"{folder}/cases", f"{folder}/evidence"])
    workspace.storage.record_stage(dvc_stages.declare(workspace, name))
    own = [*written, *(f"{folder}/{file}" for file in (*reports, "cases.dvc", "evidence.dvc")), "dvc.yaml", "dvc.lock"]
    return own + _shared_paths(workspace)


def _restore_if_torn(workspace: Workspace, path: str) -> None:
    file, committed = workspace.root / path, workspace.git.read("HEAD", path)
    if file.exists() and not file.read_bytes().rstrip(b" ").endswith(b"\n"):
        files.write(file, committed or "schema: '2.0'\nstages: {}\n")


def _refuse_secrets(workspace: Workspace) -> None:
    config = workspace.root / _DVC_CONFIG
    if config.exists() and (found := _SECRET_OPTION.search(config.read_text(encoding="utf-8", errors="replace"))):
        option = found[1] or found[2]
        raise CheckFailed(
            f"{_DVC_CONFIG} holds a secret in `{option}`, and goldcase commits that file. Take it out of there, set it "
            f"with `dvc remote modify --local REMOTE {option} VALUE`, and run the command again."
        )


def _label_paths(workspace: Workspace, new_set: str | None = None) -> list[str]:
    """Only what goldcase wrote. Any other file in labels/ has passed no leak check."""
    root, sets = workspace.root, {*workspace.sets.names(), new_set}
    tracked = {root / path for path in workspace.git.files_at("HEAD", "labels")}
    found = [root / name for name in ("labels/.gitattributes", records.FILE_NAME, _DVC_CONFIG)]
    found += [root / POLICIES / f"{kept.edition}.json" for kept in workspace.policies.editions()]
    for file in root.glob("labels/*/*.jsonl"):
        if file.parent.name not in sets and file not in tracked:
            continue
        if holds_records(file.read_bytes()):
            found.append(file)
        else:
            progress.notice(f"{file.relative_to(root)} is not committed: it has lines that goldcase did not write.")
    return [file.relative_to(root).as_posix() for file in found if file.exists()]


def _shared_paths(workspace: Workspace) -> list[str]:
    place = (workspace.root / workspace.settings.policy.path).resolve()
    paths = [path for path in _SHARED if (workspace.root / path).exists()]
    if workspace.settings.policy.path and place.is_relative_to(workspace.root):
        paths += [file.relative_to(workspace.root).as_posix() for file in clauses.documents(place)]
        paths += [
            path for path in workspace.git.files_at("HEAD", str(place)) if path.lower().endswith(clauses.SUFFIXES)
        ]
    return paths


def _differs_from_head(workspace: Workspace, paths: list[str]) -> bool:
    committed = workspace.git.read_many([("HEAD", path) for path in paths])
    on_disk = [(workspace.root / path).read_bytes() if (workspace.root / path).exists() else None for path in paths]
    return committed != on_disk
