"""The settings for work that needs no workspace: those of a file, of the workspace around a folder, or the defaults."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from goldcase.schemas.settings import Settings, load
from goldcase.versioning.workspace import Workspace

if TYPE_CHECKING:
    from goldcase.redaction.house_rules import HouseRules


def settings(file: Path | None, folder: Path) -> Settings:
    around = Workspace.around(folder)
    return load(file) if file else around.settings if around else Settings()


def rules(file: Path | None, folder: Path) -> "HouseRules":
    """What is passed in counts as real, whatever the workspace's own tickets are."""
    from goldcase.redaction.house_rules import HouseRules

    if not file and (around := Workspace.around(folder)):
        return replace(around.house_rules(), invented=False)
    chosen = settings(file, folder)
    return HouseRules(chosen.redaction, chosen.company, root=file.resolve().parent if file else folder)
