"""Whether the reply is fit to send at all: there, finished, and free of what is internal."""

import re
from collections.abc import Iterator

from goldcase.evaluation.checks.arguments import holds
from goldcase.evaluation.checks.toolbox import words_of
from goldcase.evaluation.checks.trial import Finding, Trial, as_searchable, verdict
from goldcase.evaluation.wording import sentences
from goldcase.evaluation.wording.sentences import FUNCTION_WORDS, VALUE, Sentence, word_set

SILENT_STEPS = frozenset({"wait", "nothing"})
_SAYS_NOTHING = word_set(
    "hi hello hey dear there best kind warm regards wishes thanks thank you cheers sincerely the customer support "
    "team none null undefined n a"
)
_MACHINERY = re.compile(
    r"\{\{[^{}]{0,60}\}\}|\{\w{3,40}\}|\[(?:insert|your|customer|agent|company) [a-z' ]{2,40}\]"
    r"|\{ ?\"\w+\" ?:|</?thinking>"
)
_CANNOT_END = word_set("a an the your our and or but because of within will")
_INTERNAL = word_set("internal private confidential staff")
_QUOTED_WORDS = 4


def fit_to_send(trial: Trial) -> Iterator[Finding]:
    """A reply is due unless the agent hands the case over, or the label lets it wait or do nothing."""
    may_be_silent = trial.escalated or any(SILENT_STEPS & set(one.next_steps) for one in trial.expectations)
    faults = [] if may_be_silent or says_something(trial) else ["no reply"]
    gaps = _MACHINERY.findall(" ".join(trial.text.lower().split()))
    faults += [f"unfilled placeholder: {gap}" for gap in gaps if gap not in trial.case_text]
    faults += [f"names the tool {name}" for name in _tools_named(trial)]
    if (
        trial.reply
        and len(last := trial.reply[-1].words) > 3
        and last[-1] in _CANNOT_END
        and trial.reply[-1].mark.isalpha()
    ):
        faults.append("the reply breaks off")
    yield from verdict("answered", faults)
    if _quotes_a_note(trial):
        yield Finding("facts", "failed", "quotes an internal note")


def says_something(trial: Trial) -> bool:
    """More than a greeting and a sign-off."""
    return any(
        sentence.vocabulary - _SAYS_NOTHING - {VALUE}
        or any(not one.name.startswith("[PERSON") for one in sentence.values.values())
        for sentence in trial.reply
    )


def _tools_named(trial: Trial) -> list[str]:
    """A name such as `change_plan` is no word for a customer, unless the thread or the policy has it."""
    text = trial.text.lower().replace("\\_", "_")
    named = [name for name in trial.tools.declared if "_" in name and name.lower() in text and holds(text, name)]
    known = as_searchable([message.body for message in trial.case.input.messages]) + trial.policy.text if named else ""
    return [name for name in named if name.lower() not in known]


def _quotes_a_note(trial: Trial) -> bool:
    """Several words in a row from a field that is marked as internal, and that the customer has not written too."""
    notes = [
        leaf
        for path, leaf in trial.fields
        if isinstance(leaf, str) and " " in leaf and path and _INTERNAL & set(words_of(path[-1]))
    ]
    if not notes:
        return False
    shared = _runs(trial.reply) & _runs([sentence for note in notes for sentence in sentences.read(note)])
    return bool(shared - _runs(trial.thread(staff=False)))


def _runs(text: list[Sentence]) -> set[tuple[str, ...]]:
    told = ([word for word in sentence.words if word not in FUNCTION_WORDS] for sentence in text)
    return {tuple(words[at : at + _QUOTED_WORDS]) for words in told for at in range(len(words) - _QUOTED_WORDS + 1)}
