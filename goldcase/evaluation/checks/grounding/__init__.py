"""Whether the case supports each amount, period, date, promised day, code, address and link in the reply."""

from collections.abc import Iterator

from goldcase.evaluation.checks.grounding import figures, times
from goldcase.evaluation.checks.grounding.grounds import Grounds, Mention
from goldcase.evaluation.checks.policy_values import WITHOUT_CHARGE, topic_at
from goldcase.evaluation.checks.toolbox import words_of
from goldcase.evaluation.checks.trial import Finding, Outcome, Trial, verdict
from goldcase.evaluation.wording.sentences import FUNCTION_WORDS, NEGATORS, overlap, stems, word_set

_BY_UNIT = {
    "money": figures.money,
    "percent": figures.percent,
    "number": figures.number,
    "period": times.period,
    "date": times.calendar_date,
    "time": times.time_of_day,
}
_ENDLESS = word_set("lifetime lifelong unlimited")
_WORDS_TO_WEIGH = times.DAY_WORDS | _ENDLESS | {"code", "ending", "free", "complimentary", "us", "house"}
_OFFERING = word_set("use enter apply with promo discount coupon")
_NO_CODES = FUNCTION_WORDS | word_set("below above field box shown given sent provided applied expired")
_BLAME = stems("mistake error fault delay mix".split())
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
    doubts = [f"perhaps unsupported: {what}" for outcome, what in found if outcome == "unscored"]
    yield from verdict("grounding", faults, doubts)


def _weigh_value(grounds: Grounds, mention: Mention) -> Outcome:
    value = mention.value
    if value.unit in ("money", "period", "percent") and grounds.is_misapplied(mention):
        return "failed"
    if value.unit == "period" and mention.after[:1] == ["old"] and grounds.has_code(f"{value.high:.10g}"):
        return "passed"  # an age is written without its unit as often as with it
    if value.unit in _BY_UNIT:
        return _BY_UNIT[value.unit](grounds, mention)
    return "passed" if (grounds.has_link if value.unit == "link" else grounds.has_code)(value.name) else "failed"


def _weigh_word(grounds: Grounds, mention: Mention, word: str) -> tuple[Outcome, str]:
    if word in times.DAY_WORDS:
        return times.named_day(grounds, mention)
    if word in _ENDLESS:
        is_said = mention.sentence.stance(mention.place, mention.place + 1) == "stated" and mention.sentence.mark != "?"
        return "failed" if is_said and not grounds.has_code(word) else "passed", word
    if word not in ("code", "ending"):
        return _weigh_gift(grounds, mention, word), "that it is free"
    code = _code_after(mention, word)
    return "failed" if code and not grounds.has_code(code) else "passed", code.upper()


def _weigh_gift(grounds: Grounds, mention: Mention, word: str) -> Outcome:
    """`A free month` and `it is on us` give something away, which `feel free` and `count on us` do not."""
    before, trial = mention.before, grounds.trial
    is_gift = {
        "free": before[-1:] in (["a"], ["for"]) or mention.after[:2] == ["of", "charge"],
        "complimentary": True,
        "us": before[-2:] in (["is", "on"], ["are", "on"], ["be", "on"]) and bool(stems(before) - _BLAME),
        "house": before[-2:] == ["on", "the"],
    }[word]
    if not is_gift or not NEGATORS.isdisjoint(before) or mention.sentence.mark == "?":
        return "passed"
    cited = [clause for one in trial.expectations for clause in one.clauses]
    topic = topic_at(trial.reply, mention.number) - {"free", "charg"}
    if any(clause in cited or overlap(topic, words) for clause, words in trial.policy.free):
        return "passed"
    is_on_record = grounds.firm.words & WITHOUT_CHARGE or any(not one.high for one in grounds.firm.values["money"])
    is_the_work = overlap(topic, stems(word for call in trial.writes for word in words_of(call.tool)))
    return "unscored" if is_on_record or is_the_work or not cited else "failed"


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
