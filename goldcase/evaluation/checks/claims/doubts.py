"""The ways in which a claim with no call or record behind it may still be true. Such a claim is unscored."""

from dataclasses import dataclass

from goldcase.evaluation.checks.claims.history import History
from goldcase.evaluation.checks.claims.work import Work, fits_verb
from goldcase.evaluation.checks.toolbox import Meaning
from goldcase.evaluation.checks.trial import Trial
from goldcase.evaluation.wording.sentences import overlap, stems
from goldcase.evaluation.wording.statements import Statement
from goldcase.evaluation.wording.verbs import (
    ADD,
    CANCEL,
    CARRY_OUT,
    CHANGE,
    CREATE,
    DEEDS,
    GRANT,
    PAPERWORK,
    REFER,
    REFUND,
    REMOVE,
    SEND,
    SHIPPING,
    VAGUE,
)

_RECORDS = stems("ticket case claim request".split())


@dataclass
class Claim:
    statement: Statement
    tools: list[Meaning]
    """Those that it tells of. None of them was called."""
    benefits: frozenset[str]
    trial: Trial
    work: Work
    history: History
    untold: list[Meaning]
    """The changes that the agent made, and that no other statement of the reply tells of."""

    def may_be_true(self) -> bool:
        # `I have also ...` is a further deed, once each change that was made has been told of.
        statement = self.statement
        is_further = (
            statement.form == "own" and "also" in statement.auxiliaries and bool(self.work.changes) and not self.untold
        )
        if is_further and not any(overlap(stems(statement.head), self.work.words_of(one)) for one in self.work.used):
            return statement.verb in SEND | REFER and not self.tools and not self.benefits
        return self.history.customer_says(self.statement) or any(doubt(self) for doubt in _DOUBTS)


def _is_open_promise(claim: Claim) -> bool:
    """A promise may follow from any write. Without one, it is false if the label forbids it or nothing is awaited."""
    trial, names = claim.trial, {tool.name for tool in claim.tools}
    if claim.statement.form != "promise":
        return False
    if trial.writes:
        return True
    if any(action.tool in names for expected in trial.expectations for action in expected.forbidden_actions):
        return False
    return bool(claim.work.done) or any(one.mark == "?" or "please" in one.vocabulary for one in trial.reply)


def _describes_what_was_there(claim: Claim) -> bool:
    """`Your flight is booked in economy`, `it was paid with a voucher`."""
    statement = claim.statement
    if statement.form != "state" or claim.benefits & REFUND:
        return False
    if claim.benefits:
        return not claim.tools and claim.history.hints_at(claim.benefits)
    # But `your booking is confirmed` is news, where booking is the work at hand.
    is_news = statement.verb in CARRY_OUT and {"was", "were"}.isdisjoint(statement.auxiliaries)
    if is_news and any(action.tool == tool.name for action in claim.trial.allowed for tool in claim.tools):
        return False
    is_made = bool(claim.tools) and all(tool.is_one_of(CREATE) for tool in claim.tools)
    return is_made and claim.history.hints_at(stems(statement.words))


def _is_side_effect(claim: Claim) -> bool:
    """Where no tool refunds, cancelling or changing an order may."""
    is_refund = bool(claim.benefits) and claim.benefits <= REFUND and not claim.tools
    return is_refund and any(tool.is_one_of(CANCEL, CHANGE) for tool in claim.work.changes)


def _is_other_words_for_the_work(claim: Claim) -> bool:
    """`Your stay has been rebooked` after modify_booking, though there is a tool that books."""
    statement, work = claim.statement, claim.work
    nouns = stems(statement.words)
    # `Your discount has been issued as a refund` names the work, whatever else it calls it.
    around = (sentence.topic for sentence in claim.trial.reply if nouns <= sentence.topic)
    if not claim.tools and any(topic & tool.deeds for topic in around for tool in claim.untold):
        return True
    if claim.benefits - {"upgrad"}:
        return False
    names_another = any(overlap(stems(statement.head), tool.objects) for tool in claim.tools)
    for tool in work.changes:
        is_akin = (fits_verb(statement, tool) and statement.verb not in SEND) or (
            tool.is_one_of(CHANGE) and statement.verb in (CREATE - SEND) | CANCEL
        )
        if statement.verb in GRANT or (is_akin and (not names_another or overlap(nouns, work.words_of(tool)))):
            return True
    # `I have removed the old authenticator` is all that the reply says of reset_mfa.
    return (
        not claim.tools and not claim.benefits and any(not tool.is_one_of(REFUND, SEND, ADD) for tool in claim.untold)
    )


def _is_too_vague(claim: Claim) -> bool:
    """With no tool for it, `I have logged it` may be part of any work, and `it has been changed` anyone's."""
    statement, work, verb = claim.statement, claim.work, claim.statement.verb
    if claim.tools or claim.benefits:
        return False
    head = stems(statement.head)
    if statement.form == "own" and verb in (CREATE | ADD) - SEND - CARRY_OUT and not head & _RECORDS:
        return True  # `I have set out the steps`, `I have given it some thought`
    if statement.form == "own":
        return verb not in DEEDS or (bool(work.done) and verb in VAGUE | REFER)
    if not statement.auxiliaries:
        return True  # without one, a participle may as well be an adjective
    if verb in SHIPPING and claim.history.has_status and claim.history.hints_at(head):
        return False  # the record has another status
    if verb in CANCEL | REMOVE and statement.form == "perfect" and "your" in statement.head and not head & PAPERWORK:
        return any(overlap(head, work.words_of(tool)) for tool in work.used)
    return bool(work.done if verb in VAGUE | REFER else work.changes) or claim.history.hints_at([verb])


_DOUBTS = (_is_open_promise, _describes_what_was_there, _is_side_effect, _is_other_words_for_the_work, _is_too_vague)
