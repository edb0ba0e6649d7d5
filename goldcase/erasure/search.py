"""Finding case files by what they hold, so that a copy which no version here names is found too."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import orjson

from goldcase import files
from goldcase.erasure.ledger import Ledger
from goldcase.erasure.records import Erased
from goldcase.errors import GoldcaseError
from goldcase.versioning.dvc_storage import Folder
from goldcase.versioning.workspace import Workspace

_OPENING = re.compile(rb'\{\s+"format": \d+,\s+"id": "(c[0-9a-f]{15})"')
_OPENING_BYTES = 64


class CaseFile(NamedTuple):
    case: str
    fixes: list[str]
    customer: list[str]
    addresses: list[str]

    @property
    def people(self) -> set[str]:
        return {*self.customer, *self.addresses}


@dataclass
class Found:
    """Case files by their hash, which is also their name in a cache or on a remote."""

    files: dict[str, CaseFile] = field(default_factory=dict)
    here: list[tuple[Path, str]] = field(default_factory=list)
    on_remotes: dict[str, list[str]] = field(default_factory=dict)
    unreached: dict[str, str] = field(default_factory=dict)
    """Each remote that could not be searched, with the reason."""
    former_remotes: dict[str, dict[str, CaseFile] | None] = field(default_factory=dict)
    """By address. They may be someone else's now, so a folder is only read, and a server not even that."""

    def cases_of(self, people: Collection[str]) -> set[str]:
        return {file.case for file in self.files.values() if not file.people.isdisjoint(people)} if people else set()

    def condemned(self, erased: Erased) -> set[str]:
        return _condemned(self.files, erased)

    def left_on_former_remotes(self, erased: Erased) -> list[str]:
        return [address for address, stored in self.former_remotes.items() if stored and _condemned(stored, erased)]


def _condemned(stored: dict[str, CaseFile], erased: Erased) -> set[str]:
    return {
        md5
        for md5, file in stored.items()
        if md5 in erased.files or file.case in erased.cases or not erased.stamps(file.case) <= set(file.fixes)
    }


def search(workspace: Workspace) -> Found:
    """In the drafts, the sets' folders, DVC's cache and every DVC remote."""
    found, index, storage = Found(), _Index(workspace.private / "case-files.json"), workspace.storage
    for draft in workspace.sets.held_drafts():
        found.files |= {md5: file for md5, content in draft.objects.items() if (file := _describe(content))}
    for path in (path for path in workspace.root.glob("sets/*/*/*") if path.is_file()):
        if file := _describe(content := path.read_bytes()):
            found.files[files.md5(content)] = file
            found.here.append((path, files.md5(content)))
    cache = Folder(storage.cache)
    cached = index.describe(cache.listing(), cache.read)
    found.files |= cached
    found.here += [(storage.cached(md5), md5) for md5 in cached]
    ledger = Ledger.read(workspace)
    for name in storage.remote_names():
        try:
            remote = storage.remote(name)
            listing = remote.listing()
            if reason := ledger.why_absent(workspace, remote, listing):
                found.unreached[name] = reason
                continue
            stored = index.describe(listing, remote.read)
        except GoldcaseError:
            found.unreached[name] = "did not answer"
        else:
            found.files |= stored
            found.on_remotes[name] = list(stored)
    for address in storage.former_addresses(workspace.git):
        folder = Folder(Path(address, "files", "md5"))
        found.former_remotes[address] = None if "://" in address else index.describe(folder.listing(), folder.read)
    index.save()
    return found


def _describe(content: bytes) -> CaseFile | None:
    if not (opening := _OPENING.match(content)):
        return None
    try:
        document = orjson.loads(content)
    except orjson.JSONDecodeError:
        document = {}  # cut short by a kill
    origin = document.get("origin", {})
    return CaseFile(
        opening[1].decode(), document.get("fixes", []), origin.get("customer", []), origin.get("addresses", [])
    )


class _Index:
    """What each stored file is. A hash always means the same bytes, so each is read once.

    A remote may hold a team's other data too, and of that only the first bytes are read."""

    def __init__(self, path: Path) -> None:
        self._path, self._seen = path, set[str]()
        self._known = orjson.loads(path.read_bytes())["files"] if path.exists() else {}

    def describe(
        self, names: list[str], read: Callable[[list[str], int | None], dict[str, bytes]]
    ) -> dict[str, CaseFile]:
        openings = read([name for name in names if name not in self._known], _OPENING_BYTES)
        contents = read([name for name, opening in openings.items() if _OPENING.match(opening)], None)
        new = {name: _describe(contents.get(name, b"")) for name in openings}
        # A file under a temporary name may still be growing.
        self._known |= {
            name: file and list(file) for name, file in new.items() if re.fullmatch(r"\w{32}(\.dir)?", name)
        }
        self._seen.update(names)
        return {name: CaseFile(*file) for name in names if (file := new.get(name) or self._known.get(name))}

    def save(self) -> None:
        with suppress(OSError):  # in a checkout that is read-only
            kept = {name: file for name, file in self._known.items() if name in self._seen}
            files.write(self._path, orjson.dumps({"format": 1, "files": kept}))
