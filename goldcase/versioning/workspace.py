"""A workspace: where its parts lie, and the lock under which it changes."""

import re
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson
from filelock import FileLock, Timeout
from pydantic import ValidationError

from goldcase import files, progress
from goldcase.errors import BadInput, CheckFailed
from goldcase.schemas import settings as settings_file
from goldcase.schemas.manifest import Entry, Manifest, PolicyPairing
from goldcase.schemas.settings import Settings
from goldcase.versioning import erased, key, policy
from goldcase.versioning.data import Data
from goldcase.versioning.erased import Erased
from goldcase.versioning.git import Git
from goldcase.versioning.policy import Policy
from goldcase.versioning.policy_changes import Changes

DEFAULT_SET = "golden"
PRIVATE = ".goldcase"
POLICIES = "labels/policies"


@dataclass
class Draft:
    """A set on its way to a release: its manifest, and the files that DVC does not have yet, by hash."""

    manifest: Manifest
    objects: dict[str, bytes] = field(default_factory=dict)
    leaky: set[str] = field(default_factory=set)
    """The cases whose earlier copies hold a value that has since been redacted."""
    is_held: bool = False
    """Whether it waits in .goldcase/ for a review."""

    def put(self, document: dict[str, Any]) -> str:
        content = files.pretty_json(document)
        self.objects[files.md5(content)] = content
        return files.md5(content)

    def lacks(self, entry: Entry, purged: set[str]) -> bool:
        """Whether one of the entry's files was purged, and the draft has no copy of its own to correct."""
        return any(md5 in purged and md5 not in self.objects for md5 in entry.hashes)

    def to_bytes(self) -> bytes:
        used = {md5 for entry in self.manifest.cases for md5 in (entry.hash, entry.evidence)}
        objects = {md5: content.decode() for md5, content in self.objects.items() if md5 in used}
        return orjson.dumps(
            {
                "format": 1,
                "manifest": self.manifest.to_bytes().decode(),
                "objects": objects,
                "leaky": sorted(self.leaky),
                "is_held": self.is_held,
            }
        )

    @classmethod
    def parse(cls, content: bytes | str, place: str) -> "Draft":
        stored = orjson.loads(content)
        objects = {md5: text.encode() for md5, text in stored["objects"].items()}
        return cls(Manifest.parse(stored["manifest"], place), objects, set(stored["leaky"]), stored["is_held"])


def manifest_path(set_name: str) -> str:
    return f"sets/{set_name}/manifest.json"


def case_files(manifest: Manifest) -> dict[str, str]:
    """The hash of each file of a version, by its path in the workspace."""
    return {
        f"sets/{manifest.set}/{folder}/{entry.id}.json": md5
        for entry in manifest.cases
        for folder, md5 in (("cases", entry.hash), ("evidence", entry.evidence))
    }


def check_set_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,60}", name, re.ASCII) or name in ("policies", "unshared"):
        raise BadInput(f"`{name}` cannot name a set. Use letters, digits, - and _.")
    return name


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.git = Git(self.root)

    @classmethod
    def around(cls, folder: Path) -> "Workspace | None":
        folder = folder.resolve()
        return next(
            (cls(parent) for parent in (folder, *folder.parents) if (parent / settings_file.FILE_NAME).is_file()), None
        )

    @classmethod
    def find(cls, folder: Path | str = ".") -> "Workspace":
        workspace = cls.around(Path(folder))
        if workspace is None:
            raise BadInput(
                "This is not a workspace: there is no goldcase.yaml here or above. Make one with `goldcase init`, or "
                "try `goldcase demo`."
            )
        return workspace

    @cached_property
    def settings(self) -> Settings:
        settings = settings_file.load(self.root / settings_file.FILE_NAME)
        words = self.root / PRIVATE / "remove.txt"
        if words.exists():
            settings.redaction.remove += words.read_text("utf-8-sig").splitlines()
        return settings

    @cached_property
    def private(self) -> Path:
        folder = self.root / PRIVATE
        folder.mkdir(mode=0o700, exist_ok=True)
        folder.chmod(0o700)
        if not (folder / ".gitignore").exists():
            files.write(folder / ".gitignore", "*\n")
        return folder

    @property
    def raw_tickets(self) -> Path:
        return self.private / "tickets"

    @cached_property
    def data(self) -> Data:
        return Data(self.root, self.private)

    @contextmanager
    def locked(self, *, wait: bool = True) -> Iterator[None]:
        """The operating system frees the lock when a process dies, so a crash never leaves it held."""
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            if not wait:
                raise
            progress.notice("Waiting for another goldcase command in this workspace to finish.")
            self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()

    @cached_property
    def _lock(self) -> FileLock:
        return FileLock(self.private / "lock", thread_local=False)

    def policy(self) -> Policy | None:
        return policy.read(self.root / self.settings.policy.path)

    def remember(self, current: Policy | None) -> None:
        """Keep the policy's text, so that a later change can be compared with what a labeller saw."""
        if current and not (path := self.root / POLICIES / f"{current.edition}.json").exists():
            files.write(path, files.pretty_json(current.model_dump()))

    def policy_edition(self, edition: str | None, revision: str = "HEAD") -> Policy | None:
        path = f"{POLICIES}/{edition}.json"
        if not edition or not re.fullmatch(r"[\w-]+", edition):
            return None
        content = (self.root / path).read_bytes() if (self.root / path).exists() else self.git.read(revision, path)
        return Policy.model_validate_json(content) if content else None

    def editions(self) -> list[Policy]:
        """The policy texts that `remember` kept, and no other file that lies among them."""
        found = []
        for file in sorted((self.root / POLICIES).glob("*.json")):
            with suppress(ValidationError):
                if (kept := Policy.model_validate_json(file.read_bytes())).edition == file.stem:
                    found.append(kept)
        return found

    def edition_order(self) -> dict[str, int]:
        """For each committed policy text, a number that is higher the later it came."""
        options = ("--reverse", "--date-order", "--no-renames", "--diff-filter=A", "--format=%x00", "--name-only")
        order: dict[str, int] = {}
        for number, paths in enumerate((self.git.ask("log", *options, "--", POLICIES) or "").split("\0")):
            for path in paths.split():
                order.setdefault(Path(path).stem, number)
        return order

    def policy_differs(self, paired: PolicyPairing | None, current: Policy | PolicyPairing | None) -> bool:
        """Two clauses that swap their values leave the version as it was, so editions are compared too."""
        if not (paired and current):
            return bool(paired or current)
        if paired.version != current.version or paired.edition == current.edition:
            return paired.version != current.version
        text = current if isinstance(current, Policy) else self.policy_edition(current.edition)
        return bool(Changes(self.policy_edition(paired.edition), text).all)

    def erased(self) -> Erased:
        """Read from the tip of every branch, so that an old checkout still knows of later erasures."""
        tips = self.git.read_many([(ref, erased.FILE_NAME) for ref in self.git.refs("refs/heads", "refs/remotes")])
        here = self.root / erased.FILE_NAME
        known = erased.parse(here.read_bytes() if here.exists() else None)
        for content in set(tips):
            known |= erased.parse(content)
        return known

    def record_erasure(self, more: Erased) -> None:
        files.write(self.root / erased.FILE_NAME, erased.to_bytes(self.erased() | more), durable=True)

    def set_names(self) -> list[str]:
        released = [path.split("/")[1] for path in self.git.files_at("HEAD", "sets") if path.endswith("/manifest.json")]
        return sorted({*released, *(draft.stem for draft in self.private.glob("drafts/*.json"))})

    def released(self, set_name: str) -> Manifest | None:
        content = self.git.read("HEAD", manifest_path(set_name))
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
        return self.private / "drafts" / f"{set_name}.json"

    def latest(self, set_name: str) -> Draft | None:
        """The held draft if there is one, or else the released version as a draft to work on."""
        if held := self.held_draft(set_name):
            return self.mended(held)
        manifest = self.released(set_name)
        return self.mended(Draft(manifest)) if manifest else None

    def every_manifest(self) -> list[Manifest]:
        """Each manifest of any set that any commit holds, tagged or not, newest first."""
        options = ("--all", "--full-history", "--date-order", "--format=%x00%H", "--name-only", "--relative")
        blocks = (self.git.ask("log", *options, "--", "sets/*/manifest.json") or "").split("\0")[1:]
        places = [(commit, path) for commit, *paths in map(str.split, blocks) for path in paths]
        contents = self.git.read_many(places)
        return [Manifest.parse(content, path) for (_, path), content in zip(places, contents, strict=True) if content]

    def last_copies(self, case_ids: Collection[str], set_name: str) -> dict[str, Entry]:
        """Each case's newest entry whose files were not purged: in this set, or failing that in another."""
        purged = self.erased().files
        found: dict[str, Entry] = {}
        for manifest in sorted(self.every_manifest() if case_ids else (), key=lambda one: one.set != set_name):
            for entry in manifest.cases:
                if entry.id in case_ids and not entry.hashes & purged:
                    found.setdefault(entry.id, entry)
        return found

    def mended(self, draft: Draft) -> Draft:
        """Point each entry whose files were purged at their fixed copies.

        A colleague's release, or another branch, can still name the files that a fix has replaced."""
        known = self.erased()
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
            others = f" The sets here: {', '.join(names)}." if (names := self.set_names()) else ""
            raise BadInput(f"There is no set `{set_name}` yet. Draw it with `goldcase build`.{others}")
        return draft

    def key(self) -> key.Key:
        return key.require({draft.manifest.key for name in self.set_names() if (draft := self.latest(name))})

    def contents(self, wanted: dict[str, str], draft: Draft | None = None) -> dict[str, bytes]:
        """The files that can be had, by path: from the draft, the working tree, DVC's cache or its remote."""
        found = {}
        for path, md5 in wanted.items():
            content = draft.objects.get(md5) if draft else None
            if content is None:
                with suppress(FileNotFoundError):
                    content = (self.root / path).read_bytes()
            if content is not None and files.md5(content) == md5:
                found[path] = content
        if missing := {path: md5 for path, md5 in wanted.items() if path not in found}:
            self.data.download(set(missing.values()))
            found |= {path: content for path, md5 in missing.items() if (content := self.data.read(md5)) is not None}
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

    def clear_private(self, *names: str) -> None:
        for name in names:
            shutil.rmtree(self.private / name, ignore_errors=True)
