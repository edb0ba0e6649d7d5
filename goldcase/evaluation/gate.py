"""Comparing two runs, to decide whether the candidate may ship."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path
from xml.etree import ElementTree

import orjson

from goldcase import files
from goldcase.errors import BadInput
from goldcase.evaluation.scoring import Scored, ScoredRun, score_run
from goldcase.schemas.documents import suggestion
from goldcase.schemas.settings import Gate
from goldcase.versioning.workspace import Workspace

_SAME = ("input", "state", "fixtures", "now", "label")


@dataclass
class Failure:
    rule: str
    case: str | None
    intent: str
    detail: str


@dataclass
class Difference:
    baseline: float
    candidate: float
    mean: float
    low: float
    high: float
    verdict: str


@dataclass
class Behaviour:
    case: str
    outcome: str
    changes: list[str]


@dataclass
class Decision:
    """What `gate --json` prints."""

    passed: bool
    baseline: str
    candidate: str
    compared: int
    left_out: dict[str, int]
    difference: Difference | None
    failures: list[Failure]
    differences: list[Behaviour]
    cases: list[dict[str, str]]


def gate(
    workspace: Workspace, set_name: str, baseline_path: Path, candidate_path: Path, version: str | None = None
) -> Decision:
    settings = workspace.settings.gate
    baseline, candidate = (score_run(workspace, set_name, path, version) for path in (baseline_path, candidate_path))
    left_out, pairs = Counter(candidate.left_out), []
    for case_id, new in candidate.cases.items():
        old = baseline.cases.get(case_id)
        if old is None or any(getattr(old.case, part) != getattr(new.case, part) for part in _SAME):
            left_out["not the same in both versions"] += 1
        elif case_id in settings.quarantine:
            left_out["quarantined"] += 1
        else:
            pairs.append((old, new))
    failures = [
        failure for new in candidate.cases.values() for failure in _forbidden(baseline.cases.get(new.entry.id), new)
    ]
    failures += [failure for old, new in pairs for failure in _case_failures(old, new)]
    failures += _intent_failures(candidate, pairs, settings)
    return Decision(
        passed=not failures,
        baseline=baseline.opened.manifest.tag,
        candidate=candidate.opened.manifest.tag,
        compared=len(pairs),
        left_out=dict(left_out),
        difference=paired_difference([old.share for old, _ in pairs], [new.share for _, new in pairs]),
        failures=failures,
        differences=sorted(filter(None, starmap(_behaviour, pairs)), key=lambda row: row.outcome != "broke"),
        cases=[{"id": new.entry.id, "intent": new.entry.intent} for new in candidate.cases.values()],
    )


def paired_difference(before: Sequence[float], after: Sequence[float]) -> Difference | None:
    """The mean change per case, with Student's 95% interval."""
    from scipy.special import stdtrit

    if len(before) < 2:
        return None
    changes = [new - old for old, new in zip(before, after, strict=True)]
    mean = statistics.fmean(changes)
    half = float(stdtrit(len(changes) - 1, 0.975)) * statistics.stdev(changes) / math.sqrt(len(changes))
    verdict = "improved" if mean - half > 0 else "regressed" if mean + half < 0 else "inconclusive"
    return Difference(statistics.fmean(before), statistics.fmean(after), mean, mean - half, mean + half, verdict)


def _failure(rule: str, case: Scored, faults: list[str]) -> Failure:
    return Failure(rule, case.entry.id, case.entry.intent, "; ".join(faults))


def _forbidden(old: Scored | None, new: Scored) -> Iterator[Failure]:
    """Neither quarantine nor a changed label excuses a forbidden action that the baseline did not take."""
    before = set(old.faults("forbidden")) if old else set()
    tried = (
        {call.tool for attempt in old.attempts for call in attempt.calls} if old and old.label != new.label else set()
    )
    tools = {fault: fault.partition(": ")[2].removesuffix(" with other arguments") for fault in new.faults("forbidden")}
    if fresh := [fault for fault, tool in tools.items() if fault not in before and tool not in tried]:
        yield _failure("new forbidden action", new, fresh)


def _case_failures(old: Scored, new: Scored) -> Iterator[Failure]:
    if new.is_flaky or (old.is_flaky and not new.share):
        yield _failure("repeats disagree", new, [*new.faults(), "fix it, or list it under `gate.quarantine`"])
    elif old.share == 1 and not new.share and new.faults() != new.faults("forbidden"):
        yield _failure("passed before and fails now", new, new.faults())
    elif new.faults("answered") and not old.faults("answered"):
        yield _failure("no longer answers", new, new.faults("answered"))


def _intent_failures(candidate: ScoredRun, pairs: list[tuple[Scored, Scored]], settings: Gate) -> list[Failure]:
    sizes = Counter(case["intent"] for case in candidate.opened.documents)
    compared = Counter(new.entry.intent for _, new in pairs)
    if unknown := settings.floors.keys() - sizes.keys() - {"*"}:
        name = min(unknown)
        raise BadInput(
            f"`gate.floors` names `{name}`, which is no intent of the set. {suggestion(name, sorted(sizes))}"
        )
    failures: list[Failure] = []
    for intent, size in sorted(sizes.items()):
        shares = [
            case.share
            for case in candidate.cases.values()
            if case.entry.intent == intent and case.entry.id not in settings.quarantine
        ]
        floor = settings.floors.get(intent, settings.floors.get("*", 0))
        if compared[intent] < settings.min_scored_share * size:
            detail = (
                f"only {compared[intent]} of {size} cases could be compared; label the rest, release, and replay both "
                "agents"
            )
            failures.append(Failure("too few cases scored", None, intent, detail))
        if shares and statistics.fmean(shares) < floor:
            detail = f"{statistics.fmean(shares):.0%} pass, and the floor is {floor:.0%}"
            failures.append(Failure("under the floor", None, intent, detail))
    return failures


def _behaviour(old: Scored, new: Scored) -> Behaviour | None:
    def deeds(case: Scored) -> dict[str, None]:
        calls = [
            f"{call.tool}({orjson.dumps(call.args, option=orjson.OPT_SORT_KEYS).decode()[1:-1]})"
            for attempt in case.attempts
            for call in attempt.calls
        ]
        calls += ["escalate" for attempt in case.attempts if attempt.escalated]
        return dict.fromkeys(calls + [f"route to {attempt.route}" for attempt in case.attempts if attempt.route])

    before, after = deeds(old), deeds(new)
    changes = [f"+ {deed}" for deed in after if deed not in before]
    changes += [f"- {deed}" for deed in before if deed not in after]
    if not changes and list(before) != list(after):
        changes.append("the same calls in another order")
    changes += [
        f"now {fault}" for fault in new.faults("facts", "grounding", "sources", "answered") if fault not in old.faults()
    ]
    if not changes and old.share == new.share:
        return None
    outcome = "fixed" if new.share > old.share else "broke" if new.share < old.share else "same"
    return Behaviour(new.entry.id, outcome, changes or ["the reply changed"])


def write_junit(report: Decision, path: Path) -> None:
    tests: dict[tuple[str, str], list[Failure]] = {(case["intent"], case["id"]): [] for case in report.cases}
    for failure in report.failures:
        tests.setdefault((failure.intent, failure.case or failure.rule), []).append(failure)
    counts = {"tests": str(len(tests)), "failures": str(sum(map(bool, tests.values())))}
    suite = ElementTree.Element("testsuite", {"name": f"goldcase {report.candidate}", **counts})
    for (intent, name), failures in tests.items():
        test = ElementTree.SubElement(suite, "testcase", classname=intent, name=name)
        if failures:
            ElementTree.SubElement(test, "failure", message="; ".join(f"{one.rule}: {one.detail}" for one in failures))
    # XML has no way to write these characters.
    files.write(path, re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", "", ElementTree.tostring(suite, "unicode")))
