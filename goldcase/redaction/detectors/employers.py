"""The employer named in a signature, which with a job title can identify its writer as surely as a name."""

from collections.abc import Iterator

import regex

from goldcase.redaction.detectors.names import A_NAME
from goldcase.redaction.document import Document, Word
from goldcase.redaction.spans import Rank, Span
from goldcase.text.markers import HISTORY_START

_HISTORY = regex.compile(rf"(?im)^{HISTORY_START}")
_SIGNATURE = regex.compile(r"(?m)[*. \t]*(?:$|[|,] ?\p{Lu}.*)(?:\n(?:[> \t]*\n)?[^\n\0]{1,90}$){0,7}")
_PIECE = regex.compile(r"(?:(?! at | @ | [-–] |  )[^|,•·\t\n])+(?:, (?i:inc|llc|ltd|llp)\b\.?)?")


def find(document: Document) -> Iterator[Span]:
    text, company, done = document.text, document.rules.company, 0
    domains = {address.host.split(".")[-2] for address in document.mail_addresses if not company.owns(address.host)}
    for name in document.runs([word for word, chance in document.name_chances.items() if chance >= A_NAME]):
        start, part = name[0].start, name[0].part
        signature = _SIGNATURE.match(text, name[-1].end)
        opens_a_line = regex.search(r"\n[>\s*_-]*(?:\p{L}{2,4}\.? )?\Z", document.before(start, 30))
        is_staffs_own = part.field.role != "customer" and not _HISTORY.search(text, part.start, start)
        if start < done or not signature or not opens_a_line or is_staffs_own or start == part.start:
            continue
        history = _HISTORY.search(text, signature.start(), signature.end() + 300)
        follows_a_job = False
        for piece in _PIECE.finditer(
            text, signature.start(), min(signature.end(), history.start() if history else len(text))
        ):
            words = [word for word in document.words_in(*piece.span()) if document.zones.get(word.start) != "barred"]
            done = piece.end()
            if sum(word.text.islower() and len(word.text) > 3 for word in words) > 1:
                break
            is_a_job = any(word.key in document.cues.jobs for word in words)
            if words and not is_a_job and ":" not in piece[0] and _is_employer(document, words, domains, follows_a_job):
                yield Span("ORG", words[0].start, words[-1].end, Rank.LIKELY, "signature")
            follows_a_job = is_a_job or (follows_a_job and not words)


def _is_employer(document: Document, words: list[Word], domains: set[str], follows_a_job: bool) -> bool:
    if not words[0].is_capitalised or len(words) > 8 or words[0].key in document.cues.never_names:
        return False
    spelt = "".join(word.key for word in words)
    return (
        (len(words) > 1 and any(word.key in document.cues.organisations for word in words))
        or any(len(domain) > 3 and spelt.startswith(domain) for domain in domains)
        or (follows_a_job and (len(words) > 1 or not words[0].entry.ordinary))
    )
