import polars as pl
import pytest

from goldcase.text import addresses

PLAIN = {
    "Write to Jürgen@Example.de.": ["jürgen@example.de"],
    "Ann <ann.o'neil+shop@mail.example.co.uk>, 'bo@example.com'": [
        "ann.o'neil+shop@mail.example.co.uk",
        "bo@example.com",
    ],
    "or else...josé@correo.españa.es": ["else...josé@correo.españa.es"],
    "...ann@example.com": ["ann@example.com"],
    "ju\u0308rgen@example.de": ["ju\u0308rgen@example.de"],
    "https://example.com/?email=ann@example.com&a=1": ["ann@example.com"],
    "2 @ 4.50, @ann, root@localhost": [],
}


@pytest.mark.parametrize(("text", "expected"), PLAIN.items())
def test_addresses_are_found_with_their_offsets(text, expected):
    found = addresses.find(text)
    assert [one.value for one in found] == [text[one.start : one.end].lower() for one in found] == expected


def test_a_column_gives_the_same_addresses():
    column = pl.DataFrame({"text": list(PLAIN)}).select(addresses.in_column(pl.col("text")))
    assert column["text"].to_list() == list(PLAIN.values())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("mail ann [at] example [dot] com please", ["ann@example.com"]),
        ("it is ann dot lee at example dot co dot uk", ["ann.lee@example.co.uk"]),
        ("ann.lee at example.com", ["ann.lee@example.com"]),
        ("jürgen(at)example.de", ["jürgen@example.de"]),
        ("luc arobase exemple point fr", ["luc@exemple.fr"]),
        ("eva arroba ejemplo punto es", ["eva@ejemplo.es"]),
        ("ann @ example.com", ["ann@example.com"]),
        ("Look at example.com, or write to ann@example.com", []),
    ],
)
def test_spelt_out_addresses_lose_their_disguise(text, expected):
    assert [one.value for one in addresses.find_spelt_out(text)] == expected


def test_escaped_addresses_are_mentioned_too():
    assert addresses.mentioned_in("?to=j%C3%BCrgen%40example.de ann&#64;example.com") == [
        "jürgen@example.de",
        "ann@example.com",
    ]
