"""Words that were put on the remove list after their cases had been drawn."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

from goldcase import progress
from goldcase.erasure.fixed_copies import Fixer
from goldcase.erasure.fixes import Documents
from goldcase.erasure.places import Span
from goldcase.erasure.records import Copy
from goldcase.errors import GoldcaseError
from goldcase.redaction.decoding import Decoded
from goldcase.redaction.house_rules import HouseRules, listed_in
from goldcase.schemas.documents import strings
from goldcase.schemas.label import FIELDS
from goldcase.schemas.record import Record
from goldcase.schemas.settings import Redaction
from goldcase.text.display import counted
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace

AUTHOR = "remove list"


def _rules(workspace: Workspace) -> HouseRules | None:
    words = [word for word in workspace.settings.redaction.remove if word.strip()]
    return HouseRules(Redaction.model_construct(remove=words), workspace.settings.company) if words else None


def spans_to_remove(text: str, rules: HouseRules) -> list[Span]:
    """Where the redactor would take out a word of the remove list."""
    decoded = Decoded(text)
    return [decoded.raw_range(*match.span()) for match in listed_in(decoded.text, rules.removed)]


def fixes_due(workspace: Workspace, draft: Draft, *, retired_too: bool = True) -> dict[str, list[Record]]:
    """For each case that holds such a word even after its stored fixes, the further fixes that it needs."""
    if (rules := _rules(workspace)) is None:
        return {}
    erased, due, unread = workspace.erasures.read(), {}, 0
    fixer = Fixer(workspace, erased, draft)
    copies: dict[str, Copy] = {entry.id: entry for entry in draft.manifest.cases if not erased.condemns(entry)}
    for case_id in (
        fixer.case_ids() - workspace.sets.only_in_others(draft.manifest) - copies.keys() if retired_too else ()
    ):
        if sound := [copy for copy in fixer.copies(case_id) if not erased.condemns(copy)]:
            copies[case_id] = sound[0]
    for case_id, copy in copies.items():
        try:
            documents = fixer.open(copy)
        except GoldcaseError:
            documents = None  # a copy that cannot be had must not hold up the others
        if documents is None:
            unread += 1
            continue
        waiting = fixer.lacking(copy)
        if found := fixes_for(rules, fixer.apply(waiting, copy, documents)[0], fixer.applied(copy) + waiting):
            due[case_id] = found
    if unread:
        were = counted(unread, "case was", "cases were")
        progress.notice(f"{were} not searched for the words to remove: the data cannot be had.")
    return due


def fixes_for(rules: HouseRules, documents: Documents, applied: list[Record]) -> list[Record]:
    """One fix for each listed word that the case holds, however it is spelt there."""
    places: dict[str, list[list[int]]] = {}
    for number, (content, _) in documents.texts(applied).items():
        for start, end in spans_to_remove(content, rules):
            word = "".join(filter(str.isalnum, unquote(content[start:end]).casefold()))
            places.setdefault(word, []).append([number, len(content), start, end])
    return [
        Record(type="fix", case=documents.case["id"], by=AUTHOR, details={"kind": "REMOVED", "places": places[word]})
        for word in sorted(places, key=len, reverse=True)
    ]


def in_labels(workspace: Workspace, documents: Iterable[dict[str, Any]]) -> list[str]:
    """The cases whose label or intent holds such a word. A fix is a place in a ticket, so it cannot start there."""
    if (rules := _rules(workspace)) is None:
        return []

    def written(document: dict[str, Any]) -> list[Any]:
        label = document.get("label") or {}
        return [document.get("intent"), *(label.get(name) for name, spec in FIELDS.items() if spec.is_free_text)]

    return [one["id"] for one in documents if any(spans_to_remove(text, rules) for text in strings(written(one)))]
