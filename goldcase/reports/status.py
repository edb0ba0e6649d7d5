"""`status` and `log`. They read git alone, and so answer at once."""

from dataclasses import dataclass, field
from datetime import date

from goldcase.erasure import audit
from goldcase.labelling import edits, resolve, reviews
from goldcase.labelling.store import Store
from goldcase.sampling import rotation
from goldcase.schemas.manifest import Entry
from goldcase.schemas.record import Record
from goldcase.text.display import counted
from goldcase.versioning import history, rulebook
from goldcase.versioning.workspace import Workspace


@dataclass
class Status:
    set: str
    due: list[str]
    version: str | None = None
    draft: bool = False
    cases: int = 0
    labels: dict[str, int] = field(default_factory=dict)
    reviews: dict[str, int] = field(default_factory=dict)
    pending: int = 0
    policy: str | None = None
    policy_changed: bool = False
    resample_due: bool = False


@dataclass
class LogLine:
    version: str
    released_at: str
    cases: int
    labelled: int
    stale: int
    purged: int
    policy: str | None
    training: dict[str, int] | None
    change: str


def status(workspace: Workspace, set_name: str) -> Status:
    draft, released = workspace.sets.latest(set_name), workspace.sets.released(set_name)
    if draft is None:
        return Status(set_name, ["Draw the set: goldcase build"])
    manifest, records, resolver = draft.manifest, Store(workspace, set_name).read(), resolve.Resolver(workspace)
    states = {entry.id: resolver.resolve(records.get(entry.id, []), entry.intent).state() for entry in manifest.cases}
    labels = {
        name: sum(state.status == name for state in states.values())
        for name in ("labelled", "stale", "disputed", "unlabelled")
    }
    verdicts = [reviews.verdict(records.get(entry.id, [])) for entry in manifest.cases]
    pending = sum(
        states[entry.id].records != entry.label.records or _has_new_reviews(entry, records.get(entry.id, []))
        for entry in manifest.cases
    )
    policy_changed = workspace.policies.differs(manifest.policy, resolver.policy)
    is_draft = workspace.sets.held_draft(set_name) is not None
    last = manifest.rotations[-1] if manifest.rotations else manifest.sampled_through
    rotation_due = (
        rotation.quarter(last) != rotation.quarter(date.today()) and (date.today() - last).days >= rotation.FEWEST_DAYS
    )
    unreleased, vacant = (counted(count, "case has", "cases have") for count in (pending, len(manifest.vacancies)))
    recognised = reviews.identifiable(workspace)
    due = {
        f"A reviewer can identify someone in {', '.join(recognised)}: goldcase release --yes": recognised,
        "Review the draft in `goldcase label`, then: goldcase release": is_draft,
        "The policy has changed: goldcase relabel": policy_changed,
        "The tools or rules have changed: goldcase release": released and rulebook.has_changed(workspace, released),
        f"{counted(labels['stale'], 'label is', 'labels are')} stale: goldcase label": labels["stale"],
        f"{counted(labels['disputed'], 'label is', 'labels are')} disputed: goldcase label": labels["disputed"],
        f"{counted(labels['unlabelled'], 'case has', 'cases have')} no label: goldcase label": labels["unlabelled"],
        f"{unreleased} labels or reviews that are not released: goldcase release": pending and not is_draft,
        f"{vacant} left and can be replaced: goldcase build": manifest.vacancies,
        f"The newest tickets drawn are from {last}: goldcase resample": rotation_due,
    }
    return Status(
        set=set_name,
        due=audit.due(workspace) + [text for text, holds in due.items() if holds],
        version=released.tag if released else None,
        draft=is_draft,
        cases=len(manifest.cases),
        labels=labels,
        reviews={name: verdicts.count(name) for name in ("approved", "rejected", "unreviewed")},
        pending=pending,
        policy=str(manifest.policy) if manifest.policy else None,
        policy_changed=policy_changed,
        resample_due=rotation_due,
    )


def _has_new_reviews(entry: Entry, records: list[Record]) -> bool:
    return (
        bool(reviews.rejecter(records) or edits.pending(entry, records))
        or reviews.approver(records) != entry.approved_by
    )


def log(workspace: Workspace, set_name: str) -> list[LogLine]:
    erased = workspace.erasures.read()
    return [
        LogLine(
            version=manifest.tag,
            released_at=manifest.released_at,
            cases=len(manifest.cases),
            labelled=manifest.statuses()["labelled"],
            stale=manifest.statuses()["stale"],
            purged=sum(map(erased.hides, manifest.cases)),
            policy=str(manifest.policy) if manifest.policy else None,
            training=manifest.training,
            change=manifest.change,
        )
        for manifest in reversed(history.versions(workspace, set_name))
    ]
