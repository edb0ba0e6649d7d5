"""Asking spaCy and a transformer about the words that layout and word lists leave open.

Only a few words of context go to the models for each doubtful word, which is what makes two models affordable.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
import regex

from goldcase.models import store
from goldcase.models.encoder import Encoder
from goldcase.redaction.terms import Term, Terms

CONTEXT = 8
LONGEST_WINDOW = 48

_PIECE = regex.compile(r"[\p{L}\p{M}]{1,40}|\d{1,12}|(?P<mark>[.,:;!?()\"'&/-])(?P=mark)*|\n[> \t]*\n")


@dataclass(slots=True)
class Opinion:
    person: float
    """The transformer's probability that the word is part of a person's name."""
    other: float
    """Its probability that the word names a place, a firm or a product."""
    label: str
    """spaCy's label, with PERSON for a person."""


@dataclass(frozen=True)
class _Window:
    pieces: tuple[str, ...]
    language: str


Judge = Callable[[Terms, Term, Opinion], float]


def ask(questions: Sequence[tuple[Terms, list[Term], Judge]]) -> dict[int, Opinion]:
    """The models' opinions of each term, by the term's `id`. The terms of a passage come in order.

    The transformer is most of the cost, so it is not asked where neither its best nor its worst would sway the judge.
    """
    places: dict[int, tuple[_Window, int]] = {}
    for terms, asked, _ in questions:
        places |= _windows(terms, asked)
    windows = list(dict.fromkeys(window for window, _ in places.values()))
    labels = dict(zip(windows, _spacy_view(windows), strict=True))
    opinions, undecided = {}, []
    for terms, asked, judge in questions:
        for term in asked:
            window, index = places[id(term)]
            opinions[id(term)] = worst = Opinion(0, 1, labels[window][index])
            if not judge(terms, term, worst) and judge(terms, term, Opinion(1, 0, worst.label)):
                undecided.append(id(term))
    windows = list(dict.fromkeys(places[key][0] for key in undecided))
    chances = dict(zip(windows, _transformer_view(windows) if windows else [], strict=True))
    for key in undecided:
        window, index = places[key]
        opinions[key].person, opinions[key].other = map(float, chances[window][index])
    return opinions


def load() -> None:
    spacy_model("en")
    _transformer()


def _windows(terms: Terms, asked: list[Term]) -> dict[int, tuple[_Window, int]]:
    groups: list[list[Term]] = []
    for term in asked:
        near = groups and term.start - groups[-1][-1].end < 50 and term.end - groups[-1][0].start < 5 * LONGEST_WINDOW
        if near:
            groups[-1].append(term)
        else:
            groups.append([term])
    places: dict[int, tuple[_Window, int]] = {}
    for group in groups:
        first, last = group[0].start, group[-1].end
        found = list(_PIECE.finditer(terms.text, max(0, first - 90), last + 90))
        inside = [index for index, piece in enumerate(found) if piece.end() > first and piece.start() < last]
        found = found[max(0, inside[0] - CONTEXT) : inside[-1] + CONTEXT + 1]
        pieces = ["." if piece[0][0] == "\n" else piece["mark"] or piece[0] for piece in found]
        index_at = {piece.end(): index for index, piece in enumerate(found)}
        for term in group:
            # Both models lean on capitals, so a doubtful word is shown as a name would be written.
            if term.text.islower() or term.text.isupper():
                pieces[index_at[term.end]] = pieces[index_at[term.end]].title()
        window = _Window(tuple(pieces), terms.passage.language_at(first))
        places |= {id(term): (window, index_at[term.end]) for term in group}
    return places


def _spacy_view(windows: list[_Window]) -> list[list[str]]:
    from spacy.tokens import Doc

    labels = {}
    for language in {window.language for window in windows}:
        nlp = spacy_model(language)
        own = [window for window in windows if window.language == language]
        with nlp.memory_zone():
            docs = nlp.pipe((Doc(nlp.vocab, words=list(window.pieces)) for window in own), batch_size=128)
            for window, doc in zip(own, docs, strict=True):
                labels[window] = ["PERSON" if token.ent_type_ == "PER" else token.ent_type_ for token in doc]
    return [labels[window] for window in windows]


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
def spacy_model(language: str) -> Any:
    import spacy
    import srsly

    folder = store.spacy_folder(store.SPACY[language])
    unused = ["tok2vec", "tagger", "morphologizer", "parser", "senter", "attribute_ruler", "lemmatizer", "strings"]
    nlp = spacy.load(folder, exclude=[*unused, "tokenizer", "vectors"])
    # Few of the vectors are ever read, so they stay on disk: that saves 400 MB and a second in each process.
    nlp.vocab.vectors.data = np.load(folder / "vocab" / "vectors", mmap_mode="r")
    nlp.vocab.vectors.key2row = srsly.read_msgpack(folder / "vocab" / "key2row")
    return nlp
