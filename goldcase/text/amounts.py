"""Numbers and sums of money in running text: `$1,299.50`, `1.299,50 €`, `1 299,50 euros` and `CHF 1'299.50`."""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import regex

if TYPE_CHECKING:
    import polars as pl

_SIGNS = {"$": "USD", "US$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR", "Rs": "INR", "Rs.": "INR"}
_CODES = "USD EUR GBP CHF CAD AUD NZD INR JPY SEK NOK DKK PLN MXN BRL".split()
_WORDS = {
    "USD": "dollar dollars dólar dólares dolares buck bucks",
    "EUR": "euro euros",
    "GBP": "pound pounds pfund livres libras quid",
    "CHF": "franken franc francs francos",
    "INR": "rupee rupees",
    "JPY": "yen",
    "MXN": "peso pesos",
}
_HUNDREDTHS = "cent cents centime centimes céntimo céntimos centavo centavos pence".split()

_BEFORE = {name.lower(): code for name, code in _SIGNS.items()} | {code.lower(): code for code in _CODES}
_CURRENCIES = _BEFORE | {word: code for code, words in _WORDS.items() for word in words.split()}

NUMBER = (
    r"(?:[1-9][0-9]{0,2}(?:(?:,[0-9]{2}){0,3}(?:,[0-9]{3}){1,4}(?:\.[0-9]{1,8})?|(?:\.[0-9]{3}){1,4}(?:,[0-9]{1,8})?"
    r"|(?:['’\u00a0\u202f][0-9]{3}){1,4}(?:[.,][0-9]{1,8})?)(?![0-9])|[0-9]{1,15}(?:[.,][0-9]{1,8})?(?![0-9]))"
)
"""Has no groups, so that it can be part of a larger pattern. `number` gives its value."""
# A plain space groups digits only before the currency, as in French: `$5 100 times` is five dollars.
_SPACED = r"[1-9][0-9]{0,2}(?: [0-9]{3}){1,4}(?:[.,][0-9]{1,2})?"
_GAP = r"[ \u00a0\u202f]?"


def _one_of(names: list[str]) -> str:
    return "|".join(map(regex.escape, sorted(names, key=len, reverse=True)))


_AMOUNT = regex.compile(
    rf"(?:(?<!\p{{L}})|(?!\p{{L}}))(?P<currency>{_one_of([*_BEFORE])}){_GAP}(?P<number>{NUMBER}|\.[0-9][0-9]\b)"
    r"(?P<thousands>k\b)?"
    rf"|(?<!\w|[0-9][.,:/])(?P<number>{_SPACED}|{NUMBER})(?:[.,]-|(?P<thousands>k))?(?:{_GAP}|-)"
    # In `2 $15 vouchers` the sign belongs to the number after it.
    rf"(?P<currency>{_one_of([*_CURRENCIES, *_HUNDREDTHS])})(?!\w)(?:(?<=[€$£¥₹])(?! [0-9]+[.,][0-9])|(?<![€$£¥₹]))",
    regex.IGNORECASE,
)


class Amount(NamedTuple):
    start: int
    end: int
    value: float
    currency: str
    """The ISO code, where `$` counts as USD. Empty for `50 cents`, which names none."""


def find(text: str) -> list[Amount]:
    """A number is a sum of money only beside a currency."""
    found = []
    for match in _AMOUNT.finditer(text):
        value, name = number(match["number"]), match["currency"].casefold()
        if match["thousands"]:
            value *= 1000
        if name in _HUNDREDTHS:
            value /= 100
        found.append(Amount(*match.span(), value, _CURRENCIES.get(name, "")))
    return found


def largest_in_column(lower: "pl.Expr") -> "pl.Expr":
    """For each text in lower case, the whole units of its largest sum in any currency, or null."""
    import polars as pl

    signs, codes, words = (
        _one_of([sign for sign in _SIGNS if len(sign) == 1]),
        "|".join(_CODES).lower(),
        _one_of([*filter(str.isalpha, _CURRENCIES)]),
    )
    written = r"[0-9][0-9,.'\u00a0\u202f]*"
    before = rf"(?:{signs}|(?-u:\b)(?:{codes})){_GAP}{written}"
    after = rf"(?:(?-u:\b){_SPACED}|{written}){_GAP}(?:€|(?:{words})(?-u:\b))"
    sums = lower.str.extract_all(f"{before}|{after}")
    digits = pl.element().str.extract(r"([0-9](?:.*[0-9])?)").str.replace(r"[.,][0-9]{1,2}$", "")
    return sums.list.eval(digits.str.replace_all(r"[^0-9]", "").cast(pl.Float64, strict=False)).list.max()


@lru_cache(2**12)
def number(written: str) -> float:
    """The last mark is the decimal one, unless it groups three digits: `1.299` and `1,299` are both 1299."""
    whole, mark, last = regex.findall(r"^(.*?)(?:([.,])([0-9]+))?$", written)[0]
    groups_thousands = len(last) == 3 and regex.fullmatch(rf"[1-9][0-9]{{0,2}}(?:[{mark}][0-9]{{2,3}})*", whole)
    digits = regex.sub(r"[^0-9]", "", whole)
    return float(digits + last if groups_thousands else f"{digits or 0}.{last}")
