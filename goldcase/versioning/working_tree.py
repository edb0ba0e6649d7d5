"""The files in sets/NAME/cases and sets/NAME/evidence, which follow the current version."""

from pathlib import Path

from goldcase import files
from goldcase.errors import CheckFailed
from goldcase.schemas.manifest import Manifest
from goldcase.versioning.case_files import hashes_by_path, sound_files
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace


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


def refuse_edits(workspace: Workspace, previous: Manifest | None) -> None:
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
