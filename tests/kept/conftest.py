import tarfile
from pathlib import Path

import pytest

from tests.kept.make import KEY


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.tar.xz")), ids=lambda path: path.name)
def kept(request, tmp_path, monkeypatch):
    monkeypatch.setenv("GOLDCASE_KEY", KEY)
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path
