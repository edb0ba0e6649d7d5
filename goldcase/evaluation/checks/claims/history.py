"""What had been done before the agent's turn, by the records and the thread. Deeds are given as stems."""

from collections.abc import Iterable
from functools import cached_property

from goldcase.evaluation.checks.toolbox import words_of
from goldcase.evaluation.checks.trial import Trial
from goldcase.evaluation.wording import statements
from goldcase.evaluation.wording.sentences import NEGATORS, is_past, overlap, stem, stems, word_set
from goldcase.evaluation.wording.statements import Statement
from goldcase.evaluation.wording.verbs import BENEFITS, CANCEL, SHIPPING, VAGUE

_NOT_DONE = NEGATORS | word_set("false pending requested denied rejected declined failed awaiting eligible unavailable")
_ABOUT_A_DEED = word_set("status state id at on date amount number is was last")
_WISHES = word_set("want like need please be get can could")
_LONGEST_STATUS = 12


class History:
    def __init__(self, trial: Trial) -> None:
        self._trial = trial

    def shows(self, deeds: Iterable[str]) -> bool:
        return bool(overlap(deeds, self._done))

    def hints_at(self, words: Iterable[str]) -> bool:
        """Whether the records or the customer mention one of them at all."""
        return bool(overlap(words, self._mentioned))

    @cached_property
    def has_status(self) -> bool:
        return any(path[-1:] == ("status",) for path, _ in self._leaves)

    def customer_says(self, statement: Statement) -> bool:
        """`Your flight was cancelled` may only repeat the customer, whose word code can neither prove nor doubt."""
        return statement.form in ("perfect", "state") and any(
            statement.verb not in VAGUE - SHIPPING or bool(stems(statement.head) & sentence.topic)
            for sentence in self._trial.thread(staff=False)
            for place, word in enumerate(sentence.words)
            if is_past(word) and stem(word) == statement.verb
            if sentence.stance(place, place + 1) == "stated" and _WISHES.isdisjoint(sentence.before(place))
        )

    @cached_property
    def _leaves(self) -> list[tuple[tuple[str, ...], list[str]]]:
        """Each leaf that is not empty, false or zero, with its words."""
        filled = ((path, leaf) for path, leaf in self._trial.fields if leaf)
        return [(path, words_of(leaf) if isinstance(leaf, str) else []) for path, leaf in filled]

    @cached_property
    def _done(self) -> frozenset[str]:
        """From values such as `status: cancelled`, keys such as `refunded_at` and `refund.id`, and earlier mails."""
        undone = {path[:-1] for path, words in self._leaves if len(path) > 2 and not _NOT_DONE.isdisjoint(words)}
        found: set[str] = set()
        for path, words in self._leaves:
            if path[:-1] in undone or not _NOT_DONE.isdisjoint(words) or len(words) > _LONGEST_STATUS:
                continue
            if deeds := [word for word in words if is_past(word) or word == "transit"]:
                found |= stems(deeds) | (stems(words) & BENEFITS)
            for key in map(words_of, path[1:][-2:]):
                named = [word for word in key if word not in _ABOUT_A_DEED]
                # A bare `refund: 84.2` could be a quote, but `refund_id` and `refund: {...}` are a refund's own record.
                is_record = len(named) == 1 and stem(named[0]) in BENEFITS | CANCEL and (len(key) > 1 or len(path) > 2)
                if is_record or (named and is_past(named[-1])):
                    found |= stems(named[-1:]) - (VAGUE - SHIPPING - BENEFITS) | stems(named) & BENEFITS
        for sentence in self._trial.thread(staff=True):
            for earlier in statements.find(sentence):
                if earlier.form != "promise":
                    found |= {earlier.verb, *(stems(earlier.head) if earlier.verb in VAGUE else ())}
        return frozenset(found)

    @cached_property
    def _mentioned(self) -> frozenset[str]:
        in_records = stems(word for path, words in self._leaves for word in (*words_of(" ".join(path)), *words))
        return in_records.union(*(sentence.topic for sentence in self._trial.thread(staff=False)))
