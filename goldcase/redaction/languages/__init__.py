"""The languages that are redacted: each has a spaCy model and a file of cue words."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import regex
from ruamel.yaml import YAML, YAMLError

from goldcase.errors import BadInput
from goldcase.redaction.decoding import fold

_WORD = regex.compile(r"[\p{L}\p{M}]+|\d+")


class Language(NamedTuple):
    code: str
    spacy_model: str = ""
    """A folder or an installed package, for a language that is not built in."""
    cue_file: str = ""


ENGLISH = Language("en")
BUILT_IN = (ENGLISH, Language("de"), Language("fr"), Language("es"))


def words_of(text: str) -> list[str]:
    return [fold(word) for word in _WORD.findall(text)]


class Cues:
    """The cue words of several languages together. A phrase is its folded words, joined by single spaces."""

    def __init__(self, languages: Iterable[Language]) -> None:
        self.written: dict[str, list[str]] = defaultdict(list)
        """Each list as its file spells it; one under a heading is named like `labels.ORDER`."""
        for language in languages:
            for name, phrases in _read(language):
                self.written[name] += [phrase.strip() for phrase in phrases.split(",")]
        self.labels, self.fields = self._table("labels"), self._table("fields")
        self.numbering, self.fillers, self.articles = (
            self._set("numbering"),
            self._set("fillers"),
            self._set("articles"),
        )
        self.titles, self.particles, self.jobs = self._set("titles"), self._set("particles"), self._set("jobs")
        self.never_names = self._set("never_names") | self.titles
        self.organisations = self._set("organisations")
        self.teams = self._set("teams") | self.organisations
        self.dwellings = self._set("dwellings")
        self.address_words = self._set("streets") | self._set("maybe_streets") | self._set("street_openers")
        self.address_words |= self.dwellings

    @cache  # noqa: B019 (there is one instance for each choice of languages)
    def pattern(self, template: str) -> regex.Pattern[str]:
        """A pattern in which `<titles>` stands for any phrase of that list, in any letter case."""
        return regex.compile(regex.sub(r"(?<!\?P)<([a-z][\w. ]+)>", self._choices, template), regex.MULTILINE)

    def _choices(self, name: regex.Match[str]) -> str:
        phrases = sorted(self.written[name[1]], key=len, reverse=True)
        choices = "|".join(map(regex.escape, phrases)).replace(r"\*", r"\w*").replace("'", "['’]")
        return f"(?i:{choices or '(?!)'})"

    def _set(self, name: str) -> frozenset[str]:
        return frozenset(" ".join(words_of(phrase)) for phrase in self.written[name])

    def _table(self, heading: str) -> dict[str, str]:
        names = [name for name in self.written if name.startswith(f"{heading}.")]
        return {phrase: name.partition(".")[2] for name in names for phrase in self._set(name)}


@cache
def cues_of(languages: tuple[Language, ...] = BUILT_IN) -> Cues:
    return Cues(languages)


def _read(language: Language) -> list[tuple[str, str]]:
    path = Path(language.cue_file) if language.cue_file else Path(__file__).with_name(f"{language.code}.yaml")
    if not language.cue_file and not path.exists():
        return []
    try:
        lists: dict[str, Any] = YAML(typ="safe").load(path)
        nested = {f"{name}.{key}": item[key] for name, item in lists.items() if isinstance(item, dict) for key in item}
        flat = {name: item for name, item in lists.items() if not isinstance(item, dict)} | nested
        return [(name, item if isinstance(item, str) else ",".join(item)) for name, item in flat.items()]
    except (OSError, YAMLError, AttributeError, TypeError):
        raise BadInput(
            f"{path} cannot be read as cue words. It must be YAML, with lines such as `titles: dhr, mevr`."
        ) from None
