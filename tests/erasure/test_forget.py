from pathlib import Path

import polars as pl

from goldcase.flows.relabel import relabel
from goldcase.versioning.workspace import Workspace
from tests.helpers import (
    cases,
    goldcase,
    import_labels,
    read_lines,
    shared_bytes,
    ticket,
    write_lines,
)
from tests.small_set import INCIDENT, case_with, colleague


def test_a_relabel_that_pulls_first_carries_out_a_colleague_s_erasure(small):
    clone, gone = colleague(small), case_with(small, "parcel")
    import_labels(small, [{"case": gone, "escalation": "resolve"}])
    goldcase(clone, "forget", gone, "--yes")
    goldcase(clone, "push")
    relabel(Workspace(small), pull_first=True)
    assert gone not in (small / "labels/golden/ana.jsonl").read_text()
    raw = b"".join(pl.read_parquet(small / ".goldcase/tickets/*/*.parquet")["ticket"])
    assert b"bench" in raw and b"parcel" not in raw


def test_forget_erases_even_if_it_cannot_release(small):
    case_id, stray = case_with(small, "parcel"), small / "sets/golden/cases/stray.json"
    stray.write_text("{}")
    outcome = goldcase(small, "forget", case_id, "--yes", "--json", code=1)
    assert "not released yet" in outcome.err and Path(outcome.json["receipt"]).exists()
    assert b"parcel" not in shared_bytes(small)
    stray.unlink()
    assert goldcase(small, "forget", case_id, "--yes", "--json").json["released"] == ["golden/v2.0"]


def test_raw_tickets_go_however_a_job_ends(small):
    with (small / "goldcase.yaml").open("a") as settings:
        settings.write("retention_days: 0\n")
    failure = write_lines(small.parent / "failure.jsonl", [ticket("It broke.", "x1", intent="x")])
    for command, code in ((("add", failure, *INCIDENT, "--turn", 9), 2), (("resample",), 0)):
        goldcase(small, *command, code=code)
        assert not list((small / ".goldcase").rglob("*.parquet")) + list(small.glob(".goldcase/tickets/*"))


def test_someone_unknown_here_is_barred_all_the_same(small):
    with_her = ticket("The lamp flickers at night.", "9", intent="x", customer={"email": "ilse@example.org"})
    write_lines(small.parent / "tickets.jsonl", [*read_lines(small.parent / "tickets.jsonl"), with_her])
    goldcase(small, "clear")
    assert "now barred" in goldcase(small, "forget", "ilse@example.org", "--yes", code=1).err
    assert goldcase(small, "build", "--json").json["added"] == []


def test_forget_reaches_what_a_killed_pull_left_behind(built):
    leftover = next(built.glob(".goldcase/tickets/*")) / ".000001.parquet.1a2b.part"
    leftover.write_text("raw tickets")
    goldcase(built, "forget", next(iter(cases(built))), "--yes")
    assert not leftover.exists()


def test_forget_reaches_what_was_worked_out_from_a_ticket(small):
    brief = ticket("Zebulon here", "9", intent="x", customer={"email": "zeb@example.org"})
    write_lines(small.parent / "tickets.jsonl", [*read_lines(small.parent / "tickets.jsonl"), brief])
    goldcase(small, "build", "--dry-run")
    (small / ".goldcase/tickets/tables").mkdir()
    (small / ".goldcase/tickets/tables/left.chunk").write_text("by a build that was killed")

    def kept():
        return "".join(str(pl.read_parquet(path).rows()) for path in small.glob(".goldcase/tickets/*/*.results/*"))

    assert "zebulon" in kept()
    goldcase(small, "forget", "zeb@example.org", "--yes")
    assert "zebulon" not in kept() and not (small / ".goldcase/tickets/tables").exists()
