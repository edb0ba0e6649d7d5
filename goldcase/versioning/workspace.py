"""A workspace: where its parts lie, and the lock under which it changes."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from goldcase import files, progress
from goldcase.erasure.records import ErasureRecords
from goldcase.errors import BadInput
from goldcase.schemas import settings as settings_file
from goldcase.schemas.documents import strings
from goldcase.schemas.settings import Settings
from goldcase.versioning.case_files import CaseFiles
from goldcase.versioning.dvc_storage import DvcStorage
from goldcase.versioning.git import Git
from goldcase.versioning.policy_archive import PolicyArchive
from goldcase.versioning.sets import Sets

if TYPE_CHECKING:
    from goldcase.redaction.house_rules import HouseRules

PRIVATE = ".goldcase"


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.git = Git(self.root, self.root / PRIVATE / "git-running")
        self.erasures = ErasureRecords(self.git, self.root / PRIVATE)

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
        if os.access(self.root, os.W_OK):  # a checkout that is read-only can still be read
            folder.mkdir(mode=0o700, exist_ok=True)
            folder.chmod(0o700)
            if not (folder / ".gitignore").exists():
                files.write(folder / ".gitignore", "*\n")
        return folder

    @property
    def raw_tickets(self) -> Path:
        return self.private / "tickets"

    @property
    def judged(self) -> Path:
        return self.private / "judge"

    @property
    def shadow_runs(self) -> Path:
        return self.private / "shadow"

    @property
    def vocabulary_file(self) -> Path:
        return self.root / PRIVATE / "vocabulary.json"

    def house_rules(self) -> "HouseRules":
        """What redaction knows of this company: the settings, and the words of its tickets, policy and tools."""
        from goldcase.redaction import vocabulary
        from goldcase.redaction.house_rules import HouseRules

        settings, policy = self.settings, self.policies.current()
        invented = bool(settings.sources) and all(source.invented for source in settings.sources)
        rules = HouseRules(settings.redaction, settings.company, root=self.root, invented=invented)
        written = strings([document.model_dump() for document in (policy, *settings.tools) if document])
        rules.vocabulary = vocabulary.Vocabulary.load(self.vocabulary_file) | vocabulary.from_documents(
            written, rules.cues
        )
        return rules

    @cached_property
    def storage(self) -> DvcStorage:
        return DvcStorage(self.root, self.private)

    @cached_property
    def sets(self) -> Sets:
        return Sets(self.git, self.private)

    @cached_property
    def cases(self) -> CaseFiles:
        return CaseFiles(self.root, self.storage)

    @cached_property
    def policies(self) -> PolicyArchive:
        return PolicyArchive(self.git, self.settings.policy.path)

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

    def labels_locked(self) -> FileLock:
        """A lock of its own, so that a long build never holds up a labeller."""
        return FileLock(os.fspath(self.private / "labels.lock"), is_singleton=True)

    def require_branch(self) -> None:
        if not self.git.branch():
            raise BadInput(
                "HEAD is on no branch, so a change made here would be lost when you switch back. Run `git switch -` or "
                "`git switch BRANCH` first. To read an old version, use `goldcase export VERSION`."
            )

    def expire_raw_tickets(self) -> None:
        """Delete what was pulled more than `retention_days` ago. It is read again from its source when needed.

        Shadow runs quote tickets that are in no set, so they last no longer."""
        limit = time.time() - self.settings.retention_days * 86400
        self.clear_private("incident", "tickets/tables")
        for folder in self.raw_tickets.glob("*"):
            oldest = min((part.stat().st_mtime for part in folder.iterdir()), default=0)
            if oldest <= limit:
                shutil.rmtree(folder)
                self.clear_private("shadow")
        for folder in self.shadow_runs.glob("*"):
            if folder.stat().st_mtime <= limit:
                shutil.rmtree(folder)

    def clear_private(self, *names: str) -> None:
        for name in names:
            shutil.rmtree(self.private / name, ignore_errors=True)
