"""Grouping name words into mentions, and telling which mentions are one person."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import Any

import regex
from rapidfuzz.distance import OSA

from goldcase.redaction.lexicon import look_up
from goldcase.redaction.passage import Span, fold
from goldcase.redaction.terms import Term, Terms, joins
from goldcase.redaction.vocabulary import MAILBOX, PARTICLES, TITLES

_WRAP = regex.compile(r"\.? {0,2}\n[> \t]{0,20}")
_COMMA = regex.compile(r", {0,2}(?:\n[> \t]{0,20})?")
_BETWEEN_WORDS = regex.compile(r"\W+")
_MAILBOX_NAME = regex.compile(r"(\p{L}{2,})[._](?:\p{L}?[._])?(\p{L}{2,})\d*@")


@cache
def _nicknamer() -> Any:
    from nicknames import NickNamer

    return NickNamer()


def nicknames_of(name: str) -> set[str]:
    return {*_nicknamer().nicknames_of(name), *_nicknamer().canonicals_of(name)}


@dataclass(eq=False)
class Person:
    number: int
    given: str
    family: str
    words: set[str]
    seen: dict[str, int] = field(default_factory=dict)
    """When the person was last mentioned, by zone; the empty zone counts every mention."""


@dataclass
class Mention:
    terms: Terms
    position: int
    parts: list[Term]
    words: list[str]
    """Given name first, initials included."""
    zone: str
    person: Person | None = None

    @property
    def full_words(self) -> list[str]:
        return [word for word in self.words if len(word) > 1 and word not in PARTICLES] or self.words


def claim_people(passages: list[Terms]) -> None:
    passages = [terms for terms in passages if terms.passage.spans or any(term.recognizer for term in terms.all)]
    pairs = {pair for terms in passages for mention in _mentions(terms, set()) for pair in pairwise(mention.full_words)}
    pairs |= {(mention.words[0], mention.words[1]) for terms in passages for mention in _mailbox_mentions(terms)}
    mentions = [
        mention
        for terms in passages
        for mention in sorted([*_mentions(terms, pairs), *_mailbox_mentions(terms)], key=lambda found: found.position)
    ]
    directory = Directory()
    for mention in sorted(mentions, key=lambda mention: not mention.parts):
        if len(mention.full_words) > 1:
            mention.person = directory.with_full_name(mention.full_words)
    for time, mention in enumerate(mentions, 1):
        person = mention.person or directory.with_part_of_name(mention)
        person.seen[mention.zone] = person.seen[""] = time
        _claim(mention, person)


class Directory:
    def __init__(self) -> None:
        self._count = 0
        self._by_word: dict[str, list[Person]] = defaultdict(list)

    def with_full_name(self, words: list[str]) -> Person:
        candidates = [person for word in words for person in self._by_word[word][-50:]]
        for person in sorted(candidates, key=lambda person: -len(person.words & set(words))):
            # A shared middle name or a second surname must not make a couple, or two sisters, one person.
            same_ends = _same_given(words[0], person.given) and (
                _alike(words[-1], person.family)
                or words[-1] in person.words - {person.given}
                or person.family in words[1:]
            )
            if (
                same_ends
                or set(words) <= person.words
                or (len(person.words) > 1 and set(words) >= person.words and len(words) < 4)
            ):
                self._file(person, words)
                return person
        return self._add(words[0], words[-1], words)

    def with_part_of_name(self, mention: Mention) -> Person:
        word, initials = mention.full_words[0], "".join(mention.words)
        if all(len(part) == 1 for part in mention.words) or (
            len(word) <= 3 and not self._by_word[word] and not look_up(word).given
        ):
            candidates = self._by_word[f"{initials[0]}.{initials[-1] if len(initials) > 1 else ''}"][-50:]
        else:
            candidates = (
                self._by_word[word][-50:]
                or [
                    person
                    for name in sorted(nicknames_of(word))
                    for person in self._by_word[name][-50:]
                    if person.given == name
                ]
                or [person for person in self._by_word[f"{word[0]}."][-50:] if _same_given(word, person.given)]
            )
            if len(mention.words) > 1:
                leading = len(mention.words[0]) == 1
                letter = mention.words[0 if leading else -1][0]
                candidates = [
                    person
                    for person in candidates
                    if not (other := person.given if leading else person.family)
                    or other[0] == letter
                    or any(known[0] == letter and known != word for known in person.words)
                ]
        if not candidates:
            is_family = _has_title(mention) or (len(mention.words[0]) == 1 and len(word) > 1)
            return self._add(
                mention.words[0] if len(mention.words) > 1 or not is_family else "", word if is_family else "", [word]
            )
        role = {"sign-off": "sender", "greeting": "recipient"}.get(mention.zone, "")
        titled = _has_title(mention)
        return max(
            candidates,
            key=lambda person: (
                (person.family if titled else person.given) == word,
                person.seen.get(role, 0),
                not (role and person.seen.get("sender" if role == "recipient" else "recipient")),
                person.seen.get("", 0),
                -person.number,
            ),
        )

    def _add(self, given: str, family: str, words: list[str]) -> Person:
        self._count += 1
        person = Person(self._count, given, family, set())
        self._file(person, words)
        for initials in {f"{given[:1]}.{family[:1]}", f"{given[:1]}."}:
            self._by_word[initials].append(person)
        return person

    def _file(self, person: Person, words: list[str]) -> None:
        for word in set(words) - person.words:
            self._by_word[word].append(person)
        person.words.update(words)


def _same_given(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    # `Dan` shortens `Daniel`; `Daniel` does not shorten `Daniela`.
    shortens = len(short) >= 3 and long.startswith(short) and len(long) - len(short) > 1
    return (
        one == other
        or other in nicknames_of(one)
        or shortens
        or (_alike(one, other) and not (look_up(one).given and look_up(other).given))
    )


def _alike(one: str, other: str) -> bool:
    return one == other or (min(len(one), len(other)) > 4 and OSA.distance(one, other) <= 1)


def _has_title(mention: Mention) -> bool:
    return _BETWEEN_WORDS.split(mention.terms.passage.before(mention.position, 12).lower().rstrip(". "))[-1] in TITLES


def _mailbox_mentions(terms: Terms) -> list[Mention]:
    """People known only from an address such as `ilse.varnock@`; they tell apart mentions that share a name."""
    zone = terms.passage.style if terms.passage.style in ("sender", "recipient") else ""
    return [
        Mention(terms, span.start, [], [fold(match[1]), fold(match[2])], zone)
        for span in terms.passage.spans
        if span.kind == "EMAIL" and (match := _MAILBOX_NAME.match(span.value)) and not MAILBOX & {match[1], match[2]}
    ]


def _mentions(terms: Terms, pairs: set[tuple[str, str]]) -> list[Mention]:
    runs: list[list[Term]] = []
    for term in terms.all:
        if not term.recognizer:
            continue
        last = runs[-1][-1] if runs else None
        gap = terms.gap(last, term) if last else ""
        if (
            last
            and len(runs[-1]) < 7
            and (joins(last, gap) or gap in ("_", ".") or (_WRAP.fullmatch(gap) and _wraps(runs[-1], term, pairs)))
        ):
            runs[-1].append(term)
        else:
            runs.append([term])
    mentions: list[Mention] = []
    may_be_family = False
    for run in runs:
        words = [term.key for term in run]
        if may_be_family and _is_reversed(terms, mentions[-1], run, pairs):
            mentions[-1].parts += run
            mentions[-1].words[:0] = words
            may_be_family = False
            continue
        mentions.append(Mention(terms, run[0].start, run, words, next((term.zone for term in run if term.zone), "")))
        may_be_family = True
    return mentions


def _wraps(run: list[Term], term: Term, pairs: set[tuple[str, str]]) -> bool:
    words = [part.key for part in run if len(part.key) > 1]
    in_header = run[-1].zone == term.zone == "recipient" or run[-1].recognizer == term.recognizer == "attribution"
    return len(words) == 1 and ((words[0], term.key) in pairs or term.recognizer == "rest of name" or in_header)


def _is_reversed(terms: Terms, family: Mention, given: list[Term], pairs: set[tuple[str, str]]) -> bool:
    """Whether two runs around a comma are `Varnock, Ilse` rather than two people in a list."""
    if not _COMMA.fullmatch(terms.gap(family.parts[-1], given[0])):
        return False
    if (given[0].key, family.full_words[0]) in pairs:
        return True
    after = terms.text[given[-1].end : given[-1].end + 12]
    single = len([term for term in given if len(term.key) > 1]) <= 1
    closed = bool(regex.match(r"\.?[ \t]*(?:[;\"'<(\[]|\n|$)", after))
    hyphenated = len(family.full_words) == 2 and terms.gap(*family.parts[-2:]) == "-"
    if family.zone in ("sender", "recipient") or family.parts[0].recognizer in ("header", "display name"):
        if len(family.full_words) == 1 or hyphenated:
            return single or closed
        return single and closed and not terms.passage.before(family.position, 2).startswith(",")
    return (
        len(family.full_words) == 1
        and single
        and not family.parts[0].word.given
        and given[0].word.given
        and not after.startswith((",", " and"))
    )


def _claim(mention: Mention, person: Person) -> None:
    """One span per line, so that the line breaks and quote marks of a wrapped name stay."""
    lines: list[list[Term]] = []
    for term in mention.parts:
        if lines and "\n" not in mention.terms.gap(lines[-1][-1], term):
            lines[-1].append(term)
        else:
            lines.append([term])
    for line in lines:
        best = max(line, key=lambda term: term.score)
        span = Span(
            line[0].start, line[-1].end, "PERSON", best.recognizer, best.score, str(person.number), _form(line, person)
        )
        mention.terms.passage.claim(span)


def _form(line: list[Term], person: Person) -> str:
    if not (person.given and person.family):
        return ""
    if all(len(term.key) == 1 for term in line) or (
        len(line) == 1
        and len(line[0].key) <= 3
        and line[0].key[0] + line[0].key[-1] == person.given[0] + person.family[0]
        and line[0].key not in person.words
    ):
        return "initials"
    if len(line) > 1:
        return ""
    return "last" if line[0].key == person.family else "first"
