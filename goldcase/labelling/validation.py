"""What a case lets a label refer to, and the check that a label holds no personal data."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from goldcase.labelling.rules import Known
from goldcase.policy.clauses import Policy
from goldcase.schemas.calls import CALLS
from goldcase.schemas.case import CaseJson
from goldcase.schemas.documents import scalars, strings
from goldcase.schemas.settings import Settings
from goldcase.schemas.tokens import tokens_in
from goldcase.schemas.tools import ESCALATE, SEND_MAIL

if TYPE_CHECKING:
    from goldcase.redaction.house_rules import HouseRules
    from goldcase.redaction.leak_check import LeakCheck

_MAYBE_IDENTIFIER = re.compile(r"@|\d(?:[ .()-]{0,2}\d){4}|eyJ|\b(?:sk|pk|ghp|xox[bp])[_-]")


def _words(value: Any) -> set[str]:
    return {word for item in scalars(value) for word in re.findall(r"[^\W_]+", str(item).lower())}


def _shown(case: CaseJson | None) -> list[Any]:
    return [case["input"], case["state"], case["fixtures"]] if case else []


def answering_tools(case: CaseJson) -> list[str]:
    """The tools that the case has a fixture or a recorded call for."""
    calls = case["fixtures"].get(CALLS)
    recorded = [call["tool"] for call in calls] if isinstance(calls, list) else []
    return list(dict.fromkeys([*(name for name in case["fixtures"] if name != CALLS), *recorded]))


def _letters(text: str) -> str:
    return "".join(re.findall(r"[^\W_]+", text.lower()))


def public_text(settings: Settings, policies: Sequence[Policy | None]) -> str:
    """The letters and digits of what the company itself wrote: its policy and its tools."""
    documents = [document.model_dump() for document in (*policies, *settings.tools) if document]
    return " ".join(map(_letters, strings(documents)))


def identifiers_in(value: Any, check: "LeakCheck", public: str) -> list[str]:
    """The types of identifier in what a labeller wrote, except those that the company publishes, such as its hotline.

    Intake and release both ask this, so that no stored label can block a release."""
    return [
        span.entity_type
        for span in check.hits(value)
        if span.entity_type == "EMAIL" or _letters(span.value) not in public
    ]


class Validator:
    def __init__(self, settings: Settings, policy: Policy | None) -> None:
        self._settings, self._policy = settings, policy

    def known(self, case: CaseJson) -> Known:
        tools = [tool.name for tool in self._settings.tools]
        return {
            "tokens": tokens_in(_shown(case)),
            "clauses": list(self._policy.by_id) if self._policy else [],
            "tools": list(dict.fromkeys([*tools, *answering_tools(case), SEND_MAIL, ESCALATE])) if tools else [],
            "rare": [],  # `RareQuotes` finds them, at a cost that only a pack and a draft need to pay beforehand
        }

    def leaks(self, items: Sequence[tuple[Any, CaseJson | None]]) -> list[str | None]:
        """For each JSON value, why it may not be stored. What its case or the policy says already may."""
        known = [self.shared_words | _words(_shown(case)) for _, case in items]
        new = [
            number
            for number, (value, _) in enumerate(items)
            if _words(value) - known[number] or _MAYBE_IDENTIFIER.search(str(value))
        ]
        verdicts: list[str | None] = [None] * len(items)
        found = self.personal_data([items[number][0] for number in new], [known[number] for number in new])
        for number, entities in zip(new, found, strict=True):
            if entities:
                verdicts[number] = (
                    f"it seems to hold personal data ({entities[0].lower().replace('_', ' ')}). Use the case's token "
                    "instead, or add the word to `redaction.keep` if it is not personal"
                )
        return verdicts

    def personal_data(self, values: Sequence[Any], known: Sequence[set[str]] = ()) -> list[list[str]]:
        """For each JSON value, the types of what the redactor finds in it, apart from its `known` words."""
        if not values:
            return []
        from goldcase.redaction.short_texts import personal_data_in

        found = personal_data_in(values, self._rules)
        return [
            [name for name, text in spans if "@" in text or _words(text) - own] or self.identifiers(value, own)
            for value, spans, own in zip(values, found, known or [set()] * len(values), strict=True)
        ]

    def identifiers(self, value: Any, known: Collection[str] = ()) -> list[str]:
        """A code that the case itself shows, such as a model's, may be quoted."""
        check, public = self._check
        return identifiers_in(value, check, " ".join([public, *known]))

    @cached_property
    def _rules(self) -> "HouseRules":
        from goldcase.redaction.house_rules import HouseRules

        return HouseRules(self._settings.redaction, self._settings.company)

    @cached_property
    def _check(self) -> tuple["LeakCheck", str]:
        from goldcase.redaction.leak_check import LeakCheck

        return LeakCheck(self._rules), public_text(self._settings, [self._policy])

    def warm_up(self) -> None:
        """Load the redactor now. Its name models wait until a word needs them: they are large, and may be absent."""
        self.leaks([({"amount": 184.25}, None)])

    @cached_property
    def shared_words(self) -> set[str]:
        return _words(
            [self._policy.model_dump() if self._policy else "", [tool.model_dump() for tool in self._settings.tools]]
        )
