"""Runs a Python agent in a process of its own, speaking the same JSON lines as any other agent."""

from __future__ import annotations

import dataclasses
import importlib
import inspect
import json
import os
import smtplib
import sys
import threading
import traceback
from email.message import Message
from functools import partial
from pathlib import Path
from typing import Any, TextIO

import case_clock


class Tools:
    """`tools.get_order(order="...")`, or `tools.call("get_order", order="...")`."""

    def __init__(self, requests: TextIO, answers: TextIO) -> None:
        self._requests, self._answers, self._turn = requests, answers, threading.Lock()
        self.schemas: list[dict[str, Any]] = []
        self.mcp_url = os.environ["GOLDCASE_MCP_URL"]
        self.real_time = case_clock.real_time

    def call(self, tool: str, /, **args: Any) -> Any:
        return self._ask({"tool": tool, "args": args})

    def _ask(self, request: dict[str, Any]) -> Any:
        with self._turn:
            print(json.dumps(request, default=_as_json), file=self._answers, flush=True)
            return json.loads(self._requests.readline())["result"]

    def __getattr__(self, tool: str) -> Any:
        if tool.startswith("_"):
            raise AttributeError(tool)
        return partial(self.call, tool)


def _sink_mail(tools: Tools) -> None:
    """Whatever server the agent names, its mail becomes a call of `send_email`."""

    class Sink(smtplib.SMTP):
        def __init__(self, *_: Any, **__: Any) -> None:
            self.esmtp_features = {"starttls": "", "smtputf8": "", "auth": "PLAIN"}

        def _agree(self, *_: Any, **__: Any) -> Any:
            return 250, b"OK"

        connect = helo = ehlo = starttls = login = docmd = noop = rset = quit = close = __exit__ = _agree

        def send_message(self, msg: Message, from_addr: Any = None, to_addrs: Any = None, *_: Any, **__: Any) -> Any:
            return self.sendmail(from_addr, to_addrs, msg.as_string())

        def sendmail(self, from_addr: Any, to_addrs: Any, msg: Any, *_: Any, **__: Any) -> Any:
            tools._ask({"mail": msg if isinstance(msg, str) else msg.decode(errors="replace"), "to": to_addrs})
            return {}

    for name in ("SMTP", "SMTP_SSL", "LMTP"):
        setattr(smtplib, name, Sink)


def _as_json(value: Any) -> Any:
    """An SDK gives its usage, and an agent may give its answer, as a pydantic model or a dataclass."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    return value.model_dump() if hasattr(value, "model_dump") else str(value)


def _load(target: str) -> Any:
    module, _, name = target.rpartition(":")
    sys.path[0] = str(Path.cwd())
    if module.endswith(".py"):
        sys.path.insert(0, str(Path(module).parent.resolve()))
        module = Path(module).stem
    case_clock.install(module.partition(".")[0])
    return getattr(importlib.import_module(module), name)


def _answer(agent: Any, case: dict[str, Any], tools: Tools, loops: list[Any]) -> dict[str, Any]:
    answer = agent(case, tools)
    if inspect.isawaitable(answer):
        import asyncio

        # One loop for all cases, since a client made on import stays bound to the first.
        loops[:] = loops or [asyncio.new_event_loop()]
        answer = loops[0].run_until_complete(answer)
    answer = answer if answer is None or isinstance(answer, dict) else _as_json(answer)
    return answer if isinstance(answer, dict) else {"reply": answer}


def main(target: str) -> None:
    # The protocol keeps the real standard output; whatever the agent prints goes to standard error.
    answers, requests = os.fdopen(os.dup(1), "w", encoding="utf-8"), os.fdopen(os.dup(0), encoding="utf-8")
    os.dup2(2, 1)
    tools, loops = Tools(requests, answers), list[Any]()
    _sink_mail(tools)
    agent = _load(target)
    print('{"ready": true}', file=answers, flush=True)
    for line in iter(requests.readline, ""):
        case = json.loads(line)
        tools.schemas = case.pop("tools")
        case_clock.show(case["now"])
        try:
            answer = _answer(agent, case, tools, loops)
        except Exception as error:
            answer = {"error": f"{type(error).__name__}: {error}", "traceback": traceback.format_exc()}
        print(json.dumps(answer, default=_as_json), file=answers, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
