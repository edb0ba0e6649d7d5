"""The draw and exclude steps: choosing the tickets for a draft's open slots, and accounting for all the others."""

from datetime import date

import polars as pl

from goldcase.cases import redacting
from goldcase.cases.corpus import Corpus
from goldcase.cases.raw_tickets import RawTickets
from goldcase.errors import CheckFailed
from goldcase.labelling import reviews
from goldcase.overlaps import queries
from goldcase.sampling import weights
from goldcase.sampling.describe import Described
from goldcase.sampling.draw import FOREIGN, LEAKED, OVERLAP, Draw
from goldcase.schemas.manifest import Entry, Funnel, Stratum
from goldcase.schemas.settings import Sampling
from goldcase.schemas.ticket import Message, Ticket
from goldcase.steps import step
from goldcase.table import PLACE
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace

MOST_REPLACED = 0.02


class Selection:
    def __init__(
        self,
        workspace: Workspace,
        tickets: RawTickets,
        sampling: Sampling,
        described: Described,
        draft: Draft,
        arrived_after: date = date.min,
    ) -> None:
        self.workspace, self.tickets, self.sampling, self.described = workspace, tickets, sampling, described
        self.draft, self.manifest, self.corpus = draft, draft.manifest, Corpus(workspace, tickets, draft.manifest)
        used = list(tickets.ids_of(draft.manifest.ever_held() | reviews.identifiable(workspace).keys()).values())
        self.available = described.rows.filter(~pl.col("id").is_in(used), pl.col("day") > arrived_after)
        """The eligible tickets that are not, and never were, in the set."""
        self.leaving: list[Entry] = []
        """The cases that make way. A new case may resemble one of them, or have the same customer."""
        self.notes: list[str] = []
        self._made: list[Entry] = []
        self._rows = described.rows.empty()

    @step("draw", lambda count: f"{count:,} slots")
    def draw(self, slots: list[Stratum]) -> int:
        """Put the tickets in line for the slots, apart from the customers and requests that the set has already."""
        self._draw = self._new_draw(slots)
        return len(slots)

    def first_candidates(self, slots: list[Stratum]) -> list[Ticket]:
        """The tickets that `exclude` would look at first, were these the slots."""
        draw = self._new_draw(slots)
        draw.fill()
        return self._read(self._rows_of(draw.shortlist()))

    def _new_draw(self, slots: list[Stratum]) -> Draw:
        leaving = {entry.id for entry in self.leaving}
        staying = [entry for entry in self.manifest.cases if entry.id not in leaving]
        cases = self.workspace.cases.documents(self.draft, staying)
        raw, requests = self.tickets.of_cases(cases), []
        for case_id, case in cases.items():
            shown = case["input"]["messages"]
            if case_id in raw:
                shown = [message for message in raw[case_id]["messages"] if message["role"] != "note"][: len(shown)]
            requests.append((case["input"]["subject"], shown))
        # Customers are known by the hashes in `origin`, since their tickets may have left the export.
        present = {person for case in cases.values() for person in case["origin"]["customer"]}
        return Draw(
            self.available,
            slots,
            one_per_customer=self.sampling.one_per_customer,
            has_a_case=lambda customer: self.tickets.key.person(customer) in present,
            texts=_customers_words(requests),
        )

    @property
    def is_waiting(self) -> bool:
        """Whether a slot is open until `exclude` has looked at more tickets."""
        return self._draw.is_waiting

    def take(self) -> pl.DataFrame:
        return self._rows_of(self._draw.fill())

    @step("exclude", lambda counts: "{:,} of {:,} candidates".format(*counts))
    def exclude(self) -> tuple[int, int]:
        """Of the tickets next in line, turn away those in the corpus or in a language without a model."""
        rows = self._rows_of(self._draw.shortlist())
        candidates = self._read(rows)
        overlaps = self.corpus.copies_of(candidates)
        self.corpus.excluded += overlaps.values()
        requests = [
            (ticket.get("subject", ""), ticket["messages"][:cut])
            for ticket, cut in zip(candidates, rows["cut"], strict=True)
        ]
        texts, excluded = dict(zip(rows["id"], _customers_words(requests), strict=True)), {}
        for ticket_id, text in texts.items():
            if ticket_id in overlaps:
                excluded[ticket_id] = OVERLAP
            elif redacting.lacks_a_model(self.workspace, text):
                excluded[ticket_id] = FOREIGN
        self._draw.vet(texts, excluded)
        return len(excluded), len(rows)

    def accept(self, rows: pl.DataFrame, results: list[Entry | str]) -> None:
        """Each row has become a case, or reopens its slot for the reason given."""
        for ticket_id, result in zip(rows["id"], results, strict=True):
            if isinstance(result, Entry):
                self._made.append(result)
            else:
                self._draw.reopen(ticket_id, result)
        leaked = self._draw.passed_over()[LEAKED]
        if leaked > MOST_REPLACED * max(len(self.manifest.cases) + len(self._made), self.sampling.size):
            raise CheckFailed(
                f"{leaked} cases failed the leak check twice, which is over {MOST_REPLACED:.0%} of the set, so nothing "
                "was released. Look at a few tickets with `goldcase redact --explain`, and add `redaction.patterns` or "
                "`redaction.keep` for what you see."
            )

    def stand_ins(self, rows: pl.DataFrame) -> list[Entry | str]:
        """Entries without files, which hold just enough to be counted and weighed."""
        ids, classes = map(self.tickets.key.case_id, rows["id"]), rows.select(weights.WeightClass._fields).to_dicts()
        return [Entry.model_construct(id=case_id, **row) for case_id, row in zip(ids, classes, strict=True)]

    def finish(self) -> list[Entry]:
        """Put the new cases in the manifest. Earlier periods keep their counts: their tickets may be gone by now."""
        manifest, described, draw = self.manifest, self.described, self._draw
        manifest.add(self._made)
        excluded = [ticket_id for ticket_id, reason in draw.turned_away.items() if reason in (OVERLAP, FOREIGN)]
        new = described.rows.filter(~pl.col("period").is_in([period.name for period in manifest.periods]))
        manifest.population += weights.population(new, draw.examined, excluded)
        manifest.volume |= dict(new.counts("day").iter_rows())
        manifest.periods, manifest.as_of = described.periods, described.as_of
        manifest.notes = described.notes + self.notes
        manifest.funnel = Funnel(
            read=self.tickets.pulled.read,
            ineligible=dict((+described.dropped).most_common()),
            eligible=len(described.rows),
            passed_over=dict(sorted(draw.passed_over().items())),
            drawn=len(self._made),
        )
        if manifest.funnel.eligible + sum(manifest.funnel.ineligible.values()) != manifest.funnel.read:
            raise CheckFailed("The funnel does not add up: some tickets are neither eligible nor counted as not.")
        return self._made

    def _read(self, rows: pl.DataFrame) -> list[Ticket]:
        """In the same pass as the typical tickets, which the search of the corpus needs next."""
        found = self.tickets.pulled.tickets(pl.concat([rows.select("id", *PLACE), self.corpus.typical_rows]))
        return [found[one_id] for one_id in rows["id"]]

    def _rows_of(self, ids: list[str]) -> pl.DataFrame:
        """In the order of the ids."""
        if unread := list(set(ids).difference(self._rows["id"])):
            self._rows = pl.concat([self._rows, self.available.filter(pl.col("id").is_in(unread)).collect()])
        return pl.DataFrame({"id": ids}, {"id": pl.String}).join(self._rows, on="id", maintain_order="left")


def _customers_words(requests: list[tuple[str, list[Message]]]) -> list[str]:
    """For each subject and thread, what the customer said, or the subject where they said nothing."""
    found = queries.for_threads([("", (), "", messages) for _, messages in requests])
    return [query.texts[0] if query.texts else subject for query, (subject, _) in zip(found, requests, strict=True)]
