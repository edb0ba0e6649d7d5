"""The scores of earlier runs, kept as figures alone so that `view` can plot them."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from goldcase.evaluation.rates import production, rates
from goldcase.evaluation.scoring import ScoredRun
from goldcase.versioning.workspace import Workspace


class Kept(BaseModel):
    format: Literal[1] = 1
    run: str
    """A fingerprint, so that a run counts once however often it is scored."""
    name: str
    version: str
    at: datetime
    """When it was first scored."""
    pass_rate: float
    production: dict[str, float] | None
    dimensions: dict[str, float]
    """Of the cases that code decided, the share that passed."""


def keep(workspace: Workspace, run: ScoredRun, name: str) -> None:
    manifest, cases = run.opened.manifest, list(run.cases.values())
    if not cases or any(one.run == run.fingerprint for one in read(workspace, manifest.set)):
        return
    whole, estimate = rates(run.counted()), production(manifest, cases)
    decided = {dimension: one for dimension, one in whole.dimensions.items() if one.passed + one.failed}
    kept = Kept(
        run=run.fingerprint,
        name=name,
        version=manifest.tag,
        at=datetime.now(UTC),
        pass_rate=whole.pass_rate,
        production=estimate and {figure: estimate[figure] for figure in ("rate", "low", "high")},
        dimensions={dimension: one.passed / (one.passed + one.failed) for dimension, one in decided.items()},
    )
    with suppress(OSError):  # in a checkout that is read-only
        (log := _path(workspace)).parent.mkdir(parents=True, exist_ok=True)
        is_whole = not log.exists() or log.read_bytes()[-1:] in (b"", b"\n")
        with log.open("a", encoding="utf-8") as file:
            file.write(("" if is_whole else "\n") + kept.model_dump_json() + "\n")


def read(workspace: Workspace, set_name: str) -> list[Kept]:
    """Oldest first. A line that a kill cut short is passed over."""
    found: dict[str, Kept] = {}
    for line in path.read_bytes().splitlines() if (path := _path(workspace)).is_file() else ():
        with suppress(ValidationError):
            kept = Kept.model_validate_json(line)
            found.setdefault(kept.run, kept)
    return sorted((one for one in found.values() if one.version.startswith(f"{set_name}/")), key=lambda one: one.at)


def _path(workspace: Workspace) -> Path:
    return (
        workspace.root / workspace.settings.scores if workspace.settings.scores else workspace.private / "scores.jsonl"
    )
