"""Damaging input at random. FUZZ_ROUNDS=20000 makes a long run."""

import copy
import json
import os
import random

from goldcase.errors import BadInput

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 100))


SECRET = "zanzibarquince"


HTML = (
    f'<html><body><div style="color:white">{SECRET} is hidden</div><p>It <b>broke</b>&nbsp;<a href="https://a.example">'
    "here</a></p><blockquote><pre>a\nb</pre><table><tr><td>1<br></td></tr></table></blockquote></body></html>"
)


SCRAPS = [
    *(bytes([byte]) for byte in b"\0\r\n\t\"'\\,;:<>[]{}()=?*%&#@.-/\xff\xc3\x85"),
    *(text.encode() for text in ("\ufeff", "\u2028", "²", "٣", "İ", "😀", r"\ud83d", r"\u0000", "&#xd800;", "=?x?b?")),
    *(b"9" * 5000, b"1e999", b"null", b"NaN", b"\n\n", b"utf-16", b"idna", b"unicode_escape", b"+9999", b"99"),
]


VALUES = [
    *(None, True, 0, -1, 1.5, 1e300, 2**70, "", " ", "[", "{}", "[1]", "²", "\0", "\ud83d", "0001-01-01", SECRET),
    *(
        [],
        [None],
        [[]],
        [{}],
        ["a", 1],
        {},
        {"id": None},
        {"id": []},
        {"name": {}, "email": 1},
        "2026-13-45T99:00:00Z",
        "2020-01-01T00:00:00Z",
        " a",
        "<p>a</p>",
    ),
]


def damaged(content, chance):
    data = bytearray(content.encode())
    for _ in range(chance.randint(1, 5)):
        start, other = chance.randrange(len(data) + 1), chance.randrange(len(data) + 1)
        scrap = chance.choice([chance.choice(SCRAPS), chance.choice(SCRAPS), b"", data[other : other + 40]])
        data[start : start + chance.choice([0, 1, 1, 5, 30])] = scrap
    return bytes(data)


def reshaped(document, chance):
    """Valid JSON in which some values have another type, or are gone."""
    document = copy.deepcopy(document)
    for _ in range(chance.randint(1, 3)):
        holders, places = [document], []
        for holder in holders:
            for key in holder if isinstance(holder, dict) else range(len(holder)):
                places.append((holder, key))
                if isinstance(holder[key], dict | list):
                    holders.append(holder[key])
        if places:
            holder, key = chance.choice(places)
            holder[key] = copy.deepcopy(chance.choice(VALUES))
            if chance.random() < 0.2:
                del holder[key]
    return "\n".join(map(json.dumps, document)).encode()


def survives(work, path, make):
    """Some rounds must get through, or the damage is too heavy to test anything."""
    passed = 0
    for seed in range(ROUNDS):
        path.write_bytes(make(random.Random(seed)))
        try:
            work(path)
            passed += 1
        except BadInput as error:
            # A word that has slipped into the header cannot be told from a column's name.
            assert SECRET not in str(error).partition("Its columns:")[0], seed
        except Exception as error:
            raise AssertionError(f"seed {seed}") from error
    assert passed > ROUNDS / 10
