"""What a label must satisfy before it is stored."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Any

from goldcase.policy.clauses import Policy
from goldcase.schemas.case import CaseJson
from goldcase.schemas.documents import scalars, strings, suggestion
from goldcase.schemas.label import QUOTING, Label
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

    def problems(self, label: Label, case: CaseJson) -> list[str]:
        found = self.unknown_tokens(label.compact(), case)
        bans = label.forbidden_actions
        if any(wanted.narrows(ban) for way in label.ways() for wanted, ban in product(way, bans)):
            found.append("an action is both required and forbidden")
        if any(allowed.narrows(ban) for allowed, ban in product(label.optional_actions, bans)):
            found.append("an action is both optional and forbidden")
        if any(ban.times for ban in bans):
            found.append("a forbidden action takes no `times`; to limit a call, make it optional")
        fewest = min((sum(max(one.times.low, 0) if one.times else 1 for one in way) for way in label.ways()), default=0)
        if label.max_calls is not None and fewest > label.max_calls:
            found.append("`max_calls` is less than the calls that are required")
        if label.escalation_reasons and label.escalation == "resolve":
            found.append("`escalation_reasons` needs `escalate` or `either`")
        facts = product(label.must_include, label.must_not_include)
        if any(re.search(rf"(?i)(?<!\w){re.escape(banned)}(?!\w)", wanted) for wanted, banned in facts):
            found.append("a fact is in both `must_include` and `must_not_include`")
        clauses = self._policy.by_id if self._policy else {}
        for number, cited in enumerate(label.clauses, 1):
            if cited not in clauses:
                hint = suggestion(cited, list(clauses))[:300] if clauses else "There is no policy."
                found.append(f"clause {number} is not in the policy. {hint}")
        tools = [tool.name for tool in self._settings.tools]
        named = [action.tool for action in label.allowed_actions()]
        named += [name for text in label.call_order for name in text.split(" before ") if name != QUOTING]
        for name in named if tools else ():
            if name not in (*tools, *case.get("fixtures", ()), SEND_MAIL, ESCALATE):
                found.append(f"a required tool is not among the `tools` in the settings. {suggestion(name, tools)}")
        return found

    def unknown_tokens(self, value: Any, case: CaseJson) -> list[str]:
        visible = set(tokens_in(_shown(case)))
        unknown = (token for token in tokens_in(value) if token not in visible)
        return [f"{token} is not in the case, so the agent cannot see it" for token in unknown]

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
