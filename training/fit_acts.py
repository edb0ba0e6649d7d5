"""Fit the networks by which `monitor` reads a message: `python -m training.fit_acts`.

The messages in `training/acts` are invented, model-written and model-labelled."""

import warnings
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from goldcase.monitoring import meaning, wording
from goldcase.redaction.networks import Network
from training.fit import mean_network

ACTS = Path(__file__).with_name("acts")


def main() -> None:
    layers = {
        f"{writers} {number}": layer.astype(np.float16)
        for writers in meaning.MEANINGS
        for number, layer in enumerate(fit(*read_examples(writers)))
    }
    np.savez_compressed(meaning.WEIGHTS, allow_pickle=False, **layers)


def read_examples(writers: str) -> tuple[np.ndarray, np.ndarray]:
    *acts, also = meaning.MEANINGS[writers]
    table = pl.read_csv(ACTS / f"{writers}.tsv", separator="\t", quote_char=None)
    texts = wording.with_text(table.with_columns(pl.col("body").str.replace_all("\\n", "\n", literal=True)))["text"]
    truth = table.select(*((pl.col("act") == act).alias(act) for act in acts), pl.col(also) == 1)
    return meaning.features(texts), truth.to_numpy()


def fit(features: np.ndarray, truth: np.ndarray) -> Network:
    centre = features.mean(axis=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = [
            MLPClassifier((48,), alpha=0.3, batch_size=64, max_iter=30, random_state=seed).fit(features - centre, truth)
            for seed in range(4)
        ]
    hidden, output = mean_network(fitted)
    hidden[-1] -= centre @ hidden[:-1]
    return [hidden, output]


if __name__ == "__main__":
    main()
