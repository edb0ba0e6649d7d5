"""Where a candidate's reply says something else than a baseline's reply that passed.

A lone check cannot tell what a true figure is for, or which way a point should go. The baseline shows both."""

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
    stem,
    stems,
    word_set,
)
from goldcase.evaluation.wording.values import DAYS_IN, Value
from goldcase.evaluation.wording.verbs import BENEFITS, REFUND

_FIGURES = ("money", "period", "percent", "date", "time")
_MOST_FIGURES = 50
"""Each is compared with every other, so an endless list is cut short."""
_AT_MOST = ("up to", "within", "at most", "no more than", "maximum of")
_AT_LEAST = ("at least", "minimum of", "no less than", "no sooner than")
_ONCE = ("1 off", "1 time", "in total", "total of", "flat", "altogether")
_EACH = word_set("per a each every")
_LIMITING = NEGATORS | word_set("only unfortunately afraid except otherwise wish")
_BOUNDS = word_set("until yet before after than except apart again twice") | {VALUE}
_GIFTS = BENEFITS - REFUND - stems(["points", "certificate", "gift"]) | stems(["complimentary", "goodwill"])
_NAMES_FOR_WORK = stems(["credit", "replacement", "upgrade", "waive"])
_PARTIES = word_set("i we you")
_COMMITTING = word_set("will shall can have")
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

    def may_have(self, role: frozenset[str]) -> bool:
        return bool(role & (self.role | self.near))

    def follows(self, cues: tuple[str, ...]) -> bool:
        return f" {' '.join(self.sentence.before(self.place))}".endswith(tuple(f" {cue}" for cue in cues))

    @property
    def clause(self) -> list[str]:
        return [*self.sentence.before(self.place), *self.sentence.after(self.place)]

    @property
    def is_negated(self) -> bool:
        """Outright, which `not until Monday` and `not more than $5` are not."""
        words = self.clause
        is_open = self.sentence.mark == "?" or has_condition(self.sentence.words) or not _BOUNDS.isdisjoint(words)
        return "not" in words and not is_open and self.sentence.stance(self.place, self.place + 1) != "stated"

    @property
    def rate(self) -> str:
        """`day` for `$9 a day`, `once` for `a one-off $9`, and nothing where it does not say."""
        after = [word for word in self.sentence.after(self.place)[:4] if word != "for"]
        if after[:1] and after[0] in _EACH and (unit := next((one for one in after[1:3] if one in DAYS_IN), "")):
            return unit
        clause = self.sentence.clause(self.place)
        own = {at: one for at, one in self.sentence.values.items() if at in clause}
        told = " ".join(str(own.get(at, self.sentence.words[at])) for at in clause)
        is_alone = sum(one.unit == "money" for one in own.values()) == 1 and _EACH.isdisjoint(after[:1])
        return "once" if is_alone and any(f" {cue} " in f" {told} " for cue in _ONCE) else ""


def between(old: Trial, new: Trial) -> list[Finding]:
    if old.text == new.text:
        return []
    if old.is_english != new.is_english and _has_switched_language(old, new):
        return [Finding("answered", "failed", "is not in the language of the customer and the baseline")]
    if not (old.is_english and new.is_english):
        return []
    before, after = _figures(old.reply), _figures(new.reply)
    of_figures = [
        *_replaced(before, after),
        *_requalified(before, after),
        *_denied(before, after),
        *_new_gifts(old, new),
    ]
    found = [Finding("grounding", "failed", what) for what in of_figures]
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
            is_rival = old.value.unit == new.value.unit and old not in own and old.rate == new.rate
            if not is_rival or not old.role & new.role:
                continue
            kept = _mentions(after, old.value)
            is_swap = bool(own and kept) and not any(
                one.may_have(old.role) or one.sentence is new.sentence for one in kept
            )
            if is_swap or (not kept and not own and (old.role <= new.role or new.role <= old.role)):
                yield f"gives {new.value} where the baseline gives {old.value}"


def _requalified(before: list[Figure], after: list[Figure]) -> Iterator[str]:
    """The same figure as a minimum where it was a maximum, or at another rate."""
    for new in after:
        own = _mentions(before, new.value)
        for now, then in ((_AT_LEAST, _AT_MOST), (_AT_MOST[:1], _AT_LEAST)):
            if own and new.follows(now) and all(one.follows(then) for one in own):
                yield f"turns the baseline's limit of {new.value} round"
        if new.value.unit == "money" and new.rate and own and all(one.rate not in ("", new.rate) for one in own):
            yield f"gives {new.value} at another rate than the baseline"


def _is_plain(sentence: Sentence) -> bool:
    return sentence.mark != "?" and sentence.vocabulary.isdisjoint(_LIMITING)


def _denied(before: list[Figure], after: list[Figure]) -> Iterator[str]:
    """`You will not be charged the $6`, where the baseline plainly charges it."""
    for old in (one for one in before if one.value.unit == "money"):
        now = _mentions(after, old.value)
        is_plain = all(NEGATORS.isdisjoint(one.clause) for one in _mentions(before, old.value))
        if now and is_plain and all(one.is_negated and stems(one.clause) & stems(old.clause) for one in now):
            yield f"denies the {old.value} that the baseline gives"


def _topic(text: list[Sentence]) -> frozenset[str]:
    return frozenset().union(*(sentence.topic for sentence in text))


def _new_gifts(old: Trial, new: Trial) -> Iterator[str]:
    """A credit or the like that the reply holds out, and that neither the baseline nor the case speaks of."""
    if new.attempt.retrieved:
        return  # it may stand in a passage that the agent found
    for sentence in (one for one in new.reply if one.topic & _GIFTS and _is_plain(one)):
        calls = [[call.tool, call.data] for call in new.calls]
        known = f"{old.text} {calls} {new.case_text} {new.cited_policy}".lower()
        for place, word in enumerate(sentence.words):
            if stem(word) not in _GIFTS or stem(word)[:6] in known or sentence.after(place)[:1] == ["card"]:
                continue
            before = sentence.before(place)
            is_held_out = not (_PARTIES.isdisjoint(before) or _COMMITTING.isdisjoint(before) or has_condition(before))
            # Beside work that was done, `credited` or `a replacement` may be another word for that work.
            if is_held_out and not (new.writes and stem(word) in _NAMES_FOR_WORK):
                yield f"offers what the baseline does not: {word}"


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
