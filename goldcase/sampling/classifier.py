"""Learning intents from examples, with sentence embeddings where they can be afforded and words where they can't."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from goldcase.models import store
from goldcase.models.encoder import Encoder

LONGEST = 64
VOCABULARY = 30_000


@cache
def _encoder() -> Encoder:
    return Encoder(store.SENTENCE_ENCODER)


def embed(texts: Sequence[str]) -> np.ndarray:
    """WeightClass vectors, one per text."""
    distinct = {text: number for number, text in enumerate(dict.fromkeys(texts))}
    vectors = _encoder().embed(list(distinct), LONGEST)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))[[distinct[text] for text in texts]]


def classify(examples: Sequence[str], intents: Sequence[str], texts: Sequence[str]) -> list[str]:
    """Meaning carries a model that has few examples, and spelling refines one that has many."""
    from scipy import sparse
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression

    everything = [*examples, *texts]
    spelling = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=2, max_features=VOCABULARY, dtype=np.float32
    )
    vectors = embed(everything)
    features = sparse.hstack([vectors - vectors.mean(axis=0), 0.7 * spelling.fit_transform(everything)]).tocsr()
    model = LogisticRegression(C=30, max_iter=200, tol=1e-3 / len(set(intents))).fit(features[: len(examples)], intents)
    return list(model.predict(features[len(examples) :]))


def vote(examples: pl.DataFrame, texts: pl.Series) -> pl.Series:
    """A rough intent for each text, without the second that importing scikit-learn takes.

    Each word votes for the intents in whose examples it is more frequent than chance would have it.
    """
    seen = examples.select("intent", word=_words(examples["text"]).list.unique()).explode("word")
    counts = seen.group_by("word", "intent").len()
    expected = pl.sum("len").over("word") / len(seen) * pl.sum("len").over("intent")
    votes = counts.select("word", "intent", vote=((pl.col("len") + 1) / (expected + 1)).log())
    asked = pl.DataFrame({"word": _words(texts).list.unique()}).with_row_index().explode("word")
    totals = asked.join(votes, on="word").group_by("index", "intent").agg(pl.sum("vote").round(6))
    best = totals.sort("vote", "intent").unique("index", keep="last")
    return pl.repeat("", len(texts), eager=True).scatter(best["index"], best["intent"])


def _words(texts: pl.Series) -> pl.Series:
    return texts.str.to_lowercase().str.replace_many(dict.fromkeys('.,?!:;()"\n', " ")).str.split(" ")


class WordModel:
    """A linear model over words, quick enough for millions of tickets, taught by tickets whose intent is known."""

    def __init__(self, texts: pl.Series, intents: Sequence[str]) -> None:
        from sklearn.linear_model import SGDClassifier

        counts = (
            _words(texts).explode().drop_nulls().value_counts(name="count").sort("count", texts.name, descending=True)
        )
        common = counts.filter(pl.col("count") > 1).head(VOCABULARY)
        self._vocabulary = pl.Enum(common[texts.name])
        self._rarity = np.log(1 + len(texts) / common["count"].to_numpy()).astype(np.float32)
        self._model = SGDClassifier(loss="modified_huber", alpha=3e-5, max_iter=20, tol=None, random_state=0).fit(
            self._features(texts), intents
        )

    def predict(self, texts: pl.Series) -> np.ndarray:
        return np.asarray(self._model.predict(self._features(texts)))

    def _features(self, texts: pl.Series) -> Any:
        from scipy import sparse
        from sklearn.preprocessing import normalize

        words = _words(texts)
        codes = (
            words.explode().cast(self._vocabulary, strict=False).to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
        )
        starts = np.concatenate([[0], np.cumsum(words.list.len().to_numpy())])
        values = np.where(codes >= 0, self._rarity[codes], 0).astype(np.float32)
        return normalize(
            sparse.csr_matrix((values, np.maximum(codes, 0), starts.astype(np.int32)), (len(texts), len(self._rarity)))
        )
