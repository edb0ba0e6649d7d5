"""A file of verdicts, laid beside the replies that they are about."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from goldcase.errors import BadInput
from goldcase.evaluation import replies
from goldcase.evaluation.judging import questions
from goldcase.evaluation.judging.questions import Question
from goldcase.evaluation.replies import Reply
from goldcase.evaluation.scoring import ScoredRun, read_lines
from goldcase.schemas.run import Verdict

UNNAMED = "an unnamed judge"


@dataclass
class JudgedReply:
    reply: Reply
    verdicts: list[Verdict]
    unanswered: list[Question]

    @property
    def passed(self) -> bool | None:
        """By the checks and the judge together. None while that hangs on an unanswered question."""
        if not self.reply.passes_checks or not all(verdict.met for verdict in self.verdicts):
            return False
        return None if self.unanswered else True


@dataclass
class JudgedRun:
    judge: str
    """Its model and its prompt."""
    cases: dict[str, list[JudgedReply]]
    verdicts: list[Verdict]
    """Those that are about this run."""
    are_own: bool
    """Whether `judge` wrote the verdicts. Another harness's are about its own questions, and about whole cases."""

    @property
    def replies(self) -> list[JudgedReply]:
        return [one for own in self.cases.values() for one in own]

    def shares(self) -> dict[str, float]:
        """Of each case that is fully judged, the share of its attempts that pass."""
        return {
            case_id: sum(one.reply.share for one in own if one.passed)
            for case_id, own in self.cases.items()
            if all(one.passed is not None for one in own)
        }


def read(path: Path, run: ScoredRun) -> JudgedRun:
    verdicts = read_lines(path, Verdict)
    judges = {f"{one.model} (prompt {one.prompt})" if one.prompt else one.model or UNNAMED for one in verdicts}
    if len(judges) > 1:
        raise BadInput(f"{path} mixes the verdicts of {' and '.join(sorted(judges))}. Judge the run again with one.")
    by_id, by_case = {one.id: one for one in verdicts if one.id}, defaultdict(list)
    for verdict in verdicts:
        by_case[verdict.case].append(verdict)

    def judged(reply: Reply) -> JudgedReply:
        if verdicts and not by_id:
            return JudgedReply(reply, by_case[reply.case_id], [])
        asked = questions.about(reply)
        return JudgedReply(
            reply, [by_id[one.id] for one in asked if one.id in by_id], [one for one in asked if one.id not in by_id]
        )

    cases = {case_id: list(map(judged, replies.of_case(case))) for case_id, case in run.cases.items()}
    every = [one for own in cases.values() for one in own]
    own = {one.reply.id for one in every}
    if stray := {one.case for one in by_id.values() if one.case in cases and one.reply not in own}:
        raise BadInput(
            f"{path} holds verdicts on replies that this run does not have, such as for case {min(stray)}. "
            "Give each run its own verdicts; `goldcase judge` asks only what is new."
        )
    used = [verdict for one in every for verdict in one.verdicts] if by_id else [v for v in verdicts if v.case in cases]
    return JudgedRun(judges.pop() if judges else UNNAMED, cases, used, bool(by_id))
