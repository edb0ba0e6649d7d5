"""The leak check's own reading of a text: words that hold enough to identify someone, and that nothing accounts for.

It is written apart from the detectors on purpose. Do not share a pattern or a word list with them.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import regex

from goldcase.redaction.house_rules import HouseRules
from goldcase.redaction.lexicon import look_up
from goldcase.redaction.spans import Rank, Span
from goldcase.schemas.tokens import TOKEN

_WORD = regex.compile(r"[\w+][\w.+@'/:-]*(?<![.'/:+-])")
_DIGITS = regex.compile(r"\+?\d(?:(?:[ -]|\) ?| \(| ?\n[> ]*)?\d)+")
_ACCOUNT = regex.compile(r"(?<![A-Za-z])[A-Z]{2}\d\d(?:\s?[A-Z\d]){11,30}")
_CALENDAR = regex.compile(
    r"(?<!\d)(?:(?:19|20)\d\d(?:[-/.][01]?\d[-/.][0-3]?\d|-(?:19|20)?\d\d\b)|[0-3]?\d[-/.][0-3]?\d[-/.]\d{2,4})(?!\d)"
    r"|\d\d?:\d\d"
)
_PUBLIC_NUMBER = regex.compile(
    r"(?i)\b(?:err|fault|excep|fehl|erreur|status|exit|sku|mod[eè]l|part|item|arti|art\b|prod|vers|firm|build|rev|rel|commit|promo|coup"
    r"|cup[oó]n|disc|rabatt|aktion|flight|flug|vol|vuelo|train|zug|route|seat|form|plan|tari|size|read|relev|lectura|z[aä]hlerst"
    r"|port|typ|gate|isbn|ean|upc|barcode)[^\n]{0,50}\n?[^\n]{0,20}\Z"
)
_TECHNICAL = regex.compile(r"[{}\\=]|\w\(|::|\w_\w|/\w+/|\] ?\[|\s--?\p{L}|->|;$|://")


def valid_numbers_in(text: str) -> Iterator[Span]:
    """Cards and IBANs by their checksums. Nothing excuses these."""
    for match in _DIGITS.finditer(text):
        digits = [int(sign) for sign in match[0] if sign.isdecimal()]
        if len(digits) in (15, 16) and 2 <= digits[0] <= 6:
            doubled = (sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
            if (sum(doubled) + sum(digits[::-2])) % 10 == 0 and not regex.match(r"(?<=\d\.)", text, pos=match.start()):
                yield _leak("CARD", *match.span())
    for match in _ACCOUNT.finditer(text):
        signs = "".join(match[0].split())
        if signs.isascii() and int("".join(str(int(sign, 36)) for sign in signs[4:] + signs[:4])) % 97 == 1:
            yield _leak("BANK", *match.span())


def identifiers_in(text: str, rules: HouseRules) -> Iterator[Span]:
    for match in _DIGITS.finditer(text):
        groups = regex.findall(r"\d+", match[0])
        is_a_row = (
            len(groups) > 1
            and min(map(len, groups[1:])) > 1
            and not _CALENDAR.search(text, max(0, match.start() - 9), match.end() + 9)
        )
        if is_a_row and 9 <= sum(map(len, groups)) <= 19 and not _is_accounted_for(text, match, rules):
            yield _leak("PHONE" if match[0][0] in "+0" else "ID", *match.span())
    for match in _WORD.finditer(text):
        word = match[0]
        local, _, host = word.rpartition("@")
        if local and regex.fullmatch(r"[\w-]+(?:\.[\w-]+)*\.\p{L}{2,}", host):
            is_a_teams = rules.company.owns(host) and not any(
                look_up(part).namelike or not part.isalpha()
                for part in regex.split(r"[._-]", local.removeprefix("mailto:"))
            )
            if not is_a_teams:
                yield _leak("EMAIL", *match.span())
        elif not word.isalpha() and (entity := _identifying(word)) and not _is_accounted_for(text, match, rules):
            yield _leak(entity, *match.span())


@lru_cache(maxsize=20_000)
def _identifying(word: str) -> str:
    """The type of a word that is too long or too random to be shared by chance, or nothing."""
    if regex.fullmatch(r"(?:\d{1,3}\.){3}\d{1,3}", word):
        numbers = [int(part) for part in word.split(".")]
        return "IP" if 40 <= numbers[0] < 255 and numbers[0] != 127 and max(numbers) < 256 else ""
    if _CALENDAR.search(word) or regex.search(r"^0x|\d\.\d|000$|\dx\d", word):
        return ""
    if regex.search(r"\d{6}", word) or len(regex.findall(r"\d", word)) >= 8:
        return "ID" if not (word.isdecimal() and int(word[:20]).bit_count() == 1) else ""
    for part in regex.split(r"[\W_]", word):
        turns = sum(one.isdigit() != other.isdigit() for one, other in pairwise(part))
        has_a_word = any(look_up(letters).zipf > 3 for letters in regex.findall(r"\p{L}{4,}", part))
        if (
            len(part) >= 6
            and not has_a_word
            and (turns >= 3 or (turns and regex.search(r"^\d[A-Z]{4}|[A-Z]{5}", part)))
        ):
            return "ID"
    names = [look_up(letters) for letters in regex.findall(r"\p{Ll}{4,}", word)]
    is_a_handle = regex.fullmatch(r"[\p{Ll}_.]+\d{2,}", word) and any(
        name.listed and not name.ordinary for name in names
    )
    return "USERNAME" if is_a_handle else ""


def _is_accounted_for(text: str, match: regex.Match[str], rules: HouseRules) -> bool:
    start, end, digits = *match.span(), len(regex.findall(r"\d", match[0]))
    before, after = text[max(0, start - 80) : start], text[end : end + 80]
    if rules.vocabulary.is_common(match[0]) or regex.search(r"(?:://|www\.)\S*\Z", before + match[0]):
        return True
    if regex.search(r"(?i)(?:isbn|ean|upc|barcode)\W[^\n]{0,20}\Z|\d\.\Z", before):
        return True
    if regex.search(r"\d{9}", match[0]) or digits > 12:
        return False
    is_measured = regex.search(r"(?:\p{Sc}|\b[A-Z]{3}|\bRs\.?) ?\Z", before) or regex.match(
        r" ?(?:\p{Sc}|%)|[.,]\d", after
    )
    is_counted = (
        match[0].isdecimal()
        and regex.match(r" ?(?:\p{L}{1,4}|\p{Ll}+[sn])\b", after)
        and not look_up(after.split()[0].strip(".,")).function
    )
    is_named = digits < 7 and regex.search(
        r"(?:\b(?:[Tt]he|[Aa]n?|[Mm]y|[Oo]ur|[Yy]our|new"
        r"|[Mm]ein\w*|d[aei][sre]|l[ae]|[Mm]on|[Mm][ai]|el|una?|une)|\p{Lu}\p{L}+) \Z",
        before,
    )
    line = before.rpartition("\n")[2] + " " + after.partition("\n")[0]
    return bool(
        is_measured or is_counted or is_named or _PUBLIC_NUMBER.search(before) or _TECHNICAL.search(TOKEN.sub("", line))
    )


def _leak(entity: str, start: int, end: int) -> Span:
    return Span(entity, start, end, Rank.UNKNOWN, "leak check: shape", 0.5)
