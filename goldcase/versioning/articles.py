"""The documents of the knowledge base: in the folder today, and as a release committed them."""

import posixpath
from pathlib import Path, PurePosixPath

from goldcase.errors import BadInput
from goldcase.versioning.git import Git

SUFFIXES = (".md", ".mdx", ".markdown", ".txt", ".rst", ".html", ".htm")
MOST_BYTES = 200 * 2**20


def on_disk(root: Path, folder: str) -> dict[str, str]:
    if not folder:
        return {}
    place = (root / folder).resolve()
    if Path(folder).is_absolute() or root not in place.parents or place != root / posixpath.normpath(folder):
        raise BadInput("`knowledge.path` must be a folder inside the workspace, such as `help`, so that git keeps it.")
    found = {
        name: file
        for file in sorted(place.rglob("*"))
        if _is_article(name := file.relative_to(place).as_posix()) and file.is_file() and not file.is_symlink()
    }
    if not found:
        raise BadInput(f"`knowledge.path`: {place} has no document. The kinds that are read: {', '.join(SUFFIXES)}.")
    if sum(file.stat().st_size for file in found.values()) > MOST_BYTES:
        raise BadInput(f"`knowledge.path`: {place} holds over {MOST_BYTES // 2**20} MB of documents.")
    return {name: _text(file.read_bytes(), file) for name, file in found.items()}


def at(git: Git, commit: str, folder: str) -> dict[str, str]:
    committed = _committed(git, commit, folder)
    contents = git.read_many([(commit, path) for path in committed]) if committed else []
    return {
        posixpath.relpath(path, folder): _text(content or b"", path)
        for path, content in zip(committed, contents, strict=True)
    }


def paths(git: Git, root: Path, folder: str) -> list[str]:
    """What a release commits. A document that is gone is among them, so that its deletion is committed too."""
    present = [posixpath.normpath(f"{folder}/{name}") for name in on_disk(root, folder)]
    return list(dict.fromkeys(present + _committed(git, "HEAD", folder)))


def _committed(git: Git, commit: str, folder: str) -> list[str]:
    found = git.files_at(commit, posixpath.normpath(folder)) if folder else []
    return [path for path in found if _is_article(posixpath.relpath(path, folder))]


def _is_article(name: str) -> bool:
    return name.lower().endswith(SUFFIXES) and not any(part.startswith(".") for part in PurePosixPath(name).parts)


def _text(content: bytes, place: Path | str) -> str:
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeError:
        raise BadInput(f"{place} is not UTF-8. Save it as UTF-8.") from None
