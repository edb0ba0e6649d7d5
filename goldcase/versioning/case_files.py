"""Reading cases and their evidence, wherever a copy is."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

from goldcase import files
from goldcase.erasure.records import Copy, Erased
from goldcase.errors import CheckFailed
from goldcase.schemas.case import Evidence, StoredCase
from goldcase.schemas.manifest import Entry, Manifest
from goldcase.versioning.draft import Draft
from goldcase.versioning.dvc_storage import DvcStorage


def hashes_by_path(manifest: Manifest) -> dict[str, str]:
    """The hash of each file of a version, by its path in the workspace."""
    return {
        f"sets/{manifest.set}/{folder}/{entry.id}.json": md5
        for entry in manifest.cases
        for folder, md5 in (("cases", entry.hash), ("evidence", entry.evidence))
    }


def sound_files(manifest: Manifest, erased: Erased) -> dict[str, str]:
    """Those of a version's files that erasure has not taken from it."""
    shown = manifest.model_copy(update={"cases": [entry for entry in manifest.cases if not erased.hides(entry)]})
    return {path: md5 for path, md5 in hashes_by_path(shown).items() if md5 not in erased.files}


class CaseFiles:
    def __init__(self, root: Path, storage: DvcStorage) -> None:
        self._root, self._storage = root, storage

    def contents(self, wanted: dict[str, str], draft: Draft | None = None) -> dict[str, bytes]:
        """The files that can be had, by path: from the draft, the working tree, DVC's cache or its remote."""
        found = {}
        for path, md5 in wanted.items():
            content = draft.objects.get(md5) if draft else None
            if content is None:
                with suppress(FileNotFoundError):
                    content = (self._root / path).read_bytes()
            if content is not None and files.md5(content) == md5:
                found[path] = content
        if missing := {path: md5 for path, md5 in wanted.items() if path not in found}:
            fetched = self._storage.download(set(missing.values()))
            found |= {
                path: content
                for path, md5 in missing.items()
                if (content := fetched.get(md5) or self._storage.read(md5))
            }
        return found

    def documents(self, draft: Draft, entries: Iterable[Entry] | None = None) -> dict[str, StoredCase]:
        return self._read(draft, draft.manifest.cases if entries is None else entries, "cases")

    def evidence(self, draft: Draft, entries: Iterable[Entry] | None = None) -> dict[str, Evidence]:
        return self._read(draft, draft.manifest.cases if entries is None else entries, "evidence")

    def case_and_evidence(self, draft: Draft, entry: Entry) -> tuple[StoredCase, Evidence]:
        return self.documents(draft, [entry])[entry.id], self.evidence(draft, [entry])[entry.id]

    def pair(
        self, copy: Copy, objects: Mapping[str, bytes], *, may_download: bool
    ) -> tuple[StoredCase, Evidence] | None:
        """A copy from any set or version, if both its files can be had."""
        found = {md5: content for md5 in copy.hashes if (content := objects.get(md5) or self._storage.read(md5))}
        for path in self._root.glob(f"sets/*/*/{copy.id}.json") if copy.hashes - found.keys() else ():
            content = path.read_bytes()
            found[files.md5(content)] = content
        if may_download and (missing := copy.hashes - found.keys()):
            found |= self._storage.download(missing)
        return (
            (orjson.loads(found[copy.hash]), orjson.loads(found[copy.evidence]))
            if copy.hashes <= found.keys()
            else None
        )

    def _read(self, draft: Draft, entries: Iterable[Entry], folder: str) -> dict[str, Any]:
        chosen = {f"sets/{draft.manifest.set}/{folder}/{entry.id}.json": entry for entry in entries}
        wanted = {path: entry.hash if folder == "cases" else entry.evidence for path, entry in chosen.items()}
        found = self.contents(wanted, draft)
        if len(found) < len(wanted):
            raise CheckFailed(
                f"The data of {len(wanted) - len(found)} of the cases of {draft.manifest.tag} is neither here nor on "
                "the DVC remote. Run `goldcase push` where the version was made or last fixed, then `goldcase pull`."
            )
        return {entry.id: orjson.loads(found[path]) for path, entry in chosen.items()}
