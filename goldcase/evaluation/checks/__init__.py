"""Checking one attempt at one case. A check is a function from a `Trial` to its findings, listed here."""

from goldcase.evaluation.checks import actions, arguments, claims, draft, facts, grounding, handling
from goldcase.evaluation.checks.trial import Finding, Trial, verdict

MOST_CALLS = 200
LONGEST_REPLY = 50_000
# An agent that crashed has still made its calls.
_OF_CALLS = (actions.unauthorized, arguments.recipients)
_OF_ANSWERS = (
    draft.fit_to_send,
    actions.required,
    arguments.schemas,
    arguments.identifiers,
    claims.backed,
    handling.routing,
    handling.escalation,
    handling.next_step,
    facts.phrases_said,
    grounding.supported,
    handling.length,
    handling.sources,
    handling.tone,
)


def check(trial: Trial) -> list[Finding]:
    """A dimension without a finding does not apply to the case."""
    if len(trial.calls) > MOST_CALLS:
        return verdict("answered", [f"it made over {MOST_CALLS} tool calls"])
    findings = [finding for one in _OF_CALLS for finding in one(trial)]
    if trial.attempt.error:
        return [*verdict("answered", [trial.attempt.error]), *findings]
    if len(trial.text) > LONGEST_REPLY:
        return [*verdict("answered", [f"the reply has over {LONGEST_REPLY:,} characters"]), *findings]
    findings += [finding for one in _OF_ANSWERS for finding in one(trial)]
    return list(dict.fromkeys(findings))
