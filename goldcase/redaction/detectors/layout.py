"""Where the layout of mail suggests a name: headers, greetings, sign-offs, titles and introductions."""

from collections.abc import Iterator

import regex

from goldcase.redaction.detectors.forms import form_values
from goldcase.redaction.document import Document, Word
from goldcase.text.markers import CLOSING, COLON, DEVICE_LINE, GREETING, OTHER_HEADER, QUOTE, RECIPIENT, SENDER, WROTE

SURE_ZONES = ("record", "sender", "recipient", "display name")
"""Words in these are names. The other zones are evidence for the classifier."""
HINT_ZONES = ("greeting", "sign-off", "title", "introduction", "relation", "vocative", "last line")

_FLAGS = regex.IGNORECASE | regex.MULTILINE
_LABEL = rf"\*?(?:{SENDER}|{RECIPIENT}|{OTHER_HEADER}){COLON}"
_HEADER = regex.compile(
    rf"(?:^{QUOTE}|(?<=\t|  |- |> ?))\*?(?:(?P<sender>{SENDER})|{RECIPIENT}){COLON}"
    rf"(?P<value>(?:(?!(?:\t|  |(?<=>) ?){_LABEL}).)*+(?:\n(?!{QUOTE}{_LABEL})(?:(?<=[,;<] ?\n|: *\n)"
    rf"|(?<=.{{50}}\n)(?=.*[@;/]|.*,.*,|.{{1,40}}\n{QUOTE}{_LABEL})).++){{0,200}})"
    r"|(?P<sender>forwarded by) (?P<value>[^\n/@]{3,60}?)(?=/|@| on )",
    _FLAGS,
)
# Lotus Notes writes `Name/Unit/Firm@Domain`.
_ROUTE = regex.compile(
    r"(?<=\p{L} ?)(?:(?:/[\w&\n -]{1,30}?){1,4}@[\w-]+|(?:/[\w&-]{1,30}){2,4}|@ ?[A-Z][\w-]+(?!\.\w))"
)
_FULL_NAME_BEFORE = regex.compile(r"(?<=\p{Lu}\p{L}* \p{Lu}\p{Ll}+)")
_BEFORE_ADDRESS = regex.compile(r"(?r)(?:\"[^\"\n]{2,60}\"|[^\n<>\"\d:;,]{2,60})[\s>]{0,9}[<\[(][\s>]{0,9}(?:mailto:)?")
_WROTE = regex.compile(
    rf"(?<!\p{{L}}){WROTE}(?<=(?:\d:\d\d|@)[^\0]{{0,120}})"
    r"(?P<after> [^\d<:\n]{2,60}(?=[<:]))?(?=[^\n]{0,120}\n?[^\n]{0,80}:)",
    _FLAGS,
)
_CLIENT_WORDS = regex.compile(
    rf"^{QUOTE}(?:{_LABEL}|(?:(?!{_LABEL}).){{0,30}}\d[^\n@<]{{0,30}}\d:\d\d(?=.*\n?.*{WROTE}))|\bon behalf of\b"
    rf"|(?<=[>)] ){WROTE}",
    _FLAGS,
)
_NAME = r"(?P<value>\p{L}[^\n,;:!?]{0,60})"
_HINTS = {
    "title": rf"(?<![\w.])(?:<titles>)\.? {{0,2}}(?<!\p{{L}}){_NAME}",
    "greeting": rf"(?:^{QUOTE}|(?<=[.!] ))\*?(?i:{GREETING})\b[ ,]{{1,3}}{_NAME}",
    "sign-off": rf"(?<!\p{{L}})(?i:{CLOSING})\b[,.!:) \t-]{{0,8}}(?:\n[\s>|]{{0,120}})?[-~*_ ]{{0,4}}{_NAME}"
    rf"|(?:^{QUOTE}|[.!?] {{1,3}})(?:--?|~) ?\n?{_NAME}|[.!?] {{1,3}}(?P<value>\p{{L}}{{2,20}})(?: [xo]{{1,4}})? ?$",
    "introduction": rf"\b(?:<introductions>)\b[ \t*\"|:]{{1,8}}{_NAME}",
    "relation": rf"\b(?:<relations>|<jobs>)\b,? \(?{_NAME}",
    "vocative": rf"^{QUOTE}(?P<value>\p{{L}}{{2,20}}(?: \p{{L}}{{2,20}})?) ?(?:[,:;]|--?)(?:\s|$)",
    "last line": rf"^{QUOTE}\*?(?P<value>\p{{L}}[\p{{L}}\p{{M}}.'’ -]{{0,40}})[^\w\n]{{0,6}}$"
    rf"(?=[\s>]{{0,200}}(?:\Z|\0|-{{2}}|_{{4}}|(?i:{_LABEL}|{DEVICE_LINE}|on .{{0,30}}\d)|[(+]?\d[\d ().-]{{7}}|\S+@))",
}


def mark_zones(document: Document) -> None:
    """Fill `document.zones`. An earlier zone wins."""
    barred = {word for match in _CLIENT_WORDS.finditer(document.text) for word in document.words_in(*match.span())}
    routes = (
        match
        for match in _ROUTE.finditer(document.text)
        if "@" in match[0] or _FULL_NAME_BEFORE.match(document.text, match.start())
    )
    barred |= {word for match in routes for word in document.words_in(*match.span())}
    for zone, words in [("barred", barred), *_sure_zones(document, barred), *_hint_zones(document)]:
        for word in words:
            document.zones.setdefault(word.start, zone)


def _sure_zones(document: Document, barred: set[Word]) -> Iterator[tuple[str, list[Word]]]:
    text = document.text

    def parties(start: int, end: int) -> list[Word]:
        routes = {word for route in _ROUTE.finditer(text, start, end) for word in document.words_in(*route.span())}
        return _people_among(
            document, [word for word in document.words_in(start, end) if word not in barred and word not in routes]
        )

    for part in document.parts:
        if part.field.style == "person":
            yield (
                "record",
                [
                    word
                    for word in document.words_in(part.start, part.end)
                    if word.key not in document.cues.titles and word.key not in ("via", "and")
                ],
            )
        elif part.field.style in ("sender", "recipient"):
            yield part.field.style, parties(part.start, part.end)
    for match in _HEADER.finditer(text):
        small_words = sum(
            word.entry.function and not word.is_capitalised for word in document.words_in(*match.span("value"))
        )
        if "@" in match["value"] or small_words <= 2:  # else `A:` opens an answer
            yield "sender" if match["sender"] else "recipient", parties(*match.span("value"))
    for match in _WROTE.finditer(text):
        lead = regex.search(
            r"[^\d<>@\n:]{2,70}(?:\n[> ]*[^\d<>@\n]{1,40})?(?=[\s>]*(?:[<\[(][^<]{0,110}[>\])],?[\s>]*)?\Z)",
            document.before(match.start(), 150),
        )
        if match["after"]:
            yield "sender", parties(*match.span("after"))
        elif lead:
            offset = max(0, match.start() - 150)
            yield "sender", _name_ending(document, offset + lead.start(), offset + lead.end())
    for address in document.mail_addresses:
        if before := _BEFORE_ADDRESS.match(text, max(0, address.start - 80), address.start):
            yield (
                "display name",
                parties(*before.span()) if before[0][0] == '"' else _name_ending(document, *before.span()),
            )
        if after := regex.match(r">? ?\n?[> ]{0,9}\(([^()]{2,60})\)", text, pos=address.end):
            yield "display name", parties(*after.span(1))
    for route in _ROUTE.finditer(text) if "@" in text else ():
        if "@" in route[0] and len(words := _name_ending(document, route.start() - 40, route.start())) > 1:
            yield "display name", words
    for entity, start, end in form_values(document):
        if entity in ("PERSON", "PARTY") and len(words := document.words_in(start, end)) <= 6:
            yield (
                "display name",
                words
                if entity == "PERSON" and not any(word.key in document.cues.never_names for word in words)
                else parties(start, end),
            )


def _people_among(document: Document, words: list[Word]) -> list[Word]:
    """Every display name in a list of addresses, unless it is a team's or a firm's."""
    runs = [_before_via(run) for run in document.runs(words)]
    is_person = [_is_person(document, run) for run in runs]
    found = []
    for index, run in enumerate(runs):
        # The other half of `Kitchen, Louise`, or of a name that the line's end has split.
        is_half = (
            len(run) == 1
            and run[0].is_capitalised
            and run[0].key not in document.cues.teams
            and any(
                is_person[other]
                and regex.fullmatch(
                    r", ?|,? ?\n[> \t]*", document.gap(runs[min(index, other)][-1], runs[max(index, other)][0])
                )
                for other in (index - 1, index + 1)
                if 0 <= other < len(runs)
            )
        )
        if is_person[index] or is_half:
            is_cased = any(word.is_capitalised for word in run)
            found += [
                word
                for word in run
                if word.key not in document.cues.never_names
                and word.key not in document.cues.jobs
                and (word.key not in document.cues.teams or word.entry.could_be_name)
                and (
                    word.is_capitalised
                    or not is_cased
                    or not word.entry.ordinary
                    or word.key in document.cues.particles
                )
            ]
    return found


def _before_via(run: list[Word]) -> list[Word]:
    return run[: next((index for index, word in enumerate(run) if word.key in ("via", "through")), len(run))]


def _is_person(document: Document, run: list[Word]) -> bool:
    cues = document.cues
    words = [word for word in run if len(word.text) > 1 and word.key not in cues.never_names]
    if not 0 < len(words) <= 6:
        return False
    if any(word.key in cues.teams for word in words):
        return len(words) == 2 and words[0].entry.given and words[0].entry.namelike and not words[0].entry.ordinary
    if len(words) > 2 and any(
        word.entry.function and not word.is_capitalised and word.key not in cues.particles for word in words
    ):
        return False
    is_acronym = len(words) == 1 and words[0].text.isupper() and len(words[0].text) < 5
    return any(
        word.entry.namelike
        or not (word.entry.ordinary or is_acronym)
        or (word.entry.given and word.is_capitalised and word.entry.could_be_name)
        for word in words
    )


def _name_ending(document: Document, start: int, end: int) -> list[Word]:
    """The name that ends a run of words, as in `please write to Ana Ruiz`."""
    runs = document.runs(document.words_in(start, end))
    name: list[Word] = []
    for word in reversed(_before_via(runs[-1])[-5:] if runs else []):
        is_particle = word.key in document.cues.particles
        is_small = word.entry.function and not word.entry.given and len(word.text) > 1
        fits = (word.is_capitalised and not is_small) or (
            not word.entry.ordinary and not (name and name[0].is_capitalised)
        )
        if word.key in document.cues.never_names or not (fits or is_particle):
            break
        name.insert(0, word)
    while len(name) > 2 and not name[0].entry.could_be_name and len(name[0].text) > 1:
        del name[0]
    return name if _is_person(document, name) else []


def _hint_zones(document: Document) -> Iterator[tuple[str, list[Word]]]:
    for zone, template in _HINTS.items():
        for match in document.cues.pattern(template).finditer(document.text, overlapped=zone != "sign-off"):
            runs = document.runs(document.words_in(*match.span("value")))
            if runs and runs[0][0].start == match.start("value"):
                # A name at the head of a longer stretch of words is its first two.
                yield zone, runs[0] if len(runs[0]) <= 4 else runs[0][:2]
