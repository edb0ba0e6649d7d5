"""`status` and `log`. They read git alone, and so answer at once."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date

from goldcase.erasure import audit
from goldcase.labelling import edits, resolve, reviews
from goldcase.labelling.store import Store
from goldcase.sampling import rotation
from goldcase.schemas.manifest import Entry
from goldcase.schemas.record import Record
from goldcase.text.display import counted, set_option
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
    owner: str | None = None
    provenance: dict[str, int] = field(default_factory=dict)
    """How many cases were drawn, are incidents and were authored."""
    failure_classes: dict[str, int] = field(default_factory=dict)
    uncaught: list[str] = field(default_factory=list)
    """The incidents whose released label passes what the agent did."""
    notes: list[str] = field(default_factory=list)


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
    option = set_option(set_name)
    draft, released = workspace.sets.latest(set_name), workspace.sets.released(set_name)
    if draft is None:
        return Status(
            set_name,
            [f"Draw the set: goldcase build{option}"],
            owner=workspace.settings.owners.get(set_name),
        )
    manifest, records, resolver = draft.manifest, Store(workspace, set_name).read(), resolve.Resolver(workspace)
    states = {entry.id: resolver.resolve(records.get(entry.id, []), entry.intent).state() for entry in manifest.cases}
    labels = {
        name: sum(state.status == name for state in states.values())
        for name in ("labelled", "stale", "disputed", "unlabelled")
    }
    verdicts = [reviews.verdict(entry, records.get(entry.id, [])) for entry in manifest.cases]
    pending = sum(
        states[entry.id].records != entry.label.records or _has_new_reviews(entry, records.get(entry.id, []))
        for entry in manifest.cases
    )
    policy_changed = workspace.policies.differs(manifest.policy, resolver.policy)
    is_draft = workspace.sets.held_draft(set_name) is not None
    last = manifest.rotations[-1] if manifest.rotations else manifest.sampled_through
    # With an export that lags, the tickets are still old after a resample, and another would change nothing.
    ran = max(filter(None, [manifest.rotated_on, workspace.sets.last_idle_resample(set_name)]), default=last)
    is_old = manifest.is_drawn and rotation.is_a_turn_later(last, date.today())
    rotation_due = is_old and rotation.is_a_turn_later(ran, date.today())
    uncaught, undecided = ([entry.id for entry in manifest.cases if entry.caught == one] for one in ("no", "undecided"))
    notes = {
        f"The resample of {ran} left the newest tickets drawn at {last}. With a newer export, run it again.": is_old
        and not rotation_due,
        f"Code cannot tell whether these incidents' labels fail what the agent did: {', '.join(undecided)}.": undecided,
    }
    unreleased, vacant = (counted(count, "case has", "cases have") for count in (pending, len(manifest.vacancies)))
    recognised = reviews.identifiable(workspace)
    due = {
        f"A reviewer can identify someone in {', '.join(recognised)}: goldcase release --yes": recognised,
        f"Review the draft in `goldcase label{option}`, then: goldcase release": is_draft,
        "The policy has changed: goldcase relabel": policy_changed,
        "The tools or rules have changed: goldcase release": released and rulebook.has_changed(workspace, released),
        f"{counted(labels['stale'], 'label is', 'labels are')} stale: goldcase label": labels["stale"],
        f"{counted(labels['disputed'], 'label is', 'labels are')} disputed: goldcase label": labels["disputed"],
        f"{counted(labels['unlabelled'], 'case has', 'cases have')} no label: goldcase label": labels["unlabelled"],
        f"{unreleased} labels or reviews that are not released: goldcase release": pending and not is_draft,
        f"The labels of these incidents pass what the agent did: {', '.join(uncaught)}: goldcase label": uncaught,
        f"{vacant} left and can be replaced: goldcase build": manifest.vacancies,
        f"The newest tickets drawn are from {last}: goldcase resample": rotation_due,
    }
    return Status(
        set=set_name,
        due=audit.due(workspace) + [text + option for text, holds in due.items() if holds],
        version=released.tag if released else None,
        draft=is_draft,
        cases=len(manifest.cases),
        labels=labels,
        reviews={name: verdicts.count(name) for name in ("approved", "rejected", "unreviewed")},
        pending=pending,
        policy=str(manifest.policy) if manifest.policy else None,
        policy_changed=policy_changed,
        resample_due=rotation_due,
        owner=workspace.settings.owners.get(set_name),
        provenance=dict(Counter[str](entry.provenance for entry in manifest.cases).most_common()),
        failure_classes=dict(Counter(one.pinned.kind for one in manifest.cases if one.pinned).most_common()),
        uncaught=uncaught,
        notes=[text for text, holds in notes.items() if holds],
    )


def _has_new_reviews(entry: Entry, records: list[Record]) -> bool:
    return (
        bool(reviews.rejecter(records) or edits.pending(entry, records))
        or reviews.approver(entry, records) != entry.approved_by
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
