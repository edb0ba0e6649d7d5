"""A server for one page on this machine, which only the holder of its link can reach."""

import secrets
import threading
import webbrowser
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Protocol
from urllib.parse import parse_qsl, urlsplit

import orjson

from goldcase.errors import BadInput, GoldcaseError, safe
from goldcase.labelling import page
from goldcase.labelling.rules import Refused

MAX_REQUEST_BYTES = 2**20
OLD_LINK = "This link is out of date. Open the one that goldcase printed when it last started."


class Conflict(GoldcaseError):
    """The case was saved elsewhere since this tab loaded it."""


class Api(Protocol):
    actions: tuple[str, ...]

    def answer(self, action: str, person: str, request: dict[str, Any]) -> Any: ...


class Server(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, api: Api, content: Callable[[], bytes], port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), Handler)
        except OSError:
            raise BadInput(f"Port {port} cannot be used. Choose another with --port.") from None
        self.api, self.token = api, secrets.token_urlsafe(24)
        self.page = content
        self.hosts = {f"{name}:{self.server_port}" for name in ("127.0.0.1", "localhost")}
        self.url = f"http://127.0.0.1:{self.server_port}/?token={self.token}"

    def open_browser(self) -> None:
        threading.Thread(target=webbrowser.open, args=(self.url,), daemon=True).start()

    def handle_error(self, *_: Any) -> None:
        """A browser that hangs up is no news, and a traceback could quote a request."""


class Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 30

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        if self._admits(dict(parse_qsl(url.query)).get("token", "")):
            self._send(HTTPStatus.OK, self.server.page(), "text/html")

    def do_POST(self) -> None:
        if not self._admits(self.headers.get("X-Token", "")):
            return
        action, length = self.path.removeprefix("/api/"), self.headers.get("Content-Length", "")
        try:
            if action not in self.server.api.actions or not length.isdecimal() or int(length) > MAX_REQUEST_BYTES:
                raise BadInput("The request is too large, or not one that the page sends.")
            request = orjson.loads(self.rfile.read(int(length)))
            status, answer = HTTPStatus.OK, self.server.api.answer(action, str(request["person"]), request)
        except Exception as error:
            status = HTTPStatus.CONFLICT if isinstance(error, Conflict) else HTTPStatus.BAD_REQUEST
            problems = error.problems if isinstance(error, Refused) else ()
            answer = {"error": str(safe(error, "The request")), "problems": problems}
        self._send(status, orjson.dumps(answer), "application/json")

    def _admits(self, token: str) -> bool:
        """The Host check stops DNS rebinding, the Origin check other sites, and the token other local users."""
        host = self.headers.get("Host", "")
        is_ours = host in self.server.hosts and self.headers.get("Origin", f"http://{host}") == f"http://{host}"
        if is_ours and secrets.compare_digest(token.encode(errors="replace"), self.server.token.encode()):
            return True
        if self.command == "GET":
            self._send(HTTPStatus.FORBIDDEN, page.notice(OLD_LINK, "Everything that was saved is safe."), "text/html")
        else:
            self._send(HTTPStatus.FORBIDDEN, orjson.dumps({"error": OLD_LINK}), "application/json")
        return False

    def _send(self, status: HTTPStatus, body: bytes, media_type: str) -> None:
        self.send_response(status)
        headers = {
            "Content-Type": f"{media_type}; charset=utf-8",
            "Content-Length": str(len(body)),
            "Cache-Control": "no-store",
            "Referrer-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
            "X-Frame-Options": "DENY",
        }
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        """The default log would print the token."""
