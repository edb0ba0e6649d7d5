"""Which files an isolated agent may open. Landlock can only allow, so a folder that holds something to hide is
allowed entry by entry."""

import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from goldcase.errors import BadInput

MOST_ENTRIES = 200_000
_SEARCHED_BYTES = 2**20
SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/proc", "/sys", "/run/systemd/resolve")
_IN_ETC = (
    "alternatives ca-certificates crypto-policies debian_version fonts gai.conf group host.conf hostname hosts java* "
    "ld.so.* locale.alias localtime mime.types nsswitch.conf os-release passwd pki/ca-trust pki/tls/certs "
    "pki/tls/cert.pem pki/tls/openssl.cnf protocols python* resolv.conf services ssl/cert.pem ssl/certs "
    "ssl/openssl.cnf timezone"
).split()
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom")
CODE = frozenset(".py .pyc .pyi .js .mjs .cjs .ts .rb .php .sh .so .node .jar .class .wasm".split())
# Labels and cases can be in these without showing in their bytes.
_PACKED = frozenset(".xlsx .ods .zip .gz .tgz .bz2 .xz .zst .tar .7z .bundle .pack .eval .parquet".split())
_SECRET_NAME = re.compile(
    r"(?i)secret|credential|passw|\btokens?\b|_token|\b(?:api_?)?keys?\b|_key\b|service.account|^id_[a-z\d]+$"
    r"|\.(?:env|pem|p12|pfx|jks|tfstate|tfvars)$"
)
_HARMLESS_DOT_NAMES = (".python-version", ".node-version", ".nvmrc", ".tool-versions")
_CASE_ID = re.compile(rb"c[0-9a-f]{15}")


@dataclass
class Access:
    readable: list[str] = field(default_factory=list)
    listable: list[str] = field(default_factory=list)
    writable: list[str] = field(default_factory=list)


class Planner:
    def __init__(self, hidden: Iterable[Path], case_ids: Collection[str]) -> None:
        """Nothing uncovers a `hidden` path."""
        self._hidden = {path.resolve() for path in hidden}
        self._above_hidden = {parent for path in self._hidden for parent in path.parents}
        self._case_ids, self._seen = {one.encode() for one in case_ids}, 0
        self.access = Access(writable=list(_DEVICES))
        self.allow(map(Path, SYSTEM))
        self.allow(path for pattern in _IN_ETC for path in Path("/etc").glob(pattern))

    def allow(self, paths: Iterable[Path], *, to_write: bool = False) -> None:
        for path in {path.resolve() for path in paths}:
            if self._is_hidden(path):
                continue
            if path not in self._above_hidden:
                (self.access.writable if to_write else self.access.readable).append(str(path))
            elif to_write:
                raise BadInput(f"`replay.allow_write`: {path} holds data that the agent must not see. Name another.")
            else:
                self.access.listable.append(str(path))
                self.allow(Path(entry) for entry in _entries(path) if not entry.is_symlink())

    def allow_project(self, folder: Path) -> None:
        """All but what looks like a secret, or names a case. Of a home or temporary folder, only its own files."""
        if not self._is_hidden(folder := folder.resolve()):
            self.access.readable += self._shown(folder, is_deep=not is_shared(folder))
            self.access.listable.append(str(folder))

    def _shown(self, folder: Path, *, is_deep: bool = True) -> list[str]:
        """The folder itself if all of it may be read, or else the parts that may."""
        shown, is_whole = list[str](), is_deep and folder not in self._above_hidden
        for entry in _entries(folder):
            self._seen += 1
            if self._seen > MOST_ENTRIES:
                raise BadInput(f"The agent's project, around {folder}, has over {MOST_ENTRIES:,} files.")
            if entry.is_symlink():
                continue  # Landlock judges what it points to
            if (path := Path(entry)) in self._hidden or self._is_another_workspaces(path):
                own = []
            elif not entry.is_dir():
                own = [entry.path] if entry.is_file() and self._may_show(path) else []
            elif _is_installed(path) and path not in self._above_hidden:
                own = [entry.path]
            else:
                own = self._shown(path) if is_deep and _may_enter(path) else []
            shown += own
            is_whole &= own == [entry.path]
        return [str(folder)] if is_whole else shown

    def _may_show(self, file: Path) -> bool:
        if file.name.startswith("."):
            return file.name in _HARMLESS_DOT_NAMES
        if file.suffix in CODE:
            return True
        if file.suffix.lower() in _PACKED or _SECRET_NAME.search(file.name):
            return False
        with suppress(OSError), file.open("rb") as content:
            # Without its zero bytes, UTF-16 is searched too.
            return self._case_ids.isdisjoint(_CASE_ID.findall(content.read(_SEARCHED_BYTES).replace(b"\0", b"")))
        return False

    def _is_hidden(self, path: Path) -> bool:
        return not self._hidden.isdisjoint((path, *path.parents))

    @staticmethod
    def _is_another_workspaces(path: Path) -> bool:
        return path.name in ("sets", "labels") and path.with_name("goldcase.yaml").exists()


def is_shared(folder: Path) -> bool:
    """Whether it holds much besides one project: a home folder, one above that, or one like /tmp."""
    with suppress(OSError):
        return Path.home().resolve().is_relative_to(folder) or bool(folder.stat().st_mode & 0o1000)
    return False


def _is_installed(folder: Path) -> bool:
    marks = ("pyvenv.cfg", "conda-meta")
    return folder.name in ("node_modules", "site-packages") or any(os.path.lexists(folder / mark) for mark in marks)


def _may_enter(folder: Path) -> bool:
    """Not a home folder, a bare git repository, a DVC store, or a folder of secrets that is no Python package."""
    is_a_store = os.path.lexists(folder / "objects" / "pack") or os.path.lexists(folder / "files" / "md5")
    holds_secrets = _SECRET_NAME.search(folder.name) and not os.path.lexists(folder / "__init__.py")
    return not (folder.name.startswith(".") or is_a_store or holds_secrets or folder == Path.home())


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        return list(entries)
    return []
