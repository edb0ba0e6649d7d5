import polars as pl
import pytest

from goldcase.text import amounts


@pytest.mark.parametrize(
    ("written", "value", "currency"),
    [
        ("$1,299.50", 1299.5, "USD"),
        ("1.299,50 €", 1299.5, "EUR"),
        ("1 299,50 euros", 1299.5, "EUR"),
        ("CHF 1'299.50", 1299.5, "CHF"),
        ("EUR49", 49, "EUR"),
        ("49,- €", 49, "EUR"),
        ("19,9€", 19.9, "EUR"),
        ("£1,299", 1299, "GBP"),
        ("1.299 Euro", 1299, "EUR"),
        ("$0.125", 0.125, "USD"),
        ("$.99", 0.99, "USD"),
        ("$2k", 2000, "USD"),
        ("₹1,23,456", 123456, "INR"),
        ("20 dólares", 20, "USD"),
        ("50 cents", 0.5, ""),
    ],
)
def test_an_amount_is_found_whole_with_its_value(written, value, currency):
    assert amounts.find(f"I paid {written}. Why?") == [(7, 7 + len(written), value, currency)]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("2 $15 vouchers", [15]),
        ("$5 100 times", [5]),
        ("$10, $20,30 days later", [10, 20.3]),
        ("10 € 20 €", [10, 20]),
        ("order 1299 took 3 hours 5 minutes, 4 europeans", []),
    ],
)
def test_neighbouring_numbers_stay_apart(text, values):
    assert [one.value for one in amounts.find(text)] == values


def test_a_column_gives_the_largest_sum_of_each_text():
    texts = ["$5 or $1,299.50", "1 200,50 € bitte", "chf 1'500", "order 98765 cost 20 pounds", "a decade 3000"]
    assert pl.select(amounts.largest_in_column(pl.lit(pl.Series(texts)))).to_series().to_list() == [
        1299,
        1200,
        1500,
        20,
        None,
    ]
