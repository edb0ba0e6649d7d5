"""What changed between two policies, and which labels that puts in doubt."""

import difflib
import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from goldcase.policy.clauses import Clause, Policy, slug
from goldcase.policy.values import Value, shown, values_in
from goldcase.schemas.documents import scalars
from goldcase.schemas.label import Label


def _holds(values: Counter[Value], wanted: Value) -> bool:
    return any(number == wanted[0] and (unit == wanted[1] or not unit or not wanted[1]) for number, unit in values)


@dataclass(frozen=True)
class Change:
    before: Clause | None
    after: Clause | None

    @property
    def id(self) -> str:
        clause = self.after or self.before
        assert clause
        return clause.id

    @property
    def verb(self) -> str:
        return "changed" if self.before and self.after else "added" if self.after else "removed"

    @cached_property
    def values(self) -> tuple[list[Value], list[Value]]:
        """The values that left the clause, and those that came."""
        old, new = (
            values_in(re.sub(r"(?m)^\s*\d+[.)] ", "", f"{clause.heading}\n{clause.text}") if clause else "")
            for clause in (self.before, self.after)
        )
        return list(old - new), list(new - old)

    @cached_property
    def phrases(self) -> list[str]:
        """The stretches of words that were replaced, such as a carrier's name."""
        if not (self.before and self.after):
            return []
        old, new = (re.findall(r"\w+", clause.wording.lower()) for clause in (self.before, self.after))
        stretches = (
            old[start:end]
            for action, start, end, _, _ in difflib.SequenceMatcher(None, old, new, False).get_opcodes()
            if action == "replace"
        )
        return [
            " ".join(words)
            for words in stretches
            if len("".join(words)) > 2 and not set(words) <= set(new) and not words[0].isdigit()
        ]

    def report(self) -> dict[str, Any]:
        return {
            "clause": self.id,
            "kind": self.verb,
            "before": self.before and self.before.text,
            "after": self.after and self.after.text,
        }


class Changes:
    def __init__(self, old: Policy | None, new: Policy | None) -> None:
        self._old, self._new = old or Policy(clauses=[]), new or Policy(clauses=[])
        self.successor = _match(self._old.clauses, self._new.clauses)
        """The new id of each old clause that is still there."""
        kept = [Change(self._old.by_id[before], self._new.by_id[after]) for before, after in self.successor.items()]
        self.all = [
            change
            for change in kept
            if change.before and change.after and change.before.wording != change.after.wording
        ]
        self.all += [
            Change(clause, None) for clause in self._old.clauses if clause.id not in self.successor and clause.wording
        ]
        self.all += [
            Change(None, clause)
            for clause in self._new.clauses
            if clause.id not in self.successor.values() and clause.wording
        ]

    def doubts(self, label: Label, intent: str, governs: Mapping[str, list[str]]) -> list[tuple[Change, str]]:
        """Each change that bears on a label made under the old policy, with the reason."""
        found = []
        for change in self.all:
            reason = self._by_citation(change, label) or self._by_value(change, label)
            if not reason and not label.clauses and self._governs(change, intent, governs):
                reason = f"cites no clause, and {change.id}, which was {change.verb}, governs its intent"
            if reason:
                found.append((change, reason))
        return found

    def still_quoted(self, label: Label) -> list[str]:
        """How a label still asks for what a change took out. Forbidding the old value is as it should be."""
        asked = label.without_bans()
        return [reason for change in self.all if (reason := self._by_value(change, asked))]

    def leftovers(self) -> list[dict[str, str]]:
        """Other clauses that still hold a value that a change replaced."""
        return [
            {"clause": clause.id, "value": shown(value), "changed_in": change.id}
            for change in self.all
            if change.verb == "changed"
            for value in change.values[0]
            for clause in self._new.clauses
            if clause.id != change.id and value in values_in(clause.text) and (value[1] or len(value[0]) > 1)
        ]

    def _by_citation(self, change: Change, label: Label) -> str | None:
        for cited in label.clauses:
            now = self.successor.get(cited, cited)
            pairs = [(one, clause.id) for one, clause in ((cited, change.before), (now, change.after)) if clause]
            if any(one == other for one, other in pairs):
                return f"cites {change.id}, which was {change.verb}"
            if any(one.startswith(f"{other}/") or other.startswith(f"{one}/") for one, other in pairs):
                return f"cites {now}, which contains or lies within {change.id}"
            texts = [
                policy.by_id[one].text for policy, one in ((self._old, cited), (self._new, now)) if one in policy.by_id
            ]
            if any(_refers(text, clause) for text in texts for clause in (change.before, change.after) if clause):
                return f"cites {now}, which refers to {change.id}"
        return None

    def _by_value(self, change: Change, label: Label) -> str | None:
        text = "\n".join(str(item) for item in scalars(label.free_text()) if not isinstance(item, bool))
        gone, come = change.values
        quoted = [value for value in gone if _holds(values_in(text), value)]
        quoted += [
            value for value in come if change.before and _holds(values_in("\n".join(label.must_not_include)), value)
        ]
        facts = " ".join(re.findall(r"\w+", "\n".join(scalars([label.must_include, label.must_include_any])).lower()))
        words = [*map(shown, quoted), *(phrase for phrase in change.phrases if f" {phrase} " in f" {facts} ")]
        return f"quotes `{words[0]}`, which changed in {change.id}" if words else None

    def _governs(self, change: Change, intent: str, governs: Mapping[str, list[str]]) -> bool:
        """A clause governs what its nearest mapped section does, and what the clauses that refer to it do."""
        ends = [clause for clause in (change.before, change.after) if clause]
        groups = [[clause.id for clause in ends]]
        groups += [[other.id] for other in self._new.clauses if any(_refers(other.text, clause) for clause in ends)]
        for ids in groups:
            mapped = [key for key in governs for one in ids if f"{one}/".startswith(f"{key}/")]
            if not mapped or intent.lower() in map(str.lower, governs[max(mapped, key=len)]):
                return True
        return False


def _refers(text: str, clause: Clause) -> bool:
    number = re.match(r"\D{0,8}(\d+(?:\.\d+)*)[.)]?\s", clause.heading)
    if number and re.search(rf"(?i)(?:section|clause|§|see)\s*{re.escape(number[1])}(?!\.?\d)", text):
        return True
    name = clause.id.rpartition("/")[2]
    if not clause.heading or f"-{name}-" not in f"-{slug(text)}-":
        return False
    # One word, such as `Refunds`, is a reference only where it is written as a name or pointed at.
    word = re.escape(name)
    return "-" in name or bool(
        re.search(
            rf"(?i:(?:\bsee|\bunder|\bper|[#'\"\[*/‘“])\s*(?:the )?{word}\b|{word} (?:section|clause|flow|policy))"
            rf"|[a-z,]\s+{re.escape(name.title())}\b",
            text,
        )
    )


def _edited_in_place(old: list[Clause], new: list[Clause]) -> list[str]:
    """Clauses that kept their id and say something else, even if a neighbour now says what they did."""
    before, after = ({clause.id: clause for clause in clauses} for clauses in (old, new))

    def is_positional(clause: Clause) -> bool:
        """Clauses under one heading are numbered in order, so their ids say nothing of which is which."""
        first = re.sub(r"-\d+$", "", clause.id)
        return any(first in ids and f"{first}-2" in ids for ids in (before, after))

    def is_edit(clause: Clause) -> bool:
        was, now = (re.sub(r"\d+", "0", one.wording).split() for one in (clause, after[clause.id]))
        return difflib.SequenceMatcher(None, was, now).ratio() >= 0.6 or any(
            other.wording == clause.wording and other.id in before and before[other.id].wording for other in new
        )

    return [
        clause.id
        for clause in old
        if clause.wording and clause.id in after and after[clause.id].wording not in ("", clause.wording)
        if not is_positional(clause) and is_edit(clause)
    ]


def _match(old: list[Clause], new: list[Clause]) -> dict[str, str]:
    """Pair the clauses edited in place, then the rest by wording before heading, so that a move changes nothing."""
    pairs = {one_id: one_id for one_id in _edited_in_place(old, new)}
    free = {clause.id: clause for clause in new if clause.id not in pairs}
    keys: list[Callable[[Clause], Any]] = [
        lambda clause: (clause.id, clause.wording),
        lambda clause: clause.wording and (clause.heading, clause.wording),
        lambda clause: clause.wording,
        lambda clause: clause.id,
    ]
    for key in keys:
        waiting: dict[Any, list[str]] = {}
        for clause in free.values():
            waiting.setdefault(key(clause), []).append(clause.id)
        for clause in old:
            if clause.id not in pairs and key(clause) and waiting.get(key(clause)):
                pairs[clause.id] = free.pop(waiting[key(clause)].pop(0)).id
    for clause in old:
        if clause.id not in pairs and clause.wording:
            likeness = {
                other.id: difflib.SequenceMatcher(None, clause.wording.split(), other.wording.split()).ratio()
                for other in free.values()
            }
            if likeness and max(likeness.values()) >= 0.6:
                pairs[clause.id] = free.pop(max(likeness, key=likeness.__getitem__)).id
    # A heading with no text of its own goes where its sections went.
    for before, after in list(pairs.items()):
        parent, new_parent = before.rpartition("/")[0], after.rpartition("/")[0]
        if new_parent in free and any(clause.id == parent for clause in old) and parent not in pairs:
            pairs[parent] = free.pop(new_parent).id
    return pairs
