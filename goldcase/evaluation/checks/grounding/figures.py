"""Whether the case supports an amount of money, a percentage or a measure."""

from itertools import takewhile

from goldcase.evaluation.checks.grounding import arithmetic
from goldcase.evaluation.checks.grounding.grounds import Grounds, Mention
from goldcase.evaluation.checks.matching import HALF_A_CENT
from goldcase.evaluation.checks.trial import Outcome
from goldcase.evaluation.wording.sentences import FUNCTION_WORDS, stems, word_set
from goldcase.evaluation.wording.values import Value, same_currency
from goldcase.evaluation.wording.verbs import BENEFITS, REFUND

_GIFTS = BENEFITS - REFUND - stems(["upgrade", "replacement"])
_MEASURES = word_set(
    "degrees f c kg kilos kilograms grams lb lbs oz cm mm inches feet metres meters km miles ml litres liters gb mb tb "
    "mbps w watts v volts kwh points"
)
_FEW_ENOUGH = 6
"""Among the sums of more amounts than this, almost any figure turns up by chance."""


def money(grounds: Grounds, mention: Mention) -> Outcome:
    value = mention.value
    if not value.high or _is_known(grounds, value, mention.number):
        return "passed"
    if not _fits_currency(grounds, value):
        # A policy's own currency is only a hint, as a shop may sell in several.
        is_hint = not grounds.currencies and any(one.high == value.high for one in grounds.known("money"))
        return "unscored" if is_hint else "failed"
    own = [one.high for one in grounds.known("money") if same_currency(one.name, value.name)]
    if mention.is_rough and any(abs(one - value.high) <= one / 10 for one in own):
        return "passed"
    if outcome := _by_arithmetic(grounds, mention, own):
        return outcome
    # A number whose key names no unit, or an amount in cents as payment services keep it.
    is_bare = any(one.high == value.high for one in grounds.known("number")) or arithmetic.cents(value.high) in own
    may_be_known = is_bare or (not _is_gift(mention) and grounds.may_be_from_policy(mention))
    return "unscored" if may_be_known else "failed"


def _is_known(grounds: Grounds, value: Value, number: int) -> bool:
    def is_it(one: Value) -> bool:
        if abs(one.high - value.high) >= HALF_A_CENT:
            return False
        return same_currency(one.name, value.name) if one.name else _fits_currency(grounds, value)

    return any(map(is_it, grounds.known("money"))) or any(
        is_it(one.value) for one in grounds.from_policy("money", number)
    )


def _fits_currency(grounds: Grounds, value: Value) -> bool:
    currencies = grounds.currencies or grounds.trial.policy.currencies
    return not currencies or any(same_currency(value.name, one) for one in currencies)


def _by_arithmetic(grounds: Grounds, mention: Mention, own: list[float]) -> Outcome | None:
    amount, said = mention.value.high, grounds.said
    counts = grounds.firm.counts | grounds.told.counts | said.counts
    if "year" in mention.after[:3] or "annually" in mention.after[:1]:
        counts.add(12)
    percents = {one.high for one in (*grounds.known("percent"), *said.values["percent"])}
    rates = [one.value.high for one in grounds.from_policy("money", mention.number)]
    stated = _stated_nearby(grounds, mention)
    if arithmetic.is_multiple(amount, [*rates, *stated[:2]], counts, percents):
        return "passed"
    if _is_gift(mention):
        return "failed"  # a gift is not the sum of anything
    own = list(dict.fromkeys(own)) if len(own) > _FEW_ENOUGH else own
    for few in (stated[:_FEW_ENOUGH], [*rates, *own] if len(own) <= _FEW_ENOUGH else []):
        if arithmetic.is_total(amount, few) or arithmetic.is_multiple(amount, few, counts, percents):
            return "passed"
    groups = grounds.firm.groups
    for many in ([*map(sum, groups), *rates, *own], stated, *groups):
        if arithmetic.is_total(amount, many) or arithmetic.takes_two_steps(amount, many, counts, percents):
            return "unscored"
    return None


def _stated_nearby(grounds: Grounds, mention: Mention) -> list[float]:
    """The reply's nearest amounts that can be parts of this one: the earlier ones, and the known ones."""
    found: list[float] = []
    bare = {one.high for one in grounds.known("number")}
    reach = range(max(0, mention.number - 30), min(len(grounds.trial.reply), mention.number + 30))
    for number in sorted(reach, key=lambda number: abs(number - mention.number)):
        for place, other in grounds.trial.reply[number].values.items():
            is_new = other.unit == "money" and other.high != mention.value.high and found.count(other.high) < 2
            is_earlier = (number, place) < (mention.number, mention.place)
            if is_new and (is_earlier or _is_known(grounds, other, number) or other.high in bare):
                found.append(other.high)
            if len(found) == arithmetic.MOST_IN_ANY_SUM:
                return found
    return found


def _is_gift(mention: Mention) -> bool:
    """`a $50 store credit`, `a voucher for $50`"""
    nouns = list(takewhile(lambda word: word not in FUNCTION_WORDS, mention.after[:3]))
    nouns += mention.before[-2:-1] if mention.before[-1:] in (["of"], ["for"], ["worth"]) else []
    return bool(stems(nouns) & _GIFTS) and nouns[:2] != ["credit", "card"]


def percent(grounds: Grounds, mention: Mention) -> Outcome:
    figure = mention.value.high
    if figure == 100 and {"off", "discount"}.isdisjoint(mention.after[:1]):
        return "passed"  # `I understand 100%`
    known = [*grounds.known("percent"), *(one.value for one in grounds.from_policy("percent", mention.number))]
    if any(figure in (one.low, one.high, 100 - one.high) for one in known):
        return "passed"
    sums = [one.high for one in grounds.known("money")][: arithmetic.MOST_IN_ANY_SUM]
    is_share = any(abs(100 * part / whole - figure) < 0.5 for part in sums for whole in sums if whole > part)
    return "unscored" if is_share and "off" not in mention.after[:1] else "failed"


def number(grounds: Grounds, mention: Mention) -> Outcome:
    """A measure must be on record. Of other bare numbers, most count what the reply itself lists."""
    value, is_measure = mention.value, not _MEASURES.isdisjoint(mention.after[:1])
    if (not is_measure and value.high < 100) or value.high == grounds.today.year:
        return "passed"
    known = [one.high for unit in ("number", "money") for one in grounds.known(unit)]
    if value.high in known or grounds.has_code(f"{value.high:.10g}"):
        return "passed"
    if any(one.value.high == value.high for one in grounds.trial.policy.all):
        return "passed"
    nearby = grounds.trial.reply[max(0, mention.number - 2) : mention.number + 3]
    known = [*known, *(one.high for sentence in nearby for one in sentence.values.values() if one != value)]
    if not is_measure:
        return "unscored"
    is_derived = arithmetic.is_total(value.high, known) or arithmetic.is_multiple(
        value.high, known, grounds.firm.counts, []
    )
    # `450°F (230°C)` gives one measure twice.
    is_converted = any(one.unit == "number" and one != value for one in mention.sentence.values.values())
    return "failed" if not (is_derived or is_converted) else "unscored"
