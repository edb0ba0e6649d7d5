"""The describe step: giving each of a workspace's tickets its intent, state, period and tail kind."""

from datetime import date

from goldcase import files
from goldcase.cases import redacting
from goldcase.cases.raw_tickets import RawTickets
from goldcase.errors import BadInput
from goldcase.sampling import describe as strata
from goldcase.sampling import presets
from goldcase.sampling.describe import Described
from goldcase.sampling.discovery import Groups
from goldcase.schemas.manifest import Stratification
from goldcase.schemas.settings import Sampling
from goldcase.steps import step
from goldcase.versioning.own_files import GROUPS_FILE
from goldcase.versioning.workspace import Workspace


def describe_cleanly(
    workspace: Workspace,
    tickets: RawTickets,
    sampling: Sampling,
    as_of: date | None,
    earlier: Stratification | None,
    *,
    cases: int = 0,
    is_draw: bool = False,
) -> Described:
    """With names that git may keep. Meanwhile the models load, for redacting so many `cases`.

    Only a draw replaces the vocabulary: `verify` reads it, and a few days' tickets would teach less."""
    with redacting.loading_meanwhile(cases):
        described = describe(workspace, tickets, sampling, as_of, earlier)
    if is_draw:
        redacting.learn_vocabulary(workspace, tickets, described.rows)
    elif not workspace.vocabulary_file.exists():
        redacting.learn_vocabulary(workspace, tickets, tickets.pulled.rows.with_columns(state_values="state"))
    return redacting.clean_categories(workspace, tickets, described)


@step("describe", lambda described: f"{len(described.rows):,} eligible")
def describe(
    workspace: Workspace, tickets: RawTickets, sampling: Sampling, as_of: date | None, earlier: Stratification | None
) -> Described:
    path = workspace.root / GROUPS_FILE
    groups = Groups.model_validate_json(path.read_bytes()) if path.exists() else Groups()
    described = strata.describe(tickets.pulled, workspace.settings, sampling, workspace.root, groups, as_of, earlier)
    described = presets.narrow(described, sampling) if sampling.preset else described
    if not len(described.rows):
        raise BadInput(f"No ticket is of a kind that the {sampling.preset} preset draws from.")
    return described


def remember_groups(workspace: Workspace, described: Described) -> None:
    """Later draws sort tickets into the same discovered groups. Git keeps them, so their names must be clean."""
    if described.groups.groups:
        files.write(workspace.root / GROUPS_FILE, files.pretty_json(described.groups.model_dump()))
