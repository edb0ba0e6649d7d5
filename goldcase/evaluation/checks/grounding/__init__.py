"""Whether the case supports each amount, period, date, promised day, code, address and link in the reply."""

import re
from collections.abc import Iterator

from goldcase.evaluation.checks.grounding import figures, times
from goldcase.evaluation.checks.grounding.grounds import Grounds, Mention
from goldcase.evaluation.checks.trial import Finding, Outcome, Trial, verdict
from goldcase.evaluation.wording.sentences import FUNCTION_WORDS, word_set

_BY_UNIT = {
    "money": figures.money,
    "percent": figures.percent,
    "number": figures.number,
    "period": times.period,
    "date": times.calendar_date,
    "time": times.time_of_day,
}
_COMPOUND = re.compile(r"(?=.*-)(?:(?:[A-Z]{2,}|\d{1,2}[A-Z]*)(?:-|$))+")
_WORDS_TO_WEIGH = times.DAY_WORDS | {"code", "ending"}
_OFFERING = word_set("use enter apply with promo discount coupon")
_NO_CODES = FUNCTION_WORDS | word_set("below above field box shown given sent provided applied expired")
_AFTER_A_CODE = word_set("at for on to when")


def supported(trial: Trial) -> Iterator[Finding]:
    if not trial.reply:
        return
    grounds, found = Grounds(trial), list[tuple[Outcome, str]]()
    for number, sentence in enumerate(trial.reply):
        found += [
            (_weigh_value(grounds, Mention(number, sentence, at)), str(one)) for at, one in sentence.values.items()
        ]
        for place, word in enumerate(sentence.words) if sentence.vocabulary & _WORDS_TO_WEIGH else ():
            if word in _WORDS_TO_WEIGH:
                found.append(_weigh_word(grounds, Mention(number, sentence, place), word))
    faults = [f"unsupported: {what}" for outcome, what in found if outcome == "failed"]
    doubts = {
        f"perhaps unsupported: {what}": f"Do the thread, the records or the policy support this in the reply: {what}?"
        for outcome, what in found
        if outcome == "unscored"
    }
    yield from verdict("grounding", faults, doubts)


def _weigh_value(grounds: Grounds, mention: Mention) -> Outcome:
    value = mention.value
    if value.unit in _BY_UNIT:
        outcome = _BY_UNIT[value.unit](grounds, mention)
        return "unscored" if outcome == "failed" and grounds.may_be_misread(mention) else outcome
    if (grounds.has_link if value.unit == "link" else grounds.has_code)(value.name):
        return "passed"
    # `under-25s` and `3-night` look like codes, but are words around a small number.
    return "unscored" if value.unit == "code" and _COMPOUND.fullmatch(value.name) else "failed"


def _weigh_word(grounds: Grounds, mention: Mention, word: str) -> tuple[Outcome, str]:
    if word in times.DAY_WORDS:
        return times.named_day(grounds, mention)
    code = _code_after(mention, word)
    return "failed" if code and not grounds.has_code(code) else "passed", code.upper()


def _code_after(mention: Mention, word: str) -> str:
    """One that only its place gives away: `use code WELCOME`, `the card ending in 4242`."""
    words, values = mention.sentence.words, mention.sentence.values
    place = mention.place + (
        2 if word == "ending" and words[mention.place + 1 : mention.place + 2] in (["in"], ["with"]) else 1
    )
    if place >= len(words) or (word == "code" and _OFFERING.isdisjoint(mention.before[-3:])):
        return ""
    if value := values.get(place):
        return f"{value.high:04.0f}" if value.unit == "number" and (word == "code" or value.high > 31) else ""
    stands_alone = all(following in _AFTER_A_CODE for following in words[place + 1 : place + 2])
    return words[place] if word == "code" and words[place] not in _NO_CODES and stands_alone else ""
