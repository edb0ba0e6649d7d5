"""The pandera schemas of the frames that pass between steps."""

from collections import Counter
from typing import Any

import polars as pl

from goldcase.errors import CheckFailed


def check_pulled(frame: pl.DataFrame) -> pl.DataFrame:
    import pandera.polars as pa

    columns = {
        "id": pa.Column(pl.String, unique=True),
        "id_hash": pa.Column(pl.UInt64),
        "created_at": pa.Column(pl.Datetime("ms")),
        "first_cut": pa.Column(pl.UInt32, pa.Check.ge(1)),
    }
    rules = [
        _rule("cut_within_thread", pl.max_horizontal("first_cut", "later_cut") <= pl.col("messages")),
        _rule("later_cut_follows_first", (pl.col("later_cut") == 0) | (pl.col("later_cut") > pl.col("first_cut"))),
    ]
    return _check(frame, pa.DataFrameSchema(columns, checks=rules), "pulled tickets")


def check_described(frame: pl.DataFrame) -> pl.DataFrame:
    import pandera.polars as pa

    columns = {name: pa.Column(pl.String) for name in ("id", "intent", "state", "kind", "period")}
    columns |= {"cut": pa.Column(pl.UInt32, pa.Check.ge(1)), "draw_order": pa.Column(pl.UInt64)}
    rules = [_rule("tail_has_a_kind", (pl.col("tail") == 0) == (pl.col("kind") == ""))]
    return _check(frame, pa.DataFrameSchema(columns, checks=rules), "described tickets")


def check_drawn(frame: pl.DataFrame) -> pl.DataFrame:
    import pandera.polars as pa

    columns = {"id": pa.Column(pl.String, unique=True), "weight": pa.Column(pl.Float64, pa.Check.ge(0))}
    rules = [_rule("only_incidents_are_weightless", pl.col("weighted") == (pl.col("weight") > 0))]
    return _check(frame, pa.DataFrameSchema(columns, checks=rules), "cases")


def _rule(name: str, holds: pl.Expr) -> Any:
    import pandera.polars as pa

    return pa.Check(lambda data: data.lazyframe.select(holds), name=name)


def _check(frame: pl.DataFrame, schema: Any, what: str) -> pl.DataFrame:
    """pandera's own message quotes cell values, so only the names of the failed checks are passed on."""
    from pandera.errors import SchemaErrors

    try:
        schema.validate(frame, lazy=True)
    except SchemaErrors as errors:
        failed = Counter(
            f"{error.schema.name or 'frame'}: {getattr(error.check, 'name', error.check)}"
            for error in errors.schema_errors
        )
        raise CheckFailed(f"The {what} break their schema ({'; '.join(failed)}).") from None
    return frame
