"""Whether an incident's label fails what the agent did. One that passes it would test nothing."""

from dataclasses import dataclass

from goldcase.evaluation.checks import check
from goldcase.evaluation.checks.policy_values import PolicyValues
from goldcase.evaluation.checks.toolbox import Toolbox
from goldcase.evaluation.checks.trial import Trial
from goldcase.evaluation.knowledge import KnowledgeBase
from goldcase.evaluation.scoring import own_finds, toolbox_of
from goldcase.policy.clauses import Policy
from goldcase.schemas.case import Case, FailedAttempt, StoredCase
from goldcase.schemas.label import Label
from goldcase.schemas.manifest import Caught
from goldcase.schemas.run import Attempt
from goldcase.schemas.tokens import tokens_in
from goldcase.versioning import rulebook
from goldcase.versioning.workspace import Workspace

_FROM_THE_REPLY = ("answered", "facts", "length", "tone")
_UNRECORDED = "its calls were not recorded; give them with `add --failed`"


@dataclass
class Catch:
    caught: Caught
    reasons: list[str]
    """The faults, or what code could not decide."""

    def __str__(self) -> str:
        return {
            "yes": "the label fails what the agent did: {}",
            "undecided": "code cannot tell whether the label fails what the agent did: {}",
            "no": "the label passes what the agent did, so the case would not catch that failure again",
        }[self.caught].format("; ".join(self.reasons))


class Catcher:
    """Checks by the tools, rules and policy that the next version will have."""

    def __init__(self, workspace: Workspace, policy: Policy | None) -> None:
        self._book, self._policy = rulebook.of_settings(workspace), PolicyValues(policy)
        self._knowledge = KnowledgeBase(self._book)
        self._tools: Toolbox = toolbox_of(self._book, self._knowledge)

    def check(self, stored: StoredCase, label: Label, failed: FailedAttempt) -> Catch:
        case = Case.from_stored(stored, label, self._book.rules_for(stored["intent"]))
        attempt = Attempt.model_validate({"case": stored["id"], **failed})
        findings = check(Trial(case, label, attempt, self._tools, self._policy, own_finds(self._knowledge, attempt)))
        faults = [one for one in findings if one.outcome == "failed"]
        # A rule for all cases leaves its doubt on good replies too, so that says nothing of this label.
        doubts = [one.what for one in findings if one.outcome == "unscored" and not one.rule]
        # A signature or a link in the reply became a token that the case lacks. In a replay it would have passed.
        own = set(tokens_in(failed.get("reply"))) - set(tokens_in(stored))
        unsure = [one for one in faults if one.dimension == "grounding" and own.intersection(tokens_in(one.what))]
        faults = [one for one in faults if one not in unsure]
        doubts += [f"{one.what}, which may be redaction's doing" for one in unsure]
        if "calls" not in failed:
            # Any label that requires an action would fail such an attempt, and that would show nothing.
            known = (*_FROM_THE_REPLY, *(["escalation"] if "escalated" in failed else []))
            doubts += [_UNRECORDED] if faults or label.forbidden_actions else []
            faults = [one for one in faults if one.dimension in known]
        if faults:
            return Catch("yes", list(dict.fromkeys(map(str, faults))))
        return Catch("undecided" if doubts else "no", list(dict.fromkeys(doubts)))
