"""Labellers' names: which can be stored, and when two spellings are one person."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import regex

from goldcase.errors import BadInput


def person_name(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", regex.sub("[’‘ʼ´]", "'", name)).split())
    if regex.search(r"\d(?:[ .-]?\d){6}", name):
        raise BadInput("A labeller's name is kept in git, so it must not hold a phone number or the like.")
    if not regex.fullmatch(r"[\w .,'@()·・-]{1,60}", name) or not regex.search(r"[\p{L}\p{N}]", name):
        raise BadInput("A labeller's name takes letters, digits, spaces and . , ' @ ( ) - _, up to 60 of them.")
    return name


@lru_cache(maxsize=1000)
def person_key(name: str) -> str:
    """Also the name of their file. Marks count, since they are the vowels of Devanagari and its kin."""
    plain = regex.sub("['’]", "", unicodedata.normalize("NFC", name).lower())
    return "-".join(regex.findall(r"[\p{L}\p{M}\p{N}]+", plain))


def same_person(one: str, other: str) -> bool:
    return person_key(one) == person_key(other)


def count_people(names: Iterable[str]) -> Counter[str]:
    """Each person under the first spelling of their name."""
    spellings: dict[str, str] = {}
    return Counter(spellings.setdefault(person_key(name), name) for name in names)
