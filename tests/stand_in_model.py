"""A local server that answers as an OpenAI-compatible endpoint does, or as badly as a test wants."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

ANSWER = {
    "escalation": "Escalate",
    "required_actions": [{"args": {}}],
    "must_include": ["30 days", "[ORDER_9]"],
    "clauses": ["returns", "made-up"],
}


class Raw(NamedTuple):
    status: int
    body: str = "{}"
    headers: tuple = ()


class StandInModel(ThreadingHTTPServer):
    """`content` is a text, or a function from the last message to a text or a `Raw` response."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests, self.status, self.content = [], 200, f"```json\n{json.dumps(ANSWER)}\n```"
        self.model = "small"

    def serve(self, folder):
        with (folder / "goldcase.yaml").open("a") as file:
            file.write(f"model: {{url: 'http://127.0.0.1:{self.server_port}/v1', name: small}}\n")

    def handle_error(self, *_):
        """A client that has given up on a stalled answer."""


@contextmanager
def running():
    with StandInModel() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request, content = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.server.content
        self.server.requests.append((dict(self.headers), request))
        answer = content(request["messages"][-1]["content"]) if callable(content) else content
        if not isinstance(answer, Raw):
            choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": answer}}
            usage = {"prompt_tokens": 1000, "completion_tokens": 10, "total_tokens": 1010}
            body = {"id": "1", "object": "chat.completion", "model": self.server.model, "choices": [choice]}
            answer = Raw(self.server.status, json.dumps(body | {"created": 0, "usage": usage}))
        self.send_response(answer.status if self.path == "/v1/chat/completions" else 404)
        for name, value in ({"Content-Type": "application/json", "Retry-After-Ms": "1"} | dict(answer.headers)).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(answer.body.encode())

    def log_message(self, *_):
        pass
