import shutil

import pytest

from tests.evaluation import world
from tests.helpers import cases, goldcase, import_labels


@pytest.fixture(scope="session")
def recorded_once(tmp_path_factory, bare_machine):
    world.build(folder := tmp_path_factory.mktemp("recorded"))
    return folder


@pytest.fixture
def recorded(recorded_once, tmp_path):
    """A workspace of one labelled case, with recorded calls and a knowledge base."""
    return shutil.copytree(recorded_once, tmp_path / "copy") / "ws"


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
