"""The report on a version: one HTML page that needs nothing else."""

from collections import Counter
from datetime import timedelta
from pathlib import Path
from typing import Any

import jinja2

from goldcase import files
from goldcase.labelling import agreement
from goldcase.labelling.store import Store
from goldcase.reports import diff
from goldcase.sampling import coverage
from goldcase.schemas.manifest import Manifest
from goldcase.versioning import history
from goldcase.versioning.workspace import Workspace


def write_report(workspace: Workspace, set_name: str, version: str | None, output: Path | None) -> Path:
    commit, manifest = history.resolve(workspace, set_name, version)
    earlier = [
        one
        for one in history.versions(workspace, manifest.set)
        if history.numbers(one.version) < history.numbers(manifest.version)
    ]
    covered = coverage.of_manifest(manifest)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("goldcase.reports", "."), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {"count": "{:,}".format, "percent": "{:.0%}".format}
    page = environment.get_template("report.html").render(
        manifest=manifest,
        coverage=covered,
        cells={(cell["intent"], cell["state"]): cell for cell in covered["cells"]},
        chart=_volume_chart(manifest),
        statuses=manifest.statuses(),
        labellers=Counter(name for entry in manifest.cases for name in entry.label.labellers).most_common(),
        approvers=Counter(entry.approved_by for entry in manifest.cases if entry.approved_by).most_common(),
        tokens=sum((Counter(entry.tokens) for entry in manifest.cases), Counter()).most_common(),
        flags=Counter(flag for entry in manifest.cases for flag in entry.flags).most_common(),
        intent_sources=Counter(entry.intent_source for entry in manifest.cases).most_common(),
        pinned=[entry for entry in manifest.cases if entry.pinned],
        purged=sum(map(workspace.erasures.read().hides, manifest.cases)),
        agreement=agreement.of_records(manifest, Store(workspace, manifest.set).read(commit)),
        change=diff.compare(workspace, manifest.set, earlier[-1].tag, commit) if earlier else None,
        versions=[manifest, *reversed(earlier)],
    )
    path = output or Path(f"{manifest.set}-{manifest.version}.html")
    files.write(path, page)
    return path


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
