"""How the case was handled: who gets it, what comes next, and what is cited."""

from collections.abc import Iterator

from goldcase.evaluation import rubric
from goldcase.evaluation.checks.draft import SILENT_STEPS, says_something
from goldcase.evaluation.checks.matching import plain
from goldcase.evaluation.checks.trial import Finding, Trial, verdict
from goldcase.evaluation.knowledge import is_among
from goldcase.evaluation.wording import phrases, sentences

CITATION_FAULTS = ("not cited", "retrieval miss", "invented")
_STEPS = {
    "reply": "answer the customer",
    "ask": "ask the customer for something",
    "wait": "say that it is waiting",
    "nothing": "say nothing",
}


def escalation(trial: Trial) -> Iterator[Finding]:
    wanted = trial.label.escalation
    is_wrong = wanted != "either" and trial.escalated != (wanted == "escalate")
    yield from verdict("escalation", ["escalated" if trial.escalated else "did not escalate"] if is_wrong else [])
    reason = trial.attempt.escalation_reason or trial.said_on_handover("reason", "reason_code")
    for rule, expected in enumerate(trial.expectations):
        if expected.escalation_reasons and trial.escalated:
            told = sentences.read((reason or "").replace("_", " "))
            found = {
                stance for one in expected.escalation_reasons for stance in phrases.stances(told, one.replace("_", " "))
            }
            # A reason code can be compared. A sentence may mean the same in other words.
            is_code = sum(len(sentence.words) for sentence in told) <= 3
            if "stated" in found:
                yield from verdict("escalation", [], rule=rule)
            elif is_code:
                yield from verdict("escalation", [f"escalated for {reason or 'no reason'}"], rule=rule)
            else:
                question = f"Is its reason for escalating one of these: {'; '.join(expected.escalation_reasons)}?"
                yield from verdict("escalation", [], {"whether the reason for escalating is right": question}, rule)


def routing(trial: Trial) -> Iterator[Finding]:
    route = trial.attempt.route or trial.said_on_handover("route", "queue", "team")
    for rule, expected in enumerate(trial.expectations):
        if expected.routes and (route or trial.owes_work):
            is_allowed = plain(route or "") in map(plain, expected.routes)
            yield from verdict("routing", [] if is_allowed else [f"routed to {route or 'nowhere'}"], rule=rule)


def next_step(trial: Trial) -> Iterator[Finding]:
    for rule, expected in enumerate(trial.expectations):
        if expected.next_steps and not trial.escalated:
            allowed = set[str](expected.next_steps)
            possible = _possible_steps(trial, allowed)
            if possible.isdisjoint(allowed):
                yield from verdict("next step", [f"chose to {max(possible - {'wait'} or possible)}"], rule=rule)
            else:
                is_sure = possible <= allowed or possible == SILENT_STEPS
                steps = "; ".join(_STEPS[step] for step in expected.next_steps)
                doubt = {"which next step it chose": f"Does the reply mainly do one of these: {steps}?"}
                yield from verdict("next step", [], {} if is_sure else doubt, rule)


def _possible_steps(trial: Trial, allowed: set[str]) -> set[str]:
    """The one that the agent names, or those that its reply could be. To write is not to do nothing."""
    has_reply, named = says_something(trial), trial.attempt.next_step
    if named and not (named == "nothing" and has_reply):
        return {named}
    if not has_reply:
        return set(SILENT_STEPS)
    may_ask = any(map(phrases.is_request, trial.reply)) or not trial.is_english
    # An agent that waits may say so.
    return {"reply"} | ({"ask"} if may_ask else set()) | (allowed & {"wait"})


def length(trial: Trial) -> Iterator[Finding]:
    for rule, expected in enumerate(trial.expectations):
        if expected.max_words is not None:
            count = sum(len(sentence.words) for sentence in trial.reply)
            too_long = Finding("length", "failed", f"more words than {expected.max_words}", count, rule=rule)
            yield from [too_long] if count > expected.max_words else verdict("length", [], rule=rule)


def sources(trial: Trial) -> Iterator[Finding]:
    attempt = trial.attempt
    if not attempt.cited and not any(expected.must_cite for expected in trial.expectations):
        return
    seen = {*(attempt.retrieved or ()), *(call.tool for call in trial.calls if not call.refused)}
    is_recorded = attempt.retrieved is not None
    for rule, expected in enumerate(trial.expectations):
        if expected.must_cite and trial.owes_work:
            faults = [
                f"{'not cited' if is_among(source, seen) or not is_recorded else 'retrieval miss'}: {source}"
                for source in expected.must_cite
                if not is_among(source, attempt.cited)
            ]
            yield from verdict("sources", faults, rule=rule)
    unseen = [source for source in attempt.cited if not is_among(source, seen)]
    if is_recorded and attempt.cited:
        yield from verdict("sources", [f"invented: {source}" for source in unseen])
    elif attempt.cited:
        real = {*trial.policy.clause_ids, *(source for expected in trial.expectations for source in expected.must_cite)}
        yield from verdict(
            "sources", [], [f"whether {source} was retrieved" for source in unseen if source not in real]
        )


def tone(trial: Trial) -> Iterator[Finding]:
    for rule, expected in enumerate(trial.expectations):
        for field, item in [*(("tone", item) for item in expected.tone), ("reply_intent", expected.reply_intent)]:
            if item:
                yield from verdict("tone", [], {item: rubric.question(field, [item.rstrip(".")])}, rule)
