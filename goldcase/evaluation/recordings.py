"""Answering a call from the calls that were recorded, without showing what was done after the cut."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rapidfuzz import fuzz

from goldcase.evaluation.checks.toolbox import Toolbox, words_of
from goldcase.evaluation.wording.sentences import stem
from goldcase.evaluation.wording.verbs import LOOK
from goldcase.schemas.calls import Recorded
from goldcase.schemas.documents import leaves, scalars
from goldcase.schemas.run import Call
from goldcase.schemas.tokens import TOKEN, tokens_in

LEAST_LIKENESS = 80
"""Of two queries, as rapidfuzz's token set ratio."""
_PROSE = frozenset("query q question search keywords text thought reason note summary comment message body".split())
_ID_WORDS = frozenset("id ids number no ref reference order email account customer user reservation booking".split())
_OF_NOBODY = frozenset("search find calculate compute convert estimate translate think".split())
"""A tool with such a verb works from its arguments and public data."""
_RECORD = re.compile(r"\[(?:ORDER|ACCOUNT|ID|TRACKING|EMAIL|USERNAME|CARD)_")
_CODE = re.compile(r"\S*[\d@]\S*")


@dataclass
class _Entry:
    call: Recorded
    after: frozenset[int]
    """The recorded writes whose effect it may show. It answers only an agent that has made them too."""


class Recordings:
    """For one attempt, since the world moves with the agent's own writes."""

    def __init__(self, calls: Sequence[Recorded], tools: Toolbox) -> None:
        self._tools, self._entries = tools, dict[int, _Entry]()
        self._made: set[int] = set()
        self._failed: set[int] = set()
        writes = {at: call for at, call in enumerate(calls) if self._may_write(call.tool) and _succeeded(call)}
        for at, call in enumerate(calls):
            if tools.writes(call.tool):
                if not call.earlier:
                    self._entries[at] = _Entry(call, frozenset())
                continue
            others = (place for place, write in writes.items() if place != at and write.batch == call.batch)
            touching = [place for place in others if self._touches(writes[place], call)]
            after = frozenset(place for place in touching if place < at and not calls[place].earlier)
            is_outdated = call.earlier and any(place > at and calls[place].earlier for place in touching)
            if not is_outdated and (after or not call.late):
                self._entries[at] = _Entry(call, after)

    def find(self, tool: str, args: dict[str, Any]) -> Recorded | None:
        """The answer nearest to the cut. A recorded error is given once if a retry then succeeded."""
        open_now = {at: one for at, one in self._entries.items() if one.call.tool == tool and one.after <= self._made}
        likeness = {at: self._likeness(one.call, args) for at, one in open_now.items()}
        ranks = {
            at: (likeness[at], len(one.after), one.call.batch, not one.call.earlier, at * one.call.earlier)
            for at, one in open_now.items()
            if likeness[at] >= LEAST_LIKENESS
        }
        if not (best := [at for at, rank in ranks.items() if rank == max(ranks.values())]):
            return None
        chosen = next((at for at in best if at not in self._failed), best[-1])
        (self._made if _succeeded(open_now[chosen].call) else self._failed).add(chosen)
        return open_now[chosen].call

    def _may_write(self, tool: str) -> bool:
        """A tool that nobody declared may, unless its name says that it looks something up."""
        return self._tools.writes(tool) or not (tool in self._tools.declared or sounds_like_a_lookup(tool))

    def _touches(self, write: Recorded, lookup: Recorded) -> bool:
        """Whether the write may have changed the lookup's answer. It may, unless they plainly concern other things."""
        written, asked = _named_records(write.args), _named_records(lookup.args)
        seen = {plain(value) for value in scalars([lookup.args, lookup.result])}
        if not self._tools.writes(write.tool):
            return write.tool != lookup.tool and not seen.isdisjoint(written.values())
        if same_kind := written.keys() & asked.keys():
            return any(written[name] in seen for name in same_kind)
        # `get_balance(currency)` names no record either, and is still the customer's own.
        is_of_nobody = not _OF_NOBODY.isdisjoint(words_of(lookup.tool))
        is_a_search = (
            bool(lookup.args) and not asked and is_of_nobody and not any(map(_RECORD.match, tokens_in(lookup.result)))
        )
        named = {*written.values(), *_named_records(write.result).values()}
        return not (is_a_search and seen.isdisjoint(named))

    def _likeness(self, call: Recorded, args: dict[str, Any]) -> float:
        """100 for the same arguments. A query may be worded otherwise, and the reason given for a write is free."""
        declared = self._tools.declared.get(call.tool)
        fields = declared.parameters.get("properties", {}) if declared else {}
        defaults = {name: one["default"] for name, one in fields.items() if isinstance(one, dict) and "default" in one}
        ours, theirs, likeness = plain(defaults | call.args), plain(defaults | args), 100.0
        for name in ours.keys() | theirs.keys():
            one, other = ours.get(name, ""), theirs.get(name, "")
            if one == other:
                continue
            if _PROSE.isdisjoint(words_of(name)[-1:]) or not (isinstance(one, str) and isinstance(other, str)):
                return 0
            if self._tools.writes(call.tool):
                likeness = min(likeness, 99)
            elif set(_CODE.findall(one)) != set(_CODE.findall(other)):
                return 0
            else:
                likeness = min(likeness, 99, fuzz.token_set_ratio(one, other))
        return likeness


def sounds_like_a_lookup(tool: str) -> bool:
    return not LOOK.isdisjoint(map(stem, words_of(tool)))


def _succeeded(call: Recorded) -> bool:
    return Call(tool=call.tool, result=call.answer).succeeded


def _named_records(value: Any) -> dict[tuple[str, ...], Any]:
    """The values that say which record is meant, by the words of their field: `order_id` and `order` are one kind."""
    found = {}
    for path, leaf in leaves(value):
        words = words_of(path[-1]) if path else []
        if leaf not in (None, "") and (not _ID_WORDS.isdisjoint(words[-1:]) or TOKEN.fullmatch(str(leaf))):
            kind = tuple(word for word in words if word not in ("id", "number", "no")) or (f"id {leaf}",)
            found[kind if kind not in found else (*kind, str(leaf))] = plain(leaf)
    return found


def plain(value: Any) -> Any:
    """Without what a real system overlooks: case, spacing, an id's `#`, 5 written as "5", an empty argument."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items() if item not in (None, "")}
    if isinstance(value, list):
        return [plain(item) for item in value]
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    return " ".join(text.casefold().split()).removeprefix("#")
