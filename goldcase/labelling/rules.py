"""The rules that a label or a fixture must keep, as one table. The server reads it here, and a pack in web/rules.js."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypedDict

from goldcase.errors import BadInput
from goldcase.schemas.actions import Action
from goldcase.schemas.documents import strings, suggestion
from goldcase.schemas.label import FIELDS, QUOTING
from goldcase.schemas.tokens import TOKEN, tokens_in

LONGEST_NAME = 120
"""Of an intent or a fixture."""


class Known(TypedDict):
    """What one case lets a label refer to."""

    tokens: list[str]
    clauses: list[str]
    tools: list[str]
    """Empty if the settings declare none, and then any will do."""
    rare: list[str]


@dataclass(frozen=True)
class Rule:
    fields: tuple[str, ...]
    fault: str
    """The name of the test that each item of those fields is put to."""
    message: str
    """`{}` stands for what the test found."""


@dataclass(frozen=True)
class Problem:
    field: str
    index: int
    message: str

    def __str__(self) -> str:
        is_list = self.field in FIELDS and FIELDS[self.field].is_list
        return f"{self.message} (`{self.field}`, item {self.index + 1})" if is_list else self.message


class Refused(BadInput):
    """With the items at fault, for the page to point at."""

    problems: tuple[Problem, ...] = ()

    @classmethod
    def because(cls, problems: list[Problem]) -> "Refused":
        error = cls("; ".join(map(str, problems)))
        error.problems = tuple(problems)
        return error


_TYPED = (*(name for name, spec in FIELDS.items() if spec.is_free_text), "fixture")
_REQUIRED = ("required_actions", "alternative_actions")
RARE_WORD = (
    "it quotes a rare word ({}), which git would keep even if it proved to be personal. Say it in other words, or "
    "add the word to `redaction.keep` if it is not personal"
)
RULES = (
    Rule(_TYPED, "unknown token", "{} is not in the case, so the agent cannot see it"),
    Rule(_TYPED, "rare word", RARE_WORD),
    Rule(_REQUIRED, "forbidden", "an action is both required and forbidden"),
    Rule(("optional_actions",), "forbidden", "an action is both optional and forbidden"),
    Rule(("forbidden_actions",), "counted", "a forbidden action takes no `times`; to limit a call, make it optional"),
    Rule(("max_calls",), "too few calls", "`max_calls` is less than the calls that are required"),
    Rule(("escalation_reasons",), "never escalated", "`escalation_reasons` needs `escalate` or `either`"),
    Rule(("must_include",), "banned phrase", "a fact is in both `must_include` and `must_not_include`"),
    Rule(("clauses",), "unknown clause", "the clause is not in the policy"),
    Rule(
        (*_REQUIRED, "optional_actions", "call_order"),
        "unknown tool",
        "a required tool is not among the `tools` in the settings",
    ),
)

Written = Mapping[str, Any]
"""A compact label, or `{"fixture": {name: value}}`."""


def items_of(written: Written, name: str) -> list[Any]:
    value = written.get(name)
    return value if isinstance(value, list) else [] if value in (None, "") or value is False else [value]


def typed_in(item: Any) -> Any:
    """An item without the keys that give an action its shape."""
    if isinstance(item, list):
        return list(map(typed_in, item))
    if isinstance(item, dict) and "tool" in item:
        ends = {name: list(one.values()) for name, one in item.get("ranges", {}).items()}
        return {item["tool"]: item.get("args", {}) | ends}
    return item


def words_in(value: Any) -> list[str]:
    return re.findall(r"[^\W_]{2,}", TOKEN.sub(" ", " ".join(strings(value))).lower())


def hinted(word: str) -> str:
    """Enough for its author to find it, since a message must not repeat it."""
    return f"{word[0]}…, {len(word)} letters"


def _actions(item: Any) -> list[Action]:
    return [Action.model_validate(one) for one in (item if isinstance(item, list) else [item])]


def _is_forbidden(item: Any, label: Written, _: Known) -> bool:
    return any(one.narrows(ban) for one in _actions(item) for ban in _actions(items_of(label, "forbidden_actions")))


def _allows_too_few(most: int, label: Written, _: Known) -> bool:
    ways = filter(None, [items_of(label, "required_actions"), *items_of(label, "alternative_actions")])
    calls = (sum(max(one.times.low, 0) if one.times else 1 for one in _actions(way)) for way in ways)
    return min(calls, default=0) > most


def _holds_a_ban(phrase: str, label: Written, _: Known) -> bool:
    return any(re.search(rf"(?i)(?<!\w){re.escape(ban)}(?!\w)", phrase) for ban in items_of(label, "must_not_include"))


def _unknown_tool(item: Any, _: Written, known: Known) -> str:
    named = item.split(" before ") if isinstance(item, str) else [action.tool for action in _actions(item)]
    return next((name for name in named if known["tools"] and name not in (*known["tools"], QUOTING)), "")


_FAULTS: dict[str, Callable[[Any, Written, Known], Any]] = {
    "unknown token": lambda item, _, known: next((one for one in tokens_in(item) if one not in known["tokens"]), ""),
    "rare word": lambda item, _, known: next(
        (hinted(word) for word in words_in(typed_in(item)) if word in known["rare"]), ""
    ),
    "forbidden": _is_forbidden,
    "counted": lambda item, *_: "times" in item,
    "too few calls": _allows_too_few,
    "never escalated": lambda _, label, __: label.get("escalation") == "resolve",
    "banned phrase": _holds_a_ban,
    "unknown clause": lambda item, _, known: item not in known["clauses"] and item,
    "unknown tool": _unknown_tool,
}


def problems(written: Written, known: Known) -> Iterator[Problem]:
    choices = {"unknown clause": known["clauses"], "unknown tool": known["tools"]}
    for rule in RULES:
        for name in rule.fields:
            for index, item in enumerate(items_of(written, name)):
                if found := _FAULTS[rule.fault](item, written, known):
                    hint = f". {suggestion(found, choices[rule.fault])[:300]}" if choices.get(rule.fault) else ""
                    yield Problem(name, index, rule.message.format(found) + hint)
