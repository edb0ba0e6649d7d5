"""Where each fault of a reply lies: in which sentence, or in which call."""

import re
from dataclasses import dataclass, replace

from goldcase.evaluation.checks import LONGEST_REPLY, check
from goldcase.evaluation.checks.trial import Finding
from goldcase.evaluation.replies import Reply
from goldcase.schemas.tools import SEND_MAIL

_AFTER_A_SENTENCE = re.compile(r"(?<=\n)(?=[^\n])|(?<=[.!?] )(?=[^\sa-z\d])")
_OF_CALLS = ("forbidden", "arguments", "actions")
_HARMLESS = "Good morning."


@dataclass
class Places:
    sentences: dict[int, list[Finding]]
    calls: dict[int, list[Finding]]
    elsewhere: list[Finding]
    """What is missing, or is true of the whole reply."""


def sentences_of(text: str) -> list[str]:
    """Joined, they give the text again."""
    return _AFTER_A_SENTENCE.split(text)


def find(reply: Reply) -> Places:
    """A sentence is to blame for what the checks find with it alone as the reply, and do not find without it.

    So no check has to keep track of where it is in the text."""
    found = [one for one in reply.findings if one.outcome != "passed"]
    calls = {
        number: own
        for number, call in enumerate(reply.trial.calls)
        if (own := [one for one in found if one.dimension in _OF_CALLS and _names(one, call.tool)])
    }
    worded = [one for one in found if one.dimension not in _OF_CALLS]
    anyway = _found_with(reply, _HARMLESS) if worded else []
    worded = [one for one in worded if one not in anyway]
    sentences = {}
    for number, sentence in enumerate(sentences_of(reply.trial.text[:LONGEST_REPLY]) if worded else ()):
        alone = _found_with(reply, sentence)
        if own := [one for one in worded if one in alone and not one.what.startswith("perhaps missing")]:
            sentences[number] = own
    placed = [one for own in (*calls.values(), *sentences.values()) for one in own]
    return Places(sentences, calls, [one for one in found if one not in placed])


def _names(finding: Finding, tool: str) -> bool:
    return tool == finding.tool or tool in re.split(r"[^\w.-]+", finding.what)


def _found_with(reply: Reply, text: str) -> list[Finding]:
    attempt = reply.trial.attempt
    calls = [call for call in attempt.calls if call.tool != SEND_MAIL]
    return check(replace(reply.trial, attempt=attempt.model_copy(update={"reply": text, "calls": calls})))
