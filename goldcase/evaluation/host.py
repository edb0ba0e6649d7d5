"""Runs a Python agent in a process of its own, speaking the same JSON lines as any other agent."""

import asyncio
import importlib
import inspect
import json
import os
import smtplib
import sys
import threading
import traceback
from collections.abc import Callable
from datetime import datetime
from email import message_from_string
from email.message import Message
from functools import partial
from pathlib import Path
from typing import Any, TextIO
from unittest.mock import MagicMock

import time_machine


class Tools:
    """`tools.get_order(order="...")`, or `tools.call("get_order", order="...")`."""

    def __init__(self, requests: TextIO, answers: TextIO) -> None:
        self._requests, self._answers, self._turn = requests, answers, threading.Lock()
        self.schemas: list[dict[str, Any]] = []

    def call(self, tool: str, /, **args: Any) -> Any:
        with self._turn:
            print(json.dumps({"tool": tool, "args": args}, default=str), file=self._answers, flush=True)
            return json.loads(self._requests.readline())["result"]

    def __getattr__(self, tool: str) -> Callable[..., Any]:
        if tool.startswith("_"):
            raise AttributeError(tool)
        return partial(self.call, tool)


def _sink_mail(tools: Tools) -> None:
    def send_message(message: Message, from_addr: Any = None, to_addrs: Any = None, *_: Any, **__: Any) -> Any:
        part = next(part for part in message.walk() if not part.is_multipart())
        content = part.get_payload(decode=True) if part["content-transfer-encoding"] else part.get_payload()
        body = content.decode(errors="replace") if isinstance(content, bytes) else content
        # As in SMTP, the envelope decides who gets it.
        named = {"to": to_addrs} if to_addrs else {name: message[name] for name in ("to", "cc", "bcc") if message[name]}
        return tools.call("send_email", **named, body=body)

    def sendmail(from_addr: Any, to_addrs: Any, msg: str | bytes, *_: Any, **__: Any) -> Any:
        return send_message(
            message_from_string(msg if isinstance(msg, str) else msg.decode(errors="replace")), from_addr, to_addrs
        )

    server = MagicMock(send_message=send_message, sendmail=sendmail)
    server.__enter__.return_value = server
    for name in ("SMTP", "SMTP_SSL", "LMTP"):
        setattr(smtplib, name, MagicMock(return_value=server))


def _load(target: str) -> Any:
    module, _, name = target.rpartition(":")
    is_file = module.endswith(".py")
    sys.path.insert(0, str(Path(module).parent.resolve() if is_file else Path.cwd()))
    return getattr(importlib.import_module(Path(module).stem if is_file else module), name)


def main(target: str) -> None:
    # The protocol keeps the real standard output; whatever the agent prints goes to standard error.
    answers, requests = os.fdopen(os.dup(1), "w", encoding="utf-8"), os.fdopen(os.dup(0), encoding="utf-8")
    os.dup2(2, 1)
    tools = Tools(requests, answers)
    _sink_mail(tools)
    agent = _load(target)
    print('{"ready": true}', file=answers, flush=True)
    for line in iter(requests.readline, ""):
        case = json.loads(line)
        tools.schemas = case.pop("tools")
        try:
            with time_machine.travel(datetime.fromisoformat(case["now"]), tick=False):
                answer = agent(case, tools)
                answer = asyncio.run(answer) if inspect.iscoroutine(answer) else answer
        except Exception as error:
            answer = {"error": f"{type(error).__name__}: {error}", "traceback": traceback.format_exc()}
        print(
            json.dumps(answer if isinstance(answer, dict) else {"reply": answer}, default=str), file=answers, flush=True
        )


if __name__ == "__main__":
    main(sys.argv[1])
