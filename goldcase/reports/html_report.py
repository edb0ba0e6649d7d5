"""The report on a version: one HTML page that needs nothing else."""

from collections import Counter
from collections.abc import Callable
from datetime import timedelta
from itertools import takewhile
from pathlib import Path
from typing import Any

from goldcase import files
from goldcase.labelling import agreement, resolve
from goldcase.labelling.names import count_people
from goldcase.labelling.store import Store
from goldcase.reports import diff, pages
from goldcase.sampling import coverage
from goldcase.schemas.manifest import Manifest
from goldcase.schemas.record import Record
from goldcase.versioning import history
from goldcase.versioning.workspace import Workspace

Records = dict[str, list[Record]]


def write_report(workspace: Workspace, set_name: str, version: str | None, output: Path | None) -> Path:
    commit, manifest = history.resolve(workspace, set_name, version)
    earlier = [
        one
        for one in history.versions(workspace, manifest.set)
        if history.numbers(one.version) < history.numbers(manifest.version)
    ]
    covered, store = coverage.of_manifest(manifest), Store(workspace, manifest.set)
    records, versions = store.read(commit), [manifest, *reversed(earlier)]
    is_latest = workspace.sets.released(manifest.set) == manifest
    current = [entry for entry in manifest.cases if entry.label.status == "labelled"]
    page = pages.render(
        "report.html",
        manifest=manifest,
        coverage=covered,
        cells={(cell["intent"], cell["state"]): cell for cell in covered["cells"]},
        chart=_volume_chart(manifest) if manifest.is_drawn else None,
        owner=workspace.settings.owners.get(manifest.set),
        statuses=manifest.statuses(),
        labellers=count_people(name for entry in current for name in entry.label.labellers).most_common(),
        unreleased=_unreleased(workspace, manifest, store.read()).most_common() if is_latest else [],
        drafts=_changes_to_drafts(manifest, records),
        resampled=_first_with(versions, lambda one: one.rotations) if manifest.rotations else None,
        policy=_policy(workspace, versions, commit),
        approvers=count_people(entry.approved_by for entry in manifest.cases if entry.approved_by).most_common(),
        tokens=sum((Counter(entry.tokens) for entry in manifest.cases), Counter()).most_common(),
        flags=Counter(flag for entry in manifest.cases for flag in entry.flags).most_common(),
        intent_sources=Counter(entry.intent_source for entry in manifest.cases).most_common(),
        pinned=[entry for entry in manifest.cases if entry.pinned],
        purged=sum(map(workspace.erasures.read().hides, manifest.cases)),
        agreement=agreement.of_records(manifest, records),
        change=diff.compare(workspace, manifest.set, earlier[-1].tag, commit) if earlier else None,
        versions=versions,
    )
    path = output or Path(f"{manifest.set}-{manifest.version}.html")
    files.write(path, page)
    return path


def _first_with(versions: list[Manifest], part: Callable[[Manifest], object]) -> Manifest:
    """Of versions from newest to oldest, the one since which that part has not changed."""
    return list(takewhile(lambda one: part(one) == part(versions[0]), versions))[-1]


def _policy(workspace: Workspace, versions: list[Manifest], commit: str) -> dict[str, Any] | None:
    if not (paired := versions[0].policy):
        return None
    text = workspace.policies.paired(versions[0], commit)
    since = _first_with(versions, lambda one: one.policy and one.policy.version)
    return {
        "title": paired.name or f"Text of {since.released_at[:10]}",
        "clauses": sum(bool(clause.wording) for clause in text.clauses) if text else None,
        "since": since.version,
    }


def _unreleased(workspace: Workspace, manifest: Manifest, now: Records) -> Counter[str]:
    """By labeller, the cases with a label that this version lacks."""
    resolver = resolve.Resolver(workspace)
    return count_people(
        record.by
        for entry in manifest.cases
        for record in resolver.resolve(now.get(entry.id, []), entry.intent).records
        if record.id not in entry.label.records
    )


def _changes_to_drafts(manifest: Manifest, records: Records) -> list[int]:
    """For each case whose first label began as a draft, how many items its labeller added or removed."""
    firsts = (next((one for one in records.get(entry.id, []) if one.label), None) for entry in manifest.cases)
    return [one.details[resolve.DRAFT_CHANGES] for one in firsts if one and resolve.DRAFT_CHANGES in one.details]


def _volume_chart(manifest: Manifest) -> dict[str, Any]:
    """Weekly bars and the periods' spans, with places and heights as shares of the chart."""
    weeks = Counter[Any]()
    for day, tickets in manifest.volume.items():
        weeks[day - timedelta(days=day.weekday())] += tickets
    first, days, top = min(weeks), (max(weeks) - min(weeks)).days + 7, max(weeks.values())
    special = [period for period in manifest.periods if period.special]
    cases = Counter(entry.period for entry in manifest.cases)
    return {
        "top": top,
        "bars": [
            {
                "week": week,
                "tickets": tickets,
                "x": (week - first).days / days,
                "width": 7 / days,
                "height": tickets / top,
                "special": any(period.start <= week + timedelta(days=3) <= period.end for period in special),
            }
            for week, tickets in sorted(weeks.items())
        ],
        "spans": [
            {
                "period": period,
                "cases": cases[period.name],
                "x": max(0, (period.start - first).days) / days,
                "width": ((period.end - period.start).days + 1) / days,
            }
            for period in manifest.periods
        ],
    }
