import pytest

from tests.helpers import cases, goldcase, write_lines


def test_score_weights_the_estimate_and_fails_a_missing_case(labelled):
    drawn = cases(labelled)
    missing = max(drawn, key=lambda case_id: drawn[case_id]["weight"])
    run = write_lines(
        labelled.parent / "run.jsonl", [{"case": case_id, "reply": "Sorry."} for case_id in drawn if case_id != missing]
    )
    verdicts = write_lines(
        labelled.parent / "verdicts.jsonl", [{"case": min(drawn.keys() - {missing}), "item": "tone", "met": False}]
    )
    report = goldcase(labelled, "score", run, "--verdicts", verdicts, "--json").json
    assert report["pass_rate"] == 23 / 24 and report["dimensions"]["answered"]["failed"] == 1
    assert report["production"]["rate"] == pytest.approx(
        1 - drawn[missing]["weight"] / sum(case["weight"] for case in drawn.values()), abs=1e-4
    )
    assert len(report["borderline"]) == 20 and "a judge disagrees" in report["borderline"][0]["why"]
    assert "Production estimate" in goldcase(labelled, "score", run).out
