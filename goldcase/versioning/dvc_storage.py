"""Case files in DVC's cache and remote, one by one: plain `dvc pull` fails on a version that lacks a purged file."""

import logging
import os
from collections.abc import Collection, Iterator
from contextlib import chdir, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from goldcase import files
from goldcase.errors import BadInput, GoldcaseError


def initialise(folder: Path, *, below_git_root: bool) -> None:
    from dvc.repo import Repo

    logging.getLogger("dvc").setLevel(logging.ERROR)
    with _reporting("dvc init"), Repo.init(str(folder), subdir=below_git_root) as repo, repo.config.edit() as config:
        config["core"].update(analytics=False, check_update=False)


def root_of(folder: Path, git_top: Path) -> Path | None:
    return next(
        (
            parent
            for parent in (folder, *folder.parents)
            if (parent / ".dvc").is_dir() and parent.is_relative_to(git_top)
        ),
        None,
    )


@contextmanager
def _reporting(doing: str) -> Iterator[None]:
    """DVC sees only redacted files under hashed names, so its own words are safe to show."""
    try:
        yield
    except GoldcaseError:
        raise
    except Exception as error:
        cause = f": {error.__cause__}" if error.__cause__ else ""
        raise GoldcaseError(f"{doing} failed: {error}{cause}. Fix that and run the command again.") from None


class DvcStorage:
    def __init__(self, folder: Path, private: Path) -> None:
        self._folder, self._private = folder, private

    @cached_property
    def _repo(self) -> Any:
        # DVC's default for this is a folder that all users of the machine share.
        os.environ["DVC_SITE_CACHE_DIR"] = str(self._private / "dvc")
        from dvc.repo import Repo

        logging.getLogger("dvc").setLevel(logging.ERROR)
        with _reporting("Opening the DVC repository"):
            return Repo(str(self._folder))

    def cached(self, md5: str) -> Path:
        return Path(self._repo.cache.local.oid_to_path(md5))

    def read(self, md5: str) -> bytes | None:
        path = self.cached(md5)
        content = path.read_bytes() if path.exists() else None
        return content if content is not None and files.md5(content) == md5.removesuffix(".dir") else None

    def track(self, paths: list[str]) -> None:
        with _reporting("dvc add"), chdir(self._folder), self._repo.scm_context(autostage=False, quiet=True):
            self._repo.add(paths)

    def record_stages(self, names: list[str]) -> None:
        """Note in dvc.lock what each stage depends on now, so that `dvc status` sees the next change."""
        with _reporting("dvc commit"), chdir(self._folder), self._repo.scm_context(autostage=False, quiet=True):
            for name in names:
                self._repo.commit(f"dvc.yaml:{name}", force=True, allow_missing=True)

    def clear_locks(self) -> None:
        Path(self._repo.tmp_dir, "rwlock").unlink(missing_ok=True)

    @property
    def has_remote(self) -> bool:
        return bool(self._repo.config["core"].get("remote"))

    def remote_names(self) -> list[str]:
        return list(self._repo.config["remote"])

    def _remote(self, name: str | None = None) -> Any:
        if not (name or self.has_remote):
            raise BadInput("There is no default DVC remote. Add one with: dvc remote add -d storage URL")
        return self._repo.cloud.get_remote_odb(name)

    def on_remote(self, hashes: Collection[str], name: str | None = None) -> list[str]:
        with _reporting("Reading the DVC remote"):
            remote, wanted = self._remote(name), sorted(hashes)
            present = remote.fs.exists([remote.oid_to_path(md5) for md5 in wanted]) if wanted else []
            return [md5 for md5, exists in zip(wanted, present, strict=True) if exists]

    def upload(self, hashes: Collection[str]) -> tuple[int, int]:
        """How many files went up, and how many the remote still lacks because the cache does too."""
        missing = set(hashes) - set(self.on_remote(hashes))
        ready = sorted(md5 for md5 in missing if self.read(md5) is not None)
        with _reporting("Uploading to the DVC remote"):
            # A listing goes last: DVC takes its presence to mean that every file in it is there.
            for listings in (False, True):
                if batch := [md5 for md5 in ready if md5.endswith(".dir") == listings]:
                    self._remote().add([str(self.cached(md5)) for md5 in batch], self._repo.cache.local.fs, batch)
        return len(ready), len(missing) - len(ready)

    def download(self, hashes: Collection[str]) -> int:
        missing = [md5 for md5 in hashes if self.read(md5) is None]
        available = self.on_remote(missing) if missing and self.has_remote else []
        with _reporting("Downloading from the DVC remote"):
            if available:
                remote = self._remote()
                for md5 in available:
                    self.cached(md5).unlink(missing_ok=True)
                self._repo.cache.local.add([remote.oid_to_path(md5) for md5 in available], remote.fs, available)
        return len(available)

    def delete_here(self, hashes: Collection[str]) -> None:
        for md5 in hashes:
            self.cached(md5).unlink(missing_ok=True)

    def delete_on_remote(self, hashes: Collection[str], name: str) -> int:
        present = self.on_remote(hashes, name)
        with _reporting("Deleting from the DVC remote"):
            remote = self._remote(name)
            for md5 in present:
                remote.fs.rm(remote.oid_to_path(md5))
        return len(present)
