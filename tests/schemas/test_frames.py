import polars as pl
import pytest

from goldcase.errors import CheckFailed
from goldcase.schemas.frames import DescribedTickets
from tests.helpers import ticket
from tests.sampling.describing import described


def test_a_broken_rule_is_named_and_no_value_is_quoted(tmp_path):
    frame = described(tmp_path, [ticket("It broke in two.", "secret-id", intent="a")]).rows.collect()
    with pytest.raises(CheckFailed, match="only_tail_tickets_have_a_kind") as error:
        DescribedTickets.checked(frame.with_columns(kind=pl.lit("secret")))
    assert "secret" not in str(error.value)
