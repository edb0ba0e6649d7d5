"""Erasing a person, or one case."""

from dataclasses import dataclass

from goldcase.erasure import people, receipts, sweeping
from goldcase.erasure.receipts import Receipt
from goldcase.errors import BadInput, CheckFailed
from goldcase.releases import publishing
from goldcase.text.display import counted
from goldcase.versioning import release
from goldcase.versioning.workspace import Workspace


@dataclass(kw_only=True)
class Forgotten(Receipt):
    released: list[str]
    pending: str | None
    """Why a new version could not be released yet. The data is gone all the same."""


def forget(workspace: Workspace, who: str, *, confirmed: bool) -> Forgotten:
    with release.changing(workspace):
        workspace.git.fetch_whole_history()
        match = people.find(workspace, who)
        if not confirmed:
            raise _preview(workspace, match)
        # The sources may hold tickets that this machine does not, so even someone unknown here is barred.
        workspace.erasures.add(match.erased)
        receipt = Receipt(cases=sorted(match.erased.cases), local_tickets=match.local_tickets)
        receipt.unsearched_cases = match.unsearched_cases
        sweeping.sweep(workspace, receipt)
        released, pending = publishing.release_erasures(workspace)
    if match.is_empty:
        raise CheckFailed(f"{_nothing_matched(match)} It is now barred from later draws all the same.")
    return Forgotten(**vars(receipt), released=[outcome.version or "" for outcome in released], pending=pending)


def _preview(workspace: Workspace, match: people.Match) -> BadInput | CheckFailed:
    if match.is_empty:
        return CheckFailed(f"{_nothing_matched(match)} With --yes, it is barred from later draws all the same.")
    return BadInput(
        f"{receipts.announce(workspace, match.erased.cases)}\nIt also deletes their labels and {match.local_tickets} "
        "tickets from the local copy, and bars them from later draws.\nRun it again with --yes."
    )


def _nothing_matched(match: people.Match) -> str:
    nothing = "Nothing matched: no case and no ticket on this machine has that address or id."
    if match.unsearched_cases:
        return f"{nothing} {counted(match.unsearched_cases, 'case')} could not be searched; run `goldcase pull`."
    return nothing
