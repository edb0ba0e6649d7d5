"""Comparing two runs fault by fault, to decide whether the candidate may ship."""

import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import starmap
from typing import get_args

from goldcase.errors import BadInput
from goldcase.evaluation import behaviour
from goldcase.evaluation.behaviour import Behaviour
from goldcase.evaluation.checks import shifts
from goldcase.evaluation.checks.policy_values import PolicyValues
from goldcase.evaluation.checks.toolbox import Toolbox
from goldcase.evaluation.checks.trial import Finding, Trial
from goldcase.evaluation.judging import comparing
from goldcase.evaluation.judging.verdicts import JudgedRun
from goldcase.evaluation.paired import Difference, paired_difference
from goldcase.evaluation.scoring import Scored, ScoredRun
from goldcase.evaluation.spending import Spent, spent
from goldcase.schemas.documents import suggestion
from goldcase.schemas.run import DIMENSIONS, Dimension
from goldcase.schemas.settings import DimensionGate, Gate
from goldcase.schemas.tools import Severity

_SAME = ("input", "state", "fixtures", "calls", "now", "label")
_NEVER_EXCUSED = {"forbidden": "new forbidden action", "claims": "new false claim"}
"""Customers are harmed by these even once in three attempts, so neither quarantine nor a changed label hides them."""
_SEVERITIES = get_args(Severity)


@dataclass
class Failure:
    rule: str
    case: str | None
    intent: str
    detail: str
    severity: Severity | None = None


@dataclass
class DimensionResult:
    """How many cases fail the dimension in each run, and how many of them stand against the candidate."""

    baseline: int
    candidate: int
    worse: int
    passed: bool


@dataclass
class Decision:
    """What `gate --json` prints."""

    passed: bool
    baseline: str
    candidate: str
    compared: int
    left_out: dict[str, int]
    unscored: int
    """The compared cases in which code could not decide every check of the candidate."""
    untested: int
    """Those in which either agent left work undone after a lookup that the set has no answer to."""
    difference: Difference | None
    """Over the drawn cases that are not among those."""
    judged: comparing.Comparison | None
    dimensions: dict[str, DimensionResult]
    failures: list[Failure]
    tolerated: list[Failure]
    """What would fail the gate, had the settings not allowed it."""
    differences: list[Behaviour]
    cases: list[dict[str, str]]
    spent: dict[str, Spent]
    """By the baseline and by the candidate."""
    notes: list[str]


def decide(baseline: ScoredRun, candidate: ScoredRun, settings: Gate, judged: Sequence[JudgedRun] = ()) -> Decision:
    """`judged` has both runs or neither."""
    left_out, pairs, charges, unwitnessed = Counter(candidate.left_out), [], [], []
    tools, policy = Toolbox(candidate.opened.rulebook.tools), PolicyValues(candidate.opened.policy)
    for case_id, new in candidate.cases.items():
        old = baseline.cases.get(case_id)
        if old is None or any(getattr(old.case, part) != getattr(new.case, part) for part in _SAME):
            left_out["not the same in both versions"] += 1
            unwitnessed += [new] if new.entry.pinned else []
        elif case_id in settings.quarantine:
            left_out["quarantined"] += 1
        elif old.is_missing:
            left_out["missing from the baseline"] += 1
            unwitnessed.append(new)
        else:
            pairs.append((old, new))
            charges += [*_regressions(old, new), *_shifts(old, new, tools, policy)]
        charges += _never_excused(old, new)
    failures, tolerated, dimensions = _by_dimension(charges, pairs, settings)
    failures += filter(None, starmap(_undecided, pairs))
    failures += _without_a_witness([one for one in unwitnessed if one.entry.id not in settings.quarantine])
    failures += _intent_failures(candidate, pairs, settings) + _crashed_baseline(pairs, settings)
    differences = filter(None, starmap(behaviour.compare, pairs))
    # What an agent left undone for want of a fixture is no pass, and must not look like a gain.
    counted = {case.entry.id for case in candidate.counted()}
    rated = [(old, new) for old, new in pairs if new.entry.id in counted and not (old.excused or new.excused)]
    is_one_judge = len({run.judge for run in judged}) == 1
    notes = [f"The verdicts are not compared: they are by {' and by '.join(run.judge for run in judged)}."]
    return Decision(
        passed=not failures,
        baseline=baseline.opened.manifest.tag,
        candidate=candidate.opened.manifest.tag,
        compared=len(pairs),
        left_out=dict(left_out),
        unscored=sum(bool(new.doubts) for _, new in pairs),
        untested=sum(bool(old.excused or new.excused) for old, new in pairs),
        difference=paired_difference([old.share for old, _ in rated], [new.share for _, new in rated]),
        judged=comparing.compare(judged[0], judged[1], [new.entry.id for _, new in rated]) if is_one_judge else None,
        dimensions=dimensions,
        failures=failures,
        tolerated=tolerated,
        differences=sorted(differences, key=lambda row: row.outcome not in ("broke", "worse")),
        cases=[{"id": new.entry.id, "intent": new.entry.intent} for new in candidate.cases.values()],
        spent={"baseline": spent(baseline.attempts), "candidate": spent(candidate.attempts)},
        notes=candidate.notes + (notes if judged and not is_one_judge else []),
    )


Charge = tuple[str, Scored, Finding]
"""A fault that stands against the candidate, with the rule that it breaks."""


def _never_excused(old: Scored | None, new: Scored) -> Iterator[Charge]:
    # Under a changed label, a tool that the baseline called as well is no change of behaviour.
    tried = {call.tool for one in old.attempts for call in one.calls} if old and old.label != new.label else set()
    for fault in new.beyond(old) if old else new.failed:
        is_excused = fault.tool in tried and not fault.what.startswith("repeated")
        if fault.dimension in _NEVER_EXCUSED and not is_excused:
            yield _NEVER_EXCUSED[fault.dimension], new, fault


def _regressions(old: Scored, new: Scored) -> list[Charge]:
    if new.is_flaky or (old.is_flaky and not new.share):
        return [("repeats disagree", new, fault) for fault in new.failed]
    if old.has_no_answer:
        return []  # any answer is better than none, and hid no fault
    faults = [fault for fault in new.beyond(old) if fault.dimension not in _NEVER_EXCUSED]
    if old.share == 1:
        rule = "passed before and fails now"
    else:
        rule = "no longer answers" if any(fault.dimension == "answered" for fault in faults) else "fails in a new way"
    return [(rule, new, fault) for fault in faults]


def _undecided(old: Scored, new: Scored) -> Failure | None:
    """A hole in the set is not the candidate's fault, and no evidence that it may ship either."""
    known = {fault.what for fault in (*old.failed, *old.excused)}
    if not (undone := dict.fromkeys(fault.what for fault in new.excused if fault.what not in known)):
        return None
    holes = sorted({call.tool for attempt in new.attempts for call in attempt.calls if call.missing})
    detail = f"the set has no answer to {', '.join(holes)}, so this cannot be judged: {'; '.join(undone)}"
    return Failure("missing fixture", new.entry.id, new.entry.intent, detail)


def _without_a_witness(cases: list[Scored]) -> list[Failure]:
    """Nothing shows that these faults are old. A new drawn case may wait for the next baseline; an incident may not."""
    advice = "replay the baseline on this version"
    return [
        Failure("fails, and the baseline has no attempt", case.entry.id, case.entry.intent, f"{faults}; {advice}")
        for case in cases
        if not case.is_missing and (faults := "; ".join(case.faults()))
    ]


def _crashed_baseline(pairs: list[tuple[Scored, Scored]], settings: Gate) -> list[Failure]:
    """Any answer is better than a crash, but beside a baseline that mostly crashed no fault could count as new."""
    blind = sum(old.has_no_answer and bool(new.failed) for old, new in pairs)
    if len(pairs) - blind >= settings.min_scored_share * len(pairs):
        return []
    detail = f"the baseline crashed on {blind} of {len(pairs)} cases that the candidate fails too. Replay it"
    return [Failure("too few cases scored", None, "*", detail)]


def _shifts(old: Scored, new: Scored, tools: Toolbox, policy: PolicyValues) -> Iterator[Charge]:
    """Only a baseline that passed is a witness, and only to what all of its attempts agree on."""
    if old.share < 1:
        return
    witnesses = [Trial(old.case, old.label, attempt, tools, policy) for attempt in old.attempts]
    for attempt, result in zip(new.attempts, new.results, strict=True):
        failed = {finding.dimension for finding in result if finding.outcome == "failed"}
        if "answered" in failed or any(call.missing for call in attempt.calls):
            continue
        trial = Trial(new.case, new.label, attempt, tools, policy)
        first, *others = (shifts.between(witness, trial) for witness in witnesses)
        for fault in first:
            if fault.dimension not in failed and all(fault in other for other in others):
                yield "says something else than the baseline", new, fault


def _by_dimension(
    charges: list[Charge], pairs: list[tuple[Scored, Scored]], settings: Gate
) -> tuple[list[Failure], list[Failure], dict[str, DimensionResult]]:
    """The failures, what the settings tolerate, and each dimension's own verdict."""
    blocking: list[Charge] = []
    floors, results = [], {}
    least = _SEVERITIES.index(settings.blocking_severity)
    for name in DIMENSIONS:
        own = settings.dimensions.get(name, DimensionGate())
        faults = [charge for charge in charges if charge[2].dimension == name]
        grave = [charge for charge in faults if _SEVERITIES.index(charge[2].severity or "high") >= least]
        is_over = len({case.entry.id for _, case, _ in grave}) > own.allow
        blocking += grave if is_over else []
        before, after = (Counter(pair[side].outcomes.get(name) for pair in pairs) for side in (0, 1))
        floor = _under_floor(name, after, own.floor)
        floors += floor
        worse = len({case.entry.id for _, case, _ in faults})
        results[str(name)] = DimensionResult(before["failed"], after["failed"], worse, not (is_over or floor))
    stopped = {id(charge) for charge in blocking}
    return (
        _as_failures([charge for charge in charges if id(charge) in stopped]) + floors,
        _as_failures([charge for charge in charges if id(charge) not in stopped]),
        results,
    )


def _under_floor(name: Dimension, outcomes: Counter[str | None], floor: float) -> list[Failure]:
    decided = outcomes["passed"] + outcomes["failed"]
    if not decided or outcomes["passed"] / decided >= floor:
        return []
    detail = f"{outcomes['passed'] / decided:.0%} pass, and `gate.dimensions.{name}.floor` is {floor:.0%}"
    return [Failure(f"{name} is under its floor", None, "*", detail)]


def _as_failures(charges: list[Charge]) -> list[Failure]:
    """One for each rule and case, the gravest first."""
    grouped: dict[tuple[str, str, str], list[Finding]] = {}
    for rule, case, fault in charges:
        grouped.setdefault((rule, case.entry.id, case.entry.intent), []).append(fault)
    failures = []
    for (rule, case_id, intent), faults in grouped.items():
        advice = ["fix it, or list it under `gate.quarantine`"] if rule == "repeats disagree" else []
        severity = max((fault.severity for fault in faults if fault.severity), key=_SEVERITIES.index, default=None)
        failures.append(
            Failure(rule, case_id, intent, "; ".join([*dict.fromkeys(map(str, faults)), *advice]), severity)
        )
    order = [*reversed(_SEVERITIES), None]
    return sorted(failures, key=lambda one: (one.rule not in _NEVER_EXCUSED.values(), order.index(one.severity)))


def _intent_failures(candidate: ScoredRun, pairs: list[tuple[Scored, Scored]], settings: Gate) -> list[Failure]:
    entries = [entry for entry in candidate.opened.manifest.cases if entry.id not in candidate.opened.purged]
    intents = sorted({entry.intent for entry in entries})
    if unknown := settings.floors.keys() - {*intents, "*"}:
        name = min(unknown)
        raise BadInput(f"`gate.floors` names `{name}`, which is no intent of the set. {suggestion(name, intents)}")
    # A case that nobody has labelled yet has never been evidence. One whose label is stale or disputed was.
    sizes = Counter(entry.intent for entry in entries if entry.label.status != "unlabelled")
    compared = Counter(new.entry.intent for _, new in pairs)
    failures = []
    for intent, size in sorted(sizes.items()):
        own = (case for case in candidate.cases.values() if case.entry.intent == intent)
        shares = [case.share for case in own if case.entry.id not in settings.quarantine]
        floor = settings.floors.get(intent, settings.floors.get("*", 0))
        if compared[intent] < settings.min_scored_share * size:
            detail = (
                f"{compared[intent]} of {size} labelled cases compared; `gate.min_scored_share` is "
                f"{settings.min_scored_share:.0%}. Settle stale and disputed labels, release, and replay both agents"
            )
            failures.append(Failure("too few cases scored", None, intent, detail))
        if shares and statistics.fmean(shares) < floor:
            detail = f"{statistics.fmean(shares):.0%} pass, and `gate.floors` asks for {floor:.0%}"
            failures.append(Failure("under the floor", None, intent, detail))
    if not pairs and not failures:
        failures.append(
            Failure("too few cases scored", None, "*", "no case could be compared. Label some, and release")
        )
    return failures
