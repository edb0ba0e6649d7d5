"""Redacting newly recorded calls, and what comes with them, with the tokens that their case already has."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import regex

from goldcase.cases import redacting_again
from goldcase.erasure.comparing import token_gaps
from goldcase.erasure.fixes import Documents
from goldcase.redaction import pipeline
from goldcase.redaction.house_rules import HouseRules
from goldcase.schemas.calls import CALLS, CONTENT
from goldcase.schemas.documents import map_strings
from goldcase.schemas.label import FIELDS
from goldcase.schemas.ticket import JsonObject, Ticket
from goldcase.schemas.tokens import TOKEN, token, tokens_in, without_forms
from goldcase.versioning.key import Key


@dataclass
class Addition:
    documents: Documents
    source: Ticket | None
    """The raw ticket, laid out as at the cut. Only it says what the case's tokens stand for."""
    calls: list[JsonObject]
    earlier_tokens: dict[str, str]
    """Those that earlier imports gave out, by a keyed hash of the value."""
    is_timed: bool
    """Whether the calls take their place among the ticket's own."""
    reply: str | None = None
    """An agent's, which came with the calls."""


@dataclass
class Added:
    calls: list[JsonObject]
    tokens: dict[str, str]
    """As `earlier_tokens`, for the values that are new."""
    is_safe: bool
    reply: str = ""


def redact(additions: Sequence[Addition], rules: HouseRules, key: Key | None) -> list[Added]:
    """The ticket is redacted again with the calls in it, so that what it tells of a person helps in the calls too."""
    tickets = [one.source or redacting_again.as_ticket(one.documents) for one in additions]
    tickets = [ticket | {"calls": one.calls} for ticket, one in zip(tickets, additions, strict=True)]
    for ticket, one in zip(tickets, additions, strict=True):
        if one.reply is not None:
            ticket["messages"] = [*ticket["messages"], {"role": "agent", "body": one.reply}]
    results = pipeline.redact(tickets, rules, [len(one.documents.case["input"]["messages"]) for one in additions])
    return [_in_the_cases_tokens(*three, key) for three in zip(additions, tickets, results, strict=True)]


def _in_the_cases_tokens(addition: Addition, ticket: Ticket, result: pipeline.Redacted, key: Key | None) -> Added:
    def hashed(value: str) -> str:
        return key.hash("value", f"{addition.documents.case['id']}:{value}") if key else ""

    stored = redacting_again.as_ticket(addition.documents)
    known = dict(_values(ticket, stored))
    written = set(tokens_in(ticket))
    taken = {*tokens_in(list(addition.documents)), *addition.earlier_tokens.values(), *written}
    reply = "" if addition.reply is None else result.ticket["messages"][-1]["body"]
    given = tokens_in([reply, result.ticket["calls"]])
    values: dict[str, list[str]] = {new: [] for new in given if new not in written}
    for value, new in _values(ticket, result.ticket):
        values.get(without_forms(new), []).append(value)
    renamed, new_tokens = {}, dict[str, str]()
    for new, own in values.items():
        olds = (known.get(value) or addition.earlier_tokens.get(hashed(value)) for value in own)
        if not (old := next(filter(None, olds), None)):
            entity = new[1:].rpartition("_")[0]
            old = next(free for number in range(1, len(taken) + 2) if (free := token(entity, number)) not in taken)
            taken.add(old)
            new_tokens |= {hashed(value): old for value in own if key}
        renamed[new] = without_forms(old)
    # A value that a person had removed from the case is one that the redactor misses.
    replace_missed = _replacer(known)

    def rename(match: Any) -> str:
        old = renamed.get(without_forms(match[0]))
        keeps_form = old and match["form"] and old.startswith(f"[{match['entity']}_")
        return f"{str(old)[:-1]}.{match['form']}]" if keeps_form else old or match[0]

    def rewritten(text: str) -> str:
        return replace_missed(TOKEN.sub(rename, text))

    calls = [
        call | {name: map_strings(call[name], rewritten) for name in CONTENT if name in call}
        for call in result.ticket["calls"]
    ]
    return Added(calls, new_tokens, not (result.leaks or result.foreign), rewritten(reply))


def label_in_tokens(label: JsonObject, source: Ticket, documents: Documents) -> JsonObject:
    """A label that was written before its case existed names values, where the case has tokens."""
    known = dict(_values(source, redacting_again.as_ticket(documents)))
    replace = _replacer(known)

    def rewritten(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: item if name == "tool" else rewritten(item) for name, item in value.items()}
        if isinstance(value, list):
            return list(map(rewritten, value))
        if isinstance(value, str):
            return known.get(value.lower()) or replace(value)  # on its own, even the surname Li is no chance match
        return replace(str(value)) if type(value) is int and TOKEN.fullmatch(replace(str(value))) else value

    typed = {name for name, spec in FIELDS.items() if spec.is_free_text}
    return {name: rewritten(value) if name in typed else value for name, value in label.items()}


def _replacer(known: dict[str, str]) -> Callable[[str], str]:
    """Puts its token in the place of each known value."""
    pattern = regex.compile(
        rf"{TOKEN.pattern}(*SKIP)(*FAIL)|(?<!\w)\L<values>(?!\w)",
        regex.IGNORECASE,
        values=[value for value in known if len(value) > 2] or ["\0"],
    )
    return partial(pattern.sub, lambda match: known.get(match[0].lower(), "[REMOVED_1]"))


def _values(raw: Any, redacted: Any) -> Iterator[tuple[str, str]]:
    """Each value that a token replaced, in lower case, with that token."""
    if isinstance(raw, dict) and isinstance(redacted, dict):
        # A key may have become a token, and a reviewer may have added a fixture.
        hidden = zip((one for one in raw if one not in redacted), filter(TOKEN.search, redacted), strict=False)
        for old, new in (*hidden, *((name, name) for name in raw if name in redacted)):
            yield from _values([old, raw[old]], [new, redacted[new]])
    elif isinstance(raw, list) and isinstance(redacted, list):
        for pair in zip(raw, redacted, strict=False):
            yield from _values(*pair)
    elif isinstance(redacted, str) and isinstance(raw, str | int | float) and TOKEN.search(redacted):
        for (start, end), its_token in token_gaps(str(raw), redacted) or ():
            if not TOKEN.search(value := str(raw)[start:end]):
                yield value.lower(), its_token


def as_at_the_cut(raw: Ticket, documents: Documents, recorded: list[JsonObject]) -> Ticket:
    """With its messages in the case's order, which puts private notes behind what an agent is shown."""
    stored = documents.case["input"]["messages"] + documents.evidence["messages"]
    by_role = {one["role"]: iter([own for own in raw["messages"] if own["role"] == one["role"]]) for one in stored}
    messages = [next(by_role[message["role"]], message) for message in stored]
    fixtures = raw.get("fixtures", {}) | ({CALLS: recorded} if recorded else {})
    return {**raw, "messages": messages, "fixtures": fixtures}
