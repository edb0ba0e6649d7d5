"""The sets of a workspace: each one's released manifest, and its draft if one is held."""

import re
from contextlib import suppress
from datetime import date
from pathlib import Path

from goldcase import files
from goldcase.erasure.records import Copy, Erased
from goldcase.errors import BadInput
from goldcase.schemas.manifest import Manifest
from goldcase.versioning import key
from goldcase.versioning.draft import Draft
from goldcase.versioning.git import Git, sides

DEFAULT_SET = "golden"


def manifest_path(set_name: str) -> str:
    return f"sets/{set_name}/manifest.json"


def check_set_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,60}", name, re.ASCII) or name in ("policies", "unshared"):
        raise BadInput(f"`{name}` cannot name a set. Use letters, digits, - and _.")
    return name


class Sets:
    def __init__(self, git: Git, private: Path) -> None:
        self._git, self._private = git, private
        self._parsed: dict[tuple[str, str], list[Manifest]] = {}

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

    def note_idle_resample(self, set_name: str) -> None:
        """One that found nothing to rotate makes no version, so only this machine knows of it."""
        files.write(self._private / "resampled" / set_name, "")

    def last_idle_resample(self, set_name: str) -> date | None:
        path = self._private / "resampled" / set_name
        return date.fromtimestamp(path.stat().st_mtime) if path.exists() else None

    def latest(self, set_name: str) -> Draft | None:
        """The held draft if there is one, or else the released version as a draft to work on."""
        if held := self.held_draft(set_name):
            return held
        return Draft(manifest) if (manifest := self.released(set_name)) else None

    def current(self) -> list[Manifest]:
        return [manifest for name in self.names() if (manifest := self.released(name))]

    def only_in_others(self, manifest: Manifest) -> set[str]:
        """The cases that are for another set's release to see to. One from a version that gave way is anyone's."""
        others = {case_id for other in self.current() if other.set != manifest.set for case_id in other.ever_held()}
        return others - manifest.ever_held()

    def held_drafts(self) -> list[Draft]:
        return [Draft.parse(path.read_bytes(), "The draft") for path in sorted(self._private.glob("drafts/[!.]*.json"))]

    def every_manifest(self) -> list[Manifest]:
        """Each manifest of any set that any commit holds, tagged or not, newest first. They must not be changed."""
        options = ("--all", "-c", "--full-history", "--date-order", "--format=%x00%H", "--name-only", "--relative")
        blocks = (self._git.ask("log", *options, "--", "sets/*/manifest.json") or "").split("\0")[1:]
        places = [(commit, path) for commit, *paths in map(str.split, blocks) for path in paths]
        unread = [place for place in places if place not in self._parsed]
        for place, content in zip(unread, self._git.read_many(unread), strict=True):
            self._parsed[place] = []
            for side in sides(content) if content else ():
                with suppress(BadInput):  # a botched merge, long since repaired, must not block every erasure
                    self._parsed[place].append(Manifest.parse(side, place[1]))
        return [manifest for place in places for manifest in self._parsed[place]]

    def every_copy(self, erased: Erased) -> list[Copy]:
        """The copies of cases that any commit names, and the fixed ones that wait for a release."""
        return [
            *(entry for manifest in self.every_manifest() for entry in manifest.cases),
            *erased.fixed_copies.values(),
        ]

    def require_latest(self, set_name: str) -> Draft:
        if (draft := self.latest(set_name)) is None:
            others = f" The sets here: {', '.join(names)}." if (names := self.names()) else ""
            raise BadInput(f"There is no set `{set_name}` yet. Draw it with `goldcase build`.{others}")
        return draft

    def key(self) -> key.Key:
        return key.require({draft.manifest.key for name in self.names() if (draft := self.latest(name))})
