from tests.helpers import cases, goldcase, manifest, read_lines, ticket, workspace, write_lines
from tests.overlaps.samples import REQUEST, SHORT, chat


def test_only_the_same_corpus_clears_a_look_alike(tmp_path):
    rows = [chat("Something else altogether, and of just the same length.")]
    write_lines(tmp_path / "c.jsonl", rows)
    folder = workspace(tmp_path, [ticket(REQUEST), ticket(SHORT, "2")], "--training", "c.jsonl")
    goldcase(folder, "build")
    write_lines(tmp_path / "c.jsonl", [chat(REQUEST.replace("walnut", "oak"))])
    assert "is in the training corpus" in goldcase(folder, "verify", code=1).out


def test_a_resample_retires_an_edited_copy_that_entered_the_corpus(tmp_path):
    write_lines(tmp_path / "c.jsonl", [chat("Something else altogether.")])
    old = [ticket(REQUEST) | {"created_at": "2026-03-09"}, ticket(SHORT, "2")]
    folder = workspace(tmp_path, old, "--training", "c.jsonl")
    goldcase(folder, "build")
    (copied,) = (case_id for case_id, case in cases(folder).items() if "walnut" in str(case))
    write_lines(tmp_path / "c.jsonl", [chat(REQUEST.replace("walnut", "oak"))])
    write_lines(
        tmp_path / "tickets.jsonl",
        [*old, ticket("Do you sell spare feet for the pine bed?", "3") | {"created_at": "2026-07-01"}],
    )
    goldcase(folder, "resample")
    assert {gone["id"]: gone["reason"] for gone in manifest(folder)["retired"]}[copied] == "in the training corpus"


def test_ids_are_not_compared_under_another_key(built, monkeypatch):
    goldcase(built, "holdout", "-o", "../ids.txt")
    command = ("--against", "../ids.txt", "-o", "../out.jsonl", "--check")
    goldcase(built, "overlap", "sets/golden", *command, code=1)
    monkeypatch.setenv("GOLDCASE_KEY", "another")
    for given in ("golden/v1.0", "sets/golden"):
        assert "needs the key" in goldcase(built, "overlap", given, *command, code=2).err


def test_a_released_set_is_checked_without_the_raw_tickets(built, monkeypatch):
    longest = max(
        cases(built).values(),
        key=lambda case: (
            len(case["input"]["messages"][0]["body"].split("\n\n")[1:2] or [""])
            and len(str(case["input"]["messages"][0]))
        ),
    )
    raw = next(
        one
        for one in read_lines(built.parent / "tickets.jsonl")
        if one["created_at"] == longest["input"]["messages"][0]["sent_at"]
    )
    corpus = write_lines(built.parent / "corpus.jsonl", [chat(raw["messages"][0]["body"])])
    monkeypatch.delenv("GOLDCASE_KEY")
    for given in ("golden/v1.0", "sets/golden", built.parent / "exported.jsonl"):
        goldcase(built, "overlap", given, "--against", corpus, "-o", "../out.jsonl", "--check", code=1)
        assert [hit["id"] for hit in read_lines(built.parent / "out.jsonl")] == [longest["id"]]
