"""What of a workspace is hidden from an agent, and what its program needs in order to run."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from goldcase.erasure.ledger import Ledger
from goldcase.errors import GoldcaseError
from goldcase.evaluation.programs import Program
from goldcase.evaluation.sandbox.environment import CERTIFICATES
from goldcase.evaluation.sandbox.paths import Access, Planner, is_shared
from goldcase.sources import inputs
from goldcase.versioning import key
from goldcase.versioning.workspace import PRIVATE, Workspace

_BESIDE_BIN = ("lib", "lib64", "libexec", "pyvenv.cfg", "ssl", "conf", "versions")


def plan(workspace: Workspace, program: Program, case_ids: Collection[str], output: Path, scratch: Path) -> Access:
    planner, settings = Planner([*_hidden(workspace), output], case_ids), workspace.settings.replay
    planner.allow([*_programs(program), *program.installed, *_existing(map(os.environ.get, CERTIFICATES))])
    planner.allow([scratch, *(workspace.root / Path(one).expanduser() for one in settings.allow_read)])
    planner.allow((workspace.root / Path(one).expanduser() for one in settings.allow_write), to_write=True)
    projects = {folder.resolve() for folder in (Path.cwd(), *program.projects)}
    for folder in projects:
        if not any(other in folder.parents and not is_shared(other) for other in projects) or _is_dotted(folder):
            planner.allow_project(folder)
    return planner.access


def _hidden(workspace: Workspace) -> Iterator[Path]:
    root, git, settings = workspace.root, workspace.git, workspace.settings
    yield from (root / name for name in ("sets", "labels", "goldcase.yaml", "erased.json", PRIVATE, ".dvc"))
    yield from (key.location().parent, git.path_of("objects").parent, workspace.storage.cache)
    yield from map(Path, Ledger.read(workspace).outputs)
    yield from (root / path for manifest in workspace.sets.current() for path in manifest.authored_files)
    if settings.knowledge.path:
        yield root / settings.knowledge.path  # the agent gets the version's copy
    places = [*git.remote_addresses(), *workspace.storage.every_address(git)]
    places += [os.environ.get(one.sql.url_env, "").partition(":///")[2] for one in settings.sources if one.sql]
    yield from _existing(str(root / place.removeprefix("file://")) for place in places if place)
    tables = [table.path for table in settings.state.tables]
    for path in (*(source.path for source in settings.sources), *tables, *settings.training):
        if path and "://" not in path:
            yield root / Path(path).expanduser()
            with suppress(GoldcaseError):
                yield from [Path(file.location) for file in inputs.find(path, root)]


def _programs(program: Program) -> Iterator[Path]:
    """The folders of PATH and of the agent's program, with the libraries that are installed beside them."""
    folders = [Path(one) for one in os.get_exec_path() if Path(one).is_absolute()]
    if found := shutil.which(program.command[0]):
        yield Path(found)
        folders += [Path(found).absolute().parent, Path(found).resolve().parent]
    for folder in folders:
        if folder.name in ("bin", "sbin", "shims"):
            yield from (folder, *(folder.with_name(name) for name in _BESIDE_BIN))


def _existing(paths: Iterable[str | None]) -> list[Path]:
    return [Path(path) for path in paths if path and os.path.lexists(path)]


def _is_dotted(folder: Path) -> bool:
    """A project's walk passes over such a folder."""
    return any(part.startswith(".") for part in folder.parts)
