"""The rules that users write in the settings, as polars expressions."""

import polars as pl

from goldcase.errors import BadInput
from goldcase.schemas.settings import Rule
from goldcase.sources.ticket_frame import SEPARATOR


def state_value(name: str) -> pl.Expr:
    quoted = name.replace("\\", "").replace("'", "")
    return pl.col("state").str.json_path_match(f"$['{quoted}']")


def has_tag(pattern: str) -> pl.Expr:
    return pl.col("tags").str.contains(rf"(?i)(?:^|{SEPARATOR})(?:{pattern})(?:$|{SEPARATOR})")


def holds(name: str, rule: Rule, text: pl.Expr) -> pl.Expr:
    parts = []
    if rule.text:
        try:
            pl.select(pl.lit("").str.contains(rule.text))
        except pl.exceptions.ComputeError:
            raise BadInput(
                f"The rule `{name}` uses look-around or a back-reference, which rules do not support."
            ) from None
        parts.append(text.str.contains(f"(?i){rule.text}"))
    if rule.tags:
        parts.append(has_tag("|".join(pl.escape_regex(tag).replace(r"\*", f"[^{SEPARATOR}]*") for tag in rule.tags)))
    if rule.intents:
        parts.append(pl.col("intent").str.to_lowercase().is_in([intent.lower() for intent in rule.intents]))
    for field, values in rule.state.items():
        parts.append(state_value(field).str.to_lowercase().is_in([value.lower() for value in values]))
    return pl.all_horizontal(parts).fill_null(False)
