"""Describing a workspace's tickets, under names that git may keep."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date

import polars as pl

from goldcase import files, parallel
from goldcase.errors import BadInput
from goldcase.models import store
from goldcase.redaction.house_rules import HouseRules
from goldcase.sampling import presets
from goldcase.sampling.describe import Described, describe
from goldcase.sampling.discovery import Groups
from goldcase.schemas.manifest import Manifest
from goldcase.schemas.settings import Sampling
from goldcase.sources.pulled import Pulled
from goldcase.versioning.release import GROUPS_FILE
from goldcase.versioning.workspace import Workspace

WORTH_A_HELPER = 150


def survey(
    workspace: Workspace, pulled: Pulled, sampling: Sampling, as_of: date | None, earlier: Manifest | None
) -> Described:
    path = workspace.root / GROUPS_FILE
    groups = Groups.model_validate_json(path.read_bytes()) if path.exists() else Groups()
    described = describe(pulled, workspace.settings, sampling, workspace.root, groups, as_of, earlier)
    described = presets.narrow(described, sampling) if sampling.preset else described
    if described.frame.is_empty():
        raise BadInput(f"No ticket is of a kind that the {sampling.preset} preset draws from.")
    return described


def for_cases(
    workspace: Workspace, pulled: Pulled, sampling: Sampling, as_of: date | None, earlier: Manifest | None, count: int
) -> Described:
    """A survey for drawing `count` cases, whose discovered groups are kept for later ones."""
    described = with_clean_names(workspace, pulled, sampling, as_of, earlier, count)
    if described.groups.groups:
        files.write(workspace.root / GROUPS_FILE, files.pretty_json(described.groups.model_dump()))
    return described


def with_clean_names(
    workspace: Workspace,
    pulled: Pulled,
    sampling: Sampling,
    as_of: date | None,
    earlier: Manifest | None,
    count: int = 0,
) -> Described:
    """The redactor takes seconds to load, which it does meanwhile: in a helper too, if `count` cases are worth it."""
    with ThreadPoolExecutor(1) as background:
        # A download is left to the foreground, where its progress and errors are shown.
        if store.has_english():
            background.submit(_load_redactor)
        described = survey(workspace, pulled, sampling, as_of, earlier)
        # Not sooner: the survey keeps every core busy, and the draw does not.
        if store.has_english() and count >= WORTH_A_HELPER:
            parallel.warm_up(_load_redactor)
    return _cleaned(workspace, pulled, described)


def _load_redactor() -> None:
    from goldcase.redaction import redactor

    redactor.load_models()


def _cleaned(workspace: Workspace, pulled: Pulled, described: Described) -> Described:
    """Intents and state values name cells in files that git keeps, so they are cleaned like any other text."""
    from goldcase.redaction.short_texts import clean_categories  # by now imported in the background

    frame, examples = described.frame, {}
    for column in ("intent", "state"):
        first = (
            frame.group_by(column)
            .agg(pl.col("id", "part", "row").get(pl.col("id_hash").arg_min()), count=pl.len())
            .sort(column)
        )
        found = pulled.tickets(first.unique("id"))
        for name, one_id, count in first.select(column, "id", "count").iter_rows():
            examples[name] = found[one_id], count
    clean = clean_categories(examples, HouseRules(workspace.settings.redaction, workspace.settings.company))
    groups = Groups(
        groups=[
            group.model_copy(update={"name": clean.get(group.name, group.name)}) for group in described.groups.groups
        ]
    )
    if changed := {name: new for name, new in clean.items() if new != name}:
        frame = frame.with_columns(pl.col("intent", "state").replace(changed))
        described.notes.append(
            f"{len(changed)} intents or states seem to hold personal data, and became "
            f"{', '.join(sorted(set(changed.values()))[:5])}. `redaction.keep` spares a word in later draws."
        )
    return replace(described, frame=frame, groups=groups)
