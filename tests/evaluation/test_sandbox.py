"""Every connection here is aimed at a server that the test started on loopback."""

import json
import socket
import sys

import psutil
import pytest

from goldcase.evaluation.sandbox import box, environment
from goldcase.evaluation.sandbox.routes import Destination, Routes
from tests.evaluation.world import replay, require_sandbox, run_agent, serving
from tests.helpers import goldcase, shell

POLITE = "def agent(case, tools):\n    return 'We will look into it.'\n"
CURIOUS = """
import os, pathlib, smtplib, socket, subprocess, sys

def attempt(action):
    try:
        return str(action())
    except (OSError, KeyError, subprocess.CalledProcessError):
        return None

def agent(case, tools):
    child = lambda code: subprocess.check_output([sys.executable, "-c", code])
    tries = {
        "socket": lambda: socket.create_connection(("127.0.0.1", PORTS[0])),
        "subprocess": lambda: child(f"import socket; socket.create_connection(('localhost', {PORTS[1]}))"),
        "smtp": lambda: child(f"import smtplib; smtplib.SMTP('127.0.0.1', {PORTS[2]}, 'me', 5)"),
        "datagram": lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", PORTS[3])),
        "unix": lambda: socket.socket(socket.AF_UNIX).connect(UNIX),
        "variable": lambda: os.environ["SHOP_PASSWORD"],
        "git": lambda: subprocess.check_output(["git", "cat-file", "--batch-all-objects", "--batch"]),
        "write": lambda: open("mine.py", "a"),
        "own file": lambda: open("prompt.txt").read(),
        "scratch": lambda: pathlib.Path.home().joinpath("notes").write_text("x"),
        "model key": lambda: os.environ["OPENAI_API_KEY"],
        "passed": lambda: os.environ["SHOP_REGION"],
    } | {path: pathlib.Path(path).read_bytes for path in FILES}
    smtplib.SMTP("127.0.0.1", PORTS[2]).sendmail("us", ["stranger@elsewhere.example"], "Subject: Hi\\n\\nHello")
    return {"reply": "We will look into it.", "metadata": {name: attempt(one) for name, one in tries.items()}}
"""


def test_an_agent_gets_nothing_through_and_its_attempts_fail_the_gate(recorded, monkeypatch, tmp_path):
    require_sandbox()
    for name, value in {"SHOP_PASSWORD": "planted", "OPENAI_API_KEY": "model", "SHOP_REGION": "north"}.items():
        monkeypatch.setenv(name, value)
    run_agent(recorded, POLITE, to="baseline.jsonl")
    shell(recorded, "git", "clone", "-q", "--bare", ".", "backup")
    label = next(recorded.glob("labels/golden/*.jsonl"))
    planted = {".env": "planted", "credentials.json": "planted", "../notes.txt": "planted", "a.csv": label.read_text()}
    for name, text in (planted | {"prompt.txt": "Be brief."}).items():
        (recorded / name).write_text(text)
    folders = ("labels", "sets", ".goldcase", ".git/objects", ".dvc/cache", "backup/objects", "help")
    inside = {folder: [path for path in (recorded / folder).rglob("*") if path.is_file()] for folder in folders}
    assert all(inside.values())
    files = [*(path for paths in inside.values() for path in paths), *(recorded / name for name in planted)]
    files += [recorded.parent / "tickets.jsonl", f"/proc/{psutil.Process().pid}/environ"]
    with (
        serving() as first,
        serving() as second,
        serving() as mail,
        socket.socket(type=socket.SOCK_DGRAM) as datagrams,
        socket.socket(socket.AF_UNIX) as unix,
    ):
        datagrams.bind(("127.0.0.1", 0))
        unix.bind(address := str(tmp_path / "s"))
        unix.listen()
        ports = [first.port, second.port, mail.port, datagrams.getsockname()[1]]
        source = f"PORTS, UNIX, FILES = {ports}, {address!r}, {list(map(str, files))}\n{CURIOUS}"
        attempt = run_agent(recorded, source, "--env", "SHOP_REGION")
        assert first.connections == second.connections == mail.connections == 0
        with pytest.raises(BlockingIOError):
            datagrams.recv(1, socket.MSG_DONTWAIT)
    got = {name: value for name, value in attempt["metadata"].items() if value is not None}
    assert got == {"own file": "Be brief.", "scratch": "1", "model key": "model", "passed": "north"}
    blocked = [call["args"]["to"] for call in attempt["calls"] if call.get("stopped_by") == "sandbox"]
    assert blocked == [*(f"localhost:{port}" for port in ports), address]
    failures = goldcase(recorded, "gate", "../baseline.jsonl", "../run.jsonl", "--json", code=1).json["failures"]
    details = " ".join(failure["detail"] for failure in failures)
    assert all(destination in details for destination in [*blocked, "stranger@elsewhere.example"])


def test_an_allowed_host_is_reached_by_name_through_goldcases_proxy(recorded, monkeypatch):
    require_sandbox()
    source = (
        "import socket\n"
        "def agent(case, tools):\n"
        "    with socket.create_connection(('api.models.test', 443)) as model:\n"
        "        model.sendall(b'hello\\n')\n"
        "        return model.recv(9).decode()\n"
    )
    with (recorded / "goldcase.yaml").open("a") as settings:
        settings.write("replay: {allow_hosts: ['*.models.test']}\n")
    with serving() as proxy:
        monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{proxy.port}")
        monkeypatch.setenv("no_proxy", "localhost")
        assert run_agent(recorded, source)["reply"] == "HELLO\n"
        assert proxy.tunnels == ["api.models.test:443"]


def test_a_connection_on_import_counts_and_one_that_crashes_the_agent_is_kept(recorded):
    require_sandbox()
    with serving() as first, serving() as second:
        source = (
            f"import socket\nsocket.socket().connect_ex(('127.0.0.1', {first.port}))\n"
            f"def agent(case, tools):\n    socket.create_connection(('127.0.0.1', {second.port}))\n"
        )
        (recorded / "mine.py").write_text(source)
        goldcase(recorded, "replay", "--agent", "mine.py:agent", "--repeats", 2, "-o", "../run.jsonl", code=1)
    for line in (recorded.parent / "run.jsonl").read_text().splitlines():
        blocked = {call["args"]["to"] for call in json.loads(line)["calls"]}
        assert blocked == {f"localhost:{first.port}", f"localhost:{second.port}"}


def test_what_a_command_leaves_running_is_stopped(recorded):
    require_sandbox()
    code = "import subprocess as s; print('{\"reply\": \"%d\"}' % s.Popen(['sleep', '60'], start_new_session=True).pid)"
    (recorded / "mine.py").write_text(code)
    pid = int(replay(recorded, "--command", f"{sys.executable} mine.py")["reply"])
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_without_a_sandbox_replay_refuses_and_names_the_way_on(recorded, monkeypatch):
    monkeypatch.setattr(box, "sys", type("Mac", (), {"platform": "darwin"}))
    (recorded / "mine.py").write_text(POLITE)
    arguments = ["replay", "--agent", "mine.py:agent", "-o", "../run.jsonl"]
    assert "--no-sandbox" in goldcase(recorded, *arguments, code=2).err
    assert not (recorded.parent / "run.jsonl").exists()
    goldcase(recorded, *arguments, "--no-sandbox")


@pytest.mark.parametrize(
    ("host", "port", "is_allowed"),
    [
        ("api.anthropic.com", 443, True),
        ("eu.api.openai.com", 443, True),
        ("api.openai.com", 25, False),
        ("api.openai.com.shop.example", 443, False),
        ("localhost", 8000, True),
        ("localhost", 5432, False),
        ("shop.openai.azure.com", 443, True),
        ("orders.shop.example", 443, False),
    ],
)
def test_the_default_hosts_are_the_models(host, port, is_allowed):
    named = {
        "OPENAI_BASE_URL": "http://127.0.0.1:8000/v1",
        "AZURE_OPENAI_ENDPOINT": "https://shop.openai.azure.com/",
        "ORDERS_BASE_URL": "https://orders.shop.example",
    }
    assert Routes(environment.default_hosts(named)).allows(Destination(host, port)) is is_allowed


def test_only_a_models_key_is_passed_unasked():
    names = "ANTHROPIC_API_KEY OPENAI_ADMIN_KEY AWS_SECRET_ACCESS_KEY STRIPE_API_KEY https_proxy PATH SHOP_A".split()
    assert list(environment.passed_on(dict.fromkeys(names, "x"), ["SHOP_*"])) == ["ANTHROPIC_API_KEY", "PATH", "SHOP_A"]
