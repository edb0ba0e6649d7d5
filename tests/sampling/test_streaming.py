"""Neither the size of the chunks nor what an earlier run kept may change a result."""

from random import Random
from unittest.mock import patch

import polars as pl
from polars.testing import assert_frame_equal

from goldcase import table
from goldcase.sampling import classifier, lines, tail
from goldcase.sampling.describe import describe
from goldcase.sampling.discovery import Groups
from goldcase.sampling.draw import FALLBACKS
from goldcase.schemas.manifest import Stratum
from goldcase.schemas.settings import Settings
from goldcase.sources import inputs
from goldcase.table import PLACE, Table
from tests.helpers import invented, write_lines
from tests.sampling.describing import described
from tests.sources.samples import pulled


def test_small_chunks_give_the_same_rows_as_one(tmp_path, monkeypatch):
    random = Random(0)
    tickets = [one | {"customer": {"id": str(int(200 * random.random() ** 3))}} for one in invented(400)]
    tickets += [one | {"subject": "Written again"} for one in tickets[::7]]
    side = tmp_path / "tiers.csv"
    side.write_text("customer,tier\n" + "".join(f"{number},{'ab'[number % 2]}\n" for number in range(100)))
    tiers = {"path": str(side), "key": "customer", "unchanging": True, "state": {"tier": "tier"}}
    settings = {"state": {"history": True, "tables": [tiers]}, "sampling": {"lookback_days": 200, "size": 20}}
    (tmp_path / "chunked").mkdir()
    whole = described(tmp_path, tickets, **settings)
    monkeypatch.setattr(inputs, "RANGE_BYTES", 60_000)
    monkeypatch.setattr(table, "CHUNK_ROWS", 50)
    chunked = described(tmp_path / "chunked", tickets, **settings)
    assert len(whole.rows.chunks) == 1 < len(chunked.rows.chunks) - 3
    expected = whole.rows.collect().drop(PLACE).sort("id")
    assert expected["frequent_customer"].any() and expected["earlier"].max() > 3
    assert_frame_equal(chunked.rows.collect().drop(PLACE).sort("id"), expected)
    assert (chunked.dropped, chunked.periods, chunked.dimensions) == (whole.dropped, whole.periods, whole.dimensions)


def test_a_line_goes_on_past_the_front_that_is_held(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "HELD_AT_FIRST", 1)
    random = Random(0)
    strata = [
        Stratum(random.choice("aab"), random.choice("cd"), random.choice(["", "", "legal"]), "e") for _ in range(600)
    ]
    frame = pl.DataFrame(strata).with_columns(
        id=pl.int_range(600).cast(pl.String),
        draw_order=pl.Series(random.sample(range(600), 600)),
        customer=pl.lit(None, pl.String),
        brief=pl.lit(""),
    )
    found = lines.Lines(Table([some.lazy() for some in frame.iter_slices(250)], tmp_path), len(set(strata)))
    in_order = frame.sort("draw_order")["id"].to_list()
    for fields in FALLBACKS:
        for slot in strata[:4]:
            key = lines.key_of(fields, slot)
            expected = [one for one in in_order if lines.key_of(fields, strata[int(one)]) == key]
            assert [ticket.id for ticket in found.like(slot, fields)] == expected


def test_a_second_run_reads_and_embeds_only_when_something_has_changed(tmp_path):
    write_lines(tmp_path / "t.jsonl", [one | {"intent": None} for one in invented(60)])

    def run(**sampling):
        settings = Settings.model_validate({"sampling": sampling})
        with (
            patch.object(classifier, "embed", wraps=classifier.embed) as embed,
            patch.object(tail, "prepared", wraps=tail.prepared) as read,
        ):
            found = describe(pulled(tmp_path, "t.jsonl"), settings, settings.sampling, tmp_path, Groups())
        return found.rows.collect(), (embed.call_count, read.call_count)

    (first, first_work), (second, second_work) = run(), run()
    assert (first_work, second_work) == ((1, 1), (0, 0))
    assert_frame_equal(second, first)
    ruled, work = run(tail_rules={"any": {"text": "e"}})
    assert work == (0, 1) and ruled["tail"].min() != first["tail"].min()
    write_lines(tmp_path / "t.jsonl", [one | {"intent": None} for one in invented(60, seed=2)])
    assert run()[1] == (1, 1)
