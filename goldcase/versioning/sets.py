"""The sets of a workspace: each one's released manifest, and its draft if one is held."""

import re
from collections.abc import Collection
from pathlib import Path

from goldcase import files
from goldcase.erasure.records import ErasureRecords
from goldcase.errors import BadInput
from goldcase.schemas.manifest import Entry, Manifest
from goldcase.versioning import key
from goldcase.versioning.draft import Draft
from goldcase.versioning.git import Git

DEFAULT_SET = "golden"


def manifest_path(set_name: str) -> str:
    return f"sets/{set_name}/manifest.json"


def check_set_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,60}", name, re.ASCII) or name in ("policies", "unshared"):
        raise BadInput(f"`{name}` cannot name a set. Use letters, digits, - and _.")
    return name


class Sets:
    def __init__(self, git: Git, private: Path, erasures: ErasureRecords) -> None:
        self._git, self._private, self._erasures = git, private, erasures

    def names(self) -> list[str]:
        released = [
            path.split("/")[1] for path in self._git.files_at("HEAD", "sets") if path.endswith("/manifest.json")
        ]
        return sorted({*released, *(draft.stem for draft in self._private.glob("drafts/*.json"))})

    def released(self, set_name: str) -> Manifest | None:
        content = self._git.read("HEAD", manifest_path(set_name))
        return Manifest.parse(content, manifest_path(set_name)) if content else None

    def held_draft(self, set_name: str) -> Draft | None:
        path = self._draft_path(set_name)
        return Draft.parse(path.read_bytes(), "The draft") if path.exists() else None

    def hold(self, draft: Draft) -> None:
        draft.is_held = True
        files.write(self._draft_path(draft.manifest.set), draft.to_bytes(), durable=True)

    def drop_draft(self, set_name: str) -> None:
        self._draft_path(set_name).unlink(missing_ok=True)

    def _draft_path(self, set_name: str) -> Path:
        return self._private / "drafts" / f"{set_name}.json"

    def latest(self, set_name: str) -> Draft | None:
        """The held draft if there is one, or else the released version as a draft to work on."""
        if held := self.held_draft(set_name):
            return self.with_fixed_copies(held)
        manifest = self.released(set_name)
        return self.with_fixed_copies(Draft(manifest)) if manifest else None

    def every_manifest(self) -> list[Manifest]:
        """Each manifest of any set that any commit holds, tagged or not, newest first."""
        options = ("--all", "--full-history", "--date-order", "--format=%x00%H", "--name-only", "--relative")
        blocks = (self._git.ask("log", *options, "--", "sets/*/manifest.json") or "").split("\0")[1:]
        places = [(commit, path) for commit, *paths in map(str.split, blocks) for path in paths]
        contents = self._git.read_many(places)
        return [Manifest.parse(content, path) for (_, path), content in zip(places, contents, strict=True) if content]

    def last_copies(self, case_ids: Collection[str], set_name: str) -> dict[str, Entry]:
        """Each case's newest entry whose files were not purged: in this set, or failing that in another."""
        purged = self._erasures.read().files
        found: dict[str, Entry] = {}
        for manifest in sorted(self.every_manifest() if case_ids else (), key=lambda one: one.set != set_name):
            for entry in manifest.cases:
                if entry.id in case_ids and not entry.hashes & purged:
                    found.setdefault(entry.id, entry)
        return found

    def with_fixed_copies(self, draft: Draft) -> Draft:
        """Point each entry whose files were purged at their fixed copies.

        A colleague's release, or another branch, can still name the files that a fix has replaced."""
        known = self._erasures.read()
        broken = {
            entry.id: entry
            for entry in draft.manifest.cases
            if draft.lacks(entry, known.files) and entry.id not in known.cases
        }
        for case_id, copy in self.last_copies(broken, draft.manifest.set).items() if broken else ():
            entry = broken[case_id]
            entry.hash, entry.evidence, entry.edits = copy.hash, copy.evidence, copy.edits
        return draft

    def require_latest(self, set_name: str) -> Draft:
        if (draft := self.latest(set_name)) is None:
            others = f" The sets here: {', '.join(names)}." if (names := self.names()) else ""
            raise BadInput(f"There is no set `{set_name}` yet. Draw it with `goldcase build`.{others}")
        return draft

    def key(self) -> key.Key:
        return key.require({draft.manifest.key for name in self.names() if (draft := self.latest(name))})
