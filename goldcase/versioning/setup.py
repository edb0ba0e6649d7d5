"""Making a workspace, and keeping raw tickets out of its repository."""

import json
import os
import shutil
from collections.abc import Iterable
from importlib.resources import files as package_files
from pathlib import Path
from string import Template
from typing import Any

from goldcase import files
from goldcase.errors import BadInput
from goldcase.policy import clauses
from goldcase.schemas import settings
from goldcase.schemas.settings import Source
from goldcase.versioning import dvc_storage
from goldcase.versioning.git import Git
from goldcase.versioning.workspace import PRIVATE, Workspace


def create(
    root: Path,
    sources: list[Source],
    training: list[str],
    policy_path: Path | None,
    company: dict[str, list[str]],
    *,
    own_repository: bool,
) -> Workspace:
    root.mkdir(parents=True, exist_ok=True)
    root = root.resolve()
    outer = Git(root)
    if (
        own_repository
        or outer.top is None
        or not outer.attempt("check-ignore", "--quiet", str(root / settings.FILE_NAME)).returncode
    ):
        outer.run("init", "--quiet", *(() if outer.ask("config", "init.defaultBranch") else ("--initial-branch=main",)))
    workspace = Workspace(root)
    assert workspace.git.top
    if dvc_storage.root_of(root, workspace.git.top) is None:
        dvc_storage.initialise(root, below_git_root=workspace.git.top != root)
    ignore = root / ".dvcignore"
    if f"/{PRIVATE}" not in (listed := ignore.read_text(encoding="utf-8") if ignore.exists() else ""):
        files.write(ignore, f"{listed}/{PRIVATE}\n")
    (root / "policy").mkdir(exist_ok=True)
    for document in clauses.documents(policy_path) if policy_path else ():
        assert policy_path
        target = root / "policy" / (document.relative_to(policy_path) if policy_path.is_dir() else document.name)
        target.parent.mkdir(parents=True, exist_ok=True)
        if target != document.resolve():
            shutil.copyfile(document, target)
    template = Template(
        package_files("goldcase.versioning").joinpath("goldcase.template.yaml").read_text(encoding="utf-8")
    )
    written = template.substitute(
        sources="".join(_source_yaml(source) for source in sources) or " []",
        training=_flow(training),
        names=_flow(company.get("names", [])),
        domains=_flow(company.get("domains", [])),
    )
    files.write(root / settings.FILE_NAME, written)
    return workspace


def as_seen_from(root: Path, path: str) -> str:
    """A path typed in the current folder, as the settings should hold it: relative if it is near the workspace."""
    if "://" in path:
        return path
    absolute = Path(path).expanduser().resolve()
    relative = os.path.relpath(absolute, root.resolve())
    return (
        str(absolute)
        if Path(path).expanduser().is_absolute() and relative.startswith("..")
        else Path(relative).as_posix()
    )


def keep_out_of_git(git: Git, paths: Iterable[str], *, may_be_tracked: bool) -> None:
    """Ignore raw files that lie inside the repository, and refuse ones that it already tracks."""
    inside = [Path(path) for path in paths if git.top and "://" not in path and Path(path).is_relative_to(git.top)]
    if not inside:
        return
    assert git.top
    tracked = {git.top / name for name in git.run("-C", str(git.top), "ls-files", "-z").split("\0")}
    if not may_be_tracked and (shared := next((path for path in inside if path in tracked), None)):
        raise BadInput(
            f"{shared} is tracked by git, so its raw tickets are in the repository. Remove it from git and its "
            "history, "
            "or, if no one in it is real, set `invented: true` on its source (`init --invented`)."
        )
    untracked = [path for path in inside if path not in tracked]
    # A mail folder has thousands of files, and is ignored whole unless it holds the workspace.
    for path in {
        path.parent if len(untracked) > 20 and not git.folder.is_relative_to(path.parent) else path
        for path in untracked
    }:
        git.exclude(path)


def _flow(value: Any) -> str:
    """JSON is YAML too, and safe for any column name."""
    return json.dumps(value, ensure_ascii=False, default=str)


def _source_yaml(source: Source) -> str:
    lines = []
    for name, value in {"path": source.path, **source.model_dump(exclude_defaults=True)}.items():
        nested = isinstance(value, dict)
        lines += (
            [f"{name}:", *(f"  {_plain(key)}: {_flow(item)}" for key, item in value.items())]
            if nested
            else [f"{name}: {_flow(value)}"]
        )
    return "\n  - " + "\n    ".join(lines)


def _plain(key: str) -> str:
    return key if key.replace(".", "").replace("_", "").isalpha() and key not in ("true", "false") else _flow(key)
