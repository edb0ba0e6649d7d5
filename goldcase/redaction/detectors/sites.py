"""Whose a site is. One that nothing shows to be public may be a person's own."""

import regex

from goldcase.redaction.decoding import squeeze
from goldcase.redaction.detectors.names import A_NAME
from goldcase.redaction.document import Document
from goldcase.redaction.lexicon import look_up
from goldcase.text import hosts
from goldcase.text.markers import CLOSING, HISTORY_START

WIDELY_KNOWN = 2.0
"""The frequency of a name that is once in ten million words of English, as `stackoverflow` is."""
SIGNATURE_LINES, WORDS_IN_A_SIGNATURE_LINE = 10, 8

_FOR_READERS = regex.compile(
    r"(?i)docs?|documentation|help|support|kb|faq|wiki|manuals?|api|developers?|status|hc|articles"
)
_OPENS_A_SIGNATURE = regex.compile(rf"(?i)--|{CLOSING}[,.!]*")
_HISTORY = regex.compile(rf"(?im)[> \t]*{HISTORY_START}")
_LINK = regex.compile(r"\S*\w[./@]\w\S*")


def is_public(document: Document, host: str, path: str) -> bool:
    rules, site = document.rules, hosts.split(host)
    if rules.vocabulary.is_site(host) or any(squeeze(name) in site.labels for name in rules.company.names):
        return True
    if site.is_rented:
        return False
    # An address in figures is the network detector's, and no person can register under `gov`.
    if site.suffix.isdigit() or "gov" in site.suffix.split("."):
        return True
    names = [label for label in site.labels if not _FOR_READERS.fullmatch(label)]
    is_documentation = len(names) < len(site.labels) or _FOR_READERS.fullmatch(path.strip("/").partition("/")[0])
    # Documentation speaks for the site, but not for a tenant's name before it.
    return all(map(_is_widely_known, names[:-1] if is_documentation else names))


def _is_widely_known(label: str) -> bool:
    entry = look_up(label)
    return entry.zipf >= WIDELY_KNOWN and not entry.namelike and (entry.ordinary or not entry.listed)


def is_in_signature(document: Document, position: int) -> bool:
    """Whether only short lines lead up from here to a closing, a `--` or a name on its own line."""
    text, top = document.text, document.part_at(position).start
    end = found if (found := text.find("\n", position, position + 1000)) >= 0 else position + 1000
    for above in range(SIGNATURE_LINES):
        start = text.rfind("\n", max(top, end - 1200), end) + 1
        # A mail's first line signs nothing, and what stands above a quoted mail is another's.
        if start <= top or _HISTORY.match(text, start):
            return False
        line = text[start:end].strip("> \t\r*")
        if above and (_OPENS_A_SIGNATURE.fullmatch(line) or _is_a_name(document, start, end)):
            return True
        words = regex.findall(r"\p{L}+", _LINK.sub("", line))
        if len(words) > WORDS_IN_A_SIGNATURE_LINE or (above and line.endswith("?")):
            return False
        end = start - 1
    return False


def _is_a_name(document: Document, start: int, end: int) -> bool:
    words = document.words_in(start, end)
    is_addressed = document.text[start:end].rstrip().endswith((",", ":"))
    return bool(words) and not is_addressed and all(document.name_chances.get(word, 0) >= A_NAME for word in words)
