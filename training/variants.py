"""More training text from the same mail: other people, other addresses and other letter case.

One writer's favourite names and streets are few. These come from Faker, for every country that writes in Latin letters.
"""

import random
from collections.abc import Iterator
from functools import cache

import regex
from faker import Faker
from faker.config import AVAILABLE_LOCALES

from goldcase.redaction import lexicon
from training.marked import MARK

_BREAKS = ("\n", "\n", "  ")
_LATIN = regex.compile(r"[\p{Latin}\p{Common}]+")


def variants(text: str) -> Iterator[str]:
    choose = random.Random(text)
    yield text
    yield _with_other_people(text, choose)
    if "⟦address|" in text:
        yield _with_other_people(text, choose)
    other = _signed_with_initials(_with_other_people(text, choose), choose)
    if change := choose.choice([str.lower, str.lower, _as_typed_in_a_chat, str.upper, None]):
        yield MARK.sub(lambda mark: f"⟦{mark[1].lower()}|{mark[2]}⟧", change(other))
    else:
        yield MARK.sub(lambda mark: mark[0].lower() if mark[1] in ("name", "address") else mark[0], other)


def _signed_with_initials(text: str, choose: random.Random) -> str:
    signature = regex.search(r"\n(⟦name\|(\p{L})\p{L}+ (\p{L})\p{L}+⟧)\Z", text)
    if not signature or choose.random() < 0.5:
        return text
    before = text[: signature.start()] + choose.choice(_BREAKS)
    return f"From: {signature[1]}\n\n{before}⟦name|{signature[2]}{signature[3]}⟧"


def _as_typed_in_a_chat(text: str) -> str:
    return regex.sub(r"[.!?] ", "\n", text.lower().replace(",", ""))


def _with_other_people(text: str, choose: random.Random) -> str:
    new: dict[str, str] = {}
    # A person named like a word of the same text, as Will often is, teaches the network to tell the two apart.
    in_the_text = sorted(set(regex.findall(r"\b\p{Ll}{3,}\b", MARK.sub("", text))).intersection(_names()[0][1]))

    def other_name(word: regex.Match[str]) -> str:
        entry, luck = lexicon.look_up(word[0]), choose.random()
        names, everyday = _names()[word.start() > 0 or (entry.family and not entry.given)]
        name = choose.choice(in_the_text if luck < 0.04 and in_the_text else everyday if luck < 0.15 else names)
        unlisted = name[:-1] + choose.choice(names)[-2:]
        name = new.setdefault(word[0].lower(), unlisted if luck > 0.85 else name)
        return name if word[0].islower() else name.upper() if word[0].isupper() else name.title()

    def other_value(mark: regex.Match[str]) -> str:
        if mark[1] == "name":
            return "⟦name|" + regex.sub(r"\p{L}{4,}", other_name, mark[2]) + "⟧"
        if mark[1] == "address" and len(mark[2]) > 12 and choose.random() < 0.7:
            faker = choose.choice(_fakers())
            faker.seed_instance(choose.random())
            address = faker.address() if choose.random() < 0.8 else faker.street_address()
            return (
                "⟦address|"
                + (address if "\n" in mark[2] else address.replace("\n", choose.choice([", ", ", ", " "])))
                + "⟧"
            )
        return mark[0]

    return regex.sub(MARK.pattern, other_value, text)


@cache
def _names() -> list[tuple[list[str], list[str]]]:
    """Given names, then family names: all of them, and those that are also everyday words."""

    def is_everyday(name: str) -> bool:
        entry = lexicon.look_up(name)
        return entry.ordinary and entry.could_be_name and (entry.given or not entry.function) and len(name) > 2

    latin = [sorted(filter(_LATIN.fullmatch, names)) for names in lexicon.listed_names()]
    return [(names, list(filter(is_everyday, names))) for names in latin]


@cache
def _fakers() -> list[Faker]:
    fakers = [Faker(locale) for locale in sorted(AVAILABLE_LOCALES) if locale != "fr_QC"]
    for faker in fakers:
        faker.seed_instance(0)
    return [faker for faker in fakers if all(_LATIN.fullmatch(faker.address()) for _ in range(5))]
