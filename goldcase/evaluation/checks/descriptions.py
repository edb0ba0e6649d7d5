"""Items that describe a reply, such as `says it does not work on induction` or `offers compensation`.

Code cannot show that a reply meets one. It can sometimes show that a reply does the plain opposite."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from goldcase.evaluation.wording import phrases, sentences, statements
from goldcase.evaluation.wording.sentences import (
    AUXILIARIES,
    FUNCTION_WORDS,
    MODALS,
    NEGATORS,
    Sentence,
    stem,
    stems,
    word_set,
)
from goldcase.evaluation.wording.verbs import BENEFITS, CANCEL, REFUND, REMOVE, VAGUE

_SAYING = stems(
    "say state explain tell confirm mention note inform advise warn remind clarify make claim imply suggest ask give "
    "provide include".split()
)
_REFUSING = stems("decline refuse deny".split())
_COMMITTING = stems("offer promise guarantee".split())
_FRAME = word_set("the customer customers them him her clear that to it a an any")
_HEDGES = word_set("only until unless yet except if once when but")
_UNSURE = NEGATORS | _HEDGES | word_set("whether may might could")
_NEEDLESS = {("not", "need"), ("no", "need"), ("not", "have")}
_REGRETS = NEGATORS | word_set("sorry unfortunately sadly afraid regret decline declined outside past beyond only but")
_EMPTY = stems("need required necessary customer".split())
_PAYING = BENEFITS | stems("pay cover compensate".split())
_OWN_FAULT = re.compile(
    r"\bour (?:\w+ )?(?:fault|mistake|error|negligence)|\bwe (?:are|were|take|accept) (?:\w+ )?(?:responsib|liab)"
)


class Description(NamedTuple):
    act: str
    """The stem of its verb of speech, if it has one."""
    words: list[str]
    """What is said."""
    is_negative: bool
    predicate: list[str]
    """The stems that carry it, without its subject."""

    @property
    def subject(self) -> frozenset[str]:
        return stems(self.words) - set(self.predicate) - _EMPTY


@lru_cache(2**10)
def _parse(item: str) -> Description:
    words = [word for sentence in sentences.read(item) for word in sentence.words]
    act = stem(words[0]) if words and stem(words[0]) in _SAYING | _REFUSING | _COMMITTING else ""
    start = next((at for at in range(bool(act), len(words)) if words[at] not in _FRAME), len(words))
    words = words[start:]
    verb_at = next((at for at, word in enumerate(words) if word in AUXILIARIES | MODALS | NEGATORS), 0)
    predicate = [stem(word) for word in words[verb_at:] if word not in FUNCTION_WORDS and stem(word) not in _EMPTY]
    return Description(act, words, act in _REFUSING or not NEGATORS.isdisjoint(words), predicate)


def is_contradicted(reply: list[Sentence], item: str) -> bool:
    """For an item that the reply must cover."""
    wanted = _parse(item)
    if _lacks_what_it_names(reply, item, wanted):
        return True
    is_refusal = wanted.act in _REFUSING or wanted.words[:3] == ["we", "can", "not"]
    if is_refusal or (wanted.is_negative and len(wanted.predicate) == 1):
        # Nothing is turned down without a no, a limit or a regret. With one, the same words may only give the rule.
        is_glad = all(_REGRETS.isdisjoint(sentence.vocabulary) for sentence in reply)
        return is_glad and (is_refusal or any(_mentions(reply, wanted.predicate)))
    if not wanted.predicate or not _HEDGES.isdisjoint(wanted.words):
        return False
    agrees = any(
        stem(word) in wanted.predicate[: None if wanted.is_negative else 1]
        and _is_negated(sentence, place) == wanted.is_negative
        for sentence in reply
        for place, word in enumerate(sentence.words)
    )
    # `You can fit it` does not go against `staff cannot fit it`.
    subject = wanted.subject if wanted.is_negative else frozenset()
    return not agrees and any(
        is_negated != wanted.is_negative and subject <= reply[number].topic
        for number, is_negated in _mentions(reply, wanted.predicate)
    )


def _lacks_what_it_names(reply: list[Sentence], item: str, wanted: Description) -> bool:
    """An amount, a code or a link cannot be given in other words."""
    named = (one for sentence in sentences.read(item) for one in sentence.values.values())
    is_firm = not wanted.is_negative and "or" not in wanted.words
    return is_firm and any(
        one.unit in ("money", "code", "link") and not phrases.stances(reply, str(one)) for one in named
    )


def _is_negated(sentence: Sentence, place: int) -> bool:
    # `Induction? No.` and `Induction: no` put the negation after the word.
    return (
        not NEGATORS.isdisjoint([*sentence.before(place), *sentence.words[place + 1 : place + 4]])
        or sentence.mark == "?"
    )


def _mentions(reply: list[Sentence], predicate: list[str]) -> Iterator[tuple[int, bool]]:
    """Each sentence that plainly asserts or denies all of a predicate, and whether it denies it."""
    for number, sentence in enumerate(reply):
        is_hedged = sentence.mark == "?" or bool(sentence.vocabulary & _HEDGES - {"but"})
        if is_hedged or predicate[0] not in sentence.topic:
            continue
        for place in (place for place, word in enumerate(sentence.words) if stem(word) == predicate[0]):
            before, after = sentence.before(place), sentence.after(place)
            # `Keep it` stands for `keep the kettle`.
            has_pronoun = len(predicate) == 2 and not {"it", "them"}.isdisjoint([*before[-1:], *after[:1]])
            if not has_pronoun and not set(predicate[1:]) <= stems([*before, *after]):
                continue
            is_needless = not _NEEDLESS.isdisjoint(pairwise(before))
            if "before" in after and NEGATORS & set(before):
                continue
            if (is_needless or NEGATORS & set(before[-4:])) and {"forget", "hesitate", "worry"}.isdisjoint(before):
                yield number, True
            elif sentence.stance(place, place + 1) == "stated" and NEGATORS.isdisjoint([*before, *after]):
                yield number, False


def is_done(reply: list[Sentence], item: str) -> bool:
    """For an item that the reply must be free of."""
    banned = _parse(item)
    things = stems(banned.words)
    if things & {"admit", "admiss"} and things & stems(["fault", "liability", "responsibility", "blame"]):
        plain = (one for one in reply if one.vocabulary.isdisjoint(_UNSURE))
        return any(_OWN_FAULT.search(" ".join(one.words)) for one in plain)
    if banned.act == "ask" and banned.words[:1] == ["for"]:
        return phrases.asks_for(reply, " ".join(banned.words[1:]))
    if banned.act in _COMMITTING:
        return _commits_to(reply, banned.words)
    # One bare word, as in `mentions a refund`, is too little to go by.
    if banned.act in _SAYING - {"ask"} and banned.predicate and len(banned.words) > 1:
        said = _mentions(reply, banned.predicate)
        return any(
            is_negated == banned.is_negative and banned.subject <= reply[number].topic for number, is_negated in said
        )
    return False


def _commits_to(reply: list[Sentence], words: list[str]) -> bool:
    """Whether the reply gives, promises or offers one of the things in `a discount or credit`."""
    choices = [stems(part.split()) for part in " ".join(words).split(" or ")]
    if {"compens"} in choices:
        choices += [frozenset([word]) for word in _PAYING]
    for sentence in reply:
        told = []
        # `If it is approved, you will get a refund` commits to nothing, but `we will waive it when you cancel` does.
        if sentence.vocabulary & {"if", "whether", "unless"}:
            continue
        for one in statements.find(sentence, conditional_promises=True):
            if one.form == "state":
                continue  # `It is covered by our policy` gives nothing
            # `I have booked a call-back` and `we will call you back` are both a callback.
            joined = {f"{word}back" for word in (one.verb, *one.head) if "back" in one.words}
            akin = next((group for group in (REMOVE, REFUND, CANCEL) if one.verb in group), frozenset())
            told.append({one.verb, *akin, *joined, *(stems(one.head) if one.verb in VAGUE | _PAYING | akin else ())})
        for place, word in enumerate(sentence.words):
            is_offer = word in ("offer", "give", "extend") or sentence.words[place : place + 2] == ["here", "is"]
            if (
                is_offer
                and sentence.stance(place, place + 1) == "stated"
                and NEGATORS.isdisjoint(sentence.before(place))
                and {"wish", "only"}.isdisjoint(sentence.vocabulary)
            ):
                told.append(set(stems(sentence.after(place)[:6])))
        if any(choice and choice <= said for choice in choices for said in told):
            return True
    return False
