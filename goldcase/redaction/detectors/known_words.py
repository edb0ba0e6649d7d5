"""Words and codes of the company's vocabulary."""

from collections.abc import Iterator
from itertools import pairwise

import regex

from goldcase.redaction.document import Document
from goldcase.redaction.spans import Rank, Span, keep
from goldcase.redaction.vocabulary import TERM

_TERM = regex.compile(TERM)


def find(document: Document) -> Iterator[Span]:
    vocabulary, text = document.rules.vocabulary, document.text
    terms = [match.span() for match in _TERM.finditer(text)] if vocabulary.common else []
    pairs = [(left[0], right[1]) for left, right in pairwise(terms) if text[left[1] : right[0]] == " "]
    for start, end in terms + pairs:
        term = text[start:end]
        if vocabulary.is_code(term):
            yield keep(start, end, Rank.PRODUCT, "vocabulary")
            continue
        if not vocabulary.is_common(term) or document.chance("ADDRESS", start, end) > 0.1:
            continue
        reads_as_a_product = document.chance("FACT", start, end) > max(0.3, document.chance("PERSON", start, end))
        as_thing = Rank.PRODUCT_PHRASE if " " in term else Rank.PRODUCT
        yield keep(
            start, end, as_thing if reads_as_a_product or vocabulary.is_thing(term) else Rank.EXPLAINED, "vocabulary"
        )
