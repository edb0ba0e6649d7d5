"""Finding and blanking erased people in the local copy of raw tickets."""

from collections.abc import Callable, Collection
from pathlib import Path

import orjson
import polars as pl

from goldcase import files, parallel
from goldcase.erasure.records import Erased
from goldcase.schemas.case import Origin
from goldcase.sources import pull
from goldcase.sources.parts import Parts
from goldcase.text import addresses
from goldcase.versioning import origin
from goldcase.versioning.key import Key
from goldcase.versioning.workspace import Workspace

_TEXT = pl.col("ticket").cast(pl.String).str.replace_many({r"\n": " ", r"\r": " ", r"\t": " ", "%40": "@"})
_PEOPLE = pl.concat_list(addresses.in_column(_TEXT), pl.col("customer"))


def scrub(workspace: Workspace, key: Key, erased: Erased) -> None:
    """Blank the erased people's tickets in the local copy, also when an export brings them back."""

    def blank(path: Path) -> pl.DataFrame | None:
        if not _names_any(path, key, erased.barred, erased.cases):
            return None
        part = pl.read_parquet(path, glob=False)
        gone = involving(part, key, erased.barred, erased.cases)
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
        named = part.select(_PEOPLE).to_series()
        wanted = _hashed(named.explode(), key.people).filter(pl.col("hash").is_in(list(people)))["value"].to_list()
        found |= named.list.eval(pl.element().is_in(wanted)).list.any().fill_null(False)
    if cases:
        wanted = _hashed(part["id"], key.case_ids).filter(pl.col("hash").is_in(list(cases)))["value"].to_list()
        found |= part["id"].is_in(wanted)
    return found & part["reason"].ne_missing("erased")


def _hashed(values: pl.Series, hashes: Callable[[list[str]], list[str]]) -> pl.DataFrame:
    """Each `value` with each `hash` that it may be known by: see `origin.as_known`."""
    distinct = values.drop_nulls().unique()
    numbers = distinct.filter(distinct.str.contains(r"^\p{N}+$"))
    hashed = hashes([*distinct.to_list(), *(numbers + ".0").to_list()])
    return pl.DataFrame({"value": pl.concat([distinct, numbers]), "hash": pl.Series(hashed, dtype=pl.String)})


def _names_any(path: Path, key: Key, people: Collection[str], cases: Collection[str]) -> bool:
    """Whether `involving` finds a row in a part. Its hashes are kept, since an erasure asks several times."""

    def known(name: str, values: pl.Expr, hashes: Callable[[list[str]], list[str]]) -> pl.Series:
        def hashed() -> pl.DataFrame:
            rows = pl.scan_parquet(path, glob=False).filter(pl.col("reason").ne_missing("erased"))
            return _hashed(rows.select(values).collect().to_series(), hashes).select("hash")

        return Parts([path]).summary(0, name, key.fingerprint, hashed)["hash"]

    if people and known("people", _PEOPLE.explode(), key.people).is_in(list(people)).any():
        return True
    return bool(cases) and known("cases", pl.col("id"), key.case_ids).is_in(list(cases)).any()


def local_matches(workspace: Workspace, key: Key, people: Collection[str], cases: Collection[str]) -> list[Origin]:
    """The origins of the tickets in the local copy that `involving` finds."""

    def search(path: Path) -> list[bytes]:
        if not _names_any(path, key, people, cases):
            return []
        part = pl.read_parquet(path, columns=["id", "customer", "reason", "ticket"], glob=False)
        return part["ticket"].filter(involving(part, key, people, cases)).to_list()

    found = parallel.in_threads(search, workspace.raw_tickets.glob("*/*.parquet"))
    return [origin.origin_of(orjson.loads(ticket), key) for tickets in found for ticket in tickets]
