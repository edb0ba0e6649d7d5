"""A local server that answers as an OpenAI-compatible endpoint does."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ANSWER = {
    "escalation": "Escalate",
    "required_actions": [{"args": {}}],
    "must_include": ["30 days", "[ORDER_9]"],
    "clauses": ["returns", "made-up"],
}


class StandInModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests, self.status, self.content = [], 200, f"```json\n{json.dumps(ANSWER)}\n```"

    def serve(self, folder):
        with (folder / "goldcase.yaml").open("a") as file:
            file.write(f"model: {{url: 'http://127.0.0.1:{self.server_port}/v1', name: small}}\n")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(
            (dict(self.headers), json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        )
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": self.server.content}}
        body = json.dumps({"id": "1", "object": "chat.completion", "created": 0, "model": "small", "choices": [choice]})
        self.send_response(self.server.status if self.path == "/v1/chat/completions" else 404)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
