"""Links: one that leads to a person is replaced whole; the company's own loses only its personal parts."""

from collections.abc import Iterator

import regex

from goldcase.redaction.detectors import sites
from goldcase.redaction.document import Document
from goldcase.redaction.lexicon import look_up
from goldcase.redaction.spans import Rank, Span, keep
from goldcase.text import hosts

_LINK = regex.compile(
    r"(?i)(?<![\w@.-])(?:(?:https?|ftp)://(?:[^\s/@]{1,160}@)?(?P<host>[\w.-]{1,253}+)|(?P<host>www\.[\w.-]{1,250}+"
    r"|(?:[a-z\d-]{1,63}+\.){1,4}[a-z]{2,7}(?=/\w)))(?::\d{1,5})?(?P<path>/[^\s<>\"?#\]\[|]*+)?(?P<query>[?#][^\s<>\"\]\[|]*+)?"
)
_BARE_HOST = regex.compile(r"(?<![\w@./\\-])(?!www\.)(?:[A-Za-z\d-]{1,63}+\.){1,4}[a-z]{2,12}+(?![\w@(=-]|[./]\w)")
_NO_FILE_ENDING = ("com", "org", "net")
_PROFILE_OR_SHARE = regex.compile(
    r"(?:^|\.)(?:linkedin|facebook|fb|twitter|x|instagram|tiktok|t|wa|xing|(?:drive|docs|photos|meet|calendar|scholar|sites)\.google"
    r"|goo|dropbox|1drv|sharepoint|icloud|wetransfer|we|zoom|calendly|paypal(?=\.me)|venmo|imgur|pastebin|gist\.github|bit"
    r"|tinyurl|orcid|researchgate|github(?=\.io)|blogspot|wordpress|medium|protection\.outlook|urldefense(?:\.proofpoint)?)\.\w+$"
)
_CODE_HOST = regex.compile(r"(?:^|\.)(?:github\.com|gitlab\.com|bitbucket\.org|githubusercontent\.com)$")
_PARAMETER = regex.compile(r"[?&#;](?:(?P<name>[\w.\[\]-]{1,60})=)?(?P<value>[^&#;]*+)")
_HARMLESS = regex.compile(r"(?i)lang|locale|hl|page|tab|view|sort|format|version|v|topic|section|title|utm_\w+")
_OWNED_FOLDER = regex.compile(
    r"(?i)/(?:users?|u|profiles?|people|members?|accounts?|customers?|orders?|invoices?|track(?:ing)?|tickets?|requests?|reset"
    r"|verify|confirm|unsubscribe|invite|share|token)/$"
)
_PUBLIC_FOLDER = regex.compile(
    r"(?i)/(?:articles?|sections?|categories|solutions|kb|faq|questions|issues|pull|commit|blob|tree|products?|dp)/$"
)


def find(document: Document) -> Iterator[Span]:
    company = document.rules.company
    employers = {address.host for address in document.mail_addresses}
    for match in _LINK.finditer(document.text):
        start, end = match.start(), match.start() + len(match[0].rstrip(".,;:!?)'*"))
        host = match["host"].lower().removeprefix("www.").rstrip(".")
        inside = (
            list(_in_path(document, match.start("path"), min(match.end("path"), end), host)) if match["path"] else []
        )
        inside += _in_query(document, match.start("query"), end) if match["query"] else []
        is_a_profile = _PROFILE_OR_SHARE.search(host) and (match["path"] or host.count(".") > 1)
        has_a_key = any(span.rank in (Rank.CERTAIN, Rank.LABELLED) for span in inside)
        has_a_name = any(
            (entry := look_up(word)).namelike and entry.listed and not entry.ordinary
            for word in regex.findall(r"\p{L}\p{Ll}{3,}", match["path"] or "")
        )
        chance = max(document.chance(label, start, end) for label in ("private_url", "USERNAME", "PERSON"))
        # Without a scheme, `node.js/express` has the form of a link too.
        is_a_site = match.start("host") > start or hosts.split(host).is_listed or "www." in match["host"]
        is_someones = is_a_site and (
            sites.is_in_signature(document, start) or not sites.is_public(document, host, match["path"] or "")
        )
        if company.owns(host):
            yield keep(*match.span("host"), Rank.FACT, "company name")
        elif any((is_someones, host in employers, "/~" in match[0], is_a_profile, has_a_key, has_a_name, chance > 0.5)):
            yield Span("URL", start, end, Rank.CERTAIN, "personal link")
            continue
        yield keep(start, end, Rank.EXPLAINED, "link", chance)
        yield from inside
    yield from _bare_hosts(document)


def _bare_hosts(document: Document) -> Iterator[Span]:
    """Most countries' suffixes also end a file's name or a symbol (`setup.py`), so those count only in a signature."""
    for match in _BARE_HOST.finditer(document.text):
        host = match[0].lower()
        site = hosts.split(host)
        if not site.is_listed or document.rules.company.owns(host):
            continue
        is_surely_a_host = "." in site.suffix or site.suffix in _NO_FILE_ENDING
        if sites.is_in_signature(document, match.start()) or (
            is_surely_a_host and not sites.is_public(document, host, "")
        ):
            yield Span("URL", *match.span(), Rank.CERTAIN, "personal link")


def _in_path(document: Document, start: int, end: int, host: str) -> Iterator[Span]:
    for number, segment in enumerate(regex.finditer(r"[^/]+", document.text, pos=start, endpos=end)):
        before, value = document.before(segment.start(), 16), segment[0]
        is_plain = all(look_up(word).ordinary for word in regex.split(r"[._-]", value))
        if _PUBLIC_FOLDER.search(before):
            yield keep(*segment.span(), Rank.FACT, "public page")
        elif number == 0 and _CODE_HOST.search(host):
            names = [name.lower().replace(" ", "") for name in document.rules.company.names]
            if not is_plain and not any(name in value.lower() for name in names):
                yield Span("USERNAME", *segment.span(), Rank.LIKELY, "link owner")
        elif _is_opaque(value) or (_OWNED_FOLDER.search(before) and not is_plain):
            yield Span("ORDER" if "order" in before else "ID", *segment.span(), Rank.LABELLED, "link path")


def _in_query(document: Document, start: int, end: int) -> Iterator[Span]:
    for parameter in _PARAMETER.finditer(document.text, start, end):
        name, value = (parameter["name"] or "").lower(), parameter["value"]
        if value and (not (_HARMLESS.fullmatch(name) and len(value) < 40) if name else _is_opaque(value)):
            is_secret = regex.search(r"token|sig|key|code|auth|session|pass|secret", name)
            entity = "EMAIL" if "@" in value else "SECRET" if is_secret else "ORDER" if "order" in name else "ID"
            yield Span(entity, *parameter.span("value"), Rank.CERTAIN, "link parameter")


def _is_opaque(value: str) -> bool:
    return any(
        regex.search(r"\d{5}", part)
        or (len(part) >= 6 and len(regex.findall(r"(?i)[a-z]\d|\d[a-z]|(?-i:[a-z][A-Z]{2})", part)) >= 2)
        for part in regex.split(r"[._-]", value)
    )
