"""Bringing a draft up to date with labels, reviews, erasures and the policy, and releasing it."""

import csv
import io
from collections import Counter
from typing import Any

from goldcase import files
from goldcase.errors import BadInput, CheckFailed
from goldcase.flows import erasure
from goldcase.labelling import edits
from goldcase.labelling.intake import EDITS
from goldcase.labelling.resolve import Resolver
from goldcase.labelling.store import Record, Store
from goldcase.sampling import coverage, weights
from goldcase.schemas.manifest import Entry, Manifest, PolicyPairing, Retired
from goldcase.versioning import release
from goldcase.versioning.workspace import Draft, Workspace


def starting_point(workspace: Workspace, set_name: str, *, hold: bool) -> Draft | None:
    """A draft that is held for review is released by `release` alone, never in passing."""
    if not hold and workspace.held_draft(set_name):
        raise CheckFailed(
            f"A draft of `{set_name}` is waiting for review. Release it with `goldcase release`, or drop it with "
            "`goldcase release --discard`."
        )
    return workspace.latest(set_name)


def retire(manifest: Manifest, reasons: dict[str, str], *, refill: bool = False) -> None:
    leaving = [entry for entry in manifest.cases if entry.id in reasons]
    manifest.cases = [entry for entry in manifest.cases if entry.id not in reasons]
    manifest.retired += [Retired(id=entry.id, reason=reasons[entry.id]) for entry in leaving]
    manifest.vacancies += [entry.stratum for entry in leaving if refill and not entry.pinned]


def drop_unwanted(workspace: Workspace, draft: Draft) -> None:
    """Erased and rejected cases leave, and intents take their new names."""
    manifest, records = draft.manifest, Store(workspace, draft.manifest.set).read()
    verdicts = {
        case_id: [record for record in own if record.type in ("approve", "reject")][-1:]
        for case_id, own in records.items()
    }
    rejected = {
        case_id: f"rejected by {last[0].by}" for case_id, last in verdicts.items() if last and last[0].type == "reject"
    }
    retire(manifest, rejected | dict.fromkeys(workspace.erased().cases, "erased"), refill=True)
    new_names = {old.lower(): new for old, new in workspace.settings.intents.rename.items()}
    manifest.population = [(new_names.get(intent.lower(), intent), *rest) for intent, *rest in manifest.population]  # type: ignore[misc]
    for entry in manifest.cases:
        entry.intent = new_names.get(entry.intent.lower(), entry.intent)


def settle(workspace: Workspace, draft: Draft) -> None:
    drop_unwanted(workspace, draft)
    manifest, store, resolver = draft.manifest, Store(workspace, draft.manifest.set), Resolver(workspace)
    records, cases = store.read(), workspace.documents(draft)
    for entry in manifest.cases:
        own = records.get(entry.id, [])
        case = _corrected(workspace, draft, entry, cases[entry.id], own, store)
        resolution = resolver.resolve(store.read()[entry.id] if entry.id in draft.leaky and own else own, entry.intent)
        entry.label = resolution.state()
        reviews = [record for record in own if record.type in ("approve", "fix")]
        entry.approved_by = reviews[-1].by if reviews and reviews[-1].type == "approve" else None
        case = {**case, "intent": entry.intent, "label": resolution.label and resolution.label.compact()}
        if case != cases[entry.id]:
            entry.hash = draft.put(case)
    policy = resolver.policy
    manifest.policy = policy and PolicyPairing(
        version=policy.version, name=workspace.settings.policy.version, edition=policy.edition
    )
    workspace.remember(policy)
    found = weights.weigh(manifest, manifest.cases)
    for entry, weight in zip(manifest.cases, found, strict=True):
        entry.weight = weight
    manifest.uncovered_share = weights.uncovered_share(manifest, found)


def _corrected(
    workspace: Workspace, draft: Draft, entry: Entry, case: dict[str, Any], records: list[Record], store: Store
) -> dict[str, Any]:
    pending = [record for record in records if record.type in EDITS and record.id not in entry.edits]
    if not pending:
        return case
    evidence = workspace.documents(draft, [entry], "evidence")[entry.id]
    fixed, fixed_evidence, replacements, lost = edits.apply(pending, case, evidence)
    if lost and not any(record.type == "approve" and record.at > lost[-1].at for record in records):
        raise CheckFailed(
            f"A redaction fix for case {entry.id} no longer fits its text. Look at the case in `goldcase label`, fix "
            "it again if need be, and approve it."
        )
    if replacements:
        draft.leaky.add(entry.id)
        entry.evidence = draft.put(fixed_evidence)

        def without_the_value(record: Record) -> Record:
            if record.case != entry.id or record.type not in ("label", "fixture"):
                return record
            stored = record.model_dump()
            return Record.model_validate(
                stored | {name: edits.replaced(stored[name], replacements) for name in ("label", "details")}
            )

        store.rewrite(without_the_value)
    entry.edits += [record.id for record in pending]
    entry.intent = fixed["intent"] if any(record.type == "intent" for record in pending) else entry.intent
    return fixed


def publish(workspace: Workspace, draft: Draft, *, hold: bool = False, may_purge: bool = False) -> dict[str, Any]:
    """Settle the draft, then hold it or release it."""
    manifest = draft.manifest
    previous = workspace.released(manifest.set)
    settle(workspace, draft)
    if hold:
        is_new = release.differs(manifest, previous)
        workspace.hold(draft) if is_new else workspace.drop_draft(manifest.set)
        return _report(manifest, previous, None) | {"draft": bool(is_new)}
    _last_check(workspace, draft)
    purge = erasure.leaky_copies(workspace, draft)
    if purge.files and not may_purge:
        raise BadInput(
            f"{erasure.announce(purge)}\nThose copies hold a value that has since been redacted. Run `goldcase "
            "release --yes` to delete them and release."
        )
    if purge.files:
        erasure.record_leaks(workspace, draft, purge)
    tag = release.release(workspace, draft, _summary(manifest, previous), _reports(manifest))
    return _report(manifest, previous, tag) | ({"purged": erasure.finish(workspace, purge)} if purge.files else {})


def _last_check(workspace: Workspace, draft: Draft) -> None:
    """Every new byte, whatever made it, passes the leak check before git or DVC sees it."""
    from goldcase.flows.checking import leaks_in

    current = {md5 for entry in draft.manifest.cases for md5 in (entry.hash, entry.evidence)}
    if problems := leaks_in(
        workspace, draft.manifest, [content for md5, content in draft.objects.items() if md5 in current]
    ):
        raise CheckFailed("Nothing was released:\n" + "\n".join(problems[:10]))
    if any(entry.added_in == "" for entry in draft.manifest.cases):
        import polars as pl

        from goldcase.schemas.frames import check_drawn

        rows = [(entry.id, entry.weight, not entry.pinned) for entry in draft.manifest.cases]
        check_drawn(pl.DataFrame(rows, {"id": pl.String, "weight": pl.Float64, "weighted": pl.Boolean}, orient="row"))


def _summary(manifest: Manifest, previous: Manifest | None) -> str:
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


def _report(manifest: Manifest, previous: Manifest | None, tag: str | None) -> dict[str, Any]:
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


def _reports(manifest: Manifest) -> dict[str, str]:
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
