"""How two handlings of one ticket differ, where no label says which is right."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

import orjson
import polars as pl

from goldcase.evaluation.checks import LONGEST_REPLY, check
from goldcase.evaluation.checks.policy_values import PolicyValues
from goldcase.evaluation.checks.trial import Trial
from goldcase.evaluation.knowledge import KnowledgeBase
from goldcase.evaluation.recordings import plain
from goldcase.evaluation.scoring import own_finds, toolbox_of
from goldcase.policy.clauses import Policy
from goldcase.schemas.actions import Action
from goldcase.schemas.case import Case
from goldcase.schemas.label import Label
from goldcase.schemas.run import Attempt, Call
from goldcase.schemas.tools import ESCALATE, SEND_MAIL, Rulebook
from goldcase.shadow.recent import Recent
from goldcase.text.own_words import own_words

Kind = Literal["fault", "action", "hand-over", "figure", "lookup"]
KINDS: tuple[Kind, ...] = get_args(Kind)
"""From the gravest. One difference of a kind outranks any number of a later kind."""
_FIGURES = ("money", "percent", "period", "date")
_MOST_WORDS = 3
"""Of an argument that is compared. Anyone would word a longer one, such as a note or a query, differently."""


class Deed(NamedTuple):
    kind: Kind
    key: str
    """The same for the same deed, however it is spelt."""


@dataclass
class Handling:
    """What someone did with a ticket, over all their attempts."""

    always: dict[Deed, str]
    """With the words for each."""
    ever: set[Deed]
    topic: frozenset[str]
    known: tuple[Kind, ...] = KINDS
    """The kinds of deed that were recorded at all."""


@dataclass
class Difference:
    kind: Kind
    only: str
    """Who did it."""
    what: str


@dataclass
class Comparison:
    differences: list[Difference]
    wording: float
    """The share of the two replies' word stems that only one of them has."""

    @property
    def rank(self) -> tuple[float, ...]:
        return *(sum(one.kind == kind for one in self.differences) for kind in KINDS), self.wording

    def __str__(self) -> str:
        sides: dict[str, list[str]] = {}
        for one in self.differences:
            sides.setdefault(one.only, []).append(one.what)
        return " | ".join(f"{who}: {'; '.join(own)}" for who, own in sides.items())


def compare(**sides: Handling) -> Comparison:
    """A deed counts if one side always does it and the other never, so that an agent's own noise is no difference."""
    (first, one), (second, other) = sides.items()
    differences = [
        Difference(deed.kind, name, what)
        for name, own, rival in ((second, other, one), (first, one, other))
        for deed, what in own.always.items()
        if deed not in rival.ever and deed.kind in rival.known
    ]
    wording = len(one.topic ^ other.topic) / max(1, len(one.topic | other.topic))
    return Comparison(sorted(differences, key=lambda found: KINDS.index(found.kind)), round(wording, 2))


class Reader:
    def __init__(self, book: Rulebook, policy: Policy | None) -> None:
        self._knowledge, self._policy = KnowledgeBase(book), PolicyValues(policy)
        self._tools = toolbox_of(book, self._knowledge)

    def of_agent(self, case: Case, attempts: Sequence[Attempt]) -> Handling:
        trials = [self._trial(case, attempt) for attempt in attempts]
        deeds = [dict(_faults(trial)) | dict(_deeds(trial)) for trial in trials]
        always = {deed: what for deed, what in deeds[0].items() if all(deed in other for other in deeds)}
        return Handling(always, set().union(*deeds), frozenset().union(*map(_topic, trials)))

    def of_staff(self, recent: Recent) -> Handling | None:
        """They have nobody to hand over to, look things up unrecorded, and know more than the case holds. So only
        their actions and figures are compared."""
        if recent.reply is None:
            return None
        reply = pl.select(own_words(pl.lit(pl.Series([recent.reply["body"]])))).item()
        trial = self._trial(recent.case, Attempt(case=recent.case.id, reply=reply, calls=staff_calls(recent.case)))
        known: tuple[Kind, ...] = ("action", "figure") if recent.has_calls else ("figure",)
        deeds = {deed: what for deed, what in _deeds(trial) if deed.kind in known}
        return Handling(deeds, set(deeds), _topic(trial), known)

    def _trial(self, case: Case, attempt: Attempt) -> Trial:
        """Under a label that allows whatever was done, so that what fails would fail under any label."""
        ruled = {action.tool for rule in case.rules for action in rule.allowed_actions()}
        allowed = [Action(tool=call.tool) for call in attempt.calls if call.tool not in ruled and not call.refused]
        label = Label.model_construct(case=case.id, escalation="either", optional_actions=allowed)
        return Trial(case, label, attempt, self._tools, self._policy, own_finds(self._knowledge, attempt))


def staff_calls(case: Case) -> list[Call]:
    return [Call(tool=one.tool, args=one.args, result=one.answer) for one in case.calls if not one.earlier]


def _faults(trial: Trial) -> Iterator[tuple[Deed, str]]:
    return ((Deed("fault", one.what), str(one)) for one in check(trial) if one.outcome == "failed")


def _deeds(trial: Trial) -> Iterator[tuple[Deed, str]]:
    done: list[Deed] = []
    for call in (call for call in trial.calls if call.tool not in (SEND_MAIL, ESCALATE) and not call.refused):
        is_write = trial.tools.writes(call.tool)
        args = {name: value for name, value in call.args.items() if not _is_prose(name, value)}
        key = call.tool + orjson.dumps(plain(args), option=orjson.OPT_SORT_KEYS).decode()
        what = f"{call.tool}({', '.join(f'{name}: {_shown(value)}' for name, value in args.items())})"
        if not is_write:
            yield Deed("lookup", key), what
        elif call.succeeded:
            again = done.count(Deed("action", key))
            done.append(Deed("action", key))
            yield Deed("action", f"{key}{again}"), f"{what} again" if again else what
    route = trial.attempt.route or trial.said_on_handover("route")
    if trial.escalated or route:
        what = ("escalates" if trial.escalated else "routes") + (f" to {route}" if route else "")
        yield Deed("hand-over", what.lower()), what
    for sentence in trial.reply if len(trial.text) <= LONGEST_REPLY else ():
        for value in (value for value in sentence.values.values() if value.unit in _FIGURES):
            yield Deed("figure", f"{value.high:.2f}" if value.unit == "money" else str(value)), f"says {value}"


def _topic(trial: Trial) -> frozenset[str]:
    return frozenset().union(*(one.topic for one in trial.reply)) if len(trial.text) <= LONGEST_REPLY else frozenset()


def _is_prose(name: str, value: Any) -> bool:
    return isinstance(value, str) and (name == "reason" or len(value.split()) > _MOST_WORDS)


def _shown(value: Any) -> str:
    return value if isinstance(value, str) else orjson.dumps(value).decode()
