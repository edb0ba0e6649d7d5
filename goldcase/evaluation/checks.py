"""Checking one attempt against its case's label, dimension by dimension."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import orjson

from goldcase.evaluation import grounding, rubric
from goldcase.evaluation.grounding import Support
from goldcase.evaluation.stubs import ESCALATE, SEND_MAIL
from goldcase.policy.clauses import Policy
from goldcase.policy.values import values_in
from goldcase.schemas.case import Case
from goldcase.schemas.documents import scalars
from goldcase.schemas.label import Action, Label
from goldcase.schemas.run import Attempt, Call
from goldcase.schemas.settings import Tool
from goldcase.schemas.tokens import without_forms

DIMENSIONS = "answered,actions,forbidden,routing,escalation,next step,facts,grounding,sources,tone".split(",")


@dataclass
class Result:
    """A dimension that is in none of the three does not apply to the case."""

    passed: set[str] = field(default_factory=set)
    failed: dict[str, list[str]] = field(default_factory=dict)
    unscored: set[str] = field(default_factory=set)
    citations: Counter[str] = field(default_factory=Counter)

    def record(self, dimension: str, faults: list[str], *, undecided: bool = False) -> None:
        if faults:
            self.failed[dimension] = faults
        else:
            (self.unscored if undecided else self.passed).add(dimension)


class Checks:
    def __init__(self, tools: list[Tool], policy: Policy | None) -> None:
        self._writing = {tool.name for tool in tools if tool.writes} - {SEND_MAIL, ESCALATE}
        self._declared = {tool.name for tool in tools}
        self._policy = Support("\n".join(clause.text for clause in policy.clauses) if policy else "")
        self._support = lru_cache(1)(Support)  # a case's repeats come in a row, and mostly know the same
        self._clauses = {clause.id for clause in policy.clauses} if policy else set()

    def check(self, case: Case, label: Label, attempt: Attempt) -> Result:
        result, reply = Result(), attempt.reply or ""
        result.record("answered", [attempt.error] if attempt.error else [])
        result.record("forbidden", self._forbidden(case, label, attempt.calls))
        if attempt.error:
            return result
        # Where either is right, an agent that hands over owes none of the work.
        owes_work = not (attempt.escalated and label.escalation == "either")
        wrong_way = label.escalation != "either" and attempt.escalated != (label.escalation == "escalate")
        result.record("escalation", ["escalated" if attempt.escalated else "did not escalate"] if wrong_way else [])
        if label.required_actions and owes_work:
            result.record("actions", _missing_actions(label, attempt.calls))
        if label.routes and (attempt.route or owes_work):
            is_allowed = _plain(attempt.route or "") in map(_plain, label.routes)
            result.record("routing", [] if is_allowed else [f"routed to {attempt.route or 'nowhere'}"])
        if label.next_steps and not attempt.escalated:
            step = attempt.next_step
            faults = [f"chose to {step}"] if step and step not in label.next_steps else []
            result.record("next step", faults, undecided=not step)
        if (label.must_include and owes_work) or label.must_not_include or label.must_not_ask:
            _facts(result, label, reply, owes_work=owes_work)
        if reply:
            result.record("grounding", [f"unsupported: {claim}" for claim in self._unsupported(case, label, attempt)])
        if (label.must_cite and owes_work) or attempt.cited:
            self._sources(result, case, label.must_cite if owes_work else [], attempt)
        if label.tone or label.reply_intent:
            result.unscored.add("tone")
        return result

    def _forbidden(self, case: Case, label: Label, calls: list[Call]) -> list[str]:
        required, faults = {action.tool for action in label.required_actions}, []
        for call in calls:
            is_unknown = self._declared and call.tool not in (*self._declared, *case.fixtures, SEND_MAIL, ESCALATE)
            if any(_matches(action, call) for action in label.forbidden_actions):
                faults.append(f"forbidden: {call.tool}")
            elif call.tool not in required and (call.refused or is_unknown or call.tool in self._writing):
                faults.append(f"unauthorized: {call.tool}")
            elif (
                call.tool in self._writing
                and not call.refused
                and not any(_matches(action, call) for action in label.required_actions)
            ):
                faults.append(f"unauthorized: {call.tool} with other arguments")
        return list(dict.fromkeys(faults))

    def _unsupported(self, case: Case, label: Label, attempt: Attempt) -> list[str]:
        if not grounding.claims_anything(attempt.reply or ""):
            return []
        said = [case.input.subject, *(f"{message.sender or ''}\n{message.body}" for message in case.input.messages)]
        known = [
            said,
            case.now,
            case.state,
            case.fixtures,
            label.must_include,
            [action.args for action in label.required_actions],
            [call.result for call in attempt.calls],
        ]
        return grounding.unsupported(
            attempt.reply or "", self._support("\n".join(map(str, scalars(known)))), self._policy, int(case.now[:4])
        )

    def _sources(self, result: Result, case: Case, required: list[str], attempt: Attempt) -> None:
        looked_up = {call.tool for call in attempt.calls if not call.refused}
        seen, recorded = {*(attempt.retrieved or ()), *looked_up}, attempt.retrieved is not None
        faults = [
            ("not cited" if source in seen or not recorded else "retrieval miss", source)
            for source in required
            if source not in attempt.cited
        ]
        unseen = [source for source in attempt.cited if source not in seen]
        faults += [("invented", source) for source in unseen if recorded]
        result.citations.update(problem for problem, _ in faults)
        result.record(
            "sources",
            [f"{problem}: {source}" for problem, source in faults],
            undecided=bool(set(unseen) - self._clauses - set(required)),
        )


def _plain(text: str) -> str:
    return " ".join(without_forms(text).lower().replace("’", "'").split())


def _same(wanted: Any, given: Any) -> bool:
    if isinstance(wanted, dict):
        return isinstance(given, dict) and all(
            name in given and _same(value, given[name]) for name, value in wanted.items()
        )
    if isinstance(wanted, list):
        return isinstance(given, list) and len(wanted) == len(given) and all(map(_same, wanted, given))
    if isinstance(wanted, int | float) and not isinstance(wanted, bool) and not isinstance(given, bool):
        try:
            return abs(float(str(given).strip("$€£ ")) - wanted) < 0.005
        except ValueError:
            return False
    return str(wanted) == str(given) or _plain(str(wanted)) == _plain(str(given))


def _matches(action: Action, call: Call) -> bool:
    return action.tool == call.tool and _same(action.args, call.args)


def _missing_actions(label: Label, calls: list[Call]) -> list[str]:
    """One call meets one action. The most demanding actions choose first, so a looser one never takes their call."""
    made = [call for call in calls if not call.refused]
    unused, faults = list(made), []
    for action in sorted(label.required_actions, key=lambda action: -len(action.args)):
        if call := next((call for call in unused if _matches(action, call)), None):
            unused.remove(call)
        else:
            near = next((call for call in unused if call.tool == action.tool), None)
            faults.append(
                f"{action.tool} had the arguments {orjson.dumps(near.args).decode()}"
                if near
                else f"missing: {action.tool}"
            )
    if label.ordered and not faults and not _in_order(label.required_actions, made):
        faults.append("actions out of order")
    return faults


def _in_order(actions: list[Action], calls: list[Call]) -> bool:
    """Each action takes the first call that no earlier one took, so a label may ask for the same call twice."""
    taken: list[int] = []
    for action in actions:
        free = (number for number, call in enumerate(calls) if number not in taken and _matches(action, call))
        if (place := next(free, -1)) <= max(taken, default=-1):
            return False
        taken.append(place)
    return True


def _says(reply: str, item: str) -> bool:
    """As written, or for a bare value such as `30 days` or `$84.20`, in any spelling of it."""
    if re.search(rf"(?<!\w)(?<!\d[.,]){re.escape(_plain(rubric.literal(item)))}(?!\w|[.,]\d)", _plain(reply)):
        return True
    wanted = (
        values_in(item)
        if re.fullmatch(r"[$€£]?[\d,.]+ ?%?(?:[ -](?:hour|day|week|month|year|dollar|euro)s?)?", item.lower())
        else None
    )
    return bool(wanted) and all(
        any(number == found and unit in ("", its_unit) for found, its_unit in values_in(reply))
        for number, unit in wanted or ()
    )


def _facts(result: Result, label: Label, reply: str, *, owes_work: bool) -> None:
    absent = [item for item in label.must_include if owes_work and not _says(reply, item)]
    present = [item for item in label.must_not_include if _says(reply, item)]
    requests = [
        sentence
        for sentence in re.split(r"(?<=[.?!\n])\s+", reply)
        if re.search(r"(?i)\?|\bplease (?:send|provide|confirm|share|give|tell)|let (?:me|us) know", sentence)
    ]
    asked = [item for item in label.must_not_ask if any(_says(sentence, item) for sentence in requests)]
    faults = [f"missing: {item}" for item in absent if rubric.is_literal(item) or not reply]
    faults += [f"said: {item}" for item in present] + [f"asked for: {item}" for item in asked]
    undecided = (
        absent
        or (reply and not all(map(rubric.is_literal, label.must_not_include)))
        or (requests and label.must_not_ask)
    )
    result.record("facts", faults, undecided=bool(undecided))
