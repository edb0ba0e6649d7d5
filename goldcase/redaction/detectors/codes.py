"""Strings shaped like a code. Each becomes a token unless something explains it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import regex

from goldcase.redaction.detectors.labels import Label, asked_for, label_of
from goldcase.redaction.detectors.patterns import WRAP
from goldcase.redaction.detectors.program_text import is_program_line
from goldcase.redaction.document import Document, Word
from goldcase.redaction.lexicon import is_compound, is_slip, look_up
from goldcase.redaction.spans import Rank, Span, keep

_CHUNK = regex.compile(r"[\p{L}\p{M}\d]++(?:(?:[-_./]|(?<=\d),(?=\d{3}\b)|__)[\p{L}\p{M}\d]++)*+")
_SPACE_OR_WRAP = regex.compile(rf" |{WRAP}")
_NUMBER = regex.compile(
    r"(?:\p{L}+ )?(?:19|20)\d\d(?:s|-\d\d)?|1\d{3}-1\d{3}|\d\d?/(?:19|20)\d\d|\d{1,3}0{3,6}|\d\d00"
    r"|\d{1,3}(?:([,.])\d{3}(?:\1\d{3})?)(?:[.,]\d+)?|\d{1,7}\.\d+(?:e-?\d+)?"
    r"|\d{1,3}(?:[-/x]\d{1,3}){1}|\d+e-?\d\d?|\d{1,4}(?:x\d{1,4}){1,2}|\d+(?:st|nd|rd|th)"
)
_YEAR = regex.compile(r"(?:19|20)\d\d")
_VERSION = regex.compile(
    r"(?i)(?!.*[1-9]\d\d\.\d{3}\b)(?:\p{L}++[-_]?)*+\d{1,4}(?:\.\d{1,5}){1,3}(?:[-_.]?\p{L}{1,9}\d{0,3}|-\d{1,3}){0,3}|0x[\da-f]{1,16}"
)
_TURNS_OFTEN = regex.compile(r"\d\p{L}+\d")
_RANDOM = regex.compile(r"\d{5}|(?:\p{L}++\d++){4}|(?:\d++\p{L}++){3}\d")
_WORD_AND_NUMBER = regex.compile(r"(\p{L}{3,})[-_]?\d{1,4}(?:\p{L}{0,4})|\d{1,3}-?(\p{L}{3,})(?:-\p{L}+)*")
_SPOKEN = r"\b(?:<digits>)(?:[ ,-]{1,2}(?:<digits>)\b){4,}"
_WORDLY = ("USERNAME", "SECRET", "EMAIL")


@dataclass
class Code:
    document: Document
    start: int
    end: int

    @cached_property
    def text(self) -> str:
        return self.document.text[self.start : self.end]

    @cached_property
    def digits(self) -> int:
        return sum(map(str.isdigit, self.text))

    @cached_property
    def signs(self) -> int:
        return sum(map(str.isalnum, self.text))

    @cached_property
    def label(self) -> Label:
        return label_of(self.document, self.start, self.end)

    @cached_property
    def chance(self) -> float:
        """The model's chance that it is any personal value with a shape."""
        return sum(self.document.chance(entity, self.start, self.end) for entity in ("ID", "USERNAME", "SECRET"))


def find(document: Document) -> Iterator[Span]:
    for match in document.cues.pattern(_SPOKEN).finditer(document.text):
        yield Span("ID", *match.span(), Rank.LIKELY, "spoken number")
    asked = asked_for(document)
    for code in (code for code in _codes(document) if code.end - code.start > 2):
        label, place = code.label, (code.start, code.end)
        answers = _type_among(asked.get(document.part_at(code.start).start, []), code)
        if _is_a_product(code):
            yield keep(*place, Rank.PRODUCT, "vocabulary")
        elif label.is_adjacent and label.is_personal and _fits_label(code):
            form = "last4" if label.entity == "CARD" and code.signs == 4 else ""
            yield Span(label.entity, *place, Rank.LABELLED, "label", form=form)
        elif label.is_adjacent and not label.is_personal and _may_be_public(code):
            yield keep(*place, Rank.EXPLAINED if code.chance > 0.9 else Rank.FACT, "labelled fact", code.chance)
        elif _is_a_promotion(code):
            yield keep(*place, Rank.PRODUCT, "promotion", code.chance / 2)
        elif answers and _fits_label(code) and _is_most_of_its_line(code):
            yield Span(answers, *place, Rank.LABELLED, "answer")
        elif _is_a_line_of_its_own(code):
            yield _unknown(code, answers)
        elif is_shaped_like_a_code(code) or (
            code.chance > 0.3 and code.signs > 3 and code.digits > 1 and not _YEAR.fullmatch(code.text)
        ):
            if reason := _explanation(code):
                yield keep(*place, Rank.EXPLAINED, reason, code.chance)
            else:
                yield _unknown(code, answers)


def _codes(document: Document) -> Iterator[Code]:
    """Chunks with a digit or in capitals, joined across spaces and line breaks where they read as one value."""
    text, group = document.text, list[regex.Match[str]]()
    for chunk in _CHUNK.finditer(text):
        if chunk[0].isalpha() and not _is_odd_word(chunk[0]):
            continue
        if group and not _continues(group, chunk):
            yield from _joined(document, group)
            group = []
        group.append(chunk)
    yield from _joined(document, group)


def _is_odd_word(word: str) -> bool:
    if word.isupper():
        return len(word) <= 3 or not look_up(word).ordinary
    return len(word) > 6 and bool(regex.search(r"\p{Ll}\p{Lu}", word))


def _continues(group: list[regex.Match[str]], chunk: regex.Match[str]) -> bool:
    gap = chunk.string[group[-1].end() : min(chunk.start(), group[-1].end() + 20)]
    if not _SPACE_OR_WRAP.fullmatch(gap) or not all(map(_may_be_a_group, (group[-1][0], chunk[0]))):
        return False
    if chunk.string.startswith(":", chunk.end()):
        return False  # a time, or the next label
    last, following = group[-1][0], chunk[0]
    if "/" in last or ("/" in following and not last.isalpha()):
        return False  # a date beside a number
    if following[0].isalpha() and not following.isalpha() and (last.isalpha() or last.isdigit()) and len(group) == 1:
        return False  # a make and its model: `ZTE F680`
    # A line may wrap inside a number, but two long numbers on two lines are a list.
    return len(group) < 9 and (gap == " " or (max(len(following), len(last)) <= 4 and _is_wrapped(chunk, group)))


def _is_wrapped(chunk: regex.Match[str], group: list[regex.Match[str]]) -> bool:
    """A number on a line of its own is another answer, not the end of the line above."""
    return len(group) > 1 or chunk.string[chunk.end() : chunk.end() + 1] not in ("\n", "")


def _may_be_a_group(chunk: str) -> bool:
    if chunk.isalpha():
        return len(chunk) <= 3 or (len(chunk) == 4 and look_up(chunk).zipf < 3)
    return len(chunk) <= 12 and not regex.search(r"\p{Ll}|,|\.\d\d?$", chunk)


def _joined(document: Document, group: list[regex.Match[str]]) -> Iterator[Code]:
    def is_a_word(chunk: str) -> bool:
        entry, key = look_up(chunk), chunk.lower()
        is_a_cue = key in document.cues.labels or key in document.cues.numbering
        return chunk.isalpha() and (
            is_a_cue
            or key in ("i", "a")
            or (len(chunk) > 1 and entry.function)
            or (len(chunk) > 2 and entry.zipf > 3.6)
        )

    while len(group) > 1 and is_a_word(group[0][0]) and not _opens_a_labelled_value(document, group[0]):
        del group[0]
    while len(group) > 1 and is_a_word(group[-1][0]):
        del group[-1]
    if any(not chunk[0].isalpha() for chunk in group):
        yield Code(document, group[0].start(), group[-1].end())
    else:
        yield from (Code(document, *chunk.span()) for chunk in group if len(chunk[0]) > 3)


def _opens_a_labelled_value(document: Document, chunk: regex.Match[str]) -> bool:
    """As `MAN` does in `plate is MAN 47K`. In a text that is all capitals, it would be a word."""
    label, key, cues = label_of(document, *chunk.span()), chunk[0].lower(), document.cues
    is_a_cue = key in cues.labels or key in cues.numbering
    return label.is_adjacent and label.is_personal and not is_a_cue and not document.part_at(chunk.start()).is_uncased


def is_shaped_like_a_code(code: Code) -> bool:
    text, parts = code.text, regex.split(r"[\s>_./-]+", code.text)
    if _NUMBER.fullmatch(text):
        return (code.digits > 6 and code.label.is_personal) or (text.isdigit() and code.label.entity == "SECRET")
    if code.digits >= 5 or regex.search(r"(?!19|20)\d{4}", text):
        return True
    if (
        code.digits
        and text.isupper()
        and code.signs >= 6
        and not any(len(part) > 3 and part.isalpha() for part in parts)
    ):
        return True
    is_mixed = any(len(part) >= 6 and not part.isalpha() for part in parts)
    return is_mixed or any(map(_is_random_capitals, parts)) or _is_handle(text)


def _is_random_capitals(word: str) -> bool:
    if not (word.isupper() and word.isalpha() and len(word) >= 5):
        return False
    entry = look_up(word)
    return (
        entry.unknown
        and entry.zipf < 2
        and not entry.listed
        and not is_slip(word.lower())
        and not is_compound(word.lower())
    )


def _is_handle(text: str) -> bool:
    """A name with something stuck to it, or words with a number at the end: `nadia_voss`, `kite_flyer9`."""
    words = regex.findall(r"\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})", text)
    if regex.search(r"[\s/-]", text) or not words or (text.isalpha() and len(words) < 3):
        return False
    has_a_name = any(len(word) > 3 and look_up(word).namelike and not look_up(word).ordinary for word in words)
    if "." in text:
        return len(words) > 1 and has_a_name and not any(len(word) < 4 for word in words[-1:]) and text.islower()
    return has_a_name or ("_" in text and text[-1].isdigit() and not text.isupper())


def _fits_label(code: Code) -> bool:
    """Beside a label, less is enough."""
    if not code.digits:
        return (
            code.text.isupper()
            and code.signs >= 5
            and not look_up(code.text).ordinary
            and not look_up(code.text).namelike
        )
    if code.label.entity in ("BIRTH_DATE", "EMAIL", "IP") or regex.fullmatch(
        r"\d+(?:st|nd|rd|th|\.\d\d?|-?\p{L}{4,}[\p{L}-]*)", code.text
    ):
        return False
    is_announced = bool(regex.search(r"[:#]\W*\Z|(?i:number|no\.?|id|is) \Z", code.document.before(code.start, 9)))
    if code.label.entity == "PHONE" and code.digits < 6 and not is_announced:
        return False
    is_announced |= code.label.entity in ("SECRET", "CARD", "BANK") and code.digits == code.signs
    return code.signs >= 3 if is_announced else code.signs >= 4 and not _NUMBER.fullmatch(code.text)


def _is_a_product(code: Code) -> bool:
    """Many customers write `the X470`, so `in the case of X470` names no case."""
    is_short = code.digits < min(5, code.signs)
    return is_short and code.label.entity not in _WORDLY and code.document.rules.vocabulary.is_thing(code.text)


def _is_a_promotion(code: Code) -> bool:
    """Such as `SPRING25`, which no one has called a password."""
    match = regex.fullmatch(r"(\p{Lu}{4,})\d\d", code.text)
    return bool(match and not code.label.is_personal and look_up(match[1]).ordinary and not look_up(match[1]).namelike)


def _may_be_public(code: Code) -> bool:
    longest = max(map(len, regex.findall(r"\d+", code.text)), default=0)
    if code.label.entity == "BARCODE":
        return code.digits == code.signs <= 14  # a product's; one with letters is a parcel's or a sample's
    if code.chance > 0.9 and longest > 5:
        return False
    return bool(_VERSION.fullmatch(code.text)) or (longest <= 8 and code.digits <= 9)


def _is_a_line_of_its_own(code: Code) -> bool:
    """Capitals mixed with digits, as a new password is handed over. No sentence is there to explain them."""
    is_mixed = code.text.isalnum() and code.text.isupper() and code.digits > 0 and code.signs >= 5
    return is_mixed and bool(regex.match(r"(?<=^|[\n\0])\w+(?:[\n\0]|\Z)", code.document.text, pos=code.start))


def _is_most_of_its_line(code: Code) -> bool:
    line = (
        code.document.before(code.start, 80).rpartition("\n")[2]
        + code.document.text[code.end : code.end + 80].partition("\n")[0]
    )
    return len(line.split()) <= 4


def _type_among(entities: list[str], code: Code) -> str:
    """Of several things asked for, the first that the code could be."""
    is_wordly = bool(regex.search(r"\p{Ll}{3}", code.text))
    is_postcode = code.signs <= 7 or (code.signs == 9 and "-" in code.text)
    fitting = [
        entity
        for entity in entities
        if entity not in ("EMAIL", "BIRTH_DATE", "IP")
        and (entity != "ADDRESS" or is_postcode)
        and (entity not in ("PHONE", "CARD") or code.digits == code.signs)
    ]
    is_long_number = code.digits == code.signs > 5
    return min(fitting, key=lambda one: ((one in _WORDLY) != is_wordly, is_long_number != (one == "ORDER")), default="")


def _explanation(code: Code) -> str:
    """Why a code with no label may stay, or nothing. The more a code could hold, the more it takes."""
    document, text = code.document, code.text
    if _VERSION.fullmatch(text) and code.digits <= 12 and not (code.label.is_personal and code.chance > 0.5):
        return "version"
    if _names_a_field(code):
        return "field's name"
    if text.isdigit() and int(text[:20]).bit_count() == 1:
        return "power of two"
    if code.label.entity == "FACT" and code.digits < 8 and code.chance < (0.1 if _is_long(code) else 0.5):
        return "model or error code"
    if _is_symbol(code) and not _RANDOM.search(text):
        return "program's symbol"
    if _is_long(code) or code.chance > 0.5 or code.label.entity in ("SECRET", "USERNAME"):
        return ""
    if document.chance("FACT", code.start, code.end) > 0.8 and not code.label.is_personal:
        return "product or code, by the model"
    if (match := _WORD_AND_NUMBER.fullmatch(text)) and not _is_handle(text):
        is_a_word = look_up(match[1] or match[2]).zipf >= 3 or is_compound((match[1] or "").lower())
        if is_a_word and not (text.islower() and match[1] and code.signs > 7):
            return "word with a number"
    if _TURNS_OFTEN.search(text) and code.signs <= 6:
        return ""  # the form of a booking code, which a model's name seldom has
    before = document.words_in(code.start - 30, code.start)
    if before and document.text[before[-1].end : code.start] == " " and _introduces_a_thing(document, before[-1]):
        return "named as a thing"
    after = document.words_in(code.end + 1, code.end + 2)
    is_counted = after and after[0].entry.ordinary and not after[0].entry.function and after[0].text.endswith("s")
    return "quantity" if text.isdigit() and is_counted else ""


def _names_a_field(code: Code) -> bool:
    """A key such as `restore_rota`, which opens with a plain word where `nadia_voss` opens with a name."""
    match = regex.fullmatch(r"([a-z]+)(?:_[a-z]+)+", code.text)
    is_a_key = code.document.part_at(code.start).field.style == "key"
    return bool(match and is_a_key and look_up(match[1]).ordinary and not look_up(match[1]).given)


def _is_long(code: Code) -> bool:
    return code.digits > 6 or code.signs > 14 or bool(regex.search(r"\d{5}", code.text))


def _introduces_a_thing(document: Document, word: Word) -> bool:
    """An article or a brand: `the HG8245Q2`, `Bosch SMS46`."""
    if word.key in document.cues.labels or word.key in document.cues.never_names:
        return False
    is_brand = (
        word.is_capitalised
        and not word.entry.function
        and not (word.entry.ordinary and document.starts_sentence(word.start))
    )
    return word.key in document.cues.articles or (is_brand and document.name_chances.get(word, 0) < 0.5)


def _is_symbol(code: Code) -> bool:
    text = code.document.text
    in_a_path_or_call = regex.match(r"(?<=[/\\$]|::|->|\s--?)|[\w.-]++(?:\(|::|[=\\])", text, pos=code.start)
    is_named_like_one = regex.search(r"\p{L}_\w+_\w|^[A-Z\d]+_[A-Z]|\w\.\p{Ll}{1,4}$|\p{Ll}/\p{Ll}", code.text)
    if _is_handle(code.text) and code.chance + code.document.chance("PERSON", code.start, code.end) > 0.2:
        return False
    return bool(in_a_path_or_call or is_named_like_one) or is_program_line(text, code.start)


def _unknown(code: Code, asked: str) -> Span:
    document, place = code.document, (code.start, code.end)
    if document.chance("private_phone", *place) > 0.5 and code.digits == code.signs >= 7:
        return Span("PHONE", *place, Rank.LIKELY, "model", document.chance("private_phone", *place))
    if code.label.entity == "SECRET":
        return Span("SECRET", *place, Rank.LIKELY, "label")
    is_wordly = regex.search(r"\p{Ll}{4}", code.text) and code.signs < 25
    return Span(
        asked or ("USERNAME" if is_wordly else "ID"), *place, Rank.UNKNOWN, "unknown code", max(0.5, code.chance)
    )
