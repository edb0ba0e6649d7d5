from random import Random

import polars as pl
import pytest

from goldcase.sampling.draw import Draw
from goldcase.schemas.manifest import Stratum
from goldcase.table import Table


@pytest.mark.parametrize("excluded", [False, True])
def test_requests_of_one_word_cost_no_further_pass_over_the_corpus(excluded, tmp_path):
    stratum, numbers = Stratum("a", "b", "", "c"), range(1000)
    frame = pl.DataFrame({"draw_order": numbers, "brief": ["help" * (number % 2) for number in numbers]}).with_columns(
        id=pl.col("draw_order").cast(pl.String),
        customer=pl.lit(None, pl.String),
        **{name: pl.lit(value) for name, value in stratum._asdict().items()},
    )
    draw = Draw(Table([frame.lazy()], tmp_path), [stratum] * 100, one_per_customer=True)
    draw.fill()
    texts = {
        number: "help" if int(number) % 2 else "".join(Random(int(number)).choices("abcdefgh", k=40))
        for number in draw.shortlist()
    }
    draw.vet(texts, {number: "trained on" for number in texts if excluded and int(number) % 2})
    assert len(draw.fill()) == 100 and not draw.is_waiting
