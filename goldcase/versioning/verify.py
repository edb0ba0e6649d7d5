"""Checking that versions are whole, and that the files on disk are the released ones."""

from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

import orjson

from goldcase.schemas.case import Case, Origin
from goldcase.schemas.manifest import Manifest
from goldcase.text.display import counted
from goldcase.versioning import history, working_tree
from goldcase.versioning.case_files import hashes_by_path, sound_files
from goldcase.versioning.sets import manifest_path
from goldcase.versioning.workspace import Workspace


def files_on_disk(workspace: Workspace, manifest: Manifest) -> list[str]:
    problems = [
        f"{path} is not the released file; after a git pull or switch, `goldcase release` restores it"
        for path in working_tree.stray_files(workspace, manifest)
    ]
    expected = sound_files(manifest, workspace.erasures.read())
    absent = sorted(path for path in expected if not (workspace.root / path).exists())
    if 0 < len(absent) < len(expected):
        problems += [f"{path} is missing" for path in absent]
    path = manifest_path(manifest.set)
    if (workspace.root / path).exists() and (workspace.root / path).read_bytes().replace(
        b"\r\n", b"\n"
    ) != workspace.git.read("HEAD", path):
        problems.append(f"{path} is not the committed file")
    tagged = workspace.git.read(f"refs/tags/{manifest.tag}", path)
    if tagged and tagged != workspace.git.read("HEAD", path):
        problems.append(f"{path} differs from the one tagged {manifest.tag}")
    return problems


def stored_data(workspace: Workspace, manifests: list[Manifest]) -> list[str]:
    """Each version's files must be in DVC's cache or on its remote. A copy in the working tree is not kept safe."""
    erased = workspace.erasures.read()
    wanted = {md5 for manifest in manifests for md5 in sound_files(manifest, erased).values()}
    gone = {md5 for md5 in wanted if workspace.storage.read(md5) is None}
    if gone and workspace.storage.has_remote:
        gone -= set(workspace.storage.remote().present(gone))
    counts = {manifest.tag: len(gone.intersection(hashes_by_path(manifest).values())) for manifest in manifests}
    return [
        f"{tag}: {counted(count, 'file is', 'files are')} gone from DVC's cache and remote, or damaged"
        for tag, count in counts.items()
        if count
    ]


def schema(wanted: Iterable[str], found: Mapping[str, bytes]) -> list[str]:
    """`found` holds those of a version's files that could be had, by path."""
    problems = [f"{path} cannot be had from DVC's cache or remote" for path in wanted if path not in found]
    for path, content in found.items():
        if PurePosixPath(path).parent.name != "cases":
            continue
        try:
            stored = orjson.loads(content)
            del stored["format"]
            stored.pop("fixes", None)
            if stored.pop("origin").keys() != Origin.__required_keys__:
                raise KeyError
            case = Case.model_validate(stored | {"weight": 0, "stale": False})
        except (ValueError, KeyError):
            problems.append(f"{path} is not a valid case")
            continue
        if not path.endswith(f"/{case.id}.json") or any(message.role == "note" for message in case.input.messages):
            problems.append(f"{path} has the wrong id or shows a private note")
    return problems


def every_version(workspace: Workspace, current: Manifest) -> list[Manifest]:
    return list({manifest.tag: manifest for manifest in [*history.versions(workspace, current.set), current]}.values())
