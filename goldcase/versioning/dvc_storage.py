"""Case files in DVC's cache and on its remotes.

DVC's commands move whole versions, and fail on one that lacks a purged file. So single files are read and written in
the layout that DVC documents, files/md5/XX/REST, and `Remote` alone uses more of DVC than its commands.
"""

import logging
import os
import re
import tempfile
from collections.abc import Collection, Iterator
from contextlib import chdir, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from goldcase import files
from goldcase.errors import BadInput, GoldcaseError
from goldcase.versioning.git import Git


def initialise(folder: Path, *, below_git_root: bool) -> None:
    from dvc.repo import Repo

    logging.getLogger("dvc").setLevel(logging.ERROR)
    with _reporting("dvc init"), Repo.init(str(folder), subdir=below_git_root) as repo, repo.config.edit() as config:
        config["core"].update(analytics=False, check_update=False)


def root_of(folder: Path, git_top: Path) -> Path | None:
    inside = (parent for parent in (folder, *folder.parents) if parent.is_relative_to(git_top))
    return next((parent for parent in inside if (parent / ".dvc").is_dir()), None)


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


class Remote:
    def __init__(self, repo: Any, name: str) -> None:
        self.name, self._local = name, repo.cache.local.fs
        if any(repo.config["remote"].get(name, {}).get(option) for option in ("version_aware", "worktree")):
            raise BadInput(
                f"The DVC remote `{name}` is version-aware, so it would keep old copies of erased cases. goldcase "
                "needs a plain remote, on a bucket without versioning. Add one with: dvc remote add -d storage URL"
            )
        with _reporting(f"Opening the DVC remote `{name}`"):
            self._store = repo.cloud.get_remote_odb(name)
        self.address: str = repo.config["remote"][name]["url"]
        self.is_default = name == repo.config["core"].get("remote")

    @property
    def is_missing_folder(self) -> bool:
        return "://" not in self.address and not Path(self.address).is_dir()

    def is_blank(self) -> bool:
        with _reporting(f"Reading the DVC remote `{self.name}`"):
            self._store.fs.fs.invalidate_cache()
            return not self._store.fs.exists(self._store.path)

    def listing(self) -> list[str]:
        """The name of every file, also of those that a killed upload left."""
        with _reporting(f"Reading the DVC remote `{self.name}`"):
            self._store.fs.fs.invalidate_cache()
            return ["".join(path.split("/")[-2:]) for path in self._store.fs.find(self._store.path)]

    def present(self, hashes: Collection[str]) -> list[str]:
        wanted = sorted(hashes)
        with _reporting(f"Reading the DVC remote `{self.name}`"):
            found = self._store.fs.exists(self._paths(wanted)) if wanted else []
        return [md5 for md5, exists in zip(wanted, found, strict=True) if exists]

    def read(self, hashes: list[str], size: int | None = None) -> dict[str, bytes]:
        """Each file, or its first `size` bytes."""
        with _reporting(f"Reading the DVC remote `{self.name}`"):
            found = self._store.fs.fs.cat_ranges(self._paths(hashes), 0, [size] * len(hashes)) if hashes else []
            for error in found:
                if isinstance(error, Exception) and not isinstance(error, FileNotFoundError):
                    raise error
        return {md5: content for md5, content in zip(hashes, found, strict=True) if isinstance(content, bytes)}

    def upload(self, cached: dict[str, Path]) -> None:
        with _reporting(f"Uploading to the DVC remote `{self.name}`"):
            # A folder's listing goes last: DVC takes its presence to mean that every file in it is there.
            for listings in (False, True):
                if batch := [md5 for md5 in cached if md5.endswith(".dir") == listings]:
                    self._store.add([str(cached[md5]) for md5 in batch], self._local, batch)

    def delete(self, hashes: Collection[str]) -> None:
        with _reporting(f"Deleting from the DVC remote `{self.name}`"):
            for path in self._paths(hashes):
                self._store.fs.rm(path)

    def _paths(self, hashes: Collection[str]) -> list[str]:
        return [self._store.oid_to_path(md5) for md5 in hashes]


class Folder:
    """A cache, or a folder that was once a remote, to be searched."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def listing(self) -> list[str]:
        return [path.parent.name + path.name for path in self._path.glob("*/*") if path.is_file()]

    def read(self, hashes: list[str], size: int | None = None) -> dict[str, bytes]:
        found = {}
        for md5 in hashes:
            with (self._path / md5[:2] / md5[2:]).open("rb") as file:
                found[md5] = file.read(size)
        return found


class DvcStorage:
    def __init__(self, folder: Path, private: Path) -> None:
        self._folder, self._private = folder, private

    @cached_property
    def _repo(self) -> Any:
        # DVC's default for this is a folder that all users of the machine share.
        self._scratch = None if os.access(self._folder, os.W_OK) else tempfile.TemporaryDirectory()
        os.environ["DVC_SITE_CACHE_DIR"] = self._scratch.name if self._scratch else str(self._private / "dvc")
        from dvc.repo import Repo

        logging.getLogger("dvc").setLevel(logging.ERROR)
        with _reporting("Opening the DVC repository"):
            # Opened at a commit, DVC writes nothing.
            revision = "HEAD" if self._scratch else None
            return Repo(str(self._folder), rev=revision, config={"core": {"autostage": False}})

    @cached_property
    def cache(self) -> Path:
        """From DVC's settings alone, which load in a third of the time that opening the repository takes."""
        from dvc.config import Config

        own = Path(root_of(self._folder, Path(self._folder.anchor)) or self._repo.root_dir, ".dvc")
        with _reporting("Reading DVC's settings"):
            return Path(Config(str(own))["cache"].get("dir") or own / "cache", "files", "md5")

    def cached(self, md5: str) -> Path:
        return self.cache / md5[:2] / md5[2:]

    def read(self, md5: str) -> bytes | None:
        path = self.cached(md5)
        content = path.read_bytes() if path.exists() else None
        return content if content is not None and files.md5(content) == md5.removesuffix(".dir") else None

    def keep(self, md5: str, content: bytes) -> None:
        files.write(self.cached(md5), content)
        self.cached(md5).chmod(0o444)

    def track(self, paths: list[str]) -> None:
        with _reporting("dvc add"), chdir(self._folder), self._repo.scm_context(quiet=True):
            self._repo.add(paths)

    def record_stage(self, name: str) -> None:
        """Note in dvc.lock what the stage depends on now, so that `dvc status` sees the next change."""
        with _reporting("dvc commit"), chdir(self._folder), self._repo.scm_context(quiet=True):
            self._repo.commit(f"dvc.yaml:{name}", force=True, allow_missing=True)

    def clear_locks(self) -> None:
        Path(self._repo.dvc_dir, "tmp", "rwlock").unlink(missing_ok=True)

    @property
    def has_remote(self) -> bool:
        return bool(self._repo.config["core"].get("remote"))

    def remote_names(self) -> list[str]:
        return list(self._repo.config["remote"])

    def addresses_in(self, git: Git, revisions: str) -> set[str]:
        """Those of the remotes that .dvc/config has had in these commits."""
        folder = Path(self._repo.local_dvc_dir)
        configs = git.versions_of(os.path.relpath(folder / "config", git.folder), revisions)
        urls = {url.strip("'\"") for one in configs for url in re.findall(r"(?m)^\s*url\s*=\s*(.*\S)", one.decode())}
        return {url if "://" in url else os.path.normpath(folder / Path(url).expanduser()) for url in urls}

    def former_addresses(self, git: Git) -> list[str]:
        now = {remote["url"] for remote in self._repo.config["remote"].values()}
        return sorted(self.addresses_in(git, "--all") - now)

    def every_address(self, git: Git) -> set[str]:
        return {remote["url"] for remote in self._repo.config["remote"].values()} | self.addresses_in(git, "--all")

    def remote(self, name: str | None = None) -> Remote:
        if not (name or self.has_remote):
            raise BadInput("There is no default DVC remote. Add one with: dvc remote add -d storage URL")
        return Remote(self._repo, name or self._repo.config["core"]["remote"])

    def upload(self, hashes: Collection[str]) -> tuple[int, set[str]]:
        """How many files went up, and which the remote still lacks because the cache does too."""
        remote = self.remote()
        missing = set(hashes) - set(remote.present(hashes))
        ready = {md5: self.cached(md5) for md5 in sorted(missing) if self.read(md5) is not None}
        remote.upload(ready)
        return len(ready), missing - ready.keys()

    def download(self, hashes: Collection[str]) -> dict[str, bytes]:
        """The files that the cache lacked and the remote has. A checkout that is read-only keeps none of them."""
        missing = [md5 for md5 in hashes if self.read(md5) is None]
        found = self.remote().read(missing) if missing and self.has_remote else {}
        whole = {md5: content for md5, content in found.items() if files.md5(content) == md5.removesuffix(".dir")}
        for md5, content in whole.items():
            with suppress(OSError):
                self.keep(md5, content)
        return whole

    def delete_here(self, hashes: Collection[str]) -> None:
        for md5 in hashes:
            self.cached(md5).unlink(missing_ok=True)
