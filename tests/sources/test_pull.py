from tests.helpers import ticket, write_lines
from tests.sources.samples import T2, T3, pulled, threads


def test_the_newest_copy_wins_and_unchanged_files_are_not_read_again(tmp_path):
    write_lines(tmp_path / "a.jsonl", [ticket("new", updated_at=T3), ticket("only", "2")])
    write_lines(tmp_path / "b.jsonl", [ticket("old", updated_at=T2)])
    first = pulled(tmp_path, "a.jsonl", "b.jsonl")
    assert threads(first) == {"1": [("customer", "new")], "2": [("customer", "only")]}
    assert (first.read, first.dropped) == (3, {"an older copy of a ticket": 1})
    written = first.parts.paths[0].stat().st_mtime_ns
    write_lines(tmp_path / "b.jsonl", [ticket("newest", updated_at="2026-04-01")])
    second = pulled(tmp_path, "a.jsonl", "b.jsonl")
    assert threads(second)["1"] == [("customer", "newest")]
    assert second.parts.paths[0].stat().st_mtime_ns == written
