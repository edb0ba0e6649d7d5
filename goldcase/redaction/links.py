"""Links: one that leads to a person is replaced whole; any other keeps its address and loses its personal parts."""

from collections.abc import Collection, Iterable

import regex

from goldcase.redaction.lexicon import look_up
from goldcase.redaction.passage import Passage, Span
from goldcase.schemas.settings import Company

LINK = regex.compile(
    r"(?<![\w@.-])(?:(?:https?|ftp)://(?:[^\s/@]{1,160}@)?(?P<host>[\w.-]{1,253}+)|(?P<host>www\.[\w.-]{1,250}+"
    r"|(?:[a-z\d-]{1,63}+\.){1,4}(?:com|org|net|io|me|ly|edu)(?=/)))(?::\d{1,5})?(?P<path>/[^\s<>\"?#\]\[|]*+)?(?P<query>[?#][^\s<>\"\]\[|]*+)?",
    regex.IGNORECASE,
)
_PERSONAL_HOST = regex.compile(
    r"(?:^|\.)(?:linkedin\.com|facebook\.com|fb\.me|twitter\.com|x\.com|instagram\.com|tiktok\.com|t\.me|wa\.me|xing\.com"
    r"|(?:drive|docs|photos|meet|calendar|scholar|sites|plus)\.google\.com|goo\.gl|dropbox\.com|1drv\.ms|sharepoint\.com|icloud\.com"
    r"|wetransfer\.com|we\.tl|zoom\.us|calendly\.com|paypal\.me|venmo\.com|imgur\.com|ibb\.co|pastebin\.com|gist\.github\.com|bit\.ly"
    r"|tinyurl\.com|orcid\.org|researchgate\.net|about\.me|github\.io|blogspot\.com|wordpress\.com|medium\.com"
    r"|safelinks\.protection\.outlook\.com|urldefense\.(?:proofpoint\.)?com|urldefense\.us)$"
)
_CODE_HOST = regex.compile(r"(?:^|\.)(?:github\.com|gitlab\.com|bitbucket\.org|githubusercontent\.com)$")
_PARAMETER = regex.compile(r"[?&#;](?:(?P<name>[\w.\[\]-]{1,60})=)?(?P<value>[^&#;]*+)")
_HARMLESS = regex.compile(
    r"(?i)lang|locale|hl|page|tab|view|sort|format|version|v|topic|section|title|utm_(?:source|medium|campaign)"
)
_OWNED_FOLDER = regex.compile(
    r"(?i)/(?P<folder>users?|u|profiles?|people|members?|accounts?|customers?|orders?|invoices?|track(?:ing)?|tickets?|requests?|reset|verify"
    r"|confirm|unsubscribe|invite|share|token)/$"
)
_ARTICLE_FOLDER = regex.compile(
    r"(?i)/(?:articles?|sections?|categories|solutions|kb|faq|questions|issues|pull|commit|blob|tree|products?|dp)/$"
)


def claim_links(passage: Passage, company: Company, personal_hosts: Collection[str]) -> None:
    for match in _links(passage.text):
        end = match.start() + len(match[0].rstrip(".,;:!?)'*"))
        host = match["host"].lower().removeprefix("www.").rstrip(".")
        if not company.owns(host) and (
            host in personal_hosts
            or "/~" in match[0]
            or (_PERSONAL_HOST.search(host) and (match["path"] or host.count(".") > 1))
        ):
            passage.claim_rest(Span(match.start(), end, "URL", "personal link", 0.8))
            continue
        if match["path"]:
            _claim_path(passage, match.start("path"), min(match.end("path"), end), host, company)
        if match["query"]:
            for parameter in _PARAMETER.finditer(passage.text, match.start("query"), end):
                _claim_parameter(passage, parameter)


def shield_links(passage: Passage, company: Company) -> None:
    """Keep the numbers in what is left of each link from being taken for ids. Known names are still found in it."""
    for match in _links(passage.text):
        for digits in regex.finditer(
            r"\d[\d_.-]*", passage.text, pos=match.start("path") if match["path"] else match.end(), endpos=match.end()
        ):
            if passage.is_free(*digits.span()):
                passage.keep(*digits.span())
        if company.owns(match["host"].rstrip(".")) and passage.is_free(*match.span("host")):
            passage.keep(*match.span("host"))


def _links(text: str) -> Iterable[regex.Match[str]]:
    return LINK.finditer(text) if "/" in text or "www." in text.lower() else ()


def _claim_path(passage: Passage, start: int, end: int, host: str, company: Company) -> None:
    for number, segment in enumerate(regex.finditer(r"[^/]+", passage.text, pos=start, endpos=end)):
        before, value = passage.before(segment.start(), 16), segment[0]
        plain = all(look_up(word).ordinary for word in regex.split(r"[._-]", value))
        folder = _OWNED_FOLDER.search(before)
        if "@" in value or _ARTICLE_FOLDER.search(before):
            continue
        if number == 0 and _CODE_HOST.search(host):
            if not plain and not any(name.lower().replace(" ", "") in value.lower() for name in company.names):
                passage.claim(Span(*segment.span(), "USERNAME", "link owner", 0.6))
        elif folder and not plain:
            passage.claim(Span(*segment.span(), "ORDER" if "order" in folder[0] else "ID", "link path", 0.7))
        elif _is_opaque(value):
            passage.claim(Span(*segment.span(), "ID", "link path", 0.6))


def _claim_parameter(passage: Passage, parameter: regex.Match[str]) -> None:
    name, value = parameter["name"], parameter["value"]
    if (_HARMLESS.fullmatch(name) and len(value) < 40 and "@" not in value) if name else not _is_opaque(value):
        return
    kinds = {"EMAIL": "mail", "ORDER": "order", "SECRET": "token|sig|key|code|auth|session|pass|secret"}
    kind = next((kind for kind, pattern in kinds.items() if regex.search(pattern, (name or "").lower())), "ID")
    is_address = regex.fullmatch(r"[\w.+-]+@[\w.-]+", value)
    passage.claim_rest(Span(*parameter.span("value"), "EMAIL" if is_address else kind, "link parameter", 0.7))


def _is_opaque(value: str) -> bool:
    return any(
        regex.fullmatch(r"\d{7,}", part)
        or (len(part) >= 8 and len(regex.findall(r"(?i)[a-z]\d|\d[a-z]|(?-i:[a-z][A-Z]{2})", part)) >= 3)
        or (len(part) >= 16 and regex.search(r"\d", part))
        for part in regex.split(r"[._-]", value)
    )
