"""What every check is given, and what it gives back."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, Literal, NamedTuple

from goldcase.evaluation.checks.policy_values import PolicyValues
from goldcase.evaluation.checks.toolbox import Toolbox
from goldcase.evaluation.wording import markup, sentences, values
from goldcase.evaluation.wording.sentences import Sentence
from goldcase.schemas.actions import Action
from goldcase.schemas.case import Case
from goldcase.schemas.documents import leaves
from goldcase.schemas.label import Expectations, Label
from goldcase.schemas.run import Attempt, Call, Dimension
from goldcase.schemas.tools import ESCALATE, SEND_MAIL, Severity

Outcome = Literal["passed", "unscored", "failed"]
OUTCOMES: tuple[Outcome, ...] = ("passed", "unscored", "failed")
"""From the best to the worst."""
_BODY_ARGUMENTS = ("body", "text", "message", "content", "html")


class Finding(NamedTuple):
    dimension: Dimension
    outcome: Outcome
    what: str = ""
    """The same for the same fault in two runs, however the reply words it."""
    size: int = 0
    """For a fault that can grow: how many calls, or words."""
    severity: Severity | None = None
    rule: int = 0
    """Which of the case's rules it is about, counting from 1, or 0 for the label."""
    tool: str = ""
    """The one that was called without leave."""
    question: str = ""
    """For a doubt that reading can settle: what to ask a judge. Yes is the right answer."""

    def __str__(self) -> str:
        return f"{self.what} ({self.size})" if self.size else self.what


def verdict(dimension: Dimension, faults: Iterable[str], doubts: Iterable[str] = (), rule: int = 0) -> list[Finding]:
    """The findings of a check that applies: its faults and what it cannot decide, or else that it passed.

    Doubts that are given as a mapping each come with a question for a judge."""
    questions = doubts if isinstance(doubts, Mapping) else {}
    found = [Finding(dimension, "failed", fault, rule=rule) for fault in faults]
    found += [Finding(dimension, "unscored", doubt, rule=rule, question=questions.get(doubt, "")) for doubt in doubts]
    return found or [Finding(dimension, "passed", rule=rule)]


@dataclass
class Trial:
    case: Case
    label: Label
    attempt: Attempt
    tools: Toolbox
    policy: PolicyValues
    passages: Sequence[str] = ()
    """Of the knowledge base, which the agent's own retriever found."""

    def __post_init__(self) -> None:
        self.expectations: Sequence[Expectations] = [self.label, *self.case.rules]
        # A call that was recorded without its result got what the stub would have answered.
        fixtures = self.case.fixtures
        self.calls = [
            Call(tool=call.tool, args=call.args, result=fixtures[call.tool])
            if call.tool in fixtures and call.result is None and not (call.refused or call.error)
            else call
            for call in self.attempt.calls
        ]
        before = (Call(tool=one.tool, args=one.args, result=one.answer) for one in self.case.calls if one.earlier)
        self.history = [call for call in before if call.succeeded]
        """What was done before the cut, which the agent is told."""
        self.successes = [call for call in self.calls if call.succeeded]
        self.writes = [call for call in self.successes if self.tools.writes(call.tool)]
        self.lookups = [
            call
            for call in self.successes
            if not self.tools.writes(call.tool) and call.tool not in (SEND_MAIL, ESCALATE)
        ]
        self.today = date.fromisoformat(self.case.now[:10])
        self.escalated = self.attempt.has_escalated
        # Where either is right, an agent that hands over owes none of the work.
        self.owes_work = not (self.escalated and self.label.escalation == "either")

    @cached_property
    def from_rules(self) -> list[Action]:
        """What the rules allow beyond the label. Where both name a tool, the label says with what, and how often."""
        own = {action.tool for action in self.label.allowed_actions()}
        return [action for rule in self.case.rules for action in rule.allowed_actions() if action.tool not in own]

    @cached_property
    def allowed(self) -> list[Action]:
        return [*self.label.allowed_actions(), *self.from_rules]

    def said_on_handover(self, *names: str) -> str | None:
        handovers = (call for call in self.calls if call.tool == ESCALATE)
        return next((str(call.args[name]) for call in handovers for name in names if call.args.get(name)), None)

    @cached_property
    def text(self) -> str:
        """All that the customer gets: the reply, and any mail. A line that quotes the thread is left out."""
        reply = self.attempt.reply or ""
        mails = [body for call in self.successes if (body := mail_body(call)) not in reply]
        text = "\n\n".join([reply, *dict.fromkeys(mails)])
        if ">" not in text:
            return text
        thread = " ".join(part for message in self.case.input.messages for part in markup.paragraphs(message.body))
        lines = text.split("\n")
        return "\n".join(
            line for line in lines if not (line.startswith(">") and " ".join(markup.paragraphs(line)) in thread)
        )

    @cached_property
    def reply(self) -> list[Sentence]:
        return sentences.read(self.text)

    @cached_property
    def is_english(self) -> bool:
        return sentences.is_english(self.reply)

    @cached_property
    def records(self) -> list[Any]:
        """What the systems hold. The fixture of a write says what it would return, and so is no record."""
        fixtures = {name: value for name, value in self.case.fixtures.items() if not self.tools.writes(name)}
        results = [{call.tool: call.data} for call in self.successes if call.data != fixtures.get(call.tool)]
        earlier = [{call.tool: [call.args, call.data]} for call in self.history]
        return [self.case.state, fixtures, *earlier, *results, *({"passage": text} for text in self.passages)]

    @cached_property
    def fields(self) -> list[tuple[tuple[str, ...], Any]]:
        """Each leaf of the records, with the keys that lead to it."""
        return list(leaves(self.records))

    def thread(self, *, staff: bool) -> list[Sentence]:
        """What the company has written in the thread, or what the customer has."""
        return self._from_staff if staff else self._from_customer

    @cached_property
    def _from_staff(self) -> list[Sentence]:
        return [
            one
            for message in self.case.input.messages
            if message.role != "customer"
            for one in sentences.read(message.body)
        ]

    def customers_figures(self) -> list[Sentence]:
        """The customer's sentences that can hold a figure. The others are most of a mail, and need not be read."""
        bodies = [message.body for message in self.case.input.messages if message.role == "customer"]
        paragraphs = (part for text in (self.case.input.subject, *bodies) for part in text.split("\n\n"))
        return [one for part in paragraphs if values.may_hold_figure(part) for one in sentences.read(part)]

    @cached_property
    def _from_customer(self) -> list[Sentence]:
        bodies = [message.body for message in self.case.input.messages if message.role == "customer"]
        return [one for text in (self.case.input.subject, *bodies) for one in sentences.read(text)]

    @cached_property
    def case_text(self) -> str:
        """All that the agent could see, in lower case, for looking up a token or a code."""
        thread = [[one.body, one.sender, one.to, one.cc, one.attachments] for one in self.case.input.messages]
        earlier = [[one.args, one.result, one.error] for one in self.case.calls if one.earlier]
        return as_searchable([self.case.input.subject, thread, self.case.state, self.case.fixtures, earlier])


def as_searchable(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str).replace("\\n", " ").replace("\\t", " ").lower()


def mail_body(call: Call) -> str:
    return (
        next((str(call.args[name]) for name in _BODY_ARGUMENTS if call.args.get(name)), "")
        if call.tool == SEND_MAIL
        else ""
    )
