"""Redacting released cases again. Their tokens keep their numbers, so their labels go on meaning the same."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, get_args

from goldcase.cases import failed_attempts
from goldcase.erasure.comparing import token_gaps
from goldcase.erasure.fixes import Documents
from goldcase.redaction import pipeline
from goldcase.redaction.house_rules import HouseRules, listed_in
from goldcase.schemas.documents import strings
from goldcase.schemas.ticket import Role, Ticket
from goldcase.schemas.tokens import TOKEN, tokens_in, without_forms


@dataclass
class Redone:
    cases: dict[str, Documents] = field(default_factory=dict)
    """Only those that changed."""
    replaced: int = 0
    restored: int = 0
    still_leaking: list[str] = field(default_factory=list)


def as_ticket(documents: Documents) -> Ticket:
    case, evidence = documents
    return {
        "id": case["id"],
        "created_at": case["now"],
        "subject": case["input"]["subject"],
        "messages": case["input"]["messages"] + evidence["messages"],
        "tags": evidence["tags"],
        "state": case["state"],
        "fixtures": case["fixtures"],
    }


def with_attempt(documents: Documents) -> Ticket:
    """All that a case holds from outside: `as_ticket`, and the failed attempt of an incident."""
    failed = documents.evidence.get("failed")
    return as_ticket(documents) if failed is None else failed_attempts.attached(as_ticket(documents), failed)


def redact_again(cases: Mapping[str, Documents], raw: Mapping[str, Ticket], rules: HouseRules) -> Redone:
    """The redacted text is what is redacted, so that what people have fixed by hand stays fixed."""
    redone, restored = Redone(), {}
    for case_id, documents in cases.items():
        restored[case_id] = _with_kept_words(documents, raw.get(case_id), rules)
        redone.restored += _count_tokens(documents) - _count_tokens(restored[case_id])
    cuts = [len(documents.case["input"]["messages"]) for documents in restored.values()]
    results = pipeline.redact(list(map(with_attempt, restored.values())), rules, cuts)
    for (case_id, (case, evidence)), result in zip(restored.items(), results, strict=True):
        ticket, case, evidence = result.ticket, case.copy(), evidence.copy()
        case["input"] = {"subject": ticket["subject"], "messages": ticket["messages"][: result.cut]}
        case["state"], case["fixtures"] = ticket["state"], ticket["fixtures"]
        evidence["messages"], evidence["tags"] = ticket["messages"][result.cut :], ticket["tags"]
        if "failed" in evidence:
            reply = evidence["messages"].pop()["body"]
            evidence["failed"] = failed_attempts.detached(reply, ticket["calls"], evidence["failed"])
        if result.leaks or result.foreign:
            redone.still_leaking.append(case_id)
        elif (case, evidence) != cases[case_id]:
            redone.cases[case_id] = Documents(case, evidence)
            redone.replaced += len(result.findings)
    return redone


def _count_tokens(documents: Documents) -> int:
    return sum(len(TOKEN.findall(text)) for text in strings(as_ticket(documents)))


def _with_kept_words(documents: Documents, raw: Ticket | None, rules: HouseRules) -> Documents:
    """Put back each word of `redaction.keep` that a token stands for. A token that the label uses stays."""
    if not raw or not rules.kept:
        return documents
    in_use = set(tokens_in(documents.case["label"]))

    def restored(text: str, original: str) -> str:
        if not (found := token_gaps(original, text)):
            return text
        kept = [match.span() for match in listed_in(original, rules.kept)]
        for (start, end), token in reversed(found):
            is_kept = any(first <= start and end <= last for first, last in kept)
            if not is_kept or token.startswith("[REMOVED") or without_forms(token) in in_use:
                original = original[:start] + token + original[end:]
        return original

    def in_json(value: Any, original: Any) -> Any:
        if isinstance(value, dict) and isinstance(original, dict):
            return {key: in_json(item, original.get(key)) for key, item in value.items()}
        if isinstance(value, list) and isinstance(original, list) and len(value) == len(original):
            return list(map(in_json, value, original))
        return restored(value, original) if isinstance(value, str) and isinstance(original, str) else value

    case, evidence = documents.case.copy(), documents.evidence.copy()
    shown, later = case["input"]["messages"], evidence["messages"]
    # The cut moves private notes behind what an agent is shown, and keeps the order of each role's messages.
    by_role = {role: iter([one for one in raw["messages"] if one["role"] == role]) for role in get_args(Role)}
    messages = [in_json(message, next(by_role[message["role"]], None)) for message in shown + later]
    case["input"] = {
        "subject": in_json(case["input"]["subject"], raw.get("subject")),
        "messages": messages[: len(shown)],
    }
    case["state"], case["fixtures"] = (
        in_json(case["state"], raw.get("state")),
        in_json(case["fixtures"], raw.get("fixtures")),
    )
    evidence["messages"], evidence["tags"] = messages[len(shown) :], in_json(evidence["tags"], raw.get("tags"))
    return Documents(case, evidence)
