import os
import shutil
from pathlib import Path

import pytest

from goldcase.cases import showing
from goldcase.evaluation import replay
from goldcase.shadow.differences import Deed, Handling, compare
from goldcase.versioning.workspace import Workspace
from tests import helpers
from tests.evaluation.world import isolation
from tests.helpers import goldcase, shared_bytes, ticket

AGENTS = """
def current(case, tools):
    assert "marmalade" not in str(case) and "Varnock" not in str(case)
    if "split" in str(case["input"]):
        tools.refund(order="[ORDER_1]", amount=80.0, reason="split")
        return {"reply": "I have refunded $80."}
    return {"reply": "Could you tell me more about what you need?"}

def candidate(case, tools):
    if "split" in str(case["input"]):
        return {"reply": "I have refunded $80. <script>alert(1)</script>"}
    return current(case, tools) | {"escalated": "stool" in str(case["input"])}

def broken(case, tools):
    raise KeyError("oops")
"""


def run(folder, *options, candidate="agents.py:candidate", **more):
    agents = ("--current", "agents.py:current", "--candidate", candidate)
    return goldcase(folder, "shadow", *agents, "--workers", 1, *isolation(), *options, **more)


@pytest.fixture(scope="module")
def shadowed_once(tmp_path_factory):
    split = ticket("My bench split. Refund the $80 for order FH-551903.\n\nIlse Varnock", "split", intent="refund")
    split["messages"][0]["from"] = "Ilse Varnock <ilse@example.org>"
    split["messages"].append({"role": "agent", "body": "We have refunded $80.00 for the marmalade crate."})
    split["messages"][1]["from"] = "bot@shop.example"
    split["calls"] = [{"tool": "refund", "args": {"order": "FH-551903", "amount": 80}, "result": {"ok": True}}]
    others = [ticket(f"Can the {name} be had in green?", name, intent="question") for name in ("stool", "lamp")]
    old = ticket("The table is too tall for us.", "old", intent="refund", created_at="2026-02-01T09:00:00Z")
    settings = "tools: [{name: refund, description: Refund an order.}]\n"
    folder = helpers.workspace(
        tmp_path_factory.mktemp("shadow"), [split, *others, old], "--invented", settings=settings
    )
    (folder / "agents.py").write_text(AGENTS)
    return folder, run(folder, "--json").json


@pytest.fixture
def shadowed(shadowed_once, tmp_path):
    folder = shutil.copytree(shadowed_once[0].parent, tmp_path / "copy") / "ws"
    assert list(folder.glob(".goldcase/shadow/*/shadow.html"))
    return folder


def test_the_gravest_difference_comes_first(shadowed_once):
    folder, report = shadowed_once
    assert [case["ticket"] for case in report["cases"]] == ["split", "stool", "lamp"]
    split, stool, _ = (
        [(one["kind"], one["only"]) for one in case["between_agents"]["differences"]] for case in report["cases"]
    )
    assert (split, stool) == ([("fault", "candidate"), ("action", "current")], [("hand-over", "candidate")])
    from_staff = report["cases"][0]["from_staff"]
    assert from_staff["current"]["differences"] == []
    assert [one["what"] for one in from_staff["candidate"]["differences"]] == ["refund(order: [ORDER_1], amount: 80)"]
    assert report["from_staff"]["candidate"] == {"compared": 1, "differing": 1, "by_kind": {"action": 1, "figure": 0}}
    written = "".join(path.read_text() for path in Path(report["folder"]).iterdir())
    page = Path(report["page"]).read_text()
    assert "marmalade" in page and "<script>alert" not in page and "Varnock" not in written and "551903" not in written
    assert b"marmalade crate" not in shared_bytes(folder) and not helpers.tags(folder)


@pytest.mark.parametrize("command", [["clear"], ["forget", "ilse@example.org", "--yes"]])
def test_its_files_go_with_the_raw_tickets(shadowed, command):
    goldcase(shadowed, *command)
    assert not list(shadowed.glob(".goldcase/shadow/*"))


@pytest.mark.parametrize("aged", ["tickets/*/*", "shadow/*"])
def test_its_files_expire(shadowed, aged):
    for path in shadowed.glob(f".goldcase/{aged}"):
        os.utime(path, (0, 0))
    goldcase(shadowed, "status")
    assert not list(shadowed.glob(".goldcase/shadow/*"))


def test_an_erased_person_is_not_drawn_again(shadowed):
    goldcase(shadowed, "forget", "ilse@example.org", "--yes")
    shown = run(shadowed, "--surrogates").out
    assert "2 of the 2 tickets" in shown and "candidate: escalates" in shown


def test_a_broken_agent_is_named_and_leaves_nothing(shadowed):
    error = run(shadowed, candidate="agents.py:broken", code=1).err
    assert "With --candidate" in error and "KeyError" in error and len(list(shadowed.glob(".goldcase/shadow/*"))) == 1


def test_what_an_agent_does_only_sometimes_is_no_difference():
    refund = Deed("action", "refund")
    always, sometimes, never = (
        Handling(steady, ever, frozenset())
        for steady, ever in (({refund: "refund"}, {refund}), ({}, {refund}), ({}, set()))
    )
    assert not compare(a=always, b=sometimes).differences and not compare(a=sometimes, b=never).differences
    assert str(compare(a=always, b=never)) == "a: refund"


def test_a_ticket_whose_case_was_fixed_is_shown_neither_to_agents_nor_on_a_sheet(shadowed):
    goldcase(shadowed, "build", "--size", 4)
    (case_id,) = (one for one, case in helpers.cases(shadowed).items() if "bench" in str(case["input"]))
    review = ("monitor", "--agent", "bot@shop.example", "--since", "2026-01-01", "--review", 9, "--json")
    assert "bench" in Path(goldcase(shadowed, *review).json["review_sheet"]).read_text()
    goldcase(shadowed, "fix", case_id, "bench", "--yes")
    report = run(shadowed, "--json").json
    assert report["passed_over"] == {showing.WITHHELD: 1} and "bench" not in Path(report["page"]).read_text()
    monitored = goldcase(shadowed, *review)
    assert "bench" not in Path(monitored.json["review_sheet"]).read_text() and showing.WITHHELD in monitored.err


def test_an_erasure_need_not_wait_for_the_agents_and_stops_them(shadowed, monkeypatch):
    real_run, sent = replay.run, []

    def run_and_forget(workspace, *arguments, before_each):
        def counted():
            before_each()
            sent.append(1)
            with Workspace(shadowed).locked(wait=False):
                pass
            goldcase(shadowed, "forget", "ilse@example.org", "--yes")

        return real_run(workspace, *arguments, before_each=counted)

    monkeypatch.setattr(replay, "run", run_and_forget)
    assert "deleted this run's files" in run(shadowed, code=1).err
    assert len(sent) == 1 and not list(shadowed.glob(".goldcase/shadow/*"))
