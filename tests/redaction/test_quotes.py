"""A line that a thread quotes from itself is read once, and redacted each time."""

import random
import textwrap

import pytest

from tests.redaction.samples import chat

FIRST = (
    "The parcel for Zorvan Quillith was left at 14 Alder Road, Leeds LS1 4AB on Monday, and nobody rang "
    "07700 900123 as I had asked. Please put the refund on 4111 1111 1111 1111 and write to zq@example.org today."
)
PERSONAL = ("Zorvan", "Quillith", "Alder", "LS1", "4AB", "07700", "900123", "1111", "zq@")


@pytest.mark.parametrize("width", random.Random(1).sample(range(20, 120), 8))
def test_a_quote_is_redacted_however_it_is_wrapped(width):
    quote = textwrap.fill(FIRST, width, initial_indent="> ", subsequent_indent="> ")
    _, reply = chat(FIRST, f"{quote}\n\nMy neighbour Folasade Adeyemi has it now.")
    assert [value for value in (*PERSONAL, "Folasade", "Adeyemi") if value in reply] == []
    assert "refund" in reply
