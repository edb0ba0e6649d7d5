"""Which words are names: a small fitted network weighs the models, the layout and the word lists together.

It judges each word twice: first alone, then beside its neighbours and the same word elsewhere in the ticket.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import regex

from goldcase.redaction import networks
from goldcase.redaction.detectors import layout, taggers
from goldcase.redaction.detectors.name_features import describe
from goldcase.redaction.detectors.program_text import is_program_line
from goldcase.redaction.document import Document, Word
from goldcase.redaction.lexicon import frequency_abroad, is_common_word, is_slip, look_up
from goldcase.redaction.people import nicknames_of
from goldcase.redaction.spans import Rank, Span

A_NAME, AN_EVERYDAY_NAME, AN_UNLIKELY_NAME = 0.15, 0.3, 0.65
"""A missed name costs more than a lost word, so less than an even chance is enough. Losing an everyday word spoils
a sentence, so that takes more."""
SURELY_A_NAME = 0.8
"""From here on, a word is a name however many customers write it."""

_HUMP = regex.compile(r"\p{Lu}\p{Ll}{2,}")
_ENDS_A_SALUTATION = regex.compile(r"(?m)(?: [xo]{1,4}\b)?[^\w\n]{0,6}$|[,!]")
MODEL_LABELS = ("PERSON", "private_person", "ADDRESS", "FACT")


def judge(documents: Sequence[Document]) -> None:
    """Fill each document's `name_chances`."""
    for evidence in gather(documents):
        name = "names" if evidence.document.model_chances else "names without Privacy Filter"
        evidence.weigh(networks.load(f"{name} alone"), networks.load(f"{name} together"))


def find(document: Document) -> Iterator[Span]:
    chances = document.name_chances
    # A word that is nothing but a name is one wherever it stands.
    rare = {word.key for word, chance in chances.items() if chance >= SURELY_A_NAME and _is_rare(word)}
    names = [word for word, chance in chances.items() if chance >= _enough_beside_a_name(word) or word.key in rare]
    for run in document.runs(names):
        if len(run) > 2 and run[0].text.islower() and run[0].key in document.cues.particles and run[1].entry.given:
            del run[0]  # the `de` of `de Ana Ruiz`
        if all(chances[word] < _enough_for(word) and word.key not in rare for word in run):
            continue
        if len(run) == 1 and _is_only_grammar(document, run[0]):
            continue
        is_full_name = sum(len(word.text) > 1 for word in run) > 1 and max(map(chances.__getitem__, run)) >= 0.5
        for word in run:
            zone = document.zones.get(word.start, "")
            is_sure = is_full_name or chances[word] >= SURELY_A_NAME or word.key in rare
            if zone in layout.SURE_ZONES or (is_sure and zone in ("greeting", "sign-off", "title")):
                yield Span("PERSON", word.start, word.end, Rank.LABELLED, "layout", chances[word])
            else:
                rank = Rank.FULL_NAME if is_full_name else Rank.LIKELY if is_sure else Rank.UNKNOWN
                yield Span("PERSON", word.start, word.end, rank, "models", chances[word])


class Evidence:
    """The words of one ticket that could be names, and what speaks for each."""

    def __init__(self, document: Document, words: list[Word], opinions: dict[Word, taggers.Opinion]) -> None:
        self.document, self.words = document, words
        seen = document.chances(MODEL_LABELS, *np.array([(word.start, word.end) for word in words]).T)
        described = describe(document, words, opinions)
        self.features = np.hstack([seen, networks.loudness(seen), networks.loudness(described[:, :1]), described])
        self.is_sure = np.array([document.zones.get(word.start) in layout.SURE_ZONES for word in words])

    def weigh(self, alone: networks.Network, together: networks.Network) -> None:
        """Its neighbours can make a word a name, but never unmake one."""
        chances = on_its_own = self.settled(networks.chances(alone, self.features))
        # Twice, so that a name's third word can lean on its second.
        for _ in range(2):
            chances = np.maximum(on_its_own, networks.chances(together, self.beside_others(chances)))
        self.document.name_chances = dict(zip(self.words, chances.tolist(), strict=True))
        _discount_jargon(self.document)
        _complete_names(self.document)

    def settled(self, chances: np.ndarray) -> np.ndarray:
        return np.where(self.is_sure, 1, chances)

    def beside_others(self, chances: np.ndarray) -> np.ndarray:
        document, count = self.document, len(self.words)
        left, right, across, elsewhere, related, initials = np.zeros((6, count), np.float32)
        by_key = defaultdict(list)
        for index, word in enumerate(self.words):
            by_key[word.key].append(index)
        for (one, word), (other, following) in pairwise(enumerate(self.words)):
            if document.are_joined(word, following):
                left[other], right[one] = chances[one], chances[other]
            elif regex.fullmatch(r", ?| ?\n[> \t]*|,? (?:and|&) |/", document.gap(word, following)):
                across[other], across[one] = max(across[other], chances[one]), chances[other]
        named = [word for word, chance in zip(self.words, chances, strict=True) if chance > 0.5 and len(word.text) > 2]
        pairs = {frozenset((one.key[0], other.key[0])) for one, other in pairwise(named) if other.start - one.end < 6}
        best = {key: chances[indexes].max() for key, indexes in by_key.items()}
        for key, indexes in by_key.items():
            top, second = [*sorted(chances[indexes], reverse=True), 0][:2]
            elsewhere[indexes] = np.where(chances[indexes] == top, second, top) if len(key) > 1 else 0
            related[indexes] = max((best.get(name, 0) for name in nicknames_of(key)), default=0)
            initials[indexes] = 1 < len(key) < 4 and frozenset((key[0], key[-1])) in pairs
        return np.column_stack([self.features, chances, left, right, across, elsewhere, related, initials])


def gather(documents: Sequence[Document]) -> list[Evidence]:
    candidates = []
    for document in documents:
        layout.mark_zones(document)
        candidates.append([word for word in document.words if _is_candidate(document, word)])
    doubtful = [
        [word for word in words if _is_doubtful(document, word)]
        for document, words in zip(documents, candidates, strict=True)
    ]
    opinions = taggers.ask(list(zip(documents, doubtful, strict=True)))
    return [Evidence(document, words, opinions) for document, words in zip(documents, candidates, strict=True) if words]


def _is_candidate(document: Document, word: Word) -> bool:
    entry, zone, field = word.entry, document.zones.get(word.start, ""), word.part.field
    if zone in layout.SURE_ZONES:
        return True
    if word.key in document.cues.never_names:
        return zone != "barred" and word.key not in document.cues.titles and _is_beside_a_rare_word(document, word)
    if zone == "barred" or not word.key.strip("xo") or field.entity:
        return False
    humps = [look_up(hump) for hump in _HUMP.findall(word.text)]
    if len(humps) > 1 and not entry.namelike and humps[-1].ordinary and not any(hump.namelike for hump in humps):
        return False  # a brand or a program's symbol: `MoneyLion`
    if word.key in document.cues.labels and not (word.text.istitle() and entry.listed):
        return False
    if field.style == "key" or (field.style == "value" and word.text == word.part.text):
        # With no sentence around it, the models take any topic for a person.
        return (not entry.ordinary and not is_common_word(word.text)) or (
            word.is_capitalised and entry.namelike and entry.listed
        )
    if (
        not entry.could_be_name
        and entry.ordinary
        and len(word.text) > 4
        and (document.is_in_symbol(word) or word.text.isupper())
    ):
        return False
    if word.is_capitalised:
        return not entry.function or entry.could_be_name or len(word.text) <= 3
    return (
        not entry.ordinary
        or entry.could_be_name
        or (len(word.text) < 5 and entry.zipf < 4.5)
        or word.key in document.cues.particles
        or document.chance("PERSON", word.start, word.end) > 0.1
    )


def _is_beside_a_rare_word(document: Document, word: Word) -> bool:
    """`Thu` is a weekday, but not in `Thu Hà`."""
    others = [
        one
        for one in document.words_in(word.start - 20, word.end + 2)
        if one.end == word.start - 1 or one.start == word.end + 1
    ]
    is_named = any(
        one.text.istitle() and not one.entry.ordinary and one.key not in document.cues.never_names for one in others
    )
    return (
        is_named
        and word.text.istitle()
        and len(word.text) == 3
        and not word.entry.function
        and word.entry.zipf < 4.3
        and not regex.match(r"\W{1,2}\d", document.text, pos=word.end)
    )


def _is_doubtful(document: Document, word: Word) -> bool:
    """Whether to spend the two name models on it."""
    entry = word.entry
    if len(word.text) < 2 or document.zones.get(word.start) in layout.SURE_ZONES:
        return False
    if document.rules.vocabulary.is_thing(word.text):
        return False
    if document.is_in_symbol(word) or is_program_line(document.text, word.start):
        return entry.namelike and entry.listed and not entry.ordinary
    if word.text.istitle() or regex.match(r"\p{Lu}.*\p{Ll}", word.text):
        return entry.could_be_name or not entry.ordinary
    if entry.function or len(word.text) < 3:
        return False
    return entry.namelike or (word.part.is_uncased and (not entry.ordinary or (entry.given and entry.could_be_name)))


def _enough_for(word: Word) -> float:
    """The chance that a word needs to be a name on its own."""
    entry, is_cased = word.entry, not word.part.is_uncased
    is_small = entry.function or len(word.text) == 1 or frequency_abroad(word.text) > 5.5
    is_plain = is_cased and word.text.islower() and (entry.ordinary or is_slip(word.key))
    is_an_acronym = is_cased and word.text.isupper() and 2 < len(word.text) < 5
    if is_small or is_plain or is_an_acronym or word.part.field.style == "key":
        return AN_UNLIKELY_NAME
    if not is_cased:
        return A_NAME / 2 if entry.namelike or not entry.ordinary else A_NAME
    return AN_EVERYDAY_NAME if entry.ordinary and not entry.namelike else A_NAME


def _enough_beside_a_name(word: Word) -> float:
    is_plain = word.text.islower() and word.entry.ordinary and not word.entry.listed
    return _enough_for(word) if is_plain else min(_enough_for(word), AN_EVERYDAY_NAME)


def _is_only_grammar(document: Document, word: Word) -> bool:
    """The `van` of `a van`, the `Will` of `Will you` and the `day` of `good day`, with no name beside them."""
    if word.text in document.cues.particles:
        follows_an_article = document.cues.pattern(r"\b(?:<articles>) \Z").search(document.before(word.start, 12))
        return bool(follows_an_article) or not word.part.is_uncased
    asks = word.entry.function and document.cues.pattern(r" (?:<subjects>) ").match(document.text, word.end)
    is_everyday = word.text.islower() and word.entry.zipf > 5.3 and not word.entry.given
    return bool(asks or is_everyday) and document.name_chances[word] < SURELY_A_NAME


def _discount_jargon(document: Document) -> None:
    """The models take any strange word for a name. Jargon is one only if the ticket also uses it as a name."""
    chances = document.name_chances
    jargon = {word for word, chance in chances.items() if chance > A_NAME / 3 and _is_jargon(document, word, chance)}
    named = {word.key for word, chance in chances.items() if chance >= 0.5 and word not in jargon}
    chances.update({word: A_NAME / 3 for word in jargon if word.key not in named})


def _is_jargon(document: Document, word: Word, chance: float) -> bool:
    vocabulary, zone = document.rules.vocabulary, document.zones.get(word.start)
    if vocabulary.is_thing(word.text) and not word.entry.listed:
        return zone != "record"
    if word.part.field.style == "key" and word.text.islower():
        return len(word.text) <= 3 or ("_" in word.part.text and word.start > word.part.start)
    if zone in layout.SURE_ZONES or word.entry.given or word.text.istitle() or word.part.is_uncased:
        return False
    if not word.text.islower() and vocabulary.is_common(word.text):
        return zone not in ("greeting", "sign-off", "title")
    if word.entry.listed:
        return False
    is_an_option = bool(regex.search(r"\s--?\Z", document.before(word.start, 3)))
    is_in_a_program = is_program_line(document.text, word.start) or regex.match(r"-\p{Ll}", document.text, pos=word.end)
    return bool(is_in_a_program) and (is_an_option or chance < SURELY_A_NAME)


def _complete_names(document: Document) -> None:
    """No part of a name may stay beside its token, and a known name that signs or is greeted is that name."""
    chances = document.name_chances
    known = {word.key for word, chance in chances.items() if chance >= SURELY_A_NAME and len(word.text) > 1}
    known |= {nickname for name in known for nickname in nicknames_of(name)}
    for word in chances:
        is_set_apart = document.zones.get(word.start) in ("greeting", "sign-off", "title", "last line", "relation")
        if word.key in known and is_set_apart and _ENDS_A_SALUTATION.match(document.text, word.end):
            chances[word] = max(chances[word], SURELY_A_NAME)
    # Tickets and labels write `GILL/MANDEEP`.
    pairs = [
        pair
        for pair in pairwise(chances)
        if document.gap(*pair) in (" ", " \n", "-", "/", "'", "’")
        or (document.are_joined(*pair) and "." in document.gap(*pair))
    ]
    for name, other in [*pairs, *((right, left) for left, right in reversed(pairs))]:
        if _is_a_full_name_anyway(document, name, other):
            chances[name] = max(chances[name], A_NAME)
        if chances[name] >= _enough_for(name) and _may_be_the_rest(document, name, other):
            chances[other] = max(chances[other], min(chances[name], 0.5), _enough_for(other))
    for (first, middle), (also_middle, last) in pairwise(pairs):
        if middle is also_middle and middle.is_capitalised:
            chances[middle] = max(chances[middle], min(chances[first], chances[last]))


def _is_a_full_name_anyway(document: Document, first: Word, last: Word) -> bool:
    """Every model takes a rare first name before `Hall` or `Park` for a place, so they get no say."""
    before = document.words_in(first.start - 6, first.start)
    is_rare = first.text.istitle() and (first.entry.unknown or first.entry.namelike) and not first.entry.ordinary
    is_a_place = first.entry.place or (before and before[-1].key in {"in", "at", *document.cues.articles})
    is_a_surname = (
        first.start < last.start and last.text.istitle() and last.entry.family and last.key not in document.cues.teams
    )
    return is_rare and is_a_surname and not is_a_place and document.chance("FACT", first.start, last.end) < 0.5


def _may_be_the_rest(document: Document, name: Word, other: Word) -> bool:
    cues, entry = document.cues, other.entry
    if other.key in cues.particles:
        return bool(regex.match(r"[ '’](?:\p{Lu}|de[nr]? |l[ao]s? )", document.text, pos=other.end))
    if (
        entry.function
        or other.key in cues.teams | cues.jobs
        or other.key in cues.labels
        or other.text.isupper() != name.text.isupper()
    ):
        return False
    if other.start < name.start:
        return (
            entry.given
            and (other.is_capitalised or entry.namelike)
            and not (entry.ordinary and document.starts_sentence(other.start))
        )
    if document.gap(name, other) == "-" and (not entry.ordinary or (len(other.text) < 5 and entry.zipf < 4.3)):
        return True
    if document.gap(name, other) == "/":
        return entry.namelike and not entry.ordinary
    if other.is_capitalised:
        return (name.entry.given or not name.entry.ordinary or name.key in cues.particles) and (
            entry.could_be_name or not entry.ordinary
        )
    return not name.is_capitalised and (entry.namelike or (entry.unknown and not is_slip(other.key)))


def _is_rare(word: Word) -> bool:
    return (
        len(word.text) > 2
        and not word.entry.ordinary
        and not look_up(word.text).ordinary
        and word.key not in ("april", "june", "august", "jan", "mar", "jun")
    )
