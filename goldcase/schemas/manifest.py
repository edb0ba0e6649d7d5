"""manifest.json: what git knows of a version of a set. It holds no text from any ticket."""

from collections import Counter
from collections.abc import Iterable
from datetime import date
from typing import Any, Literal, NamedTuple

import orjson
from pydantic import Field, ValidationError

from goldcase.errors import BadInput
from goldcase.schemas.documents import Strict, explain

FORMAT = 1
Status = Literal["unlabelled", "labelled", "stale", "disputed"]
Caught = Literal["yes", "no", "undecided"]
Provenance = Literal["drawn", "incident", "authored"]


class Stratum(NamedTuple):
    intent: str
    state: str
    kind: str
    """The rarest of the ticket's tail kinds, or "" for an ordinary ticket."""
    period: str

    @property
    def cell(self) -> tuple[str, str]:
        return self.intent, self.state


class Period(Strict):
    name: str
    start: date
    end: date
    special: bool = False
    """The busiest week, or a period that the team named. Its days belong to no other period."""


def period_on(day: date, periods: list[Period]) -> str | None:
    holding = [period for period in periods if period.start <= day <= period.end]
    return max(holding, key=lambda period: period.special).name if holding else None


class Dimension(Strict):
    """A state field that cells are split by, with its bins fixed for the life of the set."""

    name: str
    edges: list[float] = Field(default_factory=list)


class Stratification(NamedTuple):
    """How a set divides tickets, which later draws keep to."""

    starts: date
    as_of: date
    periods: list[Period]
    dimensions: list[Dimension]


class LabelState(Strict):
    status: Status = "unlabelled"
    labellers: list[str] = Field(default_factory=list)
    labelled_at: str | None = None
    policy: str | None = None
    records: list[str] = Field(default_factory=list)
    because: list[str] = Field(default_factory=list)


class Incident(Strict):
    """Why a case is pinned. It then stays through every rotation, and stands for no tickets."""

    incident: str
    """Its reference, or the id that an authored case has in its file."""
    failure_class: str
    owner: str
    severe: bool = False
    authored: bool = Field(default=False, exclude_if=lambda authored: not authored)

    @property
    def kind(self) -> str:
        """The failure class, the same for `Missing action` and `missing_action`."""
        return " ".join(self.failure_class.lower().replace("_", " ").replace("-", " ").split())


class Entry(Strict):
    id: str
    hash: str
    evidence: str
    intent: str
    intent_source: str
    state: str
    kind: str
    tail: list[str]
    period: str
    arrived: date
    frequent_customer: bool = False
    weight: float = 0
    added_in: str = ""
    source: str
    """A keyed hash of what the case was made from, by which an edit of its ticket is noticed."""
    tokens: dict[str, int]
    shared_codes: int = Field(default=0, exclude_if=lambda count: not count)
    """How many codes stayed because several customers write them. A clone has no vocabulary to tell it that."""
    risk: int
    flags: list[str]
    label: LabelState = Field(default_factory=LabelState)
    pinned: Incident | None = None
    failed: str = Field(default="", exclude_if=lambda failed: not failed)
    """An id for the failed attempt in its evidence, by which a fix tells this copy from those without it."""
    caught: Caught | None = Field(default=None, exclude_if=lambda caught: not caught)
    """Whether its label fails that attempt."""
    approved_by: str | None = None
    edits: list[str] = Field(default_factory=list)
    deal: int | None = None
    """Its turn when the cases are dealt out to labellers. It is kept, so that one case leaving moves no other."""

    @property
    def hashes(self) -> set[str]:
        return {self.hash, self.evidence}

    @property
    def provenance(self) -> Provenance:
        return "drawn" if not self.pinned else "authored" if self.pinned.authored else "incident"

    @property
    def stratum(self) -> Stratum:
        return Stratum(self.intent, self.state, self.kind, self.period)


def held_strata(entries: Iterable[Entry]) -> Counter[Stratum]:
    return Counter(entry.stratum for entry in entries if not entry.pinned)


class Retired(Strict):
    id: str
    reason: str
    version: str = ""


class PolicyPairing(Strict):
    version: str
    name: str | None = None
    edition: str

    def __str__(self) -> str:
        return f"{self.name} ({self.version})" if self.name else self.version


class Funnel(Strict):
    read: int = 0
    ineligible: dict[str, int] = Field(default_factory=dict)
    eligible: int = 0
    passed_over: dict[str, int] = Field(default_factory=dict)
    drawn: int = 0

    def rows(self) -> list[tuple[int, str]]:
        ineligible = [(-count, reason) for reason, count in self.ineligible.items()]
        passed_over = [(count, f"passed over: {reason}") for reason, count in self.passed_over.items()]
        return [(self.read, "read"), *ineligible, (self.eligible, "eligible"), *passed_over, (self.drawn, "drawn")]


class Manifest(Strict):
    format: Literal[1] = 1
    set: str
    version: str = ""
    released_at: str = ""
    change: str = ""
    key: str
    size: int
    seed: int
    settings: dict[str, Any]
    models: dict[str, str]
    policy: PolicyPairing | None = None
    training: dict[str, int] | None = None
    as_of: date
    sampled_through: date
    """Tickets after this day count as having arrived since the last draw or rotation."""
    rotations: list[date] = Field(default_factory=list)
    rotated_on: date | None = Field(default=None, exclude_if=lambda day: not day)
    """By the calendar, where `rotations` go by the tickets' dates."""
    starts: date
    """The first day that the weights stand for. It moves on as the oldest cases retire."""
    periods: list[Period]
    dimensions: list[Dimension]
    funnel: Funnel
    notes: list[str] = Field(default_factory=list)
    authored_files: list[str] = Field(default_factory=list, exclude_if=lambda paths: not paths)
    """From the workspace's folder. They hold the answers, so every clone hides them from an agent."""
    uncovered_share: float = 0
    cases: list[Entry]
    retired: list[Retired] = Field(default_factory=list)
    vacancies: list[Stratum] = Field(default_factory=list)
    """The strata of rejected and erased cases, which the next build fills first."""
    volume: dict[date, int]
    population: list[tuple[str, str, str, str, bool, int, float]]
    """Intent, state, tail kind, period, frequent customer; tickets, and how many of them are estimated eligible."""

    @property
    def tag(self) -> str:
        return f"{self.set}/{self.version}"

    @property
    def drawn(self) -> int:
        return sum(not entry.pinned for entry in self.cases)

    @property
    def is_drawn(self) -> bool:
        """A set that `add` or `cases import` started has only pinned cases, and no population."""
        return bool(self.periods)

    def ever_held(self) -> frozenset[str]:
        return frozenset(entry.id for entry in self.cases) | {gone.id for gone in self.retired}

    def add(self, entries: Iterable[Entry]) -> None:
        by_id = {entry.id: entry for entry in (*self.cases, *entries)}
        self.cases = [by_id[case_id] for case_id in sorted(by_id)]

    def retire(self, reasons: dict[str, str], *, refill: bool = False) -> None:
        """With `refill`, the next build draws other tickets in their places."""
        leaving = [entry for entry in self.cases if entry.id in reasons]
        self.cases = [entry for entry in self.cases if entry.id not in reasons]
        self.retired += [Retired(id=entry.id, reason=reasons[entry.id]) for entry in leaving]
        self.vacancies += [entry.stratum for entry in leaving if refill and not entry.pinned]

    def statuses(self) -> Counter[str]:
        return Counter(entry.label.status for entry in self.cases)

    def to_bytes(self) -> bytes:
        """One line per case or stratum, so that a change of one is one line in git."""
        fields = []
        for name, value in self.model_dump(mode="json").items():
            by_line = isinstance(value, list) and value
            body = b"[\n    " + b",\n    ".join(map(orjson.dumps, value)) + b"\n  ]" if by_line else orjson.dumps(value)
            fields.append(b'  "%s": %s' % (name.encode(), body))
        return b"{\n" + b",\n".join(fields) + b"\n}\n"

    @classmethod
    def parse(cls, content: bytes, place: str) -> "Manifest":
        try:
            return cls.model_validate_json(content)
        except ValidationError as error:
            if any(problem["loc"] == ("format",) for problem in error.errors()):
                raise BadInput(f"{place} was written by a newer goldcase. Upgrade goldcase to open it.") from None
            raise BadInput(f"{place} is damaged: {explain(error, cls)[:300]}. Restore it from git.") from None
