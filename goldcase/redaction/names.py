"""Deciding which words of a ticket are names, from layout, word lists and the models together."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import regex

from goldcase.redaction import structure
from goldcase.redaction.lexicon import is_slip, look_up
from goldcase.redaction.people import nicknames_of
from goldcase.redaction.taggers import Opinion
from goldcase.redaction.terms import Term, Terms, joins
from goldcase.redaction.verdicts import OBJECT_FOLLOWS, is_doubtful, is_everyday_use, names_a_thing, verdict
from goldcase.redaction.vocabulary import (
    GOODS,
    JOB_WORDS,
    MAILBOX,
    MONTHS,
    NEVER_NAMES,
    PARTICLES,
)

ASKED_PER_WORD = 2

_SUBJECT_OF_VERB = regex.compile(
    r"[ \t]*(?:[,:-]|['’]s|\n|$|(?:and|said|says|wrote|is|has|was|had|will|would|told|asked|called)\b)"
)
_TIME_WORD_BEFORE = regex.compile(
    r"(?i)\b(?:in|of|since|until|till|last|next|this|early|late|mid|during|before|after|through)[ -]$"
)
_PERSON_VERB_BEFORE = regex.compile(
    r"(?i)\b(?:ask|asked|tell|told|thanks|this is|i am|i'm|im|it's|name is|from|cc|call|contact),? $"
)
_SIGN_OFF_BEFORE = regex.compile(r"(?:^|\n|[.!?] )[>\s~-]*$")
_SIGN_OFF_AFTER = regex.compile(r"(?i)(?:[ .,!]|\b[xo]{1,6}\b|[:;]-?[)D]|<3|\p{So}){0,12}(?:\n|$)")
_LAST_LETTERS = regex.compile(r"(?m)(?:^[> \t]{0,40}[-~/]{0,2} ?|(?<=[,.!?)-] {1,3})-?)((?:\p{L}\.? ?){1,3})[ \t]*$")
_FIRM = regex.compile(r"(?<=\w@)[\w.-]{3,80}")
_WRAP = regex.compile(r" ?\n[> \t]{0,20}")


class NameFinder:
    """Works on all passages of one ticket at once, since a name found in one place is a name in the others."""

    def __init__(self, passages: list[Terms]) -> None:
        self.passages = passages
        self.known: set[str] = set()
        self._lower_case = {
            term.key for terms in passages if not terms.uncased for term in terms.all if term.text.islower()
        }
        self._mailboxes = list(dict.fromkeys(self._mailbox_names()))
        firms = {label for terms in passages for host in _FIRM.findall(terms.text) for label in host.lower().split(".")}
        for terms in passages:
            for term in terms.all:
                term.barred |= term.key in firms and not term.word.namelike and not term.word.unknown
            structure.find_by_layout(terms)
        self._learn_from_mailboxes()
        self._settle()
        self.questions = self._choose_questions()

    def hear(self, opinions: dict[int, Opinion]) -> None:
        for terms, asked in self.questions:
            for term in asked:
                if score := self.judge(terms, term, opinions[id(term)]):
                    term.name("models", round(min(score, 0.99), 2))
        self._settle()
        self._name_initials_and_handles()

    def judge(self, terms: Terms, term: Term, opinion: Opinion) -> float:
        """The term's score as a name, or 0 if it is none."""
        score = verdict(term, opinion, terms, term.key in self._lower_case)
        return score if score >= 0.5 and not names_a_thing(terms, term) else 0

    def _mailbox_names(self) -> Iterator[str]:
        for terms in self.passages:
            for span in terms.passage.spans:
                if span.kind in ("EMAIL", "USERNAME") and span.recognizer != "link owner":
                    yield regex.split(r"@| at | en ", span.value.lower())[0]

    def _learn_from_mailboxes(self) -> None:
        """`ilse.varnock@` names her; `ivarnock@` vouches for a `Varnock` that is written somewhere."""
        ends = set()
        for mailbox in self._mailboxes:
            parts = [part for part in regex.findall(r"\p{L}{3,}", mailbox) if part not in NEVER_NAMES]
            if any(part in MAILBOX for part in parts):
                continue
            if any(look_up(part).namelike or (len(parts) > 1 and look_up(part).given) for part in parts):
                self.known.update(part for part in parts if len(parts) > 1 or not look_up(part).ordinary)
            for part in parts:
                ends |= {part[:size] for size in range(4, len(part) + 1)} | {
                    part[-size:] for size in range(4, len(part) + 1)
                }
        for terms in self.passages:
            for term in terms.all:
                if (
                    term.key in ends
                    and not term.word.ordinary
                    and (term.word.namelike or term.word.unknown)
                    and not term.barred
                ):
                    term.name("mailbox", 0.8)

    def _settle(self) -> None:
        """Spread each name through the ticket, and take in the rest of a name of which one word is found."""
        for _ in range(3):
            named = {
                term.key for terms in self.passages for term in terms.all if term.recognizer and len(term.text) > 1
            }
            self.known |= {name for name in named - PARTICLES if not look_up(name).function or look_up(name).listed}
            nicknames = {nickname for name in self.known for nickname in nicknames_of(name)}
            before = len(self.known)
            for terms in self.passages:
                for term in terms.all:
                    if (
                        not term.recognizer
                        and (
                            term.key in self.known
                            or (term.key in nicknames and (term.word.namelike or _signs_off(terms, term)))
                        )
                        and _is_same_name(terms, term)
                    ):
                        term.name("repeated name", 0.85)
                self._extend(terms)
            if len(self.known) == before:
                break

    def _extend(self, terms: Terms) -> None:
        if not any(term.recognizer for term in terms.all):
            return
        pairs = [(left, right, terms.gap(left, right)) for left, right in pairwise(terms.all)]
        length = 0
        for left, right, gap in pairs:
            length = length + (len(left.text) > 1 and left.key not in PARTICLES) if left.recognizer else 0
            wrapped = bool(left.recognizer and _WRAP.fullmatch(gap))
            if (
                left.recognizer
                and not right.recognizer
                and (joins(left, gap) or wrapped)
                and self._continues(terms, left, right, length, gap)
            ):
                right.name("rest of name", 0.7, left.zone)
                self.known |= {right.key} - PARTICLES if len(right.text) > 1 else set()
            if not joins(left, gap):
                length = 0
        for (first, middle, gap), (_, last, next_gap) in pairwise(pairs):
            # A middle name may be any word: `Ana December Ruiz`.
            if (
                first.recognizer
                and last.recognizer
                and gap == next_gap == " "
                and middle.text.istitle()
                and middle.key in MONTHS
            ):
                middle.name("rest of name", 0.7, first.zone)
        for left, right, gap in reversed(pairs):
            reversed_name = right.recognizer and gap in (", ", ",") and _is_family_name_first(terms, left, right)
            if (
                right.recognizer
                and not left.recognizer
                and (reversed_name or (joins(left, gap) and self._precedes(terms, left, right, gap)))
            ):
                left.name("rest of name", 0.7, right.zone)
                self.known |= {left.key} - PARTICLES if len(left.text) > 1 else set()

    def _continues(self, terms: Terms, left: Term, right: Term, length: int, gap: str) -> bool:
        word = right.word
        if (
            right.barred
            or right.key in MAILBOX
            or right.key in JOB_WORDS
            or right.key in GOODS
            or (terms.text.startswith(":", right.end) and "\n" in gap)
        ):
            return False
        if "\n" in gap:
            full_line = "\n" not in terms.passage.before(left.start, 45)
            return (
                length == 1
                and full_line
                and right.text.istitle()
                and (word.unknown or word.namelike)
                and not word.function
            )
        following = terms.text[right.end : right.end + 4]
        if len(right.text) == 1:
            if not right.capitalised:
                return terms.uncased and right.key not in "aiu" and following[:1] in ("", "\n")
            return bool(
                regex.match(r"\.|$|\n| \p{Lu}", following)
                or (right.text not in "AI" and not regex.match(r"[\w/&-]", following))
            )
        if right.key in PARTICLES and regex.match(r"\.? (?:\p{Lu}|de[rn]|l[ao])", following):
            return length <= 2
        if (
            right.key in self.known
            and right.capitalised == left.capitalised
            and not (word.function and not right.capitalised)
        ):
            return True
        if not right.capitalised:
            if (terms.in_code(right) and gap != "_") or word.function:
                return False
            if not (terms.uncased or left.zone or left.word.given or word.namelike):
                return False
            ends_line = following[:1] in ("", "\n")
            surname = (
                word.namelike
                or (word.unknown and not is_slip(right.key))
                or (
                    ends_line
                    and length == 1
                    and (word.could_be_name or not word.ordinary or left.recognizer == "introduction")
                )
            )
            return (not left.capitalised or (gap == "-" and not word.ordinary)) and surname and length <= 3
        if right.text.isupper() and not left.text.isupper():
            if len(right.text) == 2 and following[:1] in ("", "\n") and left.zone == "sign-off":
                return True
            return (
                length == 1
                and len(right.text) > 3
                and not word.ordinary
                and (word.namelike or (word.unknown and following[:1] in ("", "\n")))
            )
        if not word.ordinary and (word.could_be_name or length == 1):
            return length <= 3 and (gap == "_" or not terms.in_code(right)) and not (length > 1 and gap == "  ")
        return (
            (length == 1 or gap == "-" or left.key in PARTICLES)
            and left.capitalised
            and not word.function
            and (
                word.could_be_name
                or (not right.text.isupper() and not word.place and (left.word.given or left.is_initial))
            )
        )

    def _precedes(self, terms: Terms, left: Term, right: Term, gap: str) -> bool:
        word = left.word
        if left.barred or left.key in MAILBOX or left.key in JOB_WORDS or (terms.in_code(left) and not left.is_initial):
            return False
        if is_everyday_use(terms, left):
            return False
        if len(left.text) == 1:
            return (
                left.is_initial
                and ("." in gap or left.text not in "AI")
                and not regex.search(r"[\w'’/&-]\Z|[PUp]\.\Z", terms.passage.before(left.start, 2))
            )
        if (
            left.key in self.known
            and left.capitalised == right.capitalised
            and not (word.function and not right.word.family and not left.capitalised)
        ):
            return not word.function or not left.capitalised or not terms.starts_sentence(left) or not right.word.given
        if not left.capitalised:
            return (
                not right.capitalised
                and not word.function
                and (word.namelike or (word.unknown and not is_slip(left.key)))
            )
        if left.text.isupper() and not right.text.isupper():
            return word.namelike and len(left.text) > 3
        if word.ordinary:
            return (
                word.given
                and word.could_be_name
                and (not word.function or left.key in ("will", "may") or not terms.starts_sentence(left))
                and not (right.word.given and terms.starts_sentence(left))
                and right.capitalised
            )
        return word.could_be_name or word.given

    def _choose_questions(self) -> list[tuple[Terms, list[Term]]]:
        contexts: dict[str, set[str]] = defaultdict(set)
        questions = []
        for terms in self.passages:
            asked = []
            for term in terms.all:
                if term.recognizer or not is_doubtful(terms, term):
                    continue
                seen, context = contexts[term.key], terms.passage.before(term.start, 12).rsplit("\n")[-1].lstrip("> ")
                if context not in seen and len(seen) < ASKED_PER_WORD + 2 * term.word.ordinary * term.word.given:
                    seen.add(context)
                    asked.append(term)
            if asked:
                questions.append((terms, asked))
        return questions

    def _name_initials_and_handles(self) -> None:
        """A known person's initials alone on a line, a misspelling of their name, or a handle made from it."""
        initials = set()
        for terms in self.passages:
            for run in terms.runs(0, len(terms.text)) if any(term.recognizer for term in terms.all) else ():
                letters = "".join(term.key[:1] for term in run if term.recognizer)
                initials |= {letters, letters[0] + letters[-1]} if len(letters) > 1 else set()
        for mailbox in self._mailboxes:
            initials.add("".join(part[0] for part in regex.findall(r"\p{L}+", mailbox)))
        distinctive = {name for name in self.known if len(name) > 3 and not look_up(name).ordinary}
        for terms in self.passages:
            for match in _LAST_LETTERS.finditer(terms.text) if terms.passage.style == "body" else ():
                letters = regex.sub(r"\W", "", match[1]).lower()
                if (
                    (
                        (letters in initials and len(letters) > 1)
                        or (
                            len(letters) == 1
                            and match[1].isupper()
                            and terms.passage.before(match.start(), 1) == "\n"
                            and any(letters == pair[:1] for pair in initials)
                        )
                    )
                    and (len(letters) == 1 or match[1].isupper() or not look_up(letters).function)
                    and letters not in NEVER_NAMES
                ):
                    for term in terms.within(*match.span(1)):
                        term.name("initials", 0.7, "sign-off")
            for term in terms.all:
                if not term.recognizer and term.word.unknown and len(term.key) > 4 and not term.barred:
                    parts = {term.key[:size] for size in range(4, len(term.key))} | {
                        term.key[-size:] for size in range(4, len(term.key))
                    }
                    if any(
                        len(part) > 4 or len(term.key) < 7 or term.key.replace(part, "") in self.known
                        for part in parts & distinctive
                    ):
                        term.name("name within a word", 0.7)


def _is_same_name(terms: Terms, term: Term) -> bool:
    """Whether a word spelt like a known name is that name here, as `Will` may be and `will` seldom is."""
    word, text = term.word, terms.text
    if term.barred:
        return False
    if not word.ordinary and len(term.text) > 2 and term.key not in MONTHS:
        return True
    if terms.passage.style == "key" or (terms.passage.style == "value" and text == term.key and not word.namelike):
        return term.capitalised and word.namelike  # `price` is a field, whoever the customer is
    before = terms.passage.before(term.start, 12)
    if terms.in_code(term) or (
        term.key in MONTHS and (_TIME_WORD_BEFORE.search(before) or regex.match(r",? \d", text, pos=term.end))
    ):
        return False
    line_to_itself = _signs_off(terms, term)
    if not term.capitalised:
        introduced = _PERSON_VERB_BEFORE.search(before) and not OBJECT_FOLLOWS.match(text, term.end) and word.given
        return bool(line_to_itself or introduced or (word.namelike and not word.function and len(term.text) > 2))
    if term.text.isupper() and not line_to_itself:
        return (
            word.namelike
            or not word.ordinary
            or (word.given and not word.function and not OBJECT_FOLLOWS.match(text, term.end))
        )
    if not terms.starts_sentence(term) or word.namelike:
        return True
    return bool(_SUBJECT_OF_VERB.match(text, term.end)) or (word.given and not OBJECT_FOLLOWS.match(text, term.end))


def _signs_off(terms: Terms, term: Term) -> bool:
    """Whether the word stands alone at the end of a line, but for a kiss or a smiley."""
    return bool(
        _SIGN_OFF_AFTER.match(terms.text, term.end) and _SIGN_OFF_BEFORE.search(terms.passage.before(term.start, 12))
    )


def _is_family_name_first(terms: Terms, left: Term, right: Term) -> bool:
    """`Varnock, Ilse` as an entry of a list or table, where it cannot be `Sorry, Ilse`."""
    opens = regex.search(r"(?:^|[\n;\"']|  )[> ]*$", terms.passage.before(left.start, 8))
    closes = regex.match(r"(?: \p{Lu}\.?)?(?:  |\t|[;\"'<]| <| ?\n|$)", terms.text, pos=right.end)
    fits = (left.word.listed and not left.word.function) or not left.word.ordinary
    return (
        bool(opens and closes)
        and fits
        and left.capitalised
        and not left.barred
        and right.word.given
        and left.text.isupper() == right.text.isupper()
    )
