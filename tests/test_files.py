import pytest

from goldcase import files
from goldcase.errors import BadInput


def test_an_input_is_not_overwritten_under_another_name(tmp_path):
    (run := tmp_path / "run.jsonl").touch()
    (link := tmp_path / "link.jsonl").hardlink_to(run)
    files.refuse_to_overwrite(tmp_path / "new.jsonl", [run])
    with pytest.raises(BadInput, match="would be lost"):
        files.refuse_to_overwrite(link, [tmp_path / "missing.jsonl", run])
