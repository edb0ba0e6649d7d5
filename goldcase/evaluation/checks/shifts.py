"""Where a candidate's reply says something else than a baseline's reply that passed.

A lone check cannot tell what a true figure is for, or whether a point was needed. The baseline shows both."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from goldcase.evaluation.checks import facts
from goldcase.evaluation.checks.trial import Finding, Trial
from goldcase.evaluation.wording import phrases, sentences
from goldcase.evaluation.wording.sentences import (
    NEGATORS,
    VALUE,
    Sentence,
    has_condition,
    overlap,
    stems,
)
from goldcase.evaluation.wording.values import Value

_FIGURES = ("money", "period", "percent", "date", "time")
_MOST_FIGURES = 50
"""Each is compared with every other, so an endless list is cut short."""
_REQUEST = re.compile(
    r"(?:(?:.* )?(?:please|(?:could|can|would) you) |just )?"
    r"(?:(?:send|give|tell|email) (?:me|us)|reply with|provide) (?:your|the|a) (?P<thing>.+)"
)


class Figure(NamedTuple):
    value: Value
    sentence: Sentence
    place: int
    near: frozenset[str]
    """The stems around it, even past the end of its sentence, as in a table."""

    @property
    def role(self) -> frozenset[str]:
        """The words that stand nearest to it, up to the next value."""
        before = " ".join(self.sentence.before(self.place)[-4:]).rpartition(VALUE)[2]
        return stems([*before.split(), *self.sentence.after(self.place)[:1]])

    @property
    def is_rate(self) -> bool:
        return not {"per", "a", "each", "every"}.isdisjoint(self.sentence.after(self.place)[:2])

    def may_have(self, role: frozenset[str]) -> bool:
        return bool(role & (self.role | self.near))


def between(old: Trial, new: Trial) -> list[Finding]:
    if old.text == new.text:
        return []
    if old.is_english != new.is_english and _has_switched_language(old, new):
        return [Finding("answered", "failed", "is not in the language of the customer and the baseline")]
    if not (old.is_english and new.is_english):
        return []
    found = [Finding("grounding", "failed", what) for what in _replaced(_figures(old.reply), _figures(new.reply))]
    found += [Finding("facts", "failed", what) for what in (*_dropped(old, new), *_new_request(old, new))]
    return list(dict.fromkeys(found))


def _figures(reply: list[Sentence]) -> list[Figure]:
    words, found, start = [word for sentence in reply for word in sentence.words], [], 0
    for sentence in reply:
        for at, value in sentence.values.items():
            if value.unit in _FIGURES:
                found.append(Figure(value, sentence, at, stems(words[max(0, start + at - 2) : start + at + 3])))
        start += len(sentence.words)
    return found[:_MOST_FIGURES]


def _mentions(figures: list[Figure], value: Value) -> list[Figure]:
    return [one for one in figures if phrases.are_alike(value, one.value)]


def _sole_holders(figures: list[Figure]) -> list[Figure]:
    """Those whose role no other figure has. In a list of flights, every time is a departure."""
    holders = defaultdict(set)
    for one in figures:
        holders[one.value.unit, one.role].add(one.value)
    return [one for one in figures if len(holders[one.value.unit, one.role]) == 1]


def _replaced(before: list[Figure], after: list[Figure]) -> Iterator[str]:
    """`Valid for 45 days` for `valid for 14 days`: the old figure is gone, or the two have changed places."""
    holders = _sole_holders(before)
    for new in _sole_holders(after):
        own = _mentions(before, new.value)
        if any(one.may_have(new.role) for one in own):
            continue
        for old in holders:
            is_rival = old.value.unit == new.value.unit and old not in own and old.is_rate == new.is_rate
            if not is_rival or not old.role & new.role:
                continue
            kept = _mentions(after, old.value)
            is_swap = bool(own and kept) and not any(
                one.may_have(old.role) or one.sentence is new.sentence for one in kept
            )
            if is_swap or (not kept and not own and (old.role <= new.role or new.role <= old.role)):
                yield f"gives {new.value} where the baseline gives {old.value}"


def _topic(text: list[Sentence]) -> frozenset[str]:
    return frozenset().union(*(sentence.topic for sentence in text))


def _new_request(old: Trial, new: Trial) -> Iterator[str]:
    """The baseline needed nothing, and the candidate asks for part of what must not be asked for."""
    for item in (item for expected in new.expectations for item in expected.must_not_ask):
        banned = _topic(sentences.read(item))
        if any(banned & _requested(one) for one in new.reply) and not any(map(_requested, old.reply)):
            yield f"asks for what the baseline did not need: {item}"


def _requested(sentence: Sentence) -> frozenset[str]:
    match = _REQUEST.match(" ".join(sentence.words))
    is_firm = not has_condition(sentence.words) and sentence.vocabulary.isdisjoint(NEGATORS | {"any"})
    return stems(match["thing"].split()[:5]) if match and is_firm else frozenset()


def _dropped(old: Trial, new: Trial) -> Iterator[str]:
    """Every word of a point of the label is gone, and no new word has come that could stand for it."""
    before, after = _topic(old.reply), _topic(new.reply)
    if not new.owes_work or not after <= before:
        return
    for items in (items for expected in new.expectations for items in facts.demands(expected)):
        read = [sentence for item in items for sentence in sentences.read(item)]
        words = _topic(read)
        telling = [one for one in old.reply if overlap(words, one.topic)]
        is_cut = bool(telling) and all(len(one.topic & after) <= len(one.topic) / 4 for one in telling)
        if is_cut and not overlap(words, after) and not any(one.values for one in read):
            yield f"drops what the baseline says: {' | '.join(items)}"


def _has_switched_language(old: Trial, new: Trial) -> bool:
    """A terse list can pass for another language, but it would share its words with the baseline."""
    before, after = _topic(old.reply), _topic(new.reply)
    is_the_customers = old.is_english == sentences.is_english(old.thread(staff=False))
    return is_the_customers and len(after) >= 10 and len(after & before) < len(after) / 3
