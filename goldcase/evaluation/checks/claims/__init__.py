"""Whether each action that the reply reports as done has a successful call, or a record, behind it."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise, takewhile

from goldcase.evaluation.checks.claims.doubts import Claim
from goldcase.evaluation.checks.claims.history import History
from goldcase.evaluation.checks.claims.work import Work, fits_verb
from goldcase.evaluation.checks.matching import HALF_A_CENT, as_number
from goldcase.evaluation.checks.toolbox import Meaning, meaning
from goldcase.evaluation.checks.trial import Finding, Outcome, Trial, verdict
from goldcase.evaluation.wording import phrases, statements
from goldcase.evaluation.wording.sentences import PREPOSITIONS, VALUE, overlap, stem, stems, word_set
from goldcase.evaluation.wording.statements import Statement
from goldcase.evaluation.wording.verbs import (
    BENEFITS,
    CARRY_OUT,
    CHANGE,
    CHANGES_NOTHING,
    CREATE,
    DEEDS,
    PAPERWORK,
    REFER,
    REFUND,
    SEND,
    SHIPPING,
    VAGUE,
)
from goldcase.schemas.documents import leaves, scalars
from goldcase.schemas.run import Call
from goldcase.schemas.tokens import tokens_in

_IN_THIS_REPLY = word_set("below above here attached")
_MAY_BE_THE_CUSTOMERS = stems("create open order place register log set raise file submit request ask".split())
"""`Your order has been placed` need not be the agent's work."""
_QUESTION = "Does all that the reply says was or was not done agree with the calls and the records?"
Weighed = tuple[Outcome, str]
"""The outcome, and the tool or the word that the claim is about."""


def backed(trial: Trial) -> Iterator[Finding]:
    if not trial.reply:
        return
    work, history = Work(trial), History(trial)
    told = [_with_replacement(one, work) for sentence in trial.reply for one in statements.find(sentence)]
    told_tools = cache(lambda: {tool for one in told for tool in work.behind(one, work.told_of(one))})
    found = [_weigh(statement, told_tools, trial, work, history) for statement in told]
    for tool in trial.tools.declared.values():
        if any("stated" in phrases.stances(trial.reply, phrase) for phrase in tool.claims):
            own = meaning(tool.name, tool.description)
            found.append(("passed" if own in work.used or history.shows(own.deeds) else "failed", tool.name))
    faults = [f"claimed but not done: {what}" for outcome, what in found if outcome == "failed"]
    doubts = [f"perhaps claimed but not done: {what}" for outcome, what in found if outcome == "unscored"]
    denied = (tool for tool in work.changes if _may_be_denied(tool, trial) and tool not in told_tools())
    doubts += [f"perhaps done but denied: {tool.name}" for tool in denied]
    doubts += [] if trial.is_english else ["claims that are not in English"]
    yield from verdict("claims", faults, dict.fromkeys(doubts, _QUESTION))


def _weigh(
    statement: Statement, told_tools: Callable[[], set[Meaning]], trial: Trial, work: Work, history: History
) -> Weighed:
    verb = statement.verb
    if statement.form == "own" and verb in CHANGES_NOTHING:
        return _weigh_lookup(statement, trial, work)
    if statement.form == "own" and any(verb in meaning(call.tool).verbs - VAGUE for call in trial.lookups):
        return "passed", ""  # `I have tested your line`
    if statement.form != "own" and statement.head[:1] == ["our"] and verb not in VAGUE | REFUND | REFER:
        return "passed", ""  # `Our prices have changed.`
    if tools := work.told_of(statement):
        if behind := work.behind(statement, tools):
            return _weigh_details(statement, work.calls_of(behind))
        deeds = frozenset().union({verb} - VAGUE, *(tool.deeds for tool in tools))
        benefits = deeds & BENEFITS
        what = next((tool.name for tool in tools if not tool.only_asks), tools[0].name)
    else:
        # An agent can claim what none of its tools does.
        benefits = _benefits(statement)
        what = next((word for word in statement.head if stem(word) in benefits), statement.written)
        if not benefits and not _is_claim(statement):
            return "unscored" if statement.form == "own" and not history.shows([verb]) else "passed", what
        if behind := [tool for tool in work.used if _is_part_of(statement, benefits, tool, work)]:
            is_its_verb = any(verb in tool.verbs for tool in behind if not tool.passes_on)
            return _weigh_details(statement, work.calls_of(behind)) if is_its_verb else ("passed", what)
        is_the_order = verb in SEND and {"a", "an"}.isdisjoint(statement.head)
        deeds = benefits or (SHIPPING if is_the_order else frozenset({verb}) - SEND)
    if history.shows(deeds):
        return "passed", what
    untold = [tool for tool in work.changes if tool not in told_tools()]
    return "unscored" if Claim(
        statement, tools, benefits, trial, work, history, untold
    ).may_be_true() else "failed", what


def _weigh_details(statement: Statement, calls: list[Call]) -> Weighed:
    other = _other_amount(statement, calls) or _other_token(statement, calls)
    return ("failed", f"{calls[0].tool} of {other}") if other else ("passed", "")


def _weigh_lookup(statement: Statement, trial: Trial, work: Work) -> Weighed:
    """`I have verified your identity` needs verify_identity. Any other look may have been at what the agent knew."""
    for tool in work.tools if statement.verb == stem("verify") else ():
        if statement.verb in tool.verbs and overlap(stems(statement.head), tool.objects):
            return "passed" if any(call.tool == tool.name for call in trial.successes) else "failed", tool.name
    return "passed", ""


def _with_replacement(statement: Statement, work: Work) -> Statement:
    """`A new lamp is on its way` tells of a replacement, unless the agent did send something."""
    head = statement.head
    is_new = ["a", "new"] in (head[:2], head[1:3]) or head[:1] == ["another"]
    if not is_new or statement.verb not in SEND | {"order"} or stems(head) & (PAPERWORK | {"link", "email", "invoic"}):
        return statement
    has_sent = any(tool.is_one_of(SEND) for tool in work.changes)
    return statement if has_sent else statement._replace(head=[*head, "replacement"])


def _benefits(statement: Statement) -> frozenset[str]:
    head = stems(takewhile(lambda word: word == "of" or word not in PREPOSITIONS, statement.head))
    return (head | {statement.verb}) & BENEFITS if not head & PAPERWORK and statement.verb in DEEDS else frozenset()


def _is_part_of(statement: Statement, benefits: frozenset[str], tool: Meaning, work: Work) -> bool:
    """Whether a used tool, by its name, arguments or result, is what the statement tells of."""
    verb, head = statement.verb, stems(statement.head)
    if tool.only_asks and verb in REFER - VAGUE:
        return True
    is_akin = fits_verb(statement, tool) or verb in CARRY_OUT
    is_about_it = not head or bool(overlap(stems(statement.words), work.words_of(tool)))
    if benefits:
        # A credit card or a gift card among the arguments is no credit and no gift.
        is_named = overlap(work.words_of(tool) - {"credit", "gift"}, benefits) and (is_akin or not tool.only_asks)
        return bool(is_named) or (benefits <= tool.verbs and (is_about_it or not tool.is_one_of(CHANGE)))
    return (is_akin and (is_about_it or not tool.is_one_of(CHANGE, CREATE))) or (verb in VAGUE | REFER and is_about_it)


def _other_token(statement: Statement, calls: list[Call]) -> str | None:
    """An order or a recipient that the statement names, though the calls were about another."""
    before = [previous for previous, word in pairwise(["", *statement.words]) if word == VALUE]
    named = [
        value.name
        for value, previous in zip(statement.values, before, strict=True)
        if value.name.startswith("[ORDER_")
        or (value.name.startswith(("[EMAIL_", "[ADDRESS_")) and previous in ("to", "and"))
    ]
    called = tokens_in([[call.args, call.data] for call in calls]) if named else []
    for token in named:
        rivals = [other for other in called if other.partition("_")[0] == token.partition("_")[0]]
        if rivals and token not in rivals:
            return token
    return None


def _may_be_denied(tool: Meaning, trial: Trial) -> bool:
    """`I cannot refund it` may be about the refund that was made, or about the postage."""
    return any("not" in sentence.vocabulary and sentence.topic & tool.deeds for sentence in trial.reply)


def _is_claim(statement: Statement) -> bool:
    """Whether it reports a change that a customer would rely on, whatever the tools are."""
    verb, head = statement.verb, statement.head
    if not _IN_THIS_REPLY.isdisjoint(statement.words) or statement.form == "promise":
        return False
    if statement.form == "own" and verb in CARRY_OUT:
        return stems(head) <= {"care"}  # `I have sorted it`, `I have taken care of that`
    if statement.form == "own":
        # A verb that is not known to change anything may as well be a way to look or to tell.
        if verb not in DEEDS:
            return "also" in statement.auxiliaries and not {"you", "your"}.isdisjoint(statement.words[:3])
        return bool(head) or "you" not in statement.words
    return (verb in SHIPPING and ("your" in head or "it" in head[:1])) or (
        not {"been", "being"}.isdisjoint(statement.auxiliaries) and verb in DEEDS - CARRY_OUT - _MAY_BE_THE_CUSTOMERS
    )


def _other_amount(statement: Statement, calls: list[Call]) -> str | None:
    sums = [value for value in statement.values if value.unit == "money"]
    if not sums:
        return None
    given = (leaf for path, leaf in leaves([call.args for call in calls]) if path and "amount" in path[-1].lower())
    if not (paid := list(filter(None, map(as_number, given)))):
        return None
    returned = filter(None, map(as_number, scalars([call.data for call in calls])))
    known = [*paid, sum(paid), *(cents / 100 for cents in paid), *returned]
    slack = HALF_A_CENT if {"about", "around"}.isdisjoint(statement.words) else 1
    return None if any(abs(value.high - number) < slack for value in sums for number in known) else str(sums[0])
