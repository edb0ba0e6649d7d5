from itertools import pairwise
from random import Random

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from goldcase import table
from goldcase.table import PLACE, Table


@pytest.fixture(params=range(4))
def whole_and_chunked(request, tmp_path, monkeypatch):
    """Some chunks are empty, and the summaries are merged as they come."""
    monkeypatch.setattr(table, "CHUNK_ROWS", 8)
    random, size = Random(request.param), 200
    whole = pl.DataFrame(
        {
            "id": [str(number) for number in range(size)],
            "id_hash": random.sample(range(10**6), size),
            "customer": [random.choice([None, "often", f"customer {random.randrange(60)}"]) for _ in range(size)],
            "part": 0,
            "row": range(size),
        }
    )
    edges = sorted([0, 0, size, *random.choices(range(size), k=3 * request.param)])
    return whole, Table([whole[start:end].lazy() for start, end in pairwise(edges)], tmp_path)


def test_counts_and_the_lowest_rows_are_those_of_the_whole(whole_and_chunked):
    whole, chunked = whole_and_chunked
    assert len(chunked) == len(whole)
    assert chunked.counts("customer").rows() == whole.group_by("customer").len().sort("customer").rows()
    ordered = whole.sort("id_hash")
    assert_frame_equal(chunked.lowest(7, "id_hash"), ordered.head(7))
    assert_frame_equal(
        chunked.lowest(2, "id_hash", ["customer"]),
        ordered.group_by("customer").head(2).select(whole.columns).sort("id_hash"),
    )


def test_a_change_by_groups_sees_each_group_whole(whole_and_chunked):
    whole, chunked = whole_and_chunked
    tickets = pl.len().over("customer")
    counted = chunked.map_groups("customer", lambda rows: rows.select("chunk", *PLACE, tickets=tickets))
    assert_frame_equal(chunked.join(counted, "left").collect(), whole.with_columns(tickets=tickets))
