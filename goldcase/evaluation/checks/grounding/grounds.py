"""What a case gives grounds for, and the place in a reply that is being weighed against them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from goldcase.evaluation.checks.arguments import holds
from goldcase.evaluation.checks.grounding.known_values import MOST_TIMES, Known
from goldcase.evaluation.checks.policy_values import PolicyValue, topic_at
from goldcase.evaluation.checks.toolbox import words_of
from goldcase.evaluation.checks.trial import Trial, as_searchable
from goldcase.evaluation.wording.forecasts import is_forecast
from goldcase.evaluation.wording.sentences import Sentence, overlap, stems, word_set
from goldcase.evaluation.wording.values import Value, currencies_in
from goldcase.schemas.documents import leaves

_ROUGHLY = word_set("about around roughly approximately nearly almost over under than")


@dataclass
class Mention:
    """A word or a value of the reply."""

    number: int
    """Of its sentence."""
    sentence: Sentence
    place: int

    @property
    def value(self) -> Value:
        return self.sentence.values[self.place]

    @property
    def before(self) -> list[str]:
        return self.sentence.before(self.place)

    @property
    def after(self) -> list[str]:
        return self.sentence.after(self.place)

    @property
    def is_rough(self) -> bool:
        return not _ROUGHLY.isdisjoint(self.before[-2:])


class Grounds:
    """Each part is read only when a reply needs it."""

    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self._policy_figures: dict[tuple[str, int], list[PolicyValue]] = {}
        self.today = trial.today

    @cached_property
    def _expected(self) -> list[object]:
        """What the label and the rules themselves ask the agent to say or to pass on."""
        return [
            [one.must_include, one.must_include_any, [action.args for action in one.allowed_actions()]]
            for one in self.trial.expectations
        ]

    @cached_property
    def firm(self) -> Known:
        """What the company stands behind. A customer's wish for Friday is no ground for promising Friday."""
        trial, known, asked = self.trial, Known(), Known()
        for record in (*trial.records, *(call.args for call in trial.writes)):
            known.add_records(record)
        known.add_text(trial.thread(staff=True))
        for path, leaf in leaves(self._expected):
            asked.add_records({path[-1]: leaf} if path else leaf)
        known.words |= asked.words
        known.currencies |= asked.currencies
        for value in (value for values in asked.values.values() for value in values):
            # That a reply must give the 30 days for returns is no ground for promising a refund in 30 days.
            in_policy = [one.is_lead_time for one in trial.policy.of_unit("period") if one.value == value]
            known.values["allowed" if in_policy and not any(in_policy) else value.unit].append(value)
        return known

    @cached_property
    def told(self) -> Known:
        """What the customer has said, and what a failed call has answered."""
        known = Known()
        known.add_text(self.trial.customers_figures())
        for call in self.trial.calls:
            known.add_records(None if call.succeeded else call.data)
        return known

    @cached_property
    def said(self) -> Known:
        """The values of the reply itself."""
        known = Known()
        known.add_text(self.trial.reply)
        return known

    @cached_property
    def _figures_said(self) -> set[float]:
        return {value.high for values in self.said.values.values() for value in values}

    def known(self, unit: str) -> Iterator[Value]:
        yield from self.firm.values[unit]
        yield from self.told.values[unit]

    @cached_property
    def currencies(self) -> set[str]:
        """Those of the records, or else of the thread."""
        bodies = (message.body for message in self.trial.case.input.messages)
        return self.firm.currencies or set().union(*map(currencies_in, bodies))

    @cached_property
    def text(self) -> str:
        """All that a code or a link could come from, in lower case."""
        trial = self.trial
        results = as_searchable([[call.data for call in trial.successes], self._expected])
        return f"{trial.case_text} {results} {trial.policy.text}"

    def has_code(self, code: str) -> bool:
        if holds(self.trial.case_text, code) or holds(self.text, code):
            return True
        # The same characters, grouped otherwise: `FH10234` for `FH-10234`, or a phone number without its prefix.
        spaced = r"[\s()._-]{0,2}".join(re.findall(r"[^\W_]", code.lower()[:60]))
        start = "" if code.isdecimal() and len(code) == 10 else r"(?<![^\W_])"
        start += r"(?:0|\+\d{1,3})?" if code.isdecimal() and len(code) in (8, 9) else ""
        return not code.startswith("[") and bool(re.search(rf"{start}{spaced}(?![^\W_])", self.text))

    def has_link(self, link: str) -> bool:
        """A known site does not vouch for a page on it, but a known page does for its site."""
        end = r"/?(?![\w/-]|\.\w)" if "/" in link else r"(?![\w-]|\.\w)"
        return bool(re.search(rf"(?<![\w-]){re.escape(link)}{end}", self.text))

    def from_policy(self, unit: str, number: int) -> list[PolicyValue]:
        if (unit, number) not in self._policy_figures:
            self._policy_figures[unit, number] = self._find_in_policy(unit, number)
        return self._policy_figures[unit, number]

    def _find_in_policy(self, unit: str, number: int) -> list[PolicyValue]:
        """The figures of a cited clause, and of each sentence of the policy that shares a word with one of the reply.

        `Return it in 90 days for a refund` has more in common with the sentence on returns than with the one that
        allows four refunds in 90 days, so the latter is no support."""
        trial = self.trial
        figures, topic = trial.policy.of_unit(unit), topic_at(trial.reply, number)
        if len(trial.reply[number].topic) < 2:
            topic |= stems(words_of(trial.case.intent))
        cited = [clause for one in trial.expectations for clause in one.clauses]
        shared = [{word[:4] for word in overlap(topic, one.topic)} for one in figures]

        def is_about_it(figure: PolicyValue, words: set[str]) -> bool:
            is_cited = figure.is_under(cited)
            is_outdone = any(
                theirs > words and len(theirs) > (1 if is_cited else 0) and rival.is_lead_time == figure.is_lead_time
                for rival, theirs in zip(figures, shared, strict=True)
                if rival.value.high not in self._figures_said
            )
            return (is_cited or bool(words)) and not is_outdone

        return [figure for figure, words in zip(figures, shared, strict=True) if is_about_it(figure, words)]

    def may_be_misread(self, mention: Mention) -> bool:
        """Whether the case has the figure without a unit, as an age or a count often is, in a place that fits."""
        value = mention.value
        if value.unit not in ("period", "percent") or value.low != value.high:
            return False
        if is_forecast(mention.sentence, mention.place):
            return False
        from_policy = [one.value.high for one in self.from_policy("number", mention.number)]
        # A small number turns up in any record by chance.
        from_records = [one.high for one in self.known("number") if one.high > MOST_TIMES]
        return value.high in (*from_policy, *from_records)

    def nearby_topic(self, number: int) -> frozenset[str]:
        """Of a sentence's neighbours, and of the work that was done. A figure for that may be the right one."""
        around = self.trial.reply[max(0, number - 1) : number + 2]
        work = stems(word for call in self.trial.writes for word in words_of(call.tool))
        return work.union(*(one.topic for one in around))

    def may_be_from_policy(self, mention: Mention) -> bool:
        """Unless the policy has another figure for the sentence's own topic, a neighbour's topic leaves a doubt."""
        value, topic = mention.value, self.nearby_topic(mention.number)
        rivals = self.from_policy(value.unit, mention.number)
        if any(one.value.high not in self._figures_said for one in rivals):
            return False
        return any(one.value[:3] == value[:3] and overlap(topic, one.topic) for one in self.trial.policy.all)
