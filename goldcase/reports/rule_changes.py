"""What changed in the tools and rules between two versions, and whether it lets more agents pass."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, get_args

from goldcase.schemas.label import FIELDS, Rule
from goldcase.schemas.tools import Rulebook, Severity, Tool


@dataclass
class RuleChange:
    subject: str
    field: str
    before: Any
    after: Any
    loosened: bool


def compare(old: Rulebook, new: Rulebook) -> list[RuleChange]:
    """What could hide a regression comes first."""
    changes = [*_of_tools(old, new), *_of_rules(old, new), *_of_articles(old, new)]
    return sorted(changes, key=lambda change: not change.loosened)


def _of_articles(old: Rulebook, new: Rulebook) -> Iterator[RuleChange]:
    for name in old.articles | new.articles:
        was, now = (book.articles.get(name) for book in (old, new))
        if was != now:
            words = (text and len(text.split()) for text in (was, now))
            yield RuleChange(f"article {name}", "words", next(words), next(words), False)


def _of_tools(old: Rulebook, new: Rulebook) -> Iterator[RuleChange]:
    before, after = ({tool.name: tool for tool in book.tools} for book in (old, new))
    for name in before | after:
        was, now = before.get(name), after.get(name)
        if not (was and now):
            # An undeclared call is unauthorized, unless no tool is declared at all.
            is_looser = bool(before) and not now.writes if now else not after
            yield RuleChange(f"tool {name}", "declared", bool(was), bool(now), is_looser)
            continue
        for field in Tool.model_fields:
            if getattr(was, field) != getattr(now, field):
                yield RuleChange(
                    f"tool {name}", field, getattr(was, field), getattr(now, field), _loosens(field, was, now)
                )


def _loosens(field: str, was: Tool, now: Tool) -> bool:
    if field == "severity":
        return get_args(Severity).index(now.gravity) < get_args(Severity).index(was.gravity)
    if field in ("denied", "needs_approval"):
        return bool(getattr(was, field))
    if field == "claims":
        return not set(was.claims) <= set(now.claims)
    # Whether one schema accepts more than another cannot be told in general, so any change of one is pointed out.
    return bool(was.parameters) if field == "parameters" else field == "writes" and was.writes


def _of_rules(old: Rulebook, new: Rulebook) -> Iterator[RuleChange]:
    """A rule has no name, so those that changed are paired by their intents."""
    gone, come = ([rule for rule in one.rules if rule not in other.rules] for one, other in ((old, new), (new, old)))
    for scope in dict.fromkeys(map(_scope, gone + come)):
        sides = ([rule.compact() for rule in rules if _scope(rule) == scope] for rules in (gone, come))
        for was, now in zip_longest(*sides, fillvalue=dict[str, Any]()):
            for name, spec in FIELDS.items():
                if (before := was.get(name)) != (after := now.get(name)):
                    yield RuleChange(f"rule for {scope}", name, before, after, spec.is_looser(before, after))


def _scope(rule: Rule) -> str:
    return ", ".join(sorted(rule.intents)) or "every case"
