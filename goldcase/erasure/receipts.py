"""The receipt of an erasure: what is gone, and what goldcase cannot reach or find."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime

import orjson

from goldcase import files
from goldcase.erasure.records import Erased
from goldcase.erasure.search import Found
from goldcase.text.display import counted
from goldcase.versioning.workspace import Workspace


@dataclass
class Receipt:
    format: int = 1
    at: str = field(default_factory=lambda: f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}")
    cases: list[str] = field(default_factory=list)
    versions: list[str] = field(default_factory=list)
    files: int = 0
    """Those of the cases' files that no searched place holds any more."""
    deleted_on_remotes: dict[str, int] = field(default_factory=dict)
    labels: int = 0
    local_tickets: int = 0
    unsearched_cases: int = 0
    cleaned_outputs: list[str] = field(default_factory=list)
    unreached_remotes: list[str] = field(default_factory=list)
    """While there is one, the erasure is not finished."""
    not_reached: list[str] = field(default_factory=list)
    receipt: str = ""


def purged_versions(workspace: Workspace, erased: Erased, case_ids: Collection[str]) -> tuple[list[str], set[str]]:
    """The versions that lose one of these cases, and the files that they lose."""
    losses = [
        (manifest.tag, entry.hashes)
        for manifest in (workspace.sets.every_manifest() if case_ids else ())
        for entry in manifest.cases
        if entry.id in case_ids and erased.condemns(entry)
    ]
    return sorted({tag for tag, _ in losses}), {md5 for _, hashes in losses for md5 in hashes}


def announce(workspace: Workspace, case_ids: Collection[str]) -> str:
    """What it would cost to purge every copy that these cases have now."""
    versions, hashes = purged_versions(workspace, Erased(cases=set(case_ids)), case_ids)
    return (
        f"This deletes {counted(len(hashes - workspace.erasures.read().files), 'file')} of "
        f"{counted(len(case_ids), 'case')} "
        f"({', '.join(sorted(case_ids)[:20])}) from {', '.join(versions) or 'no released version'}, here and on the "
        "DVC remotes."
    )


def fill(
    workspace: Workspace,
    receipt: Receipt,
    erased: Erased,
    found: Found,
    due: set[str],
    *,
    quoting: set[str],
    outputs_left: list[str],
) -> None:
    """`due` holds the demands that this clone had not met yet, and `quoting` the cases whose labels had a value."""
    condemned = found.condemned(erased)
    cases = {found.files[md5].case for md5 in condemned} | set(receipt.cases) | (erased.cases & due)
    cases |= {case_id for case_id, own in erased.fixes.items() if own.keys() & due}
    receipt.versions, hashes = purged_versions(workspace, erased, cases)
    receipt.cases, receipt.files = sorted(cases), len(hashes & erased.files | condemned)
    receipt.unreached_remotes = sorted(found.unreached)
    receipt.not_reached = [
        *(f"the DVC remote `{name}`, which {reason}" for name, reason in found.unreached.items()),
        *map(former_remote, found.left_on_former_remotes(erased)),
        *(
            f"{address}, which was once a DVC remote"
            for address, stored in found.former_remotes.items()
            if stored is None
        ),
        *outputs_left,
        *_limits(workspace, cases & erased.cases, quoting, people=bool(cases & erased.cases or erased.barred & due)),
    ]


def former_remote(address: str) -> str:
    return (
        f"{address}, which was once a DVC remote, still holds copies: delete it, or run `dvc remote add old {address}` "
        "and `goldcase release`"
    )


def _limits(
    workspace: Workspace, erased_cases: Collection[str], quoting: Collection[str], *, people: bool
) -> list[str]:
    labelled = sorted(one for one in {*erased_cases, *quoting} if workspace.git.ever_held(one, "labels"))
    found = ["other clones: each purges its own copies at its next `goldcase pull`, after your `goldcase push`"]
    if labelled:
        found.append(f"the labels and reviews of {', '.join(labelled)} as they stand in git's history")
    if erased_cases:
        found.append("each erased case's id, date, intent and state, in the manifests in git's history")
    if people:
        found.append("a mention by name alone, or under another address: search for it, and use `goldcase fix`")
    return [
        *found,
        "exports, packs, sheets and runs that were moved, sent on or uploaded",
        "the ticket sources and the training corpus themselves",
        "backups, and old object versions on a remote",
    ]


def save(workspace: Workspace, receipt: Receipt) -> None:
    path = workspace.private / "receipts" / f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}.json"
    receipt.receipt = str(path)
    files.write(path, orjson.dumps(receipt, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE), durable=True)
