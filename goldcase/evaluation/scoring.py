"""Reading a run, and checking each of its attempts."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from goldcase.errors import BadInput
from goldcase.evaluation.cases import Opened, open_version
from goldcase.evaluation.checks import DIMENSIONS, Checks, Result
from goldcase.evaluation.surrogates import with_surrogates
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
    case: dict[str, Any]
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
        found = (
            fault
            for result in self.results
            for name, own in result.failed.items()
            if name in dimensions or not dimensions
            for fault in own
        )
        return list(dict.fromkeys(found))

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
    opened: Opened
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
    checks, scored, repeats = (
        Checks(workspace.settings.tools, opened.policy),
        {},
        Counter(map(len, by_case.values())).most_common(1)[0][0],
    )
    for case in opened.cases:
        entry = entries[case["id"]]
        if entry.label.status != "labelled":
            left_out[entry.label.status] += 1
            continue
        seen = with_surrogates(case) if attempts[0].surrogates else case
        label, own = (
            Label.model_validate(seen["label"]),
            by_case[entry.id] or [Attempt(case=entry.id, error="missing from the run")] * repeats,
        )
        scored[entry.id] = Scored(entry, case, label, own, [checks.check(seen, label, attempt) for attempt in own])
    return ScoredRun(opened, scored, +left_out)
