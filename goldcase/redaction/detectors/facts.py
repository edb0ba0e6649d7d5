"""What a label depends on, and so must stay: amounts, dates, times and quantities. A birth date does not."""

from collections.abc import Iterator

import regex

from goldcase.redaction.detectors.labels import label_of
from goldcase.redaction.document import Document
from goldcase.redaction.spans import Rank, Span, keep
from goldcase.text import amounts, dates

MOST_DIGITS = 9

_OPENS = r"(?<![\w+]|[^\W\d][-/]|\d[.,/-])"
_FACT = (
    rf"{_OPENS}(?=\d)(?:{amounts.NUMBER}(?: ?[-–x×] ?{amounts.NUMBER}){{0,2}}[ -]?(?:%|(?:<units>)(?!\w|-\w*\d))"
    r"|(?<!:)[0-2]?\d[:h][0-5]\d(?::[0-5]\d(?:[.,]\d{1,9})?)?(?: ?(?i:[ap]m))?(?: [+-]\d{4})?(?![:\w])"
    r"|(?:19|20)\d\d ?[-–/] ?(?:(?:19|20)\d\d|\d\d)(?![\w/-]| \d{3}))"
    r"|\b\p{Lu}{1,3} ?\d{1,3}(?:,\d{3})+(?:\.\d\d)?(?![\w,-])"
    rf"|\p{{Sc}} ?{amounts.NUMBER}|(?<=\d-\d\d)T[\d:.]{{5,18}}(?:Z|[+-]\d\d:?\d\d)?"
    r"|(?i:\bx{2,}(?:[/-](?:x{2,}|\d{2,4}))*\b)"
)
_JOINED_BEFORE, _JOINED_AFTER = regex.compile(r"(?<=\w[-_/])"), regex.compile(r"[-_/]\w")
_SHORT_YEAR = regex.compile(r",? ['’]?\d\d\b(?![.:,/]\d)")
_DATE_LIKE = regex.compile(
    r"(?<![\w./-])(?:\d\d?[ ./-]\w{1,4}[ ./-]\d{2,4}|\d\d?/\d\d?|\d{8}|\d{6}|(?:19|20)\d\d)(?![\w/-])"
)


def find(document: Document) -> Iterator[Span]:
    text = document.text
    found = [match.span() for match in document.cues.pattern(_FACT).finditer(text)]
    found += [(amount.start, amount.end) for amount in amounts.find(text)]
    for start, end in found:
        if not (regex.search(rf"\d{{{MOST_DIGITS}}}|^0\d{{3}}", text[start:end]) or _is_an_id(document, start, end)):
            # `128GB` is a size, but `7NS` may end a postcode, and `905 W` open an address.
            yield keep(
                start,
                end,
                Rank.EXPLAINED if regex.fullmatch(r"\d+(?:\p{Lu}+| ?\p{L})", text[start:end]) else Rank.FACT,
                "fact",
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
        elif not _is_part_of_a_code(document, date):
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
    # People prove who they are with a list, and tell of other dates in a sentence.
    is_listed = year and day and not regex.search(r"\p{Ll}\s\Z", document.before(date.start, 2))
    is_likely = document.chance("BIRTH_DATE", date.start, date.end) > (0.15 if is_listed else 0.7)
    return is_likely and not is_a_timestamp and not _is_recent(document, date)


def _is_part_of_a_code(document: Document, date: dates.Date) -> bool:
    """As in `INV-2026-03-04-7` and `House 12-4-87`, but not in the range `3-7 May`."""
    text = document.text
    is_joined = _JOINED_BEFORE.match(text, date.start) or _JOINED_AFTER.match(text, date.end)
    is_in_digits = not regex.search(r"\p{L}", text[date.start : date.end])
    return is_in_digits and bool(is_joined or document.chance("ADDRESS", date.start, date.end) > 0.8)


def _is_said_to_be(document: Document, date: dates.Date) -> bool:
    """`The door code is 12-04-26`, but not `my PIN was changed on 3-14-22`."""
    return not regex.search(r"(?i)\b(?:on|at|am|le|el) \Z", document.before(date.start, 5))


def _is_an_id(document: Document, start: int, end: int) -> bool:
    """Six digits can have the shape of an amount or a date by chance. Only the model's certainty overrules it."""
    chance = document.chance("ID", start, end) + document.chance("SECRET", start, end)
    return chance > 0.95 and sum(map(str.isdigit, document.text[start:end])) >= 6
