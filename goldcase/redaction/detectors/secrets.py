"""Passwords and user names, which may look like any word: only their label or the question before them tells."""

from collections.abc import Iterator

import regex

from goldcase.redaction.detectors.labels import asked_for, label_of
from goldcase.redaction.document import Document
from goldcase.redaction.lexicon import is_slip, look_up
from goldcase.redaction.spans import Rank, Span

_STATED = (
    r"(?:(?<!\p{L})|(?=\p{L}{8}))(?:(?P<secret><labels.SECRET>|(?i:(?<=_)pass|pass(?=[:=])))|<labels.USERNAME>|(?i:user(?=[:=])|account(?==)))(?!\p{L}|_)"
    r"(?: (?i:for|to|on) (?:\S{1,40} ){0,3}\S{1,40}(?= is | was |:(?![/\d]))| \([\w ]{1,20}\))?+"
    r"(?P<said>(?:[ \t*_\"'`|]{0,12}(?:[:=>-]|\b(?:<fillers>)\b)){0,4}+)"
    r"[ \t*_\"'`|(“]{0,24}(?:(?<=:[ \t*]{0,4})\n[>\s*-]{0,12})?"
    r"(?<=[\W_])(?P<value>(?<=[\"“])[^\"”\n]{3,80}(?=[\"”])|(?<=`)[^`\n]{3,80}(?=`)|(?<=')[^'\n]{3,80}(?=')"
    r"|(?<=>)[^\s<]{3,200}(?=</)|[^\s\"'`]\S{2,200}?(?=(?:[.,;)]|\*\*){0,2}(?:\s|$|&\w+=|[\"'`](?!\w))))"
)
_WITH_A_SYMBOL = regex.compile(
    r"(?<![^\s\"'`(“*=:>|])(?=\S{0,67}[\d#$%^&*@+~])[^\s\"'`(“*|]\S{5,63}?(?=[.,;:)\"'`”*|]{0,4}(?:\s|$))"
)
_STRONG = regex.compile(
    r"(?=.*\p{Lu})(?=.*\p{Ll})(?=.*\d)(?=.+[!#$%^&*@?+~]+[^!?])(?!.*(?:[/\\=]|\w\(|::|->|\.\p{L}{2})).{8,32}"
)
_PLACEHOLDER = regex.compile(r"http|\$[({]|[\[<][\p{L}_ /-]*(?:\d*[\]>]|$)|/[\w.-]+/|\W+$|\d{1,2}(?:-\d\d?)?$")
_PHRASE = regex.compile(r"(?m)(?P<word>\p{L}+)(?: (?P<word>\p{L}+)){1,3}(?: \d{1,4})?(?=[.,]\s|\.?$)")
_LONE_WORD = regex.compile(r"(?m)(?:^|(?<=(?i:it['’]?s|is|:) ))[\p{L}\d._-]{3,40}?(?=[.!]?[ \t]*$)")


def find(document: Document) -> Iterator[Span]:
    text = document.text
    for match in document.cues.pattern(_STATED).finditer(text, overlapped=True):
        if match["secret"] and match["said"] and (end := _end_of_a_phrase(text, match.start("value"))):
            yield Span("SECRET", match.start("value"), end, Rank.LABELLED, "label")
        elif _is_the_value(match):
            entity = "SECRET" if match["secret"] else "USERNAME"
            yield Span(entity, *match.span("value"), Rank.CERTAIN if match["secret"] else Rank.LABELLED, "label")
    for match in _WITH_A_SYMBOL.finditer(text):
        if regex.search(r"\p{L}.*[#$%^&*+~!?]+\w|\d[!#$%*?]$", match[0]) and not _PLACEHOLDER.match(match[0]):
            in_link = "://" in match[0] or match[0].startswith("www.")
            if not in_link and (_STRONG.fullmatch(match[0]) or label_of(document, *match.span()).entity == "SECRET"):
                yield Span("SECRET", *match.span(), Rank.LABELLED, "password")
    for start, entities in asked_for(document).items():
        entity = next((entity for entity in ("SECRET", "USERNAME", "ACCOUNT") if entity in entities), "")
        for match in _LONE_WORD.finditer(text, start, document.part_at(start).end) if entity else ():
            entry = look_up(match[0])
            # An account is as often given by its holder's name, and a security question's answer is any word.
            is_private = entry.unknown and not is_slip(match[0].lower()) and not match[0].istitle()
            if match[0].isalpha() and (is_private or (entity == "SECRET" and entry.zipf < 4.3)):
                yield Span(entity, *match.span(), Rank.LABELLED, "answer")


def _end_of_a_phrase(text: str, start: int) -> int | None:
    """A few words that end the sentence and say nothing, such as `blue heron`."""
    match = _PHRASE.match(text, start)
    words = {word: look_up(word) for word in match.captures("word")} if match else {}
    is_a_sentence = any(entry.function or word.endswith(("ed", "ing", "ly")) for word, entry in words.items())
    is_odd = any(entry.zipf < 3.6 and not is_slip(word.lower()) for word, entry in words.items())
    return match.end() if match and is_odd and not is_a_sentence else None


def _is_the_value(match: regex.Match[str]) -> bool:
    """Whether the word after `my password is` is the password, as `Crumpet` would be and `wrong` is not."""
    value, said = match["value"], match["said"].strip(" *_\"'`|")
    if _PLACEHOLDER.match(value) or regex.match(r"\d+(?:\p{Ll}{2}|[-/.]\d+[-/.]\d+)$|\p{Sc}\d", value):
        return False
    if match.string[match.start("value") - 1] in "\"“`'" and " " not in value:
        return True
    words = regex.fullmatch(r"(\p{L}\p{Ll}*|\p{Lu}+)(?:['’/ -]\p{L}+)*[!?:]*", value)
    if not words:
        return bool(said) or len(value) >= 4
    entry = look_up(words[1])
    ends_line = regex.match(r"[.,\"”]?[ \t]*(?:\n|$)", match.string, pos=match.end())
    if said.endswith((":", "=", ">")):
        return not entry.ordinary or bool(ends_line and not entry.function)
    if said and not regex.search(r"(?i)\b(?:and|or|on|at|in|with|the|my|of|und|et|y|de|en)$", said):
        is_a_state = entry.ordinary and (entry.zipf > 4 or words[1].endswith(("ed", "ing", "ly", "ble", "id", "ct")))
        return (entry.unknown and not is_slip(words[1].lower())) or bool(
            not is_a_state and (ends_line or value.istitle() or entry.zipf < 3.5)
        )
    return not said and entry.zipf < 3.5 and (value.istitle() or entry.unknown) and not is_slip(words[1].lower())
