from random import Random

import polars as pl
import pytest

from goldcase.sampling.draw import Draw
from goldcase.schemas.manifest import Stratum


@pytest.mark.parametrize("excluded", [False, True])
def test_requests_of_one_word_cost_no_further_pass_over_the_corpus(excluded):
    stratum, numbers = Stratum("a", "b", "", "c"), range(1000)
    frame = pl.DataFrame({"draw_order": numbers, "brief": ["help" * (number % 2) for number in numbers]}).with_columns(
        id=pl.col("draw_order").cast(pl.String),
        customer=None,
        **{name: pl.lit(value) for name, value in stratum._asdict().items()},
    )
    draw = Draw(frame, [stratum] * 100, one_per_customer=True)
    draw.fill()
    texts = {
        number: "help" if number % 2 else "".join(Random(number).choices("abcdefgh", k=40))
        for number in draw.shortlist()
    }
    draw.vet(texts, {number: "trained on" for number in texts if excluded and number % 2})
    assert len(draw.fill()) == 100 and not draw.is_waiting
