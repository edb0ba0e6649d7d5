"""What the commands that change a workspace have done. The fields are the keys of their --json."""

from dataclasses import dataclass, field

from goldcase.erasure.receipts import Receipt
from goldcase.sampling.coverage import Coverage
from goldcase.schemas.case import FailedAttempt
from goldcase.schemas.manifest import Caught, Funnel


@dataclass
class Outcome:
    """Of a build, a resample or any other release."""

    set: str
    version: str | None
    released: bool = False
    draft: bool = False
    rotated: bool = False
    change: str = ""
    cases: int = 0
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)
    labels: dict[str, int] = field(default_factory=dict)
    vacancies: int = 0
    policy: str | None = None
    training: dict[str, int] | None = None
    funnel: Funnel | None = None
    coverage: Coverage | None = None
    purged: Receipt | None = None
    also_released: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """On erasures and fixes, whichever command released them."""


@dataclass(kw_only=True)
class Pinned(Outcome):
    id: str
    failed: FailedAttempt | None
    """What the agent did, as it is kept."""
    caught: Caught | None
    """Whether the label fails that. None without either."""
    reasons: list[str]


@dataclass(kw_only=True)
class ImportedCases(Outcome):
    ids: dict[str, str]
    """From each case's id in the file to its id in the set."""
    unchanged: int


@dataclass(kw_only=True)
class Relabelled(Outcome):
    changes: list[dict[str, str | None]]
    old_value_remains: list[dict[str, str]]
    reasons: dict[str, list[str]]


@dataclass
class Preview:
    set: str
    cases: int
    funnel: Funnel
    coverage: Coverage
    labelling_hours: float
    notes: list[str]
