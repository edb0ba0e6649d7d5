"""Values whose field says what they are: in a ticket's JSON, or in a form's `Label: value` line."""

from collections.abc import Iterator

import regex

from goldcase.redaction.document import Document
from goldcase.redaction.fields import entity_of
from goldcase.redaction.spans import Rank, Span, keep

_FORM_LINE = regex.compile(
    r"(?m)(?:^[>\s*•|-]{0,12}|[{,] ?(?=\")|<(?=\w+>))[\"']?(?P<label>\p{L}[\w ./'’()-]{0,40}?)[\"'*]{0,2} {0,12}"
    r"(?:[:=|]|(?<=<\w+)>)[* \t]{0,40}"
    r"(?:\"(?P<value>[^\"\n]{1,200})\"|(?P<value>[^\s|\"<{[](?:(?!  |\t)[^\n|<]){0,200}))"
)
_EMPTY = frozenset({"", "none", "null", "n/a", "unknown", "-"})
# Other values have a shape, and are found inside a line whatever else it says.
_SHAPELESS = ("ADDRESS", "ORG")


def find(document: Document) -> Iterator[Span]:
    for part in document.parts:
        entity, text = part.field.entity, part.text
        if entity == "FACT":
            yield from _product(document, part.start, part.end)
        elif entity and text.strip().lower() not in _EMPTY:
            rank = Rank.LABELLED if entity == "ORG" else Rank.CERTAIN
            yield Span(entity, part.start, part.end, rank, "field name")
    for entity, start, end in form_values(document):
        words = document.words_in(start, end)
        is_a_sentence = sum(word.entry.function and not word.is_capitalised for word in words) > 1 + len(words) // 4
        if entity in _SHAPELESS and not is_a_sentence:
            yield Span(entity, start, end, Rank.LABELLED, "form")
        elif entity == "FACT" and len(words) < 6:
            yield from (keep(word.start, word.end, Rank.EXPLAINED, "form") for word in words)


def form_values(document: Document) -> Iterator[tuple[str, int, int]]:
    for match in _FORM_LINE.finditer(document.text):
        value = match["value"].rstrip(" *,.")
        if len(match["label"].split()) <= 5 and value.lower() not in _EMPTY:
            entity = entity_of(match["label"], value, document.cues)
            yield entity, match.start("value"), match.start("value") + len(value)


def _product(document: Document, start: int, end: int) -> Iterator[Span]:
    """What the fixtures call a product is one in the mail too."""
    name = document.text[start:end].strip()
    if 1 < len(name) < 60:
        for match in regex.finditer(rf"(?i)(?<!\w){regex.escape(name)}(?!\w)", document.text):
            yield keep(*match.span(), Rank.FACT if match.start() == start else Rank.PRODUCT_PHRASE, "product")
