"""A fix takes a missed value out of a case. It is stored as places in the text, so that no record holds the value.

Places count from the text as it was before any fix. Two people's fixes of one message therefore apply in either order.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any, NamedTuple, cast

import regex

from goldcase.erasure.places import Span, Value, merged, whole
from goldcase.errors import BadInput
from goldcase.schemas.calls import CONTENT
from goldcase.schemas.case import FAILED_TEXTS, Evidence, FailedAttempt, StoredCase
from goldcase.schemas.record import Record
from goldcase.schemas.tokens import TOKEN, token

ENTITIES = "PERSON EMAIL PHONE ADDRESS ORDER ACCOUNT ID USERNAME ORG SECRET URL REMOVED".split()
FILLER = "█"
FAILED_FROM = 1_000_000
"""The strings of a failed attempt are numbered apart, since either it or a fixture can be added later."""


class Replacement(NamedTuple):
    value: Value
    token: str


class Text(NamedTuple):
    """One string of a case, with filler where earlier fixes put tokens, so that all else is where it first was."""

    content: str
    tokens: dict[Span, str]


class Documents(NamedTuple):
    case: StoredCase
    evidence: Evidence

    def rewritten(self, change: Callable[[int, str], str]) -> "Documents":
        """`change` gets each string that came from the ticket, with its number. Fixtures come last, so that adding
        one moves no other. The strings that give a case its shape are counted, and left alone."""
        numbers = count()

        def walk(value: Any, is_shape: bool = False) -> Any:
            if isinstance(value, dict):
                is_ours = {"role", "body"} <= value.keys() or {"subject", "messages"} == value.keys()
                return {
                    walk(key, is_ours): walk(item, is_ours and key in ("role", "sent_at"))
                    for key, item in value.items()
                }
            if isinstance(value, list):
                return [walk(item) for item in value]
            if not isinstance(value, str):
                return value
            number = next(numbers)
            return value if is_shape else change(number, value)

        case, evidence = self.case.copy(), self.evidence.copy()
        parts = walk([case["input"], evidence["messages"], evidence["tags"], case["state"], case["fixtures"]])
        case["input"], evidence["messages"], evidence["tags"], case["state"], case["fixtures"] = parts
        if "failed" in evidence:
            numbers, failed = count(FAILED_FROM), dict[str, Any](evidence["failed"])
            failed |= {name: walk(failed[name]) for name in ("reply", *FAILED_TEXTS) if name in failed}
            if "calls" in failed:
                failed["calls"] = [
                    call | {name: walk(call[name]) for name in ("tool", *CONTENT) if name in call}
                    for call in failed["calls"]
                ]
            evidence["failed"] = cast(FailedAttempt, failed)
        return Documents(case, evidence)

    def strings(self) -> dict[int, str]:
        found: dict[int, str] = {}
        self.rewritten(found.setdefault)
        return found

    def texts(self, applied: Sequence[Record], lengths: dict[int, int] | None = None) -> dict[int, Text]:
        """A string's first length tells which fixes were placed in this very text, and not in another redaction."""
        places = [place for fix in applied for place in fix.details.get("places", ())]
        lengths = {number: length for number, length, _, _ in places} | (lengths or {})
        return {
            number: _unfolded(string, lengths.get(number), [place[1:] for place in places if place[0] == number])
            for number, string in self.strings().items()
        }

    def holds(self, value: Value) -> bool:
        return any(value.spans(string) for string in self.strings().values() if whole(value.text, string))

    def next_token(self, entity: str) -> str:
        if TOKEN.fullmatch(entity):
            return entity
        used = (match for string in self.strings().values() for match in TOKEN.finditer(string))
        return token(entity, 1 + max((int(match["number"]) for match in used if match["entity"] == entity), default=0))

    def replacing(self, replacements: Sequence[Replacement]) -> "Documents":
        return self.rewritten(lambda _, string: replace_in(string, replacements))


def _unfolded(string: str, length: int | None, places: list[list[int]]) -> Text:
    content, tokens = string, {}
    for start, end in merged((start, end) for own, start, end in places if own == length):
        if match := TOKEN.match(content, start):
            content, tokens[start, end] = content[:start] + FILLER * (end - start) + content[match.end() :], match[0]
    return Text(content, tokens) if len(content) == length else Text(string, {})


def _folded(text: Text, spans: list[Span], new_token: str) -> str:
    content = text.content
    for start, end in reversed(merged([*text.tokens, *spans])):
        content = content[:start] + text.tokens.get((start, end), new_token) + content[end:]
    return content


def replace_in(string: str, replacements: Iterable[Replacement]) -> str:
    for value, new_token in replacements:
        string = _folded(Text(string, {}), value.spans(string), new_token)
    return string


def locate(
    missed: str, entity: str, documents: Documents, applied: Sequence[Record], *, insist: bool = True
) -> dict[str, Any] | None:
    """The details of a fix for the value, or None if the case does not hold it.

    With `insist`, someone has seen it there, so it counts even where it does not read as a name."""
    if entity and not regex.fullmatch(r"[A-Z][A-Z_]{0,30}", entity) and not TOKEN.fullmatch(entity):
        raise BadInput(f"The type must be one such as {', '.join(ENTITIES)}, or a token that the case has.")
    if len(regex.findall(r"\w", missed)) < 2 or TOKEN.search(missed):
        raise BadInput("Select the missed value alone: at least two letters or digits, and no token.")
    texts = documents.texts(applied)
    contents = [text.content for text in texts.values()]
    if not any(whole(missed, content) for content in contents):
        return None
    value = Value.of(missed.strip(), entity, contents)
    if not any(map(value.spans, contents)):
        if not insist:
            return None  # only as an everyday word
        value = Value(value.text)
    places = [[number, len(content), *span] for number, (content, _) in texts.items() for span in value.spans(content)]
    return {"kind": entity or "REMOVED", "places": places}


def placed(fix: Record, documents: Documents, applied: Sequence[Record]) -> Documents | None:
    """The case with the fix in it, or None if its places are in another text than this."""
    if "string" in fix.details:
        return _placed_by_first_place(fix, documents)
    places = fix.details["places"]
    texts = documents.texts(applied, {number: length for number, length, _, _ in places})
    if not places or any(number not in texts or len(texts[number].content) != size for number, size, _, _ in places):
        return None
    new_token = documents.next_token(fix.details["kind"])
    return documents.rewritten(
        lambda number, _: _folded(texts[number], [(one[2], one[3]) for one in places if one[0] == number], new_token)
    )


def _placed_by_first_place(fix: Record, documents: Documents) -> Documents | None:
    """Format 1 stored only the first place of a value, in the text as it then was."""
    stored, strings = fix.details, documents.strings()
    if len(string := strings.get(stored["string"], "")) != stored["length"]:
        return None
    span, new_token = (stored["start"], stored["end"]), documents.next_token(stored["kind"])
    value = Value.of(string[slice(*span)], stored["kind"])
    first = _folded(Text(string, {}), [span], new_token)
    marked = documents.rewritten(lambda number, other: first if number == stored["string"] else other)
    return marked.replacing([Replacement(value, new_token)])
