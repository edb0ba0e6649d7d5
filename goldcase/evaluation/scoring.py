"""Reading a run, and checking each of its attempts."""

import statistics
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from goldcase import files
from goldcase.errors import BadInput, CheckFailed
from goldcase.evaluation.cases import Version, open_version
from goldcase.evaluation.checks import check
from goldcase.evaluation.checks.policy_values import PolicyValues
from goldcase.evaluation.checks.toolbox import Toolbox
from goldcase.evaluation.checks.trial import OUTCOMES, Finding, Outcome, Trial
from goldcase.evaluation.knowledge import KnowledgeBase
from goldcase.schemas.case import Case
from goldcase.schemas.documents import explain
from goldcase.schemas.label import QUOTING, Label
from goldcase.schemas.manifest import Entry
from goldcase.schemas.run import DIMENSIONS, Attempt, Dimension
from goldcase.schemas.settings import FileOptions
from goldcase.schemas.tools import ESCALATE, SEND_MAIL, Rulebook
from goldcase.sources import inputs, records
from goldcase.versioning import rulebook
from goldcase.versioning.workspace import Workspace

M = TypeVar("M", bound=BaseModel)
MISSING = "missing from the run"


@dataclass
class Scored:
    entry: Entry
    case: Case
    label: Label
    trials: list[Trial]

    def __post_init__(self) -> None:
        self.attempts = [trial.attempt for trial in self.trials]
        self.excused: list[Finding] = []
        """What the agent left undone in an attempt in which a lookup had no answer."""
        self.results = list(map(self._excusing_holes, self.attempts, map(check, self.trials)))
        """For each attempt."""
        self.findings = list(dict.fromkeys(finding for result in self.results for finding in result))
        self.failed = [finding for finding in self.findings if finding.outcome == "failed"]
        self.doubts = list(dict.fromkeys(finding.what for finding in self.findings if finding.outcome == "unscored"))
        self.share = sum(all(one.outcome != "failed" for one in result) for result in self.results) / len(self.results)
        self.outcomes: dict[Dimension, str] = {
            finding.dimension: outcome
            for outcome in OUTCOMES
            for finding in self.findings
            if finding.outcome == outcome
        }
        """For each dimension that applies, the worst over its attempts."""

    def _excusing_holes(self, attempt: Attempt, findings: list[Finding]) -> list[Finding]:
        """A lookup with a made-up argument is the agent's own fault, and no hole in the set."""
        is_misused = any(one.dimension == "arguments" and one.outcome == "failed" for one in findings)
        if is_misused or not (holes := sorted({call.tool for call in attempt.calls if call.missing})):
            return findings
        self.excused += (undone := list(filter(_is_left_undone, findings)))
        why = f"with no fixture for {', '.join(holes)}"
        return [one._replace(outcome="unscored", what=f"{one}, {why}") if one in undone else one for one in findings]

    @property
    def is_missing(self) -> bool:
        return self.attempts[0].error == MISSING

    @property
    def has_no_answer(self) -> bool:
        return all(attempt.error for attempt in self.attempts)

    @property
    def is_flaky(self) -> bool:
        return 0 < self.share < 1

    def faults(self) -> list[str]:
        return list(dict.fromkeys(map(str, self.failed)))

    def beyond(self, other: "Scored") -> list[Finding]:
        """The faults that another run of the case does not have, or has less of."""
        return [
            one for one in self.failed if not any(old.what == one.what and old.size >= one.size for old in other.failed)
        ]

    def dimensions(self, outcome: Outcome) -> list[str]:
        return [name for name in DIMENSIONS if self.outcomes.get(name) == outcome]


def _is_left_undone(finding: Finding) -> bool:
    """A wrong call or a false statement is wrong whatever the lookups gave."""
    is_omitted = finding.dimension in ("actions", "facts") and finding.what.startswith("missing")
    return finding.outcome == "failed" and (is_omitted or finding.dimension in ("escalation", "routing", "next step"))


@dataclass
class ScoredRun:
    opened: Version
    cases: dict[str, Scored]
    left_out: Counter[str]
    notes: list[str]
    attempts: list[Attempt]
    """Also those at cases that are left out."""
    checksum: str
    """Of its file."""

    @property
    def fingerprint(self) -> str:
        return files.digest([self.opened.manifest.tag, self.checksum])

    def counted(self) -> list[Scored]:
        """The cases that overall rates are of. Pinned ones would bend those, unless the set has no others."""
        return [case for case in self.cases.values() if not case.entry.pinned] or list(self.cases.values())

    def require_cases(self) -> None:
        if not self.cases:
            raise CheckFailed(
                f"No case of {self.opened.manifest.tag} has a label that holds, so there is nothing to score. Label "
                "some, and release."
            )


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


def refuse_to_replace_a_run(output: Path) -> None:
    """A run costs time and money, and a baseline's agent may be gone."""
    if output.is_file():
        with output.open("rb") as file, suppress(ValidationError):
            Attempt.model_validate_json(file.readline(2**24))
            raise BadInput(f"{output} holds a run, which would be lost. Name another file.")


def score_run(
    workspace: Workspace, set_name: str, path: Path, version: str | None, by: Rulebook | None = None
) -> ScoredRun:
    """By the tools and rules of the run's version, unless others are given."""
    attempts = read_lines(path, Attempt)
    versions, forms = ({getattr(attempt, name) for attempt in attempts} for name in ("version", "surrogates"))
    if not attempts or len(versions) > 1 or len(forms) > 1:
        raise BadInput(f"{path} must hold the attempts of one run on one version.")
    opened = open_version(workspace, set_name, version or versions.pop())
    opened.rulebook = by or opened.rulebook
    by_case = defaultdict(list)
    for attempt in attempts:
        by_case[attempt.case].append(attempt)
    entries = {entry.id: entry for entry in opened.manifest.cases}
    if not by_case.keys() & entries.keys():
        raise BadInput(
            f"No case of {path} is in {opened.manifest.tag}. Name the right version with --version or --set."
        )
    left_out = Counter({"purged": len(opened.purged), "not in the version": len(by_case.keys() - entries.keys())})
    knowledge = KnowledgeBase(opened.rulebook)
    tools = toolbox_of(opened.rulebook, knowledge)
    policy, scored = PolicyValues(opened.policy), {}
    repeats = statistics.mode(map(len, by_case.values()))
    cases = opened.cases()
    for case, seen in zip(cases, opened.cases(surrogates=True) if attempts[0].surrogates else cases, strict=True):
        entry, label = entries[case.id], seen.label
        if entry.label.status != "labelled" or label is None:
            left_out[entry.label.status] += 1
            continue
        own = by_case[case.id] or [Attempt(case=case.id, error=MISSING)] * repeats
        trials = [Trial(seen, label, one, tools, policy, own_finds(knowledge, one)) for one in own]
        scored[case.id] = Scored(entry, case, label, trials)
    checksum = files.md5(path.read_bytes())
    return ScoredRun(opened, scored, +left_out, [] if by else _notes(workspace, opened), attempts, checksum)


def toolbox_of(book: Rulebook, knowledge: KnowledgeBase) -> Toolbox:
    return Toolbox([knowledge.tool, *book.tools] if book.tools and knowledge else book.tools)


def own_finds(knowledge: KnowledgeBase, attempt: Attempt) -> list[str]:
    return [passage.text for passage in knowledge.named(attempt.retrieved)] if attempt.retrieved else []


def _notes(workspace: Workspace, opened: Version) -> list[str]:
    """Why a label, a tool or a rule may not be doing what its author expects."""
    notes, book, tag = [], opened.rulebook, opened.manifest.tag
    if book.model_dump() != rulebook.of_settings(workspace).model_dump():
        notes.append(
            f"{tag} is scored by the tools, rules and knowledge base of its release, and those have changed. "
            "`goldcase release` puts those in a new version."
        )
    if (current := workspace.sets.released(opened.manifest.set)) and current.tag != tag:
        notes.append(f"This run is scored on {tag}. The current version is {current.tag}, whose labels may differ.")
    steps = {name for rule in book.rules for text in rule.call_order for name in text.split(" before ")}
    unknown = {
        "intent": {one.lower() for rule in book.rules for one in rule.intents}
        - {entry.intent.lower() for entry in opened.manifest.cases},
        "clause": {one for rule in book.rules for one in rule.clauses}
        - set(opened.policy.by_id if opened.policy else ()),
        "tool": ({action.tool for rule in book.rules for action in rule.actions()} | steps)
        - {QUOTING, SEND_MAIL, ESCALATE, *(tool.name for tool in book.tools)}
        if book.tools
        else set(),
    }
    return notes + [
        f"A rule names the {what} `{name}`, which {tag} does not have."
        for what, names in unknown.items()
        for name in sorted(names)
    ]
