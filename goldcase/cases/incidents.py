"""Incidents: production failures that are pinned in a set, whatever the draw."""

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import polars as pl

from goldcase.cases import raw_tickets
from goldcase.cases.corpus import Corpus
from goldcase.cases.raw_tickets import RawTickets
from goldcase.erasure.fixed_copies import Fixer
from goldcase.errors import BadInput, CheckFailed
from goldcase.labelling.store import Store
from goldcase.overlaps import queries
from goldcase.sampling import periods
from goldcase.sampling.describe import Described
from goldcase.schemas.manifest import Entry, Manifest, Stratification, period_on
from goldcase.schemas.settings import Source
from goldcase.schemas.ticket import Ticket
from goldcase.sources import pull, reader, ticket_frame
from goldcase.sources.cells import id_of
from goldcase.versioning import origin
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace


@dataclass
class Failure:
    """The ticket that the agent failed on, among the others, which help to name its intent."""

    tickets: RawTickets
    ticket_id: str
    case_id: str
    day: date
    cut: int
    raw: Ticket

    def reach(self, manifest: Manifest, lookback_days: int) -> Stratification:
        """The set's own cells, over one period that goes back as far as the ticket."""
        starts, last = manifest.starts, manifest.as_of
        if not manifest.is_drawn:
            last = self.tickets.newest_day()
            starts = last - timedelta(days=lookback_days - 1)
        first = min(self.day, starts)
        return Stratification(first, last, [periods.span(first, last)], manifest.dimensions)

    def row(self, described: Described, manifest: Manifest) -> pl.DataFrame:
        row = described.rows.filter(pl.col("id") == self.ticket_id).collect()
        if row.is_empty():
            raise BadInput("That ticket is spam, a bounce or empty, so it cannot become a case.")
        return row.with_columns(cut=self.cut, period=pl.lit(period_on(self.day, manifest.periods) or "incident"))


def find(workspace: Workspace, manifest: Manifest, id_or_file: str, turn: int | None, intent: str | None) -> Failure:
    is_file = Path(id_or_file).is_file()
    tickets, ticket_id = (
        _with_file(workspace, id_or_file) if is_file else (raw_tickets.pull(workspace), id_of(id_or_file))
    )
    pulled, is_it = tickets.pulled, pl.col("id") == ticket_id
    if (own := pulled.rows.filter(is_it).collect()).is_empty():
        raise BadInput(
            "No usable ticket has that id, and no file has that name. Refresh the export, or save the ticket as JSON "
            "or .eml."
        )
    raw = pulled.tickets(own)[ticket_id]
    asked = [position for position, message in enumerate(raw["messages"], 1) if message["role"] == "customer"]
    if turn and turn > len(asked):
        raise BadInput(f"--turn must be from 1 to {len(asked)}, the number of the customer's messages.")
    pulled.newest = pulled.newest.with_columns(
        later_cut=pl.when(is_it).then(0).otherwise("later_cut").cast(pl.UInt32),
        intent=pl.when(is_it & bool(intent)).then(pl.lit(intent, pl.String)).otherwise("intent"),
    )
    cut = asked[turn - 1] if turn else own["first_cut"][0]
    case_id = origin.as_known(tickets.key.case_id, manifest.ever_held(), ticket_id)
    return Failure(tickets, ticket_id, case_id, own["created_at"][0].date(), cut, raw)


def _with_file(workspace: Workspace, path: str) -> tuple[RawTickets, str]:
    found = list(reader.read_paths([path], Source(path=path), workspace.settings.company, []))
    if len(found) != 1:
        raise BadInput(f"{path} holds {len(found)} tickets, and `add` takes one.")
    folder, key, ticket_id = workspace.private / "incident" / "ticket", workspace.sets.key(), found[0]["id"]
    folder.mkdir(parents=True, exist_ok=True)
    next(ticket_frame.to_frames([(found[0], "")])).write_parquet(folder / "0.parquet")
    own = pull.merge([folder])
    erased = workspace.erasures.read().cases
    if not len(own.rows) or origin.as_known(key.case_id, erased, ticket_id) in erased:
        raise BadInput(f"The ticket in {path} has no customer message, or has been erased.")
    try:
        others = raw_tickets.pull(workspace).pulled
    except BadInput:
        return RawTickets(own, key), ticket_id
    return RawTickets(others.with_ticket(ticket_id, folder / "0.parquet"), key), ticket_id


def existing_case(manifest: Manifest, case_id: str, turn: int | None) -> Entry | None:
    entry = next((entry for entry in manifest.cases if entry.id == case_id), None)
    if entry and turn:
        raise BadInput(
            f"That ticket is already case {case_id}, and a case's cut never changes. Leave out --turn to pin it."
        )
    return entry


def admit(manifest: Manifest, made: Entry | str) -> Entry:
    if isinstance(made, str):
        raise CheckFailed(f"The ticket cannot become a case: {made}.")
    manifest.add([made])
    manifest.retired = [gone for gone in manifest.retired if gone.id != made.id]
    return made


def training_notes(corpus: Corpus, ticket: Ticket) -> list[str]:
    return [
        f"The ticket is in the training corpus ({hit.file}, row {hit.row}), so passing it shows less than it would."
        for hit in corpus.search(queries.for_tickets([ticket])).found.values()
    ]


def copy_severe(workspace: Workspace, draft: Draft) -> None:
    """Copy each pinned severe incident of the other sets, with the labels that it has there."""
    manifest, store, erased = draft.manifest, Store(workspace, draft.manifest.set), workspace.erasures.read()
    gone = {entry.id for entry in manifest.retired} | erased.cases
    for released in filter(None, map(workspace.sets.released, set(workspace.sets.names()) - {manifest.set})):
        Fixer(workspace, erased).mend(other := Draft(released))
        severe = [one for one in other.manifest.cases if one.pinned and one.pinned.severe and one.id not in gone]
        have = {entry.id for entry in manifest.cases if entry.pinned}
        new = [entry for entry in severe if entry.id not in have and not erased.condemns(entry)]
        for entry in new:
            for document in workspace.cases.case_and_evidence(other, entry):
                draft.put(document)
        manifest.add(entry.model_copy(update={"added_in": "", "deal": None}) for entry in new)
        theirs = Store(workspace, released.set).read()
        ours = {record.id for own in store.read().values() for record in own}
        store.append(record for entry in severe for record in theirs.get(entry.id, []) if record.id not in ours)
