"""Whether a reply says a label's phrase, and whether it asks for something."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from goldcase.evaluation.wording import sentences
from goldcase.evaluation.wording.sentences import (
    CONDITIONS,
    DETERMINERS,
    FUNCTION_WORDS,
    MODALS,
    NEGATORS,
    PREPOSITIONS,
    VALUE,
    Sentence,
    Stance,
    is_adverb,
    is_past,
    stem,
    word_set,
)
from goldcase.evaluation.wording.values import Value, same_currency

Likeness = Literal["same", "near"] | None
Term = str | Value

_HAND_OVER = word_set(
    "send provide share give tell confirm supply verify forward resend include reply respond state specify remind "
    "type read upload attach paste quote repeat write email pass drop know sending providing sharing confirming"
)
_WANT = word_set("need require ask request want needed")
_THROUGH = word_set("to and until till through")
_WORDS_FOR_ID = word_set("id number no reference ref num")
_STARTS_ANOTHER_PHRASE = PREPOSITIONS - word_set("for with over back of through as") | CONDITIONS | {"that", "using"}
_MAY_FOLLOW = FUNCTION_WORDS | word_set("handy ready first used associated linked shown thanks")


@lru_cache(2**12)
def _terms(phrase: str) -> list[list[Term]]:
    return [[one.values.get(at, word) for at, word in enumerate(one.words)] for one in sentences.read(phrase)]


def is_one_value(phrase: str) -> bool:
    return [[isinstance(term, Value) for term in terms] for terms in _terms(phrase)] == [[True]]


def stances(reply: list[Sentence], phrase: str) -> set[Stance | Literal["near"]]:
    """How each mention of the phrase stands. `near` is one that only resembles it, as `ships` does `shipped`."""
    parts = [set(_mentions(reply, terms)) for terms in _terms(phrase)]
    return set.intersection(*parts) if parts else set()


def _mentions(reply: list[Sentence], terms: list[Term]) -> Iterator[Stance | Literal["near"]]:
    # A token is given away even by a sentence that denies something of it.
    always_counts = any(term.unit in ("token", "address", "link", "code") for term in terms if isinstance(term, Value))
    is_negative = terms[0] in NEGATORS
    for sentence in reply:
        for start, end, likeness in _places(sentence, terms):
            if likeness == "near":
                yield "near"
            elif always_counts or is_negative:
                yield "stated"
            else:
                yield sentence.stance(start, end)
        if len(terms) == 1 and isinstance(terms[0], str) and {f"non{terms[0]}", f"un{terms[0]}"} & sentence.vocabulary:
            yield "denied"


def _places(sentence: Sentence, terms: list[Term]) -> Iterator[tuple[int, int, Likeness]]:
    words, first = sentence.words, terms[0]
    if isinstance(first, Value):
        starts = [place for place, word in enumerate(words) if word == VALUE or word[0].isdigit()]
    else:
        starts = [place for place, word in enumerate(words) if word[0] == first[0]]
    for start in starts:
        place, number, is_exact = start, 0, True
        while number < len(terms) and place < len(words):
            if likeness := _likeness(terms[number], sentence.values.get(place, words[place])):
                place, number, is_exact = place + 1, number + 1, is_exact and likeness == "same"
            elif step := _loose_step(terms, number, words[place : place + 2]):
                place, number = place + step[0], number + step[1]
            else:
                break
        if number == len(terms):
            yield start, place, "same" if is_exact else "near"


def _loose_step(terms: list[Term], number: int, words: list[str]) -> tuple[int, int] | None:
    """How many words and terms to pass, where the two differ in a way that changes nothing."""
    term, word = terms[number], words[0]
    previous, following = terms[number - 1] if number else None, terms[number + 1] if number + 1 < len(terms) else None
    # `e-mail` is `email`, and `call back` is `callback`, whichever side has the gap.
    if term == "".join(words):
        return 2, 1
    if following and word.removesuffix("s") == f"{term}{following}":
        return 1, 2
    # `1pm to 6pm` is `between 1pm and 6pm`, and `1pm-6pm`.
    if isinstance(previous, Value) and term in _THROUGH and isinstance(following, Value):
        return (1 if word in _THROUGH else 0), 1
    if isinstance(previous, Value) and word in _THROUGH and isinstance(term, Value):
        return 1, 0
    # `not eligible` is said by `not currently eligible` and `will not be eligible`.
    return (1, 0) if previous and (is_adverb(word) or (previous in NEGATORS and word in ("be", "been"))) else None


def _likeness(wanted: Term, given: Term) -> Likeness:
    if isinstance(wanted, Value) and isinstance(given, Value):
        return _of_values(wanted, given)
    if isinstance(wanted, Value) or isinstance(given, Value):
        return None
    if wanted == given or {wanted, given} in ({"non", "not"}, {"a", "an"}):
        return "same"
    if stem(wanted) != stem(given) or wanted in FUNCTION_WORDS:
        return None
    # `refund` is also said by `refunds` and `refunded`, but `refunded` and `refundable` are not said by `refund`.
    forms = _form(wanted), _form(given)
    return "same" if forms[0] == forms[1] or (forms[0] == "plain" and forms[1] in ("past", "ing")) else "near"


def _form(word: str) -> str:
    if is_past(word) or word.removesuffix("s").endswith("ing"):
        return "past" if is_past(word) else "ing"
    ending = word.removeprefix(stem(word).removesuffix("i"))
    return "plain" if ending in ("", "e", "s", "es", "y", "ies") else ending.removesuffix("s").removesuffix("e")


def _as_number(value: Value) -> Value:
    """Five digits in a row are read as a code, but `23553` is also `23,553`."""
    is_digits = value.unit == "code" and value.name.isdecimal()
    return Value("number", float(value.name), float(value.name)) if is_digits else value


def _of_values(wanted: Value, given: Value) -> Likeness:
    if wanted.unit != given.unit:
        wanted, given = _as_number(wanted), _as_number(given)
    if wanted.unit == "date":
        return "same" if same_day(wanted, given) else None
    if wanted.unit == "time":
        return "same" if given.unit == "time" and {wanted.low, wanted.high} & {given.low, given.high} else None
    if wanted.unit == "link" == given.unit:
        return "same" if f"{given.name}/".startswith(f"{wanted.name}/") else None
    if wanted.unit not in ("money", "percent", "period", "number"):
        return "same" if wanted.name.replace("-", "") in (given.name.replace("-", ""), *given.name.split("-")) else None
    if wanted.unit == "period" == given.unit:
        if wanted.days == given.days or wanted.days == (given.days[1],) * 2:
            return "near" if wanted.in_business_days and not given.in_business_days else "same"
        return (
            "near"
            if all(abs(one / other - 1) < 0.02 for one, other in zip(wanted.days, given.days, strict=True) if other)
            and given.high
            else None
        )
    if wanted.unit == "number" == given.unit and wanted.low == wanted.high == given.high != given.low:
        return "near"  # `from 5 to 8`
    if given.unit not in ("money", "percent", "period", "number") or (wanted.low, wanted.high) != (
        given.low,
        given.high,
    ):
        return None
    if wanted.unit == "number" or (wanted.unit == given.unit and same_currency(wanted.name, given.name)):
        return "same"
    return "near" if given.unit == "number" and wanted.unit in ("money", "period") and given.high > 9 else None


def are_alike(one: Value, other: Value) -> bool:
    return bool(_of_values(one, other) or _of_values(other, one))


def same_day(one: Value, other: Value) -> bool:
    return any(
        mine[1:] == theirs[1:] and (mine.year == theirs.year or None in (mine.year, theirs.year))
        for mine in one.readings
        for theirs in other.readings
    )


def is_request(sentence: Sentence) -> bool:
    """Whether it may ask the customer for anything. It errs towards yes."""
    return sentence.mark == "?" or not sentence.vocabulary.isdisjoint(_HAND_OVER | _WANT | {"please", "kindly"})


def asks_for(reply: list[Sentence], thing: str) -> bool:
    """`I need your order ID` asks for an order number. `Thanks for the order ID, what is your email?` does not."""
    terms = [term for part in _terms(thing) for term in part if term not in DETERMINERS and term != "s"]
    if terms[-2:] in (["email", "address"], ["mail", "address"]):
        terms.pop()
    names_an_id = len(terms) > 1 and terms[-1] in _WORDS_FOR_ID
    lead_in: list[str] = []  # `Please send the following:` goes on in the items of a list
    for sentence in reply if terms else ():
        words = sentence.words
        for start, end, _ in _places(sentence, terms[:-1] if names_an_id else terms):
            following = words[end : end + 2]
            if following[:1] == ["confirmation"] and names_an_id:
                end, following = end + 1, following[1:]
            if following and (following[0] in _WORDS_FOR_ID or following[0] in ("numbers", "ids", "address")):
                end += 1
            elif names_an_id and words[start - 1 : start] != ["which"] and words[start - 3 : start - 1] not in _ID_OF:
                continue
            if _is_wanted(sentence, start, end, lead_in):
                return True
        if sentence.mark == ":":
            lead_in = words
        elif not sentence.vocabulary.isdisjoint(("i", "we", "thank", "thanks")):
            lead_in = []
    return False


_ID_OF = [[word, "of"] for word in _WORDS_FOR_ID]


def _is_wanted(sentence: Sentence, start: int, end: int, lead_in: list[str]) -> bool:
    after, is_question = sentence.after(end - 1), sentence.mark == "?"
    if after and after[0] not in _MAY_FOLLOW:
        return False  # part of another thing, such as a password reset link
    if after[:1] == [VALUE] or after[:2] == ["is", VALUE]:
        return False  # the reply gives it
    words = [*lead_in, *sentence.words[:start]]
    is_subject = start < 3 and NEGATORS.isdisjoint(after) and "you" not in words
    if is_subject and ({"required", "needed", "help"} & set(after[:3]) or sentence.words[end:] == ["please"]):
        return True
    if "without" in words[-2:]:
        return "not" in sentence.vocabulary or "unable" in sentence.vocabulary
    if words[-3:-1] in _ID_OF:
        words = words[:-3]
    # Walk back to the verb that has the thing as its object, past the other items of a list.
    for place in reversed(range(len(words))):
        word, earlier = words[place], words[max(0, place - 5) : place]
        if place >= len(lead_in):
            earlier = sentence.before(place - len(lead_in))
        subject = next((one for one in reversed(earlier) if one in ("i", "we", "you")), "")
        is_noun = bool(earlier) and earlier[-1] in DETERMINERS
        if word in ("what", "which"):
            return is_question or not _HAND_OVER.isdisjoint(earlier)
        if word in _WANT and not is_noun:
            return subject != "you" and NEGATORS.isdisjoint(earlier)
        if word in _HAND_OVER and not is_noun:
            is_own = subject in ("i", "we") and _WANT.isdisjoint(earlier) and not (is_question and word == "know")
            return not is_own and NEGATORS.isdisjoint(earlier) and earlier[-1:] != ["for"]
        if word in ("have", "get", "take", "grab"):
            is_polite = not MODALS.isdisjoint(earlier[:1]) or earlier[:1] == ["do"]
            return (is_question and is_polite) or earlier[-2:] == ["help", "to"] or earlier[:1] == ["once"]
        if word == "for" and earlier[-1:] not in (["ask"], ["you"]):
            return False
        # `Send a photo of the lamp and your order ID` asks for both, but `a photo with it in view` does not.
        is_listed = not {"and", "plus"}.isdisjoint(words[place:])
        if word in ("i", "we") or (word in _STARTS_ANOTHER_PHRASE and not is_listed):
            return False
        if word in ("reset", "change", "update", "enter", "use", "check", "try", "keep", "choose") and not is_noun:
            return False
    return is_question and len(sentence.words) <= end + 1 and start < 3
