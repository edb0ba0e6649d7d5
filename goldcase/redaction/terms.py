"""The words of a passage, as the name finders see them."""

from bisect import bisect_left
from dataclasses import dataclass

import regex

from goldcase.redaction.lexicon import Word, look_up
from goldcase.redaction.passage import Passage, fold, remembered
from goldcase.redaction.vocabulary import NEVER_NAMES

# Leaves out both halves of `don't` and the ends of `Ana's` and `I'll`, and keeps `O'Neill` whole.
_WORD = regex.compile(
    r"(?<![\p{L}\p{M}])(?!(?<=\w['’])(?i:s|t|d|m|ll|ve|re)\b)(?:[OoD]['’](?=\p{L}{3}))?\p{L}[\p{L}\p{M}]{0,39}+(?![\p{L}\p{M}]|['’][tT]\b)"
)
_KISSES = frozenset("x xx XX Xx xo xoxo".split())


@dataclass(slots=True)
class Term:
    start: int
    end: int
    text: str
    key: str
    word: Word
    recognizer: str = ""
    """What found this word to be part of a name; empty while nothing has."""
    score: float = 0
    zone: str = ""
    """The part of the mail that it stands in: sender, recipient, greeting or sign-off."""
    barred: bool = False

    @property
    def capitalised(self) -> bool:
        return not self.text[0].islower()

    @property
    def is_initial(self) -> bool:
        return len(self.text) == 1 and self.text.isupper()

    @property
    def is_kiss(self) -> bool:
        return self.text in _KISSES

    def __post_init__(self) -> None:
        self.barred = self.key in NEVER_NAMES or self.key.endswith("xxx") or self.is_kiss

    def name(self, recognizer: str, score: float, zone: str = "") -> None:
        if not self.recognizer:
            self.recognizer, self.score = recognizer, score
        self.zone = self.zone or zone


class Terms:
    """The words of one passage that no recognizer has claimed."""

    def __init__(self, passage: Passage) -> None:
        self.passage, self.text = passage, passage.text
        self.all = [
            Term(start, end, text, key, look_up(text, passage.language_at(start)))
            for start, end, text, key in (() if passage.is_taken else _words(passage.text))
            if passage.is_free(start, end)
        ]
        self._starts = [term.start for term in self.all]
        capitals = sum(term.text.istitle() and len(term.text) > 1 for term in self.all)
        self.uncased = passage.style == "body" and capitals <= len(self.all) // 100
        """Whether the writer does without capitals, so that their absence says nothing."""

    def within(self, start: int, end: int) -> list[Term]:
        return self.all[bisect_left(self._starts, start) : bisect_left(self._starts, end)]

    def gap(self, left: Term, right: Term) -> str:
        return self.text[left.end : min(right.start, left.end + 60)]

    def runs(self, start: int, end: int) -> list[list[Term]]:
        """The stretches of words with nothing between them that would end a name."""
        found: list[list[Term]] = []
        for term in self.within(start, end):
            if found and joins(found[-1][-1], self.gap(found[-1][-1], term)):
                found[-1].append(term)
            else:
                found.append([term])
        return found

    def in_code(self, term: Term) -> bool:
        """Whether the word is part of a symbol, path or address rather than of a sentence."""
        if (
            term.word.namelike
            and term.text.istitle()
            and self.text[term.end : term.end + 1] in "_/"
            and not self.text[term.start - 1 : term.start].isalnum()
        ):
            return False
        return bool(
            _CODE_BEFORE.search(self.text[max(0, term.start - 2) : term.start])
            or _CODE_AFTER.match(self.text, term.end)
        )

    def starts_sentence(self, term: Term) -> bool:
        return bool(
            _SENTENCE_START.search(
                "\n" + self.passage.before(term.start, 12) if term.start < 12 else self.passage.before(term.start, 12)
            )
        )


@remembered
def _words(text: str) -> list[tuple[int, int, str, str]]:
    return [(*match.span(), match[0], fold(match[0])) for match in _WORD.finditer(text)]


_CODE_BEFORE = regex.compile(r"(?:[\d_\\$%=]|\w[./]|::|[^\w\s]/| /)\Z")
_CODE_AFTER = regex.compile(r"[\d_\\=]|\.\p{Ll}|::|\(")
_SENTENCE_START = regex.compile(r"[.!?\n:][\s>\"'(*-]*$")


def joins(left: Term, gap: str) -> bool:
    return (
        gap in (" ", "  ", "-")
        or (gap == "_" and left.word.given and not left.word.ordinary)
        or (gap in (". ", ".", ".  ") and (len(left.text) == 1 or left.key in ("st", "mc")))
    )
