"""Values found once in a ticket, found again where no label or shape gives them away."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate

import regex

from goldcase.redaction.decoding import fold, squeeze
from goldcase.redaction.document import Document
from goldcase.redaction.lexicon import look_up
from goldcase.redaction.spans import Rank, Span

_RUN = regex.compile(r"\p{L}[\p{L}\p{M}]*+|\d++")
_WITHIN_A_LONGER_VALUE = regex.compile(r"(?<=[^\W_]|\d[.,]|\w[-@.+](?=\w))")
_HOUSE_NUMBER = regex.compile(r"(?r)(?<![\w.,])\d{1,5}[a-z]? ")
_GOES_ON = regex.compile(r"[^\W_]|[-@.,]\d|@")


def find(document: Document, spans: Iterable[Span]) -> Iterator[Span]:
    known: dict[str, tuple[Span, bool]] = {}
    for span in sorted(spans, key=lambda span: span.rank):
        if span.entity_type not in ("PERSON", "WITHHELD", "URL", "FILE") and span.recognizer != "link owner":
            for spelling in _spellings(span):
                known.setdefault(squeeze(spelling), (span, spelling != span.value))
    prefixes = {prefix for spelling in known for prefix in accumulate(spelling)}
    runs = [(fold(run[0]), *run.span()) for run in _RUN.finditer(document.text)] if known else []
    for index, (spelt, start, end) in enumerate(runs):
        following = index + 1
        while spelt in prefixes and not _WITHIN_A_LONGER_VALUE.match(document.text, start):
            if spelt in known and not _GOES_ON.match(document.text, end):
                span, is_a_part = known[spelt]
                rank = min(max(span.rank, Rank.LABELLED), Rank.LIKELY)
                # A known street takes its number with it, which may be another house's.
                if (
                    span.entity_type == "ADDRESS"
                    and is_a_part
                    and (number := _HOUSE_NUMBER.match(document.text, max(0, start - 8), start))
                ):
                    yield replace(span, start=number.start(), end=end, rank=rank, recognizer="repeated value")
                elif not (span.start <= start and end <= span.end):
                    yield replace(
                        span,
                        start=start,
                        end=end,
                        rank=rank,
                        recognizer="repeated value",
                        part_of=span.value if is_a_part else "",
                    )
            if following == len(runs) or runs[following][1] - end > 3:
                break
            spelt, end, following = spelt + runs[following][0], runs[following][2], following + 1


def _spellings(span: Span) -> list[str]:
    spellings = [span.value]
    if span.entity_type in ("ORDER", "ACCOUNT", "TRACKING"):
        spellings += regex.findall(r"(?<=^\p{L}{1,5}\W?)\d{4,}$", span.value)
    elif span.entity_type == "ADDRESS":
        spellings += regex.findall(r"(?<=^\d\w* )\p{L}+ \p{L}+|(?<=.{8})\b\d{5}\b", span.value)
    return [spelling for spelling in spellings if len(spelling) < 200 and _is_distinctive(spelling)]


def _is_distinctive(value: str) -> bool:
    if value.isalpha():
        return len(value) > 2 and not look_up(value).ordinary and not look_up(value).namelike
    return len(squeeze(value)) > 3 and not regex.fullmatch(r"(?:19|20)\d\d|\d0+|\d\d\W\d\d", value)
