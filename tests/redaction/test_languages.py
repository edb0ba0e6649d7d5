"""Languages with a model, and those without."""

import re

import pytest

from goldcase.schemas.tokens import TOKEN
from tests.redaction.samples import redacted, text


@pytest.mark.parametrize(
    ("body", "gone", "kept"),
    [
        (
            "Guten Tag,\n\nmein Kollege Jörg Lindqvist wartet seit 14 Tagen auf die Lieferung in die Gartenstraße 12, "
            "10115 Berlin.",
            "Jörg|Lindqvist|Gartenstraße|10115",
            "seit 14 Tagen auf die Lieferung",
        ),
        (
            "Bonjour,\n\nma voisine Maëlle Duverger attend toujours le colis au 12 rue des Lilas, 75011 Paris depuis "
            "trois semaines.",
            "Maëlle|Duverger|Lilas|75011",
            "attend toujours le colis",
        ),
        (
            "Hola,\n\nmi hermana Ximena Arrieta todavía no ha recibido el paquete que compró la semana pasada.",
            "Ximena|Arrieta",
            "no ha recibido el paquete",
        ),
    ],
)
def test_languages_with_a_model(body, gone, kept):
    result = text(body)
    assert not re.search(gone, result)
    assert kept in result


@pytest.mark.parametrize(
    ("body", "language"),
    [
        ("Dzień dobry, od dwóch tygodni czekam na paczkę i nie wiem, gdzie ona jest. Proszę o odpowiedź.", "pl"),
        ("注文した商品がまだ届いていません。いつ届くのか教えてください。山田", "ja"),
    ],
)
def test_a_language_without_a_model_is_withheld_whole(body, language):
    result = redacted(body, subject="Paczka")
    assert result.foreign == language
    assert not re.search(r"\w", TOKEN.sub("", result.ticket["messages"][0]["body"] + result.ticket["subject"]))


def test_a_short_spanish_line_is_not_withheld():
    assert text("Contacto de Ximena Arrieta: ximena@example.es, teléfono +34 611 000 123") == (
        "Contacto de [PERSON_1]: [EMAIL_1], teléfono [PHONE_1]"
    )
