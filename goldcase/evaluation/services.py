"""A worker's stubs on the network: over MCP, as plain JSON, and as an SMTP sink.

Each port is open from the start, and its server is loaded when an agent first connects, since most never do."""

import asyncio
import secrets
import socket
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from email import message_from_string, policy
from typing import Any

import orjson

from goldcase.evaluation.sandbox.routes import Destination
from goldcase.evaluation.stubs import Stubs
from goldcase.schemas.tools import SEND_MAIL
from goldcase.text.html import html_to_text

LARGEST_REQUEST = 2**24
_NO_CASE = "no case is being replayed here"


class Services:
    def __init__(self, host: str = "127.0.0.1") -> None:
        self.stubs: Stubs | None = None
        """Those of the attempt that is running."""
        self.usual_tools: list[dict[str, Any]] = []
        """For an agent that lists them as it is loaded, before any case."""
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self._sockets = [socket.create_server((host, 0), family=family) for _ in range(2)]
        self.web, self.mail = (Destination(*one.getsockname()[:2]) for one in self._sockets)
        self.new_address()
        self._loop, self._closing = asyncio.SelectorEventLoop(), asyncio.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def new_address(self) -> None:
        """The earlier URLs stop answering. They hold a secret, since any program on the machine can reach the port."""
        self._secret = secrets.token_urlsafe(16)
        self.mcp_url, self.tools_url = (f"http://{self.web}/{self._secret}/{name}" for name in ("mcp", "tools"))

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join(5)

    def _run(self) -> None:
        async def serve(listener: socket.socket, server: Callable[[socket.socket], Awaitable[None]]) -> None:
            with listener:
                wanted = asyncio.Event()
                self._loop.add_reader(listener, wanted.set)
                waits = [asyncio.ensure_future(event.wait()) for event in (wanted, self._closing)]
                await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
                self._loop.remove_reader(listener)
                if not self._closing.is_set():
                    await server(listener)

        async def both() -> None:
            await asyncio.gather(*map(serve, self._sockets, (self._serve_web, self._serve_mail)))

        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(both())

    async def _serve_web(self, listener: socket.socket) -> None:
        import uvicorn
        from starlette.requests import Request
        from starlette.responses import JSONResponse

        mcp = self._mcp_app()

        async def app(scope: Any, receive: Any, send: Any) -> None:
            if scope["type"] != "http":
                return await mcp(scope, receive, send)
            secret, _, name = scope["path"].strip("/").partition("/")
            is_ours = secrets.compare_digest(secret.encode(), self._secret.encode())
            if is_ours and name == "mcp":
                return await mcp(scope | {"path": "/mcp"}, receive, send)
            if not (is_ours and (stubs := self.stubs)):
                return await JSONResponse({"error": _NO_CASE}, 404)(scope, receive, send)
            response = JSONResponse({"error": 'post {"tool": NAME, "args": {...}}'}, 400)
            with suppress(orjson.JSONDecodeError):
                if isinstance(said := orjson.loads(await Request(scope, receive).body()), dict) and "tool" in said:
                    response = JSONResponse(answer_call(stubs, said))
            return await response(scope, receive, send)

        config = uvicorn.Config(app, log_config=None, log_level="error", ws="none", timeout_graceful_shutdown=1)
        server = uvicorn.Server(config)
        serving = asyncio.ensure_future(server.serve([listener]))
        await self._closing.wait()
        server.should_exit = True
        await serving

    def _mcp_app(self) -> Any:
        from mcp import types
        from mcp.server.lowlevel import Server
        from mcp.server.transport_security import TransportSecuritySettings

        async def list_tools(*_: Any) -> types.ListToolsResult:
            tools = [
                types.Tool(
                    name=tool["name"],
                    description=tool["description"],
                    input_schema=tool["parameters"],
                    annotations=types.ToolAnnotations(read_only_hint=not tool["writes"]),
                )
                for tool in (self.stubs.offered() if self.stubs else self.usual_tools)
            ]
            return types.ListToolsResult(tools=tools)

        async def call_tool(_: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
            if not (stubs := self.stubs):
                return types.CallToolResult(content=[types.TextContent(text=_NO_CASE)], is_error=True)
            call = stubs.call(params.name, params.arguments or {})
            text = call.result if isinstance(call.result, str) else orjson.dumps(call.result).decode()
            return types.CallToolResult(
                content=[types.TextContent(text=text)],
                structured_content=call.data if isinstance(call.data, dict) else None,
                is_error=not call.succeeded,
            )

        # The secret in the URL already keeps web pages out, whatever host they name.
        security = TransportSecuritySettings(enable_dns_rebinding_protection=False)
        server = Server("goldcase", on_list_tools=list_tools, on_call_tool=call_tool)
        return server.streamable_http_app(json_response=True, stateless_http=True, transport_security=security)

    async def _serve_mail(self, listener: socket.socket) -> None:
        from aiosmtpd.smtp import SMTP, AuthResult

        def session() -> SMTP:
            return SMTP(
                self,
                hostname="goldcase",
                data_size_limit=LARGEST_REQUEST,
                enable_SMTPUTF8=True,
                auth_require_tls=False,
                authenticator=lambda *_: AuthResult(success=True),
            )

        server = await self._loop.create_server(session, sock=listener)
        await self._closing.wait()
        server.close()

    async def handle_DATA(self, _server: Any, _session: Any, envelope: Any) -> str:
        """aiosmtpd calls this for each mail."""
        if not (stubs := self.stubs):
            return f"451 {_NO_CASE}"
        answer_call(stubs, {"mail": envelope.content.decode(errors="replace"), "to": envelope.rcpt_tos})
        return "250 OK"


def answer_call(stubs: Stubs, said: dict[str, Any]) -> dict[str, Any]:
    """The reply to a tool call, or to a whole mail."""
    if "tool" not in said:
        return {"result": stubs.call(SEND_MAIL, _mail_arguments(str(said["mail"]), said.get("to"))).result}
    return {"result": stubs.call(str(said["tool"]), said["args"] if isinstance(said.get("args"), dict) else {}).result}


def _mail_arguments(raw: str, envelope: Any) -> dict[str, Any]:
    """As in SMTP, the envelope decides who gets it. Headers are taken as written, since a token is no valid address."""
    message = message_from_string(raw, policy=policy.default)
    headers = {name.lower(): value for name, value in message.raw_items()}
    named = {"to": envelope} if envelope else {name: headers[name] for name in ("to", "cc", "bcc") if name in headers}
    part, body = message.get_body(("plain", "html")), raw
    with suppress(LookupError):
        if part:
            is_encoded = part.get("content-transfer-encoding", "").lower() in ("base64", "quoted-printable")
            body = part.get_content() if is_encoded else str(part.get_payload())
            body = html_to_text(body) if part.get_content_subtype() == "html" else body
    subject = {"subject": str(message["subject"])} if message["subject"] else {}
    return named | subject | {"body": body.replace("\r\n", "\n")}
