"""Erasing a person, or one case."""

from pathlib import Path
from typing import Any

import orjson

from goldcase.errors import BadInput, CheckFailed
from goldcase.flows import erasure, settling
from goldcase.labelling.store import Store
from goldcase.versioning import history, key, origin, release
from goldcase.versioning.erased import Erased
from goldcase.versioning.workspace import Draft, Workspace


def forget(workspace: Workspace, who: str, *, confirmed: bool) -> dict[str, Any]:
    with release.changing(workspace):
        drafts = [Draft(manifest) for _, manifest in history.every_manifest(workspace)]
        drafts += filter(None, map(workspace.held_draft, workspace.set_names()))
        known = workspace.erased()
        who = who.strip().removeprefix("mailto:").strip("<>")
        if any(entry.id == who for draft in drafts for entry in draft.manifest.cases):
            found, local, unread = Erased(cases={who}), 0, 0
        else:
            found, local, unread = _find(workspace, who, drafts, known)
        purge = erasure.copies_of(workspace, found.cases)
        # A second try is allowed only while the first has left something undone.
        unfinished = any(
            entry.id in known.cases
            for name in workspace.set_names()
            for entry in workspace.require_latest(name).manifest.cases
        )
        if not (found.cases - known.cases or local or unfinished):
            gap = f" The data of {unread} old cases could not be searched; run `goldcase pull` first." if unread else ""
            raise CheckFailed(f"Nothing matched: no case and no ticket on this machine has that address or id.{gap}")
        if not confirmed:
            raise BadInput(
                f"{erasure.announce(purge)}\nIt also deletes their labels and {local} tickets from the local copy, "
                "and bars them from later draws.\nRun it again with --yes."
            )
        workspace.record_erasure(found | Erased(files=purge.files))
        labels = clean_up(workspace)
        released = [tag for name in workspace.set_names() if (tag := _remove_from_set(workspace, name))]
        release.commit_labels(workspace, "Record an erasure")
        receipt = erasure.finish(workspace, purge, labels=labels, local_tickets=local, unsearched_cases=unread)
        return receipt | {"released": released}


def clean_up(workspace: Workspace) -> int:
    """Remove all that is erased from this clone's labels and raw tickets. Returns the number of label records."""
    erased = workspace.erased()
    if erased.cases | erased.barred and any(workspace.raw_tickets.glob("*/*.parquet")):
        from goldcase.flows import tickets

        try:
            tickets.scrub(workspace, workspace.key(), erased)
        except BadInput:
            workspace.clear_private("tickets")  # without the key, the person's tickets cannot be told from the rest
    sets = [folder.name for folder in workspace.root.glob("labels/*")]
    return sum(
        Store(workspace, name).rewrite(lambda record: None if record.case in erased.cases else record) for name in sets
    )


def _find(workspace: Workspace, who: str, drafts: list[Draft], known: Erased) -> tuple[Erased, int, int]:
    """Whom to erase, how many local tickets have them, and how many cases could not be searched."""
    from goldcase.flows import tickets

    secret: key.Key = workspace.key()
    origins, wanted = {}, set()
    for draft in drafts:
        paths = {
            f"sets/{draft.manifest.set}/cases/{entry.id}.json": entry.hash
            for entry in draft.manifest.cases
            if entry.id not in origins and entry.hash not in known.files
        }
        wanted |= {Path(path).stem for path in paths}
        origins |= {
            Path(path).stem: orjson.loads(content)["origin"]
            for path, content in workspace.contents(paths, draft).items()
        }
    people = set() if who.startswith("ticket:") else {secret.person(who)}
    local = tickets.local_matches(workspace, secret, people, ())
    # A customer's id and address lead to each other.
    people |= {
        other for found in [*origins.values(), *local] if people & set(found["customer"]) for other in found["customer"]
    }
    local = tickets.local_matches(workspace, secret, people, ())
    cases = {case_id for case_id, found in origins.items() if people & origin.people_in(found)}
    if not cases and not local and not people & known.barred:
        case_id = secret.case_id(who.removeprefix("ticket:"))
        local = tickets.local_matches(workspace, secret, (), {case_id})
        people, cases = set(), {case_id} if local or case_id in origins else set()
    return Erased(cases=cases, barred=people), len(local), len(wanted - origins.keys())


def _remove_from_set(workspace: Workspace, set_name: str) -> str | None:
    erased, held, manifest = workspace.erased().cases, workspace.held_draft(set_name), workspace.released(set_name)
    if held:
        settling.drop_unwanted(workspace, held)
        workspace.hold(held)
    if not manifest or not any(entry.id in erased for entry in manifest.cases):
        return None
    tag: str = settling.publish(workspace, Draft(manifest), may_purge=True)["version"]
    if held:
        held.manifest.version = tag.partition("/")[2]
        workspace.hold(held)
    return tag
