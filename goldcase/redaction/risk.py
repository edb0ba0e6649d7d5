"""How much a redacted case deserves a person's second look."""

import math
from typing import Any

from goldcase.redaction.document import Document
from goldcase.redaction.languages import Cues
from goldcase.redaction.spans import KEEP, Span
from goldcase.schemas.documents import strings


def doubt_left(document: Document, found: list[Span], replaced: list[Span]) -> float:
    """The chance that a word or code that stayed is personal after all."""
    gone = bytearray(len(document.text))
    for span in replaced:
        gone[span.start : span.end] = b"\1" * (span.end - span.start)
    doubts = [(word.start, word.key, chance) for word, chance in document.name_chances.items()]
    doubts += [
        (span.start, document.text[span.start : span.end], span.doubt) for span in found if span.entity_type == KEEP
    ]
    # A word that is quoted ten times is one doubt.
    by_word = {word: chance for start, word, chance in sorted(doubts, key=lambda doubt: doubt[2]) if not gone[start]}
    return 1 - math.prod(1 - chance for chance in by_word.values())


def assess(redacted: Any, doubt: float, repairs: int, cues: Cues) -> tuple[int, list[str]]:
    """A score by which cases are ranked, highest first, and the sensitive subjects that the case touches.

    A story can identify someone with every name gone, and what needed one repair may need another. No model measures
    either, so each counts as an even chance.
    """
    text = "\n".join(strings(redacted))
    subjects = [name.partition(".")[2] for name in cues.written if name.startswith("sensitive.")]
    flags = [subject for subject in subjects if cues.pattern(rf"\b<sensitive.{subject}>\b").search(text)]
    return round(100 * (1 - (1 - doubt) / 2 ** (len(flags) + bool(repairs)))), flags
