"""The local server behind the labelling page."""

import secrets
import threading
import webbrowser
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import orjson

from goldcase.errors import BadInput, GoldcaseError, safe
from goldcase.labelling import page, state
from goldcase.labelling.intake import Intake, Outcome, Submission
from goldcase.labelling.names import person_name, same_person
from goldcase.labelling.rules import Refused
from goldcase.labelling.store import standing
from goldcase.labelling.views import Views
from goldcase.policy import clauses
from goldcase.versioning.sets import manifest_path
from goldcase.versioning.workspace import Workspace

MAX_REQUEST_BYTES = 2**20
ACTIONS = ("people", "edition", "overview", "search", "case", "draft", "preview", "save")
OLD_LINK = "This link is out of date. Open the one that `goldcase label` printed when it last started."


class Conflict(GoldcaseError):
    """The case was saved elsewhere since this tab loaded it."""


class PageApi:
    """The page's requests, answered one at a time and always from the workspace as it now is."""

    def __init__(self, workspace: Workspace, set_name: str) -> None:
        self._workspace, self._set_name = workspace, set_name
        self._turn = threading.Lock()
        self._stamp = self._watched()
        self.views = self._open()

    def _open(self) -> Views:
        intake = Intake(self._workspace, self._set_name)
        # A tab may save after the policy that it shows has changed.
        self._workspace.policies.remember(intake.resolver.policy)
        return Views(intake)

    def answer(self, action: str, person: str, request: dict[str, Any]) -> Any:
        with self._turn:
            if (stamp := self._watched()) != self._stamp:
                self._workspace = Workspace(self._workspace.root)
                self._stamp, self.views = stamp, self._open()
            views = self.views
            if action == "people":
                return views.people()
            if action == "edition":
                return views.edition
            person = person_name(person)
            if action == "overview":
                spelling = next((name for name in views.people() if same_person(name, person)), person)
                return views.overview(person) | {"person": spelling}
            if action == "search":
                return views.search(str(request.get("text")).lower().split())
            case_id = str(request.get("case"))
            if case_id not in views.intake.entries:
                raise Conflict("This case has left the set.")
            if action == "preview":
                return views.preview(case_id, str(request.get("value")), str(request.get("kind")))
            if action == "save":
                outcome = self._save(case_id, person, request)
                saved = {"record": next((one.id for one in outcome.stored), None), "remarks": list(outcome.remarks)}
                return saved | {"view": views.case(case_id, person)}
            if action == "case" or not (views.drafts.chat and views.drafts.is_offered(case_id)):
                return views.case(case_id, person) if action == "case" else None
            documents = views.intake.view(case_id, views.intake.records.get(case_id, []))
        # A model takes seconds, for which no one's save should wait.
        proposal = views.drafts.ask_model(documents)
        with self._turn:
            return views.drafts.valid(proposal, documents)

    def _save(self, case_id: str, person: str, request: dict[str, Any]) -> Outcome:
        intake, submission = self.views.intake, Submission.of_entry("", request)
        with intake.store.locked():
            if submission.type == "label" and submission.edition != self.views.edition:
                raise Conflict("The policy has changed since you opened this case.")
            history, seen = intake.history.get(case_id, []), submission.seen or []
            shown = self.views.state(intake.entries[case_id], person, standing([r for r in history if r.id in seen]))
            was_blind = shown.task == "label" or submission.type not in ("label", "withdraw", "undo")
            if other := state.unseen(history, seen, person, was_blind=was_blind):
                by = "in another tab" if same_person(other.by, person) else f"by {other.by}"
                raise Conflict(f"This case was saved {by} since you opened it.")
            return intake.submit([submission], person)

    def _watched(self) -> list[tuple[str, int]]:
        workspace = self._workspace
        names = [
            "goldcase.yaml",
            "erased.json",
            manifest_path(self._set_name),
            f".goldcase/drafts/{self._set_name}.json",
            ".goldcase/journal.json",
            ".goldcase/remove.txt",
        ]
        paths = [
            *(workspace.root / name for name in names),
            *(clauses.documents(workspace.root / policy) if (policy := workspace.settings.policy.path) else ()),
        ]
        return [(path.name, path.stat().st_mtime_ns) for path in paths if path.exists()]


class Server(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, api: PageApi, boot: dict[str, Any], port: int) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.api, self.token = api, secrets.token_urlsafe(24)
        self.page = page.render(boot)
        self.hosts = {f"{name}:{self.server_port}" for name in ("127.0.0.1", "localhost")}

    def handle_error(self, *_: Any) -> None:
        """A browser that hangs up is no news, and a traceback could quote a request."""


class Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 30

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        if self._admits(dict(parse_qsl(url.query)).get("token", "")):
            self._send(HTTPStatus.OK, self.server.page, "text/html")

    def do_POST(self) -> None:
        if not self._admits(self.headers.get("X-Token", "")):
            return
        action, length = self.path.removeprefix("/api/"), self.headers.get("Content-Length", "")
        try:
            if action not in ACTIONS or not length.isdecimal() or int(length) > MAX_REQUEST_BYTES:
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


def serve(workspace: Workspace, set_name: str, person: str | None, port: int, *, open_browser: bool) -> None:
    workspace.require_branch()
    api = PageApi(workspace, set_name)
    boot = {"person": person and person_name(person), "home": page.home(api.views.intake)}
    try:
        server = Server(api, boot, port)
    except OSError:
        raise BadInput(f"Port {port} cannot be used. Choose another with --port.") from None
    url = f"http://127.0.0.1:{server.server_port}/?token={server.token}"
    print(
        f"Label at {url}\nEvery label is on disk once the page says so. Stop with Ctrl-C, then run `goldcase release`.",
        flush=True,
    )
    if open_browser:
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    with server, suppress(KeyboardInterrupt):
        # The second that this takes passes while the browser opens, and would otherwise hold up a save.
        with suppress(GoldcaseError):
            api.views.intake.validator.warm_up()
        server.serve_forever()
