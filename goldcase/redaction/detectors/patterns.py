"""Values that their own shape gives away: mail addresses, cards, IBANs, phone numbers, keys and network addresses."""

import ipaddress
from collections.abc import Iterator

import regex
from presidio_analyzer.predefined_recognizers import CreditCardRecognizer, IbanRecognizer

from goldcase.redaction.detectors.labels import label_of
from goldcase.redaction.document import Document
from goldcase.redaction.lexicon import look_up
from goldcase.redaction.spans import Rank, Span
from goldcase.text import addresses

WRAP = r"[ \t]{0,3}\n[> \t]{0,12}"
_FILE_ENDING = regex.compile(
    r"\.(?i:pdf|docx?|xlsx?|pptx?|od[ts]|rtf|csv|jpe?g|png|gif|heic|tiff?|bmp|webp|zip"
    r"|rar|7z|mov|mp[34]|wav|eml|msg|vcf)\b"
)
_SHAPES = [
    (entity, name, regex.compile(pattern))
    for entity, name, pattern in [
        ("SECRET", "private key", r"-----BEGIN [A-Z ]{0,30}KEY[A-Z ]{0,8}-----\s*(?P<value>[^\0-]{20,8000})"),
        ("SECRET", "key", r"(?<![\w-])(?:[a-z]{2,10}[_-]){1,2}(?=[\w-]*\d)(?=[\w-]*[A-Z])[A-Za-z\d]{16,}[\w-]*"),
        ("SECRET", "key", r"(?<![\w-])eyJ[\w-]{8,}+(?:\.[\w-]++){0,2}"),
        ("SECRET", "link password", r"://(?P<value>[^\s/:@]{1,60}:[^\s/@]{1,100})@"),
        (
            "USERNAME",
            "shell prompt",
            r"(?<![\w.-])[a-z_][\w.-]{0,31}+@[a-z][\w.-]{0,62}+(?=:[~/]| [~\w/.-]{1,40}\][$#])",
        ),
        (
            "USERNAME",
            "mention",
            r"\[~(?P<value>[\w.:@-]{2,80})\]|(?<![^\s(,;:])@(?P<value>\p{L}[\w.]{1,30}\w)(?![\w@(/-])",
        ),
        (
            "USERNAME",
            "home folder",
            r"(?:/home\d?/|/Users/|\\Users\\{1,2}|/~)(?!(?i:user|username|public|shared|admin|ubuntu)\b)"
            r"(?P<value>(?<=\\)[\w.-]{1,30}(?: [\w.-]{1,30}){1,2}(?=\\)|\w[\w.-]{0,40}(?<!\.))",
        ),
        (
            "DEVICE",
            "mac address",
            r"(?i)(?<![\w:-])[\da-f]{2}(?P<mark>[:-])(?:[\da-f]{2}(?P=mark)){4,6}[\da-f]{2}(?![\w-])",
        ),
        ("BANK", "mistyped iban", r"\b[A-Z]{2}\d\d ?[A-Z\d]{4}(?: ?\d{4}){2,6}(?: ?\d{1,3})?\b"),
        ("ADDRESS", "coordinates", r"(?<![\d.,] ?)-?\d\d?\.\d{4,8}, ?-?1?\d\d?\.\d{4,8}(?!\d|, ?-?\d)"),
        (
            "CARD",
            "card expiry",
            r"(?i)\bexp(?:iry|ires|iration)?\.?(?: date)?\W{1,5}(?P<value>[01]\d ?/ ?(?:20)?[2-4]\d)\b(?!/)",
        ),
    ]
]
_FILE_NAME = regex.compile(
    r"(?r)(?:(?<=(?:[:\"“<]|^[> ]*-) ?)\w[^\n<>\"/\\:]{0,100}|(?<![\w/.&~+-])\w[\w.&~+-]{0,100}(?: \(\d\))?)\Z",
    regex.MULTILINE,
)
_BROKEN_ADDRESS = regex.compile(
    rf"(?<![\w.+/-])[a-z][\w.+-]{{1,60}}+(?: @ ?|@ |@{WRAP}|@)\p{{L}}[\w.-]{{1,60}}(?<![.-])"
)
_DIGIT_GROUPS = regex.compile(rf"(?P<group>\d++)(?:(?:{WRAP}|[ .\t-]| [ -] ?)(?P<group>\d++))*+")
_IBAN = regex.compile(rf"(?i)[a-z]{{2}} ?\d\d(?:(?:{WRAP}|[ .-]| {{2}})?(?P<sign>[a-z\d])){{11,30}}")
_PHONE = regex.compile(
    rf"(?<![\w$€£#]|\w[.,/-]|\d:)(?:\(?\+ ?)?\(?\d{{1,15}}+\)?"
    rf"(?:(?:[ ./-]| - |(?<=[)-]|\+[\d ]{{1,9}}){WRAP}|(?<=\))|(?=\())"
    r"\(?\d{1,10}+\)?(?![:%]\d|/\d\d?/\d)){0,7}"
    r"(?P<extension>,? ?(?i:x|ext\.?|extension) ?\d{1,6})?(?<!\)(?<!\(\d+\)))(?![\w@]|[.,]\d)"
)
_PHONE_LAYOUT = regex.compile(
    r"(?s)\(?\+.*|(?:1[ .-]?)?(?:\(\d{3}\)[\s>-]*|\d{3}[ ./-]{1,3})\d{3}[ .-]{1,3}\d{4}"
    r"|\(?00?[1-9]\d{0,4}\)?(?:[ ./-]+\d{2,})+"
    r"|0[1-9]\d{9}|[2-9]\d\d-\d{4}|\(\d{2,5}\) ?\d{3,5}[ -]?\d{3,5}"
)
_TWO_PHONES = regex.compile(r"(?P<one>[+0(](?:\D{0,2}\d){9,13}?) (?P<one>[+0(](?:\D{0,2}\d){9,13})")
_EXTENSION = regex.compile(r"(?i)\b(?:ext\.? ?|x(?=\d[\d-]{3,4}\b(?<!x\d{3})))(?P<value>\d-?\d{2,5})\b")
_NETWORK_ADDRESS = regex.compile(
    r"(?i)(?<![\d.])(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)|(?<![\w:])(?:[\da-f]{1,4}::?){2,7}[\da-f]{1,4}(?![\w:])"
)

_CARDS, _IBANS = CreditCardRecognizer(), IbanRecognizer()


def find(document: Document) -> Iterator[Span]:
    text = document.text
    for entity, name, pattern in _SHAPES:
        for match in pattern.finditer(text):
            yield Span(entity, *match.span(pattern.groupindex.get("value", 0)), Rank.CERTAIN, name)
    for ending in _FILE_ENDING.finditer(text):
        before = document.before(ending.start(), 110)
        if (stem := _FILE_NAME.search(before)) and not regex.search(r"(?:://|www\.)\S*\Z", before):
            yield Span("FILE", ending.start() - len(stem[0]), ending.start(), Rank.CERTAIN, "attachment")
    for finder in (_mail_addresses, _cards, _ibans, _phones, _network_addresses):
        yield from finder(document)


def _mail_addresses(document: Document) -> Iterator[Span]:
    # `Cancel at any point and` has the form of one too.
    spelt_out = (one for one in addresses.find_spelt_out(document.text) if not _ends_in_a_word(one.host))
    for address in [*document.mail_addresses, *spelt_out]:
        yield Span("EMAIL", address.start, address.end, Rank.CERTAIN, "email")
    for match in _BROKEN_ADDRESS.finditer(document.text) if "@" in document.text else ():
        if "." in match[0].partition("@")[2] or not regex.search(r"\s", match[0]):
            yield Span("EMAIL", *match.span(), Rank.LABELLED, "broken email")


def _ends_in_a_word(host: str) -> bool:
    ending = host.rpartition(".")[2]
    return len(ending) > 2 and look_up(ending).function


def _cards(document: Document) -> Iterator[Span]:
    """Any groups of digits that together pass the checksum, whatever stands around them."""
    for row in _DIGIT_GROUPS.finditer(document.text):
        groups, places = row.captures("group"), row.spans("group")
        for first, opening in enumerate(groups if len(row[0]) > 12 else ()):
            for last in range(first, min(first + 8, len(groups))) if len(opening) >= 4 else ():
                digits = "".join(groups[first : last + 1])
                if not (13 <= len(digits) <= 19 and digits[0] in "23456"):
                    continue
                sizes = [len(group) for group in groups[first : last + 1]]
                if _CARDS.validate_result(digits) and (len(digits) in (15, 16) or first + len(groups) - 1 == last):
                    yield Span("CARD", places[first][0], places[last][1], Rank.VALIDATED, "card")
                elif sizes in ([4, 4, 4, 4], [4, 6, 5]) and len(sizes) == len(groups):
                    yield Span("CARD", *row.span(), Rank.LABELLED, "mistyped card")


def _ibans(document: Document) -> Iterator[Span]:
    for match in _IBAN.finditer(document.text, overlapped=True):
        signs = regex.sub(r"[\W_]", "", match[0]).upper()
        for size, end in enumerate(match.ends("sign")[10:], 15) if sum(map(str.isdigit, signs)) > 7 else ():
            if _IBANS.validate_result(signs[:size]):
                yield Span("BANK", match.start(), end, Rank.VALIDATED, "iban")


def _phones(document: Document) -> Iterator[Span]:
    for match in _PHONE.finditer(document.text):
        number = match[0].removesuffix(match["extension"] or "")
        digits = regex.sub(r"\D", "", number)
        if len(digits) > 15 and (pair := _TWO_PHONES.fullmatch(number)):
            yield from (
                Span("PHONE", match.start() + start, match.start() + end, Rank.CERTAIN, "phone")
                for start, end in pair.spans("one")
            )
        if not 7 <= len(digits) <= 15 or regex.fullmatch(
            r"\(?\+?\d+\.\d+\)?|00\d\..*|\d\d?([./-])\d\d?\1\d+.*", number
        ):
            continue
        label = label_of(document, *match.span())
        if label.is_adjacent and label.is_personal and label.entity not in ("PHONE", "ID") and "+" not in number:
            continue
        if label.entity == "PHONE" or (_PHONE_LAYOUT.fullmatch(number) and (len(digits) > 8 or label.entity != "FACT")):
            yield Span("PHONE", *match.span(), Rank.CERTAIN, "phone")
    for match in _EXTENSION.finditer(document.text):
        yield Span("PHONE", *match.span("value"), Rank.LIKELY, "extension")


def _network_addresses(document: Document) -> Iterator[Span]:
    for match in _NETWORK_ADDRESS.finditer(document.text):
        try:
            address = ipaddress.ip_address(match[0])
        except ValueError:
            continue
        if address.is_loopback or address.is_unspecified or address.packed[0] == 255:
            continue
        label = label_of(document, *match.span())
        # Four small numbers are a version, unless the text speaks of a network.
        is_version = (
            address.version == 4
            and address.packed[0] < 100
            and (
                label.entity == "FACT"
                or (max(address.packed) < 40 and address.packed[0] != 10 and label.entity != "IP")
            )
        )
        if not is_version and any(map(str.isdigit, match[0])):
            yield Span("IP", *match.span(), Rank.CERTAIN, "ip address")
