"""Detectors: each reads a whole ticket and returns ranked spans, knowing nothing of what the others found."""

from collections.abc import Callable, Iterable
from typing import Any

from presidio_analyzer import EntityRecognizer
from presidio_analyzer.nlp_engine import NlpArtifacts

from goldcase.redaction.document import Document
from goldcase.redaction.spans import Span


class Detector(EntityRecognizer):
    """A function from a document to spans, as a Presidio recognizer."""

    def __init__(self, name: str, find: Callable[[Document], Iterable[Span]]) -> None:
        super().__init__([name], name=name)
        self._find = find

    def load(self) -> None:
        """Models read a whole batch of tickets before the engine runs."""

    def analyze(self, text: str, entities: list[str], nlp_artifacts: NlpArtifacts) -> list[Any]:
        assert isinstance(nlp_artifacts, Document)
        return list(self._find(nlp_artifacts))
