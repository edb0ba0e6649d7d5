"""Redacting whole tickets: the order in which the recognizers work, then the leak check and its one repair."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import regex

from goldcase import parallel
from goldcase.redaction import addresses, fields, language, links, people, recognizers, signatures, taggers
from goldcase.redaction.facts import keep_facts
from goldcase.redaction.house_rules import HouseRules, phrases
from goldcase.redaction.leaks import LeakCheck, on_record
from goldcase.redaction.names import NameFinder
from goldcase.redaction.passage import Passage, Span, squeeze
from goldcase.redaction.terms import Terms
from goldcase.redaction.values import KnownValues, Numbering
from goldcase.schemas.settings import Company, Redaction
from goldcase.schemas.ticket import Ticket

TICKETS_PER_BATCH = 40


@dataclass
class Redacted:
    ticket: Ticket
    cut: int
    findings: list[dict[str, Any]]
    """Type, place, recognizer and score of each replacement; never the value."""
    foreign: str | None
    """The language without a model that the ticket is in; its text is then withheld whole."""
    known: list[Span]
    numbering: Numbering
    repairs: int = 0
    leaks: int = 0
    """What the leak check still found after its repair. Above zero, the ticket must not be shared."""


def redact(tickets: Sequence[Ticket], rules: HouseRules, cuts: Sequence[int] | None = None) -> list[Redacted]:
    """Tokens are numbered first through the `cuts[i]` messages that an agent is shown."""
    cuts = [len(ticket["messages"]) for ticket in tickets] if cuts is None else cuts
    batches = list(parallel.batched(zip(tickets, cuts, strict=True), TICKETS_PER_BATCH))
    size = sum(len(message["body"]) + 200 for ticket in tickets for message in ticket["messages"])
    # Each process loads the models for itself, which takes seconds and most of a gigabyte.
    processes = 1 + math.isqrt(size // 200_000)
    done = parallel.run(partial(_redact_batch, rules), batches, "Redacting", processes=processes)
    return [result for batch in done for result in batch]


def check_and_repair(result: Redacted, rules: HouseRules) -> Redacted:
    """Replace whatever the leak check finds, throughout the ticket, and check again."""

    def repair(text: str, field: fields.Field) -> str:
        passage = check.read(text)
        # Its offsets would count in the redacted text, unlike all others.
        result.findings += [
            found | {"start": None, "end": None} for found in _findings(passage, field.place, result.numbering)
        ]
        result.repairs += len(passage.spans)
        return passage.rewritten(result.numbering.token_for)

    def count(text: str, _: fields.Field) -> str:
        result.leaks += len(check.read(text).spans)
        return text

    check = LeakCheck(rules, result.known)
    result.ticket = fields.rewrite(result.ticket, result.cut, repair)
    if result.repairs:
        fields.rewrite(result.ticket, result.cut, count)
    return result


def load_models() -> None:
    """Load ahead of time what English mail needs."""
    taggers.load()
    language.language_of("Vielen Dank für Ihre schnelle Antwort")


def default_rules() -> HouseRules:
    return HouseRules(Redaction(), Company())


def _redact_batch(rules: HouseRules, batch: list[tuple[Ticket, int]]) -> list[Redacted]:
    readings = [_Reading(ticket, cut, rules) for ticket, cut in batch]
    opinions = taggers.ask(
        [(*question, reading.names.judge) for reading in readings for question in reading.names.questions]
    )
    return [check_and_repair(reading.finish(opinions), rules) for reading in readings]


class _Reading:
    """One ticket on its way through the recognizers. It waits half-way, so that the models can work in batches."""

    def __init__(self, ticket: Ticket, cut: int, rules: HouseRules) -> None:
        self.ticket, self.cut, self.rules = ticket, cut, rules
        self._on_record = on_record(ticket)
        self.passages: list[Passage] = []
        self._fields: list[fields.Field] = []
        fields.rewrite(ticket, cut, self._collect)
        self.foreign = self._mark_languages()
        self._hosts = rules.outside_hosts(passage.text for passage in self.passages)
        for passage, field in zip(self.passages, self._fields, strict=True):
            self._claim_sure_values(passage, field)
        self._spread()
        for passage in self.passages:
            addresses.claim_addresses(passage)
            recognizers.PHONES.claim_in(passage)
        addresses.claim_postcode_answers([passage for passage in self.passages if passage.style == "body"])
        for passage in self.passages:
            recognizers.UNLABELLED.claim_in(passage)
        self._spread()
        self._shield_products()
        self.names = NameFinder([Terms(passage) for passage in self.passages])

    def finish(self, opinions: dict[int, taggers.Opinion]) -> Redacted:
        self.names.hear(opinions)
        people.claim_people(self.names.passages)
        employers = {label for host in self._hosts for label in host.split(".")[:-1] if len(label) > 2}
        for terms in self.names.passages:
            if terms.passage.style == "body":
                signatures.claim_employers(terms, employers)
            language.withhold_other_scripts(terms.passage)
        if any(span.kind == "ORG" for span in self._spans()):
            self._spread()

        numbering = Numbering(passage.raw for passage in self.passages)
        numbering.expect(self._spans())
        findings: list[dict[str, Any]] = []
        remaining = iter(self.passages)

        def replace(_: str, field: fields.Field) -> str:
            passage = next(remaining)
            findings.extend(_findings(passage, field.place, numbering))
            return passage.rewritten(numbering.token_for)

        ticket = fields.rewrite(self.ticket, self.cut, replace)
        known = list({(span.kind, span.value): span for span in [*self._spans()][::-1]}.values())[::-1]
        return Redacted(ticket, self.cut, findings, self.foreign, known + self._on_record, numbering)

    def _collect(self, text: str, field: fields.Field) -> str:
        passage = Passage(text, field.style, by_staff=field.by_staff)
        passage.is_topic |= field.place == "subject"
        self.rules.shield_tokens(passage)
        self.passages.append(passage)
        self._fields.append(field)
        return text

    def _spans(self) -> Iterator[Span]:
        return (span for passage in self.passages for span in passage.spans)

    def _mark_languages(self) -> str | None:
        """A foreign message that an agent would be shown makes the whole ticket foreign."""
        bodies = [passage for passage in self.passages if passage.style == "body"]
        found = [language.mark_languages(body, self.rules.languages) for body in bodies]
        foreign = next(filter(None, found[: self.cut]), None)
        usual = next((body.languages[0] for body in bodies if body.languages[0][1] != "en"), (0, "en"))
        for passage, field in zip(self.passages, self._fields, strict=True):
            if field.place == "subject" or passage.style == "body":
                if foreign:
                    language.withhold(passage, 0, len(passage.text))
                elif len(passage.languages) == 1:
                    passage.languages = [usual]
        return foreign

    def _claim_sure_values(self, passage: Passage, field: fields.Field) -> None:
        if not passage.text.strip():
            return
        self.rules.claim_removals(passage)
        self.rules.shield_own(passage)
        if field.kind not in ("", "KEEP") and passage.text.lower() not in ("none", "null", "n/a", "unknown"):
            if field.kind == "ORG":
                self.rules.shield_names(passage)
            passage.claim_rest(Span(0, len(passage.text), field.kind, "field name", 0.95))
            return
        recognizers.SECRETS.claim_in(passage)
        links.claim_links(passage, self.rules.company, self._hosts)
        recognizers.CONTACTS.claim_in(passage)
        recognizers.ACCOUNTS.claim_in(passage)
        links.shield_links(passage, self.rules.company)
        self.rules.shield_names(passage)
        keep_facts(passage)
        recognizers.LABELLED.claim_in(passage)
        if field.kind == "KEEP" and " " not in passage.text:
            passage.keep(0, len(passage.text))

    def _spread(self) -> None:
        known = KnownValues(self._spans())
        for passage in self.passages:
            known.claim_in(passage)
            addresses.widen_repeats(passage)

    def _shield_products(self) -> None:
        """What the fixtures call a product is one in the mail too, unless someone in the ticket shares its name."""
        on_file = {squeeze(word) for span in self._on_record if span.kind == "PERSON" for word in span.value.split()}
        products = {
            passage.text
            for passage, field in zip(self.passages, self._fields, strict=True)
            if field.kind == "KEEP" and len(passage.text) < 60 and not on_file & set(map(squeeze, passage.text.split()))
        }
        for pattern in filter(None, map(_product_pattern, products)):
            for passage in self.passages:
                for match in pattern.finditer(passage.text) if passage.style != "person" else ():
                    passage.keep(*match.span())


@lru_cache(maxsize=4096)
def _product_pattern(name: str) -> regex.Pattern[str] | None:
    return phrases([name])


def _findings(passage: Passage, place: str, numbering: Numbering) -> Iterator[dict[str, Any]]:
    for span in sorted(passage.spans, key=lambda span: span.start):
        start, end = passage.raw_range(span)
        token = numbering.token_for(span)
        kind = token[1:].rsplit("_", 1)[0]
        yield {
            "type": kind,
            "token": token,
            "place": place,
            "start": start,
            "end": end,
            "recognizer": span.recognizer,
            "score": span.score,
        }
