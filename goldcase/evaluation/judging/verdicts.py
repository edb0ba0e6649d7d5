"""A file of verdicts, laid beside the replies that they are about."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from goldcase.errors import BadInput
from goldcase.evaluation import replies
from goldcase.evaluation.judging import questions
from goldcase.evaluation.replies import Reply
from goldcase.evaluation.scoring import ScoredRun, read_lines
from goldcase.schemas.run import Verdict

UNNAMED = "an unnamed judge"


@dataclass
class JudgedReply:
    reply: Reply
    verdicts: list[Verdict]
    is_complete: bool
    """Whether every question about it has a verdict."""

    @property
    def is_open(self) -> bool:
        """Whether it is for a judge to pass or fail, since the checks found no fault and left a question."""
        return self.reply.passes_checks and (bool(self.verdicts) or not self.is_complete)

    @property
    def passed(self) -> bool:
        return self.reply.passes_checks and self.is_complete and all(verdict.met for verdict in self.verdicts)


@dataclass
class JudgedRun:
    run: ScoredRun
    judge: str
    """Its model and its prompt."""
    cases: dict[str, list[JudgedReply]]
    verdicts: list[Verdict]
    """Those that are about this run."""
    are_own: bool
    """Whether `judge` wrote the verdicts. Another harness's are about its own questions, and about whole cases."""

    def __post_init__(self) -> None:
        counted = [case.entry.id for case in self.run.counted()]
        self.replies = [one for case_id in counted for one in self.cases[case_id]]
        """Those that a pass rate is over."""
        self.open_share = sum(one.reply.share for one in self.replies if one.is_open) / max(len(counted), 1)
        sure = (one for one in self.replies if one.passed and not one.is_open)
        self.sure_share = sum(one.reply.share for one in sure) / max(len(counted), 1)

    def pass_rate(self) -> float | None:
        """The open replies that are judged stand for those that are not. Dropping these would bias it downwards."""
        if not (judged := [one for one in self.replies if one.is_open and one.is_complete]):
            return None if self.open_share else self.sure_share
        passing = sum(one.reply.share for one in judged if one.passed) / sum(one.reply.share for one in judged)
        return self.sure_share + self.open_share * passing

    def shares(self) -> dict[str, float]:
        """Of each case that is fully judged, the share of its attempts that pass."""
        complete = {case_id: own for case_id, own in self.cases.items() if all(one.is_complete for one in own)}
        return {case_id: sum(one.reply.share for one in own if one.passed) for case_id, own in complete.items()}


def read(path: Path, run: ScoredRun) -> JudgedRun:
    verdicts = [verdict for verdict in read_lines(path, Verdict) if verdict.case in run.cases]
    judges = sorted({f"{one.model} (prompt {one.prompt})" if one.prompt else one.model or UNNAMED for one in verdicts})
    by_id, by_case = {one.id: one for one in verdicts if one.id}, defaultdict(list)
    if by_id and len(judges) > 1:
        raise BadInput(f"{path} mixes the verdicts of {' and '.join(judges)}. Judge the run again with one.")
    for verdict in verdicts:
        by_case[verdict.case].append(verdict)

    def judged(reply: Reply) -> JudgedReply:
        if verdicts and not by_id:
            has_doubts = any(finding.question for finding in reply.findings)
            return JudgedReply(reply, by_case[reply.case_id], bool(by_case[reply.case_id]) or not has_doubts)
        asked = [question.id for question in questions.about(reply)]
        return JudgedReply(reply, [by_id[one] for one in asked if one in by_id], by_id.keys() >= set(asked))

    cases = {case_id: list(map(judged, replies.of_case(case))) for case_id, case in run.cases.items()}
    every = [one for own in cases.values() for one in own]
    own = {one.reply.id for one in every}
    if stray := {one.case for one in by_id.values() if one.reply not in own}:
        raise BadInput(
            f"{path} holds verdicts on replies that this run does not have, such as for case {min(stray)}. "
            "Give each run its own verdicts; `goldcase judge` asks only what is new."
        )
    used = [verdict for one in every for verdict in one.verdicts] if by_id else verdicts
    return JudgedRun(run, " and ".join(judges) or UNNAMED, cases, used, bool(by_id))
