"""What a label depends on, and so must stay: amounts, dates, times and quantities. A birth date does not."""

from collections.abc import Iterator

import regex

from goldcase.redaction.detectors.labels import label_of
from goldcase.redaction.document import Document
from goldcase.redaction.spans import Rank, Span, keep
from goldcase.text import amounts, dates

ADULTS_BORN_BEFORE = 2010
MOST_DIGITS = 9

_OPENS = r"(?<![\w+]|[^\W\d][-/]|\d[.,/-])"
_FACT = (
    rf"{_OPENS}(?=\d)(?:{amounts.NUMBER}(?: ?[-–x×] ?{amounts.NUMBER}){{0,2}}[ -]?(?:%|(?:<units>)(?!\w|-\w*\d))"
    r"|(?<!:)[0-2]?\d[:h][0-5]\d(?::[0-5]\d(?:[.,]\d{1,9})?)?(?: ?(?i:[ap]m))?(?: [+-]\d{4})?(?![:\w])"
    r"|(?:19|20)\d\d ?[-–/] ?(?:(?:19|20)\d\d|\d\d)(?![\w/-]| \d{3}))"
    rf"|\p{{Sc}} ?{amounts.NUMBER}|(?<=\d-\d\d)T[\d:.]{{5,18}}(?:Z|[+-]\d\d:?\d\d)?"
    r"|(?i:\bx{2,}(?:[/-](?:x{2,}|\d{2,4}))*\b)"
)
_WITHIN_A_CODE = regex.compile(r"(?<=\w[-_/])|[\w./-]{8,10}[-_/]\w")
_SHORT_YEAR = regex.compile(r",? ['’]?\d\d\b(?![.:,/]\d)")
_DATE_LIKE = regex.compile(
    r"(?<![\w./-])(?:\d\d?[ ./-]\w{1,4}[ ./-]\d{2,4}|\d\d?/\d\d?|\d{8}|\d{6}|(?:19|20)\d\d)(?![\w/-])"
)


def find(document: Document) -> Iterator[Span]:
    text = document.text
    found = [match.span() for match in document.cues.pattern(_FACT).finditer(text)]
    found += [(amount.start, amount.end) for amount in amounts.find(text)]
    for start, end in found:
        if not regex.search(rf"\d{{{MOST_DIGITS}}}|^0\d{{3}}", text[start:end]):
            # `128GB` is a size, but `7NS` may end a postcode.
            yield keep(
                start, end, Rank.EXPLAINED if regex.fullmatch(r"\d+\p{Lu}+", text[start:end]) else Rank.FACT, "fact"
            )
    for date in dates.find(text):
        label = label_of(document, date.start, date.end)
        end = short_year.end() if (short_year := _SHORT_YEAR.match(text, date.end)) else date.end
        if label.entity == "BIRTH_DATE" and (label.is_adjacent or not _is_recent(document, date)):
            yield Span("BIRTH_DATE", date.start, end, Rank.CERTAIN, "birth date")
        elif _reads_as_a_birth_date(document, date):
            yield Span("BIRTH_DATE", date.start, end, Rank.CERTAIN, "model")
        elif label.entity in ("SECRET", "BANK") and label.is_adjacent and _is_said_to_be(document, date):
            yield Span(label.entity, date.start, date.end, Rank.CERTAIN, "code shaped like a date")
        elif not _WITHIN_A_CODE.match(text, date.start) or regex.search(r"\d-\Z|[ \p{L}]", text[date.start : date.end]):
            yield keep(date.start, date.end, Rank.FACT, "date")
    for match in _DATE_LIKE.finditer(text) if document.cues.pattern("<labels.BIRTH_DATE>").search(text) else ():
        if label_of(document, *match.span()) == ("BIRTH_DATE", True):
            yield Span("BIRTH_DATE", *match.span(), Rank.CERTAIN, "birth date")


def _is_recent(document: Document, date: dates.Date) -> bool:
    """Whether it is about the ticket's own time. A date with no year may be a birthday."""
    year, written = date.readings[0].year, document.ticket.get("created_at", "")[:4]
    return bool(year and written.isdigit() and 0 <= int(written) + 1 - year <= 2)


def _reads_as_a_birth_date(document: Document, date: dates.Date) -> bool:
    year, _, day = date.readings[0]
    is_a_timestamp = regex.match(r"\W{1,40}(?:\w{1,2} )?\d\d?:\d\d", document.text, pos=date.end)
    is_likely = document.chance("BIRTH_DATE", date.start, date.end) > (
        0.2 if day and year and year < ADULTS_BORN_BEFORE else 0.8
    )
    return is_likely and not is_a_timestamp and not _is_recent(document, date)


def _is_said_to_be(document: Document, date: dates.Date) -> bool:
    """`The door code is 12-04-26`, but not `my PIN was changed on 3-14-22`."""
    return not regex.search(r"(?i)\b(?:on|at|am|le|el) \Z", document.before(date.start, 5))
