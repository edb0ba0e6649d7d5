"""The agent's reopened and corrected threads, as commands that would pin them."""

import shlex
from dataclasses import dataclass
from datetime import date
from itertools import chain, count

import polars as pl

from goldcase.errors import GoldcaseError
from goldcase.schemas.manifest import Manifest
from goldcase.sources.pulled import Pulled
from goldcase.versioning.draft import Draft
from goldcase.versioning.sets import DEFAULT_SET
from goldcase.versioning.workspace import Workspace

MOST = 50


@dataclass
class Proposal:
    ticket: str
    arrived: date
    intent: str
    why: str
    command: str


def propose(workspace: Workspace, pulled: Pulled, threads: pl.DataFrame, set_name: str) -> list[Proposal]:
    """Corrected threads first, then the newest. One that any set has pinned is not proposed again."""
    key, manifests = workspace.sets.key(), {manifest.set: manifest for manifest in workspace.sets.current()}
    owner = workspace.settings.owners.get(set_name, "support")
    pinned = {entry.id for manifest in manifests.values() for entry in manifest.cases if entry.pinned}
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
        turn = row["failed_turn"] or 1
        # A case's cut never changes, so one that is cut elsewhere would pin the wrong reply.
        for target in chain([set_name, "regression"], (f"regression-{number}" for number in count(2))):
            if (cut := _cut_at(workspace, manifests.get(target), case_id)) in (None, turn):
                break
        if turn > 1 and cut is None:
            options += ["--turn", str(turn)]
        if target != DEFAULT_SET:
            options += ["--set", target]
        words = [*options, "--", row["id"]] if row["id"].startswith("-") else [row["id"], *options]
        proposals.append(Proposal(row["id"], row["day"], row["intent"], why, shlex.join(["goldcase", "add", *words])))
    return proposals[:MOST]


def _cut_at(workspace: Workspace, manifest: Manifest | None, case_id: str) -> int | None:
    """The customer's message that the set's case ends on. None without such a case, and 0 if it cannot be read."""
    if not manifest or not (entries := [entry for entry in manifest.cases if entry.id == case_id]):
        return None
    try:
        case = workspace.cases.documents(Draft(manifest), entries)[case_id]
    except (GoldcaseError, KeyError):
        return 0
    return sum(message["role"] == "customer" for message in case["input"]["messages"])
