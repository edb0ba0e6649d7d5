"""Whether a period or a date says when something will arrive, or only how long something is allowed."""

from goldcase.evaluation.wording.sentences import Sentence, is_past, stem, stems, word_set

FUTURE = word_set("will shall should expect expected due going estimated")
_ARRIVING = stems("arrive reach appear show land receive deliver ship dispatch expect hear".split())
_WORKING = stems(
    "process pay issue credit refund send answer respond reply contact post review complete call touch fix resolve see "
    "come".split()
)
_ALLOWING = word_set("can may must eligible allowed accepted accept")
_AROUND_TAKING = stems("take allow around roughly approximately usually normally typically anywhere please".split())
_NOUNS = word_set("delivery shipping refund refunds")
_NOT_BEFORE = word_set("for last past our a after inside outside beyond have has until")
_NOT_AFTER = word_set("ago old left window return warranty guarantee")


def is_forecast(sentence: Sentence, place: int) -> bool:
    """As in `it arrives in 5 days` and `we will call on Monday`, but not `we will keep your data until May`."""
    before, after = sentence.before(place), sentence.after(place)
    # `It can take 5 days`, but not `we take returns for 30 days`.
    if any(word in ("take", "takes", "allow") for word in before[-3:]) and stems(before[-2:]) <= _AROUND_TAKING:
        return True
    if sentence.is_conditional(place) or (not _ALLOWING.isdisjoint(before) and "expect" not in before):
        return False
    if not _NOT_BEFORE.isdisjoint(before[-1:]) or not _NOT_AFTER.isdisjoint(after[:1]):
        return False
    future = next((at for at, word in enumerate(before) if word in FUTURE), None)
    if future is None:
        return any(stem(word) in _ARRIVING for word in before if not is_past(word) and word not in _NOUNS)
    verbs = stems(before[future:])
    # `You will have it by Friday` and `it will be with you by Friday` have no verb of their own.
    return bool(verbs & (_ARRIVING | _WORKING)) or not verbs - stems(["account", "card", "bank", "money", "door"])


def is_lead_time(sentence: Sentence, place: int, heading: frozenset[str]) -> bool:
    """Whether a policy's period is how long something takes."""
    value, before = sentence.values[place], sentence.words[:place]
    if value.in_business_days or value.low != value.high or is_forecast(sentence, place):
        return True
    # `Shipping: 5 days` has no verb, and its heading may be all that says what the figure is.
    about = stems(before) | (heading if len(sentence.words) <= 6 else frozenset())
    return _ALLOWING.isdisjoint(before) and bool(about & (_ARRIVING | _WORKING | {"take"}) - {"refund"})
