"""Whom `forget` means: from an address or an id to the people and cases that must go."""

from dataclasses import dataclass

from goldcase.erasure import raw_copy, search
from goldcase.erasure.records import Erased
from goldcase.sources.cells import id_of
from goldcase.versioning import key as keys
from goldcase.versioning.workspace import Workspace


@dataclass
class Match:
    erased: Erased
    local_tickets: int = 0
    unsearched_cases: int = 0
    was_erased_before: bool = False

    @property
    def is_empty(self) -> bool:
        return not (self.erased.cases or self.local_tickets or self.was_erased_before)


def find(workspace: Workspace, who: str) -> Match:
    """`who` is an address, a customer id, a case id, a ticket id, or `ticket:ID` to say which."""
    who, known = who.strip().removeprefix("mailto:").strip("<>"), workspace.erasures.read()
    found, copies = search.search(workspace), workspace.sets.every_copy(known)
    every_case = {copy.id for copy in copies} | {file.case for file in found.files.values()} | known.cases
    if who in every_case:
        here = keys.find()  # without it, the sweep deletes the whole local copy
        local_tickets = len(raw_copy.local_matches(workspace, here, (), {who})) if here else 0
        return Match(Erased(cases={who}), local_tickets, was_erased_before=who in known.cases)
    key, is_ticket = workspace.sets.key(), who.startswith("ticket:")
    plain = id_of(who.removeprefix("ticket:"))
    spellings = {plain, who.removeprefix("ticket:"), f"{plain}.0" if plain.isdigit() else plain}  # see origin.as_known
    unsearched = {copy.id for copy in copies if not known.condemns(copy)} - {one.case for one in found.files.values()}
    people = set() if is_ticket else set(map(key.person, spellings))
    local = raw_copy.local_matches(workspace, key, people, ())
    # A customer's id and address lead to each other.
    customers = [*(file.customer for file in found.files.values()), *(ticket["customer"] for ticket in local)]
    if linked := {other for customer in customers if people.intersection(customer) for other in customer} - people:
        people |= linked
        local = raw_copy.local_matches(workspace, key, people, ())
    cases = found.cases_of(people)
    if not (cases or local):
        ids = set(map(key.case_id, spellings))
        local = raw_copy.local_matches(workspace, key, (), ids)
        if local or is_ticket or ids & every_case:
            return Match(
                Erased(cases=ids & every_case or {key.case_id(plain)}),
                len(local),
                len(unsearched),
                bool(ids & known.cases),
            )
    return Match(Erased(cases=cases, barred=people), len(local), len(unsearched), bool(people & known.barred))
