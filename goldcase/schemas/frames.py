"""The frames that pass between steps: their columns, and the rules that hold for them.

Import this where a frame is checked, not at the top of a module: pandera takes a quarter of a second to load.
"""

from typing import Annotated

import pandera.polars as pa
import polars as pl
from pandera.engines.polars_engine import DateTime
from pandera.errors import SchemaErrors

from goldcase.errors import CheckFailed


class _Tickets(pa.DataFrameModel):
    """One row for each ticket. Its text stays on disk, in file number `part` of the local copy, at `row`."""

    id: pl.String
    id_hash: pl.UInt64
    part: pl.UInt32
    row: pl.UInt32

    @classmethod
    def checked(cls, frame: pl.DataFrame) -> pl.DataFrame:
        """pandera's own message quotes cell values, so only the names of the failed checks are passed on."""
        try:
            cls.validate(frame, lazy=True)
        except SchemaErrors as errors:
            failed = {f"{one.schema.name}: {getattr(one.check, 'name', one.check)}" for one in errors.schema_errors}
            raise CheckFailed(f"A frame of tickets breaks its rules ({'; '.join(sorted(failed))}).") from None
        return frame


class PulledTickets(_Tickets):
    """From `pull` to `describe`. A cut is the number of messages that an agent would have before it."""

    id: pl.String = pa.Field(unique=True)
    created_at: Annotated[DateTime, False, None, "ms"]
    messages: pl.UInt32
    first_cut: pl.UInt32 = pa.Field(ge=1)
    later_cut: pl.UInt32

    @pa.dataframe_check
    @classmethod
    def cuts_lie_within_the_thread(cls, data: pa.PolarsData) -> pl.LazyFrame:
        return data.lazyframe.select(pl.max_horizontal("first_cut", "later_cut") <= pl.col("messages"))

    @pa.dataframe_check
    @classmethod
    def a_later_cut_follows_the_first(cls, data: pa.PolarsData) -> pl.LazyFrame:
        """0 stands for none."""
        return data.lazyframe.select((pl.col("later_cut") == 0) | (pl.col("later_cut") > pl.col("first_cut")))


class DescribedTickets(_Tickets):
    """From `describe` to `draw`. `tail` has a bit for each tail kind, and `kind` names the rarest of them."""

    intent: pl.String
    state: pl.String
    period: pl.String
    tail: pl.UInt64
    kind: pl.String
    cut: pl.UInt32
    draw_order: pl.UInt64
    frequent_customer: pl.Boolean

    @pa.dataframe_check
    @classmethod
    def only_tail_tickets_have_a_kind(cls, data: pa.PolarsData) -> pl.LazyFrame:
        return data.lazyframe.select((pl.col("tail") == 0) == (pl.col("kind") == ""))

    @pa.dataframe_check
    @classmethod
    def the_cut_is_the_first_or_the_later_one(cls, data: pa.PolarsData) -> pl.LazyFrame:
        return data.lazyframe.select(pl.col("cut") == pl.when("is_later").then("later_cut").otherwise("first_cut"))
