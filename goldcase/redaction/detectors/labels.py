"""What the words around a value say that it is: `order no. 5531`, `4821 is my PIN`, or the question before it."""

from typing import NamedTuple

import regex

from goldcase.redaction.decoding import fold
from goldcase.redaction.document import Document
from goldcase.redaction.languages import Cues, words_of

REACH = 8
"""How many words before a value its label may stand."""

_PIECE = regex.compile(r"[\p{L}\p{M}]*+\d[\w./-]*+|[\p{L}\p{M}]++|[#,]")
# A full stop after a short word is an abbreviation's, and a line may end between a label and its value.
_CLAUSE_END = regex.compile(r"(?r)\0|(?<=\p{L}{5}|[\d)\]])\.\s|[!?;]\s|\n[> \t]*\n(?![>\s*-]*\Z)|\n(?=.*\p{L}.*:)")
_LABEL_AFTER = regex.compile(r"[\"'’”)*]{0,2} \(?((?:[\p{L}'’]+ ?){1,5})")


class Label(NamedTuple):
    entity: str
    is_adjacent: bool
    """Whether only words such as `number` and `is` stand between it and the value."""

    @property
    def is_personal(self) -> bool:
        return self.entity not in ("", "FACT", "BARCODE")


NO_LABEL = Label("", False)


def label_of(document: Document, start: int, end: int) -> Label:
    cues = document.cues
    before = _label_before(document.before(start, 110), cues)
    if before.is_adjacent or not (following := _LABEL_AFTER.match(document.text, end)):
        return before
    words = words_of(following[1])
    while words and words[0] in cues.fillers and words[0] not in ("and", "or", "with", "on", "to"):
        del words[0]
    entity = next(filter(None, (cues.labels.get(" ".join(words[:size])) for size in (3, 2, 1))), "")
    is_said_to_be = following[1].split()[0] in ("is", "was", "as")
    return Label(entity, is_said_to_be) if entity and (is_said_to_be or not before.entity) else before


def _label_before(text: str, cues: Cues) -> Label:
    clause = text[match.end() :] if (match := _CLAUSE_END.search(text)) else text
    pieces = [*map(fold, _PIECE.findall(regex.sub(r"(?<=\p{Ll}{2})(?=\p{Lu})", " ", clause)))]
    is_adjacent, is_numbered = True, False
    for end in range(len(pieces), max(0, len(pieces) - REACH), -1):
        piece = pieces[end - 1]
        if entity := _entity_ending(pieces[:end], cues):
            # In `the booking number for my flight is`, the flight is not what is given.
            is_stated = entity == "FACT" and end < len(pieces) and pieces[-1] in cues.fillers - {"code"}
            earlier = _label_before(" ".join(pieces[: end - 1]), cues) if is_stated else NO_LABEL
            return Label(earlier.entity, False) if earlier.is_personal else Label(entity, is_adjacent)
        if piece in cues.numbering or piece == "#":
            is_numbered |= is_adjacent and (piece != "no" or clause.rstrip()[-1:] != ",")
        elif not (piece in cues.fillers or piece == "," or _is_listed_value(pieces, end)):
            is_adjacent = False
            if is_numbered:
                break
    if is_numbered:
        return Label("ID", True)
    # As in `our number with you is`.
    is_said = (
        pieces and pieces[-1] in cues.fillers and any(len(one) > 2 and one in cues.numbering for one in pieces[-REACH:])
    )
    return Label("ID", False) if is_said else NO_LABEL


def _is_listed_value(pieces: list[str], end: int) -> bool:
    """An earlier value of a list, as in `orders 5531 and 5532`."""
    return (
        len(pieces[end - 1]) > 3 and not pieces[end - 1].isalpha() and pieces[end:] in (["and"], ["or"], [","], ["to"])
    )


def _entity_ending(words: list[str], cues: Cues) -> str:
    for size in (3, 2, 1):
        if entity := cues.labels.get(" ".join(words[-size:])):
            return entity
    # A compound such as `Kundenkennwort` or `Vertragsnummer`.
    for start in range(3, len(words[-1]) - 6):
        if cues.labels.get(words[-1][start:]) in ("SECRET", "ADDRESS", "USERNAME"):
            return cues.labels[words[-1][start:]]
    for ending in cues.numbering:
        if len(ending) > 4 and (stem := words[-1].removesuffix(ending)) != words[-1] and len(stem) > 2:
            return next(filter(None, map(cues.labels.get, (stem, stem[:-1]))), "ID")
    return ""


def asked_for(document: Document) -> dict[int, list[str]]:
    """By the start of a customer's short message, the types of value that the agent's last one spoke of."""
    asked, entities = {}, list[str]()
    for part in document.parts:
        if part.field.role == "agent":
            words = words_of(part.text[-300:])
            named = [_entity_ending(words[max(0, end - 2) : end + 1], document.cues) for end in range(len(words))]
            entities = [entity for entity in dict.fromkeys(named) if Label(entity, False).is_personal]
        elif part.field.role == "customer" and len(part.text) < 300:
            asked[part.start] = entities
    return asked
