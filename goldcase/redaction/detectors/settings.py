"""What the settings say to keep and to remove."""

from collections.abc import Iterator

import regex

from goldcase.redaction.document import Document
from goldcase.redaction.house_rules import listed_in
from goldcase.redaction.spans import KEEP, Rank, Span, keep
from goldcase.schemas.tokens import TOKEN


def find(document: Document) -> Iterator[Span]:
    rules, text = document.rules, document.text
    yield from (keep(*match.span(), Rank.TOKEN, "token") for match in TOKEN.finditer(text))
    for entity, source in rules.settings.patterns.items():
        pattern = regex.compile(source)
        for part in document.parts:
            for match in pattern.finditer(part.text):
                start, end = match.span(pattern.groupindex.get("value", 0))
                if start < end:
                    yield Span(entity.upper(), part.start + start, part.start + end, Rank.YOUR_REMOVAL, "your pattern")
    for listed, entity, rank in ((rules.removed, "REMOVED", Rank.YOUR_REMOVAL), (rules.kept, KEEP, Rank.YOUR_KEEP)):
        yield from (Span(entity, *match.span(), rank, "your list") for match in listed_in(text, listed))
    for address in filter(rules.is_shared_mailbox, document.mail_addresses):
        yield keep(address.start, address.end, Rank.YOUR_KEEP, "shared mailbox")
    for match in rules.company_names.finditer(text) if rules.company_names else ():
        yield keep(*match.span(), Rank.FACT, "company name")
