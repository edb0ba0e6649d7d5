"""Pass rates: of some cases by dimension, and of production by weight."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_args

from goldcase.evaluation.scoring import Scored
from goldcase.sampling import weights
from goldcase.sampling.estimate import estimate
from goldcase.schemas.manifest import Manifest, Provenance
from goldcase.schemas.run import DIMENSIONS


@dataclass
class Tally:
    passed: int
    failed: int
    unscored: int


@dataclass
class Rates:
    cases: int
    pass_rate: float
    dimensions: dict[str, Tally]
    escalation: dict[str, float | None]
    """Its precision and recall."""


def rates(cases: Sequence[Scored]) -> Rates:
    outcomes = Counter(pair for case in cases for pair in case.outcomes.items())
    turns = [(case.label.escalation, attempt.has_escalated) for case in cases for attempt in case.attempts]
    right = {
        "precision": [wanted != "resolve" for wanted, did in turns if did],
        "recall": [did for wanted, did in turns if wanted == "escalate"],
    }
    return Rates(
        len(cases),
        sum(case.share for case in cases) / len(cases),
        {name: Tally(*(outcomes[name, one] for one in ("passed", "failed", "unscored"))) for name in DIMENSIONS},
        {name: sum(own) / len(own) if own else None for name, own in right.items()},
    )


def by_provenance(cases: Sequence[Scored]) -> dict[str, Rates]:
    """The drawn cases, the incidents and the authored cases, each apart."""
    groups = {name: [case for case in cases if case.entry.provenance == name] for name in get_args(Provenance)}
    return {name: rates(own) for name, own in groups.items() if own}


def production(manifest: Manifest, cases: list[Scored]) -> dict[str, Any] | None:
    """Weighted afresh over the scored cases alone, so that stale and unlabelled ones leave no hole."""
    drawn = [case for case in cases if not case.entry.pinned]
    if not drawn:
        return None
    found = weights.weigh(manifest, [case.entry for case in drawn])
    result = estimate([case.share for case in drawn], found, [weights.weight_class(case.entry) for case in drawn])
    return result._asdict() | {
        "from": str(manifest.starts),
        "to": str(manifest.as_of),
        "not_covered": weights.uncovered_share(manifest, found),
    }
