"""Customer state as it was when each ticket arrived, and the cell that it puts the ticket in."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import islice, pairwise, starmap
from math import prod
from pathlib import Path
from typing import Any

import orjson
import polars as pl

from goldcase import parallel
from goldcase.errors import BadInput
from goldcase.redaction.fields import is_personal
from goldcase.sampling.rules import state_value
from goldcase.schemas.documents import suggestion
from goldcase.schemas.manifest import Dimension
from goldcase.schemas.settings import SideTable, State
from goldcase.sources import inputs, records, skips
from goldcase.sources.cells import id_of, pick, simplified, text_of, typed
from goldcase.sources.dates import DateReader
from goldcase.sources.parts import Parts
from goldcase.sources.pulled import Pulled
from goldcase.sources.ticket_frame import SEPARATOR
from goldcase.table import PLACE, Table

HISTORY = "contact"
MOST_VALUES = 12
MOST_CELLS_PER_INTENT = 12
NO_STATE = "all"
_IS_LISTED = pl.col("reason") == skips.LISTED_ONLY
"""An older ticket that was not pulled, and of which only the customer is known."""


def with_history(pulled: Pulled, settings: State, *, must_count: bool = False) -> Table:
    """Count each customer's `earlier` tickets, if that matters. Where tickets have no state, that is their state."""
    rows = pulled.rows
    is_asked_for = settings.history if settings.history is not None else HISTORY in (settings.by or ())
    stands_in = (
        settings.history is None
        and not any(table.state for table in settings.tables)
        and not len(rows.filter(pl.col("state").is_not_null()))
    )
    if not (is_asked_for or stands_in or must_count):
        return rows.with_columns(earlier=pl.lit(None, pl.UInt32))
    written = pulled.newest.filter(pl.col("customer").is_not_null(), pl.col("reason").is_null() | _IS_LISTED)
    repeats = written.select("customer", "created_at", "reason", *PLACE).map_groups("customer", _repeats)
    rows = rows.join(repeats, "left").with_columns(pl.col("earlier").fill_null(0))
    if not (is_asked_for or (stands_in and len(repeats))):
        return rows
    contact = pl.when(pl.col("earlier") > 0).then(pl.lit("repeat")).otherwise(pl.lit("first"))
    return rows.with_columns(_merged(pl.format(f'"{HISTORY}":"{{}}"', contact), [HISTORY]))


def _repeats(rows: pl.DataFrame) -> pl.DataFrame:
    # Two ranks over all rows are 1.8 times as fast as one for each customer.
    first = pl.col("customer").rank("min").cast(pl.Int64)
    moment = pl.when(_IS_LISTED).then(-(2**32)).otherwise(pl.col("created_at").dt.epoch("s"))
    earlier = ((pl.col("first") * 2**38 + moment).rank("min") - pl.col("first")).cast(pl.UInt32)
    counted = rows.with_columns(first=first).with_columns(earlier=earlier)
    return counted.filter(pl.col("reason").is_null(), pl.col("earlier") > 0).select("chunk", *PLACE, "earlier")


def with_side_tables(rows: Table, parts: Parts, settings: State, base: Path) -> Table:
    """Join each table's newest row from before the ticket. Its fixtures go, as JSON members, in `joined`."""
    rows = rows.with_columns(joined=pl.lit(None, pl.String))
    for table in settings.tables:
        rows = rows.map(partial(_with_side_rows, parts, table.on, _read_table(table, base)), "Joining customer state")
        if not len(rows.filter(pl.col("valid_from").is_not_null())):
            raise BadInput(
                f"No ticket's `{table.on}` matches an earlier row of {table.path} by `{table.key}`. Check `on`, `key` "
                "and `valid_from`."
            )
        joined = pl.concat_str("joined", "fixture", separator=",", ignore_nulls=True).replace("", None)
        rows = rows.with_columns(*_merged(pl.col("members"), list(table.state)), joined=joined)
        rows = rows.select(pl.exclude("valid_from", "members", "fixture"))
    return rows


def _with_side_rows(parts: Parts, on: str, side: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    added = ("valid_from", "members", "fixture")
    if rows.is_empty():
        return rows.hstack(side.clear().select(added))
    path = "$" + "".join(f"['{step}']" for step in on.split("."))
    key = pl.col("ticket").cast(pl.String).str.json_path_match(path).str.strip_chars().str.to_lowercase()
    keys = pl.concat(parts.with_text(rows, "ticket", then=lambda batch: batch.select(*PLACE, "created_at", key=key)))
    theirs = side.filter(pl.col("key").is_in(keys["key"].implode()))
    found = keys.sort("created_at").join_asof(
        theirs, left_on="created_at", right_on="valid_from", by="key", check_sortedness=False
    )
    return rows.join(found.select(*PLACE, *added), on=PLACE, how="left", maintain_order="left")


def _merged(members: pl.Expr, names: list[str]) -> list[pl.Expr]:
    inside = pl.concat_str(
        pl.col("state").str.slice(1).str.strip_suffix("}"), members, separator=",", ignore_nulls=True
    )
    return [
        pl.when(inside != "").then(pl.lit("{") + inside + pl.lit("}")).alias("state"),
        pl.col("state_keys") + "".join(SEPARATOR + name for name in names),
    ]


def _read_table(table: SideTable, base: Path) -> pl.DataFrame:
    def rows() -> Iterator[tuple[inputs.Input, int, Any]]:
        return ((file, *record) for file in inputs.find(table.path, base) for record in records.read(file, table))

    present = {simplified(name): name for *_, record in islice(rows(), 1000) if type(record) is dict for name in record}
    for column in filter(None, (table.key, table.valid_from, *table.state.values(), *table.columns)):
        if not {simplified(column), simplified(column.split(".")[0])} & present.keys():
            raise BadInput(f"{table.path} has no column `{column}`. {suggestion(column, present.values())}")
    dates = DateReader(table, table.path, lambda: (pick(record, table.valid_from) for *_, record in rows()))

    def members(record: Any, columns: dict[str, str]) -> str | None:
        values = {
            name: typed(value) for name, column in columns.items() if (value := pick(record, column)) not in (None, "")
        }
        return orjson.dumps(values, default=str).decode()[1:-1] or None

    def made(file: inputs.Input, line: int, record: Any) -> tuple[Any, ...]:
        written = pick(record, table.valid_from)
        since = dates.read(written) if table.valid_from else "1971-01-01T00:00:00Z"
        if type(record) is not dict or not since:
            raise BadInput(
                f"{file.name}, line {line}: this row is broken or has no readable `{table.valid_from}`. Fix or remove "
                "it."
            )
        fields = members(record, {name: name for name in table.columns}) or ""
        fixture = f"{orjson.dumps(table.fixture).decode()}:{{{fields}}}" if table.fixture else None
        timed = ":" in str(written) or bool(re.fullmatch(r"\d{9,}", text_of(written)))
        return id_of(pick(record, table.key)).lower() or None, since, members(record, table.state), fixture, timed

    schema = dict.fromkeys(("key", "valid_from", "members", "fixture"), pl.String) | {"timed": pl.Boolean}
    frame = pl.concat(
        pl.DataFrame(some, schema, orient="row") for some in parallel.batched(starmap(made, rows()), 20_000)
    )
    since_time = pl.col("valid_from").str.to_datetime("%Y-%m-%dT%H:%M:%SZ", time_unit="ms")
    # A row with only a date may have been written late that day, after the ticket.
    known_from = pl.when("timed").then(since_time).otherwise(since_time + timedelta(days=1)).cast(pl.Datetime("ms"))
    return frame.with_columns(valid_from=known_from).sort("valid_from", "members", "fixture")


def choose_dimensions(rows: Table, settings: State) -> list[Dimension]:
    """The fields in `state.by`, or else the most widely filled ones that keep the table of cells readable."""
    filled = Counter[str]()
    for keys, count in rows.counts("state_keys").iter_rows():
        filled.update(dict.fromkeys(filter(None, keys.split(SEPARATOR)), count))
    for name in settings.by or ():
        if name not in filled:
            raise BadInput(
                f"`state.by` names `{name}`, which no ticket's state has. {suggestion(name, sorted(filled)[:20])}"
            )
    if settings.by is not None:
        return [_dimension(rows, name, settings)[0] for name in settings.by]
    chosen: list[tuple[Dimension, int]] = []
    for name in sorted(filled, key=lambda name: (name not in settings.bins, -round(filled[name] / len(rows), 1), name))[
        :12
    ]:
        if filled[name] >= 0.02 * len(rows) and not is_personal(name) and len(chosen) < 3:
            dimension, values = _dimension(rows, name, settings)
            fits = not chosen or values * prod(count for _, count in chosen) <= MOST_CELLS_PER_INTENT
            if (
                values > 1
                and fits
                and values <= 5 * MOST_VALUES
                and (dimension.edges or values <= max(MOST_VALUES, len(rows) / 20))
            ):
                chosen.append((dimension, values))
    return [dimension for dimension, _ in chosen]


def _value(name: str) -> pl.Expr:
    return state_value(name).str.strip_chars().replace("", None)


def _values(rows: Table, name: str) -> pl.DataFrame:
    """Each `value` of a field, with its `tickets`. Most tickets share their state, which is then parsed once."""
    states = replace(rows, chunks=[chunk.group_by("state").len() for chunk in rows.chunks])
    return states.sums("len", value=_value(name)).rename({"len": "tickets"})


def _dimension(rows: Table, name: str, settings: State) -> tuple[Dimension, int]:
    values = _values(rows, name)
    given = values.drop_nulls().with_columns(number=pl.col("value").cast(pl.Float64, strict=False)).sort("number")
    edges = sorted(settings.bins.get(name, []))
    if not edges and len(given) > 4 and given["number"].null_count() <= 0.02 * len(given):
        numbers = given.drop_nulls().with_columns(
            below=(pl.col("tickets").cum_sum() - pl.col("tickets")) / pl.col("tickets").sum()
        )
        firsts = (numbers.filter(pl.col("below") >= share)["number"].head(1).to_list() for share in (1 / 3, 2 / 3, 0.9))
        edges = sorted({float(f"{edge:.2g}") for first in firsts for edge in first} - {numbers["number"][0]})[:2] or [
            numbers["number"][1]
        ]
    count = len(edges) + 1 + values["value"].null_count() if edges else values["value"].str.to_lowercase().n_unique()
    return Dimension(name=name, edges=edges), count


def labels(rows: Table, dimensions: list[Dimension]) -> list[pl.Expr]:
    """For each dimension, what a state is called in it, such as `plan=club` or `refunds_90d=1 to <3`."""
    return [
        f"{one.name}=" + (_binned(one) if one.edges else _commonest(rows, one.name)).fill_null("none")
        for one in dimensions
    ]


def cells(rows: pl.DataFrame, named: list[pl.Expr]) -> pl.Series:
    """Each ticket's `labels` as one text."""
    states = rows.select("state").unique()
    states = states.with_columns(cell=pl.concat_str(named, separator=", ") if named else pl.lit(NO_STATE))
    return rows.select("state").join(states, on="state", how="left", nulls_equal=True, maintain_order="left")["cell"]


def _binned(dimension: Dimension) -> pl.Expr:
    edges = dimension.edges
    names = [f"<{edges[0]:g}", *(f"{low:g} to <{high:g}" for low, high in pairwise(edges)), f"{edges[-1]:g}+"]
    number = _value(dimension.name).cast(pl.Float64, strict=False)
    position = pl.sum_horizontal((number >= edge for edge in edges), ignore_nulls=False)
    return position.replace_strict(dict(enumerate(names)), default=None, return_dtype=pl.String)


def _commonest(rows: Table, name: str) -> pl.Expr:
    return usually_spelt(_value(name), _values(rows, name), MOST_VALUES)


def usually_spelt(values: pl.Expr, counts: pl.DataFrame, most: int) -> pl.Expr:
    """Each value in its commonest letter case and spacing; past the `most` commonest, `other`."""
    totals, keys = Counter[str](), {}
    usual: dict[str, str] = {}
    for value, count in sorted(counts.drop_nulls().iter_rows(), key=lambda row: (-row[1], row[0])):
        keys[value] = key = " ".join(value.lower().replace("_", " ").split())
        usual.setdefault(key, "none" if key in ("none", "null", "n/a", "-") else " ".join(value.split())[:120])
        totals[key] += count
    kept = set(sorted(totals, key=lambda key: (-totals[key], key))[: most - (len(totals) > most)])
    spelling = {value: usual[key] for value, key in keys.items() if key in kept}
    return pl.when(values.is_not_null()).then(values.replace_strict(spelling, default="other", return_dtype=pl.String))
