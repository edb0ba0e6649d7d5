"""Erasing a person, or one case."""

from pathlib import Path
from typing import Any

import orjson

from goldcase.cases import origin
from goldcase.erasure import purging
from goldcase.erasure.records import Erased
from goldcase.errors import BadInput, CheckFailed, GoldcaseError, safe
from goldcase.labelling.store import every_store
from goldcase.releases import publishing
from goldcase.schemas.case import Origin
from goldcase.versioning import key, release
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace


def forget(workspace: Workspace, who: str, *, confirmed: bool) -> dict[str, Any]:
    with release.changing(workspace):
        drafts = [Draft(manifest) for manifest in workspace.sets.every_manifest()]
        drafts += filter(None, map(workspace.sets.held_draft, workspace.sets.names()))
        known = workspace.erasures.read()
        who = who.strip().removeprefix("mailto:").strip("<>")
        if any(entry.id == who for draft in drafts for entry in draft.manifest.cases):
            found, local, unread = Erased(cases={who}), 0, 0
        else:
            found, local, unread = _find(workspace, who, drafts, known)
        purge = purging.copies_of(workspace, found.cases)
        # A second try is allowed only while the first has left something undone.
        current = filter(None, map(workspace.sets.released, workspace.sets.names()))
        unfinished = any(entry.id in known.cases for manifest in current for entry in manifest.cases)
        if not (found.cases - known.cases or local or unfinished):
            raise CheckFailed(_bar_unmatched(workspace, who, found, unread, confirmed=confirmed))
        if not confirmed:
            raise BadInput(
                f"{purging.announce(purge)}\nIt also deletes their labels and {local} tickets from the local copy, "
                "and bars them from later draws.\nRun it again with --yes."
            )
        workspace.erasures.add(found | Erased(files=purge.files))
        labels, released, pending = 0, [], None
        # The person's data goes even if no new version can be released yet.
        try:
            _clean_drafts(workspace)
            labels = clean_up(workspace)
            for name in workspace.sets.names():
                released += _remove_from_set(workspace, name)
            release.commit_labels(workspace, "Record an erasure")
        except (GoldcaseError, OSError) as error:
            pending = str(safe(error, "The release"))
        finally:
            receipt = purging.finish(workspace, purge, labels=labels, local_tickets=local, unsearched_cases=unread)
        return receipt | {"released": released, "pending": pending}


def _bar_unmatched(workspace: Workspace, who: str, found: Erased, unread: int, *, confirmed: bool) -> str:
    """The sources may hold tickets that this machine does not, so the bar is recorded anyway. Returns what to say."""
    gap = f" The data of {unread} old cases could not be searched; run `goldcase pull` first." if unread else ""
    nothing = f"Nothing matched: no case and no ticket on this machine has that address or id.{gap}"
    if not confirmed:
        return f"{nothing} With --yes, it is barred from later draws all the same."
    workspace.clear_private("incident")
    if who.startswith("ticket:"):
        found |= Erased(cases={workspace.sets.key().case_id(who.removeprefix("ticket:"))})
    workspace.erasures.add(found)
    release.commit_labels(workspace, "Record an erasure")
    return f"{nothing} It is now barred from later draws all the same."


def _clean_drafts(workspace: Workspace) -> None:
    reasons = dict.fromkeys(workspace.erasures.read().cases, "erased")
    for held in filter(None, map(workspace.sets.held_draft, workspace.sets.names())):
        held.manifest.retire(reasons, refill=True)
        workspace.sets.hold(held)


def clean_up(workspace: Workspace) -> int:
    """Remove all that is erased from this clone's labels and raw tickets. Returns the number of label records."""
    erased = workspace.erasures.read()
    if erased.cases | erased.barred and any(workspace.raw_tickets.glob("*/*")):
        from goldcase.erasure import raw_copy

        try:
            raw_copy.scrub(workspace, workspace.sets.key(), erased)
        except BadInput:
            workspace.clear_private("tickets")  # without the key, the person's tickets cannot be told from the rest
    return sum(
        store.rewrite(lambda record: None if record.case in erased.cases else record)
        for store in every_store(workspace)
    )


def _find(workspace: Workspace, who: str, drafts: list[Draft], known: Erased) -> tuple[Erased, int, int]:
    """Whom to erase, how many local tickets have them, and how many cases could not be searched."""
    from goldcase.erasure import raw_copy

    secret: key.Key = workspace.sets.key()
    origins: dict[str, Origin] = {}
    wanted: set[str] = set()
    for draft in drafts:
        paths = {
            f"sets/{draft.manifest.set}/cases/{entry.id}.json": entry.hash
            for entry in draft.manifest.cases
            if entry.id not in origins and entry.hash not in known.files
        }
        wanted |= {Path(path).stem for path in paths}
        origins |= {
            Path(path).stem: orjson.loads(content)["origin"]
            for path, content in workspace.cases.contents(paths, draft).items()
        }
    people = set() if who.startswith("ticket:") else {secret.person(who)}
    local = raw_copy.local_matches(workspace, secret, people, ())
    # A customer's id and address lead to each other.
    linked = {
        other for found in [*origins.values(), *local] if people & set(found["customer"]) for other in found["customer"]
    }
    if linked - people:
        people |= linked
        local = raw_copy.local_matches(workspace, secret, people, ())
    cases = {case_id for case_id, found in origins.items() if people & origin.people_in(found)}
    if not cases and not local and not people & known.barred:
        case_id = secret.case_id(who.removeprefix("ticket:"))
        local = raw_copy.local_matches(workspace, secret, (), {case_id})
        if local or any(entry.id == case_id for draft in drafts for entry in draft.manifest.cases):
            people, cases = set(), {case_id}
    return Erased(cases=cases, barred=people), len(local), len(wanted - origins.keys())


def _remove_from_set(workspace: Workspace, set_name: str) -> list[str]:
    """Returns the versions that this released."""
    erased, held, manifest = (
        workspace.erasures.read().cases,
        workspace.sets.held_draft(set_name),
        workspace.sets.released(set_name),
    )
    if not manifest or not any(entry.id in erased for entry in manifest.cases):
        return []
    try:
        report = publishing.publish(workspace, workspace.sets.with_fixed_copies(Draft(manifest)), may_purge=True)
        if held:
            held.manifest.version = manifest.version
    finally:
        if held:
            workspace.sets.hold(held)
    return [report.version or "", *report.also_released]
