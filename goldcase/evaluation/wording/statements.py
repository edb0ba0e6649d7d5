"""Where a reply says that something has been done, or will be. This is grammar alone, and knows no tool."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from goldcase.evaluation.wording.sentences import (
    AUXILIARIES,
    DETERMINERS,
    FUNCTION_WORDS,
    MODALS,
    NEGATORS,
    PREPOSITIONS,
    VALUE,
    Sentence,
    has_condition,
    is_adverb,
    is_past,
    stem,
    stems,
    word_set,
)
from goldcase.evaluation.wording.values import Value
from goldcase.evaluation.wording.verbs import COLLEAGUES

Form = Literal["own", "perfect", "state", "promise"]
"""As in `I have sent it`, `it has been sent`, `it was sent` or `it is sent`, and `it will be sent`."""

_HEARSAY = word_set("sorry understand hear mention mentioned say said saying told believe think hope sounds wish")
_RELATIVES = word_set("that which who")
_DEFINITE = word_set("your the it this that everything they these both all you") | {VALUE}
_FINISHED = word_set("complete successful underway effective")
_ON_ITS_WAY = (
    ["on", "its", "way"],
    ["on", "their", "way"],
    ["on", "the", "way"],
    ["out", "for", "delivery"],
    ["in", "the", "post"],
    ["in", "the", "mail"],
)
_PAID_BACK = (["back", "on", "your"], ["back", "in", "your"], ["back", "with", "you"])
_STARTS_IDIOM = _FINISHED | {"on", "out", "back", "in"}
_IN_VERB_GROUP = AUXILIARIES | MODALS | word_set("not never to all both able managed going ahead gone went")
_WITHOUT_PARTICIPLE = _FINISHED | word_set("will shall going should can am are able did way delivery post mail back")
"""A statement that has no past form has one of these."""
_NO_VERBS = FUNCTION_WORDS - {"get"}
_ARTICLES = DETERMINERS - {"all", "both", "that", "this"}
_BEFORE_OBJECT, _AFTER_OBJECT = PREPOSITIONS | {"you"}, PREPOSITIONS - {"of"}
_PROVISOS = word_set("after pending subject any")
_SPEAKERS = word_set("i we")
_RECEIVING = frozenset(map(stem, ("see", "get", "receive", "expect", "appear", "arrive")))
_RETURNING = frozenset(map(stem, ("return", "reverse")))
_PAYING = _RETURNING | word_set("credit put send pay give")
_MONEY = word_set("money funds payment amount charge")
_CARD = word_set("card original bank visa mastercard paypal")


class Statement(NamedTuple):
    verb: str
    """Its stem."""
    form: Form
    head: list[str]
    """What it is done to: the object of an active verb, or the subject of a passive one."""
    words: list[str]
    """Its whole clause, without the verb."""
    values: list[Value]
    written: str
    auxiliaries: list[str]


@lru_cache(2**13)
def find(sentence: Sentence, *, conditional_promises: bool = False) -> tuple[Statement, ...]:
    """Only what the sentence asserts: nothing that it denies, asks, supposes or repeats from the customer."""
    return tuple(_statements(sentence, conditional_promises))


def _statements(sentence: Sentence, conditional_promises: bool) -> Iterator[Statement]:
    words = sentence.words
    if sentence.vocabulary.isdisjoint(_WITHOUT_PARTICIPLE) and not any(map(is_past, words)):
        return
    last: tuple[Form | None, int, int] | None = None
    for place, word in enumerate(words):
        previous = words[place - 1] if place else ""
        idiom = _idiom(words[place : place + 3]) if word in _STARTS_IDIOM else None
        is_done = bool(idiom) or is_past(word)
        follows_auxiliary = previous in _IN_VERB_GROUP or is_adverb(previous)
        if not is_done and (not follows_auxiliary or word in _NO_VERBS or is_adverb(word)):
            continue
        if previous in _ARTICLES or words[place + 1 : place + 2] == ["ahead"]:
            continue
        clause, start = sentence.clause(place), place
        while start > clause.start and _continues_verb_group(words, start - 1):
            start -= 1
        group = [one for one in words[start:place] if not is_adverb(one)]
        # A subject may be parted from its verb by commas: `your flight, on May 20, has been changed`.
        first = 0 if start == clause.start and group else clause.start
        if is_done and not group and last and (words[start - 1] in ("and", "or", "then") or start == clause.start):
            form, first, start = last
        else:
            form = _form(words[first:start], group, idiom or word, sentence.after(place), is_idiom=bool(idiom))
        if form == "promise" and not conditional_promises and (has_condition(words) or sentence.vocabulary & _PROVISOS):
            continue
        if form == "state" and not {"successfully", "now", "just"}.isdisjoint(words[start:place]):
            form = "perfect"
        if form or group:
            last = form, first, start
        if form and (statement := _statement(sentence, place, form, range(first, start))):
            yield _in_plain_words(_reworded(statement, idiom) if idiom else statement)


def _idiom(words: list[str]) -> str | None:
    """The participle that a phrase such as `on its way` stands for."""
    if words in _ON_ITS_WAY or words in _PAID_BACK:
        return "sent" if words in _ON_ITS_WAY else "returned"
    return "completed" if words[0] in _FINISHED else None


def _reworded(statement: Statement, verb: str) -> Statement:
    return statement._replace(verb=stem(verb), written=verb)


def _in_plain_words(statement: Statement) -> Statement:
    """To put money back is to refund it, and what the customer will receive is sent."""
    if statement.form == "promise" and statement.verb in _RECEIVING:
        statement = _reworded(statement, "sent")
    if statement.verb in ("put", "appli") and "for" in statement.words[1:4] and statement.form == "own":
        return _reworded(statement, "requested")
    if statement.verb == "write" and "off" in statement.words:
        return _reworded(statement, "waived")
    words = set(statement.words)
    if "credit" in statement.head and words & _CARD and statement.verb in ("issu", "process", "send"):
        return _reworded(statement, "refunded")._replace(head=[])
    is_money = any(value.unit == "money" for value in statement.values) or bool(words & _MONEY)
    goes_back = "back" in words or statement.verb in _RETURNING or (bool(words & _CARD) and "gift" not in words)
    return _reworded(statement, "refunded") if statement.verb in _PAYING and is_money and goes_back else statement


def _continues_verb_group(words: list[str], place: int) -> bool:
    word = words[place]
    return word in _IN_VERB_GROUP or is_adverb(word) or (word == "and" and words[place - 1] == "ahead")


def _form(subject: list[str], group: list[str], verb: str, rest: list[str], *, is_idiom: bool) -> Form | None:
    if not NEGATORS.isdisjoint(group):
        return None
    speaker, parts = subject[-1] if subject else "", set(group) - {"all", "both", "ahead", "and", "gone", "went"}
    is_done = is_past(verb)
    if parts & {"will", "shall", "going"} or (parts & {"should", "can"} and verb in ("see", "receive", "expect")):
        return "promise" if parts.isdisjoint(("able", "have")) else None
    if speaker in _SPEAKERS:
        achieved = "to" in parts and ("managed" in parts or ("able" in parts and not parts & {"am", "are", "be"}))
        is_doing = verb.endswith("ing") and parts in ({"am"}, {"are"})
        is_own = (is_done and parts <= {"have", "had"}) or achieved or is_doing or parts == {"did"}
        return "own" if is_own and parts.isdisjoint(MODALS) else None
    if not is_done or parts & MODALS or "to" in parts:
        return None
    if parts & {"been", "being"} or (is_idiom and verb != "completed" and bool(parts)):
        return "perfect"
    if parts & {"is", "are", "was", "were", "got"}:
        return "state"
    if speaker == "you" or is_idiom:
        return None
    is_company = bool(stems(subject) & COLLEAGUES) and bool(rest) and rest[0] in DETERMINERS | {"it", VALUE}
    if parts or is_company:
        return ("own" if is_company else "perfect") if parts <= {"has", "have"} else None
    if subject[:3] in (["i", "have", "got"], ["we", "have", "got"]):
        return "perfect"
    # Without an auxiliary: `Refund issued.`, `Refunded $84 to your card.` and `Your order shipped on Monday.`
    if not subject and stem(verb) == verb:
        return None  # `Reset your password` is an order to the reader
    if not subject:
        return "own" if rest and rest[0] in _DEFINITE and verb != "given" else None if rest else "state"
    is_terse = len(subject) <= 4 and (AUXILIARIES | MODALS | PREPOSITIONS - {"of", "for"}).isdisjoint(subject)
    ends_there = not rest or (
        rest[0] in PREPOSITIONS | {"and", "successfully", "today"} and AUXILIARIES.isdisjoint(rest)
    )
    return "state" if is_terse and ends_there and MODALS.isdisjoint(rest) else None


def _statement(sentence: Sentence, place: int, form: Form, subject_places: range) -> Statement | None:
    words = sentence.words
    subject, group = words[subject_places.start : subject_places.stop], words[subject_places.stop : place]
    rest = sentence.after(place)
    # What follows `and refunded` belongs to that verb.
    rest = rest[: next((at for at, pair in enumerate(pairwise(rest)) if pair[0] == "and" and is_past(pair[1])), None)]
    if sentence.is_asked(place) or sentence.is_conditional(place) or not _is_asserted(form, subject, group, rest):
        return None
    if rest[:1] == ["to"] and words[place] in ("set", "scheduled") and form != "own":
        return None  # `Your plan is set to end in May.`
    places = [*subject_places, *range(place + 1, place + 1 + len(rest))]
    values = [sentence.values[at] for at in places if at in sentence.values]
    head = _head(form, subject, group, words[place], rest)
    return Statement(stem(words[place]), form, head, [*subject, *rest], values, words[place], group)


def _is_asserted(form: Form, subject: list[str], group: list[str], rest: list[str]) -> bool:
    if rest[:1] in (["no"], ["nothing"]):
        return False
    if form == "own":  # `No worries I have sent it` denies nothing
        return subject[:1] in ([], ["no"], ["sorry"]) or NEGATORS.isdisjoint(subject[-4:])
    if not (NEGATORS | _HEARSAY).isdisjoint(subject) or (len(subject) > 1 and subject[-1] in _RELATIVES):
        return False
    # `A damaged item is replaced free of charge` gives a rule.
    is_general = len(rest) > 1 and bool(subject) and _DEFINITE.isdisjoint(subject)
    return not (form == "state" and is_general and {"was", "were"}.isdisjoint(group))


def _head(form: Form, subject: list[str], group: list[str], verb: str, rest: list[str]) -> list[str]:
    has_object = not DETERMINERS.isdisjoint(rest[:2]) and rest[0] not in PREPOSITIONS
    is_active = (
        form == "own"
        or subject[-1:] in (["i"], ["we"], ["you"])
        or (form == "promise" and has_object and not is_past(verb) and stem(verb) not in _RECEIVING)
        or (form == "perfect" and has_object and is_past(verb) and {"been", "being"}.isdisjoint(group))
    )
    head = _noun_phrase(rest) if is_active else subject
    if starts := [at for at, word in enumerate(rest) if word in ("as", "in")]:  # `I have added it as store credit`
        head = head + [word for word in _noun_phrase(rest[starts[-1] :])[-1:] if word in ("credit", "voucher")]
    return " ".join(head).replace("credit card", "card").split()


def _noun_phrase(words: list[str]) -> list[str]:
    """A verb's object, past a particle: `put through a refund`, `set you up with a voucher`."""
    start = next((at for at, word in enumerate(words) if word not in _BEFORE_OBJECT), len(words))
    return words[start : next((at for at in range(start, len(words)) if words[at] in _AFTER_OBJECT), None)]
