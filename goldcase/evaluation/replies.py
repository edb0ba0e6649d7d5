"""The distinct ways in which an agent handled each case. Repeats that came out the same are judged and shown once."""

from dataclasses import dataclass
from typing import Any

from goldcase import files
from goldcase.evaluation.checks.trial import Finding, Trial
from goldcase.evaluation.scoring import Scored


@dataclass
class Reply:
    id: str
    """The same in any run that handles the case in this way."""
    scored: Scored
    trial: Trial
    findings: list[Finding]
    repeats: int = 1

    @property
    def case_id(self) -> str:
        return self.scored.entry.id

    @property
    def share(self) -> float:
        """Of its case's attempts."""
        return self.repeats / len(self.scored.attempts)

    @property
    def passes_checks(self) -> bool:
        return all(finding.outcome != "failed" for finding in self.findings)


def of_case(scored: Scored) -> list[Reply]:
    found: dict[str, Reply] = {}
    for trial, findings in zip(scored.trials, scored.results, strict=True):
        if (key := files.digest([scored.entry.id, trial.text, deeds(trial)])) in found:
            found[key].repeats += 1
        else:
            found[key] = Reply(key, scored, trial, findings)
    return list(found.values())


def deeds(trial: Trial) -> dict[str, Any]:
    """All that the agent did besides writing. Nothing in it tells which agent that was."""
    attempt = trial.attempt
    calls = [
        {"tool": call.tool, "args": call.args}
        | ({"error": call.error} if call.error else {"result": call.data})
        | ({"refused": True} if call.refused else {})
        for call in trial.calls
    ]
    told = {name: getattr(attempt, name) for name in ("escalation_reason", "route", "next_step", "cited", "retrieved")}
    told |= {"escalated": trial.escalated, "error": attempt.error}
    return {"calls": calls, "told": {name: value for name, value in told.items() if value}}
