"""Finding and blanking erased people in the local copy of raw tickets."""

from collections.abc import Callable, Collection
from pathlib import Path

import orjson
import polars as pl

from goldcase import files, parallel
from goldcase.cases import origin
from goldcase.erasure.records import Erased
from goldcase.schemas.case import Origin
from goldcase.sources import pull
from goldcase.text import addresses
from goldcase.versioning.key import Key
from goldcase.versioning.workspace import Workspace


def scrub(workspace: Workspace, key: Key, erased: Erased) -> None:
    """Blank the erased people's tickets in the local copy, also when an export brings them back."""

    def blank(part: pl.DataFrame) -> pl.DataFrame:
        gone = involving(part, key, erased.barred, erased.cases)
        if not gone.any():
            return part
        texts = [
            name
            for name, kind in part.schema.items()
            if kind in (pl.String, pl.Binary) and name not in ("id", "reason")
        ]
        tombstones = part.filter(gone).with_columns(
            *(pl.lit(None, part.schema[name]).alias(name) for name in texts),
            id=pl.col("id").map_elements(key.case_id, pl.String),
            reason=pl.lit("erased"),
        )
        return pl.concat([part.filter(~gone), tombstones.with_columns(ticket=pl.lit(b"{}"))])

    if erased.barred or erased.cases:
        pull.scrub(workspace.raw_tickets, blank, files.digest(sorted(erased.barred | erased.cases)))


def involving(part: pl.DataFrame, key: Key, people: Collection[str], cases: Collection[str] = ()) -> pl.Series:
    """Which rows are one of these cases, or have one of these people as their customer or anywhere in their text."""
    found = pl.repeat(False, len(part), eager=True)
    if people:
        text = pl.col("ticket").cast(pl.String).str.replace_many({r"\n": " ", r"\r": " ", r"\t": " ", "%40": "@"})
        named = part.select(pl.concat_list(addresses.in_column(text), pl.col("customer"))).to_series()
        wanted = _hashed_among(named.explode(), key.person, people)
        found |= named.list.eval(pl.element().is_in(wanted)).list.any().fill_null(False)
    if cases:
        found |= part["id"].is_in(_hashed_among(part["id"], key.case_id, cases))
    return found & part["reason"].ne_missing("erased")


def _hashed_among(values: pl.Series, hashed: Callable[[str], str], wanted: Collection[str]) -> list[str]:
    return [one for one in values.drop_nulls().unique() if origin.as_known(hashed, wanted, one) in wanted]


def local_matches(workspace: Workspace, key: Key, people: Collection[str], cases: Collection[str]) -> list[Origin]:
    """The origins of the tickets in the local copy that `involving` finds."""

    def search(path: Path) -> pl.Series:
        part = pl.read_parquet(path, columns=["id", "customer", "reason", "ticket"], glob=False)
        return part["ticket"].filter(involving(part, key, people, cases))

    found = parallel.in_threads(search, workspace.raw_tickets.glob("*/*.parquet"))
    return [origin.origin_of(orjson.loads(ticket), key) for tickets in found for ticket in tickets]
