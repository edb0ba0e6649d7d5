"""What speaks for and against a word being a name, as numbers for the network to weigh."""

import numpy as np
import regex

from goldcase.redaction.detectors.layout import HINT_ZONES
from goldcase.redaction.detectors.program_text import is_program_line
from goldcase.redaction.detectors.taggers import Opinion
from goldcase.redaction.document import Document, Word
from goldcase.redaction.languages import Cues
from goldcase.redaction.lexicon import frequency_abroad, is_compound, is_slip


def describe(document: Document, words: list[Word], opinions: dict[Word, Opinion]) -> np.ndarray:
    """A row for each word. The first columns are the name models'."""
    cues, everything = document.cues, document.words
    in_lower_case = {word.key for word in everything if word.text.islower() and not word.part.is_uncased}
    mailboxes = " ".join(address.local for address in document.mail_addresses if address.local not in cues.teams)
    places = {word: index for index, word in enumerate(everything)}

    def row(word: Word) -> list[float]:
        index = places[word]
        left = everything[index - 1] if index and document.are_joined(everything[index - 1], word) else None
        right = next((one for one in everything[index + 1 : index + 2] if document.are_joined(word, one)), None)
        person, other, label = opinions.get(word) or (0, 0, "")
        return [
            *(person, label == "PERSON", other, label not in ("", "PERSON"), word in opinions),
            *_the_word_itself(word, cues),
            *_its_place(document, word),
            *_a_neighbour(left, cues),
            *_a_neighbour(right, cues),
            word.is_capitalised and word.key in in_lower_case,
            len(word.key) > 3 and word.key in mailboxes,
        ]

    return np.array(list(map(row, words)))


def _the_word_itself(word: Word, cues: Cues) -> list[float]:
    entry = word.entry
    is_rare = not entry.ordinary and not entry.listed
    return [
        *(entry.likeness or 0, entry.likeness is None, entry.zipf / 5, frequency_abroad(word.text) / 5),
        *(entry.given, entry.family, entry.namelike, entry.ordinary, entry.function, entry.place),
        *(word.key in cues.particles, word.key in cues.teams or word.key in cues.jobs, word.key in cues.address_words),
        *(is_rare and entry.zipf < 2.5 and is_slip(word.key), is_rare and is_compound(word.text)),
        *(word.text.istitle(), word.text.isupper(), word.text.islower(), word.part.is_uncased),
        *(len(word.text) == 1, len(word.text) in (2, 3), word.key in cues.fields),
    ]


def _its_place(document: Document, word: Word) -> list[float]:
    before = document.before(word.start, 30).rpartition("\n")[2]
    after = document.text[word.end : word.end + 30].partition("\n")[0]
    zone = document.zones.get(word.start)
    return [
        *(
            document.starts_sentence(word.start),
            document.is_in_symbol(word),
            is_program_line(document.text, word.start),
        ),
        *(not before.strip(" >\t-"), not after.strip(" .\t"), len((before + after).split()) <= 2),
        *(after[:2] in ("'s", "’s"), after[:1] == ".", bool(regex.match(r"\W?[:>]", after))),
        *(bool(regex.match(r" ?\d", after)), bool(regex.search(r"\d ?\Z", before))),
        *(zone == hint for hint in HINT_ZONES),
    ]


def _a_neighbour(word: Word | None, cues: Cues) -> list[float]:
    if word is None:
        return [0] * 11
    entry = word.entry
    return [
        *(word.is_capitalised, len(word.text) == 1, entry.function, entry.ordinary, word.key.endswith("ed")),
        *(word.key in cues.articles, word.key in cues.teams, word.key in cues.address_words),
        *(entry.given and entry.namelike, entry.family and word.is_capitalised, entry.unknown),
    ]
