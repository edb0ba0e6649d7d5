"""What a message means, as chances from a small network that `training/fit_acts.py` fits on invented mail.

The network hears a multilingual sentence encoder, and which kinds of phrase in cues.yaml the message has."""

import re
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from goldcase.models import store
from goldcase.models.encoder import Encoder
from goldcase.monitoring import cues
from goldcase.redaction import networks

WEIGHTS = Path(__file__).with_name("weights.npz")
MEANINGS = {
    "customers": ("closes", "returns", "asks", "supplies", "away", "says_again"),
    "staff": ("answer", "question", "handover", "farewell", "receipt", "puts_right"),
}
"""A message has one of the first five, and may have the last as well."""
AT_EACH_END, LONGEST_SENTENCE = 4, 48
"""How many sentences of a long message are read, and how many tokens of each."""
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\s*\n")


def chances(writers: str, texts: pl.Series) -> pl.DataFrame:
    found = 1 / (1 + np.exp(-np.clip(networks.scores(networks.load(writers, WEIGHTS), features(texts)), -30, 30)))
    found[:, :-1] /= found[:, :-1].sum(axis=1, keepdims=True)
    return pl.DataFrame(found, list(MEANINGS[writers]), orient="row")


def features(texts: pl.Series) -> np.ndarray:
    """The message as a whole, and its last real sentence, which is where a thank-you turns into a complaint."""
    split = list(map(_sentences, texts))
    numbers = {sentence: number for number, sentence in enumerate(dict.fromkeys(one for own in split for one in own))}
    vectors, rows = _encoder().embed(list(numbers), LONGEST_SENTENCE), []
    for own in split:
        whole = np.average(vectors[[numbers[one] for one in own]], axis=0, weights=[1 + len(one) ** 0.5 for one in own])
        last = next((one for one in reversed(own) if one.count(" ") > 1), own[-1])
        rows.append(np.concatenate([whole, vectors[numbers[last]]]))
    return np.hstack([rows, cues.found_in(texts)]).astype(np.float32)


def _sentences(text: str) -> list[str]:
    """Figures are made alike, so that an agent's stock sentences are each encoded once."""
    found = [" ".join(words) for one in _SENTENCE_END.split(re.sub(r"\d+", "1", text)) if (words := one.split())]
    return found[:AT_EACH_END] + found[AT_EACH_END:][-AT_EACH_END:] or [""]


@cache
def _encoder() -> Encoder:
    return Encoder(store.MULTILINGUAL_ENCODER)
