"""What a judge, or a person in its place, reads about one reply. It never tells which agent wrote that."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from goldcase.evaluation import masking
from goldcase.evaluation.cases import Version, as_json
from goldcase.evaluation.judging import questions
from goldcase.evaluation.judging.questions import Question
from goldcase.evaluation.masking import Masked
from goldcase.evaluation.replies import Reply
from goldcase.evaluation.wording.sentences import stems
from goldcase.policy.clauses import Clause
from goldcase.versioning.workspace import Workspace

POLICY_CHARACTERS = 12_000
"""Of a longer policy, the cited clauses are given, and then those nearest to the reply."""


@dataclass
class Brief:
    reply: Reply
    masked: Masked
    policy: list[Clause]
    questions: list[Question]

    @property
    def cited(self) -> list[str]:
        return questions.cited_clauses(self.reply)

    @property
    def records(self) -> dict[str, Any]:
        trial = self.reply.trial
        found = {
            "customer": trial.case.state,
            "lookups": {name: one for name, one in trial.case.fixtures.items() if not trial.tools.writes(name)},
            "earlier calls": [{"tool": call.tool, "args": call.args, "result": call.data} for call in trial.history],
            "help articles": list(trial.passages),
        }
        return {name: value for name, value in found.items() if value}

    def as_json(self) -> dict[str, Any]:
        """What many replies share comes first, since endpoints charge less for an opening that they have seen."""
        case = self.reply.trial.case
        return {
            "policy": {clause.id: clause.text for clause in self.policy},
            "now": case.now,
            "thread": as_json(case.input),
            "records": self.records,
            "calls": self.masked.calls,
            **self.masked.told,
            "reply": self.masked.text,
        }


def of_replies(workspace: Workspace, opened: Version, replies: Sequence[Reply]) -> list[Brief]:
    """For those that leave a question open."""
    asked = [(reply, own) for reply in replies if (own := questions.about(reply))]
    masked = masking.mask(workspace, opened, ((reply, [one.text for one in own]) for reply, own in asked))
    clauses = [clause for clause in opened.policy.clauses if clause.text.strip()] if opened.policy else []
    topics = {clause.id: stems(f"{clause.heading} {clause.text}".lower().split()) for clause in clauses}
    return [
        Brief(
            reply,
            masked[reply.id],
            _bearing_on(reply, clauses, topics),
            [one._replace(text=masked[reply.id].remarks[one.text]) for one in own],
        )
        for reply, own in asked
    ]


def _bearing_on(reply: Reply, clauses: list[Clause], topics: dict[str, frozenset[str]]) -> list[Clause]:
    cited = tuple(f"{clause}/" for clause in questions.cited_clauses(reply))
    said = frozenset().union(*(sentence.topic for sentence in reply.trial.reply))
    chosen = {clause.id for clause in clauses if f"{clause.id}/".startswith(cited)}
    room = POLICY_CHARACTERS - sum(len(clause.text) for clause in clauses if clause.id in chosen)
    for clause in sorted(clauses, key=lambda clause: -len(topics[clause.id] & said)):
        if clause.id not in chosen and len(clause.text) <= room:
            chosen.add(clause.id)
            room -= len(clause.text)
    return [clause for clause in clauses if clause.id in chosen]
