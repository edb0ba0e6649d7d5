"""Keeping a case's rare words out of its label. One may prove to be personal, and git never forgets a label."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from goldcase.erasure import places
from goldcase.erasure.fixed_copies import Fixer
from goldcase.erasure.fixes import Documents
from goldcase.labelling.rules import RARE_WORD, hinted, words_in
from goldcase.schemas.manifest import Entry
from goldcase.versioning.draft import Draft
from goldcase.versioning.workspace import Workspace

SHARED_BY = 3
"""A word in the cases of this many customers is the company's, such as the name of a product."""


class RareQuotes:
    def __init__(
        self, workspace: Workspace, draft: Draft, entries: Mapping[str, Entry], fixer: Fixer, published: set[str]
    ) -> None:
        self._workspace, self._draft, self._entries, self._fixer = workspace, draft, entries, fixer
        settings = workspace.settings
        self._allowed = published | set(words_in([settings.redaction.keep, settings.company.names]))

    def problem(self, case_id: str, written: Any) -> str | None:
        words = words_in(written)
        if not (new := set(words) - self._allowed):
            return None
        # Once a case is fixed or gone, a word from an old pack or sheet can no longer be looked up in it.
        if (entry := self._entries.get(case_id)) and not self._fixer.applied(entry):
            documents = Documents(*self._workspace.cases.case_and_evidence(self._draft, entry))
            new &= set(words_in(list(documents.strings().values())))
        rare = self.among(word for word in words if word in new)
        return RARE_WORD.format(hinted(rare[0])) if rare else None

    def among(self, words: Iterable[str]) -> list[str]:
        return [
            word
            for word in dict.fromkeys(words)
            if word not in self._allowed and places.is_rare(word) and self._customers[word] < SHARED_BY
            if not self._vocabulary.is_common(word)
        ]

    @cached_property
    def _vocabulary(self) -> Any:
        return self._workspace.house_rules().vocabulary

    @cached_property
    def _customers(self) -> Counter[str]:
        """For each word, how many customers' cases have it."""
        by_customer: dict[str, set[str]] = {}
        for case in self._workspace.cases.documents(self._draft, self._entries.values()).values():
            words = by_customer.setdefault(str(case["origin"]["customer"] or case["id"]), set())
            words.update(words_in([case["input"], case["state"], case["fixtures"]]))
        return Counter(word for words in by_customer.values() for word in words)
