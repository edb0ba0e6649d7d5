"""Which language each paragraph is in, so that it goes to the right model or is withheld."""

from collections import Counter
from collections.abc import Collection, Iterator

import regex

from goldcase.redaction.document import Document, Part
from goldcase.redaction.lexicon import frequent_words, look_up
from goldcase.text import markers

FOREIGN_SHARE = 0.3

_PARAGRAPH = regex.compile(r"(?:^[> \t]*+[^\s>].*+\n?)++", regex.MULTILINE)
_CLIENT_LINE = regex.compile(
    rf"(?i)^(?:{markers.QUOTE}\*?(?:{markers.SENDER}|{markers.RECIPIENT}|{markers.OTHER_HEADER}){markers.COLON}"
    rf"|{markers.FORWARD_LINE}|{markers.QUOTE}-{{3}}|.{{0,60}}\d:\d\d.{{0,100}}[<@]|(?=.*\d:\d\d|.*@).{{0,200}}(?:{markers.WROTE}|>:\s*$))"
)
_PROSE_WORD = regex.compile(r"(?<![^\s¿¡(\"«'’])\p{L}[\p{L}\p{M}]*+(?=[\s,.;:!?)\"»'’]|$)(?![.:]\w)")
_OTHER_SCRIPT = regex.compile(r"(?<!\d ?|\p{L}(?<!\p{Latin}))(?:(?!\p{Latin}|\p{Common})[\p{L}][\p{M}ー]*){2,}+")
# Enough to place a line that is too short for the classifier.
_TELLING = {
    "de": frozenset("ist und nicht bitte ich wir das noch".split()),
    "fr": frozenset("pas je nous vous suis mais avec très".split()),
    "es": frozenset("se que está por para muy pero hay".split()),
}
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")


def mark_languages(document: Document) -> str | None:
    """Fill the document's `languages` and `withheld`.

    A message without a model that an agent would be shown makes the whole ticket foreign: its language is returned.
    """
    supported = document.rules.languages
    bodies = [part for part in document.parts if part.field.style == "body"]
    paragraphs = [list(_paragraphs(document, body)) for body in bodies]
    foreign = [_foreign_language(some, supported) for some in paragraphs]
    whole_ticket = next(filter(None, foreign[: document.cut]), None)
    known = [(start, name, size) for some in paragraphs for start, _, name, size in some if name in supported]
    usual = supported[max(known, key=lambda paragraph: paragraph[2])[1] if known else "en"]
    stretches = dict.fromkeys((part.start for part in document.parts), usual) | {
        start: supported[name] for start, name, _ in known
    }
    document.languages = sorted(({0: usual} | stretches).items())
    if whole_ticket:
        document.withheld = [
            (part.start, part.end)
            for part in document.parts
            if part.field.style == "body" or part.field.place == "subject"
        ]
        return whole_ticket
    for body, some, language in zip(bodies, paragraphs, foreign, strict=True):
        unread = [(start, end) for start, end, name, _ in some if name not in supported]
        document.withheld += [(body.start, body.end)] if language else unread
    # Stray words in a script that no model reads are most often names.
    for line in regex.finditer(r"(?m)^.*?[^\0-\u024f].*", document.text) if not document.text.isascii() else ():
        if not _CLIENT_LINE.match(line[0][:500]) and document.language_at(line.start()).code in (
            "en",
            "de",
            "fr",
            "es",
        ):
            document.withheld += [word.span() for word in _OTHER_SCRIPT.finditer(document.text, *line.span())]
    return None


def language_of(text: str, supported: Collection[str]) -> str | None:
    """A quick look at a customer's own words, to spare redacting a ticket that would be withheld."""
    return _identify(" ".join(text[:600].split()), supported)[0]


def _paragraphs(document: Document, body: Part) -> Iterator[tuple[int, int, str, int]]:
    """The start, end, language and length in words of each paragraph whose language can be told."""
    for paragraph in _PARAGRAPH.finditer(document.text, body.start, body.end):
        prose = " ".join(line for line in paragraph[0].split("\n") if not _CLIENT_LINE.match(line[:500]))
        language, size = _identify(prose[:2000], document.rules.languages)
        if language:
            yield paragraph.start(), paragraph.start() + len(paragraph[0].rstrip()), language, size


def _foreign_language(paragraphs: list[tuple[int, int, str, int]], supported: Collection[str]) -> str | None:
    """The language without a model that much of a message is in."""
    foreign = Counter[str]()
    for _, _, language, size in paragraphs:
        if language not in supported:
            foreign[language] += size
    if not foreign:
        return None
    # After a request that can be read, foreign text is most often a footer.
    share = FOREIGN_SHARE if paragraphs[0][2] in foreign else 1 - FOREIGN_SHARE / 2
    return foreign.most_common(1)[0][0] if foreign.total() >= share * sum(size for *_, size in paragraphs) else None


def _identify(prose: str, supported: Collection[str]) -> tuple[str | None, int]:
    """The language, or None for text too short or too technical to tell, and its length in words."""
    unspaced = 0 if prose.isascii() else len(_UNSPACED.findall(prose))
    words = _PROSE_WORD.findall(prose)
    size = len(words) + unspaced // 2
    if size < 4:
        lower = {word.lower() for word in words}
        return next(
            (language for language, telling in _TELLING.items() if len(lower) > 1 and lower & telling), None
        ), size
    english = [word for word in words if (entry := look_up(word)).ordinary and entry.zipf >= 3.8 and len(word) > 2]
    if len(english) >= 0.45 * size:
        return "en", size
    if size < 0.5 * len(prose.split()):
        return None, size
    import py3langid

    language: str = py3langid.classify(prose)[0]
    if language == "en":
        return language, size
    other_script = sum(map(len, _OTHER_SCRIPT.findall(prose)))
    if other_script >= 8 and other_script > 0.3 * len(prose):
        return language, size
    # The classifier guesses wildly on names, code and typos, and takes a short Spanish line for Galician,
    # so the words themselves must bear it out.
    small = {word.lower() for number, word in enumerate(words) if word.islower() or number == 0 or prose.isupper()}

    def own_words(language: str) -> int:
        frequent = frequent_words(language)
        return sum(frequent.get(word, 0) >= max(3.5, look_up(word).zipf + 1.2) for word in small)

    best = max([*sorted(supported), language], key=own_words)
    if own_words(best) >= max(3 - (size < 7), 0.35 * len(small)):
        return best, size
    if frequent_words(language):
        return None, size
    strange = sum(look_up(word).zipf < 2.5 for word in small)
    return (
        language if language != "la" and strange >= max(6, 0.6 * len(small)) and len(english) < 0.15 * size else None
    ), size
