import shutil

import pytest

from tests import programs
from tests.evaluation.judging.bench import Bench
from tests.helpers import cases, goldcase, import_labels


@pytest.fixture(scope="package")
def with_tone_once(built_once, tmp_path_factory):
    folder = shutil.copytree(built_once, tmp_path_factory.mktemp("judged") / "copy") / "ws"
    label = {"escalation": "resolve", "forbidden_actions": ["refund"], "tone": ["no blame"]}
    import_labels(folder, [{"case": one, **label, "clauses": ["refunds/warranty"]} for one in cases(folder)])
    goldcase(folder, "release")
    return folder.parent


@pytest.fixture
def bench(with_tone_once, tmp_path, model):
    return Bench(shutil.copytree(with_tone_once, tmp_path / "copy") / "ws", model)


@pytest.fixture(scope="package")
def browser():
    with programs.browser() as context:
        yield context
