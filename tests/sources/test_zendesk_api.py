import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from goldcase.errors import BadInput, GoldcaseError
from tests.sources.samples import COMMENTS, ILSE, T1, THREAD, pulled, threads


class Zendesk(BaseHTTPRequestHandler):
    """Follows Zendesk's documentation: cursors, OAuth, 429, and 404 for a deleted ticket's comments."""

    def do_POST(self):
        grant = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.tokens += 1
        self.reply(
            200 if grant["client_secret"] == "hush" and self.path == "/oauth/tokens" else 401,
            {"access_token": f"t{self.server.tokens}"},
        )

    def do_GET(self):
        url, state = urlsplit(self.path), self.server
        query = dict(parse_qsl(url.query))
        state.seen.append((url.path, query))
        if state.troubles and (status := state.troubles.pop(len(state.seen), None)):
            state.tokens += status == 401
            return self.reply(status, {}, **{"Retry-After": "0"})
        if self.headers["Authorization"] != f"Bearer t{state.tokens}":
            return self.reply(401, {})
        if url.path == "/api/v2/incremental/tickets/cursor.json":
            start = int(query.get("cursor", 0))
            page = [
                {"id": number, "created_at": T1, "requester_id": 77, "status": "closed"}
                for number in state.ids[start : start + 50]
            ]
            return self.reply(
                200,
                {
                    "tickets": page,
                    "after_cursor": str(start + len(page)) if page else None,
                    "end_of_stream": start + 50 >= len(state.ids),
                },
            )
        if url.path == "/api/v2/users/show_many.json":
            return self.reply(200, {"users": [ILSE | {"role": "end-user"}, {"id": 5, "name": "Sam", "role": "agent"}]})
        if url.path == "/api/v2/tickets/2/comments.json":
            return self.reply(404, {"error": "RecordNotFound"})
        is_first = "page[after]" not in query
        return self.reply(
            200,
            {
                "comments": COMMENTS[:2] if is_first else COMMENTS[2:],
                "meta": {"has_more": is_first, "after_cursor": "x"},
            },
        )

    def reply(self, status, body, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def zendesk(monkeypatch):
    monkeypatch.setenv("ZENDESK_CLIENT_ID", "goldcase")
    monkeypatch.setenv("ZENDESK_CLIENT_SECRET", "hush")
    with ThreadingHTTPServer(("127.0.0.1", 0), Zendesk) as server:
        vars(server).update(
            tokens=0,
            seen=[],
            troubles={},
            ids=list(range(1, 121)),
            source={"zendesk": {"url": f"http://127.0.0.1:{server.server_port}"}},
        )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_the_live_pull_survives_trouble_and_resumes(tmp_path, zendesk):
    zendesk.troubles = {3: 429, 9: 401, 150: 500}
    with pytest.raises(GoldcaseError, match="resumes where it stopped"):
        pulled(tmp_path, zendesk.source)
    zendesk.seen.clear()
    found = pulled(tmp_path, zendesk.source)
    assert zendesk.seen[0] == ("/api/v2/incremental/tickets/cursor.json", {"cursor": "50"})
    assert threads(found) == {str(number): THREAD for number in range(1, 121) if number != 2}
    assert (found.dropped, found.deleted) == ({"deleted": 1}, ["2"])
    assert found.tickets(found.frame)["1"]["customer"]["email"] == "ilse@example.org"
    pulled(tmp_path, zendesk.source)
    zendesk.ids.append(121)
    zendesk.seen.clear()
    assert len(pulled(tmp_path, zendesk.source).frame) == 120
    assert len(zendesk.seen) == 4


def test_a_wrong_secret_is_named_but_not_shown(tmp_path, zendesk, monkeypatch):
    monkeypatch.setenv("ZENDESK_CLIENT_SECRET", "mistyped")
    with pytest.raises(BadInput, match="ZENDESK_CLIENT_SECRET") as error:
        pulled(tmp_path, zendesk.source)
    assert "mistyped" not in str(error.value)
