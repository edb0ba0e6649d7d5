"""Whether an erasure is finished: for `verify`, which looks everywhere, and for `status`, which asks the ledger."""

from goldcase.erasure import outputs, receipts, review_sheets, search
from goldcase.erasure.demands import awaiting_consent, concluded, on_record
from goldcase.erasure.ledger import Ledger
from goldcase.labelling.store import every_store
from goldcase.versioning.workspace import Workspace


def copies_left(workspace: Workspace) -> tuple[list[str], list[str]]:
    """What a sweep would still remove, and remarks. Changes nothing."""
    erased = on_record(workspace)
    problems = [
        f"case {case_id} holds a value that a reviewer has marked: run `goldcase release --yes`"
        for case_id in awaiting_consent(workspace)
    ]
    if not erased.demands():
        return problems, []
    found, ledger = search.search(workspace), Ledger.read(workspace)
    erased = concluded(workspace, erased, found)
    condemned, is_due = found.condemned(erased), bool(erased.demands() - ledger.demands_met)
    places = {"this clone": [md5 for _, md5 in found.here]}
    places |= {"a held draft": [md5 for draft in workspace.sets.held_drafts() for md5 in draft.objects]}
    places |= {f"the DVC remote `{name}`": stored for name, stored in found.on_remotes.items()}
    left = {
        place: {found.files[md5].case for md5 in condemned.intersection(stored)} for place, stored in places.items()
    }
    left["labels/"] = {case_id for store in every_store(workspace) for case_id in store.history()} & erased.cases
    left["the judge's votes"] = {path.stem for path in workspace.judged.glob("*.jsonl")} & erased.cases
    notes: list[str] = []
    for path, cases in outputs.holding(workspace, erased, ledger).items():
        if outputs.is_removable(workspace, path, ledger):
            left[str(path)] = cases
        elif path.is_relative_to(workspace.root):
            # A file that goldcase did not write may have been made after a fix.
            is_sure = cases & erased.cases or (str(path) in ledger.outputs and ledger.outputs[str(path)].hash)
            line = f"{path} holds {min(cases)}, since erased or fixed: import any labels in it, and delete it"
            (problems if is_sure else notes).append(line)
    sheets = review_sheets.with_old_text(workspace, erased)
    problems += [review_sheets.advice(path) for path in sheets if path.is_relative_to(workspace.root)]
    problems += map(receipts.former_remote, found.left_on_former_remotes(erased))
    problems += [
        f"{place} still holds an erased or unfixed copy of {', '.join(sorted(cases)[:10])}: run "
        f"`goldcase {'push' if 'remote' in place else 'release'}`"
        for place, cases in left.items()
        if cases
    ]
    for name, reason in found.unreached.items():
        (problems if is_due else notes).append(
            f"the DVC remote `{name}` {reason}, so erased copies were not sought there"
        )
    return problems, notes


def due(workspace: Workspace) -> list[str]:
    erased, ledger, steps = workspace.erasures.read(), Ledger.read(workspace), []
    if erased.demands() - ledger.demands_met:
        steps.append("An erasure has not reached every copy yet: goldcase release")
    elif erased.demands():
        lacking = [manifest for manifest in workspace.sets.current() if any(map(erased.condemns, manifest.cases))]
        steps += [f"{one.tag} lacks an erasure or fix: goldcase release --set {one.set}" for one in lacking]
    held = (
        [path for path in outputs.holding(workspace, erased, ledger) if path.is_relative_to(workspace.root)]
        if not steps
        else []
    )
    steps += [f"{path} holds a case that was since erased or fixed: delete it" for path in held]
    unshared = erased.demands() - erased.files
    if unshared and workspace.git.remote() and unshared - workspace.erasures.at("refs/remotes").demands():
        steps.append("Colleagues have not been told of an erasure: goldcase push")
    return steps
