"""What two copies of a case show about each other: which values one took out, and where."""

from collections.abc import Iterator, Sequence
from typing import Any

import regex

from goldcase.erasure.fixes import FAILED_FROM, Documents, Replacement
from goldcase.erasure.places import Span, Value
from goldcase.schemas.record import Record
from goldcase.schemas.tokens import TOKEN

_WORD = regex.compile(rf"{TOKEN.pattern}(*SKIP)(*FAIL)|[^\W_]+")


def explaining(old: Documents, new: Documents, applied: Sequence[Record]) -> list[dict[str, Any]]:
    """The details of the fixes that lead from one to the other, so that a colleague's fix still finds its places.

    A change that is more than tokens in the place of text gets a fix without places, which only `new` has."""
    texts, strings, by_token = old.texts(applied), new.strings(), dict[str, list[list[int]]]()
    is_explained = texts.keys() == strings.keys()
    for number, text in texts.items() if is_explained else ():
        found_gaps = token_gaps(text.content, strings[number])
        is_explained = is_explained and found_gaps is not None
        for span, new_token in found_gaps or ():
            if new_token not in (text.content[slice(*span)], text.tokens.get(span)):
                by_token.setdefault(new_token, []).append([number, len(text.content), *span])
    found = [{"kind": new_token[1:].rpartition("_")[0], "places": places} for new_token, places in by_token.items()]
    return found if found and is_explained else [*found, {"kind": "REMOVED", "places": []}]


def token_gaps(before: str, after: str) -> list[tuple[Span, str]] | None:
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
    # Compared with another attempt, or with none, an attempt's every word would seem to have been taken out.
    is_same_attempt = _shape_of_attempt(leaky) == _shape_of_attempt(fixed)
    for number, string in leaky.strings().items():
        if string not in theirs and (number < FAILED_FROM or is_same_attempt):
            found |= dict(_replaced(string, same_number.get(number) or process.extract(string, theirs, limit=1)[0][0]))
    # `will` beside `Will` was the name in lower case, and no reason to replace the verb.
    spellings = {text.lower(): text for text in sorted(found, key=str.istitle)}.values()
    return [
        Replacement(Value.of(text, "PERSON" if "PERSON" in found[text] else ""), found[text])
        for text in sorted(spellings, key=len, reverse=True)
    ]


def _shape_of_attempt(documents: Documents) -> list[int]:
    return [number for number in documents.strings() if number >= FAILED_FROM]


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
