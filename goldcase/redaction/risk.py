"""How much a redacted case deserves a person's second look."""

from typing import Any

import regex

from goldcase.redaction.lexicon import look_up
from goldcase.schemas.documents import strings
from goldcase.schemas.tokens import TOKEN

# A story can identify someone, or hurt them, with every name gone.
_SENSITIVE = {
    "health": r"cancer|diagnos\w+|surgery|hospitali[sz]ed|(?:in|at) (?:the )?hospital"
    r"|disab(?:ility|led (?:person|veteran))"
    r"|wheelchair|pregnan\w+|chemo\w*"
    r"|medication|prescription|depression|anxiety|therapy|illness|dementia|allerg\w+|diabet\w+|mental health"
    r"|krankenhaus|krankheit|maladie|enfermedad",
    "bereavement": r"passed away|(?:mother|father|mum|mom|dad|wife|husband|son|daughter"
    r"|partner|he|she) (?:has |recently )?died"
    r"|death (?:of|certificate)"
    r"|funeral|deceased|widow\w*|late (?:husband|wife|mother|father)|bereave\w+|verstorben|décédée?|falleci\w+",
    "money trouble": r"bankrupt\w*|can(?:no|['’])t afford|lost my job|unemployed|laid off"
    r"|evict\w+|foreclos\w+|in debt|debt "
    r"collect\w+|hardship|homeless"
    r"|behind on (?:my )?(?:rent|bills|payments)|insolven\w+|arbeitslos|chômage|desemplead[oa]",
    "children": r"my (?:son|daughter|child|children|kids?|baby|toddler|grand(?:son"
    r"|daughter))|1?\d[ -]years?[ -]old|underage"
    r"|a minor"
    r"|mein(?:e|em|er)? (?:sohn|tochter|kind)|(?:mon fils|ma fille)|mi hij[oa]",
}
_FLAGS = {flag: regex.compile(rf"(?i)\b(?:{pattern})\b") for flag, pattern in _SENSITIVE.items()}
_CAPITALISED = regex.compile(r"\b\p{Lu}\p{Ll}{2,30}\b")


def assess(redacted: Any, repairs: int = 0) -> tuple[int, list[str]]:
    """A score by which cases are ranked, highest first, and the sensitive subjects that the case touches."""
    text = "\n".join(strings(redacted))
    flags = [flag for flag, pattern in _FLAGS.items() if pattern.search(text)]
    entries = [look_up(word) for word in set(_CAPITALISED.findall(text))]
    namelike = sum(entry.namelike and not entry.ordinary for entry in entries)
    unknown = sum(entry.unknown for entry in entries)
    tokens = len({match[0] for match in TOKEN.finditer(text)})
    score = 25 * bool(repairs) + 15 * len(flags) + min(30, 6 * namelike) + min(15, 2 * unknown) + min(10, tokens // 2)
    return min(100, score + min(5, len(text) // 2000)), flags
