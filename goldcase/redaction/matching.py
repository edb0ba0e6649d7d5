"""Running patterns over a passage, each only where it could match."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import ahocorasick
import regex
from presidio_analyzer import EntityRecognizer, RecognizerResult

from goldcase.redaction.passage import DIGIT, Passage, Span, remembered

Check = Callable[[regex.Match[str]], bool]


class Recognizer(EntityRecognizer):
    """A pattern whose `value` group, or else whole match, is personal if `check` agrees.

    It is tried only on a text that holds one of the `hint`s, in lower case, and at least `digits` digits.
    Presidio's own PatternRecognizer has no groups, and compares every pair of its matches.
    """

    name: str

    def __init__(
        self,
        name: str,
        kind: str,
        pattern: str,
        score: float,
        *,
        check: Check | None = None,
        form: str = "",
        hint: str = "",
        digits: int = 0,
    ) -> None:
        super().__init__([kind], name=name)
        self._source = pattern
        self.kind, self.score, self.check, self.form = kind, score, check, form
        self.hints, self.digits = hint.split("|") if hint else [], digits

    @cached_property
    def pattern(self) -> regex.Pattern[str]:
        return regex.compile(self._source, regex.IGNORECASE | regex.MULTILINE)

    def load(self) -> None:
        """There is no model to load."""

    def analyze(self, text: str, entities: list[str], nlp_artifacts: Any = None) -> list[RecognizerResult]:
        return [RecognizerResult(self.kind, *span, self.score) for span in self.find(text, lambda start, end: True)]

    def find(self, text: str, is_free: Callable[[int, int], bool]) -> Iterator[tuple[int, int]]:
        """A match that is refused, or already taken, may overlap a real one: the search goes on from inside it."""
        group, position = self.pattern.groupindex.get("value", 0), 0
        while match := self.pattern.search(text, position):
            free = [span for span in match.spans(group) if is_free(*span)]
            if free and (not self.check or self.check(match)):
                yield from free
                position = match.end()
            else:
                position = match.start() + 1


class Stage:
    """Recognizers that run together, in order."""

    def __init__(self, *recognizers: Recognizer) -> None:
        self._recognizers = recognizers
        self._hints = ahocorasick.Automaton()
        for hint in {hint for recognizer in recognizers for hint in recognizer.hints}:
            self._hints.add_word(hint, hint)
        self._hints.make_automaton()
        self._worth_trying = remembered(self._choose)

    def claim_in(self, passage: Passage) -> None:
        if passage.is_taken:
            return
        for recognizer in self._worth_trying(passage.text):
            for span in recognizer.find(passage.text, passage.is_free):
                passage.claim(Span(*span, recognizer.kind, recognizer.name, recognizer.score, form=recognizer.form))

    def _choose(self, text: str) -> list[Recognizer]:
        hints = {hint for _, hint in self._hints.iter(text.lower())} if len(self._hints) else set()
        digits = len(DIGIT.findall(text))
        return [
            recognizer
            for recognizer in self._recognizers
            if digits >= recognizer.digits and not (recognizer.hints and hints.isdisjoint(recognizer.hints))
        ]
