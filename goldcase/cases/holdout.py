"""The tickets that training must leave alone."""

from dataclasses import dataclass

import polars as pl

from goldcase.cases import design, raw_tickets
from goldcase.sampling.describe import draw_order
from goldcase.versioning.sets import DEFAULT_SET
from goldcase.versioning.workspace import Workspace


@dataclass
class Holdout:
    sets: list[str]
    drawn: list[str]
    reserve: list[str]
    """The front of the draw order, so the tickets that it keeps out of training are drawn first."""
    not_in_sources: int


def holdout(workspace: Workspace, set_name: str | None) -> Holdout:
    with raw_tickets.changing(workspace, commits=False):
        names = [set_name] if set_name else workspace.sets.names() or [DEFAULT_SET]
        drafts, tickets = list(map(workspace.sets.require_latest, names)), raw_tickets.pull(workspace)
        used = tickets.ids_of({case_id for draft in drafts for case_id in draft.manifest.ever_held()})
        designs = [design.sampling_for(workspace, draft.manifest.set, draft) for draft in drafts]
        in_front = pl.any_horizontal(draw_order(one.seed) / 2**64 < one.reserve_share for one in designs)
        reserve = tickets.pulled.rows.filter(in_front, ~pl.col("id").is_in(list(used.values()))).select("id").collect()
    live = {entry.id for draft in drafts for entry in draft.manifest.cases if entry.provenance != "authored"}
    return Holdout(names, sorted(used.values()), reserve["id"].sort().to_list(), len(live - used.keys()))
