import os
import shutil
import sys

import pytest
from hypothesis import settings

from goldcase.models import store
from tests import helpers, programs, small_set, stand_in_model

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def bare_machine(tmp_path_factory):
    """No git identity, no Prefect profile and none of the user's own keys."""
    home = tmp_path_factory.mktemp("home")
    os.environ.update(
        GOLDCASE_MODELS=str(store.folder()),
        GOLDCASE_KEY="a key for the tests",
        XDG_CONFIG_HOME=str(home),
        GIT_CONFIG_GLOBAL=os.devnull,
        GIT_CONFIG_NOSYSTEM="1",
        PREFECT_HOME=str(home / "prefect"),
        DVC_SITE_CACHE_DIR=str(home / "dvc"),
        PATH=f"{helpers.BIN}{os.pathsep}{os.environ['PATH']}",
    )
    for name in ("PREFECT_API_URL", "GOLDCASE_DEBUG"):
        os.environ.pop(name, None)


@pytest.fixture(scope="session")
def built_once(tmp_path_factory, bare_machine):
    folder = tmp_path_factory.mktemp("built")
    policy = helpers.CHECKOUT / "data" / "policy"
    tools = (helpers.CHECKOUT / "goldcase" / "demo" / "tools.yaml").read_text()
    helpers.goldcase(
        helpers.workspace(folder, helpers.invented(400), "--policy", policy, settings=tools), "build", "--size", 24
    )
    return folder


@pytest.fixture
def built(built_once, tmp_path):
    """A workspace with golden/v1.0: 24 unlabelled cases of the invented shop."""
    return shutil.copytree(built_once, tmp_path / "copy") / "ws"


@pytest.fixture
def prefect_server(tmp_path):
    port, home = programs.free_port(), tmp_path / "prefect"
    command = [sys.executable, "-m", "prefect", "server", "start", "--host", "127.0.0.1", "--port", port, "--no-ui"]
    with programs.running(command, port, env=os.environ | {"PREFECT_HOME": str(home)}):
        yield {"PREFECT_API_URL": f"http://127.0.0.1:{port}/api", "PREFECT_HOME": str(home)}


@pytest.fixture(scope="session")
def small_once(tmp_path_factory, bare_machine):
    folder = tmp_path_factory.mktemp("small")
    (folder / "policy.md").write_text(small_set.POLICY)
    bodies = ["My neighbour has the parcel.", "The bench is too tall for us.", "Where can I find my invoice?"]
    tickets = [helpers.ticket(body, str(number), intent="x") for number, body in enumerate(bodies)]
    helpers.goldcase(helpers.workspace(folder, tickets, "--policy", "policy.md", "--invented"), "build")
    return folder


@pytest.fixture
def small(small_once, tmp_path):
    return shutil.copytree(small_once, tmp_path / "copy") / "ws"


@pytest.fixture(scope="session")
def s3_server():
    port = programs.free_port()
    with programs.running([helpers.BIN / "moto_server", "-H", "127.0.0.1", "-p", port], port):
        yield f"http://127.0.0.1:{port}"


@pytest.fixture
def s3(s3_server, monkeypatch):
    """A client of a local S3 server, to which every other client is pointed too."""
    import boto3

    credentials = {"ACCESS_KEY_ID": "test", "SECRET_ACCESS_KEY": "test", "EC2_METADATA_DISABLED": "true"}
    for name, value in {"ENDPOINT_URL": s3_server, "DEFAULT_REGION": "us-east-1", **credentials}.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    return boto3.client("s3", endpoint_url=s3_server)


@pytest.fixture
def model():
    with stand_in_model.running() as server:
        yield server
