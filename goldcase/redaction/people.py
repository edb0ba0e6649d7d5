"""Joining the words of a name into a mention, and telling which mentions are one person."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from itertools import groupby, pairwise
from typing import Any

import regex
from rapidfuzz.distance import OSA

from goldcase.redaction.document import Document, Word
from goldcase.redaction.lexicon import look_up
from goldcase.redaction.spans import Span

RECENT = 50
"""How many people who share a word are compared, so that a list of thousands stays quick."""

_WRAP = regex.compile(r"\.? {0,2}\n[> \t]{0,20}")
_COMMA = regex.compile(r", {0,2}(?:\n[> \t]{0,20})?")
_IN_A_LIST = ("sender", "recipient", "display name")


@cache
def _nicknamer() -> Any:
    from nicknames import NickNamer

    return NickNamer()


@lru_cache(maxsize=20_000)
def nicknames_of(name: str) -> frozenset[str]:
    return frozenset({*_nicknamer().nicknames_of(name), *_nicknamer().canonicals_of(name)})


@dataclass(eq=False)
class Person:
    number: int
    given: str
    family: str
    middle: str = ""
    """The initial of a middle name."""
    names: set[str] = field(default_factory=set)
    seen: dict[str, int] = field(default_factory=dict)
    """When the person was last mentioned, by zone; the empty zone counts every mention."""


@dataclass
class Mention:
    words: list[Word]
    keys: list[str]
    """Given name first, initials included, particles left out."""
    zone: str
    has_title: bool = False
    person: Person | None = None

    @property
    def names(self) -> list[str]:
        return [key for key in self.keys if len(key) > 1] or self.keys


def join_people(document: Document, spans: list[Span]) -> list[Span]:
    """The same spans, but with one for each mention of a person, or each line of one, and with their identities."""
    by_word = {
        words[0]: span
        for span in spans
        if span.entity_type == "PERSON" and (words := document.words_in(span.start, span.end))
    }
    pairs = {pair for mention in _mentions(document, list(by_word), set()) for pair in pairwise(mention.names)}
    # An address such as `ilse.varnock@` tells apart mentions that share a name.
    from_mailboxes = [
        names
        for address in document.mail_addresses
        if len(names := regex.findall(r"\p{L}{2,}", address.local)) == 2 and document.cues.teams.isdisjoint(names)
    ]
    mentions = _mentions(document, list(by_word), pairs | {(given, family) for given, family in from_mailboxes})
    directory = Directory()
    for mention in mentions:
        if len(mention.names) > 1:
            mention.person = directory.with_full_name(mention)
    for names in from_mailboxes:
        directory.with_full_name(Mention([], names, ""))
    named = set(by_word.values())
    joined = [span for span in spans if span not in named]
    for time, mention in enumerate(mentions, 1):
        person = mention.person or directory.with_part_of_name(mention)
        person.seen[mention.zone] = person.seen[""] = time
        # One span for each line, so that the line breaks and quote marks of a wrapped name stay.
        for line in _lines(document, mention.words):
            start, end = by_word[line[0]].start, by_word[line[-1]].end
            best = max((by_word[word] for word in line), key=lambda span: span.score)
            joined.append(
                replace(
                    best,
                    start=start,
                    end=end,
                    value=document.text[start:end],
                    identity=str(person.number),
                    form=_form(line, person),
                )
            )
    return sorted(joined, key=lambda span: span.start)


def _lines(document: Document, words: list[Word]) -> list[list[Word]]:
    return [
        list(line) for _, line in groupby(words, lambda word: document.text.count("\n", words[0].start, word.start))
    ]


class Directory:
    def __init__(self) -> None:
        self._count = 0
        self._by_name: dict[str, list[Person]] = defaultdict(list)

    def with_full_name(self, mention: Mention) -> Person:
        names, middle = mention.names, mention.keys[1][0] if len(mention.keys) > 2 else ""
        candidates = [person for name in names for person in self._by_name[name][-RECENT:]]
        for person in sorted(candidates, key=lambda person: -len(person.names & set(names))):
            # A shared middle name or a second surname must not make a couple, or two sisters, one person.
            same_family = (
                _alike(names[-1], person.family)
                or names[-1] in person.names - {person.given}
                or person.family in names[1:]
            )
            is_same = set(names) == person.names or (same_family and _same_given(names[0], person.given))
            if is_same and (not middle or person.middle in ("", middle)):
                person.middle = person.middle or middle
                return self._file(person, names)
        return self._add(names[0], names[-1], names, middle)

    def with_part_of_name(self, mention: Mention) -> Person:
        name, keys = mention.names[0], mention.keys
        letters = "".join(keys)
        if len(name) == 1 or (len(name) <= 3 and not self._by_name[name] and not look_up(name).given):
            candidates = self._by_name[f"{letters[0]}.{letters[-1] if len(letters) > 1 else ''}"][-RECENT:]
        else:
            candidates = self._by_name[name][-RECENT:] or [
                person for person in self._by_name[f"{name[0]}."][-RECENT:] if _same_given(name, person.given)
            ]
            if len(keys) > 1:
                # `J. Smith` and `John S.` are not every Smith and John.
                letter = keys[0 if len(keys[0]) == 1 else -1][0]
                candidates = [
                    person
                    for person in candidates
                    if len(person.names) < 2 or any(other[0] == letter for other in person.names - {name})
                ]
        if mention.zone == "recipient":
            # No one stands twice in one list of recipients.
            candidates = [person for person in candidates if not (len(person.names) > 1 and "recipient" in person.seen)]
        if not candidates:
            is_family = mention.has_title or (len(keys[0]) == 1 and len(name) > 1)
            return self._add(keys[0] if len(keys) > 1 or not is_family else "", name if is_family else "", [name])
        role, other_role = {"sign-off": ("sender", "recipient"), "greeting": ("recipient", "sender")}.get(
            mention.zone, ("", "")
        )
        return max(
            candidates,
            key=lambda person: (
                (person.family if mention.has_title else person.given) == name,
                person.seen.get(role, 0),
                not (role and person.seen.get(other_role)),
                person.seen.get("", 0),
                -person.number,
            ),
        )

    def _add(self, given: str, family: str, names: list[str], middle: str = "") -> Person:
        self._count += 1
        person = Person(self._count, given, family, middle)
        for initials in {f"{given[:1]}.{family[:1]}", f"{given[:1]}."} | {
            f"{name[0]}." for name in nicknames_of(given)
        }:
            self._by_name[initials].append(person)
        return self._file(person, names)

    def _file(self, person: Person, names: list[str]) -> Person:
        for name in set(names) - person.names:
            self._by_name[name].append(person)
        person.names.update(names)
        return person


def _same_given(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    # `Dan` shortens `Daniel`; `Daniel` does not shorten `Daniela`.
    shortens = len(short) >= 3 and long.startswith(short) and len(long) - len(short) > 1
    return one == other or other in nicknames_of(one) or shortens or _alike(one, other)


def _alike(one: str, other: str) -> bool:
    """The same, but for a slip. Two names that both exist are two names."""
    is_near = min(len(one), len(other)) > 4 and OSA.distance(one, other) <= 1
    return one == other or (is_near and min(look_up(one).zipf, look_up(other).zipf) == 0)


def _mentions(document: Document, words: list[Word], pairs: set[tuple[str, str]]) -> list[Mention]:
    runs: list[list[Word]] = []
    for word in words:
        if runs and _goes_on(document, runs[-1], word, pairs):
            runs[-1].append(word)
        else:
            runs.append([word])
    mentions: list[Mention] = []
    may_be_family = False
    for run in runs:
        keys = [word.key for word in run if word.key not in document.cues.particles] or [word.key for word in run]
        if may_be_family and _is_reversed(document, mentions[-1], run, pairs):
            mentions[-1].words += run
            mentions[-1].keys[:0] = keys
            may_be_family = False
        else:
            zone = document.zones.get(run[0].start, "")
            mentions.append(Mention(run, keys, "sender" if zone == "record" else zone, has_title=zone == "title"))
            may_be_family = True
    return mentions


def _goes_on(document: Document, run: list[Word], word: Word, pairs: set[tuple[str, str]]) -> bool:
    last, gap = run[-1], document.gap(run[-1], word)
    names = [one.key for one in run if len(one.key) > 1]
    if len(run) >= 7 or (gap == "  " and len(names) > 1):
        return False
    if document.are_joined(last, word) or gap == ".":
        return True
    is_a_full_line = "\n" not in document.before(last.start, 45) and last.part is word.part and not last.entry.family
    in_header = document.zones.get(last.start) == document.zones.get(word.start) in _IN_A_LIST
    return (
        bool(_WRAP.fullmatch(gap))
        and len(names) == 1
        and ((names[0], word.key) in pairs or in_header or is_a_full_line)
    )


def _is_reversed(document: Document, family: Mention, given: list[Word], pairs: set[tuple[str, str]]) -> bool:
    """Whether two runs around a comma are `Varnock, Ilse` rather than two people in a list."""
    if not _COMMA.fullmatch(document.gap(family.words[-1], given[0])):
        return False
    if (given[0].key, family.names[0]) in pairs:
        return True
    before, after = document.before(family.words[0].start, 8), document.text[given[-1].end : given[-1].end + 12]
    is_single = sum(len(word.key) > 1 for word in given) <= 1
    reads_reversed = is_single and len(family.names) == 1 and given[0].entry.given and not family.words[0].entry.given
    if family.zone not in _IN_A_LIST:
        return reads_reversed and not after.startswith((",", " and"))
    # Where commas also part the people, only the words themselves can tell.
    is_enclosed = not regex.search(r",[\s>]*\Z", before) and regex.match(r"\.?[ \t]*(?:[;\"'<(\[]|\n|$| )", after)
    has_other_marks = regex.search(r"[;\"'][\s>]*\Z", before) or regex.match(r"\.? ?[;\"']", after)
    return bool(reads_reversed or (is_enclosed and (has_other_marks or (is_single and len(family.names) == 1))))


def _form(line: list[Word], person: Person) -> str:
    if not (person.given and person.family):
        return ""
    key = line[0].key
    is_initials = len(line) == 1 and len(key) <= 3 and key[0] + key[-1] == person.given[0] + person.family[0]
    if all(len(word.key) == 1 for word in line) or (is_initials and key not in person.names):
        return "initials"
    return "" if len(line) > 1 else "last" if key == person.family else "first"
