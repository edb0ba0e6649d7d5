import polars as pl

from goldcase.text import codes


def test_codes_are_told_from_ordinary_numbers_alike_in_text_and_in_columns():
    text = "in 2026, on 2026-03-02, 3-5 days, a 14-day trial, the 22nd, 120 lamps: #1001, a-55310 and x7k9p2-."
    in_column = pl.select(codes.in_column(pl.lit(text))).item().to_list()
    assert codes.find(text) == in_column == ["1001", "a-55310", "x7k9p2"]
