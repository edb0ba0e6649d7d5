"""What is known about a word out of context: how common it is, and how much it resembles a name.

The table is worked out once per language, from spaCy's word vectors, wordfreq and Faker's name lists.
"""

import importlib
import math
import pkgutil
from functools import cache, lru_cache
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

import numpy as np
import orjson
import regex

from goldcase import progress
from goldcase.errors import BadInput
from goldcase.models import encoder, store
from goldcase.redaction.decoding import fold
from goldcase.redaction.languages import BUILT_IN, ENGLISH, Language

VERSION = 1
_GIVEN, _FAMILY, _ORDINARY, _FUNCTION, _PLACE = 1, 2, 4, 8, 16

LONGEST_WORD = 60


class Entry(NamedTuple):
    likeness: float | None
    """How much the word is used as names are, from 0 to 1; None for a word without a vector."""
    zipf: float
    """Its frequency: 3 is once in a million words, 6 once in a thousand."""
    given: bool
    family: bool
    ordinary: bool
    """Whether it has an everyday meaning in lower case, as `will` and `rose` do."""
    function: bool
    """Whether it is one of the small words that hold sentences together."""
    place: bool
    """Whether it is used as the names of towns and countries are."""

    @property
    def listed(self) -> bool:
        return self.given or self.family

    @property
    def unknown(self) -> bool:
        return self.likeness is None and not self.ordinary

    @property
    def namelike(self) -> bool:
        if self.likeness is None:
            return self.listed and not self.ordinary
        return self.likeness >= (0.25 if self.listed else 0.5)

    @property
    def could_be_name(self) -> bool:
        return self.unknown or (self.likeness or 0) >= 0.12 or (self.listed and (self.given or not self.function))


@lru_cache(maxsize=200_000)
def look_up(word: str, language: Language = ENGLISH) -> Entry:
    table, lower = _table(language), word.lower()
    packed = table.get(lower) or table.get(fold(lower)) or 0
    likeness, zipf, flags = packed >> 13, packed >> 5 & 255, packed & 31
    found = Entry(
        (likeness - 1) / 100 if likeness else None,
        zipf / 10,
        *(bool(flags & flag) for flag in (_GIVEN, _FAMILY, _ORDINARY, _FUNCTION, _PLACE)),
    )
    if language == ENGLISH or found.ordinary:
        return found
    # Mail in any language borrows English words, and the English vectors know the world's names best.
    english = look_up(word)
    known = [entry.likeness for entry in (found, english) if entry.likeness is not None]
    return found._replace(likeness=sum(known) / len(known) if known else None, ordinary=english.ordinary)


@lru_cache(maxsize=50_000)
def is_slip(word: str) -> bool:
    """Whether an unknown word is a common one mistyped, or two of them with the space left out."""
    if len(word) > LONGEST_WORD:
        return False

    def common(part: str, zipf: float) -> bool:
        return (entry := look_up(part)).ordinary and entry.zipf >= zipf and not entry.namelike

    cuts = [(word[:index], word[index:]) for index in range(len(word) + 1)]
    if any(
        len(left) > 1 and len(right) > 1 and len(word) > 5 and common(left, 4.6) and common(right, 4.6)
        for left, right in cuts
    ):
        return True
    edits = {left + right[1:] for left, right in cuts} | {
        left + right[1:2] + right[:1] + right[2:] for left, right in cuts
    }
    edits |= {
        left + letter + right[skip:]
        for left, right in cuts
        for letter in ascii_lowercase
        for skip in (0, 1)
        if len(word) > 5 + skip
    }
    return len(word) > 4 and any(common(edit, 4) for edit in edits)


def is_compound(word: str) -> bool:
    """Whether a word is two everyday words run together, or has a capital inside as brands do."""
    if len(word) > LONGEST_WORD:
        return False
    if regex.search(r"(?<!^(?:Ma?c|D[aeiu]|L[aeo]|Van|Fitz))(?<=\p{Ll})\p{Lu}", word):
        return True
    halves = ((look_up(word[:index]), look_up(word[index:])) for index in range(4, len(word) - 3))
    return any(all(half.ordinary and half.zipf >= 3.5 and not half.namelike for half in pair) for pair in halves)


def is_common_word(word: str) -> bool:
    """Whether a word is frequent in a built-in language, and no one's name: `Login`, `Rechnung`."""
    entry = look_up(word)
    # The English vectors take most German nouns for names, so their endings must speak for them.
    is_a_noun = word.endswith(("ung", "keit", "heit", "schaft"))
    return not entry.listed and max(entry.zipf, frequency_abroad(word)) >= 3.3 and (not entry.namelike or is_a_noun)


def frequency_abroad(word: str) -> float:
    """A line that is too short to place may be in any of the built-in languages."""
    return max(frequent_words(language.code).get(word.lower(), 0) for language in BUILT_IN if language != ENGLISH)


@cache
def frequent_words(language: str) -> dict[str, float]:
    """The commonest words of a language, with their frequencies as in `Entry.zipf`. Empty if it has no list."""
    import wordfreq

    code = {"no": "nb", "nn": "nb", "hr": "sh", "bs": "sh", "sr": "sh", "tl": "fil"}.get(language, language)
    if code not in wordfreq.available_languages("small"):
        return {}
    return {word: math.log10(share) + 9 for word, share in wordfreq.get_frequency_dict(code, "small").items()}


def spacy_folder(language: Language) -> Path:
    if not language.spacy_model:
        return store.spacy_folder(store.SPACY[language.code])
    import spacy.util

    name = language.spacy_model
    place = spacy.util.get_package_path(name) if spacy.util.is_package(name) else Path(name)
    if not (settings := next(place.glob("**/config.cfg"), None)) or not (settings.parent / "vocab/vectors").exists():
        raise BadInput(f"The spaCy model for `{language.code}` is not at {name}. Name its folder or installed package.")
    return settings.parent


def prepare(language: Language) -> Path:
    model = f"-{Path(language.spacy_model).name}" if language.spacy_model else ""
    return store.prepared(f"lexicon-{language.code}{model}-{VERSION}", lambda target: _build(language, target))


@cache
def _table(language: Language) -> dict[str, int]:
    table: dict[str, int] = orjson.loads((prepare(language) / "words.json").read_bytes())
    return table


def _build(language: Language, target: Path) -> None:
    import spacy
    import wordfreq
    from sklearn.linear_model import LogisticRegression

    folder = spacy_folder(language)
    progress.notice(f"Preparing the word list for `{language.code}` (once)")
    nlp = spacy.load(folder, exclude=["tok2vec", "tagger", "morphologizer", "parser", "senter", "ner", "lemmatizer"])
    given, family = listed_names()
    listed = given | family
    zipf = {
        word: np.log10(share) + 9
        for word, share in wordfreq.get_frequency_dict(language.code).items()
        if word.isalpha()
    }
    vectors = nlp.vocab.vectors
    row_of = {}
    for key, row in vectors.key2row.items():
        word = nlp.vocab.strings[key]
        if word.isalpha() and (word.istitle() or word.lower() not in row_of):
            row_of[word.lower()] = row
    unit = vectors.data / (np.linalg.norm(vectors.data, axis=1, keepdims=True) + 1e-9)
    names = [row_of[word] for word in sorted(listed) if word in row_of and zipf.get(word, 0) > 2]
    others = [row_of[word] for word in list(zipf)[:25_000] if word in row_of and word not in listed]

    def resemblance(these: list[int], rest: list[int]) -> np.ndarray:
        model = LogisticRegression(C=5, max_iter=500).fit(unit[these + rest], [1] * len(these) + [0] * len(rest))
        return np.asarray(model.predict_proba(unit)[:, 1])

    likeness_of_row = resemblance(names, others)
    places = {
        row_of[word]
        for word in _listed_places()
        if word in row_of and zipf.get(word, 0) > 2.3 and likeness_of_row[row_of[word]] < 0.6
    }
    rare = [row_of[word] for word in list(zipf)[25_000:120_000:4] if word in row_of]
    place_of_row = resemblance(sorted(places), [row for row in others + names + rare if row not in places])

    everyday, dictionary = _english_words(folder) if language == ENGLISH else (set(), set())
    table = {}
    for word in row_of.keys() | zipf.keys() | listed:
        likeness = float(likeness_of_row[row_of[word]]) if word in row_of else None
        frequency, function = zipf.get(word, 0), word in nlp.Defaults.stop_words
        if language == ENGLISH:
            ordinary = (
                (word in everyday and (likeness or 0) < 0.93)
                or (word in dictionary and likeness is not None and likeness < (0.25 if word in listed else 0.45))
                or (frequency >= 3 and word not in listed and likeness is not None and likeness < 0.05)
            )
        else:
            ordinary = (frequency >= 2.5 and (likeness or 0) < (0.2 if word in listed else 0.5)) or frequency >= 5.3
        flags = _GIVEN * (word in given) | _FAMILY * (word in family) | _ORDINARY * bool(ordinary or function)
        flags |= _PLACE * (word in row_of and place_of_row[row_of[word]] > 0.35 and word not in everyday)
        score = 0 if likeness is None else round(likeness * 100) + 1
        table[word] = int(score << 13 | round(frequency * 10) << 5 | flags | _FUNCTION * function)
    target.mkdir()
    (target / "words.json").write_bytes(orjson.dumps(table))


def _english_words(folder: Path) -> tuple[set[str], set[str]]:
    """Words often written in lower case (the cased tagger has them whole), and WordNet's with their inflections."""
    from spacy.lookups import Lookups

    tokenizer = orjson.loads((encoder.converted(store.NAME_TAGGER) / "tokenizer.json").read_bytes())
    everyday = {word for word in tokenizer["model"]["vocab"] if word.isalpha() and word.islower()}
    lemmas = Lookups().from_disk(folder / "lemmatizer" / "lookups").get_table("lemma_index")
    endings = {"noun": ("", "s", "es"), "verb": ("", "s", "d", "ed", "ing"), "adj": ("",), "adv": ("",)}
    dictionary = {word + ending for part, suffixes in endings.items() for word in lemmas[part] for ending in suffixes}
    return everyday, dictionary | {word[:-1] + "ing" for word in lemmas["verb"] if word.endswith("e")}


def _listed_places() -> set[str]:
    from phonenumbers.geodata import GEOCODE_DATA

    places = {
        names["en"].split(",")[0].lower()
        for prefix, names in GEOCODE_DATA.items()
        if "en" in names and prefix[:2] not in ("55", "86")
    }
    return {place for place in places if place.isalpha()}


def listed_names() -> tuple[set[str], set[str]]:
    import faker.providers.person as people
    import nicknames

    given = {name for row in nicknames.name_triplets() for name in (row.name1, row.name2)}
    family: set[str] = set()
    for locale in pkgutil.iter_modules(people.__path__):
        provider: Any = importlib.import_module(f"{people.__name__}.{locale.name}").Provider
        for attribute in dir(provider):
            names = getattr(provider, attribute) if "_names" in attribute else None
            if isinstance(names, tuple | list | dict):
                words = {name.lower() for name in names if isinstance(name, str) and name.isalpha() and len(name) > 1}
                latin = {fold(word) for word in words if max(word) < "\u1f00" and min(word) <= "z"}
                (given if "first" in attribute else family).update(words, latin)
    return given, family
