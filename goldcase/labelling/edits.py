"""Corrections to a case: a missed value, its intent, a fixture."""

from typing import Any

import regex

from goldcase.errors import BadInput
from goldcase.redaction.house_rules import HouseRules, phrases
from goldcase.redaction.passage import Passage
from goldcase.schemas.case import SHOWN
from goldcase.schemas.documents import map_strings, strings
from goldcase.schemas.label import FIELDS
from goldcase.schemas.manifest import Entry
from goldcase.schemas.record import Record
from goldcase.schemas.tokens import TOKEN, token

Document = dict[str, Any]
Replacements = list[tuple[regex.Pattern[str], str]]
EDITS = ("intent", "fixture", "fix")
ENTITIES = "PERSON EMAIL PHONE ADDRESS ORDER ACCOUNT ID USERNAME ORG SECRET URL REMOVED".split()
REMOVE_LIST = "remove list"
"""The author of the fixes that the list of words to remove calls for."""
_STRUCTURAL = ("role", "sent_at", "case", *(name for name, spec in FIELDS.items() if not spec.is_free_text))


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
    return _outside_tokens(found.pattern, regex.IGNORECASE)


def _outside_tokens(pattern: str, flags: int = 0) -> regex.Pattern[str]:
    return regex.compile(f"{TOKEN.pattern}(*SKIP)(*FAIL)|{pattern}", flags)


def locate(value: str, entity: str, case: Document, evidence: Document) -> dict[str, Any]:
    """Where a missed value stands. A fix is stored as this place, so that no record holds the value.

    Without an entity it is not called a person, but if it could be a name, its parts go as a name's do."""
    could_be_name = not entity and not regex.search(r"[\d@]", value)
    entity = entity or "REMOVED"
    if not regex.fullmatch(r"[A-Z][A-Z_]{0,30}", entity) and not TOKEN.fullmatch(entity):
        raise BadInput(f"The type must be one such as {', '.join(ENTITIES)}, or a token that the case has.")
    if len(regex.findall(r"\w", value)) < 2 or TOKEN.search(value):
        raise BadInput("Select the missed value alone: at least two letters or digits, and no token.")
    for number, text in enumerate(_texts(case, evidence)):
        if match := _pattern(value).search(text):
            return _place(number, text, match.span(), entity) | ({"parts": True} if could_be_name else {})
    raise BadInput("That value is not in the case as a whole word. Select all of it.")


def _place(number: int, text: str, span: tuple[int, int], entity: str) -> dict[str, Any]:
    return {"string": number, "length": len(text), "start": span[0], "end": span[1], "kind": entity}


def spans_to_remove(text: str, rules: HouseRules) -> list[tuple[int, int]]:
    """Where the redactor would take out a word of the remove list."""
    passage = Passage(text)
    rules.shield_tokens(passage)
    rules.claim_removals(passage)
    return [passage.raw_range(span) for span in passage.spans]


def fixes_for_remove_list(rules: HouseRules, waiting: list[Record], case: Document, evidence: Document) -> list[Record]:
    """The fixes that take every word of the remove list out of a case, after the corrections that are waiting."""
    # Each spelling has a place where it is a whole word, and one where it is not, as in `at%20Elmwood`.
    places = {
        (text[start:end], text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()): _place(
            number, text, (start, end), "REMOVED"
        )
        for number, text in enumerate(_texts(case, evidence))
        for start, end in spans_to_remove(text, rules)
    }
    fixes: list[Record] = []
    # A phrase goes before a word within it, and its plainest spelling first, since that one covers most of the others.
    for found in sorted(places, key=lambda found: (-len(regex.findall(r"\w", found[0])), len(found[0]), not found[1])):
        fix = Record(type="fix", case=case["id"], by=REMOVE_LIST, details=places[found])
        if apply([*waiting, *fixes, fix], case, evidence)[:2] != apply([*waiting, *fixes], case, evidence)[:2]:
            fixes.append(fix)
    return fixes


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
            is_name = "PERSON" in replacement or details.get("parts")
            parts = [word for word in value.split() if len(word) > 2] if is_name else []
            # An encoded value need not stand as a whole word, as in `at%20Elm%20Row`.
            is_whole = any(match.start() == details["start"] for match in _pattern(value).finditer(text))
            for pattern in [
                _pattern(value) if is_whole else _outside_tokens(regex.escape(value)),
                *(
                    _outside_tokens(rf"(?<![^\W_])(?:{regex.escape(word)}|{regex.escape(word.upper())})(?![^\W_])")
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
        return {key: item if key in _STRUCTURAL else replaced(item, replacements) for key, item in value.items()}
    return map_strings(value, change)


def _next_token(entity: str, case: Document, evidence: Document) -> str:
    used = [
        int(match["number"])
        for text in _texts(case, evidence)
        for match in TOKEN.finditer(text)
        if match["entity"] == entity
    ]
    return token(entity, max(used, default=0) + 1)
