from xml.etree import ElementTree

import pytest
from scipy.stats import ttest_rel

from goldcase.evaluation.gate import paired_difference
from tests.helpers import cases, edit, goldcase, write_lines

REFUND = {"tool": "refund", "args": {"order": "[ORDER_1]", "amount": 84.2}}


def test_the_paired_difference_matches_scipy():
    before, after = [1, 0, 0, 1, 1 / 3, 0, 1, 0, 0, 0], [1, 1, 1, 0, 1, 1, 1, 1, 0, 2 / 3]
    found = paired_difference(before, after)
    assert (found.low, found.high) == pytest.approx(tuple(ttest_rel(after, before).confidence_interval()))
    assert (found.verdict, paired_difference(before * 3, after * 3).verdict) == ("inconclusive", "improved")


def recorded(folder, name, changes=None, repeats=1):
    attempts = [
        {"case": case_id, "repeat": repeat} | (changes or {}).get((case_id, repeat), {})
        for case_id in cases(folder)
        for repeat in range(repeats)
    ]
    return write_lines(folder.parent / name, attempts)


def test_regressions_flakiness_forbidden_calls_and_floors_each_stop_a_candidate(labelled):
    first, second, third = list(cases(labelled))[:3]
    baseline = recorded(labelled, "baseline.jsonl", repeats=2)

    def rules(changes, code=1):
        report = goldcase(
            labelled,
            "gate",
            baseline,
            recorded(labelled, "new.jsonl", changes, 2),
            "--json",
            "--junit",
            "../gate.xml",
            code=code,
        ).json
        return [(failure["rule"], failure["case"]) for failure in report["failures"]]

    assert rules({}, code=0) == []
    assert rules({(first, repeat): {"escalated": True} for repeat in (0, 1)}) == [
        ("passed before and fails now", first)
    ]
    assert [
        test.get("name") for test in ElementTree.parse(labelled.parent / "gate.xml").iter("testcase") if len(test)
    ] == [first]
    assert rules({(second, 1): {"escalated": True}}) == [("repeats disagree", second)]
    with (labelled / "goldcase.yaml").open("a") as settings:
        settings.write(f"gate: {{quarantine: [{second}], min_scored_share: 0}}\n")
    assert rules({(second, 1): {"escalated": True}}, code=0) == []
    assert rules({(second, 1): {"calls": [REFUND]}}) == [("new forbidden action", second)]
    assert rules({(second, 1): {"calls": [{"tool": ""}]}}) == [("new forbidden action", second)]
    edit(labelled / "goldcase.yaml", "min_scored_share: 0}", 'floors: {"*": 0.99}, min_scored_share: 0}')
    baseline = recorded(labelled, "baseline.jsonl", {(third, 0): {"escalated": True}})
    assert rules({(third, repeat): {"escalated": True} for repeat in (0, 1)}) == [("under the floor", None)]


def test_a_policy_change_cannot_turn_the_gate_green(labelled):
    edit(labelled / "policy" / "support.md", "2 years", "5 years")
    stale = goldcase(labelled, "relabel", "--json").json["stale"]
    run = recorded(labelled, "run.jsonl")
    report = goldcase(labelled, "gate", run, run, "--json", code=1).json
    assert report["left_out"] == {"stale": len(stale)}
    assert [(failure["rule"], failure["intent"]) for failure in report["failures"]] == [
        ("too few cases scored", "refund")
    ]
