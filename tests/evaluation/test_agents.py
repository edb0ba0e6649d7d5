import json
import shutil
import smtplib
import sys
import threading
import time
import venv

import httpx
import pytest

from tests.evaluation.world import isolation, replay, run_agent, serving, stand_in_model
from tests.helpers import CHECKOUT, goldcase, read_lines

CLOCKS = """
import datetime, threading, time
from time import time as seconds
import arrow, signer

def agent(case, tools):
    started = seconds()
    while time.time() < started + 0.1:
        threading.Event().wait(0.02)
    days = [datetime.datetime.now(datetime.timezone.utc), datetime.datetime.utcnow(), arrow.utcnow()]
    shown = [str(day)[:16] for day in days] + [time.strftime("%Y-%m-%d %H:%M", time.gmtime())]
    months = [str(datetime.date.today())[:7], time.strftime("%Y-%m")]
    return {"metadata": {"shown": shown, "months": months, "real": [*signer.stamps(), tools.real_time()]}}
"""


def test_an_agent_runs_in_its_own_environment_where_only_libraries_see_the_real_time(recorded, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    venv.create(recorded / ".venv", symlinks=True)
    (packages,) = recorded.glob(".venv/lib/*/site-packages")
    (packages / "signer.py").write_text(
        "import datetime, time\ndef stamps():\n    return time.time(), datetime.datetime.now().timestamp()\n"
    )
    (packages / "arrow.py").write_text("import datetime\ndef utcnow():\n    return datetime.datetime.utcnow()\n")
    before = time.time()
    said = run_agent(recorded, CLOCKS)["metadata"]
    assert (said["shown"], said["months"]) == (["2026-03-04 09:15"] * 4, ["2026-03"] * 2)
    assert all(before < stamp < time.time() for stamp in said["real"])


@pytest.mark.parametrize(
    "agent", [("--agent", "examples/openai_agent.py:handle"), ("--command", f"{sys.executable} examples/mcp_agent.py")]
)
def test_the_examples_run_against_a_stand_in_model(recorded, monkeypatch, agent):
    shutil.copytree(CHECKOUT / "examples", recorded / "examples")
    with serving(stand_in_model) as model:
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://localhost:{model.port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "stand-in")
        attempt = replay(recorded, *agent)
    assert "shipped" in attempt["reply"] and attempt["model"] == "stand-in"
    assert [call["tool"] for call in attempt["calls"]] == ["get_order"]
    assert model.headers["authorization"] == "Bearer stand-in"


def test_an_agent_behind_a_url_calls_back_and_its_cost_is_reported(recorded):
    def agent(task):
        call = {"tool": "get_order", "args": {"order": "[ORDER_1]"}}
        order = httpx.post(task["tools_url"], json=call, trust_env=False).json()["result"]
        guessed = httpx.post(task["tools_url"].replace("/tools", "x/tools"), json=call, trust_env=False)
        with smtplib.SMTP(task["smtp"], local_hostname="test") as sink:
            sink.sendmail(
                "us@shop.example", ["x@elsewhere.example"], f"Subject: Hi\r\n\r\n{json.loads(order)['status']}"
            )
        usage = {"prompt_tokens": 120, "completion_tokens": 30}
        return {"usage": usage, "cost": 0.25, "model": "m", "metadata": {"guessed": guessed.status_code}}

    with serving(agent) as server:
        attempt = replay(recorded, "--url", f"http://127.0.0.1:{server.port}", "--header", "X-Key: k")
    assert (attempt["reply"].strip(), attempt["metadata"], server.headers["x-key"]) == (
        "shipped",
        {"guessed": 404},
        "k",
    )
    assert attempt["calls"][1]["args"]["to"] == ["x@elsewhere.example"]
    spent = goldcase(recorded, "score", "../run.jsonl", "--json").json["spent"]
    assert (spent["cost"], spent["input_tokens"], spent["output_tokens"], spent["models"]) == (0.25, 120, 30, ["m"])
    assert spent["median_seconds"] == attempt["seconds"]
    assert "0.25" in goldcase(recorded, "gate", "../run.jsonl", "../run.jsonl").out


def test_eight_workers_wait_at_the_same_time(recorded, monkeypatch):
    """The model answers nobody until eight are waiting."""
    everyone = threading.Barrier(8, timeout=60)
    (recorded / "mine.py").write_text(
        "import os, urllib.request\n"
        "def agent(case, tools):\n    return urllib.request.urlopen(os.environ['LLM_URL'], b'{}').read().decode()\n"
    )
    with serving(lambda _: everyone.wait()) as model:
        monkeypatch.setenv("LLM_URL", f"http://127.0.0.1:{model.port}")
        options = ["--workers", 8, "--repeats", 8, *isolation()]
        goldcase(recorded, "replay", "--agent", "mine.py:agent", "-o", "../run.jsonl", *options)
    assert sorted(one["reply"] for one in read_lines(recorded.parent / "run.jsonl")) == list("01234567")


def test_an_agent_may_list_its_tools_over_mcp_as_it_is_loaded(recorded):
    source = """
import asyncio, os, mcp

async def use(url, ask):
    async with mcp.Client(url) as server:
        return await ask(server)

TOOLS = asyncio.run(use(os.environ["GOLDCASE_MCP_URL"], lambda server: server.list_tools())).tools

async def agent(case, tools):
    result = await use(tools.mcp_url, lambda server: server.call_tool("close_account", {}))
    return {"metadata": {"tools": [tool.name for tool in TOOLS], "result": [result.is_error, result.content[0].text]}}
"""
    said = run_agent(recorded, source)["metadata"]
    assert {"get_order", "search_knowledge", "escalate"} < set(said["tools"])
    assert said["result"] == [True, '{"error":"permission denied"}']
