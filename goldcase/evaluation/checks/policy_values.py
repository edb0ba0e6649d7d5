"""The values that a policy states, each with its topic, since a figure supports only its own subject."""

from typing import NamedTuple, get_args

from goldcase.evaluation.wording import sentences
from goldcase.evaluation.wording.forecasts import is_lead_time
from goldcase.evaluation.wording.sentences import Sentence, stems
from goldcase.evaluation.wording.values import Unit, Value
from goldcase.policy.clauses import Policy


def topic_at(text: list[Sentence], number: int) -> frozenset[str]:
    """`That lasts 2 years` and `Fee: $50` are about what came before."""
    sentence = text[number]
    leans_back = len(sentence.topic) < 2 or sentence.words[0] in ("it", "that", "this", "they")
    return sentence.topic | text[number - 1].topic if number and leans_back else sentence.topic


class PolicyValue(NamedTuple):
    value: Value
    clause: str
    topic: frozenset[str]
    is_lead_time: bool
    """How long something takes, and not how long something is allowed."""

    def is_under(self, clauses: list[str]) -> bool:
        return any(f"{self.clause}/".startswith(f"{clause}/") for clause in clauses)


class PolicyValues:
    def __init__(self, policy: Policy | None) -> None:
        clauses = policy.clauses if policy else []
        self.version = policy.version if policy else None
        self.clause_ids = {clause.id for clause in clauses}
        self.text = "\n".join(clause.text for clause in clauses).lower()
        read = {clause.id: sentences.read(f"{clause.heading}\n\n{clause.text}") for clause in clauses}
        self.words = frozenset(word for own in read.values() for sentence in own for word in sentence.words)
        self.all: list[PolicyValue] = []
        for clause, own in read.items():
            heading = stems(clause.rpartition("/")[2].split("-"))
            for number, sentence in enumerate(own):
                topic = topic_at(own, number) | heading
                for place, value in sentence.values.items():
                    self.all.append(PolicyValue(value, clause, topic, is_lead_time(sentence, place, heading)))
        self._by_unit = {unit: [one for one in self.all if one.value.unit == unit] for unit in get_args(Unit)}
        self.lead_times = [one for one in self.of_unit("period") if one.is_lead_time]
        self.currencies = {one.value.name for one in self.all if one.value.unit == "money"}

    def of_unit(self, unit: str) -> list[PolicyValue]:
        return self._by_unit[unit]
