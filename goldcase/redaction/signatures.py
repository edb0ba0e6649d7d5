"""The employer named in a signature, which with a job title can identify its writer as surely as a name."""

from collections.abc import Collection

import regex

from goldcase.redaction.passage import Span, squeeze
from goldcase.redaction.terms import Term, Terms
from goldcase.redaction.vocabulary import JOB_WORDS, ORGANISATION
from goldcase.text.markers import HISTORY_START

LINES = 7

_HISTORY = regex.compile(rf"(?im)^{HISTORY_START}")
_PART = regex.compile(r"(?:(?! at | @ | [-–] |  )[^|,•·\t\n])+(?:, (?i:inc|llc|ltd|llp|l\.p)\b\.?)?")
_LINKING = frozenset("of for and the de des der für und et du la y".split())


def claim_employers(terms: Terms, domains: Collection[str]) -> None:
    """`domains` holds the first labels of the correspondents' own mail domains."""
    passage, text = terms.passage, terms.text
    history = _HISTORY.search(text) if passage.by_staff else None
    done = (history.start() if history else len(text)) if passage.by_staff else 0
    for span in sorted(passage.spans, key=lambda span: span.start):
        if span.kind != "PERSON" or span.start < done or not _signs(terms, span):
            continue
        block = regex.compile(rf".*(?:\n(?:[> \t]*\n)?.{{1,90}}$){{0,{LINES}}}", regex.MULTILINE).match(text, span.end)
        assert block
        stop = _HISTORY.search(text, span.end, min(len(text), block.end() + 300))
        end, after_title = min(block.end(), stop.start() if stop else len(text)), False
        for part in _PART.finditer(text, span.end, end):
            words = terms.within(*part.span())
            words = [term for term in words if passage.is_free(term.start, term.end)]
            if sum(term.text.islower() and term.key not in _LINKING for term in words) > 2:
                break
            is_title = any(term.key in JOB_WORDS for term in words) and not any(
                term.key in ("university", "inc", "ltd") for term in words
            )
            if words and not is_title and ":" not in part[0] and _is_employer(words, domains, after_title=after_title):
                passage.claim_rest(Span(words[0].start, words[-1].end, "ORG", "signature", 0.7))
            after_title = is_title or (after_title and not words)
            done = part.end()


def _signs(terms: Terms, span: Span) -> bool:
    """Whether a name opens a line of its own, as in a signature, and is not a greeting or a header."""
    words = terms.within(span.start, span.end)
    opens = regex.search(r"(?:^|\n)[>\s*_-]*(?:(?:Dr|Prof|Mr|Ms|Mrs)\.? )?$", terms.passage.before(span.start, 30))
    closes = regex.match(r"[*. \t]*(?:\n|$|[|,] ?\p{Lu})", terms.text, pos=span.end)
    return bool(opens and closes and words and words[0].zone in ("", "sign-off"))


def _is_employer(words: list[Term], domains: Collection[str], *, after_title: bool) -> bool:
    if not words[0].capitalised or len(words) > 8 or all(term.barred for term in words):
        return False
    if len(words) > 1 and any(term.key in ORGANISATION for term in words):
        return True
    spelt, acronym = (
        squeeze("".join(term.key for term in words)),
        "".join(term.key[:1] for term in words if term.capitalised),
    )
    if any(domain in (acronym, words[0].key) or (len(domain) > 3 and spelt.startswith(domain)) for domain in domains):
        return True
    return (
        after_title
        and all(term.capitalised or term.key in _LINKING for term in words)
        and (len(words) > 1 or not words[0].word.ordinary)
    )
