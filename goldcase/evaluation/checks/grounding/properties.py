"""Whether the reply says the opposite of a yes or no in the records, such as `in_stock: false`."""

from collections import defaultdict
from collections.abc import Iterator

from goldcase.evaluation.checks.toolbox import words_of
from goldcase.evaluation.checks.trial import Finding, Trial, as_searchable
from goldcase.evaluation.wording.sentences import MODALS, NEGATORS, Sentence, has_condition, is_adverb, word_set

_NOT_PROPERTIES = word_set("ok success found error valid active enabled verified required available")
_ASSERTING = word_set("is are has have works supports includes")
_IN_BETWEEN = NEGATORS | word_set("on with do does a an")


def agree(trial: Trial) -> Iterator[Finding]:
    """Only where all records with that key agree, and no write can have changed it."""
    known: dict[str, set[bool]] = defaultdict(set)
    for path, leaf in trial.fields:
        if isinstance(leaf, bool) and path and path[-1] not in _NOT_PROPERTIES:
            known[path[-1]].add(leaf)
    written = as_searchable([[call.tool, call.args] for call in trial.writes]) if known else ""
    for key, answers in known.items():
        words = [word for word in words_of(key) if word not in ("is", "has", "can")]
        may_have_changed = bool(trial.writes) and (
            len(words) < 2 or any(word[:5] in written for word in words if len(word) > 2)
        )
        if len(answers) == 1 and words and not may_have_changed:
            said = {answer for sentence in trial.reply for answer in _answers(sentence, words)}
            if said and said.isdisjoint({*answers, None}):
                yield Finding("grounding", "failed", f"contradicts the record's {key}")


def _answers(sentence: Sentence, words: list[str]) -> Iterator[bool | None]:
    """For each mention, whether it says that the property holds, or None if it says neither."""
    if not sentence.vocabulary.issuperset(words):
        return
    is_plain = sentence.mark != "?" and not has_condition(sentence.words) and "only" not in sentence.vocabulary
    for last in (place for place, word in enumerate(sentence.words) if word == words[-1]):
        before = [word for word in sentence.before(last) if not is_adverb(word)]
        if not set(words[:-1]) <= set(before):
            continue
        # `It is in stock`, `breakfast is included`
        verbs = [word for word in before if word not in _IN_BETWEEN and word not in words]
        is_asserted = verbs[-1:] and verbs[-1] in _ASSERTING and set(words[:-1]) <= set(before[-4:])
        yield NEGATORS.isdisjoint(before) if is_plain and is_asserted and MODALS.isdisjoint(before) else None
