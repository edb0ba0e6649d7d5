"""A small set with recorded calls and a knowledge base, and servers on loopback to aim agents at."""

import json
import threading
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from goldcase.errors import BadInput
from goldcase.evaluation.sandbox.box import Sandbox
from goldcase.evaluation.sandbox.paths import Access
from goldcase.evaluation.sandbox.routes import Routes
from tests.helpers import cases, goldcase, import_labels, read_lines, ticket, workspace

SETTINGS = """
knowledge: {path: help}
tools:
  - name: get_order
    writes: false
    parameters: {properties: {order: {type: string}}, required: [order]}
    outputSchema: {type: object, required: [status], properties: {total: {type: number}}}
  - {name: get_customer, writes: false}
  - {name: refund, parameters: {properties: {amount: {type: number}}}}
  - {name: close_account, denied: true}
"""
ORDER = {"order": "FH-48213907"}
CUSTOMER = {"name": "Ilse Varnock", "email": "ilse.varnock@mailbox.example"}
CALLS = [
    {"tool": "get_customer", "args": {}, "result": CUSTOMER, "at": "2026-03-04T09:00:00Z"},
    {"tool": "get_order", "args": ORDER, "result": '{"status": "shipped", "total": 84}', "at": "2026-03-04T09:20:00Z"},
    {"tool": "refund", "args": ORDER, "result": {"ok": True, "amount": 84}, "at": "2026-03-04T09:21:00Z"},
    {"tool": "get_order", "args": ORDER, "result": {"status": "refunded"}, "at": "2026-03-04T09:22:00Z"},
    {"tool": "get_parcel", "args": ORDER, "result": {"status": "returned"}, "at": "2026-03-09T09:00:00Z"},
]
RETURNS = "# Returns\n\n## Window\n\nYou can return furniture within 45 days.\n\n## Postage\n\nWe pay the postage.\n"


def build(folder):
    body = "Where is my order FH-48213907? The bench has not come.\n\nIlse Varnock"
    tickets = [ticket(body, "T1", intent="x", customer=CUSTOMER, calls=CALLS)]
    root = workspace(folder, tickets, "--invented", settings=SETTINGS)
    (root / "help").mkdir()
    (root / "help" / "returns.md").write_text(RETURNS)
    (root / "help" / "care.html").write_text("<p>Oil the oak twice a year.</p>")
    goldcase(root, "build")
    import_labels(root, [{"case": case_id, "escalation": "resolve"} for case_id in cases(root)])
    goldcase(root, "release")


@cache
def has_sandbox():
    box = Sandbox(Access(readable=["/"], writable=["/dev/null"]), Routes([]), print)
    try:
        for pipe in box.start(["/bin/sh", "-c", ":"], {}):
            pipe.close()
    except BadInput:
        return False
    finally:
        box.close()
    return True


def require_sandbox():
    if not has_sandbox():
        pytest.skip("this machine has no sandbox")


def isolation():
    return [] if has_sandbox() else ["--no-sandbox"]


def replay(root, *options, to="run.jsonl"):
    """The one attempt at the one case."""
    goldcase(root, "replay", "--repeats", 1, "-o", root.parent / to, *isolation(), *options)
    (attempt,) = read_lines(root.parent / to)
    return attempt


def run_agent(root, source, *options, to="run.jsonl"):
    (root / "mine.py").write_text(source)
    return replay(root, "--agent", "mine.py:agent", *options, to=to)


@contextmanager
def serving(answer=lambda request: {}):
    """An HTTP server that answers JSON with JSON, and counts the connections that reach it."""

    class Handler(BaseHTTPRequestHandler):
        def setup(self):
            server.connections += 1
            super().setup()

        def do_POST(self):
            body = json.dumps(answer(json.loads(self.rfile.read(int(self.headers["content-length"]))))).encode()
            server.headers = self.headers
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(body)

        def do_CONNECT(self):
            server.tunnels.append(self.path)
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            self.wfile.write(self.rfile.readline().upper())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.connections, server.tunnels, server.port = 0, [], server.server_port
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def stand_in_model(request):
    """Looks the order up if it is offered the tool, and then says what came back."""
    last = request["messages"][-1]
    message = {"role": "assistant", "content": last["content"]}
    if last["role"] != "tool" and {"get_order", "send_email"} <= {one["function"]["name"] for one in request["tools"]}:
        function = {"name": "get_order", "arguments": '{"order": "[ORDER_1]"}'}
        message = {"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": function}]}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return {"model": "stand-in", "usage": usage, "choices": [{"index": 0, "finish_reason": "stop", "message": message}]}
