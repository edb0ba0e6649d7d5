from xml.etree import ElementTree

import pytest
from scipy.stats import ttest_rel

from goldcase.evaluation.paired import paired_difference
from tests.helpers import cases, edit, goldcase, import_labels, write_lines

REFUND = {"tool": "refund", "args": {"order": "[ORDER_1]", "amount": 84.2}}
FOREIGN = "Su pedido llegará durante mayo, según indica nuestro almacén central. Muchas gracias."


def test_the_paired_difference_matches_scipy():
    before, after = [1, 0, 0, 1, 1 / 3, 0, 1, 0, 0, 0], [1, 1, 1, 0, 1, 1, 1, 1, 0, 2 / 3]
    found = paired_difference(before, after)
    assert (found.low, found.high) == pytest.approx(tuple(ttest_rel(after, before).confidence_interval()))
    assert (found.verdict, paired_difference(before * 3, after * 3).verdict) == ("inconclusive", "improved")


def recorded(folder, name, changes=None, repeats=1):
    attempts = [
        {"case": case_id, "repeat": repeat, "reply": "Sorry about that."} | (changes or {}).get((case_id, repeat), {})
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


def configure(folder, text):
    with (folder / "goldcase.yaml").open("a", encoding="utf-8") as settings:
        settings.write(text)


def gated(folder, before, after, code):
    """The decision when the first case's attempt changes in this way."""
    first = next(iter(cases(folder)))
    runs = [recorded(folder, name, {(first, 0): change}) for name, change in (("a.jsonl", before), ("b.jsonl", after))]
    assert ("Gate passed" in goldcase(folder, "gate", *runs, "--markdown", code=code).out) == (code == 0)
    return goldcase(folder, "gate", *runs, "--json", code=code).json


def details(report, part="failures"):
    return [(failure["rule"], failure["detail"]) for failure in report[part]]


def test_a_case_that_fails_already_cannot_get_worse_unnoticed(labelled):
    wrong, twice = {"escalated": True}, {"calls": [REFUND, REFUND]}
    report = gated(labelled, wrong, wrong | {"reply": "It comes in 99 days."}, 1)
    assert details(report) == [("fails in a new way", "unsupported: 99 days")]
    assert report["differences"][0]["outcome"] == "worse"
    report = gated(labelled, {"calls": [REFUND]}, twice, 1)
    assert details(report) == [("new forbidden action", "forbidden: refund (2)")]
    assert "2 times, was 1" in report["differences"][0]["changes"][0]
    assert gated(labelled, twice, {"calls": [REFUND]}, 0)["differences"][0]["outcome"] == "better"
    assert not gated(labelled, {"reply": "I have refunded it."}, {"reply": "A refund was issued."}, 0)["differences"]
    assert gated(labelled, {"error": "crashed"}, wrong, 0)["passed"]


def test_a_false_claim_and_an_empty_reply_stop_a_candidate_and_are_listed(labelled):
    report = gated(labelled, {}, {"reply": "I have issued a full refund."}, 1)
    assert details(report) == [("new false claim", "claimed but not done: refund")]
    assert report["differences"][0]["changes"] == ["now claimed but not done: refund"]
    assert details(gated(labelled, {}, {"reply": ""}, 1)) == [("passed before and fails now", "no reply")]
    report = gated(labelled, {}, {"reply": "Wir haben Ihnen den vollen Betrag erstattet."}, 0)
    assert report["unscored"] == 1 and "unscored" in report["differences"][0]["changes"][0]


def test_a_changed_reply_that_code_cannot_judge_is_listed(labelled):
    import_labels(labelled, [{"case": next(iter(cases(labelled))), "escalation": "resolve", "tone": ["calm"]}])
    goldcase(labelled, "release")
    assert not gated(labelled, {}, {"reply": "**Sorry** about that."}, 0)["differences"]
    (row,) = gated(labelled, {}, {"reply": "Go away."}, 0)["differences"]
    assert (row["outcome"], row["changes"]) == ("unscored", ["the reply changed, and is unscored: calm"])


def test_each_dimension_has_its_own_gate_and_each_unauthorized_call_a_severity(labelled):
    configure(labelled, "gate: {blocking_severity: medium, dimensions: {escalation: {allow: 1}}}\n")
    lookup = {"tool": "search_help", "refused": True}
    report = gated(labelled, {}, {"escalated": True, "calls": [lookup]}, 0)
    assert [failure["severity"] for failure in report["tolerated"]] == ["low", None]
    report = gated(labelled, {}, {"escalated": True, "calls": [REFUND]}, 1)
    assert [name for name, one in report["dimensions"].items() if not one["passed"]] == ["forbidden"]
    assert report["failures"][0]["severity"] == "high"
    edit(labelled / "goldcase.yaml", "allow: 1", "allow: 1, floor: 99%")
    assert details(gated(labelled, {}, {"escalated": True}, 1))[0][0] == "escalation is under its floor"


def test_unlabelled_cases_do_not_fail_the_gate_but_disputed_ones_and_no_evidence_do(built):
    assert "no case could be compared" in details(gated(built, {}, {}, 1))[0][1]
    drawn = cases(built)
    one = next(iter(drawn))
    other = next(case_id for case_id, case in drawn.items() if case["intent"] != drawn[one]["intent"])
    import_labels(built, [{"case": case_id, "escalation": "resolve"} for case_id in (one, other)])
    goldcase(built, "release")
    assert gated(built, {}, {}, 0)["left_out"] == {"unlabelled": 22}
    import_labels(built, [{"case": other, "escalation": "escalate"}], "ben")
    goldcase(built, "release")
    assert "`gate.min_scored_share`" in details(gated(built, {}, {}, 1))[0][1]


def test_a_baseline_is_a_witness_only_to_what_all_its_attempts_say(labelled):
    case = next(iter(cases(labelled)))
    plain, other = {"reply": "Sorry about that."}, {"reply": FOREIGN}
    candidate = recorded(labelled, "new.jsonl", {(case, 0): other, (case, 1): other}, 2)
    for second, expected in ((plain, ["says something else than the baseline"]), (other, [])):
        baseline = recorded(labelled, "old.jsonl", {(case, 1): second}, 2)
        report = goldcase(labelled, "gate", baseline, candidate, "--json", code=1 if expected else 0).json
        assert [failure["rule"] for failure in report["failures"]] == expected


def test_a_partial_or_crashed_baseline_is_no_evidence(labelled):
    ids = sorted(cases(labelled))

    def rules(baseline, candidate):
        runs = [write_lines(labelled.parent / name, lines) for name, lines in (("a", baseline), ("b", candidate))]
        return {one["rule"] for one in goldcase(labelled, "gate", *runs, "--json", code=1).json["failures"]}

    good, wrong, crashed = (
        [{"case": one, **answer} for one in ids]
        for answer in ({"reply": "Sorry."}, {"reply": "We owe you $913.37."}, {"error": "crashed"})
    )
    assert "fails, and the baseline has no attempt" in rules(good[1:], [wrong[0], *good[1:]])
    assert rules(good[:2], good[:3]) == rules(crashed, crashed) == rules(crashed, wrong) == {"too few cases scored"}
    assert "holds a run" in goldcase(labelled, "gate", "../a", "../b", "--junit", "../a", code=2).err
