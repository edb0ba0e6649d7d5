"""A text as sentences of words and values, in which a word's clause and whether it is denied can be looked up."""

import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

import Stemmer

from goldcase.evaluation.wording import markup, values
from goldcase.evaluation.wording.values import Value

Stance = Literal["stated", "denied", "unclear"]
VALUE = "#"
"""Stands among a sentence's words for each value."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


NEGATORS = word_set("not no never non nothing none neither nor without unable instead rather ineligible")
CONDITIONS = word_set("if once when whenever unless until whether provided assuming")
DETERMINERS = word_set("a an the your our their its this that these those any my another some all both each")
AUXILIARIES = word_set("have has had be been being am is are was were do does did get got gets")
MODALS = word_set("will shall should would can could may might must")
PRONOUNS = word_set("i we you it they he she me us them there everything")
PREPOSITIONS = word_set(
    "to for of on in at by with from about as into onto via through within after before past beyond outside over under "
    "than per up out off back since during regarding"
)
_ADVERBS = word_set("just now already also yet still longer even ever again therefore today please so too very indeed")
FUNCTION_WORDS = frozenset().union(
    NEGATORS, CONDITIONS, DETERMINERS, AUXILIARIES, MODALS, PRONOUNS, PREPOSITIONS, _ADVERBS, {VALUE},
    word_set("and or but because which who what how why where here then only more other"),
)  # fmt: skip
_OPENS_CLAUSE = CONDITIONS | word_set("but because although though however while whereas which")
_JOINTS = _OPENS_CLAUSE | word_set("and as so since")
_STARTS_SUBJECT = word_set("i we you it they there your the our this that a an")
# A negation reaches through these: `there is no limit of 30 days`.
_TRANSPARENT = (
    DETERMINERS
    | AUXILIARIES
    | _ADVERBS
    | word_set("of such to you it limit limited window deadline true take last kept for")
)
# It stops at these, which place something else: `no refund after 30 days`, `no need to call to get a refund`.
_ENDS_NEGATION = word_set(
    "after within past beyond outside over than inside under before during exceed exceeds meet and need worry worries "
    "hesitate forget only problem wait doubt later"
)
_HOLDING = word_set("appli possibl avail exist option matter count")
_REPORTS = word_set("ask asked asking want wanted like request requested requesting mention mentioned hoping expected")

_PAST = dict(
    pair.split(":")
    for pair in "sent:send resent:resend made:make paid:pay repaid:repay gave:give given:give took:take taken:take "
    "put:put set:set reset:reset done:do went:go gone:go froze:freeze frozen:freeze held:hold withdrew:withdraw "
    "withdrawn:withdraw wrote:write written:write found:find told:tell sold:sell bought:buy split:split undone:undo "
    "left:leave cut:cut".split()
)
_STEMMER = Stemmer.Stemmer("english")
_SENTENCE_END = re.compile(r"(?<=[.!?])[\"')]* (?=\S)")
_ABBREVIATION = re.compile(r"\b(?:e\.g|i\.e|[ap]\.m|approx|mrs?|ms|dr|vs|incl|est)\.$")
_BEFORE_FIGURE = re.compile(r"\b(?:no|nr|rs|ref|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\.$")
_WORD = re.compile(r"[^\W_]+|[,;:|]| - ")
_NUMBER_SIGN = re.compile(r"#(?! ?[\w\[]*\d)(?!\w)")
_LONGEST_SENTENCE = 600
_PAUSES = frozenset({",", ";", ":", "|", " - "})


@lru_cache(2**15)
def stem(word: str) -> str:
    return str(_STEMMER.stemWord(_PAST.get(word, word)))


def stems(words: Iterable[str]) -> frozenset[str]:
    """Of the words that carry meaning."""
    return frozenset(map(stem, frozenset(words) - FUNCTION_WORDS))


def overlap(ones: Iterable[str], others: frozenset[str]) -> set[str]:
    """Those of `others` that are among `ones`, or start alike, as `bag` and `baggag` or `deliv` and `deliveri` do."""
    return {
        other
        for one in ones
        for other in others
        if one[:3] == other[:3]
        and (one == other or (len(one) > 2 and (other.startswith(one) or one.startswith(other))))
    }


@lru_cache(2**15)
def is_past(word: str) -> bool:
    return word in _PAST or (word.endswith("ed") and len(word) > 4 and not word.endswith("eed"))


@lru_cache(2**15)
def is_adverb(word: str) -> bool:
    return word in _ADVERBS or (word.endswith("ly") and not word.endswith("ply"))


@dataclass(eq=False, slots=True)
class Sentence:
    """Shared by every text that has it, so never changed."""

    words: list[str]
    values: dict[int, Value]
    """By their place among the words."""
    pauses: frozenset[int]
    """The places that follow a comma or the like."""
    mark: str
    """Its last character."""
    vocabulary: frozenset[str] = field(init=False)
    topic: frozenset[str] = field(init=False)
    clauses: list[range] = field(init=False)

    def __post_init__(self) -> None:
        self.vocabulary = frozenset(self.words)
        self.topic = frozenset(map(stem, self.vocabulary - FUNCTION_WORDS))
        starts = sorted({0, *self.pauses, *filter(self._opens_clause, self._joints())} - {len(self.words)})
        self.clauses = list(map(range, starts, [*starts[1:], len(self.words)]))

    def _joints(self) -> list[int]:
        return [place for place, word in enumerate(self.words) if word in _JOINTS]

    def _opens_clause(self, place: int) -> bool:
        is_comparison = self.words[place - 2 : place] in (["as", "soon"], ["as", "long"])
        has_subject = not _STARTS_SUBJECT.isdisjoint(self.words[place + 1 : place + 2])
        return self.words[place] in _OPENS_CLAUSE or (has_subject and not is_comparison)

    def clause(self, place: int) -> range:
        for clause in self.clauses:
            if place < clause.stop:
                break
        return clause

    def before(self, place: int) -> list[str]:
        """The words of its clause that come before a place."""
        return self.words[self.clause(place).start : place]

    def after(self, place: int) -> list[str]:
        return self.words[place + 1 : self.clause(place).stop]

    def is_asked(self, place: int) -> bool:
        """Whether the place is in a question. `I have sent it, is that all?` asks only at its end."""
        return self.mark == "?" and (place in self.clauses[-1] or self.words[0] in AUXILIARIES | MODALS)

    def is_conditional(self, place: int) -> bool:
        before = self.before(place)
        opens_with = before[0] if before else ""
        return has_condition(before) or opens_with in ("after", "before", "should")

    def stance(self, start: int, end: int) -> Stance:
        """Whether the sentence states what stands from `start` up to `end`, or denies it."""
        before, after = self.before(start), self.after(end - 1)
        is_direct = True
        for word in reversed(before):
            if word in _ENDS_NEGATION or (word == "been" and self.words[start] == VALUE):
                break
            if word in NEGATORS:
                return (
                    "denied" if (is_direct or before[-1] == "any") and word not in ("instead", "rather") else "unclear"
                )
            if word in _REPORTS and _speaker(before[: before.index(word)]) in ("you", "your"):
                return "unclear"
            is_direct = is_direct and (word in _TRANSPARENT or is_adverb(word))
        # `The 30-day limit does not apply`, `a full refund is not possible`
        negator = next((at for at, word in enumerate(after[:5]) if word in NEGATORS), None)
        if negator and stems(after[negator + 1 : negator + 4]) & _HOLDING and AUXILIARIES.isdisjoint(before):
            return "denied"
        if negator and all(word in DETERMINERS or word in _OPENS_CLAUSE or is_adverb(word) for word in before):
            return "unclear"
        return "unclear" if is_past(self.words[start]) and self.is_conditional(start) else "stated"


def _speaker(words: list[str]) -> str:
    return next((word for word in reversed(words) if word in ("i", "we", "you", "your")), "")


def has_condition(words: list[str]) -> bool:
    is_compared = "as" in words and any(cue in " ".join(words) for cue in ("as soon as", "as long as"))
    return is_compared or not CONDITIONS.isdisjoint(words)


def read(text: str) -> list[Sentence]:
    return [sentence for paragraph in markup.paragraphs(text) for sentence in _paragraph(paragraph)]


@lru_cache(2**13)
def _paragraph(text: str) -> list[Sentence]:
    pieces = [""]
    for piece in _SENTENCE_END.split(text):
        ending = pieces[-1][-8:]
        if _ABBREVIATION.search(ending) or (piece[0].isdigit() and _BEFORE_FIGURE.search(ending)):
            pieces[-1] += f" {piece}"
        else:
            pieces.append(piece)
    parts = (part for piece in pieces[1:] for part in _in_parts(piece))
    return [sentence for sentence in map(_sentence, parts) if sentence.words]


def _in_parts(text: str) -> list[str]:
    """Reading a sentence takes time that grows with the square of its length, so an endless one is cut up."""
    return [text] if len(text) <= _LONGEST_SENTENCE else textwrap.wrap(text, _LONGEST_SENTENCE, break_on_hyphens=False)


@lru_cache(2**13)
def _sentence(text: str) -> Sentence:
    words: list[str] = []
    found, pauses = {}, set()
    for part in values.split(values.in_digits(_NUMBER_SIGN.sub(" number", text))):
        if isinstance(part, Value):
            found[len(words)] = part
            words.append(VALUE)
            continue
        for word in _WORD.findall(part):
            if word in _PAUSES:
                pauses.add(len(words))
            else:
                words.append(word)
    return Sentence(words, found, frozenset(pauses), text.rstrip("\"') ")[-1:])


def is_english(text: list[Sentence]) -> bool:
    """A fair share of any English text is function words. A few words are too few to tell."""
    words = [word for sentence in text for word in sentence.words if word != VALUE]
    return len(words) < 6 or sum(word in FUNCTION_WORDS and len(word) > 1 for word in words) >= len(words) / 6
