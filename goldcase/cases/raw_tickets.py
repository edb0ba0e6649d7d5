"""The raw tickets of a workspace, and the ones that its cases were made from."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import orjson
import polars as pl

from goldcase import files, parallel
from goldcase.cases import origin
from goldcase.erasure.records import Erased
from goldcase.schemas.ticket import Ticket
from goldcase.sources import inputs, pull
from goldcase.sources.pulled import Pulled
from goldcase.text import addresses
from goldcase.versioning import setup
from goldcase.versioning.key import Key
from goldcase.versioning.workspace import Workspace


@contextmanager
def expiring(workspace: Workspace) -> Iterator[None]:
    """However a job ends, raw tickets stay no longer than the settings allow."""
    try:
        yield
    finally:
        workspace.clear_private("incident")
        pull.expire(workspace.raw_tickets, workspace.settings.retention_days)


def pull_tickets(workspace: Workspace, key: Key) -> Pulled:
    settings = workspace.settings
    raw = [(source.path, source.invented) for source in settings.sources if source.path]
    for path, may_be_tracked in [
        *raw,
        *((path, True) for path in (*settings.training, *(table.path for table in settings.state.tables))),
    ]:
        if "://" not in path:
            setup.keep_out_of_git(
                workspace.git,
                {file.location for file in inputs.find(path, workspace.root)},
                may_be_tracked=may_be_tracked,
            )
    pull.expire(workspace.raw_tickets, settings.retention_days)
    folders = pull.refresh(settings, workspace.root, workspace.raw_tickets)
    scrub(workspace, key, workspace.erasures.read())
    pulled = pull.merge(folders)
    files.write_lines(
        workspace.private / "reports" / "skipped.jsonl",
        ({"file": row.file, "line": row.line, "reason": row.reason} for row in pulled.skipped),
    )
    return pulled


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
        text = pl.col("ticket").cast(pl.String).str.replace_many([r"\n", r"\r", r"\t"], [" "] * 3)
        named = part.select(pl.concat_list(addresses.in_column(text), pl.col("customer"))).to_series()
        wanted = [value for value in named.explode().drop_nulls().unique().to_list() if key.person(value) in people]
        found |= named.list.eval(pl.element().is_in(wanted)).list.any().fill_null(False)
    if cases:
        found |= _case_ids(part["id"], key).is_in(list(cases))
    return found & part["reason"].ne_missing("erased")


def local_matches(
    workspace: Workspace, key: Key, people: Collection[str], cases: Collection[str]
) -> list[dict[str, list[str]]]:
    """The origins of the tickets in the local copy that `involving` finds."""

    def search(path: Path) -> pl.Series:
        part = pl.read_parquet(path, columns=["id", "customer", "reason", "ticket"], glob=False)
        return part["ticket"].filter(involving(part, key, people, cases))

    found = parallel.in_threads(search, workspace.raw_tickets.glob("*/*.parquet"))
    return [origin.origin_of(orjson.loads(ticket), key) for tickets in found for ticket in tickets]


def ticket_ids(pulled: Pulled, key: Key, case_ids: Collection[str]) -> dict[str, str]:
    """The ticket id behind each of these cases whose ticket is still in the sources."""
    if not case_ids:
        return {}
    if pulled.case_ids is None:
        pulled.case_ids = _case_ids(pulled.frame["id"], key)
    pairs = pl.DataFrame({"case": pulled.case_ids, "id": pulled.frame["id"]})
    return dict(pairs.filter(pl.col("case").is_in(list(case_ids))).iter_rows())


def _case_ids(ids: pl.Series, key: Key) -> pl.Series:
    return ids.map_elements(key.case_id, pl.String)


def behind(pulled: Pulled, ids: dict[str, str]) -> dict[str, Ticket]:
    found = pulled.tickets(pulled.frame.filter(pl.col("id").is_in(list(ids.values()))))
    return {case_id: found[one_id] for case_id, one_id in ids.items()}
