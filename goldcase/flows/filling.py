"""Filling a draft's open slots: describe, draw, exclude, make cases, and go round again for any that fell out."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

import polars as pl

from goldcase import files
from goldcase.cases import raw_tickets
from goldcase.errors import CheckFailed
from goldcase.flows.steps import step
from goldcase.models import store
from goldcase.overlap import queries
from goldcase.overlap.queries import Query
from goldcase.overlap.scan import TYPICAL_TICKETS, Overlap, Scan, scan
from goldcase.redaction.house_rules import HouseRules
from goldcase.redaction.language import language_of
from goldcase.sampling import weights
from goldcase.sampling.describe import Described
from goldcase.sampling.draw import FOREIGN, LEAKED, OVERLAP, Draw
from goldcase.schemas.manifest import Entry, Funnel, Manifest, Stratum
from goldcase.schemas.settings import Sampling
from goldcase.sources.pulled import Pulled
from goldcase.versioning.draft import Draft
from goldcase.versioning.key import Key
from goldcase.versioning.workspace import Workspace

MOST_REPLACED = 0.02
_PLACE = ("id", "part", "row")


@dataclass
class Filler:
    workspace: Workspace
    key: Key
    pulled: Pulled
    sampling: Sampling

    @cached_property
    def rules(self) -> HouseRules:
        return HouseRules(self.workspace.settings.redaction, self.workspace.settings.company)

    def new_draft(self, set_name: str, described: Described) -> Draft:
        models = {
            language: f"{model.name} {model.version}"
            for language, model in store.SPACY.items()
            if language in self.rules.languages
        }
        first = min(period.start for period in described.periods)
        manifest = Manifest(
            set=set_name,
            key=self.key.fingerprint,
            size=self.sampling.size,
            seed=self.sampling.seed,
            settings={},
            models=models | {"names": f"{store.NAME_TAGGER.repository} {store.NAME_TAGGER.revision[:8]}"},
            as_of=described.as_of,
            sampled_through=described.as_of,
            starts=first,
            periods=[],
            dimensions=described.dimensions,
            funnel=Funnel(),
            cases=[],
            volume={},
            population=[],
        )
        return Draft(manifest)

    def available(self, described: Described, manifest: Manifest) -> pl.DataFrame:
        """The eligible tickets that are not, and never were, in the set."""
        used = raw_tickets.ticket_ids(
            self.pulled, self.key, {*(entry.id for entry in manifest.cases), *(gone.id for gone in manifest.retired)}
        )
        return described.frame.filter(~pl.col("id").is_in(list(used.values())))

    def fill(
        self,
        draft: Draft,
        described: Described,
        frame: pl.DataFrame,
        plan: Callable[[], list[Stratum]],
        leaving: Collection[str] = (),
    ) -> list[Entry]:
        """Add cases from `frame` for the planned slots, and update the manifest's account of the population."""
        draw = step("draw", lambda: self._start(draft, frame, plan(), leaving))
        made: dict[int, Entry] = {}
        overlaps: list[Overlap] = []
        while True:
            taken = draw.fill()
            while draw.is_waiting:
                overlaps += step("exclude", lambda: self._exclude(draw, draft.manifest))
                taken += draw.fill()
            if not taken:
                break
            results = self.make(draw.frame[taken], described, draft)
            for number, result in zip(taken, results, strict=True):
                if isinstance(result, Entry):
                    made[number] = result
                else:
                    draw.reopen(number, result)
            _check_replacements(
                draw.passed_over()[LEAKED], max(len(draft.manifest.cases) + len(made), self.sampling.size)
            )
        draft.manifest.cases = sorted([*draft.manifest.cases, *made.values()], key=lambda entry: entry.id)
        self._account(draft.manifest, described, draw, len(made))
        self.report_overlaps(overlaps)
        return list(made.values())

    def make(self, rows: pl.DataFrame, described: Described, draft: Draft) -> list[Entry | str]:
        from goldcase.cases import making  # Presidio is imported in the background during the survey

        picks = making.picks(self.pulled, rows, described)
        return making.make(picks, draft, self.rules, self.key, self.workspace.erasures.read().barred)

    def overlapping(self, sought: Sequence[Query], manifest: Manifest, *, by_case_id: bool = False) -> Scan:
        training, disguise = self.workspace.settings.training, self.key.case_id if by_case_id else None
        result = scan(sought, training, self.workspace.root, disguise, self._typical)
        manifest.training = result.corpus if training else None
        return result

    @cached_property
    def _typical_rows(self) -> pl.DataFrame:
        count = TYPICAL_TICKETS if self.workspace.settings.training else 0
        return self.pulled.frame.select(*_PLACE, "id_hash").bottom_k(count, by="id_hash").select(_PLACE)

    @cached_property
    def _typical(self) -> list[Query]:
        return queries.for_tickets(list(self.pulled.tickets(self._typical_rows).values()))

    def report_overlaps(self, overlaps: list[Overlap]) -> None:
        """Ticket ids and corpus file names are not for git, so the citations stay on this machine."""
        files.write_lines(self.workspace.private / "reports" / "excluded.jsonl", map(asdict, overlaps))

    def _start(self, draft: Draft, frame: pl.DataFrame, slots: list[Stratum], leaving: Collection[str]) -> Draw:
        cases = self.workspace.cases.documents(
            draft, [entry for entry in draft.manifest.cases if entry.id not in leaving]
        )
        ids = raw_tickets.ticket_ids(self.pulled, self.key, cases.keys())
        raw = raw_tickets.behind(self.pulled, ids)
        shown = {case_id: len(case["input"]["messages"]) for case_id, case in cases.items()}
        threads = [
            (
                case_id,
                (),
                "",
                [message for message in raw[case_id]["messages"] if message["role"] != "note"][: shown[case_id]]
                if case_id in raw
                else case["input"]["messages"],
            )
            for case_id, case in cases.items()
        ]
        texts = [_twin_text(query, cases[query.key]["input"]["subject"]) for query in queries.for_threads(threads)]
        # Customers are known by the hashes in `origin`, since their tickets may have left the export.
        present = {person for case in cases.values() for person in case["origin"]["customer"]}
        customers = [
            customer
            for customer in (frame["customer"].drop_nulls().unique().to_list() if present else ())
            if self.key.person(customer) in present
        ]
        return Draw(frame, slots, one_per_customer=self.sampling.one_per_customer, customers=customers, texts=texts)

    def _exclude(self, draw: Draw, manifest: Manifest) -> list[Overlap]:
        rows = draw.frame[draw.shortlist()]
        found = self.pulled.tickets(pl.concat([rows.select(_PLACE), self._typical_rows]))  # in one pass
        candidates = [found[one_id] for one_id in rows["id"]]
        overlaps = self.overlapping(
            queries.for_tickets(candidates) if self.workspace.settings.training else [], manifest
        ).found
        shown = queries.for_threads(
            [
                (ticket["id"], (), "", ticket["messages"][:cut])
                for ticket, cut in zip(candidates, rows["cut"], strict=True)
            ]
        )
        texts, excluded = {}, {}
        for number, ticket, query in zip(rows["number"], candidates, shown, strict=True):
            texts[number] = _twin_text(query, ticket.get("subject", ""))
            if ticket["id"] in overlaps:
                excluded[number] = OVERLAP
            elif language_of(texts[number]) not in (None, *self.rules.languages):
                excluded[number] = FOREIGN
        draw.vet(texts, excluded)
        return list(overlaps.values())

    def _account(self, manifest: Manifest, described: Described, draw: Draw, drawn: int) -> None:
        """Earlier periods keep the counts that they had, since their tickets may since have left the export."""
        known = {period.name for period in manifest.periods}
        excluded = [number for number, reason in draw.turned_away.items() if reason in (OVERLAP, FOREIGN)]
        new = described.frame.filter(~pl.col("period").is_in(list(known)))
        ids = draw.frame["id"]
        manifest.population += weights.population(new, ids[draw.examined].to_list(), ids[excluded].to_list())
        manifest.volume |= dict(sorted(new["day"].value_counts().iter_rows()))
        manifest.periods, manifest.as_of, manifest.notes = described.periods, described.as_of, list(described.notes)
        manifest.funnel = Funnel(
            read=self.pulled.read,
            ineligible=dict((+described.dropped).most_common()),
            eligible=len(described.frame),
            passed_over=dict(sorted(draw.passed_over().items())),
            drawn=drawn,
        )
        if manifest.funnel.eligible + sum(manifest.funnel.ineligible.values()) != manifest.funnel.read:
            raise CheckFailed(
                "The funnel does not add up: some tickets are neither eligible nor counted under a reason."
            )


def _twin_text(query: Query, subject: str) -> str:
    """What the customer said, or the subject where they said nothing."""
    return query.texts[0] if query.texts else subject


def _check_replacements(leaked: int, size: int) -> None:
    if leaked > MOST_REPLACED * size:
        raise CheckFailed(
            f"{leaked} cases failed the leak check twice, which is over {MOST_REPLACED:.0%} of the set, so nothing "
            "was released. "
            "Look at a few tickets with `goldcase redact --explain`, and add `redaction.patterns` or `redaction.keep` "
            "for what you see."
        )
