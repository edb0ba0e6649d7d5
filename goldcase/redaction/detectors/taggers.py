"""Asking spaCy and a transformer about the words that could be names.

Only a few words of context go to the models for each, which is what makes two models affordable.
"""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
import regex

from goldcase.models import store
from goldcase.models.encoder import Encoder
from goldcase.redaction.document import Document, Word
from goldcase.redaction.languages import ENGLISH, Language
from goldcase.redaction.lexicon import spacy_folder

CONTEXT_WORDS = 8
LONGEST_WINDOW = 240

# A line that ends early, or with a blank one, ends a sentence. Any other is wrapped.
_PIECE = regex.compile(
    r"[\p{L}\p{M}]{1,40}|\d{1,12}|(?P<mark>[.,:;!?()\"'&/-])(?P=mark)*"
    r"|\n[> \t]*\n|\n(?<=(?:\A|\n).{1,50}[^\s.,:;!?] ?\n)"
)


class Opinion(NamedTuple):
    person: float
    """The transformer's probability that the word is part of a person's name."""
    other: float
    """Its probability that the word names a place, a firm or a product."""
    label: str
    """spaCy's label, with PERSON for a person."""


class _Window(NamedTuple):
    pieces: tuple[str, ...]
    language: Language


def ask(questions: Sequence[tuple[Document, list[Word]]]) -> dict[Word, Opinion]:
    """The words of each document come in order."""
    places: dict[Word, tuple[_Window, int]] = {}
    for document, words in questions:
        places |= _windows(document, words)
    windows = list(dict.fromkeys(window for window, _ in places.values()))
    if not windows:
        return {}
    labels, chances = _spacy_view(windows), dict(zip(windows, _transformer_view(windows), strict=True))
    return {
        word: Opinion(chances[window][index, 0], chances[window][index, 1], labels[window][index])
        for word, (window, index) in places.items()
    }


def load() -> None:
    _spacy_model(ENGLISH)
    _transformer()


def _windows(document: Document, words: list[Word]) -> dict[Word, tuple[_Window, int]]:
    groups: list[list[Word]] = []
    for word in words:
        last = groups[-1] if groups else None
        if (
            last
            and word.part is last[0].part
            and word.start - last[-1].end < 50
            and word.end - last[0].start < LONGEST_WINDOW
        ):
            last.append(word)
        else:
            groups.append([word])
    places: dict[Word, tuple[_Window, int]] = {}
    for group in groups:
        first, end, part = group[0].start, group[-1].end, group[0].part
        found = list(_PIECE.finditer(document.text, max(part.start, first - 90), min(part.end, end + 90)))
        inside = [index for index, piece in enumerate(found) if piece.end() > first and piece.start() < end]
        found = found[max(0, inside[0] - CONTEXT_WORDS) : inside[-1] + CONTEXT_WORDS + 1]
        pieces = ["." if piece[0][0] == "\n" else piece["mark"] or piece[0] for piece in found]
        ends = [piece.end() for piece in found]
        indexes = {word: bisect_left(ends, word.end) for word in group}
        for word, index in indexes.items():
            # Both models lean on capitals, so a doubtful word is shown as a name would be written.
            if word.text.islower() or word.text.isupper():
                pieces[index] = pieces[index].title()
        window = _Window(tuple(pieces), document.language_at(first))
        places |= {word: (window, index) for word, index in indexes.items()}
    return places


def _spacy_view(windows: list[_Window]) -> dict[_Window, list[str]]:
    from spacy.tokens import Doc

    labels = {}
    for language in {window.language for window in windows}:
        nlp = _spacy_model(language)
        own = [window for window in windows if window.language == language]
        with nlp.memory_zone():
            docs = nlp.pipe((Doc(nlp.vocab, words=list(window.pieces)) for window in own), batch_size=128)
            for window, doc in zip(own, docs, strict=True):
                labels[window] = ["PERSON" if token.ent_type_ == "PER" else token.ent_type_ for token in doc]
    return labels


def _transformer_view(windows: list[_Window]) -> list[np.ndarray]:
    encoder, weight, bias, columns = _transformer()
    opening, closing = encoder.tokenizer.encode("").ids
    sequences, firsts = [], []
    for window in windows:
        parts = [_word_pieces(piece) for piece in window.pieces]
        firsts.append(np.cumsum([1, *map(len, parts[:-1])]))
        sequences.append([opening, *(piece for part in parts for piece in part), closing][:512])

    def classify(states: np.ndarray) -> np.ndarray:
        scores = np.einsum("td,ld->tl", states, weight) + bias
        chances = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(chances @ columns / chances.sum(axis=1, keepdims=True))

    results = encoder.run(sequences, classify)
    return [result[np.minimum(first, len(result) - 1)] for result, first in zip(results, firsts, strict=True)]


@lru_cache(maxsize=100_000)
def _word_pieces(word: str) -> list[int]:
    tokenizer = _transformer()[0].tokenizer
    return list(tokenizer.encode(word, add_special_tokens=False).ids)[:5] or [tokenizer.token_to_id("[UNK]") or 0]


@cache
def _transformer() -> tuple[Encoder, np.ndarray, np.ndarray, np.ndarray]:
    encoder = Encoder(store.NAME_TAGGER)
    head = np.load(encoder.folder / "head.npz")
    columns = np.array(
        [[label.endswith("PER"), label != "O" and not label.endswith("PER")] for label in head["labels"]]
    )
    return encoder, head["weight"], head["bias"], columns.astype(np.float32)


@cache
def _spacy_model(language: Language) -> Any:
    import spacy
    import srsly

    folder = spacy_folder(language)
    unused = ["tok2vec", "tagger", "morphologizer", "parser", "senter", "attribute_ruler", "lemmatizer", "strings"]
    nlp = spacy.load(folder, exclude=[*unused, "tokenizer", "vectors"])
    # Few of the vectors are ever read, so they stay on disk: that saves 400 MB and a second in each process.
    nlp.vocab.vectors.data = np.load(folder / "vocab" / "vectors", mmap_mode="r")
    nlp.vocab.vectors.key2row = srsly.read_msgpack(folder / "vocab" / "key2row")
    return nlp
