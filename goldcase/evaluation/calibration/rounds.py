"""A round: the replies of one run that people are asked about. It is stored with their answers, beside the labels.

No text is stored, only fingerprints, so a round can be committed and needs no fixing when a case does."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from goldcase import files
from goldcase.errors import BadInput
from goldcase.evaluation.calibration.correction import Sort, allocate
from goldcase.evaluation.judging import questions
from goldcase.evaluation.judging.verdicts import JudgedReply, JudgedRun
from goldcase.labelling.names import person_key
from goldcase.labelling.store import Store
from goldcase.schemas.documents import Strict
from goldcase.schemas.record import CALIBRATION, Record
from goldcase.versioning.workspace import Workspace

DRAWN_BY = "the draw"
MOSTLY = 0.9


class Pick(Strict):
    """One reply of a round, with what its weight and the judge's record depend on."""

    case: str
    run: str
    draw: str
    judge: str
    kind: str
    sort: Sort
    share: float
    """Of its case's attempts."""
    words: int
    dimensions: dict[str, str]
    verdicts: dict[str, bool]
    """Both are by question. The judge may have left some unanswered."""

    @property
    def key(self) -> str:
        return min(self.dimensions)


@dataclass
class Round:
    picks: list[Pick]

    def weight(self, pick: Pick) -> float:
        """How many of the round's replies it counts for, had they been drawn without leaning."""
        alike = sum(one.share for one in self.picks if one.kind == pick.kind)
        whole = sum({one.kind: one.sort.share for one in self.picks}.values())
        return len(self.picks) * pick.sort.share / whole * pick.share / alike


class Calibration:
    def __init__(self, workspace: Workspace, set_name: str) -> None:
        self._store, self._size = Store(workspace, set_name + CALIBRATION), workspace.settings.judge.sample

    def rounds(self) -> list[Round]:
        """Oldest first."""
        found: dict[str, Round] = {}
        for record in self._records("sampled"):
            pick = Pick.model_validate({"case": record.case, **record.details})
            found.setdefault(pick.draw, Round([])).picks.append(pick)
        return list(found.values())

    def round_of(self, judged: JudgedRun) -> Round | None:
        """What is left of the run's first round that still stands for it, though a case or a label may have changed."""
        open_ones = [one.reply for one in judged.replies if one.is_open]
        asked = {frozenset(question.id for question in questions.about(reply)) for reply in open_ones}
        for one in (one for one in self.rounds() if one.picks[0].run == judged.run.checksum):
            picks = [pick for pick in one.picks if frozenset(pick.dimensions) in asked]
            drawn_from = sum({pick.kind: pick.sort.replies for pick in picks}.values())
            if picks and len(picks) >= MOSTLY * len(one.picks) and drawn_from >= MOSTLY * len(open_ones):
                return Round(picks)
        return None

    def start_round(self, judged: JudgedRun) -> Round | None:
        """Draws one unless the run has one. None if no reply is open."""
        with self._store.locked():
            if not self.round_of(judged):
                self._store.append(
                    Record(
                        id="r" + files.digest([pick.draw, pick.key], 12),
                        type="sampled",
                        case=pick.case,
                        by=DRAWN_BY,
                        details=pick.model_dump(exclude={"case"}),
                    )
                    for pick in draw(judged, self._size)
                )
            return self.round_of(judged)

    def answers_by_person(self) -> dict[str, dict[str, bool]]:
        """Each person's latest answer to each question."""
        found: dict[str, dict[str, bool]] = defaultdict(dict)
        for record in self._records("answer"):
            found[person_key(record.by)] |= record.details["answers"]
        return found

    def answers(self) -> dict[str, bool]:
        """By question, what most people said. A tie is a no, as it is for the judge."""
        lead = defaultdict[str, int](int)
        for own in self.answers_by_person().values():
            for question, met in own.items():
                lead[question] += 1 if met else -1
        return {question: count > 0 for question, count in lead.items()}

    def save(self, picks: list[Pick], person: str, answers: Mapping[str, bool]) -> int:
        """A reply's questions are answered together or not at all. Returns for how many replies that is news."""
        answered = [pick for pick in picks if pick.dimensions.keys() <= answers.keys()]
        if not answered:
            raise BadInput("These answers are not to this run's sample, or the case has changed or been erased.")
        if not all(isinstance(met, bool) for met in answers.values()):
            raise BadInput("Each answer must be true or false.")
        with self._store.locked():
            before = self.answers_by_person().get(person_key(person), {})
            given = [(pick.case, {question: answers[question] for question in pick.dimensions}) for pick in answered]
            new = [(case_id, own) for case_id, own in given if not own.items() <= before.items()]
            self._store.append(Record(type="answer", case=one, by=person, details={"answers": own}) for one, own in new)
        return len(new)

    def _records(self, kind: str) -> list[Record]:
        found = (record for own in self._store.read().values() for record in own if record.type == kind)
        return sorted(found, key=lambda record: record.at)


def draw(judged: JudgedRun, size: int) -> list[Pick]:
    """A reply that fails a check fails whatever anyone answers, so only the others are worth a person's time."""
    run, by_kind = judged.run.checksum, defaultdict[str, list[JudgedReply]](list)
    for one in judged.replies:
        if one.is_open:
            by_kind[("passed" if one.passed else "failed") + (", borderline" if _is_borderline(one) else "")].append(
                one
            )
    cases = len(judged.run.counted())
    sorts = {
        kind: Sort(sum(one.reply.share for one in own) / cases, len(own), "borderline" in kind)
        for kind, own in sorted(by_kind.items())
    }
    drawn = [
        (kind, one)
        for kind, count in allocate(sorts, size).items()
        for one in sorted(by_kind[kind], key=lambda one: files.digest([run, one.reply.id]))[:count]
    ]
    draw_id = files.digest([run, judged.judge, [(kind, one.reply.id) for kind, one in drawn]])
    return [
        Pick(
            case=one.reply.case_id,
            run=run,
            draw=draw_id,
            judge=judged.judge,
            kind=kind,
            sort=sorts[kind],
            share=one.reply.share,
            words=len(one.reply.trial.text.split()),
            dimensions={asked.id: asked.dimension for asked in questions.about(one.reply)},
            verdicts={verdict.id: verdict.met for verdict in one.verdicts if verdict.id},
        )
        for kind, one in drawn
    ]


def _is_borderline(one: JudgedReply) -> bool:
    """The judge's votes were split or are missing, or the case's other repeats fail a check."""
    is_split = any(0 < verdict.yes < verdict.votes for verdict in one.verdicts)
    return is_split or not one.is_complete or one.reply.scored.is_flaky
