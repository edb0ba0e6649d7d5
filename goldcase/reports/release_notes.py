"""What a release says about itself: to git, to the command that made it, and to DVC."""

import csv
import io
from collections import Counter

from goldcase import files
from goldcase.reports.outcome import Outcome, Preview
from goldcase.sampling import coverage, weights
from goldcase.schemas.manifest import Entry, Manifest
from goldcase.schemas.settings import Labelling


def headline(manifest: Manifest, previous: Manifest | None) -> str:
    """For the commit, the tag and `log`."""
    before = {entry.id: entry for entry in previous.cases} if previous else {}
    kept = [(before[entry.id], entry) for entry in manifest.cases if entry.id in before]
    counts = {
        "added": len(manifest.cases) - len(kept),
        "removed": len(before) - len(kept),
        "labelled": sum(new.label.status == "labelled" and new.label.records != old.label.records for old, new in kept),
        **{
            status: sum(new.label.status == status != old.label.status for old, new in kept)
            for status in ("stale", "disputed")
        },
        "corrected": sum(_corrected(new) != _corrected(old) for old, new in kept),
        "approved": sum(bool(new.approved_by) and not old.approved_by for old, new in kept),
    }
    return (
        ", ".join(f"{count} {what}" for what, count in counts.items() if count)
        or "paired with the policy, tools and rules"
    )


def _corrected(entry: Entry) -> tuple[object, ...]:
    return entry.edits, entry.intent, entry.pinned, entry.failed, entry.source


def outcome(manifest: Manifest, previous: Manifest | None, tag: str | None) -> Outcome:
    before = {entry.id for entry in previous.cases} if previous else set()
    now = {entry.id for entry in manifest.cases}
    return Outcome(
        set=manifest.set,
        version=tag or (previous.tag if previous else None),
        released=bool(tag),
        change=manifest.change if tag else "",
        cases=len(manifest.cases),
        added=sorted(now - before),
        removed=sorted(before - now),
        stale=[entry.id for entry in manifest.cases if entry.label.status == "stale"],
        labels=dict(manifest.statuses()),
        vacancies=len(manifest.vacancies),
        policy=str(manifest.policy) if manifest.policy else None,
        training=manifest.training,
        funnel=manifest.funnel,
        coverage=coverage.of_manifest(manifest),
        notes=list(manifest.notes),
    )


def preview(manifest: Manifest, drawn_before: int, labelling: Labelling, notes: list[str]) -> Preview:
    for entry, weight in zip(manifest.cases, weights.weigh(manifest, manifest.cases), strict=True):
        entry.weight = weight
    labels_a_case = 1 + labelling.double_share if len(labelling.labellers) > 1 else 1
    hours = round((manifest.drawn - drawn_before) * labels_a_case * labelling.minutes_per_case / 60, 1)
    return Preview(manifest.set, manifest.drawn, manifest.funnel, coverage.of_manifest(manifest), hours, notes)


def as_markdown(done: Outcome) -> str:
    """For Prefect. The outcome's notes are left out, since they can name the user's files."""
    title = f"Released {done.version}" if done.released else "Held as a draft" if done.draft else "No new version"
    labels = ", ".join(f"{count} {status}" for status, count in done.labels.items())
    facts = {"Change": done.change, "Cases": done.cases, "Labels": labels}
    facts |= {"Removed": ", ".join(done.removed), "Stale": ", ".join(done.stale)}
    return f"# {title}\n\n" + "".join(f"- {name}: {value}\n" for name, value in facts.items() if value)


def measures(manifest: Manifest) -> dict[str, str]:
    """For `dvc metrics` and `dvc plots`."""
    covered = coverage.of_manifest(manifest)
    metrics = {
        "cases": len(manifest.cases),
        "labels": dict.fromkeys(("labelled", "stale", "disputed", "unlabelled"), 0) | manifest.statuses(),
        "pinned": sum(bool(entry.pinned) for entry in manifest.cases),
        "intents": len({entry.intent for entry in manifest.cases}),
        "cells_covered": sum(bool(cell["cases"]) for cell in covered["cells"]),
        "cells": len(covered["cells"]),
        "tail_share": covered["tail_share"],
        "margin_of_error": covered["margin"] or 0,
        "tickets_not_covered": manifest.uncovered_share,
        "eligible_tickets": manifest.funnel.eligible,
        "tokens": sum((Counter(entry.tokens) for entry in manifest.cases), Counter()).total(),
    }
    table = io.StringIO()
    rows = [
        (("'" if row["intent"][:1] in "=+-@" else "") + row["intent"], row["cases"], row["tickets"])
        for row in covered["intents"]
    ]
    csv.writer(table, lineterminator="\n").writerows([("intent", "cases", "tickets"), *rows])
    return {"metrics.json": files.pretty_json(metrics).decode(), "coverage.csv": table.getvalue()}
