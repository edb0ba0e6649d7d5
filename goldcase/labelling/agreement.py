"""How well independent labellers agree: the share that do, and Krippendorff's alpha."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from goldcase.labelling import resolve
from goldcase.labelling.names import person_key
from goldcase.labelling.store import Store
from goldcase.schemas.label import Label
from goldcase.schemas.manifest import Manifest
from goldcase.schemas.record import Record
from goldcase.versioning.workspace import Workspace

RESAMPLES = 1000
FEWEST_FOR_INTERVAL = 5
Unit = Sequence[Hashable]


@dataclass
class Measure:
    cases: int
    share: float
    alpha: float | None
    interval: tuple[float, float] | None


@dataclass
class ContestedClause:
    clause: str
    disagreed: int
    cited: int


@dataclass
class Agreement:
    cases: int
    fields: dict[str, Measure]
    intents: dict[str, Measure]
    clauses: list[ContestedClause]


def alpha(units: Sequence[Unit]) -> float | None:
    """For nominal answers, a unit being one case's. None when all answers are the same, as nothing is then shown."""
    pairable = [unit for unit in units if len(unit) > 1]
    totals = Counter(answer for unit in pairable for answer in unit)
    observed = sum(sum(one != other for one in unit for other in unit) / (len(unit) - 1) for unit in pairable)
    expected = totals.total() ** 2 - sum(count**2 for count in totals.values())
    return 1 - (totals.total() - 1) * observed / expected if expected else None


def measure(units: Sequence[Unit]) -> Measure:
    """The interval is a percentile bootstrap over cases."""
    random, codes = Random(0), dict[Hashable, int]()
    coded = [[codes.setdefault(answer, len(codes)) for answer in unit] for unit in units]
    resamples = range(RESAMPLES if len(units) >= FEWEST_FOR_INTERVAL else 0)
    draws = sorted(value for _ in resamples if (value := alpha(random.choices(coded, k=len(coded)))) is not None)
    interval = (draws[len(draws) // 40], draws[-1 - len(draws) // 40]) if draws else None
    return Measure(len(units), sum(len(set(unit)) == 1 for unit in units) / len(units), alpha(coded), interval)


def independent(records: list[Record]) -> list[Label]:
    """Each person's last label from before anyone had seen another's, under one policy.

    Two people who start from one draft agree for that reason alone, so neither counts."""
    own: dict[str, Record] = {}
    prompted = {person_key(record.by) for record in records if resolve.DRAFT_CHANGES in record.details}
    for record in (record for record in records if record.label and person_key(record.by) not in prompted):
        if record.settles or record.details.get(resolve.INFORMED):
            break
        if len(own) < 2 or record.policy == next(iter(own.values())).policy:
            own = {name: other for name, other in own.items() if other.policy == record.policy} | {
                person_key(record.by): record
            }
    return [record.label for record in own.values() if record.label]


def of_set(workspace: Workspace, set_name: str) -> Agreement:
    return of_records(workspace.sets.require_latest(set_name).manifest, Store(workspace, set_name).read())


def of_records(manifest: Manifest, records: Mapping[str, list[Record]]) -> Agreement:
    by_field, by_intent = defaultdict(list), defaultdict(list)
    cited, disagreed = Counter[str](), Counter[str]()
    for entry in manifest.cases:
        if len(labels := independent(records.get(entry.id, []))) < 2:
            continue
        for name, spec in resolve.COMPARED.items():
            answers = [resolve.answer(label, name) for label in labels]
            if spec.compared == "always" or all(answers):
                by_field[name].append(answers)
        by_intent[entry.intent].append([_handling(label) for label in labels])
        clauses = {clause for record in records[entry.id] if record.label for clause in record.label.clauses}
        cited.update(clauses)
        disagreed.update(clauses if resolve.disagreements(labels) else ())
    worst_first = sorted(disagreed, key=lambda clause: (-disagreed[clause], clause))
    return Agreement(
        cases=sum(map(len, by_intent.values())),
        fields={name: measure(units) for name, units in by_field.items()},
        intents={name: measure(by_intent[name]) for name in sorted(by_intent)},
        clauses=[ContestedClause(clause, disagreed[clause], cited[clause]) for clause in worst_first],
    )


def _handling(label: Label) -> Hashable:
    """Escalation and tools. Arguments differ from case to case, and would make agreement by chance look impossible."""
    return label.escalation, *(
        frozenset(action.tool for action in actions) for actions in (label.required_actions, label.forbidden_actions)
    )
