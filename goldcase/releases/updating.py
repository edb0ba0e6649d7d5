"""Bringing a draft up to date with labels, reviews, fixes, erasures and the policy."""

from goldcase.erasure import demands, sweeping
from goldcase.erasure.records import Erased
from goldcase.errors import CheckFailed
from goldcase.labelling import assignment, edits, reviews
from goldcase.labelling.resolve import Resolver
from goldcase.labelling.store import Store, every_fix
from goldcase.policy.changes import Changes
from goldcase.policy.clauses import Policy
from goldcase.sampling import weights
from goldcase.schemas.label import Label
from goldcase.schemas.manifest import Manifest, PolicyPairing
from goldcase.steps import step
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace


@step("compare policy", lambda changes: f"{len(changes.all):,} clauses changed")
def compare_policy(workspace: Workspace, manifest: Manifest) -> Changes:
    return Changes(workspace.policies.paired(manifest), workspace.policies.current())


def drop_unwanted(workspace: Workspace, draft: Draft) -> None:
    """Erased and rejected cases leave, the others get their fixes, and intents take their new names."""
    manifest, records = draft.manifest, Store(workspace, draft.manifest.set).read()
    rejected = {case_id: f"rejected by {by}" for case_id, own in records.items() if (by := reviews.rejecter(own))}
    rejected |= {case_id: f"rejected by {by}" for case_id, by in reviews.identifiable(workspace).items()}
    for entry, turn in zip(manifest.cases, assignment.turns(manifest.cases), strict=True):
        entry.deal = turn
    erased, waiting = demands.on_record(workspace), demands.awaiting_consent(workspace)
    # A fix of a case that no version has yet purges nothing, and so waits for no one.
    erased |= Erased.of_fixes({one: own for one, own in every_fix(workspace).items() if one not in waiting})
    manifest.retire({one: why for one, why in rejected.items() if one not in erased.cases}, refill=True)
    sweeping.remove_from(workspace, draft, erased)
    if unfixed := [entry.id for entry in manifest.cases if erased.condemns(entry)]:
        raise CheckFailed(f"The fixed copy of {unfixed[0]} is on the DVC remote, which does not answer.")
    new_names = {old.lower(): new for old, new in workspace.settings.intents.rename.items()}
    manifest.population = [(new_names.get(row[0].lower(), row[0]), *row[1:]) for row in manifest.population]
    for entry in manifest.cases:
        entry.intent = new_names.get(entry.intent.lower(), entry.intent)


def update(workspace: Workspace, draft: Draft) -> None:
    drop_unwanted(workspace, draft)
    manifest, resolver = draft.manifest, Resolver(workspace)
    policy, name = resolver.policy, workspace.settings.policy.version
    if manifest.policy and not policy and workspace.settings.policy.path:
        raise workspace.policies.not_found()
    records, cases = Store(workspace, manifest.set).read(), workspace.cases.documents(draft)
    for entry in manifest.cases:
        own = records.get(entry.id, [])
        due = [record for record in edits.pending(entry, own) if record.type != "fix"]
        case = edits.corrected(
            {**cases[entry.id], "intent": entry.intent, "period": entry.period, "tail": entry.tail}, due
        )
        entry.intent, entry.edits = case["intent"], entry.edits + [record.id for record in due]
        resolution = resolver.resolve(own, entry.intent)
        entry.label, entry.approved_by = resolution.state(), reviews.approver(entry, own)
        case["label"] = resolution.label.compact() if resolution.label else None
        if case != cases[entry.id]:
            entry.hash = draft.put(case)
    _check_incidents(workspace, draft, policy)
    manifest.policy = PolicyPairing(version=policy.version, name=name, edition=policy.edition) if policy else None
    workspace.policies.remember(policy)
    found = weights.weigh(manifest, manifest.cases)
    for entry, weight in zip(manifest.cases, found, strict=True):
        entry.weight = weight
    manifest.uncovered_share = weights.uncovered_share(manifest, found)


def _check_incidents(workspace: Workspace, draft: Draft, policy: Policy | None) -> None:
    """At every release, since a new label, rule or fixture can change whether an incident's label catches it."""
    if not (entries := [entry for entry in draft.manifest.cases if entry.failed]):
        return
    from goldcase.evaluation.catching import Catcher

    catcher = Catcher(workspace, policy)
    cases, evidence = workspace.cases.documents(draft, entries), workspace.cases.evidence(draft, entries)
    for entry in entries:
        case, failed = cases[entry.id], evidence[entry.id]["failed"]
        label = Label.model_validate(case["label"]) if case["label"] else None
        entry.caught = catcher.check(case, label, failed).caught if label else None


def refuse_leaks(workspace: Workspace, draft: Draft) -> None:
    """Every new byte, whatever made it, passes the leak check before git or DVC sees it."""
    from goldcase.releases.verifying import leaks_in

    used = {md5 for entry in draft.manifest.cases for md5 in entry.hashes}
    new = [draft.objects[md5] for md5 in used & draft.objects.keys()]
    if problems := leaks_in(workspace, draft.manifest, new, releasing=True):
        raise CheckFailed("Nothing was released:\n" + "\n".join(sorted(problems)[:10]))
