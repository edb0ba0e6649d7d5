"""The files that goldcase commits, which are all that a commit of its own may hold."""

import re

from goldcase import progress
from goldcase.erasure import records
from goldcase.errors import CheckFailed
from goldcase.policy import clauses
from goldcase.schemas import settings
from goldcase.schemas.record import CALIBRATION, holds_records
from goldcase.versioning import articles
from goldcase.versioning.policy_archive import POLICIES
from goldcase.versioning.workspace import Workspace

GROUPS_FILE = "intents.json"
_SHARED = (settings.FILE_NAME, GROUPS_FILE, ".dvc/.gitignore", ".dvcignore")
_DVC_CONFIG = ".dvc/config"
_SECRET_OPTION = re.compile(
    r"(?im)^[ \t]*(?!ask_)(\w*(?:secret|secret_access_key|password|passphrase|token|account_key|customer_key"
    r"|connection_string))[ \t]*=[ \t]*\S|^[ \t]*(\w*url)[ \t]*=.*://[^/\s:@]*:[^/\s@]+@"
)


def refuse_secrets(workspace: Workspace) -> None:
    config = workspace.root / _DVC_CONFIG
    if config.exists() and (found := _SECRET_OPTION.search(config.read_text(encoding="utf-8", errors="replace"))):
        option = found[1] or found[2]
        raise CheckFailed(
            f"{_DVC_CONFIG} holds a secret in `{option}`, and goldcase commits that file. Take it out of there, set it "
            f"with `dvc remote modify --local REMOTE {option} VALUE`, and run the command again."
        )


def label_paths(workspace: Workspace, new_set: str | None = None) -> list[str]:
    """Only what goldcase wrote. Any other file in labels/ has passed no leak check."""
    root, sets = workspace.root, {*workspace.sets.names(), new_set}
    tracked = {root / path for path in workspace.git.files_at("HEAD", "labels")}
    found = [root / name for name in ("labels/.gitattributes", records.FILE_NAME, _DVC_CONFIG)]
    found += [root / POLICIES / f"{kept.edition}.json" for kept in workspace.policies.editions()]
    for file in root.glob("labels/*/*.jsonl"):
        if file.parent.name.removesuffix(CALIBRATION) not in sets and file not in tracked:
            continue
        if holds_records(file.read_bytes()):
            found.append(file)
        else:
            progress.notice(f"{file.relative_to(root)} is not committed: it has lines that goldcase did not write.")
    return [file.relative_to(root).as_posix() for file in found if file.exists()]


def shared_paths(workspace: Workspace) -> list[str]:
    place = (workspace.root / workspace.settings.policy.path).resolve()
    paths = [path for path in _SHARED if (workspace.root / path).exists()]
    if workspace.settings.policy.path and place.is_relative_to(workspace.root):
        paths += [file.relative_to(workspace.root).as_posix() for file in clauses.documents(place)]
        paths += [
            path for path in workspace.git.files_at("HEAD", str(place)) if path.lower().endswith(clauses.SUFFIXES)
        ]
    return paths + articles.paths(workspace.git, workspace.root, workspace.settings.knowledge.path)


def differ_from_head(workspace: Workspace, paths: list[str]) -> bool:
    committed = workspace.git.read_many([("HEAD", path) for path in paths])
    on_disk = [(workspace.root / path).read_bytes() if (workspace.root / path).exists() else None for path in paths]
    return committed != on_disk
