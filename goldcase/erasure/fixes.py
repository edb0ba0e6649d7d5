"""A fix takes a missed value out of a case. It is stored as places in the text, so that no record holds the value.

Places count from the text as it was before any fix. Two people's fixes of one message therefore apply in either order.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

import regex

from goldcase.erasure.places import Span, Value, merged, whole
from goldcase.errors import BadInput
from goldcase.schemas.case import Evidence, StoredCase
from goldcase.schemas.record import Record
from goldcase.schemas.tokens import TOKEN, token

ENTITIES = "PERSON EMAIL PHONE ADDRESS ORDER ACCOUNT ID USERNAME ORG SECRET URL REMOVED".split()
_FILLER = "█"
_WORD = regex.compile(rf"{TOKEN.pattern}(*SKIP)(*FAIL)|[^\W_]+")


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
            content, tokens[start, end] = content[:start] + _FILLER * (end - start) + content[match.end() :], match[0]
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


def explaining(old: Documents, new: Documents, applied: Sequence[Record]) -> list[dict[str, Any]]:
    """The details of the fixes that lead from one to the other, so that a colleague's fix still finds its places.

    A change that is more than tokens in the place of text gets a fix without places, which only `new` has."""
    texts, strings, by_token = old.texts(applied), new.strings(), dict[str, list[list[int]]]()
    is_explained = texts.keys() == strings.keys()
    for number, text in texts.items() if is_explained else ():
        gaps = _gaps(text.content, strings[number])
        is_explained = is_explained and gaps is not None
        for span, new_token in gaps or ():
            if new_token not in (text.content[slice(*span)], text.tokens.get(span)):
                by_token.setdefault(new_token, []).append([number, len(text.content), *span])
    found = [{"kind": new_token[1:].rpartition("_")[0], "places": places} for new_token, places in by_token.items()]
    return found if found and is_explained else [*found, {"kind": "REMOVED", "places": []}]


def _gaps(before: str, after: str) -> list[tuple[Span, str]] | None:
    """What each token of `after` stands for in `before`, if all the rest is the same."""
    tokens, (first, *rest) = [match[0] for match in TOKEN.finditer(after)], TOKEN.sub("\0", after).split("\0")
    if not before.startswith(first) or len(tokens) != len(rest):
        return None
    gaps, start = [], len(first)
    for number, (new_token, kept) in enumerate(zip(tokens, rest, strict=True), 1):
        shortest = len(new_token) if before.startswith(new_token, start) else 1
        end = before.rfind(kept, start + 1) if number == len(tokens) else before.find(kept, start + shortest)
        if end < 0:
            return None
        gaps.append(((start, end), new_token))
        start = end + len(kept)
    return gaps if start == len(before) else None


def differences(leaky: Documents, fixed: Documents) -> list[Replacement]:
    """The values for which the fixed copy has tokens, longest first. The copies need not have been redacted alike."""
    from rapidfuzz import process

    theirs, found = list(dict.fromkeys(fixed.strings().values())), dict[str, str]()
    same_number = fixed.strings() if leaky.strings().keys() == fixed.strings().keys() else {}
    for number, string in leaky.strings().items():
        if string not in theirs:
            found |= dict(_replaced(string, same_number.get(number) or process.extract(string, theirs, limit=1)[0][0]))
    # `will` beside `Will` was the name in lower case, and no reason to replace the verb.
    spellings = {text.lower(): text for text in sorted(found, key=str.istitle)}.values()
    return [
        Replacement(Value.of(text, "PERSON" if "PERSON" in found[text] else ""), found[text])
        for text in sorted(spellings, key=len, reverse=True)
    ]


def _replaced(before: str, after: str) -> Iterator[tuple[str, str]]:
    """Each run of words that `after` lacks where it has a token, with that token."""
    from rapidfuzz.distance import LCSseq

    ours, theirs = (list(_WORD.finditer(string)) for string in (before, after))
    i = j = 0
    for block in LCSseq.editops([word[0] for word in ours], [word[0] for word in theirs]).as_matching_blocks():
        gap = after[theirs[j - 1].end() if j else 0 : theirs[block.b].start() if block.b < len(theirs) else None]
        if block.a > i and (tokens := [match[0] for match in TOKEN.finditer(gap)]):
            had = before[ours[i - 1].end() if i else 0 : ours[block.a].start() if block.a < len(ours) else None]
            new_token = next((one for one in tokens if one not in had), tokens[0])
            for run in TOKEN.sub("\0", before[ours[i].start() : ours[block.a - 1].end()]).split("\0"):
                if words := list(_WORD.finditer(run)):
                    yield run[words[0].start() : words[-1].end()], new_token
        i, j = block.a + block.size, block.b + block.size


def excerpts(before: Documents, after: Documents) -> list[str]:
    """The words around each new token, as they will read."""
    old = before.strings()
    return [
        excerpt(string, match.span())
        for number, string in after.strings().items()
        for match in TOKEN.finditer(string)
        if string.count(match[0]) > old.get(number, "").count(match[0])
    ]


def excerpt(string: str, span: Span) -> str:
    before, after = string[max(0, span[0] - 200) : span[0]], string[span[1] : span[1] + 200]
    lead = regex.search(r"(?r)(?:\S+\s+){0,4}\S*\Z", before)
    trail = regex.match(r"\S*(?:\s+\S+){0,4}", after)
    assert lead and trail
    return " ".join(f"{lead[0]}{string[slice(*span)]}{trail[0]}".split())
