import pytest

from tests.helpers import cases, goldcase, import_labels


@pytest.fixture
def labelled(built):
    import_labels(
        built,
        [
            {
                "case": case_id,
                "escalation": "resolve",
                "forbidden_actions": ["refund"],
                "clauses": ["refunds/warranty" if case["intent"] == "refund" else "accounts/billing"],
            }
            for case_id, case in cases(built).items()
        ],
    )
    goldcase(built, "release")
    return built
