"""Where a missed value stands in a text: the whole phrase, and the parts of a name where they are the name."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from unicodedata import normalize
from urllib.parse import quote

import regex

from goldcase.schemas.tokens import TOKEN

Span = tuple[int, int]
RARE_ZIPF = 3.0
LONG_NUMBER = 6
"""From this many digits on, a number is taken for an identifier."""

_WORD = regex.compile(r"[^\W_]+(?:['’][^\W_]{2,})?")
_BEFORE = regex.compile(r"(?r)(?P<word>[^\W_]+(?:['’][^\W_]+)?)?(?P<gap>[^\w\n]*)\Z")
_AFTER = regex.compile(r"(?P<gap>[^\w\n]*)(?P<word>[^\W_]+)?")
# Closed classes of English words, which tell the verb `will` or the noun `bill` from the name.
_LEADS_TO_A_NAME = frozenset(
    "hi hello hey dear thanks regards cheers sincerely mr mrs ms miss dr am i'm is named called to with from for by "
    "cc ask asked tell told call contact".split()
)
_PRONOUNS_AND_DETERMINERS = frozenset(
    "i you he she it we they there this that these those who which what someone anyone a an the my your his her its "
    "our their".split()
)
_FOLLOWS_A_SUBJECT = frozenset("is was has had says said told wrote sent here from".split())


@dataclass(frozen=True)
class Value:
    text: str
    is_name: bool = False
    rare_parts_too: bool = False

    @classmethod
    def of(cls, text: str, entity: str, texts: Iterable[str] = ()) -> "Value":
        """Without an entity, it is taken for a name if it is written as one, in `texts` or as given."""
        if entity not in ("", "REMOVED") or regex.search(r"[\d@]", text):
            return cls(text, is_name="PERSON" in entity)
        spellings = {text, *(one[start:end] for one in texts for start, end in whole(text, one))}
        return cls(text, any(map(_is_written_as_a_name, spellings)), rare_parts_too=True)

    def spans(self, text: str) -> list[Span]:
        words = _WORD.findall(self.text)
        if self.is_name and len(words) == 1:
            return _as_name(self.text, text)
        found = whole(self.text, text)
        for word in words if len(words) > 1 else ():
            # The `de` of Ana de Vries, or an initial, names no one by itself.
            is_particle = len(word) < 2 or (word.islower() and not self.text.islower())
            if self.is_name and not is_particle and not _only_joins_words(word):
                found += _as_name(word, text)
            elif self.rare_parts_too and is_rare(word):
                found += whole(word, text)
        return merged(found)


def whole(phrase: str, text: str) -> list[Span]:
    """As whole words outside tokens, in any letter case, and however it is wrapped, encoded in a link or composed."""
    return [match.span() for match in _pattern(phrase).finditer(text)] if phrase.strip() else []


@lru_cache(maxsize=1000)
def _pattern(phrase: str) -> regex.Pattern[str]:
    spellings = {normalize("NFC", phrase), normalize("NFD", phrase), quote(phrase, safe=" ")}
    choices = [r"(?:[\s>]{1,20}|%20|\+)".join(map(regex.escape, one.split())) for one in sorted(spellings)]
    if len(digits := regex.findall(r"\d", phrase)) >= LONG_NUMBER and not regex.search(r"\p{L}", phrase):
        choices.append(r"[\s().-]{0,3}".join(digits))
    start, end = r"(?:(?<![^\W_])|(?<=%[0-9A-Fa-f]{2}))", r"(?![^\W_])"
    return regex.compile(rf"{TOKEN.pattern}(*SKIP)(*FAIL)|{start}(?i:{'|'.join(choices)}){end}")


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that overlap made one."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start < result[-1][1]:
            result[-1] = result[-1][0], max(end, result[-1][1])
        else:
            result.append((start, end))
    return result


def is_rare(word: str) -> bool:
    from goldcase.redaction.lexicon import is_common_word, look_up

    if word.isdigit():
        return len(word) >= LONG_NUMBER
    entry = look_up(word)
    return not (entry.ordinary or is_common_word(word)) and (entry.zipf < RARE_ZIPF or entry.listed)


def _only_joins_words(word: str) -> bool:
    """Such as the `and you` of a selection that went too far."""
    from goldcase.redaction.lexicon import look_up

    return (entry := look_up(word)).function and not entry.listed


def _is_written_as_a_name(text: str) -> bool:
    from goldcase.redaction.lexicon import look_up

    words = _WORD.findall(text)
    is_capitalised = bool(words) and words[0][0].isupper() and words[-1][0].isupper()
    return is_capitalised and (len(words) > 1 or look_up(words[0]).listed)


def _as_name(word: str, text: str) -> list[Span]:
    from goldcase.redaction.lexicon import is_common_word, look_up

    found = whole(word, text)
    if found and (look_up(word).ordinary or is_common_word(word)):
        return [span for span in found if _is_the_name(text, *span)]
    return found


def _is_the_name(text: str, start: int, end: int) -> bool:
    """For a name that is also an everyday word."""
    before, after = _BEFORE.search(text[max(0, start - 60) : start]), _AFTER.match(text[end : end + 60])
    assert before and after
    previous, following = ((match["word"] or "").lower().replace("’", "'") for match in (before, after))
    opens = not previous or bool(regex.search(r"[.!?] ", before["gap"]))
    is_joined = bool(
        regex.search(r"\w[._]\Z", text[max(0, start - 2) : start]) or regex.match(r"[._@]\w", text, pos=end)
    )
    if is_joined or (following == "s" and after["gap"] in "'’") or not (previous or following):
        return True
    if text[start:end].istitle():
        return not (opens and after["gap"] == " " and following in _PRONOUNS_AND_DETERMINERS)
    if previous in _PRONOUNS_AND_DETERMINERS and before["gap"] == " ":
        return False
    if previous in _LEADS_TO_A_NAME:
        return not ("," in before["gap"] and following in _PRONOUNS_AND_DETERMINERS)
    return following in _FOLLOWS_A_SUBJECT or (following.endswith("ed") and not following.endswith("eed"))
