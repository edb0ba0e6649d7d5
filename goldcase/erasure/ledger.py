"""What this clone alone knows about erasure: how far it has got, and which files it has handed out."""

from typing import Literal

from pydantic import Field

from goldcase import files
from goldcase.errors import CheckFailed
from goldcase.schemas.documents import Strict
from goldcase.versioning.dvc_storage import Remote
from goldcase.versioning.workspace import Workspace


class Output(Strict):
    """An export, pack, sheet or run that a command wrote."""

    hash: str
    is_disposable: bool
    """Whether the same command makes it again at no cost."""
    demands_met: set[str]


class Ledger(Strict):
    format: Literal[1] = 1
    demands_met: set[str] = Field(default_factory=set)
    """Those for which a sweep has reached every place, and written its receipt."""
    used_remotes: set[str] = Field(default_factory=set)
    fixes_asked: set[str] = Field(default_factory=set)
    outputs: dict[str, Output] = Field(default_factory=dict)

    @classmethod
    def read(cls, workspace: Workspace) -> "Ledger":
        path = workspace.private / "ledger.json"
        return cls.model_validate_json(path.read_bytes()) if path.exists() else cls()

    def save(self, workspace: Workspace) -> None:
        files.write(workspace.private / "ledger.json", self.model_dump_json())

    def why_absent(self, workspace: Workspace, remote: Remote, listing: list[str]) -> str | None:
        """A folder that is not mounted looks like an empty remote, and nothing would be found there."""
        if remote.is_missing_folder:
            return "is a folder that is not there"
        if not listing and (remote.address in self.used_remotes or (remote.is_default and workspace.git.has_pushed())):
            return "is empty, though versions were pushed to it"
        return None


def note_use(workspace: Workspace, remote: Remote) -> None:
    if remote.address not in (ledger := Ledger.read(workspace)).used_remotes:
        ledger.used_remotes.add(remote.address)
        ledger.save(workspace)


def refuse_to_start_afresh(workspace: Workspace, remote: Remote, *, is_erasing: bool) -> None:
    """Filling an empty mount point would hide the real remote's copies from every later erasure."""
    used_here = remote.address in Ledger.read(workspace).used_remotes
    used_by_team = remote.address in workspace.storage.addresses_in(workspace.git, "--glob=refs/goldcase/remote-tags")
    if (used_here or used_by_team or (is_erasing and workspace.git.has_pushed())) and remote.is_blank():
        raise CheckFailed(
            f"Nothing was pushed: the DVC remote `{remote.name}` should hold versions, and is empty or not there. "
            "Mount it. If it is really new or was wiped, run `dvc push` once and then this command again."
        )
