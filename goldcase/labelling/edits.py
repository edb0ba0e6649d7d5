"""Corrections to a case: a missed value, its intent, a fixture."""

from typing import Any

import regex

from goldcase.errors import BadInput
from goldcase.redaction.house_rules import phrases
from goldcase.schemas.case import SHOWN
from goldcase.schemas.documents import map_strings, strings
from goldcase.schemas.manifest import Entry
from goldcase.schemas.record import Record
from goldcase.schemas.tokens import TOKEN, token

Document = dict[str, Any]
Replacements = list[tuple[regex.Pattern[str], str]]
EDITS = ("intent", "fixture", "fix")
KINDS = ("PERSON", "EMAIL", "PHONE", "ADDRESS", "ORDER", "ACCOUNT", "ID", "USERNAME", "ORG", "SECRET", "URL", "REMOVED")
_STRUCTURAL = ("role", "sent_at")


def pending(entry: Entry, records: list[Record]) -> list[Record]:
    """The corrections that the entry's files do not have yet, oldest first."""
    due = {record.id: record for record in records if record.type in EDITS and record.id not in entry.edits}
    return sorted(due.values(), key=lambda record: record.at)


def _texts(case: Document, evidence: Document) -> list[str]:
    """The strings that came from the ticket, fixtures last, so that adding a fixture moves none of them."""
    return list(strings([case["input"], evidence["messages"], evidence["tags"], case["state"], case["fixtures"]]))


def _pattern(value: str) -> regex.Pattern[str]:
    found = phrases([value])
    assert found
    return regex.compile(f"{TOKEN.pattern}(*SKIP)(*FAIL)|{found.pattern}", regex.IGNORECASE)


def locate(value: str, kind: str, case: Document, evidence: Document) -> dict[str, Any]:
    """Where a missed value stands. A fix is stored as this place, so that no record holds the value."""
    if not regex.fullmatch(r"[A-Z][A-Z_]{0,30}", kind) and not TOKEN.fullmatch(kind):
        raise BadInput(f"The type must be one such as {', '.join(KINDS)}, or a token that the case has.")
    if len(regex.findall(r"\w", value)) < 2 or TOKEN.search(value):
        raise BadInput("Select the missed value alone: at least two letters or digits, and no token.")
    for number, text in enumerate(_texts(case, evidence)):
        if match := _pattern(value).search(text):
            return {"string": number, "length": len(text), "start": match.start(), "end": match.end(), "kind": kind}
    raise BadInput("That value is not in the case as a whole word. Select all of it.")


def apply(
    records: list[Record], case: Document, evidence: Document
) -> tuple[Document, Document, Replacements, list[Record]]:
    """The corrected case and evidence, the replacements made, and the fixes whose place no longer exists."""
    texts = _texts(case, evidence)
    replacements, lost = [], []
    for record in records:
        details = record.details
        if record.type == "intent":
            case = {**case, "intent": details["intent"]}
        elif record.type == "fixture":
            case = {**case, "fixtures": {**case["fixtures"], details["name"]: details["value"]}}
        elif record.type == "fix":
            # A fix was placed either in the text as it came, or after the fixes before it had been released.
            places = [
                found[details["string"]] for found in (texts, _texts(case, evidence)) if details["string"] < len(found)
            ]
            text = next((place for place in places if len(place) == details["length"]), None)
            if text is None:
                lost.append(record)
                continue
            value = text[details["start"] : details["end"]]
            replacement = (
                details["kind"] if TOKEN.fullmatch(details["kind"]) else _next_token(details["kind"], case, evidence)
            )
            # Each part of a name goes too, or `Quill` would outlive `Tomas Quill`.
            parts = [word for word in value.split() if len(word) > 2] if "PERSON" in replacement else []
            for pattern in [
                _pattern(value),
                *(
                    regex.compile(rf"(?<![^\W_])(?:{regex.escape(word)}|{regex.escape(word.upper())})(?![^\W_])")
                    for word in parts
                ),
            ]:
                replacements.append((pattern, replacement))
                case = {**case, **{part: replaced(case[part], [(pattern, replacement)]) for part in (*SHOWN, "label")}}
                evidence = {
                    **evidence,
                    **{part: replaced(evidence[part], [(pattern, replacement)]) for part in ("messages", "tags")},
                }
    return case, evidence, replacements, lost


def replaced(value: Any, replacements: Replacements) -> Any:
    """Keys that give a case or label its shape are left alone, whatever word was selected."""

    def change(text: str) -> str:
        for pattern, replacement in replacements:
            text = pattern.sub(replacement, text)
        return text

    if isinstance(value, list):
        return [replaced(item, replacements) for item in value]
    if isinstance(value, dict) and (
        {"role", "body"} <= value.keys() or {"subject", "messages"} == value.keys() or "escalation" in value
    ):
        return {
            key: item if key in (*_STRUCTURAL, "case", "escalation", "clauses") else replaced(item, replacements)
            for key, item in value.items()
        }
    return map_strings(value, change)


def _next_token(kind: str, case: Document, evidence: Document) -> str:
    used = [
        int(match["number"])
        for text in _texts(case, evidence)
        for match in TOKEN.finditer(text)
        if match["kind"] == kind
    ]
    return token(kind, max(used, default=0) + 1)
