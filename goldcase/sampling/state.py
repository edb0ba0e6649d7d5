"""Customer state as it was when each ticket arrived, and the cell that it puts the ticket in."""

import re
from collections import Counter
from datetime import timedelta
from itertools import pairwise
from math import prod
from pathlib import Path
from typing import Any

import orjson
import polars as pl

from goldcase.errors import BadInput
from goldcase.redaction.fields import is_personal
from goldcase.sampling.rules import state_value
from goldcase.schemas.documents import suggestion
from goldcase.schemas.manifest import Dimension
from goldcase.schemas.settings import SideTable, State
from goldcase.sources import inputs, records
from goldcase.sources.cells import id_of, pick, simplified, text_of, typed
from goldcase.sources.dates import DateReader
from goldcase.sources.pulled import Pulled
from goldcase.sources.ticket_frame import SEPARATOR

HISTORY = "contact"
MOST_VALUES = 12
MOST_CELLS_PER_INTENT = 12
NO_STATE = "all"


def with_history(pulled: Pulled, settings: State) -> pl.DataFrame:
    """Count each customer's earlier tickets. Where the tickets have no state of their own, that is their state."""
    frame = pulled.frame
    # Two ranks over all rows are 1.8 times as fast as one for each of a million customers.
    first = frame["customer"].rank("min").cast(pl.Int64)
    in_order = first * 2**33 + frame["created_at"].dt.epoch("s")
    frame = frame.with_columns(earlier=(in_order.rank("min") - first).fill_null(0).cast(pl.UInt32))
    if pulled.earlier_writers:
        before = pl.col("customer").replace_strict(Counter(pulled.earlier_writers), default=0, return_dtype=pl.UInt32)
        frame = frame.with_columns(earlier=pl.col("earlier") + before)
    has_none = frame["state"].is_null().all() and not any(table.state for table in settings.tables)
    wanted = (
        settings.history
        if settings.history is not None
        else HISTORY in (settings.by or ()) or (has_none and (frame["earlier"] > 0).any())
    )
    if not wanted:
        return frame
    contact = pl.when(pl.col("earlier") > 0).then(pl.lit("repeat")).otherwise(pl.lit("first"))
    return _merged(frame, pl.format(f'"{HISTORY}":"{{}}"', contact), [HISTORY])


def with_side_tables(frame: pl.DataFrame, pulled: Pulled, settings: State, base: Path) -> pl.DataFrame:
    """Join each table's newest row from before the ticket. Its fixtures go, as JSON members, in `joined`."""
    frame = frame.with_columns(joined=pl.lit(None, pl.String))
    for table in settings.tables:
        path = "$" + "".join(f"['{step}']" for step in table.on.split("."))
        key = pl.col("ticket").cast(pl.String).str.json_path_match(path).str.strip_chars().str.to_lowercase()
        keys = pl.concat(batch.select("id", "created_at", key=key) for batch in pulled.with_text(frame, "ticket"))
        found = keys.sort("created_at").join_asof(
            _read_table(table, base), left_on="created_at", right_on="valid_from", by="key", check_sortedness=False
        )
        if found["valid_from"].is_null().all():
            raise BadInput(
                f"No ticket's `{table.on}` matches an earlier row of {table.path} by `{table.key}`. Check `on`, `key` "
                "and `valid_from`."
            )
        frame = frame.join(found.select("id", "members", "fixture"), on="id", how="left", maintain_order="left")
        joined = pl.concat_str("joined", "fixture", separator=",", ignore_nulls=True).replace("", None)
        frame = (
            _merged(frame, pl.col("members"), list(table.state)).with_columns(joined=joined).drop("members", "fixture")
        )
    return frame


def _merged(frame: pl.DataFrame, members: pl.Expr, names: list[str]) -> pl.DataFrame:
    inside = pl.concat_str(
        pl.col("state").str.slice(1).str.strip_suffix("}"), members, separator=",", ignore_nulls=True
    )
    return frame.with_columns(
        state=pl.when(inside != "").then(pl.lit("{") + inside + pl.lit("}")),
        state_keys=pl.col("state_keys") + "".join(SEPARATOR + name for name in names),
    )


def _read_table(table: SideTable, base: Path) -> pl.DataFrame:
    rows = [
        (file, line, record) for file in inputs.find(table.path, base) for line, record in records.read(file, table)
    ]
    present = {simplified(name): name for _, _, record in rows[:1000] if type(record) is dict for name in record}
    for column in filter(None, (table.key, table.valid_from, *table.state.values(), *table.columns)):
        if not {simplified(column), simplified(column.split(".")[0])} & present.keys():
            raise BadInput(f"{table.path} has no column `{column}`. {suggestion(column, present.values())}")
    dates = DateReader(table, table.path, lambda: (pick(record, table.valid_from) for _, _, record in rows))

    def members(record: Any, columns: dict[str, str]) -> str | None:
        values = {
            name: typed(value) for name, column in columns.items() if (value := pick(record, column)) not in (None, "")
        }
        return orjson.dumps(values, default=str).decode()[1:-1] or None

    made = []
    for file, line, record in rows:
        since = dates.read(pick(record, table.valid_from)) if table.valid_from else "1971-01-01T00:00:00Z"
        if type(record) is not dict or not since:
            raise BadInput(
                f"{file.name}, line {line}: this row is broken or has no readable `{table.valid_from}`. Fix or remove "
                "it."
            )
        fields = members(record, {name: name for name in table.columns}) or ""
        fixture = f"{orjson.dumps(table.fixture).decode()}:{{{fields}}}"
        timed = ":" in str(pick(record, table.valid_from)) or bool(
            re.fullmatch(r"\d{9,}", text_of(pick(record, table.valid_from)))
        )
        made.append(
            (
                id_of(pick(record, table.key)).lower() or None,
                since,
                timed,
                members(record, table.state),
                fixture if table.fixture else None,
            )
        )
    frame = pl.DataFrame(
        made,
        {"key": pl.String, "valid_from": pl.String, "timed": pl.Boolean, "members": pl.String, "fixture": pl.String},
        orient="row",
    )
    since_time = pl.col("valid_from").str.to_datetime("%Y-%m-%dT%H:%M:%SZ", time_unit="ms")
    # A row with only a date may have been written late that day, after the ticket.
    known_from = pl.when("timed").then(since_time).otherwise(since_time + timedelta(days=1)).cast(pl.Datetime("ms"))
    return frame.with_columns(valid_from=known_from).sort("valid_from", "members", "fixture")


def choose_dimensions(frame: pl.DataFrame, settings: State) -> list[Dimension]:
    """The fields in `state.by`, or else the most widely filled ones that keep the table of cells readable."""
    filled = Counter[str]()
    for keys, count in frame["state_keys"].value_counts().iter_rows():
        filled.update(dict.fromkeys(filter(None, keys.split(SEPARATOR)), count))
    for name in settings.by or ():
        if name not in filled:
            raise BadInput(
                f"`state.by` names `{name}`, which no ticket's state has. {suggestion(name, sorted(filled)[:20])}"
            )
    if settings.by is not None:
        return [_dimension(frame, name, settings)[0] for name in settings.by]
    chosen: list[tuple[Dimension, int]] = []
    for name in sorted(
        filled, key=lambda name: (name not in settings.bins, -round(filled[name] / len(frame), 1), name)
    )[:12]:
        if filled[name] >= 0.02 * len(frame) and not is_personal(name) and len(chosen) < 3:
            dimension, values = _dimension(frame, name, settings)
            fits = not chosen or values * prod(count for _, count in chosen) <= MOST_CELLS_PER_INTENT
            if (
                values > 1
                and fits
                and values <= 5 * MOST_VALUES
                and (dimension.edges or values <= max(MOST_VALUES, len(frame) / 20))
            ):
                chosen.append((dimension, values))
    return [dimension for dimension, _ in chosen]


def _values(frame: pl.DataFrame, name: str) -> pl.DataFrame:
    states = frame["state"].value_counts(name="tickets")
    return states.with_columns(value=state_value(name).str.strip_chars().replace("", None))


def _dimension(frame: pl.DataFrame, name: str, settings: State) -> tuple[Dimension, int]:
    values = _values(frame, name).group_by("value").agg(pl.sum("tickets"))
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


def cells(frame: pl.DataFrame, dimensions: list[Dimension]) -> pl.Series:
    """Each ticket's state as text, such as `plan=club, refunds_90d=1 to <3`."""
    if not dimensions:
        return pl.repeat(NO_STATE, len(frame), eager=True)
    parts = []
    for dimension in dimensions:
        values = _values(frame, dimension.name)
        shown = _binned(dimension.edges) if dimension.edges else _commonest(values)
        labels = values.select("state", label=f"{dimension.name}=" + shown.fill_null("none"))
        parts.append(
            frame.select("state").join(labels, on="state", how="left", nulls_equal=True, maintain_order="left")["label"]
        )
    return pl.select(pl.concat_str([pl.lit(part) for part in parts], separator=", ")).to_series()


def _binned(edges: list[float]) -> pl.Expr:
    names = [f"<{edges[0]:g}", *(f"{low:g} to <{high:g}" for low, high in pairwise(edges)), f"{edges[-1]:g}+"]
    number = pl.col("value").cast(pl.Float64, strict=False)
    position = pl.sum_horizontal((number >= edge for edge in edges), ignore_nulls=False)
    return position.replace_strict(dict(enumerate(names)), default=None, return_dtype=pl.String)


def _commonest(values: pl.DataFrame) -> pl.Expr:
    spelling = usual_spellings(values.group_by("value").agg(pl.sum("tickets")), MOST_VALUES)
    return pl.col("value").replace_strict(spelling, default=None, return_dtype=pl.String)


def usual_spellings(counts: pl.DataFrame, most: int) -> dict[str, str]:
    """Each value in its commonest letter case and spacing; past the `most` commonest, `other`."""
    totals, keys = Counter[str](), {}
    usual: dict[str, str] = {}
    for value, count in sorted(counts.drop_nulls().iter_rows(), key=lambda row: (-row[1], row[0])):
        keys[value] = key = " ".join(value.lower().replace("_", " ").split())
        usual.setdefault(key, "none" if key in ("none", "null", "n/a", "-") else " ".join(value.split())[:120])
        totals[key] += count
    kept = set(sorted(totals, key=lambda key: (-totals[key], key))[: most - (len(totals) > most)])
    return {value: usual[key] if key in kept else "other" for value, key in keys.items()}
