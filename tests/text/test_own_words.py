import polars as pl
import pytest

from goldcase.text.html import html_to_text
from goldcase.text.own_words import own_words


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            html_to_text("<div><p>Still broken.</p><p><b>From:</b> help@example.com</p><p>Try a reset.</p></div>"),
            "Still broken.",
        ),
        (
            "Cancel it.\n\nFrom: Shop [mailto:help@example.com]\nTo: Varnock, Ilse\nSubject: Refund\n\nWe can refund "
            "you.",
            "Cancel it.",
        ),
        ("On 3 Mar 2026, Shop <h@example.com> wrote:\n> Which size?\nLarge.", "Large."),
        (
            "It leaks.\n\nThanks,\nPia\nAcme Ltd\n\nThis email is confidential and may be privileged. We will take "
            "legal action.",
            "It leaks.",
        ),
        (
            "Hi,\nThanks!\nI still need the invoice for March, though.\nCan you send it?",
            "Hi,\nThanks!\nI still need the invoice for March, though.\nCan you send it?",
        ),
        (2 * ("Hi,\n\nThanks!\nThe wardrobe door fell off its runner.",)),
        (2 * ("I received this message in error and I am not the intended recipient. Stop billing me.",)),
        (
            "Hello,\n\nWe want a refund.\nAnn Lee\nThis email is confidential. Copying it is unlawful.",
            "Hello,\n\nWe want a refund.\nAnn Lee",
        ),
        ("My lawyer will write. This email is confidential.", "My lawyer will write."),
        ("It broke.\n\nI work on Mondays only. This email is confidential.", "It broke."),
        ("Hi,\n\nCopying may lead to legal action. This email is confidential.", "Hi,"),
        ("It broke.\n\nCopying is unlawful. This email is confidential, and my views are my own.", "It broke."),
        ("This email is confidential. Copying it is unlawful.", ""),
    ],
)
def test_the_customers_own_words(body, expected):
    assert pl.select(own_words(pl.lit(body))).item() == expected
