"""Reading a run, and checking each of its attempts."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from goldcase.errors import BadInput
from goldcase.evaluation.cases import Version, open_version
from goldcase.evaluation.checks import DIMENSIONS, Checks, Result
from goldcase.schemas.case import Case
from goldcase.schemas.documents import explain
from goldcase.schemas.label import Label
from goldcase.schemas.manifest import Entry
from goldcase.schemas.run import Attempt
from goldcase.schemas.settings import FileOptions
from goldcase.sources import inputs, records
from goldcase.versioning.workspace import Workspace

M = TypeVar("M", bound=BaseModel)


@dataclass
class Scored:
    entry: Entry
    case: Case
    label: Label
    attempts: list[Attempt]
    results: list[Result]

    @cached_property
    def share(self) -> float:
        """Of its attempts, those with no failed check."""
        return sum(not result.failed for result in self.results) / len(self.results)

    @property
    def is_flaky(self) -> bool:
        return 0 < self.share < 1

    def faults(self, *dimensions: str) -> list[str]:
        failed = (pair for result in self.results for pair in result.failed.items())
        return list(dict.fromkeys(one for name, own in failed if name in dimensions or not dimensions for one in own))

    @cached_property
    def outcomes(self) -> dict[str, str]:
        """For each dimension that applies, the worst over its attempts."""
        return {
            dimension: name
            for name in ("passed", "unscored", "failed")
            for result in self.results
            for dimension in getattr(result, name)
        }

    def dimensions(self, outcome: str) -> list[str]:
        return [name for name in DIMENSIONS if self.outcomes.get(name) == outcome]


@dataclass
class ScoredRun:
    opened: Version
    cases: dict[str, Scored]
    left_out: Counter[str]


def read_lines(path: Path, model: type[M]) -> list[M]:
    if not path.is_file():
        raise BadInput(f"{path}: no such file.")
    found = []
    for line, record in records.read(
        inputs.Input(str(path), path.stat().st_size, "", known_format="json"), FileOptions()
    ):
        try:
            found.append(model.model_validate(record))
        except ValidationError as error:
            raise BadInput(
                f"{path}, line {line}: {record.reason if isinstance(record, records.Broken) else explain(error, model)}"
            ) from None
    return found


def score_run(workspace: Workspace, set_name: str, path: Path, version: str | None) -> ScoredRun:
    attempts = read_lines(path, Attempt)
    versions, forms = ({getattr(attempt, name) for attempt in attempts} for name in ("version", "surrogates"))
    if not attempts or len(versions) > 1 or len(forms) > 1:
        raise BadInput(f"{path} must hold the attempts of one run on one version.")
    opened = open_version(workspace, set_name, version or versions.pop())
    by_case = defaultdict(list)
    for attempt in attempts:
        by_case[attempt.case].append(attempt)
    entries = {entry.id: entry for entry in opened.manifest.cases}
    if not by_case.keys() & entries.keys():
        raise BadInput(
            f"No case of {path} is in {opened.manifest.tag}. Name the right version with --version or --set."
        )
    left_out = Counter({"purged": len(opened.purged), "not in the version": len(by_case.keys() - entries.keys())})
    checks, scored = Checks(workspace.settings.tools, opened.policy), {}
    repeats = statistics.mode(map(len, by_case.values()))
    cases = opened.cases()
    for case, seen in zip(cases, opened.cases(surrogates=True) if attempts[0].surrogates else cases, strict=True):
        entry, label = entries[case.id], seen.label
        if entry.label.status != "labelled" or label is None:
            left_out[entry.label.status] += 1
            continue
        own = by_case[case.id] or [Attempt(case=case.id, error="missing from the run")] * repeats
        scored[case.id] = Scored(entry, case, label, own, [checks.check(seen, label, attempt) for attempt in own])
    return ScoredRun(opened, scored, +left_out)
