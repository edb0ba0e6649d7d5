"""What the reply must say, must not say and must not ask for."""

from collections.abc import Iterator

from goldcase.evaluation import rubric
from goldcase.evaluation.checks import descriptions
from goldcase.evaluation.checks.toolbox import words_of
from goldcase.evaluation.checks.trial import Finding, Outcome, Trial
from goldcase.evaluation.wording import phrases, sentences, statements
from goldcase.evaluation.wording.verbs import CANCEL, REFUND, SEND
from goldcase.schemas.documents import leaves


def phrases_said(trial: Trial) -> Iterator[Finding]:
    for rule, expected in enumerate(trial.expectations):
        demands = [[item] for item in expected.must_include] + expected.must_include_any
        checked = [("missing", " | ".join(items), _included(trial, items)) for items in demands if trial.owes_work]
        checked += [("said", item, _left_out(trial, item)) for item in expected.must_not_include]
        checked += [("asked for", item, _not_asked(trial, item)) for item in expected.must_not_ask]
        for fault, item, outcome in checked:
            what = {"passed": "", "unscored": f"perhaps {fault}: {item}", "failed": f"{fault}: {item}"}[outcome]
            yield Finding("facts", outcome, what, rule=rule)


def _included(trial: Trial, items: list[str]) -> Outcome:
    found = {stance for item in items for stance in phrases.stances(trial.reply, item)}
    if "stated" in found:
        return "passed"
    if all(not rubric.is_literal(item) and descriptions.is_contradicted(trial.reply, item) for item in items):
        return "failed"
    is_plain = all(map(rubric.is_literal, items)) and found <= {"denied"}
    is_paraphrased = not found and any(_is_paraphrased(trial, item) for item in items if not rubric.is_quoted(item))
    return "failed" if (is_plain and not is_paraphrased) or not trial.reply else "unscored"


def _is_paraphrased(trial: Trial, item: str) -> bool:
    """The same words in another order, as in `a link to reset it`, or another verb for the deed: `dispatched`."""
    read = sentences.read(item)
    if len(read) != 1 or not (wanted := read[0].topic) or not sentences.NEGATORS.isdisjoint(read[0].words):
        return False
    if values := read[0].values.values():  # `450°F` as `450 degrees`
        return all({"stated", "near"} & phrases.stances(trial.reply, str(value)) for value in values)
    if _gives_its_value(trial, wanted):
        return True
    if len(wanted) > 1:
        return any(all(any(said.startswith(word) for said in one.topic) for word in wanted) for one in trial.reply)
    told = {
        statement.verb
        for sentence in trial.reply
        for statement in statements.find(sentence)
        if statement.form != "promise"
    }
    return any(wanted <= group and told & group for group in (CANCEL, REFUND, SEND))


def _gives_its_value(trial: Trial, wanted: frozenset[str]) -> bool:
    """`Your 1 June bill` says `next bill`, where the record's next_bill is 1 June."""
    named = (
        str(leaf)
        for path, leaf in leaves(trial.records)
        if path and (key := sentences.stems(words_of(path[-1]))) and key <= wanted
    )
    is_in_part = len(wanted) > 1 and any(wanted & sentence.topic for sentence in trial.reply)
    return is_in_part and any(
        phrases.is_one_value(leaf) and "stated" in phrases.stances(trial.reply, leaf) for leaf in named
    )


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
