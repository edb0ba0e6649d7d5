"""The drafts for a set's cases, as the page, packs and sheets get them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING

from goldcase.erasure.fixes import Documents
from goldcase.errors import CheckFailed, GoldcaseError
from goldcase.labelling import assignment, rules
from goldcase.labelling.drafts import language_model
from goldcase.labelling.drafts.proposal import Proposal
from goldcase.labelling.drafts.reading import ClauseFinder
from goldcase.labelling.intake import Intake
from goldcase.models.chat import Chat
from goldcase.schemas.label import Label

if TYPE_CHECKING:
    from goldcase.labelling.drafts.drafter import Drafter

REQUESTS_AT_ONCE = 4
RELEARN_SHARE = 0.005
"""Up to 200 labels the drafter learns after every save. Beyond that each one tells it less, and costs more."""


class Drafts:
    def __init__(self, intake: Intake) -> None:
        self._intake, self._settings, policy = intake, intake.workspace.settings, intake.resolver.policy
        self.assignments = assignment.Assignments(intake)
        self.clauses = {clause.id: clause for clause in (policy.clauses if policy else ()) if clause.wording}
        self.finder = ClauseFinder(list(self.clauses.values()), self._settings.policy.governs)
        self.chat = Chat(self._settings.model) if self._settings.model.url else None
        self._from_model: dict[str, Proposal] = {}
        self._records: object = None
        self._saves = self._taught = 0
        self._tools: list[str] = []

    def is_offered(self, case_id: str) -> bool:
        """Two labellers who start from one draft would agree for no good reason. In an incident, a draft would
        propose what the agent did wrong."""
        if (entry := self._intake.entries.get(case_id)) and entry.failed:
            return False
        records = self._intake.records.get(case_id, [])
        return not self.assignments.is_double(case_id) and not any(record.label for record in records)

    def offline(self, documents: Documents) -> Proposal:
        if self._records is not self._intake.records:
            self._records, self._saves = self._intake.records, self._saves + 1
        if self._saves > self._taught * RELEARN_SHARE:
            self._drafter.learn(labels := self._confirmed())
            self._saves, self._taught, self._tools = 0, len(labels), list(assignment.known_tools(self._intake))
        clauses = [self.clauses[one] for one in self.finder.likely(documents)]
        return self.valid(self._drafter.propose(documents, clauses, self._tools), documents)

    def ask_model(self, documents: Documents) -> Proposal:
        """Slow, and safe to call from any thread. The answer must still pass `valid`."""
        assert self.chat
        if (key := str(documents.case)) not in self._from_model:
            is_short = sum(len(clause.text) for clause in self.clauses.values()) <= language_model.LONGEST_POLICY
            clauses = [self.clauses[one] for one in (self.clauses if is_short else self.finder.likely(documents))]
            self._from_model[key] = language_model.propose(self.chat, documents.case, clauses, self._settings.tools)
        return self._from_model[key]

    def valid(self, proposal: Proposal, documents: Documents) -> Proposal:
        known = self._intake.validator.known(documents.case)
        quoted = set(rules.words_in(list(documents.strings().values())))
        typed = rules.words_in([rules.typed_in(item.value) for item in proposal.items])
        known["rare"] = self._intake.quotes.among(word for word in typed if word in quoted)
        proposal.keep_valid(known)
        return proposal

    def for_all(self, case_ids: Sequence[str]) -> dict[str, Proposal]:
        """For a file. Where the model fails the draft is made offline, and once it is unreachable, all are."""
        intake, failure = self._intake, list[str]()
        cases = {one: intake.view(one, intake.records.get(one, [])) for one in case_ids if self.is_offered(one)}

        def asked(documents: Documents) -> Proposal | str:
            try:
                return failure[0] if failure else self.ask_model(documents) if self.chat else ""
            except GoldcaseError as error:
                failure.extend([] if isinstance(error, CheckFailed) else [str(error)])
                return str(error)

        with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
            answers = dict(zip(cases, pool.map(asked, cases.values()), strict=True))
        return {
            one: self.valid(answer, cases[one])
            if isinstance(answer, Proposal)
            else Proposal(self.offline(cases[one]).items, answer)
            for one, answer in answers.items()
        }

    def _confirmed(self) -> dict[str, Label]:
        """A stale or disputed label would teach what may be wrong."""
        intake, labels = self._intake, []
        for case_id in intake.records.keys() & intake.entries.keys():
            resolution = intake.resolver.resolve(intake.records[case_id], intake.entries[case_id].intent)
            if resolution.status == "labelled" and (label := intake.resolver.pooled(resolution.records)):
                labels.append((resolution.records[-1].at, case_id, label))
        return {case_id: label for _, case_id, label in sorted(labels, key=lambda row: row[:2])}

    @cached_property
    def _drafter(self) -> "Drafter":
        from goldcase.labelling.drafts.drafter import Drafter

        files, draft, entries = self._intake.workspace.cases, self._intake.draft, self._intake.entries.values()
        cases, evidence = files.documents(draft, entries), files.evidence(draft, entries)
        return Drafter({case_id: Documents(case, evidence[case_id]) for case_id, case in cases.items()})
