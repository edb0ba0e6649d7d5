"""Having Privacy Filter read the lines that are in doubt, each once. The other detectors weigh what it saw.

Its own head passes over much that a support mail holds, such as a parent's address or a booking code. So a second
head, fitted on invented mail, reads the same hidden states.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import regex

from goldcase.models.privacy_filter import PrivacyFilter, Reading, softmax
from goldcase.redaction import networks
from goldcase.redaction.decoding import fold
from goldcase.redaction.detectors.labels import label_of
from goldcase.redaction.detectors.program_text import is_program_line
from goldcase.redaction.document import Document, Word
from goldcase.redaction.lexicon import is_slip, look_up
from goldcase.redaction.spans import Rank, Span
from goldcase.text import markers

WINDOW = 700
"""Characters read together: about as far as the model's attention reaches."""

FITTED = ("", "PERSON", "ADDRESS", "ID", "USERNAME", "SECRET", "BIRTH_DATE", "FACT")
"""What the second head tells apart."""

FAINT = 0.07

_SHAPELESS = {name: name for name in ("SECRET", "USERNAME", "BIRTH_DATE")} | {
    "secret": "SECRET",
    "private_email": "EMAIL",
}
_LINE = regex.compile(rf"[^\s>|][^\n]{{0,{WINDOW}}}(?<!\s)(?=\s|\Z)|\S{{1,{WINDOW}}}")
_HEADER = regex.compile(rf"(?i)(?:{markers.SENDER}|{markers.RECIPIENT}|sent|date){markers.COLON}.*(?:@|\d:\d\d)")
_CODE_LIKE = regex.compile(r"(?<![\w./-])(?=[\w./-]*(?:\d{3}|\d\p{L}|\p{L}[\d_@]|\d[./-]\d+[./-]))[\w@./-]*\w")
_MAY_BE_A_VALUE = regex.compile(r"(?!.*//).*\w")
_UNBROKEN = regex.compile(r"(?<![^\s\"'(<“:])[^\s\"'(<“:]{1,80}?(?=[.,;:!?)\"'>”]*(?:\s|\Z))")


class _Line(NamedTuple):
    start: int
    text: str
    lead: str
    """What the model sees before it: a line break, and a field's name."""


@cache
def model() -> PrivacyFilter:
    return PrivacyFilter()


def read(documents: Sequence[Document]) -> None:
    """Fill each document's `model_chances`."""
    head = networks.load("head")
    for document, reading in zip(documents, readings(documents, lambda states: judge(head, states)), strict=True):
        fill(document, reading)


def judge(head: networks.Network, states: np.ndarray) -> np.ndarray:
    return np.hstack([softmax(networks.scores(head, states)), model().chances(states)])


def fill(document: Document, reading: Reading) -> None:
    labels = [*FITTED, *model().labels]
    with_unread = np.vstack([reading.by_token.reshape(-1, len(labels)), np.zeros(len(labels))]).astype(np.float32)
    document.model_chances = dict(zip(labels, with_unread.T[:, reading.token_of_character], strict=True))


def readings(documents: Sequence[Document], reduce: Callable[[np.ndarray], np.ndarray]) -> Iterator[Reading]:
    """One for each document. A character that was not read has the token -1."""
    lines = [list(_lines_in_doubt(document)) for document in documents]
    windows = [list(_windows(some)) for some in lines]
    texts = list(dict.fromkeys(_text_of(window) for some in windows for window in some))
    seen = dict(zip(texts, model().read(texts, reduce), strict=True))
    for document, its_lines, its_windows in zip(documents, lines, windows, strict=True):
        by_line, by_token, count = {}, [], 0
        for window in its_windows:
            reading = seen[_text_of(window)]
            rest, count = reading.token_of_character + count, count + len(reading.by_token)
            by_token.append(reading.by_token)
            for line in window:
                _, by_line[line.text], rest = np.split(rest, [len(line.lead), len(line.lead) + len(line.text)])
        token_of_character = np.full(len(document.text), -1)
        for line in its_lines:
            token_of_character[line.start : line.start + len(line.text)] = by_line[line.text]
        yield Reading(np.concatenate(by_token or [np.zeros(0)]), token_of_character)


def find(document: Document) -> Iterator[Span]:
    """Secrets, user names, birth dates and mail addresses that have no shape. After a label, a faint sign is enough."""
    for label, entity in _SHAPELESS.items() if document.model_chances else ():
        chances = document.model_chances[label]
        edges = np.flatnonzero(np.diff(chances > FAINT, prepend=False, append=False)).reshape(-1, 2).tolist()
        words = {
            match.span(): match[0]
            for start, end in edges
            for match in _UNBROKEN.finditer(document.text, max(0, start - 80), end + 80)
            if match.start() < end and start < match.end() and _MAY_BE_A_VALUE.match(match[0])
        }
        for (start, end), word in words.items():
            chance, entry = float(chances[start:end].mean()), look_up(word)
            if entry.function or fold(word) in document.cues.labels or (entry.ordinary and label.islower()):
                continue
            if label_of(document, start, end).entity == entity:
                is_found = chance > (0.5 if entity == "BIRTH_DATE" else FAINT if entry.zipf < 4 else 3 * FAINT)
            else:
                is_found = (
                    entity != "BIRTH_DATE"
                    and len(word) > 3
                    and chance > (0.7 if entry.ordinary or (word.isalpha() and is_slip(word.lower())) else 0.3)
                )
            if is_found:
                yield Span(entity, start, end, Rank.LIKELY if chance > 0.7 else Rank.UNKNOWN, "model", chance)


def _lines_in_doubt(document: Document) -> Iterator[_Line]:
    for part in document.parts:
        field, done = part.field, part.start
        if field.style not in ("body", "value") or field.entity or (part.start, part.end) in document.withheld:
            continue
        lines = list(_LINE.finditer(document.text, part.start, part.end))
        in_doubt = [False, *(_is_in_doubt(document, line) for line in lines), False]
        for index, line in enumerate(lines):
            # A short line is a greeting, a label or a question, which explains its neighbours.
            is_context = (
                len(line[0]) < 60 and field.style == "body" and (len(lines) < 4 or any(in_doubt[index : index + 3]))
            )
            if in_doubt[index + 1] or (
                is_context and document.words_in(*line.span()) and not _is_output(document, line)
            ):
                name = "" if field.style == "body" else f"{field.place.rpartition('.')[2]}: "
                breaks = "\n\n" if document.text.count("\n", done, line.start()) > 1 else "\n"
                yield _Line(line.start(), line[0], breaks + name)
            done = line.end()


def _is_in_doubt(document: Document, line: regex.Match[str]) -> bool:
    """Whether it has a word, a number or a label that neither the dictionary nor the company's vocabulary explains."""
    cues, vocabulary = document.cues, document.rules.vocabulary

    def is_odd(word: Word) -> bool:
        if word.entry.namelike or word.key in cues.address_words or cues.labels.get(word.key) in _SHAPELESS:
            return word.is_capitalised or not word.entry.function
        stands_out = word.is_capitalised and not word.entry.function and not document.starts_sentence(word.start)
        return (stands_out or not word.entry.ordinary) and not (
            vocabulary.is_common(word.text) or document.is_in_symbol(word)
        )

    if _is_output(document, line):
        return False
    return any(map(is_odd, document.words_in(*line.span()))) or not all(
        map(vocabulary.is_common, _CODE_LIKE.findall(line[0]))
    )


def _is_output(document: Document, line: regex.Match[str]) -> bool:
    """A mail's header, or a program's line with no first name in it."""
    has_a_name = any(word.entry.given and not word.entry.ordinary for word in document.words_in(*line.span()))
    return bool(_HEADER.match(line[0])) or (is_program_line(document.text, line.start()) and not has_a_name)


def _windows(lines: list[_Line]) -> Iterator[list[_Line]]:
    window: list[_Line] = []
    for line in sorted({line.text: line for line in reversed(lines)}.values()):
        if window and len(_text_of(window)) + len(line.text) > WINDOW:
            yield window
            window = []
        window.append(line if window else line._replace(lead=line.lead.lstrip()))
    if window:
        yield window


def _text_of(window: list[_Line]) -> str:
    return "".join(line.lead + line.text for line in window)
