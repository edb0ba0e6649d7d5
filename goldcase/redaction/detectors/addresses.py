"""Postal addresses in any country's form: a fitted network reads each word and number beside its neighbours."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, pairwise

import numpy as np
import regex

from goldcase.redaction import networks
from goldcase.redaction.decoding import fold
from goldcase.redaction.detectors.labels import label_of
from goldcase.redaction.document import Document
from goldcase.redaction.languages import Cues, Language
from goldcase.redaction.lexicon import look_up
from goldcase.redaction.spans import Rank, Span

SURE, POSSIBLE = 0.4, 0.08
"""An address is a run of possible pieces with a sure one among them."""
EDGE = 0.9
"""What an everyday word needs to open or close one."""
NEIGHBOURS = 3
MODEL_LABELS = ("ADDRESS", "private_address", "PERSON", "ID", "FACT")

_PIECE = regex.compile(r"\p{L}[\p{L}\p{M}]*+|\d++")
_GAPS = [
    regex.compile(gap) for gap in (r"^$", r"^ $", ",", r"\n", r"\n\W*\n|\0", r"\.", r"^[-/]$", ":", r"[^\s,.:/>-]")
]
_LINE_LABEL = regex.compile(r"(?<=^|[\n\0])\p{L}+:")
_NUMBER = r"\d{1,6}(?:[a-zA-Z]|[/-]\d{1,4}[a-zA-Z]?)?"
_NAME = r"(?:\p{Lu}[\p{L}'’.-]{0,24}+|\d{1,3}(?:st|nd|rd|th))"
# What only an address has. These go whatever the network says.
_UNMISTAKABLE = (
    rf"(?<![\w.$/:-])(?:{_NUMBER},?(?P<name>(?: {_NAME}){{1,4}}?|(?: \p{{Ll}}++){{1,3}}?) (?:<streets>)\b"
    r"|(?i:p\.? ?o\.? ?box) ?\d{1,6}\b|(?i:[adf]po a[aep]) \d{5}"
    r"|(?:<corners>) [^\n\0]{3,50}? (?:and|&) (?:\p{Ll}{2,3}\. )?\p{L}++(?: \p{Lu}\p{L}++){0,2}"
    r"(?<=(?:\d|\p{Lu})[^\n]{0,60})"
    r"|(?i:[A-PR-UWYZ][A-HK-Y]?\d[A-Z\d]? \d(?!st|nd|rd|th|[gt]b|hr|ft|lb|hp)[ABD-HJLNP-UW-Z]{2}\b)"
    r"|(?i:[ABCEGHJ-NPRSTVXY]\d[A-Z] \d[A-Z]\d\b))"
)


def find(document: Document) -> Iterator[Span]:
    pieces = Pieces(document)
    if not pieces.texts:
        return
    name = "addresses" if document.model_chances else "addresses without Privacy Filter"
    chances = networks.chances(networks.load(f"{name} alone"), with_neighbours(pieces.features, NEIGHBOURS))
    chances = networks.chances(networks.load(f"{name} together"), pieces.beside_others(chances))
    # Without capitals the network is less sure of everything, and a word too many costs less than a street.
    chances[pieces.is_uncased] **= 0.6
    chances[pieces.is_unmistakable] = 1
    chances[pieces.is_in_a_header] = 0
    _fill_holes(chances, pieces)
    for index in np.flatnonzero(chances[:-1] >= POSSIBLE):
        word, following = pieces.texts[index : index + 2]
        is_a_label = look_up(word).ordinary and _LINE_LABEL.match(document.text, int(pieces.starts[index]))
        if is_a_label or _parts_two_addresses(word, following, document.cues):
            chances[index] = 0
    openers = document.cues.dwellings | {"no"}
    for is_possible, group in groupby(range(len(chances)), lambda index: chances[index] >= POSSIBLE):
        run = list(group)
        if not is_possible or chances[run].max() < SURE:
            continue
        for edge in (0, -1):
            while (
                chances[run[edge]] < EDGE
                and _is_an_everyday_word(document, pieces.texts[run[edge]], int(pieces.starts[run[edge]]))
                and len(run) > 1
            ):
                del run[edge]
        if (
            run[0]
            and pieces.texts[run[0]].isdigit()
            and fold(pieces.texts[run[0] - 1]) in openers
            and document.text[pieces.ends[run[0] - 1] : pieces.starts[run[0]]] in ("", " ", ".", ". ", " #")
        ):
            run.insert(0, run[0] - 1)
        # A town on its own identifies no one.
        texts = [pieces.texts[index] for index in run]
        start, end = int(pieces.starts[run[0]]), int(pieces.ends[run[-1]])
        is_labelled = label_of(document, start, end).entity == "ADDRESS"
        if (
            is_labelled
            or (len(texts) > 1 and document.part_at(start).is_uncased)
            or any(text.isdigit() or fold(text) in document.cues.address_words for text in texts)
        ):
            sure = [index for index in run if chances[index] >= SURE] or run
            score = float(chances[run].max())
            rank = Rank.LABELLED if len(sure) > 2 else Rank.LIKELY
            core = _whole_words(document, int(pieces.starts[sure[0]]), int(pieces.ends[sure[-1]]))
            yield Span("ADDRESS", *core, rank, "address", score)
            yield Span("ADDRESS", *_whole_words(document, start, end), Rank.UNKNOWN, "address", score)


def _fill_holes(chances: np.ndarray, pieces: "Pieces") -> None:
    """A word or two between sure parts of an address, such as a state or a country, belong to it."""
    for left, right in pairwise(np.flatnonzero(chances >= SURE)):
        between = pieces.texts[left + 1 : right]
        is_near = 0 < len(between) <= 2 and pieces.starts[right] - pieces.ends[left] < 40
        if is_near and not any(text.islower() and look_up(text).function for text in between):
            chances[left + 1 : right] = np.maximum(chances[left + 1 : right], POSSIBLE)


def _whole_words(document: Document, start: int, end: int) -> tuple[int, int]:
    """A piece may be only the letters or the digits of a word such as `4AB`."""
    lead, trail = (
        regex.search(r"[^\W_]*\Z", document.before(start, 20)),
        regex.match(r"[^\W_]*", document.text, pos=end),
    )
    assert lead and trail
    return start - len(lead[0]), trail.end()


def _parts_two_addresses(word: str, following: str, cues: Cues) -> bool:
    """As in `instead of 9 Mill Lane` and `or Flat 3`."""
    is_small = (
        word.islower() and len(word) > 1 and look_up(word).function and word not in cues.numbering | cues.particles
    )
    return is_small and (following.isdigit() or fold(following) in cues.dwellings) and word not in ("in", "am", "re")


def _is_an_everyday_word(document: Document, text: str, start: int) -> bool:
    entry = look_up(text, document.language_at(start))
    is_frequent = entry.function or (entry.zipf > 5.5 and not entry.listed and text not in document.cues.address_words)
    is_small = text.islower() and (is_frequent or not document.part_at(start).is_uncased)
    return entry.ordinary and (
        is_small or (start == document.part_at(start).start and fold(text) not in document.cues.address_words)
    )


class Pieces:
    """The words and numbers of a ticket's running text, and what speaks for each being part of an address."""

    def __init__(self, document: Document) -> None:
        text, cues = document.text, document.cues
        parts = [part for part in document.parts if part.field.style in ("body", "value") and not part.field.entity]
        found = [(match, part) for part in parts for match in _PIECE.finditer(text, part.start, part.end)]
        self.texts = [match[0] for match, _ in found]
        self.starts, self.ends = np.array([match.span() for match, _ in found], int).reshape(-1, 2).T
        if not found:
            return
        unmistakable = np.zeros(len(text), bool)
        for match in cues.pattern(_UNMISTAKABLE).finditer(text):
            words = document.words_in(*match.span("name"))
            unmistakable[match.start() : match.end()] = not any(
                word.entry.function and word.text.islower() for word in words
            )
        self.is_unmistakable = unmistakable[self.starts]
        in_a_header = np.zeros(len(text), bool)
        for address in document.mail_addresses:
            in_a_header[address.start : address.end] = True
        in_a_header[[start for start, zone in document.zones.items() if zone in ("barred", "sender", "recipient")]] = (
            True
        )
        self.is_in_a_header = in_a_header[self.starts]
        named = {word.start: chance for word, chance in document.name_chances.items()}
        self.is_uncased = np.array([part.is_uncased for _, part in found])
        seen = document.chances(MODEL_LABELS, self.starts, self.ends)
        gaps = (text[end : min(start, end + 20)] for end, start in zip([0, *self.ends], self.starts, strict=False))
        self.features = np.column_stack(
            [
                seen,
                networks.loudness(seen[:, :2]),
                [_describe(match[0], document.language_at(match.start()), cues) for match, _ in found],
                list(map(_describe_gap, gaps)),
                self.is_uncased,
                [named.get(match.start(), 0) for match, _ in found],
                self.is_unmistakable,
            ]
        ).astype(np.float32)

    def beside_others(self, chances: np.ndarray) -> np.ndarray:
        return np.hstack([with_neighbours(self.features, 1), with_neighbours(chances[:, None], 2 * NEIGHBOURS)])


def with_neighbours(features: np.ndarray, reach: int) -> np.ndarray:
    padded = np.pad(features, ((reach, reach), (0, 0)))
    return np.hstack([padded[shift : shift + len(features)] for shift in range(2 * reach + 1)])


@lru_cache(maxsize=50_000)
def _describe(piece: str, language: Language, cues: Cues) -> np.ndarray:
    entry, key, digits = look_up(piece, language), fold(piece), len(piece) if piece.isdigit() else 0
    endings = tuple(fold(ending) for ending in cues.written["streets"] if len(ending) > 2)
    return np.array(
        [
            *(0 < digits < 4, digits == 4, digits in (5, 6), digits > 6, digits == 4 and piece[:2] in ("19", "20")),
            *(piece.istitle(), piece.isupper(), len(piece) < 3, entry.zipf / 5, entry.likeness or 0),
            *(entry.ordinary, entry.function, entry.place, entry.unknown and not digits),
            *(key in cues.address_words, key in cues.dwellings, key.endswith(endings), key in cues.never_names),
            *(cues.labels.get(key) == "ADDRESS", cues.labels.get(key, "ADDRESS") != "ADDRESS"),
        ],
        np.float32,
    )


@lru_cache(maxsize=4096)
def _describe_gap(gap: str) -> np.ndarray:
    return np.array([bool(pattern.search(gap)) for pattern in _GAPS], np.float32)
