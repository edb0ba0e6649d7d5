"""Which language each paragraph is in, so that it goes to the right model or is withheld."""

from collections import Counter
from collections.abc import Collection
from functools import cache

import regex

from goldcase.redaction.lexicon import look_up
from goldcase.redaction.passage import Passage, Span
from goldcase.text import markers

FOREIGN_SHARE = 0.3

_PARAGRAPH = regex.compile(r"(?:^[> \t]*+[^\s>].*+\n?)++", regex.MULTILINE)
_CLIENT_LINE = regex.compile(
    rf"(?i)^(?:{markers.QUOTE}\*?(?:{markers.SENDER}|{markers.RECIPIENT}|{markers.OTHER_HEADER}){markers.COLON}"
    rf"|{markers.FORWARD_LINE}|{markers.QUOTE}-{{3}}|.{{0,60}}\d:\d\d.{{0,100}}[<@]|(?=.*\d:\d\d|.*@).{{0,200}}(?:{markers.WROTE}|>:\s*$))"
)
_PROSE_WORD = regex.compile(r"(?<![^\s¿¡(\"«'’])\p{L}[\p{L}\p{M}]*+(?=[\s,.;:!?)\"»'’]|$)(?![.:]\w)")
_OTHER_SCRIPT = regex.compile(r"(?:(?!\p{Latin}|\p{Common})[\p{L}][\p{M}ー]*){2,}+")
# Enough to place a line that is too short for the classifier.
_TELLING = {
    "de": frozenset("ist und nicht bitte ich wir das noch".split()),
    "fr": frozenset("pas je nous vous suis mais avec très".split()),
    "es": frozenset("se que está por para muy pero hay".split()),
}
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")


def mark_languages(passage: Passage, supported: Collection[str]) -> str | None:
    """Note each paragraph's language and withhold those that have no model.

    Returns the language without a model that much of the passage is in, if any. Then all of it is withheld.
    """
    found, sizes = [], Counter[str]()
    for paragraph in _PARAGRAPH.finditer(passage.text):
        prose = " ".join(line for line in paragraph[0].split("\n") if not _CLIENT_LINE.match(line[:500]))
        language, size = _identify(prose[:2000])
        found.append((*paragraph.span(), language))
        if language:
            sizes[language] += size
    usual = next((language for language, _ in sizes.most_common() if language in supported), "en")
    passage.languages = [(0, usual)] + [
        (start, name if name in supported else usual) for start, _, name in found if name
    ]
    foreign = Counter({language: size for language, size in sizes.items() if language not in supported})
    opens_foreign = next((language for _, _, language in found if language), None) in foreign
    # After a request that can be read, foreign text is most often a footer.
    if foreign and foreign.total() >= (FOREIGN_SHARE if opens_foreign else 1 - FOREIGN_SHARE / 2) * sizes.total():
        withhold(passage, 0, len(passage.text))
        return foreign.most_common(1)[0][0]
    for start, end, language in found:
        if language in foreign:
            withhold(passage, start, end)
    return None


def language_of(text: str) -> str | None:
    """A quick look at a customer's own words, to spare redacting a ticket that would be withheld."""
    return _identify(" ".join(text[:600].split()))[0]


def is_common_word(word: str) -> bool:
    """Whether a word is frequent in a language that has a model, and no one's name: `Login`, `Rechnung`."""
    entry = look_up(word)
    if entry.listed:
        return False
    elsewhere = max(_frequent_words(language).get(word.lower(), 0) for language in _TELLING)
    # The English vectors take most German nouns for names, so their endings must speak for them.
    return max(entry.zipf, elsewhere) >= 3.3 and (
        not entry.namelike or word.endswith(("ung", "keit", "heit", "schaft"))
    )


def withhold(passage: Passage, start: int, end: int) -> None:
    passage.claim_rest(Span(start, end, "WITHHELD", "language without a model", 1))


def withhold_other_scripts(passage: Passage) -> None:
    """Stray words in a script that no model reads are most often names."""
    if passage.text.isascii():
        return
    for line in regex.finditer(r".+", passage.text):
        if _OTHER_SCRIPT.search(line[0]) and not _CLIENT_LINE.match(line[0]):
            for word in _OTHER_SCRIPT.finditer(passage.text, *line.span()):
                withhold(passage, *word.span())


def _identify(prose: str) -> tuple[str | None, int]:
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
    # The classifier guesses wildly on names, code and typos, so the words themselves must bear it out.
    small = {word.lower() for number, word in enumerate(words) if word.islower() or number == 0 or prose.isupper()}
    if frequent := _frequent_words(language):
        own = sum(frequent.get(word, 0) >= max(3.5, look_up(word).zipf + 1.2) for word in small)
        return (language if own >= max(3 - (size < 7), 0.35 * len(small)) else None), size
    strange = sum(look_up(word).zipf < 2.5 for word in small)
    return (
        language if language != "la" and strange >= max(6, 0.6 * len(small)) and len(english) < 0.15 * size else None
    ), size


@cache
def _frequent_words(language: str) -> dict[str, float]:
    import math

    import wordfreq

    code = {
        "no": "nb",
        "nn": "nb",
        "hr": "sh",
        "bs": "sh",
        "sr": "sh",
        "tl": "fil",
        "gl": "es",
        "an": "es",
        "oc": "fr",
        "lb": "de",
    }.get(language, language)
    if code not in wordfreq.available_languages("small"):
        return {}
    return {word: math.log10(share) + 9 for word, share in wordfreq.get_frequency_dict(code, "small").items()}
