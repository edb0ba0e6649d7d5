import json
import threading
from datetime import date, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from goldcase.errors import BadInput, NetworkFailed
from goldcase.sampling.state import with_history
from goldcase.schemas.settings import Settings, State
from goldcase.sources import pull
from tests.sources.samples import COMMENTS, ILSE, T1, T2, T3, THREAD, pulled, threads

LOG = [
    {
        "type": "Comment",
        "author": {"type": "user"},
        "content": {"body": "<p>Conversation with Ilse</p>"},
        "metadata": {"public": False},
        "created_at": T1,
    },
    {
        "type": "Messaging::ConversationMessage",
        "author": {"type": "user"},
        "content": {"text": "It broke."},
        "created_at": T1,
    },
    {
        "type": "Comment",
        "author": {"type": "agent"},
        "content": {"body": "<p>Check stock.</p>"},
        "metadata": {"public": False},
        "created_at": T2,
    },
    {
        "type": "Messaging::ConversationMessage",
        "author": {"type": "bot"},
        "content": {"text": "Sorry!"},
        "created_at": T3,
    },
]


def listed(number, **more):
    return {"id": number, "created_at": T1, "updated_at": T3, "requester_id": 77, "status": "closed"} | more


def seconds(time):
    return int(datetime.fromisoformat(time).timestamp())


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
            listed = [
                one for one in state.tickets if query.get("support_type_scope") == "all" or "support_type" not in one
            ]
            earlier = sum(seconds(one["updated_at"]) < int(query.get("start_time", 0)) for one in listed)
            start = int(query.get("cursor", earlier))
            page = listed[start : start + 50]
            cursor = str(start + len(page)) if page else None
            return self.reply(
                200, {"tickets": page, "after_cursor": cursor, "end_of_stream": start + 50 >= len(listed)}
            )
        if url.path == "/api/v2/incremental/ticket_events.json":
            return self.events(int(query["start_time"])) if state.has_events else self.reply(403, {})
        if url.path.endswith("/conversation_log"):
            return self.reply(200, {"events": LOG, "meta": {"has_more": False}})
        if url.path == "/api/v2/tickets/3/comments.json":
            return self.reply(403, {"error": "Forbidden"})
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

    def events(self, start):
        """Pages by time, so the last second's events come again. Ticket 4 had a comment made private later."""
        events = [
            {
                "id": 1,
                "ticket_id": one["id"],
                "created_at": comment["created_at"],
                "child_events": [{"event_type": "Comment", "id": number} | comment],
            }
            for number, comment in enumerate(COMMENTS, 1)
            for one in self.server.tickets
            if one["id"] > 3 and seconds(comment["created_at"]) >= start
        ]
        events.append({"ticket_id": 4, "created_at": T3, "child_events": [{"event_type": "CommentPrivacyChange"}]})
        page = events[:250]
        self.reply(
            200, {"ticket_events": page, "end_time": seconds(page[-1]["created_at"]), "end_of_stream": page == events}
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
            tickets=list(map(listed, range(1, 121))),
            has_events=True,
            source={"zendesk": {"url": f"http://127.0.0.1:{server.server_port}", "since": "2026-01-01"}},
        )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def requests_for_comments(zendesk):
    return {int(path.split("/")[4]) for path, _ in zendesk.seen if path.endswith("comments.json")}


@pytest.mark.parametrize(("has_events", "asked_singly"), [(True, 4), (False, 120)])
def test_comments_come_in_bulk_where_they_can_and_trouble_loses_nothing(tmp_path, zendesk, has_events, asked_singly):
    zendesk.troubles, zendesk.has_events = {2: 429, 5: 401, 7: 500}, has_events
    found = pulled(tmp_path, zendesk.source)
    assert threads(found) == {str(number): THREAD for number in range(1, 121) if number not in (2, 3)}
    assert found.dropped == {"deleted": 1, "a ticket that the token may not read (403)": 1}
    assert found.newest.collect().filter(reason="deleted")["id"].to_list() == ["2"]
    assert found.tickets(found.rows.collect())["9"]["customer"]["email"] == "ilse@example.org"
    assert requests_for_comments(zendesk) == set(range(1, asked_singly + 1))


def test_a_stopped_pull_resumes_and_a_later_one_asks_only_for_what_changed(tmp_path, zendesk):
    zendesk.has_events, zendesk.troubles = False, dict.fromkeys(range(150, 160), 503)
    with pytest.raises(NetworkFailed, match="resumes where it stopped"):
        pulled(tmp_path, zendesk.source)
    zendesk.seen.clear()
    zendesk.troubles.clear()
    assert len(pulled(tmp_path, zendesk.source).rows) == 118
    assert zendesk.seen[0][1]["cursor"] == "50"
    zendesk.tickets.append(listed(121))
    zendesk.seen.clear()
    assert len(pulled(tmp_path, zendesk.source).rows) == 119
    assert len(zendesk.seen) == 4


def test_an_ai_agents_chat_is_pulled_as_turns(tmp_path, zendesk):
    zendesk.tickets = [listed(1, support_type="ai_agent", via={"channel": "native_messaging"})]
    assert threads(pulled(tmp_path, zendesk.source)) == {"1": THREAD}


@pytest.mark.parametrize(("earlier_contacts", "contact"), [(False, "first"), (True, "repeat")])
def test_a_rotation_pulls_only_what_it_needs_and_a_later_build_the_rest(tmp_path, zendesk, earlier_contacts, contact):
    zendesk.tickets = [listed(5, created_at="2026-01-05T09:00:00Z", updated_at="2026-01-06T09:00:00Z"), listed(6)]
    need = pull.Need(date(2026, 3, 1), earlier_contacts)
    found = pull.merge(pull.refresh(Settings(sources=[zendesk.source]), tmp_path, tmp_path / "store", need))
    assert (list(threads(found)), requests_for_comments(zendesk)) == (["6"], {6})
    assert contact in with_history(found, State(history=True)).collect()["state"][0]
    assert list(threads(pulled(tmp_path, zendesk.source))) == ["5", "6"]


def test_a_wrong_secret_is_named_but_not_shown(tmp_path, zendesk, monkeypatch):
    monkeypatch.setenv("ZENDESK_CLIENT_SECRET", "mistyped")
    with pytest.raises(BadInput, match="ZENDESK_CLIENT_SECRET") as error:
        pulled(tmp_path, zendesk.source)
    assert "mistyped" not in str(error.value)
