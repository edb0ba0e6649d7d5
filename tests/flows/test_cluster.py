"""A real Dask scheduler with two worker processes, and a local S3 server, all on loopback."""

import os
import subprocess
import sys
from contextlib import ExitStack

import pytest
from distributed import Client

from goldcase.redaction import pipeline
from goldcase.sources import inputs
from tests import programs
from tests.helpers import BIN, cases, edit, goldcase, invented, shell, workspace, write_lines


@pytest.fixture
def cluster(tmp_path):
    port = programs.free_port()
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:
        stack.enter_context(
            programs.running(
                [
                    BIN / "dask",
                    "scheduler",
                    "--host",
                    "127.0.0.1",
                    "--port",
                    port,
                    "--no-dashboard",
                    "--dashboard-address",
                    "127.0.0.1:0",
                ],
                port,
            )
        )
        command = [
            BIN / "dask",
            "worker",
            address,
            "--host",
            "127.0.0.1",
            "--nthreads",
            1,
            "--no-nanny",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        ]
        workers = [stack.enter_context(programs.running(command, cwd=tmp_path)) for _ in range(2)]
        client = stack.enter_context(Client(address, set_as_default=False))
        client.wait_for_workers(2)
        yield address, workers, client


def files_of(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("sets/golden/*/*.json")}


def test_a_dask_run_gives_the_same_bytes_even_when_a_worker_dies(tmp_path, cluster, prefect_server, monkeypatch):
    address, workers, client = cluster
    monkeypatch.setattr(inputs, "RANGE_BYTES", 100_000)
    monkeypatch.setattr(pipeline, "TICKETS_PER_BATCH", 5)
    tickets = invented(600)
    write_lines(tmp_path / "corpus.jsonl", [{"text": one["messages"][0]["body"]} for one in tickets[::2]] * 3)
    local = workspace(tmp_path, tickets, "--training", "corpus.jsonl")
    remote = tmp_path / "remote"
    shell(tmp_path, "cp", "-r", local, remote)
    goldcase(local, "build", "--size", 40)
    edit(remote / "goldcase.yaml", "format: 1", f"format: 1\ndask_scheduler: {address}")
    driver = (
        "from goldcase.sources import inputs; from goldcase.redaction import pipeline; inputs.RANGE_BYTES = 100_000; "
        "pipeline.TICKETS_PER_BATCH = 5; from goldcase.cli import main; main()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", driver, "build", "--size", "40"],
        cwd=remote,
        env=os.environ | prefect_server,
        stderr=subprocess.PIPE,
    ) as build:
        programs.wait_for(
            lambda: all(client.processing().values()) or build.poll() is not None, "both workers to be busy"
        )
        assert build.poll() is None, build.stderr.read()
        workers[0].kill()
        assert build.wait() == 0, build.stderr.read()
    assert files_of(remote) == files_of(local) and len(files_of(local)) == 80
    for folder in (local, remote):
        goldcase(folder, "redact", write_lines(tmp_path / "few.jsonl", tickets[:12]), "-o", "redacted.jsonl")
    assert (local / "redacted.jsonl").read_bytes() == (remote / "redacted.jsonl").read_bytes()


def test_sources_and_the_remote_on_s3(tmp_path, s3):
    s3.create_bucket(Bucket="support")
    s3.upload_file(write_lines(tmp_path / "t.jsonl", invented(40)), "support", "exports/t.jsonl")
    goldcase(tmp_path, "init", "ws", "--tickets", "s3://support/exports")
    folder = tmp_path / "ws"
    goldcase(folder, "build", "--size", 4)
    shell(folder, "dvc", "remote", "add", "-d", "storage", "s3://support/dvc")
    shell(folder, "dvc", "remote", "modify", "storage", "endpointurl", s3.meta.endpoint_url)
    goldcase(folder, "push")
    expected = cases(folder)
    shell(tmp_path, "git", "clone", "ws", "clone")
    shell(tmp_path / "clone", "dvc", "pull")
    assert cases(tmp_path / "clone") == expected
    assert goldcase(folder, "forget", next(iter(expected)), "--yes", "--json").json["deleted_on_remotes"] == {
        "storage": 2
    }
