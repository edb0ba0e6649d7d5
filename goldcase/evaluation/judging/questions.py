"""The yes-or-no questions that a reply leaves open. A judge and people are asked the same ones, and yes is right."""

from typing import NamedTuple

from goldcase import files
from goldcase.evaluation.replies import Reply

DIMENSIONS = ("facts", "grounding", "policy", "tone")
_OF_CHECKS = {"facts": "facts", "grounding": "grounding", "claims": "grounding", "tone": "tone"}
_GROUNDED = "Is every fact, promise and offer in the reply supported by the thread, the records or the policy?"


class Question(NamedTuple):
    id: str
    """Of this question about this reply, under this policy."""
    dimension: str
    text: str


def about(reply: Reply) -> list[Question]:
    """The doubts of the checks, and what no check reads: statements without a figure, and the policy's prose."""
    if any(one.dimension == "answered" and one.outcome == "failed" for one in reply.findings):
        return []
    asked = {one.question: _OF_CHECKS.get(one.dimension, "policy") for one in reply.findings if one.question}
    if reply.trial.reply:
        asked[_GROUNDED] = "grounding"
    if reply.trial.policy.clause_ids:
        about_clauses = [f"Does the handling keep to the policy's clause `{one}`?" for one in cited_clauses(reply)]
        asked |= dict.fromkeys(about_clauses or ["Does the handling keep to the policy?"], "policy")
    subject = [reply.id, reply.trial.policy.version]
    found = [Question(files.digest([subject, text]), dimension, text) for text, dimension in asked.items()]
    return sorted(found, key=lambda question: DIMENSIONS.index(question.dimension))


def cited_clauses(reply: Reply) -> list[str]:
    cited = (clause for expected in reply.trial.expectations for clause in expected.clauses)
    return [clause for clause in dict.fromkeys(cited) if clause in reply.trial.policy.clause_ids]
