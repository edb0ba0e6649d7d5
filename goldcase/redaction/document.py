"""A ticket as one text, so that every detector sees each string beside the others."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex
from presidio_analyzer.nlp_engine import NlpArtifacts

from goldcase.redaction import fields, quotes
from goldcase.redaction.decoding import Decoded, fold
from goldcase.redaction.house_rules import HouseRules
from goldcase.redaction.languages import ENGLISH, Language
from goldcase.redaction.lexicon import Entry, look_up
from goldcase.schemas.ticket import Ticket
from goldcase.schemas.tokens import TOKEN
from goldcase.text import addresses

BETWEEN_STRINGS = "\n\0\n"

# Leaves out both halves of `don't` and the ends of `Ana's` and `I'll`, and keeps `O'Neill` whole.
_WORD = regex.compile(
    r"(?<![\p{L}\p{M}])(?!(?<=\w['’])(?i:s|t|d|m|ll|ve|re)\b)(?:[OoD]['’](?=\p{L}{3}))?\p{L}[\p{L}\p{M}]{0,39}+"
    r"(?![\p{L}\p{M}]|['’][tT]\b)"
)
_SENTENCE_START = regex.compile(r"(?<=(?:\A|[.!?\n:])[\s>\"'(*-]{0,12})")
_IN_SYMBOL = regex.compile(r"(?<=[\d_\\$%=]|\w\.|[\p{Ll}\d]/|::|[^\w\s]/| /)|[\p{L}\p{M}]++(?:[\d_\\=(]|\.\p{Ll}|::)")


@dataclass
class Part:
    """One string of the ticket."""

    start: int
    end: int
    field: fields.Field
    decoded: Decoded
    text: str
    """What the document has of it: all but the lines that it quotes from earlier messages."""
    stretches: list[quotes.Stretch]

    @cached_property
    def is_uncased(self) -> bool:
        """Whether the writer does without capitals, or uses nothing else, so that they say nothing."""
        return len(regex.findall(r"\b\p{Lu}\p{Ll}", self.text)) <= len(self.text) // 600


@dataclass(slots=True, eq=False)
class Word:
    start: int
    end: int
    text: str
    key: str
    """Without case or accents."""
    entry: Entry
    part: Part

    @property
    def is_capitalised(self) -> bool:
        return not self.text[0].islower()


class Document(NlpArtifacts):
    """Presidio hands this to each recognizer, in place of spaCy's analysis."""

    def __init__(self, ticket: Ticket, cut: int, rules: HouseRules) -> None:
        super().__init__([], [], [], [], None, "en")  # type: ignore[arg-type]
        self.ticket, self.cut, self.rules, self.cues = ticket, cut, rules, rules.cues
        self.parts: list[Part] = []
        self._texts: list[str] = []
        fields.rewrite(ticket, cut, self._add_part, self.cues)
        self.text = "".join(self._texts).removesuffix(BETWEEN_STRINGS)
        self._part_starts = [part.start for part in self.parts]
        self.languages: list[tuple[int, Language]] = [(0, ENGLISH)]
        """Where each stretch in one language starts."""
        self.withheld: list[tuple[int, int]] = []
        self.model_chances: dict[str, np.ndarray] = {}
        """By entity, Privacy Filter's chance for each character; its own labels are in lower case. Empty without it."""
        self.name_chances: dict[Word, float] = {}
        self.zones: dict[int, str] = {}
        """By a word's start, the place in the mail's layout that suggests a name."""

    def _add_part(self, text: str, field: fields.Field) -> str:
        start, decoded = self.parts[-1].end + len(BETWEEN_STRINGS) if self.parts else 0, Decoded(text)
        if field.style == "body" and len(decoded.text) >= quotes.SHORTEST_LINE:
            self._texts = ["".join(self._texts)]
            own, stretches = quotes.without_repeats(decoded.text, self._texts[0])
        else:
            own, stretches = decoded.text, [quotes.Stretch(0, start, len(decoded.text))]
        self.parts.append(Part(start, start + len(own), field, decoded, own, stretches))
        self._texts.append(own + BETWEEN_STRINGS)
        return text

    def part_at(self, position: int) -> Part:
        return self.parts[bisect_right(self._part_starts, position) - 1]

    def language_at(self, position: int) -> Language:
        return self.languages[bisect_right(self.languages, position, key=lambda stretch: stretch[0]) - 1][1]

    def before(self, position: int, width: int) -> str:
        return self.text[max(0, position - width) : position]

    def chance(self, entity: str, start: int, end: int) -> float:
        return float(self.model_chances[entity][start:end].mean()) if self.model_chances else 0.0

    def chances(self, entities: Sequence[str], starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """As `chance`, with a row for each stretch and a column for each entity."""
        if not self.model_chances:
            return np.zeros((len(starts), len(entities)))
        sums = [np.concatenate([[0], np.cumsum(self.model_chances[entity], dtype=float)]) for entity in entities]
        return np.column_stack([(total[ends] - total[starts]) / (ends - starts) for total in sums])

    @cached_property
    def mail_addresses(self) -> list[addresses.Address]:
        return addresses.find(self.text)

    @cached_property
    def words(self) -> list[Word]:
        """All but those in tokens, mail addresses and withheld text."""
        hidden = bytearray(len(self.text))
        tokens = [match.span() for match in TOKEN.finditer(self.text)]
        for start, end in [*tokens, *self.withheld, *((one.start, one.end) for one in self.mail_addresses)]:
            hidden[start:end] = b"\1" * (end - start)
        return [
            Word(start, match.end(), match[0], fold(match[0]), look_up(match[0], self.language_at(start)), part)
            for part in self.parts
            for match in _WORD.finditer(self.text, part.start, part.end)
            if not hidden[start := match.start()]
        ]

    @cached_property
    def _word_starts(self) -> list[int]:
        return [word.start for word in self.words]

    def words_in(self, start: int, end: int) -> list[Word]:
        return self.words[bisect_left(self._word_starts, start) : bisect_left(self._word_starts, end)]

    def gap(self, left: Word, right: Word) -> str:
        return self.text[left.end : min(right.start, left.end + 60)]

    def are_joined(self, left: Word, right: Word) -> bool:
        """Whether nothing stands between two words that would end a name."""
        gap = self.gap(left, right)
        return (
            gap in (" ", "  ", "-", "_")
            or (gap in ("'", "’") and left.key == "d")
            or (gap in (". ", ".", ".  ") and (len(left.text) == 1 or left.key == "st"))
        )

    def runs(self, words: list[Word]) -> list[list[Word]]:
        runs: list[list[Word]] = []
        for word in words:
            if runs and self.are_joined(runs[-1][-1], word):
                runs[-1].append(word)
            else:
                runs.append([word])
        return runs

    def starts_sentence(self, position: int) -> bool:
        return bool(_SENTENCE_START.match(self.text, position))

    def is_in_symbol(self, word: Word) -> bool:
        """Whether the word is part of a program's symbol, a path or a link rather than of a sentence."""
        return bool(_IN_SYMBOL.match(self.text, word.start))
