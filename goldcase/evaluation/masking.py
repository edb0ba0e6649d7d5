"""Taking personal data out of what an agent wrote, before a judge, a page or a CI summary gets it.

A case is redacted, but an agent can add what it has memorised, or what it fetched from a live system."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from goldcase.erasure import demands
from goldcase.evaluation.cases import Version
from goldcase.evaluation.checks import LONGEST_REPLY, MOST_CALLS
from goldcase.evaluation.replies import Reply, deeds
from goldcase.evaluation.scoring import ScoredRun
from goldcase.labelling import remove_list, reviews
from goldcase.redaction.house_rules import HouseRules
from goldcase.schemas.documents import map_strings, scalars
from goldcase.schemas.ticket import Ticket
from goldcase.schemas.tokens import TOKEN
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace

if TYPE_CHECKING:
    from goldcase.redaction.pipeline import Redacted

WITHHELD = "[WITHHELD]"
_WORD = re.compile(r"[^\W_]+")
_WORD_AND_ITS_PLACE = re.compile(r"(?P<opens>(?:\A|[.!?\n])\s*)?(?P<word>[^\W_]+)")
_MAYBE_IDENTIFIER = re.compile(r"@|\d(?:[ .()-]{0,2}\d){6}")


@dataclass
class Masked:
    text: str
    calls: list[dict[str, Any]]
    told: dict[str, Any]
    remarks: dict[str, str]
    """What was said about the reply, which may quote it, by its unmasked wording."""


def held_back(workspace: Workspace, run: ScoredRun) -> set[str]:
    """The cases that may hold a value which the redactor missed and someone has found.

    Either no release has removed it yet, or the agent may have read it before one did."""
    manifest, fixed = run.opened.manifest, workspace.erasures.read().fixes
    listed = remove_list.fixes_due(workspace, Draft(manifest), retired_too=False)
    older = {one.case for one in run.attempts if one.case in fixed and one.version != manifest.tag}
    return {*listed, *older, *demands.awaiting_consent(workspace), *reviews.identifiable(workspace)} & run.cases.keys()


def mask(workspace: Workspace, opened: Version, remarked: Iterable[tuple[Reply, list[str]]]) -> dict[str, Masked]:
    """By each reply's id. What its case, the policy, the tools or the knowledge base say may be repeated."""
    masked: dict[str, Masked] = {}
    rules, known = workspace.house_rules(), {}
    public = _spelt([opened.policy and opened.policy.model_dump(), opened.rulebook.model_dump()])
    public_words = set(public.split())
    for reply, remarks in remarked:
        if reply.id not in masked:
            done = deeds(reply.trial)
            masked[reply.id] = Masked(reply.trial.text[:LONGEST_REPLY], done["calls"][:MOST_CALLS], done["told"], {})
            case = _spelt(reply.trial.case.model_dump())
            if _may_add_something(masked[reply.id], public_words.union(case.split()), rules):
                known[reply.id] = case
        masked[reply.id].remarks |= {remark: remark for remark in remarks}
    for key, result in zip(known, _redact([masked[key] for key in known], rules), strict=True):
        values = {span.value for span in result.known}
        repeated = {value for value in values if _spelt(value) in known[key] or _spelt(value) in public}
        if values - repeated:
            if repeated:
                keeping = rules.settings.model_copy(update={"keep": [*rules.settings.keep, *sorted(repeated)]})
                (result,) = _redact([masked[key]], replace(rules, settings=keeping))
            masked[key] = _as_redacted(masked[key], result)
    return masked


def without_identifiers(rules: HouseRules, text: str) -> str:
    """For a fault, which quotes values and never prose. A code stays, since the reader must know which was invented."""
    if not _MAYBE_IDENTIFIER.search(text):
        return text
    from goldcase.redaction.leak_check import LeakCheck

    for span in reversed(LeakCheck(rules).read(text)):
        if span.entity_type != "ID":
            text = f"{text[: span.start]}[{span.entity_type}]{text[span.end :]}"
    return text


def _may_add_something(written: Masked, known: set[str], rules: HouseRules) -> bool:
    """False if all that is new in it is everyday words, used as such. That spares most replies the models."""
    from goldcase.redaction.lexicon import look_up

    for text in (TOKEN.sub("", str(item)) for item in scalars([written.text, written.calls, written.told])):
        if "@" in text or (rules.removed and rules.removed.search(text)):
            return True
        for match in _WORD_AND_ITS_PLACE.finditer(text):
            if (word := match["word"]).lower() in known or text in ("True", "False", "None") or word == "I":
                continue
            entry = look_up(word)
            is_plain = word.islower() or (match["opens"] is not None and word.istitle() and not entry.listed)
            if not (word.isalpha() and entry.ordinary and is_plain and not entry.namelike):
                return True
    return False


def _redact(written: list[Masked], rules: HouseRules) -> "list[Redacted]":
    if not written:
        return []
    from goldcase.redaction.pipeline import redact

    tickets: list[Ticket] = [
        {
            "id": "",
            "created_at": "",
            "messages": [{"role": "agent", "body": one.text}],
            "calls": one.calls,
            "state": one.told,
        }
        for one in written
    ]
    return redact(tickets, rules)


def _as_redacted(original: Masked, result: "Redacted") -> Masked:
    """A new `[EMAIL_1]` would pass for the case's own, so it becomes `[EMAIL]`."""
    before = [original.text, original.calls, original.told]
    after = [result.ticket["messages"][0]["body"], result.ticket["calls"], result.ticket["state"]]
    own = {match[0] for match in TOKEN.finditer(str(before))}

    def unnumbered(text: str) -> str:
        return TOKEN.sub(lambda match: match[0] if match[0] in own else f"[{match['entity']}]", text)

    text, calls, told = map_strings([WITHHELD, [], {}] if result.leaks else after, unnumbered)
    # A remark may quote only a part of a value, and a number without its leading zeros.
    gone = {word.lstrip("0") for word in set(_spelt(before).split()) - set(_spelt([text, calls, told]).split())}
    remarks = {
        remark: _WORD.sub(lambda match: "…" if match[0].lower().lstrip("0") in gone else match[0], remark)
        for remark in original.remarks
    }
    return Masked(text, calls, told, remarks)


def _spelt(value: Any) -> str:
    """The words of a JSON value, so that one can be looked for in another whatever its punctuation."""
    return f" {' '.join(word for item in scalars(value) for word in _WORD.findall(str(item).lower()))} "
