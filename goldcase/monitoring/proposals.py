"""The agent's reopened and corrected threads, as commands that would pin them."""

import shlex
from dataclasses import dataclass
from datetime import date

import polars as pl

from goldcase.schemas.manifest import Manifest
from goldcase.sources.pulled import Pulled
from goldcase.versioning.key import Key
from goldcase.versioning.sets import DEFAULT_SET

MOST = 50


@dataclass
class Proposal:
    ticket: str
    arrived: date
    intent: str
    why: str
    command: str


def propose(
    pulled: Pulled, threads: pl.DataFrame, key: Key, manifests: list[Manifest], set_name: str, owner: str
) -> list[Proposal]:
    """Corrected threads first, then the newest. One that any set has pinned is not proposed again."""
    pinned = {entry.id for manifest in manifests for entry in manifest.cases if entry.pinned}
    drawn = {entry.id for manifest in manifests if manifest.set == set_name for entry in manifest.cases}
    failed = threads.filter(pl.col("side") == "agent", pl.col("reopened") | pl.col("corrected"))
    order = ["corrected", "arrived_at", "id_hash"]
    chosen = failed.top_k(MOST + len(pinned), by=order)
    if chosen.is_empty():
        return []
    proposals = []
    for row in pl.concat(pulled.with_text(chosen, "id")).sort(order, descending=True).iter_rows(named=True):
        case_id, why = key.case_id(row["id"]), "corrected" if row["corrected"] else "reopened"
        if case_id in pinned:
            continue
        options = ["--incident", f"week-{row['day']:%V}", "--class", why, "--owner", owner]
        if (row["failed_turn"] or 1) > 1 and case_id not in drawn:  # a case's cut never changes
            options += ["--turn", str(row["failed_turn"])]
        if set_name != DEFAULT_SET:
            options += ["--set", set_name]
        words = [*options, "--", row["id"]] if row["id"].startswith("-") else [row["id"], *options]
        proposals.append(Proposal(row["id"], row["day"], row["intent"], why, shlex.join(["goldcase", "add", *words])))
    return proposals[:MOST]
