"""The tickets that training must leave alone."""

import polars as pl

from goldcase.cases import raw_tickets
from goldcase.flows import build
from goldcase.flows.steps import Report
from goldcase.sampling.describe import draw_order
from goldcase.versioning import release
from goldcase.versioning.sets import DEFAULT_SET
from goldcase.versioning.workspace import Workspace


def holdout(workspace: Workspace, set_name: str | None) -> Report:
    """The reserve is the front of the lottery's queue, so the tickets that it keeps out of training are drawn first."""
    with release.changing(workspace), raw_tickets.expiring(workspace):
        names = [set_name] if set_name else workspace.sets.names() or [DEFAULT_SET]
        manifests, key = [workspace.sets.require_latest(name).manifest for name in names], workspace.sets.key()
        pulled = raw_tickets.pull_tickets(workspace, key)
    live = {entry.id for manifest in manifests for entry in manifest.cases}
    used = raw_tickets.ticket_ids(pulled, key, live | {gone.id for manifest in manifests for gone in manifest.retired})
    designs = [build.design(workspace, manifest.set, manifest) for manifest in manifests]
    in_front = [draw_order(pulled.frame["id_hash"], design.seed) / 2**64 < design.reserve_share for design in designs]
    reserve = pulled.frame.filter(pl.any_horizontal(in_front), ~pl.col("id").is_in(list(used.values())))["id"]
    return {
        "sets": names,
        "drawn": sorted(used.values()),
        "reserve": reserve.sort().to_list(),
        "not_in_sources": len(live - used.keys()),
    }
