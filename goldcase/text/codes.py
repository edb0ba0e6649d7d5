"""Order numbers and the like, by which two messages show that they are about the same thing. Text is in lower case."""

import re

import polars as pl

_WITH_A_DIGIT = r"\b[a-z-]{0,20}[0-9](?:[a-z0-9-]*[a-z0-9])?"
_ORDINARY = r"^(?:.{1,3}|(?:19|20)\d\d(?:-\d\d-\d\d)?|\d{1,3}-?[a-z]+|\d\d?-\d\d?)$"
"""A small number, a year or date, a quantity such as `14-day`, or a range."""


def find(text: str) -> list[str]:
    return [word for word in re.findall(_WITH_A_DIGIT, text) if not re.match(_ORDINARY, word)]


def in_column(texts: pl.Expr) -> pl.Expr:
    """What `find` gives, as a list for each row."""
    return texts.str.extract_all(_WITH_A_DIGIT).list.filter(~pl.element().str.contains(_ORDINARY))
