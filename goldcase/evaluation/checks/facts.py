"""What the reply must say, must not say and must not ask for."""

from collections.abc import Iterator

from goldcase.evaluation import rubric
from goldcase.evaluation.checks import descriptions
from goldcase.evaluation.checks.trial import Finding, Outcome, Trial
from goldcase.evaluation.wording import phrases, sentences, traces
from goldcase.evaluation.wording.sentences import overlap
from goldcase.schemas.label import Expectations

_SPELT = ("date", "time", "period", "number")
_FAULTS = {"must_not_include": "said", "must_not_ask": "asked for"}


def phrases_said(trial: Trial) -> Iterator[Finding]:
    for rule, expected in enumerate(trial.expectations):
        owed = demands(expected) if trial.owes_work else []
        checked = [("must_include_any" if one[1:] else "must_include", one, _included(trial, one)) for one in owed]
        checked += [("must_not_include", [item], _left_out(trial, item)) for item in expected.must_not_include]
        checked += [("must_not_ask", [item], _not_asked(trial, item)) for item in expected.must_not_ask]
        for field, items, outcome in checked:
            fault = f"{_FAULTS.get(field, 'missing')}: {' | '.join(items)}"
            if outcome == "unscored":
                yield Finding("facts", outcome, f"perhaps {fault}", rule=rule, question=rubric.question(field, items))
            else:
                yield Finding("facts", outcome, fault if outcome == "failed" else "", rule=rule)


def demands(expected: Expectations) -> list[list[str]]:
    """The reply must say one item of each."""
    return [[item] for item in expected.must_include] + expected.must_include_any


def _included(trial: Trial, items: list[str]) -> Outcome:
    if any("stated" in phrases.stances(trial.reply, item) for item in items):
        return "passed"
    return "failed" if not trial.reply or all(_is_surely_missing(trial, item) for item in items) else "unscored"


def _is_surely_missing(trial: Trial, item: str) -> bool:
    """Words can be put in other words, so their absence proves nothing. A value, a name or a quotation cannot."""
    if not rubric.is_literal(item):
        return descriptions.is_contradicted(trial.reply, item)
    if found := phrases.stances(trial.reply, item):
        return found == {"denied"}
    if rubric.is_quoted(item):
        return True
    read = sentences.read(item)
    if wanted := [value for sentence in read for value in sentence.values.values()]:
        # Number words and months are read in English only.
        wanted = [value for value in wanted if trial.is_english or value.unit not in _SPELT]
        return not all(traces.may_give(trial.reply, value, trial.today) for value in wanted)
    if all(sentence.mark == "?" for sentence in trial.reply):
        return True  # a reply that only asks has said nothing
    is_name = item.istitle() and item in str(trial.records)
    return is_name and not any(overlap(one.topic, said.topic) for one in read for said in trial.reply)


def _left_out(trial: Trial, item: str) -> Outcome:
    is_literal = rubric.is_literal(item)
    found = phrases.stances(trial.reply, item)
    if "stated" in found or (not rubric.is_quoted(item) and descriptions.is_done(trial.reply, item)):
        return "failed"
    return "passed" if not trial.reply or (is_literal and "unclear" not in found) else "unscored"


def _not_asked(trial: Trial, item: str) -> Outcome:
    if phrases.asks_for(trial.reply, item):
        return "failed"
    # A request could ask for the same thing in other words.
    return "unscored" if any(map(phrases.is_request, trial.reply)) or not trial.is_english else "passed"
