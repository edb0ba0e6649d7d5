"""The kinds of phrase in cues.yaml, as patterns for polars."""

from functools import cache
from importlib.resources import files

import numpy as np
import polars as pl
from ruamel.yaml import YAML


def folded(text: pl.Expr) -> pl.Expr:
    """In lower case and without accents, so that searches stay on the regex engine's fast path."""
    plain = text.str.to_lowercase().str.normalize("NFKD").str.replace_all(r"\p{M}+", "")
    return plain.str.replace_many({"’": "'", "ß": "ss", "¿": "?", "\r": "", "\n\n": ". ", "\n": " "}, leftmost=True)


@cache
def cue(*names: str) -> str:
    either = "|".join(line for name in names for patterns in _cues()[name].values() for line in patterns.splitlines())
    plain = pl.select(folded(pl.lit(either))).item().replace(r"\w", "[a-z0-9]")
    return rf"(?-u:\b)(?:{plain})(?:(?-u:\b)|\z| )"


@cache
def _cues() -> dict[str, dict[str, str]]:
    return YAML(typ="safe").load(files(__package__).joinpath("cues.yaml").read_bytes())


def found_in(texts: pl.Series) -> np.ndarray:
    """For each text, whether it has each kind of phrase, and a question mark."""
    words = pl.DataFrame({"words": texts}).select(folded(pl.col("words")))
    has = [pl.col("words").str.contains(cue(name)).alias(name) for name in _cues()]
    return words.select(*has, pl.col("words").str.contains("?", literal=True)).to_numpy()
