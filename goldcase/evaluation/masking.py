"""Taking personal data out of what an agent wrote, before a judge or a page gets it.

A case is redacted, but an agent can add what it has memorised, or what it fetched from a live system."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from goldcase.erasure import demands
from goldcase.evaluation.cases import Version
from goldcase.evaluation.checks import LONGEST_REPLY, MOST_CALLS
from goldcase.evaluation.replies import Reply, deeds
from goldcase.labelling import remove_list, reviews
from goldcase.schemas.documents import map_strings, scalars
from goldcase.schemas.ticket import Ticket
from goldcase.schemas.tokens import TOKEN
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace

_WORD = re.compile(r"[^\W_]+")


@dataclass
class Masked:
    text: str
    calls: list[dict[str, Any]]
    told: dict[str, Any]
    remarks: dict[str, str]
    """What was said about the reply, which may quote it, by its unmasked wording."""


def cases_in_doubt(workspace: Workspace, opened: Version) -> set[str]:
    """Those in which someone has found personal data that no release has removed yet."""
    listed = remove_list.fixes_due(workspace, Draft(opened.manifest), retired_too=False)
    return {*listed, *demands.awaiting_consent(workspace), *reviews.identifiable(workspace)}


def mask(workspace: Workspace, opened: Version, remarked: Iterable[tuple[Reply, list[str]]]) -> dict[str, Masked]:
    """By each reply's id. What its case, the policy, the tools or the knowledge base say may be repeated."""
    from goldcase.redaction.pipeline import redact

    distinct: dict[str, tuple[Reply, list[str]]] = {}
    for reply, remarks in remarked:
        distinct.setdefault(reply.id, (reply, []))[1].extend(remarks)
    tickets = {key: _as_ticket(reply, remarks) for key, (reply, remarks) in distinct.items()}
    rules = replace(workspace.house_rules(), invented=True)  # spares a CI job the 3 GB of Privacy Filter
    public = _spelt([opened.policy and opened.policy.model_dump(), opened.rulebook.model_dump()])
    repeated, revealing = set[str](), []
    for key, result in zip(tickets, redact(list(tickets.values()), rules), strict=True):
        values = {span.value for span in result.known}
        case = _spelt(distinct[key][0].trial.case.model_dump()) if values else ""
        repeated |= (known := {value for value in values if _spelt(value) in case or _spelt(value) in public})
        revealing += [key] if values - known else []
    keeping = rules.settings.model_copy(update={"keep": [*rules.settings.keep, *sorted(repeated)]})
    again = redact([tickets[key] for key in revealing], replace(rules, settings=keeping))
    tickets |= {key: _unnumbered(one.ticket, tickets[key]) for key, one in zip(revealing, again, strict=True)}
    return {key: _as_masked(ticket, distinct[key][1]) for key, ticket in tickets.items()}


def _as_ticket(reply: Reply, remarks: Sequence[str]) -> Ticket:
    done = deeds(reply.trial)
    return {
        "id": "",
        "created_at": "",
        "messages": [{"role": "agent", "body": reply.trial.text[:LONGEST_REPLY]}],
        "calls": done["calls"][:MOST_CALLS],
        "fixtures": {"told": done["told"], "remarks": list(remarks)},
    }


def _as_masked(ticket: Ticket, remarks: Sequence[str]) -> Masked:
    told, masked_remarks = ticket["fixtures"].values()
    calls: list[Any] = ticket["calls"]
    return Masked(ticket["messages"][0]["body"], calls, told, dict(zip(remarks, masked_remarks, strict=True)))


def _unnumbered(redacted: Ticket, original: Ticket) -> Ticket:
    """A new `[EMAIL_1]` would pass for the case's own, so it becomes `[EMAIL]`."""
    own = {match[0] for match in TOKEN.finditer(str(original))}

    def change(text: str) -> str:
        return TOKEN.sub(lambda match: match[0] if match[0] in own else f"[{match['entity']}]", text)

    changed: Ticket = map_strings(redacted, change)
    return changed


def _spelt(value: Any) -> str:
    """The words of a JSON value, so that one can be looked for in another whatever its punctuation."""
    return f" {' '.join(word for item in scalars(value) for word in _WORD.findall(str(item).lower()))} "
