"""What a shadow run found. The fields are the keys of its --json."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from goldcase.evaluation.spending import Spent, spent
from goldcase.schemas.run import Attempt
from goldcase.shadow.differences import KINDS, Comparison, Reader, compare
from goldcase.shadow.recent import Recent, Sample

CURRENT, CANDIDATE, STAFF = "current", "candidate", "staff"
Runs = Mapping[str, Mapping[str, list[Attempt]]]
"""By agent, then by case."""


@dataclass
class ShadowCase:
    id: str
    ticket: str
    intent: str
    between_agents: Comparison
    from_staff: dict[str, Comparison]
    """For each agent. Empty if nobody has answered the ticket."""
    faults: dict[str, list[str]]
    """For each agent, what would fail under any label, in any attempt."""
    unanswered: list[str]
    """The lookups that the ticket has no answer to."""


@dataclass
class Gap:
    """How many tickets two sides handled differently. A kind is missing if it could be compared in none."""

    compared: int
    differing: int
    by_kind: dict[str, int]


@dataclass
class AgentTotals:
    errors: int
    """Attempts that crashed or timed out."""
    with_faults: int
    escalated: int
    spent: Spent


@dataclass
class Shadowed:
    first_day: date
    last_day: date
    eligible: int
    drawn: int
    passed_over: dict[str, int]
    agents: dict[str, AgentTotals]
    between_agents: Gap
    from_staff: dict[str, Gap]
    with_staff_calls: int
    """The answered tickets that record their calls. Only in those are actions compared with staff's."""
    by_intent: dict[str, Gap]
    """Between the agents."""
    cases: list[ShadowCase]
    """Those in which the agents differ most come first."""
    folder: str
    page: str

    def furthest_from_staff(self) -> list[ShadowCase]:
        differing = (one for one in self.cases if one.from_staff and one.from_staff[CANDIDATE].differences)
        return sorted(differing, key=lambda one: one.from_staff[CANDIDATE].rank, reverse=True)

    def in_reading_order(self) -> list[ShadowCase]:
        """Where the agents differ, then where both differ from staff, then the rest."""
        first = [one for one in self.cases if one.between_agents.differences]
        return list({one.id: one for one in (*first, *self.furthest_from_staff(), *self.cases)}.values())


def summarise(sample: Sample, runs: Runs, reader: Reader, folder: str, page: str) -> Shadowed:
    cases = [_compared(recent, runs, reader) for recent in sorted(sample.cases, key=lambda one: one.case.id)]
    cases.sort(key=lambda one: one.between_agents.rank, reverse=True)
    by_intent = defaultdict(list)
    for case in cases:
        by_intent[case.intent].append(case.between_agents)
    gaps = {intent: _gap(own, KINDS) for intent, own in sorted(by_intent.items())}
    with_calls = sum(bool(recent.has_calls and recent.reply) for recent in sample.cases)
    staff_kinds = ["action", "figure"] if with_calls else ["figure"]
    return Shadowed(
        first_day=sample.first,
        last_day=sample.last,
        eligible=sample.eligible,
        drawn=len(cases),
        passed_over=dict(sample.passed_over),
        agents={name: _totals(name, run, cases) for name, run in runs.items()},
        between_agents=_gap([case.between_agents for case in cases], KINDS),
        from_staff={
            name: _gap([one.from_staff[name] for one in cases if one.from_staff], staff_kinds) for name in runs
        },
        with_staff_calls=with_calls,
        by_intent=dict(sorted(gaps.items(), key=lambda pair: -pair[1].differing)),
        cases=cases,
        folder=folder,
        page=page,
    )


def _compared(recent: Recent, runs: Runs, reader: Reader) -> ShadowCase:
    case, staff = recent.case, reader.of_staff(recent)
    agents = {name: reader.of_agent(case, run[case.id]) for name, run in runs.items()}
    calls = (call for run in runs.values() for attempt in run[case.id] for call in attempt.calls)
    return ShadowCase(
        id=case.id,
        ticket=recent.ticket,
        intent=case.intent,
        between_agents=compare(**agents),
        from_staff={name: compare(**{STAFF: staff, name: own}) for name, own in agents.items()} if staff else {},
        faults={name: sorted(one.key for one in own.ever if one.kind == "fault") for name, own in agents.items()},
        unanswered=sorted({call.tool for call in calls if call.missing}),
    )


def _gap(comparisons: Sequence[Comparison], kinds: Sequence[str]) -> Gap:
    counts = Counter[str](kind for one in comparisons for kind in {found.kind for found in one.differences})
    differing = sum(bool(one.differences) for one in comparisons)
    return Gap(len(comparisons), differing, {kind: counts[kind] for kind in kinds if comparisons})


def _totals(name: str, run: Mapping[str, list[Attempt]], cases: list[ShadowCase]) -> AgentTotals:
    attempts = [attempt for own in run.values() for attempt in own]
    return AgentTotals(
        errors=sum(bool(attempt.error) for attempt in attempts),
        with_faults=sum(bool(case.faults[name]) for case in cases),
        escalated=sum(any(attempt.has_escalated for attempt in own) for own in run.values()),
        spent=spent(attempts),
    )
