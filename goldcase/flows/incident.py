"""Turning a production failure into a pinned case."""

from pathlib import Path

import polars as pl

from goldcase.cases import describing, making, raw_tickets
from goldcase.cases.making import Pick
from goldcase.errors import BadInput, CheckFailed
from goldcase.flows import build
from goldcase.flows.filling import Filler
from goldcase.flows.steps import Report
from goldcase.labelling.validation import Validator
from goldcase.overlap import queries
from goldcase.releases import publishing
from goldcase.sampling import periods
from goldcase.schemas.manifest import Incident, Manifest, period_on
from goldcase.schemas.settings import Source
from goldcase.sources import pull, reader, ticket_frame
from goldcase.sources.pulled import Pulled
from goldcase.versioning import release
from goldcase.versioning.key import Key
from goldcase.versioning.workspace import Workspace


def add(
    workspace: Workspace,
    set_name: str,
    ticket: str,
    incident: Incident,
    *,
    turn: int | None = None,
    intent: str | None = None,
    hold: bool = False,
) -> Report:
    """`turn` is the number of the customer's message that the agent failed on; by default, the opening request."""
    with release.changing(workspace), raw_tickets.expiring(workspace):
        draft = publishing.starting_point(workspace, set_name, hold=hold) or workspace.sets.require_latest(set_name)
        manifest, key = draft.manifest, workspace.sets.key()
        named = [incident.incident, incident.failure_class, intent or ""]
        if any("@" in text for text in named) or (
            problem := Validator(workspace.settings, None).leaks(
                [(named[1:], {"input": [entry.intent for entry in manifest.cases]})]
            )[0]
        ):
            raise BadInput(
                "The incident, class and intent are kept in git, and one of them "
                f"{'holds an address' if '@' in ''.join(named) else f'was refused: {problem}'}."
            )
        pulled, ticket_id = _pulled_with(workspace, key, ticket)
        case_id = key.case_id(ticket_id)
        existing = next((entry for entry in manifest.cases if entry.id == case_id), None)
        notes = []
        if existing and not turn:
            existing.pinned = incident
        elif existing:
            raise BadInput(
                f"That ticket is already case {case_id}, and a case's cut never changes. Leave out --turn to pin it."
            )
        else:
            filler = Filler(
                workspace, key, pulled, build.design(workspace, set_name, manifest).model_copy(update={"preset": None})
            )
            pick = _pick(filler, manifest, ticket_id, turn, intent)
            (made,) = making.make([pick], draft, filler.rules, key, workspace.erasures.read().barred)
            if isinstance(made, str):
                raise CheckFailed(f"The ticket cannot become a case: {made}.")
            if hit := filler.overlapping(queries.for_tickets([pick.ticket]), manifest).found.get(ticket_id):
                notes.append(
                    f"The ticket is in the training corpus ({hit.file}, row {hit.row}), so passing it shows less than "
                    "it would."
                )
            made.pinned = incident
            manifest.cases = sorted([*manifest.cases, made], key=lambda entry: entry.id)
            manifest.retired = [gone for gone in manifest.retired if gone.id != case_id]
        report = publishing.publish(workspace, draft, hold=hold)
        return report | {"id": case_id, "notes": notes}


def _pulled_with(workspace: Workspace, key: Key, ticket: str) -> tuple[Pulled, str]:
    """The workspace's tickets, with the one in the file among them if `ticket` names a file."""
    if not Path(ticket).is_file():
        pulled = raw_tickets.pull_tickets(workspace, key)
        if not (pulled.frame["id"] == ticket).any():
            raise BadInput(
                "No usable ticket has that id, and no file has that name. Refresh the export, or save the ticket as "
                "JSON or .eml."
            )
        return pulled, ticket
    found = list(reader.read_paths([ticket], Source(path=ticket), workspace.settings.company, []))
    if len(found) != 1:
        raise BadInput(f"{ticket} holds {len(found)} tickets, and `add` takes one.")
    folder = workspace.private / "incident"
    folder.mkdir(exist_ok=True)
    next(ticket_frame.to_frames([(found[0], "")])).write_parquet(folder / "0.parquet")
    own = pull.merge([folder])
    if own.frame.is_empty() or key.case_id(found[0]["id"]) in workspace.erasures.read().cases:
        raise BadInput(f"The ticket in {ticket} has no customer message, or has been erased.")
    try:
        others = raw_tickets.pull_tickets(workspace, key)
    except BadInput:
        return own, found[0]["id"]  # the other tickets only help to name its intent
    frame = pl.concat(
        [
            others.frame.filter(pl.col("id") != found[0]["id"]),
            own.frame.with_columns(part=pl.lit(len(others.parts), pl.UInt32)),
        ]
    )
    return Pulled(frame, others.parts + own.parts, others.read, others.dropped, [], []), found[0]["id"]


def _pick(filler: Filler, manifest: Manifest, ticket_id: str, turn: int | None, intent: str | None) -> Pick:
    own = filler.pulled.frame.filter(pl.col("id") == ticket_id)
    day, messages = own["created_at"][0].date(), filler.pulled.tickets(own)[ticket_id]["messages"]
    asked = [position for position, message in enumerate(messages, 1) if message["role"] == "customer"]
    if turn and not 0 < turn <= len(asked):
        raise BadInput(f"--turn must be from 1 to {len(asked)}, the number of the customer's messages.")
    cut = asked[turn - 1] if turn else own["first_cut"][0]
    is_it = pl.col("id") == ticket_id
    filler.pulled.frame = filler.pulled.frame.with_columns(
        later_cut=pl.when(is_it).then(0).otherwise("later_cut").cast(pl.UInt32),
        intent=pl.when(is_it & bool(intent)).then(pl.lit(intent, pl.String)).otherwise("intent"),
    )
    reach = manifest.model_copy(
        update={
            "starts": min(day, manifest.starts),
            "periods": [periods.span(min(day, manifest.starts), manifest.as_of)],
        }
    )
    described = describing.for_cases(filler.workspace, filler.pulled, filler.sampling, day, reach, 1)
    row = described.frame.filter(is_it)
    if row.is_empty():
        raise BadInput("That ticket is spam, a bounce or empty, so it cannot become a case.")
    (pick,) = making.picks(filler.pulled, row, described)
    pick.row |= {"cut": cut, "period": period_on(day, manifest.periods) or "incident"}
    return pick
