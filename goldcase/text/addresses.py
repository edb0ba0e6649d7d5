"""Mail addresses in running text. Letters of any script count, as in `jürgen@example.de`."""

import html
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

import regex

if TYPE_CHECKING:
    import polars as pl

_LOCAL = r"[\w+-][\w.+'-]{0,63}"
_LABEL = r"[\w-]{1,63}"
PATTERN = rf"{_LOCAL}@{_LABEL}(?:\.{_LABEL}){{1,8}}"
"""Has no groups or look-around, so that it can be part of a larger pattern, in Python or in polars."""

_AT_WORDS, _DOT_WORDS = "at|en|ät|arroba|arobase|chez", "dot|punto|punkt|point"


def _disguised(mark: str, words: str) -> str:
    return rf" ?[\[({{<] ?(?:{words}|{mark}) ?[\])}}>] ?| (?:{words}|{mark}) "


_AT, _DOT = _disguised("@", _AT_WORDS), _disguised(r"\.", _DOT_WORDS)
_PLAIN = regex.compile(rf"(?<![\w+-]|\w\.){PATTERN}")
_SPELT_OUT = regex.compile(
    rf"(?i)(?<![\w.+-])(?:\w{{1,30}}(?:{_DOT})){{0,2}}(?P<local>{_LOCAL})(?P<at>{_AT}|@)"
    rf"(?:{_LABEL}(?P<dot>{_DOT}|\.)){{1,4}}\p{{L}}{{2,24}}(?![\w@-])"
)


class Address(NamedTuple):
    start: int
    end: int
    value: str
    """In lower case, and with any disguise taken off."""

    @property
    def local(self) -> str:
        return self.value.rpartition("@")[0]

    @property
    def host(self) -> str:
        return self.value.rpartition("@")[2]


def find(text: str) -> list[Address]:
    return [Address(*match.span(), match[0].lower()) for match in _PLAIN.finditer(text)] if "@" in text else []


def find_spelt_out(text: str) -> list[Address]:
    """Such as `ann [at] example.com` and `ann at example dot com`. `Look at example.com` is prose."""
    found = []
    for match in _SPELT_OUT.finditer(text):
        dot_is_spelt = any(dot != "." for dot in match.captures("dot"))
        at_is_a_bare_word = match["at"].strip().isalpha()
        if dot_is_spelt or (regex.search(r"[\d._]", match["local"]) if at_is_a_bare_word else match["at"] != "@"):
            found.append(Address(*match.span(), undisguised(match[0])))
    return found


def undisguised(address: str) -> str:
    """Also joins an address that was wrapped inside a quote."""
    plain = regex.sub(f"(?i){_DOT}", ".", regex.sub(f"(?i){_AT}", "@", address))
    return regex.sub(r"[\s>]", "", plain).lower()


def mentioned_in(text: str) -> list[str]:
    """Every address, also one that is escaped in a link or in HTML."""
    return [address.value for address in find(html.unescape(unquote(text)) if "%" in text or "&" in text else text)]


def in_column(texts: "pl.Expr") -> "pl.Expr":
    """What `find` gives, as a list of values for each row."""
    # With Unicode classes, the limits on length would make the automaton too large to build.
    return texts.str.to_lowercase().str.extract_all(regex.sub(r"\{0,\d+\}", "*", regex.sub(r"\{1,\d+\}", "+", PATTERN)))
