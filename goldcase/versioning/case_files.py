"""Reading cases and their evidence, wherever a copy is."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

from goldcase import files
from goldcase.errors import CheckFailed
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
            self._storage.download(set(missing.values()))
            found |= {
                path: content for path, md5 in missing.items() if (content := self._storage.read(md5)) is not None
            }
        return found

    def documents(
        self, draft: Draft, entries: Iterable[Entry] | None = None, folder: str = "cases"
    ) -> dict[str, dict[str, Any]]:
        """Cases, or their evidence, by id."""
        chosen = {
            f"sets/{draft.manifest.set}/{folder}/{entry.id}.json": entry
            for entry in (draft.manifest.cases if entries is None else entries)
        }
        wanted = {path: entry.hash if folder == "cases" else entry.evidence for path, entry in chosen.items()}
        found = self.contents(wanted, draft)
        if len(found) < len(wanted):
            raise CheckFailed(
                f"The data of {len(wanted) - len(found)} of the cases of {draft.manifest.tag} is neither here nor on "
                "the DVC remote. "
                "Run `goldcase push` where the version was made, then `goldcase pull` here."
            )
        return {entry.id: orjson.loads(found[path]) for path, entry in chosen.items()}

    def case_and_evidence(self, draft: Draft, entry: Entry) -> tuple[dict[str, Any], dict[str, Any]]:
        return self.documents(draft, [entry])[entry.id], self.documents(draft, [entry], "evidence")[entry.id]
