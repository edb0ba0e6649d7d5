"""What redaction knows of one company: its settings and its vocabulary."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import regex

from goldcase.redaction.languages import ENGLISH, Cues, Language, cues_of
from goldcase.redaction.vocabulary import Vocabulary
from goldcase.schemas.settings import Company, Redaction
from goldcase.text.addresses import Address

_IN_TOKEN_OR_ADDRESS = regex.compile(
    r"(?<=@[\w.-]{0,60})|[\w.+-]{0,60}@|(?<=\[[A-Z_]*(?:\d+\.)?)[\w.]*(?<=_\d+(?:\.\w+)?)\]"
)


def phrases(words: Iterable[str]) -> regex.Pattern[str] | None:
    """A pattern for any of the phrases as whole words, in any letter case and however they are wrapped."""
    ordered = sorted({word.strip() for word in words if word.strip()}, key=lambda word: (-len(word), word))
    choices = "|".join(r"[\s>]{1,20}".join(map(regex.escape, word.split())) for word in ordered)
    return regex.compile(rf"(?<![^\W_])(?:{choices})(?![^\W_])", regex.IGNORECASE) if ordered else None


def listed_in(text: str, listed: regex.Pattern[str] | None) -> Iterator[regex.Match[str]]:
    """A listed word does not count inside a token, nor inside a mail address, which goes whole."""
    for match in listed.finditer(text) if listed else ():
        if "@" in match[0] or not _IN_TOKEN_OR_ADDRESS.match(text, match.start()):
            yield match


@dataclass
class HouseRules:
    settings: Redaction = field(default_factory=Redaction)
    company: Company = field(default_factory=Company)
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    root: Path = field(default_factory=Path)
    """The folder from which the settings' paths count."""
    invented: bool = False
    """Whether no one in the tickets is real. Privacy Filter, a large download, is then left out."""

    @cached_property
    def languages(self) -> dict[str, Language]:
        built_in = {code: Language(code) for code in self.settings.languages}
        added = {
            code: Language(code, self._located(one.spacy_model), one.cues and self._located(one.cues))
            for code, one in self.settings.added_languages.items()
        }
        return {"en": ENGLISH} | built_in | added

    @property
    def cues(self) -> Cues:
        return cues_of(tuple(self.languages.values()))

    @cached_property
    def kept(self) -> regex.Pattern[str] | None:
        return phrases([*self.settings.keep, *self.company.addresses])

    @cached_property
    def removed(self) -> regex.Pattern[str] | None:
        return phrases(self.settings.remove)

    @cached_property
    def company_names(self) -> regex.Pattern[str] | None:
        return phrases(self.company.names)

    def is_shared_mailbox(self, address: Address) -> bool:
        """The company's `help@` is public. Its staff's own addresses are personal."""
        is_a_teams = not self.cues.teams.isdisjoint(regex.split(r"[._-]", address.local))
        return self.company.owns(address.host) and is_a_teams and not regex.search(r"\+|\d{3}", address.local)

    def _located(self, name: str) -> str:
        return str(self.root / name) if (self.root / name).exists() else name
