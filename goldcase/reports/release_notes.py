"""What a release says about itself: to git, to the command that made it, and to DVC."""

import csv
import io
from collections import Counter
from typing import Any

from goldcase import files
from goldcase.sampling import coverage
from goldcase.schemas.manifest import Manifest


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
        "corrected": sum(
            (new.edits, new.intent, new.pinned) != (old.edits, old.intent, old.pinned) for old, new in kept
        ),
        "approved": sum(bool(new.approved_by) and not old.approved_by for old, new in kept),
    }
    return ", ".join(f"{count} {what}" for what, count in counts.items() if count) or "paired with the policy"


def outcome(manifest: Manifest, previous: Manifest | None, tag: str | None) -> dict[str, Any]:
    before = {entry.id for entry in previous.cases} if previous else set()
    now = {entry.id for entry in manifest.cases}
    return {
        "set": manifest.set,
        "version": tag or (previous and previous.tag),
        "released": bool(tag),
        "draft": False,
        "change": manifest.change if tag else "",
        "cases": len(manifest.cases),
        "added": sorted(now - before),
        "removed": sorted(before - now),
        "stale": [entry.id for entry in manifest.cases if entry.label.status == "stale"],
        "labels": dict(manifest.statuses()),
        "vacancies": len(manifest.vacancies),
        "policy": manifest.policy and str(manifest.policy),
        "training": manifest.training,
        "funnel": manifest.funnel.model_dump(),
        "coverage": coverage.of_manifest(manifest),
        "notes": list(manifest.notes),
    }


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
